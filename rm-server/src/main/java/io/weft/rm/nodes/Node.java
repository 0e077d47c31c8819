package io.weft.rm.nodes;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.logging.PlainText;
import io.weft.common.resources.Resources;
import io.weft.common.security.SigningKey;
import io.weft.proto.ContainerUsage;
import io.weft.proto.Enforcement;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.NodeWelcome;
import io.weft.proto.Usage;
import io.weft.rm.context.Context;
import io.weft.rm.context.Liveness;
import io.weft.rm.context.Outlet;
import io.weft.rm.context.Texts;
import io.weft.rm.nodes.NodeLifecycle.Effect;
import io.weft.rm.nodes.NodeLifecycle.Event;
import io.weft.rm.nodes.NodeLifecycle.State;
import io.weft.rm.scheduler.NodeSpec;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One NodeManager, across its streams and restarts. */
public final class Node {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final int MAX_HEALTH_REPORT_CHARS = 2048;

  private final Context context;
  private final Nodes nodes;
  private final NodeId id;
  private final SigningKey key;
  private final Orders orders;
  private final Liveness liveness;
  private final StateMachine<State, Event, Effect> machine =
      new StateMachine<>(NodeLifecycle.TABLE);

  private NodeAddress address;
  private Resources capacity = Resources.NONE;
  private List<Enforcement> enforcement = List.of();
  private String healthProblem = "";
  private Usage usage = Usage.getDefaultInstance();
  private long heardAtMs;
  private Resources allocated = Resources.NONE;
  private int containers;

  /** What the scheduler has been told, which is nothing while the node is not in it. */
  private Share share = Share.NONE;

  Node(Context context, Nodes nodes, NodeId id) {
    this.context = context;
    this.nodes = nodes;
    this.id = id;
    this.key = context.term().rootKey().forNode(id);
    this.orders = new Orders(context);
    this.address = NodeAddress.newBuilder().setId(id.toProto()).build();
    this.liveness =
        new Liveness(context.loop(), context.limits().nodeExpiry(), () -> fire(Event.EXPIRED));
    liveness.start();
  }

  public NodeId id() {
    return id;
  }

  /** Signs the node's grants, and the tokens of its callers. */
  public SigningKey key() {
    return key;
  }

  public NodeAddress address() {
    return address;
  }

  public Orders orders() {
    return orders;
  }

  /** Whether it has yet to tell this ResourceManager what it runs. */
  public boolean isExpected() {
    return machine.state() == State.EXPECTED;
  }

  public boolean isGone() {
    return machine.state() == State.LOST || machine.state() == State.SHUTDOWN;
  }

  public NodeState state() {
    return switch (machine.state()) {
      case EXPECTED, JOINING -> NodeState.NODE_STATE_UNSPECIFIED;
      case RUNNING -> NodeState.NODE_RUNNING;
      case UNHEALTHY, DETACHED -> NodeState.NODE_UNHEALTHY;
      case LOST -> NodeState.NODE_LOST_CONTACT;
      case SHUTDOWN -> NodeState.NODE_SHUTDOWN;
    };
  }

  /** Vcores are left out, since some policies oversubscribe them. */
  public boolean hasRoomFor(Resources resources) {
    return allocated.plus(resources).with(Resources.VCORES, 0).fitsIn(capacity);
  }

  public void book(Resources resources) {
    allocated = allocated.plus(resources);
    containers++;
    nodes.book(resources);
  }

  public void unbook(Resources resources) {
    allocated = allocated.minus(resources);
    nodes.unbook(resources);
    if (--containers == 0) {
      usage = Usage.getDefaultInstance();
    }
  }

  void register(NodeRegistration registration, Outlet<NodeOrder> stream) {
    boolean writtenOff = isGone();
    address = registration.getAddress();
    capacity = Resources.from(registration.getCapacity());
    enforcement = registration.getEnforcementList();
    healthProblem = "";
    heardAtMs = context.wallMs();
    liveness.start();
    orders.open(
        stream,
        NodeWelcome.newBuilder()
            .setNodeKey(key.toProto())
            .setHeartbeatIntervalMs(context.limits().nodeHeartbeat().toMillis())
            .setClusterId(context.term().clusterId())
            .setClusterDir(context.term().clusterDirectory().toString())
            .build());
    LOG.info("Node {} registered with {}", id, capacity);
    fire(Event.REGISTERED);
    nodes.listener().registered(this, registration, writtenOff);
  }

  void heartbeat(NodeHeartbeat heartbeat) {
    liveness.heard();
    heardAtMs = context.wallMs();
    healthProblem = Texts.shortened(heartbeat.getHealthProblem(), MAX_HEALTH_REPORT_CHARS);
    if (heartbeat.getUsageCount() > 0) {
      usage =
          heartbeat.getUsageList().stream()
              .map(ContainerUsage::getUsage)
              .reduce(Usage.getDefaultInstance(), Usages::sum);
    }
    nodes.listener().reported(this, heartbeat);
    fire(healthProblem.isEmpty() ? Event.REPORTED_HEALTHY : Event.REPORTED_UNHEALTHY);
    context.scheduling().raise();
  }

  void farewell() {
    orders.complete();
    fire(Event.SAID_FAREWELL);
  }

  void streamClosed(Outlet<NodeOrder> stream) {
    if (orders.goTo(stream)) {
      orders.complete();
      healthProblem = "Its connection to the ResourceManager is broken.";
      LOG.info("Node {} is out of contact", id);
      fire(Event.STREAM_BROKE);
    }
  }

  String healthProblem() {
    return healthProblem;
  }

  NodeReport report() {
    return NodeReport.newBuilder()
        .setAddress(address)
        .setState(state())
        .setCapacity(capacity.toProto())
        .setAllocated(allocated.toProto())
        .setRunningContainers(containers)
        .setUsage(usage)
        .setHealthReport(healthProblem)
        .setLastHeartbeatAtMs(heardAtMs)
        .addAllEnforcement(enforcement)
        .build();
  }

  private void fire(Event event) {
    machine.fire(event).forEach(effect -> action(effect).run());
  }

  private Runnable action(Effect effect) {
    return switch (effect) {
      case JOIN_SCHEDULER -> this::joinScheduler;
      case UPDATE_SCHEDULER -> this::updateScheduler;
      case ANNOUNCE -> this::announce;
      case WRITE_OFF -> this::writeOff;
    };
  }

  private void joinScheduler() {
    String rack = address.getRack().isEmpty() ? NodeSpec.DEFAULT_RACK : address.getRack();
    address = address.toBuilder().setRack(rack).build();
    context.scheduler().putNode(new NodeSpec(id, rack, "", capacity));
  }

  private void updateScheduler() {
    boolean usable = machine.state() == State.RUNNING;
    context.scheduler().setNodeUsable(id, usable);
    contribute(usable ? new Share(1, address.getProcessors(), capacity) : Share.NONE);
  }

  private void contribute(Share next) {
    nodes.replaceShare(share, next);
    share = next;
    context.scheduling().raise();
  }

  private void announce() {
    LOG.info("Node {} is {}. {}", id, machine.state(), PlainText.oneLine(healthProblem));
    nodes.listener().stateChanged(this);
  }

  private void writeOff() {
    String reason =
        machine.state() == State.SHUTDOWN
            ? "Node " + id + " shut down."
            : "Node %s was silent for %s."
                .formatted(id, Texts.seconds(context.limits().nodeExpiry()));
    liveness.stop();
    orders.close(new WeftException(ErrorCode.UNAVAILABLE, reason));
    nodes.listener().gone(this, reason);
    if (!address.getRack().isEmpty()) {
      context.scheduler().removeNode(id);
    }
    contribute(Share.NONE);
    nodes.retire(this);
  }
}
