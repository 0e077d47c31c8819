package io.weft.rm.nodes;

import io.weft.common.containers.NodeEndpoints;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeIdProto;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.StoredRecord;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.streams.StreamReceiver;
import io.weft.rm.streams.StreamSender;
import io.weft.rm.term.TermContext;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The node tracker: every node that is known, and their totals. */
public final class NodeTracker {
  private final TermContext context;
  private final NodeSettings settings;
  private final MassSilenceDetector massSilence;
  private final OrderBatching batching;
  private final Map<NodeId, Node> byId = new HashMap<>();
  private final NodeRecords records;
  private @Nullable NodeListener listener;
  private NodeAdmission membership;
  private CapacityTotals active = CapacityTotals.NONE;
  private Resources allocated = Resources.NONE;

  public NodeTracker(TermContext context, HostLists lists, List<StoredRecord> records) {
    this.context = context;
    this.settings = new NodeSettings(context, records);
    this.massSilence = new MassSilenceDetector(context, this);
    this.batching = new OrderBatching(context.loop().clock());
    this.membership = NodeAdmission.recovered(lists, records);
    this.records = new NodeRecords(context, settings, records, this::forget);
    context.loop().after(context.limits().nodeExpiry(), this::giveUpOnAbsent);
    context.keys().whenAcceptedChanges(() -> byId.values().forEach(Node::keysChanged));
  }

  public void reportTo(NodeListener listener) {
    this.listener = listener;
  }

  public StreamReceiver<NodeMessage> attach(ResolvedHost place, StreamSender<NodeOrder> sender) {
    return new NodeStream(this, context.term().epoch(), place, sender);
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

  /** Describes any node that is listed, registered or not. */
  public NodeReport report(NodeId id) {
    return describe(id)
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.NODE_NOT_FOUND,
                    "There is no node " + id + ". 'weft node -list' shows the nodes' ids."));
  }

  void requireKnown(NodeId id) {
    var unused = report(id);
  }

  public boolean isDrained(NodeId id) {
    return settings.isDrained(id);
  }

  /** The node of that id. One that is not known has until its expiry to register. */
  public Node expect(NodeId id) {
    return byId.computeIfAbsent(id, unknown -> new Node(context, this, id));
  }

  /** Those that were in the cluster under an earlier leader, and have not registered since. */
  public List<NodeId> unreported() {
    return records.present().stream()
        .filter(id -> find(id).map(Node::isExpected).orElse(true))
        .toList();
  }

  /** The nodes that take work. */
  public CapacityTotals active() {
    return active;
  }

  public MassSilenceDetector massSilence() {
    return massSilence;
  }

  /** Sends every order that was held back and that frees room. */
  public void roomIsWanted() {
    batching.roomIsWanted();
  }

  OrderBatching batching() {
    return batching;
  }

  public Resources allocated() {
    return allocated;
  }

  /** All of each node that takes work, and of any other only what is still allocated there. */
  public Resources room() {
    return byId.values().stream()
        .filter(node -> node.state() != NodeState.NODE_RUNNING)
        .map(node -> node.contents().allocated())
        .reduce(active.capacity(), Resources::plus);
  }

  /** Those in the given states, or in any if none is given. */
  public List<NodeReport> list(Collection<NodeState> states) {
    return records.ids().stream()
        .sorted()
        .flatMap(id -> describe(id).stream())
        .filter(node -> states.isEmpty() || states.contains(node.getState()))
        .toList();
  }

  public void count(ClusterStatistics.Builder statistics) {
    List<NodeReport> all = list(List.of());
    statistics
        .putAllNodes(countBy(all, NodeReport::getState))
        .putAllNodeTroubles(countBy(all, NodeReport::getTrouble));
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
        .map(
            node ->
                node.isSuspect()
                    ? node.describeSilence("Node " + node.id())
                    : "Node " + node.id() + " is unhealthy: " + node.report().getHealthReport());
  }

  Stream<Node> all() {
    return List.copyOf(byId.values()).stream();
  }

  NodeSettings settings() {
    return settings;
  }

  NodeRecords records() {
    return records;
  }

  NodeAdmission membership() {
    return membership;
  }

  void setMembership(NodeAdmission next) {
    membership = next;
    all().forEach(Node::reviewMembership);
    records.decommissionLost(next.lists());
  }

  NodeListener listener() {
    return Objects.requireNonNull(listener);
  }

  void replaceShare(CapacityTotals previous, CapacityTotals next) {
    active = active.minus(previous).plus(next);
  }

  void book(Resources resources) {
    allocated = allocated.plus(resources);
  }

  void unbook(Resources resources) {
    allocated = allocated.minus(resources);
  }

  private Optional<NodeReport> describe(NodeId id) {
    return find(id)
        .filter(node -> !node.isExpected() && !node.isGone())
        .map(Node::report)
        .or(() -> records.report(id));
  }

  /** A node that is expected has an expiry of its own. */
  private void giveUpOnAbsent() {
    records.ids().stream().filter(id -> !byId.containsKey(id)).sorted().forEach(records::neverCame);
  }

  private void forget(NodeId id) {
    byId.computeIfPresent(id, (same, node) -> node.isGone() ? null : node);
  }

  private static Map<String, Long> countBy(
      List<NodeReport> nodes, Function<NodeReport, Enum<?>> kind) {
    return nodes.stream()
        .collect(Collectors.groupingBy(node -> kind.apply(node).name(), Collectors.counting()));
  }
}
