package io.weft.rm.nodes;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.LivenessMonitor;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.common.security.SigningKey;
import io.weft.common.text.PlainText;
import io.weft.common.text.TextLimits;
import io.weft.proto.Enforcement;
import io.weft.proto.ErrorCode;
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
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.nodes.NodeLifecycle.Effect;
import io.weft.rm.nodes.NodeLifecycle.Event;
import io.weft.rm.nodes.NodeLifecycle.State;
import io.weft.rm.scheduler.NodeSpec;
import io.weft.rm.streams.StreamSender;
import io.weft.rm.term.TermContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One NodeManager, across its streams and restarts. */
public final class Node {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final int MAX_HEALTH_REPORT_CHARS = 2048;

  /** A NodeManager that has said that it restarts is not suspect for this long. */
  private static final Duration RESTART_ALLOWANCE = Duration.ofSeconds(30);

  private final TermContext context;
  private final NodeTracker nodes;
  private final NodeId id;
  private final NodeOrderQueue orders;
  private final NodeContents contents;
  private final LivenessMonitor liveness;
  private final LivenessMonitor suspicion;
  private final StateMachine<State, Event, Effect> machine =
      new StateMachine<>(NodeLifecycle.TABLE);

  private SigningKey key;
  private NodeAddress address;
  private ResolvedHost place;
  private Resources offered = Resources.NONE;
  private List<Enforcement> enforcement = List.of();
  private String healthProblem = "";
  private long heardAtMs;
  private boolean inScheduler;
  private boolean restarting;
  private boolean lacksClusterFolder;
  private CapacityTotals share = CapacityTotals.NONE;

  /** Why the operator's lists rule it out. It drains until it is empty or its time is up. */
  private Optional<String> objection = Optional.empty();

  private Timer drainDeadline = Timer.NONE;

  Node(TermContext context, NodeTracker nodes, NodeId id) {
    this.context = context;
    this.nodes = nodes;
    this.id = id;
    this.key = context.keys().signing().forNode(id);
    this.orders = new NodeOrderQueue(context, nodes.batching());
    this.contents = new NodeContents(nodes);
    this.address = NodeAddress.newBuilder().setId(id.toProto()).build();
    this.place = ResolvedHost.unknown(id.host());
    this.liveness =
        new LivenessMonitor(context.loop(), context.limits().nodeExpiry(), this::expired);
    this.suspicion =
        new LivenessMonitor(context.loop(), context.limits().nodeSuspicion(), this::fellSilent);
    liveness.start();
    suspicion.start();
  }

  public NodeId id() {
    return id;
  }

  /** Signs the node's grants, and the tokens of its callers. */
  public SigningKey key() {
    SigningKey signing = context.keys().signing();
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

  public NodeContents contents() {
    return contents;
  }

  /** Whether it has yet to tell this ResourceManager what it runs. */
  public boolean isExpected() {
    return machine.state() == State.EXPECTED;
  }

  /** Whether it has missed several heartbeats, and is not lost yet. */
  public boolean isSuspect() {
    return machine.state() == State.SUSPECT
        || (isExpected() && silenceMs() >= context.limits().nodeSuspicion().toMillis());
  }

  /** For a suspect node: a sentence that begins with the subject given. */
  public String describeSilence(String subject) {
    return "%s has been silent for %d s, so it gets no new containers. It is lost after %s."
        .formatted(
            subject,
            Duration.ofMillis(silenceMs()).toSeconds(),
            TextLimits.seconds(context.limits().nodeExpiry()));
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
    return nodes.settings().isDrained(id);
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
    return contents.allocated().plus(resources).with(Resources.VCORES, 0).fitsIn(capacity());
  }

  /** Has it stop what is left of the application, and remove its files. */
  public void finish(ApplicationId application) {
    contents.remove(application);
    orders.finish(application);
  }

  void register(NodeMessage message, ResolvedHost found, StreamSender<NodeOrder> stream) {
    NodeRegistration registration = message.getRegistration();
    boolean writtenOff = isGone();
    place = found;
    address = registration.getAddress().toBuilder().setRack(found.rack()).build();
    offered = Resources.from(registration.getCapacity());
    enforcement = registration.getEnforcementList();
    healthProblem = "";
    heardAtMs = context.wallMs();
    restarting = false;
    liveness.start();
    suspicion.start();
    orders.open(
        stream,
        id,
        message.hasSentAtMs() ? OptionalLong.of(message.getSentAtMs()) : OptionalLong.empty());
    nodes.records().registered(address, offered);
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
    heardAtMs = context.wallMs();
    healthProblem = PlainText.shortened(problemIn(heartbeat), MAX_HEALTH_REPORT_CHARS);
    contents.measured(heartbeat.getUsageList());
    nodes.listener().reported(this, heartbeat);
    fire(healthProblem.isEmpty() ? Event.REPORTED_HEALTHY : Event.REPORTED_UNHEALTHY);
    if (objection.isPresent() && (drainLeftMs() <= 0 || contents.isEmpty())) {
      dismiss();
    }
    context.scheduling().raise();
  }

  void farewell(NodeFarewell farewell) {
    orders.complete();
    if (farewell.getRestarting() && !contents.isEmpty()) {
      healthProblem = "Its NodeManager has stopped, and left its containers to the next one.";
      restarting = true;
      LOG.info("Node {} is restarting", id);
      fire(Event.STREAM_BROKE);
    } else {
      fire(Event.SAID_FAREWELL);
    }
  }

  void streamClosed(StreamSender<NodeOrder> stream) {
    if (orders.goTo(stream)) {
      orders.complete();
      healthProblem = "Its connection to the ResourceManager is broken.";
      LOG.info("Node {} is out of contact", id);
      fire(Event.STREAM_BROKE);
    }
  }

  void keysChanged() {
    orders.amendWelcome(id);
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
    objection = nodes.membership().lists().objectionTo(id, place);
    long leftMs = drainLeftMs();
    drainDeadline.cancel();
    if (objection.isPresent() && (leftMs <= 0 || contents.isEmpty())) {
      dismiss();
    } else if (objection.isPresent()) {
      drainDeadline = context.loop().after(Duration.ofMillis(leftMs), this::dismiss);
    }
    if (wasDraining != objection.isPresent()) {
      fire(Event.DRAIN_CHANGED);
    }
  }

  boolean lacksClusterFolder() {
    return lacksClusterFolder;
  }

  long silenceMs() {
    return liveness.silenceMs();
  }

  /** All that keeps work off it, the gravest first. */
  private String healthReport() {
    return Stream.of(
            isSuspect() ? describeSilence("It") : "",
            healthProblem,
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
    NodeReport.Builder report =
        NodeReport.newBuilder()
            .setAddress(address)
            .setState(state())
            .setTrouble(trouble())
            .setLabel(nodes.settings().labelOf(id))
            .setCapacity(capacity().toProto())
            .setHealthReport(healthReport())
            .setSilentMs(isSuspect() ? silenceMs() : 0)
            .setDrained(isDrained() && objection.isEmpty())
            .setLastHeartbeatAtMs(heardAtMs)
            .addAllEnforcement(enforcement);
    contents.describe(report);
    return report.build();
  }

  /** If most nodes lack the cluster's folder, they go on with the work that does not need it. */
  private String problemIn(NodeHeartbeat heartbeat) {
    boolean lacks = !heartbeat.getClusterFolderProblem().isEmpty();
    if (lacks != lacksClusterFolder) {
      lacksClusterFolder = lacks;
      nodes.massSilence().recountAtNextUse();
    }
    return lacks && !nodes.massSilence().doMostLackClusterFolder()
        ? (heartbeat.getHealthProblem() + " " + heartbeat.getClusterFolderProblem()).strip()
        : heartbeat.getHealthProblem();
  }

  private long drainLeftMs() {
    return nodes.membership().drainUntilMs() - context.wallMs();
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
    if (!(nodes.massSilence().isSuspected() && liveness.extendOnce())) {
      fire(Event.EXPIRED);
    }
  }

  private NodeState unlessDraining(NodeState state) {
    return objection.isPresent() || isDrained() ? NodeState.NODE_DECOMMISSIONING : state;
  }

  private Resources capacity() {
    return nodes.settings().capacityOf(id, offered);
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
    context
        .scheduler()
        .putNode(new NodeSpec(id, place.rack(), nodes.settings().labelOf(id), capacity()));
  }

  private void updateUsability() {
    boolean usable = state() == NodeState.NODE_RUNNING;
    context.scheduler().setNodeUsable(id, usable);
    context.scheduler().setNodeSuspect(id, isSuspect());
    contribute(
        usable ? new CapacityTotals(1, address.getProcessors(), capacity()) : CapacityTotals.NONE);
  }

  private void contribute(CapacityTotals next) {
    nodes.replaceShare(share, next);
    share = next;
    context.scheduling().raise();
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
      context.scheduler().removeNode(id);
    }
    contribute(CapacityTotals.NONE);
    nodes.records().left(id, state(), (reason + " " + healthProblem).strip(), heardAtMs);
  }
}
