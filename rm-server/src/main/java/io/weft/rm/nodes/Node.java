package io.weft.rm.nodes;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.loop.LivenessMonitor;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.common.resources.UsageTotals;
import io.weft.common.security.SigningKey;
import io.weft.common.text.PlainText;
import io.weft.common.text.TextLimits;
import io.weft.proto.ContainerUsage;
import io.weft.proto.Enforcement;
import io.weft.proto.ErrorCode;
import io.weft.proto.ImageSupport;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeFarewell;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeReport.Trouble;
import io.weft.proto.NodeState;
import io.weft.proto.NodeUpdate;
import io.weft.proto.Usage;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.NodeLifecycle.Effect;
import io.weft.rm.nodes.NodeLifecycle.Event;
import io.weft.rm.nodes.NodeLifecycle.State;
import io.weft.rm.scheduler.NodeSpec;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.term.ResourceManagerLimits;
import io.weft.rm.term.StreamSender;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One NodeManager, across its streams and restarts. */
public final class Node {
  /** Hears what nodes say of their containers, and what becomes of the nodes. */
  public interface Listener {
    /** If the node was written off, its containers were declared lost and none may carry on. */
    void registered(Node node, NodeRegistration registration, boolean writtenOff);

    void reported(Node node, NodeHeartbeat heartbeat);

    void stateChanged(Node node);

    /** Has the node end the containers that may be leased. Returns whether none is left. */
    boolean stopLeased(Node node, String reason);

    /** No exit will come for the containers that are left on the node. */
    void gone(Node node, String reason);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final int MAX_HEALTH_REPORT_CHARS = 2048;

  /** A NodeManager that has said that it restarts is not suspect for this long. */
  private static final Duration RESTART_ALLOWANCE = Duration.ofSeconds(30);

  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private final KeyRegistry keys;
  private final NodeSettings settings;
  private final NodeRecords records;
  private final NodeTracker nodes;
  private final NodeId id;
  private final NodeOrderQueue orders;
  private final LivenessMonitor liveness;
  private final LivenessMonitor suspicion;
  private final StateMachine<State, Event, Effect> machine =
      new StateMachine<>(NodeLifecycle.TABLE);

  private final Set<ApplicationId> applications = new HashSet<>();
  private Resources allocated = Resources.NONE;
  private int containers;
  private Usage usage = Usage.getDefaultInstance();
  private SigningKey key;
  private NodeAddress address;
  private ResolvedHost place;
  private Resources offered = Resources.NONE;
  private List<Enforcement> enforcement = List.of();
  private ImageSupport images = ImageSupport.getDefaultInstance();
  private String healthProblem = "";
  private String serviceProblem = "";
  private long heardAtMs;
  private boolean inScheduler;
  private boolean restarting;
  private boolean lacksClusterFolder;
  private Optional<ActiveNodes.Share> share = Optional.empty();

  /** Why the operator's lists rule it out. It drains until it is empty or its time is up. */
  private Optional<String> objection = Optional.empty();

  private Timer drainDeadline = Timer.NONE;

  Node(
      Term term,
      Scheduler scheduler,
      CoalescedEvent scheduling,
      KeyRegistry keys,
      NodeSettings settings,
      NodeRecords records,
      NodeTracker nodes,
      NodeId id) {
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.keys = keys;
    this.settings = settings;
    this.records = records;
    this.nodes = nodes;
    this.id = id;
    this.key = keys.signing().forNode(id);
    this.orders = new NodeOrderQueue(term, keys, id, nodes.batching());
    this.address = NodeAddress.newBuilder().setId(id.toProto()).build();
    this.place = ResolvedHost.unknown(id.host());
    this.liveness = new LivenessMonitor(term.loop(), term.limits().nodeExpiry(), this::expired);
    this.suspicion =
        new LivenessMonitor(term.loop(), term.limits().nodeSuspicion(), this::fellSilent);
    liveness.start();
    suspicion.start();
  }

  public NodeId id() {
    return id;
  }

  /** Signs the node's grants, and the tokens of its callers. */
  public SigningKey key() {
    SigningKey signing = keys.signing();
    if (key.id() != signing.id()) {
      key = signing.forNode(id);
    }
    return key;
  }

  public NodeAddress address() {
    return address;
  }

  public NodeOrderQueue orders() {
    return orders;
  }

  public void book(Resources resources) {
    allocated = allocated.plus(resources);
    containers++;
  }

  public void rebook(Resources before, Resources after) {
    allocated = allocated.minus(before).plus(after);
  }

  public void unbook(Resources resources) {
    allocated = allocated.minus(resources);
    if (--containers == 0) {
      usage = Usage.getDefaultInstance();
    }
  }

  /** Notes that it has files here, and returns whether that is new. */
  @CanIgnoreReturnValue
  public boolean host(ApplicationId application) {
    return applications.add(application);
  }

  /** Those that have run a container here, and so may still want its files. */
  public List<ApplicationId> applications() {
    return applications.stream().sorted().toList();
  }

  /** Whether it has yet to tell this ResourceManager what it runs. */
  public boolean isExpected() {
    return machine.state() == State.EXPECTED;
  }

  /** Whether it has missed several heartbeats, and is not lost yet. */
  public boolean isSuspect() {
    return machine.state() == State.SUSPECT
        || (isExpected() && silenceMs() >= term.limits().nodeSuspicion().toMillis());
  }

  /** Whether it has been out of contact for a good part of the time that ends in an expiry. */
  public boolean isLongSilent() {
    ResourceManagerLimits limits = term.limits();
    long expiryMs = Math.min(limits.nodeExpiry().toMillis(), limits.masterExpiry().toMillis());
    return silenceMs() >= Math.max(2 * limits.nodeHeartbeat().toMillis(), expiryMs / 2);
  }

  /** For a suspect node: a sentence that begins with the subject given. */
  public String describeSilence(String subject) {
    return "%s has been silent for %d s, so it gets no new containers. It is lost after %s."
        .formatted(
            subject,
            Duration.ofMillis(silenceMs()).toSeconds(),
            TextLimits.seconds(term.limits().nodeExpiry()));
  }

  /** What ApplicationMasters are told of it. */
  public NodeUpdate update() {
    return NodeUpdate.newBuilder()
        .setNode(id.toProto())
        .setState(isSuspect() ? unlessDraining(NodeState.NODE_UNHEALTHY) : state())
        .setSilentMs(isSuspect() ? silenceMs() : 0)
        .build();
  }

  public boolean isGone() {
    return NodeLifecycle.GONE.contains(machine.state());
  }

  /**
   * Whether an administrator keeps new containers off it. Unlike the lists, that sends it nowhere.
   */
  private boolean isDrained() {
    return settings.isDrained(id);
  }

  public NodeState state() {
    return switch (machine.state()) {
      case EXPECTED, JOINING -> unlessDraining(NodeState.NODE_STATE_UNSPECIFIED);
      case RUNNING -> unlessDraining(NodeState.NODE_RUNNING);
      case UNHEALTHY, DETACHED, SUSPECT -> unlessDraining(NodeState.NODE_UNHEALTHY);
      case LOST -> NodeState.NODE_LOST_CONTACT;
      case SHUTDOWN -> NodeState.NODE_SHUTDOWN;
      case DECOMMISSIONED -> NodeState.NODE_DECOMMISSIONED;
    };
  }

  /** Vcores are left out, since some policies oversubscribe them. */
  public boolean hasRoomFor(Resources resources) {
    return allocated.plus(resources).with(Resources.VCORES, 0).fitsIn(capacity());
  }

  /** Has it stop what is left of the application, and remove its files. */
  public void finish(ApplicationId application) {
    applications.remove(application);
    orders.finish(application);
  }

  void register(NodeMessage message, ResolvedHost found, StreamSender<NodeOrder> stream) {
    NodeRegistration registration = message.getRegistration();
    boolean writtenOff = isGone();
    place = found;
    address = registration.getAddress().toBuilder().setRack(found.rack()).build();
    offered = Resources.from(registration.getCapacity());
    enforcement = registration.getEnforcementList();
    images = registration.getImages();
    healthProblem = "";
    heardAtMs = term.wallMs();
    restarting = false;
    liveness.start();
    suspicion.start();
    orders.open(
        stream,
        message.hasSentAtMs() ? OptionalLong.of(message.getSentAtMs()) : OptionalLong.empty());
    records.registered(address, offered);
    LOG.info("Node {} registered with {}", id, offered);
    fire(Event.REGISTERED);
    nodes.listener().registered(this, registration, writtenOff);
    reviewMembership();
  }

  void heartbeat(NodeHeartbeat heartbeat) {
    liveness.heard();
    if (isSuspect()) {
      suspicion.start();
    } else {
      suspicion.heard();
    }
    heardAtMs = term.wallMs();
    healthProblem = PlainText.shortened(problemIn(heartbeat), MAX_HEALTH_REPORT_CHARS);
    serviceProblem = PlainText.shortened(heartbeat.getServiceProblem(), MAX_HEALTH_REPORT_CHARS);
    // Most heartbeats that are not on the timer carry no measurements.
    usage =
        heartbeat.getUsageList().stream()
            .map(ContainerUsage::getUsage)
            .reduce(UsageTotals::sum)
            .orElse(usage);
    nodes.listener().reported(this, heartbeat);
    fire(healthProblem.isEmpty() ? Event.REPORTED_HEALTHY : Event.REPORTED_UNHEALTHY);
    if (objection.isPresent() && (settings.drainLeftMs() <= 0 || isEmpty())) {
      dismiss();
    }
    scheduling.raise();
  }

  void unregister(NodeFarewell notice) {
    orders.complete();
    if (notice.getRestarting() && !isEmpty()) {
      healthProblem = "Its NodeManager has stopped, and left its containers to the next one.";
      restarting = true;
      LOG.info("Node {} is restarting", id);
      fire(Event.STREAM_BROKE);
    } else {
      fire(Event.UNREGISTERED);
    }
  }

  void streamClosed(StreamSender<NodeOrder> stream) {
    if (orders.isOpenOn(stream)) {
      orders.complete();
      healthProblem = "Its connection to the ResourceManager is broken.";
      LOG.info("Node {} is out of contact", id);
      fire(Event.STREAM_BROKE);
    }
  }

  void reconfigure() {
    fire(Event.RECONFIGURED);
  }

  void drainChanged() {
    fire(Event.DRAIN_CHANGED);
  }

  void reviewMembership() {
    if (isExpected() || isGone()) {
      return;
    }
    boolean wasDraining = objection.isPresent();
    objection = settings.objectionTo(id, place);
    long leftMs = settings.drainLeftMs();
    drainDeadline.cancel();
    if (objection.isPresent() && (leftMs <= 0 || isEmpty())) {
      dismiss();
    } else if (objection.isPresent()) {
      drainDeadline = term.loop().after(Duration.ofMillis(leftMs), this::dismiss);
    }
    if (wasDraining != objection.isPresent()) {
      fire(Event.DRAIN_CHANGED);
    }
  }

  boolean lacksClusterFolder() {
    return lacksClusterFolder;
  }

  Resources allocated() {
    return allocated;
  }

  private long silenceMs() {
    return liveness.silenceMs();
  }

  private boolean isEmpty() {
    return containers == 0 && applications.isEmpty();
  }

  /** All that keeps work off it, the gravest first. */
  private String healthReport() {
    return Stream.of(
            isSuspect() ? describeSilence("It") : "",
            healthProblem,
            serviceProblem,
            objection.orElse(isDrained() ? "An administrator has drained it." : ""))
        .filter(sentence -> !sentence.isEmpty())
        .collect(Collectors.joining(" "));
  }

  private Trouble trouble() {
    return switch (machine.state()) {
      case UNHEALTHY -> Trouble.SICK;
      case DETACHED -> restarting ? Trouble.RESTARTING : Trouble.DISCONNECTED;
      case SUSPECT -> Trouble.SILENT;
      default -> Trouble.NONE;
    };
  }

  /** While it is registered. {@link NodeTracker#report} describes any node. */
  NodeReport report() {
    return NodeReport.newBuilder()
        .setAddress(address)
        .setState(state())
        .setTrouble(trouble())
        .setLabel(settings.labelOf(id))
        .setLabelShared(settings.hasSharedLabel(id))
        .setCapacity(capacity().toProto())
        .setHealthReport(healthReport())
        .setSilentMs(isSuspect() ? silenceMs() : 0)
        .setDrained(isDrained() && objection.isEmpty())
        .setLastHeartbeatAtMs(heardAtMs)
        .addAllEnforcement(enforcement)
        .setImages(images)
        .setAllocated(allocated.toProto())
        .setRunningContainers(containers)
        .setUsage(usage)
        .build();
  }

  /** If most nodes lack the cluster's folder, they go on with the work that does not need it. */
  private String problemIn(NodeHeartbeat heartbeat) {
    boolean lacks = !heartbeat.getClusterFolderProblem().isEmpty();
    if (lacks != lacksClusterFolder) {
      lacksClusterFolder = lacks;
      nodes.recountAtNextUse();
    }
    return lacks && !nodes.doMostLackClusterFolder()
        ? (heartbeat.getHealthProblem() + " " + heartbeat.getClusterFolderProblem()).strip()
        : heartbeat.getHealthProblem();
  }

  /** A leased container is reported lost only once it has ended, or its lease has. */
  private void dismiss() {
    if (nodes.listener().stopLeased(this, objection.orElseThrow())) {
      fire(Event.DISMISSED);
    }
  }

  private void fellSilent() {
    if (restarting && silenceMs() < RESTART_ALLOWANCE.toMillis()) {
      suspicion.start();
    } else {
      fire(Event.FELL_SILENT);
    }
  }

  private void expired() {
    if (!(nodes.areMostSilent() && liveness.extendOnce())) {
      fire(Event.EXPIRED);
    }
  }

  private NodeState unlessDraining(NodeState state) {
    return objection.isPresent() || isDrained() ? NodeState.NODE_DECOMMISSIONING : state;
  }

  private Resources capacity() {
    return settings.capacityOf(id, offered);
  }

  private void fire(Event event) {
    machine.fire(event).forEach(effect -> action(effect).run());
  }

  private Runnable action(Effect effect) {
    return switch (effect) {
      case DESCRIBE_TO_SCHEDULER -> this::describeToScheduler;
      case UPDATE_USABILITY -> this::updateUsability;
      case ANNOUNCE -> this::announce;
      case WRITE_OFF -> this::writeOff;
    };
  }

  private void describeToScheduler() {
    inScheduler = true;
    scheduler.putNode(
        new NodeSpec(id, place.rack(), settings.labelOf(id), capacity(), images.getAvailable()));
  }

  private void updateUsability() {
    boolean usable = state() == NodeState.NODE_RUNNING;
    scheduler.setNodeUsable(id, usable);
    scheduler.setNodeSuspect(id, isSuspect());
    ActiveNodes.Machine machine = new ActiveNodes.Machine(id.host(), address.getProcessors());
    contribute(usable ? Optional.of(new ActiveNodes.Share(machine, capacity())) : Optional.empty());
  }

  private void contribute(Optional<ActiveNodes.Share> next) {
    share.ifPresent(nodes.active()::remove);
    next.ifPresent(nodes.active()::add);
    share = next;
    scheduling.raise();
  }

  private void announce() {
    LOG.info("Node {} is {}. {}", id, machine.state(), PlainText.oneLine(healthReport()));
    nodes.listener().stateChanged(this);
  }

  private void writeOff() {
    String reason =
        switch (machine.state()) {
          case SHUTDOWN -> "Node " + id + " shut down.";
          case DECOMMISSIONED -> objection.orElseThrow();
          default ->
              "Node %s was silent for %s."
                  .formatted(id, TextLimits.seconds(Duration.ofMillis(silenceMs())));
        };
    liveness.stop();
    suspicion.stop();
    drainDeadline.cancel();
    boolean mayReturn = machine.state() != State.DECOMMISSIONED;
    orders.close(
        new WeftException(mayReturn ? ErrorCode.UNAVAILABLE : ErrorCode.ACCESS_DENIED, reason));
    nodes.listener().gone(this, reason);
    if (inScheduler) {
      inScheduler = false;
      scheduler.removeNode(id);
    }
    contribute(Optional.empty());
    records.left(id, state(), (reason + " " + healthProblem).strip(), heardAtMs);
  }
}
