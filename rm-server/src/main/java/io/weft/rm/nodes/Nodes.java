package io.weft.rm.nodes;

import io.weft.common.containers.NodeEndpoints;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeIdProto;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.StoredRecord;
import io.weft.rm.context.Context;
import io.weft.rm.context.Inlet;
import io.weft.rm.context.Outlet;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.hosts.Place;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The node tracker: every node that is known, and their totals. */
public final class Nodes {
  private static final int GONE_NODES_KEPT = 10_000;

  private final Context context;
  private final NodeSettings settings;
  private final Blackout blackout;
  private final Pacing pacing;
  private final Map<NodeId, Node> byId = new HashMap<>();
  private final Set<Node> gone = new LinkedHashSet<>();
  private @Nullable NodeListener listener;
  private Membership membership;
  private Share active = Share.NONE;
  private Resources allocated = Resources.NONE;

  public Nodes(Context context, HostLists lists, List<StoredRecord> records) {
    this.context = context;
    this.settings = new NodeSettings(context, records);
    this.blackout = new Blackout(context, this);
    this.pacing = new Pacing(context.loop().clock());
    this.membership = Membership.recovered(lists, records);
    context.keys().whenAcceptedChanges(() -> byId.values().forEach(Node::keysChanged));
  }

  public void reportTo(NodeListener listener) {
    this.listener = listener;
  }

  public Inlet<NodeMessage> attach(Place place, Outlet<NodeOrder> outlet) {
    return new NodeStream(this, context.term().epoch(), place, outlet);
  }

  public Optional<Node> anyRunning() {
    if (active().nodes() == 0) {
      // A takeover asks once for each finished application, while every node is only expected.
      return Optional.empty();
    }
    return byId.values().stream()
        .filter(node -> node.state() == NodeState.NODE_RUNNING)
        .findFirst();
  }

  /** In the order of their ids. */
  public List<Node> running() {
    return byId.values().stream()
        .filter(node -> node.state() == NodeState.NODE_RUNNING)
        .sorted(Comparator.comparing(Node::id))
        .toList();
  }

  public Optional<Node> find(NodeId id) {
    return Optional.ofNullable(byId.get(id));
  }

  public Node require(NodeId id) {
    return find(id)
        .filter(known -> !known.isExpected())
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.NODE_NOT_FOUND,
                    "There is no node " + id + ". 'weft node -list' shows the nodes' ids."));
  }

  /** The node of that id. One that is not known has until its expiry to register. */
  public Node expect(NodeId id) {
    return byId.computeIfAbsent(id, unknown -> new Node(context, this, id));
  }

  /** The nodes that take work. */
  public Share active() {
    return active;
  }

  public Blackout blackout() {
    return blackout;
  }

  public Pacing pacing() {
    return pacing;
  }

  public Resources allocated() {
    return allocated;
  }

  /** All of each node that takes work, and of any other only what is still allocated there. */
  public Resources room() {
    return byId.values().stream()
        .filter(node -> node.state() != NodeState.NODE_RUNNING)
        .map(node -> node.tenancy().allocated())
        .reduce(active.capacity(), Resources::plus);
  }

  /** Those in the given states, or in any if none is given. */
  public List<NodeReport> list(Collection<NodeState> states) {
    return all()
        .filter(node -> node.state() != NodeState.NODE_STATE_UNSPECIFIED)
        .sorted(Comparator.comparing(Node::id))
        .filter(node -> states.isEmpty() || states.contains(node.state()))
        .map(Node::report)
        .toList();
  }

  public Map<String, Long> countByState() {
    return byId.values().stream()
        .collect(Collectors.groupingBy(node -> node.state().name(), Collectors.counting()));
  }

  /** Empty if the node is unknown, or serves no HTTP. */
  public String httpAddress(NodeIdProto id) {
    return find(NodeId.from(id)).map(node -> NodeEndpoints.httpAddress(node.address())).orElse("");
  }

  /** If no node takes work, what is wrong with one of them. The scheduler cannot know that. */
  public Optional<String> whyNoneIsActive() {
    if (active.nodes() > 0) {
      return Optional.empty();
    }
    return byId.values().stream()
        .filter(node -> node.state() == NodeState.NODE_UNHEALTHY)
        .min(Comparator.comparing(Node::id))
        .map(node -> "Node " + node.id() + " is unhealthy: " + node.healthProblem());
  }

  Stream<Node> all() {
    return List.copyOf(byId.values()).stream();
  }

  NodeSettings settings() {
    return settings;
  }

  Membership membership() {
    return membership;
  }

  void setMembership(Membership next) {
    membership = next;
    all().forEach(Node::reviewMembership);
  }

  NodeListener listener() {
    return Objects.requireNonNull(listener);
  }

  void replaceShare(Share previous, Share next) {
    active = active.minus(previous).plus(next);
  }

  void book(Resources resources) {
    allocated = allocated.plus(resources);
  }

  void unbook(Resources resources) {
    allocated = allocated.minus(resources);
  }

  /** Keeps a node that is gone for the listings, until too many have gone after it. */
  void retire(Node node) {
    gone.remove(node);
    gone.add(node);
    if (gone.size() > GONE_NODES_KEPT) {
      Node oldest = gone.iterator().next();
      gone.remove(oldest);
      if (oldest.isGone()) {
        byId.remove(oldest.id());
      }
    }
  }
}
