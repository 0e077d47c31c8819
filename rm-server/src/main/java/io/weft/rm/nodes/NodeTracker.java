package io.weft.rm.nodes;

import io.weft.common.containers.NodeEndpoints;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.resources.Resources;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.DrainNodeRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.ListNodesResponse;
import io.weft.proto.NodeIdProto;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.StoredRecord;
import io.weft.proto.UpdateNodeResourceRequest;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.term.StreamReceiver;
import io.weft.rm.term.StreamSender;
import io.weft.rm.term.Term;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Every node that is known, and what holds for them together. An administrator's change takes
 * effect at once, and is answered once it is stored.
 */
public final class NodeTracker {
  private static final Logger LOG = LoggerFactory.getLogger(NodeTracker.class);

  /** Thousands of nodes expire at once, and must not each count all the others. */
  private static final long RECOUNT_MS = 1_000;

  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private final KeyRegistry keys;
  private final NodeSettings settings;
  private final NodeOrderQueue.Batching batching;
  private final Map<NodeId, Node> byId = new HashMap<>();
  private final NodeRecords records;
  private Node.@Nullable Listener listener;
  private final ActiveNodes active = new ActiveNodes();
  private long recountAtMs = Long.MIN_VALUE;
  private boolean mostAreSilent;
  private boolean mostAreSuspect;
  private boolean mostLackClusterFolder;

  public NodeTracker(
      Term term,
      Scheduler scheduler,
      CoalescedEvent scheduling,
      KeyRegistry keys,
      HostLists lists,
      List<StoredRecord> records) {
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.keys = keys;
    this.settings = new NodeSettings(term, lists, records);
    this.batching = new NodeOrderQueue.Batching(term.loop().clock());
    this.records = new NodeRecords(term, settings, records, this::forget);
    scheduler.setSharedLabels(settings.sharedLabels());
    term.loop().after(term.limits().nodeExpiry(), this::giveUpOnAbsent);
    keys.whenAcceptedChanges(() -> byId.values().forEach(node -> node.orders().amendWelcome()));
  }

  public void reportTo(Node.Listener listener) {
    this.listener = listener;
  }

  public StreamReceiver<NodeMessage> attach(ResolvedHost place, StreamSender<NodeOrder> sender) {
    return new NodeStream(place, sender);
  }

  public Optional<Node> anyRunning() {
    if (active().nodes() == 0) {
      // A takeover asks once for each finished application, while every node is only expected.
      return Optional.empty();
    }
    return inState(NodeState.NODE_RUNNING).findFirst();
  }

  /** In the order of their ids. */
  public List<Node> running() {
    return inState(NodeState.NODE_RUNNING).sorted(Comparator.comparing(Node::id)).toList();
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

  public boolean isDrained(NodeId id) {
    return settings.isDrained(id);
  }

  /** The node of that id. One that is not known has until its expiry to register. */
  public Node expect(NodeId id) {
    return byId.computeIfAbsent(
        id, unknown -> new Node(term, scheduler, scheduling, keys, settings, records, this, id));
  }

  /** Those that were in the cluster under an earlier leader, and have not registered since. */
  public List<NodeId> unreported() {
    return records.present().stream()
        .filter(id -> find(id).map(Node::isExpected).orElse(true))
        .toList();
  }

  /** The nodes that take work. */
  public ActiveNodes active() {
    return active;
  }

  /**
   * The fault is then likelier in this ResourceManager's own network than in all of them, and
   * writing them off would end work that is doing well.
   */
  public boolean areMostSilent() {
    recountIfDue();
    return mostAreSilent;
  }

  /** The early sign of the same: it is then no use moving work from one node to another. */
  public boolean areMostSuspect() {
    recountIfDue();
    return mostAreSuspect;
  }

  /** Likewise, the fault is then the file server's. */
  boolean doMostLackClusterFolder() {
    recountIfDue();
    return mostLackClusterFolder;
  }

  void recountAtNextUse() {
    recountAtMs = Long.MIN_VALUE;
  }

  /** Sends every order that was held back and that frees room. */
  public void roomIsWanted() {
    batching.roomIsWanted();
  }

  NodeOrderQueue.Batching batching() {
    return batching;
  }

  public Resources allocated() {
    return byId.values().stream().map(Node::allocated).reduce(Resources.NONE, Resources::plus);
  }

  /** All of each node that takes work, and of any other only what is still allocated there. */
  public Resources room() {
    return byId.values().stream()
        .filter(node -> node.state() != NodeState.NODE_RUNNING)
        .map(Node::allocated)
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
    return inState(NodeState.NODE_UNHEALTHY)
        .min(Comparator.comparing(Node::id))
        .map(
            node ->
                node.isSuspect()
                    ? node.describeSilence("Node " + node.id())
                    : "Node " + node.id() + " is unhealthy: " + node.report().getHealthReport());
  }

  /** Replies with the nodes that are leaving or have left. */
  public CompletableFuture<ListNodesResponse> applyLists(
      HostLists lists, RefreshNodesRequest request) {
    CompletableFuture<Void> stored = settings.changeLists(lists, request);
    all().forEach(Node::reviewMembership);
    records.decommissionLost();
    List<NodeState> leaving =
        List.of(NodeState.NODE_DECOMMISSIONING, NodeState.NODE_DECOMMISSIONED);
    return stored.thenApply(done -> response(list(leaving)));
  }

  public CompletableFuture<NodeReport> resize(UpdateNodeResourceRequest request) {
    NodeId id = requireKnown(request.getNode());
    NodeRules.requireCapacity(Resources.from(request.getCapacity()));
    settings.requireRoomFor(request.hasCapacity() ? 1 : 0);
    CompletableFuture<Void> stored =
        settings.change(
            id.toString(),
            entry ->
                request.hasCapacity()
                    ? entry.setCapacity(request.getCapacity())
                    : entry.clearCapacity());
    find(id).ifPresent(Node::reconfigure);
    return stored.thenApply(done -> report(id));
  }

  public CompletableFuture<NodeReport> drain(DrainNodeRequest request) {
    NodeId id = requireKnown(request.getNode());
    settings.requireRoomFor(request.getDrained() ? 1 : 0);
    CompletableFuture<Void> stored =
        settings.change(id.toString(), entry -> entry.setDrained(request.getDrained()));
    find(id).ifPresent(Node::drainChanged);
    return stored.thenApply(done -> report(id));
  }

  public CompletableFuture<ListNodesResponse> label(Map<String, String> labels) {
    labels.forEach(NodeRules::requireLabelling);
    settings.requireRoomFor(
        (int) labels.values().stream().filter(label -> !label.isEmpty()).count());
    // The store keeps order, so the last write stands for them all.
    CompletableFuture<Void> stored = CompletableFuture.completedFuture(null);
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Map.Entry<String, String> entry : labels.entrySet()) {
      stored = settings.change(entry.getKey(), each -> each.setLabel(entry.getValue()));
      names.add(entry.getKey());
    }
    List<Node> named =
        all()
            .filter(
                node -> names.contains(node.id().host()) || names.contains(node.id().toString()))
            .toList();
    named.forEach(Node::reconfigure);
    return stored.thenApply(
        done ->
            response(
                named.stream()
                    .filter(node -> !node.isExpected())
                    .sorted(Comparator.comparing(Node::id))
                    .map(node -> report(node.id()))
                    .toList()));
  }

  /** Replies with the nodes that have the labels. */
  public CompletableFuture<ListNodesResponse> share(Map<String, Boolean> labels) {
    labels.keySet().forEach(NodeRules::requireLabel);
    CompletableFuture<Void> stored = settings.share(labels);
    scheduler.setSharedLabels(settings.sharedLabels());
    scheduling.raise();
    return stored.thenApply(
        done ->
            response(
                list(List.of()).stream()
                    .filter(node -> labels.containsKey(node.getLabel()))
                    .toList()));
  }

  Node.Listener listener() {
    return Objects.requireNonNull(listener);
  }

  private Stream<Node> all() {
    return List.copyOf(byId.values()).stream();
  }

  private Stream<Node> inState(NodeState state) {
    return byId.values().stream().filter(node -> node.state() == state);
  }

  private NodeId requireKnown(NodeIdProto id) {
    return NodeId.from(report(NodeId.from(id)).getAddress().getId());
  }

  private void recountIfDue() {
    if (term.monotonicMs() < recountAtMs) {
      return;
    }
    recountAtMs = term.monotonicMs() + RECOUNT_MS;
    List<Node> present = all().filter(node -> !node.isGone()).toList();
    List<Node> heard = present.stream().filter(node -> !node.isSuspect()).toList();
    mostAreSuspect = isMost(present.size() - heard.size(), present.size());
    mostLackClusterFolder =
        2 * heard.stream().filter(Node::lacksClusterFolder).count() > heard.size();
    long silent = present.stream().filter(Node::isLongSilent).count();
    boolean before = mostAreSilent;
    mostAreSilent = isMost(silent, present.size());
    if (mostAreSilent && !before) {
      LOG.warn(
          "{} of {} nodes are silent. Check this machine's network. They and their"
              + " ApplicationMasters get twice the usual time to answer.",
          silent,
          present.size());
    }
  }

  private static boolean isMost(long some, int all) {
    return some > 1 && 2 * some > all;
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

  private static ListNodesResponse response(List<NodeReport> reports) {
    return ListNodesResponse.newBuilder().addAllNodes(reports).build();
  }

  /**
   * One stream from a NodeManager: a registration that {@link NodeRules} has passed, then
   * heartbeats.
   */
  private final class NodeStream implements StreamReceiver<NodeMessage> {
    private final ResolvedHost place;
    private final StreamSender<NodeOrder> sender;
    private @Nullable Node node;
    private long sequence;

    NodeStream(ResolvedHost place, StreamSender<NodeOrder> sender) {
      this.place = place;
      this.sender = sender;
    }

    @Override
    public void receive(NodeMessage message) {
      if (message.getSequence() != ++sequence) {
        throw WeftException.invalidRequest(
            "Message %d came where %d was due.".formatted(message.getSequence(), sequence));
      }
      if (node == null && message.hasRegistration()) {
        node = expect(admit(message.getRegistration()));
        node.register(message, place, sender);
      } else if (node != null && message.hasHeartbeat()) {
        NodeRules.requirePossible(message.getHeartbeat().getStartedList());
        node.heartbeat(message.getHeartbeat());
      } else if (node != null && message.hasFarewell()) {
        node.unregister(message.getFarewell());
      } else {
        throw WeftException.invalidRequest("A node must register once on each stream, and first.");
      }
      if (message.hasSentAtMs() && node.orders().isOpenOn(sender)) {
        node.orders().renewLease(message.getSentAtMs());
      }
    }

    @Override
    public void closed() {
      if (node != null) {
        node.streamClosed(sender);
      }
    }

    private NodeId admit(NodeRegistration registration) {
      NodeId id = NodeId.from(registration.getAddress().getId());
      if (registration.getEpoch() > term.epoch()) {
        throw new WeftException(
            ErrorCode.STALE_EPOCH,
            ("Node %s has obeyed epoch %d, and this ResourceManager's is %d: it has been replaced,"
                    + " or its store was lost. Then run 'weft nodemanager --stop' on the node.")
                .formatted(id, registration.getEpoch(), term.epoch()));
      }
      return id;
    }
  }
}
