package io.weft.rm.containers;

import io.weft.common.collect.HandleList;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.ids.ContainerId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.common.resources.UsageTotals;
import io.weft.common.text.PlainText;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerReport;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeState;
import io.weft.proto.ResourcesProto;
import io.weft.proto.StopOrder;
import io.weft.proto.Usage;
import io.weft.rm.containers.ContainerLifecycle.Effect;
import io.weft.rm.containers.ContainerLifecycle.Event;
import io.weft.rm.containers.ContainerLifecycle.State;
import io.weft.rm.nodes.Node;
import io.weft.rm.usage.ContainerMeter;
import io.weft.rm.usage.UsageLedger;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Room on a node, from its grant to its exit. */
public final class Container {
  /** The application that a container is for, as far as containers need to know it. */
  public interface Owner {
    /** Whether its containers may be ones that end when their node's lease does. */
    boolean leasesContainers();

    /**
     * The container has been granted, or is known from an earlier leader.
     *
     * @return its place in the owner's list, which it leaves as it exits
     */
    HandleList.Handle<Container> containerAdded(Container container);

    /** Its {@link #resources} have changed. */
    void containerRebooked(Container container, Resources before);

    /** Its node has confirmed a new version of its grant. */
    void containerResized(Container container);

    /** Its node has registered again without having started it. */
    void containerNotStarted(Container container);

    /**
     * The owner must have the exit {@linkplain ContainerRegistry#acknowledgeExit acknowledged} in
     * time.
     */
    void containerExited(Container container, ContainerExit exit);
  }

  private static final int MAX_DIAGNOSTICS_CHARS = 8192;
  private static final Set<Integer> SIGTERM_OR_SIGKILL = Set.of(128 + 15, 128 + 9);

  private final ContainerRegistry registry;
  private final Node node;
  private final ContainerId id;

  private final long grantedAtMs;

  /** Null for a leftover that nobody waits for. */
  private final @Nullable Owner owner;

  /** Null if it has been counted to its end already. */
  private final @Nullable ContainerMeter meter;

  private final StateMachine<State, Event, Effect> machine =
      new StateMachine<>(ContainerLifecycle.TABLE);

  private final HandleList.Handle<Container> onNode;
  private final HandleList.@Nullable Handle<Container> withOwner;

  /** While its grant has yet to be used. */
  private HandleList.@Nullable Handle<ContainerRegistry.StartDeadline> startDeadline;

  /** As its node has it. */
  private GrantIdentifier grant;

  /** The same, or a later version that its node has yet to confirm. */
  private GrantIdentifier latestGrant;

  /** What is booked for it, which is enough for each version that its node may be at. */
  private Resources resources;

  private boolean booked;
  private Usage usage = Usage.getDefaultInstance();

  private ExitReason stopReason = ExitReason.STOPPED_BY_RESOURCE_MANAGER;
  private String stopDiagnostics = "";

  Container(
      ContainerRegistry registry,
      ContainerId id,
      Node node,
      GrantIdentifier grant,
      Resources size,
      @Nullable Owner owner,
      UsageLedger ledger,
      Clock clock) {
    this.registry = registry;
    this.node = node;
    this.id = id;
    this.grant = grant;
    this.latestGrant = grant;
    this.resources = size;
    this.grantedAtMs = grant.getGrantedAtMs() == 0 ? clock.wallMs() : grant.getGrantedAtMs();
    this.owner = owner;
    this.meter = ledger.meterOf(id, grant, resources).orElse(null);
    this.onNode = registry.listOf(node).append(this);
    this.withOwner = owner == null ? null : owner.containerAdded(this);
  }

  public ContainerId id() {
    return id;
  }

  public Node node() {
    return node;
  }

  public GrantIdentifier grant() {
    return grant;
  }

  public Resources resources() {
    return resources;
  }

  public long grantedAtMs() {
    return grantedAtMs;
  }

  public boolean isMaster() {
    return grant.getMaster();
  }

  /** Only its node knows for certain. */
  public boolean mayBeLeased() {
    return !isMaster() && owner != null && owner.leasesContainers();
  }

  /** Whether its node has yet to report that it has taken it on. */
  public boolean isUnstarted() {
    return machine.state() == State.GRANTED;
  }

  /** Whether it holds room, and nobody has ordered its end. */
  public boolean isResizable() {
    return machine.state() == State.GRANTED || machine.state() == State.RUNNING;
  }

  public void granted(long waitedMs) {
    fire(Event.GRANT);
    if (meter != null) {
      meter.granted(waitedMs);
    }
  }

  /**
   * Orders its node to hold it to a size that the scheduler has the room for. What it no longer
   * needs is given back only once the node has confirmed that. One order is under way at a time.
   */
  public void resize(Resources size) {
    boolean awaitsNode = latestGrant.getVersion() > grant.getVersion();
    if (awaitsNode && size.equals(Resources.from(latestGrant.getResources()))) {
      return;
    }
    latestGrant = resized(size.toProto(), latestGrant.getVersion() + 1);
    rebook(resources.max(size));
    if (machine.state() == State.RUNNING && !awaitsNode) {
      node.orders().resize(latestGrant);
    }
  }

  /** Its node says that it runs, under this grant. */
  public void present(GrantIdentifier reported) {
    boolean isNews = reported.getVersion() > grant.getVersion();
    boolean isLatest = reported.getVersion() >= latestGrant.getVersion();
    if (isNews) {
      grant = resized(reported.getResources(), reported.getVersion());
    }
    if (isNews && isLatest) {
      latestGrant = grant;
      rebook(Resources.from(grant.getResources()));
    }
    fire(Event.PRESENT);
    if (!isLatest) {
      node.orders().resize(latestGrant);
    }
    if (isNews && owner != null) {
      owner.containerResized(this);
    }
  }

  private GrantIdentifier resized(ResourcesProto size, int version) {
    return grant.toBuilder().setResources(size).setVersion(version).build();
  }

  private void rebook(Resources next) {
    Resources before = resources;
    resources = next;
    if (booked) {
      registry.setSize(id, next);
      node.rebook(before, next);
    }
    if (owner != null) {
      owner.containerRebooked(this, before);
    }
    if (meter != null) {
      meter.resized(next);
    }
  }

  boolean isCounted() {
    return meter == null;
  }

  /** What the container has seen of itself, between its node's samples. */
  public void peaked(long memoryBytes) {
    long bytes = Math.min(memoryBytes, resources.memoryMb() * Sizes.MEBIBYTE);
    if (bytes > usage.getPeakMemoryBytes()) {
      measured(usage.toBuilder().setPeakMemoryBytes(bytes).build());
    }
  }

  public void measured(Usage sample) {
    usage = UsageTotals.latest(usage, sample);
    if (meter != null) {
      meter.measured(usage);
    }
  }

  public ContainerReport report() {
    return ContainerReport.newBuilder()
        .setId(grant.getContainer())
        .setNode(grant.getNode())
        .setResources(grant.getResources())
        .setState(
            switch (machine.state()) {
              case NEW, GRANTED, EXPECTED -> ContainerReport.State.GRANTED;
              case RUNNING, MISSING -> ContainerReport.State.RUNNING;
              case STOPPING, EXITED -> ContainerReport.State.STOPPING;
            })
        .setGrantedAtMs(grantedAtMs)
        .setUsage(usage)
        .setMaster(isMaster())
        .setPriority(grant.getPriority())
        .setNodeHttpAddress(NodeEndpoints.httpAddress(node.address()))
        .build();
  }

  public void stop(ExitReason reason, String diagnostics) {
    end(Event.STOP, reason, diagnostics);
  }

  public void returned() {
    end(Event.RETURN, ExitReason.RELEASED, "It was released.");
  }

  /** The first reason to stop it is the one that its exit gives. */
  private void end(Event event, ExitReason reason, String diagnostics) {
    if (machine.state() != State.STOPPING) {
      stopReason = reason;
      stopDiagnostics = PlainText.shortened(diagnostics, MAX_DIAGNOSTICS_CHARS);
    }
    fire(event);
  }

  /**
   * Takes back a grant whose attempt is over, unless it has been used. Only its node can tell,
   * since the news of a start may be on its way.
   */
  public void withdrawIfUnstarted() {
    if (machine.state() == State.GRANTED) {
      voidGrant(
          ExitReason.STOPPED_BY_RESOURCE_MANAGER,
          id.attempt() + " ended before it had started the container.");
    }
  }

  /** The exit has waited {@code agoMs} for its node to register. */
  public void exited(ContainerExit reported, long agoMs) {
    ContainerExit exit = asOrdered(reported);
    if (exit.getDiagnostics().length() > MAX_DIAGNOSTICS_CHARS) {
      String shortened = PlainText.shortened(exit.getDiagnostics(), MAX_DIAGNOSTICS_CHARS);
      exit = exit.toBuilder().setDiagnostics(shortened).build();
    }
    measured(UsageTotals.totals(exit.hasUsage() ? exit.getUsage() : usage));
    if (meter != null) {
      meter.exited(exit, agoMs);
    }
    fire(Event.EXIT);
    onNode.remove();
    registry.exited(id, exit.getReason());
    registry.keepExit(id, node, exit);
    if (owner == null) {
      registry.acknowledgeExit(exit.getContainer());
    } else {
      Objects.requireNonNull(withOwner).remove();
      owner.containerExited(this, exit);
    }
  }

  /**
   * A NodeManager that could not record a preemption, and then restarted, finds only the exit code.
   * Any code but a signal's may be that of a command which had ended before the order came.
   */
  private ContainerExit asOrdered(ContainerExit exit) {
    boolean diedOfPreemption =
        stopReason == ExitReason.PREEMPTED
            && exit.getReason() == ExitReason.EXITED
            && SIGTERM_OR_SIGKILL.contains(exit.getExitCode());
    return diedOfPreemption
        ? exit.toBuilder().setReason(stopReason).setDiagnostics(stopDiagnostics).build()
        : exit;
  }

  void lost(String reason) {
    exited(
        ContainerExit.newBuilder()
            .setContainer(id.toProto())
            .setReason(ExitReason.NODE_LOST)
            .setMayStillRun(node.state() != NodeState.NODE_SHUTDOWN)
            .setDiagnostics(reason)
            .build(),
        /* agoMs= */ 0);
  }

  public void fire(Event event) {
    machine.fire(event).forEach(effect -> action(effect).run());
  }

  private Runnable action(Effect effect) {
    return switch (effect) {
      case BOOK -> this::book;
      case START_EXPIRY -> () -> startDeadline = registry.awaitStart(this);
      case CANCEL_EXPIRY -> () -> Objects.requireNonNull(startDeadline).remove();
      case REPEAT_ORDER -> this::repeatOrder;
      case ORDER_STOP -> () -> node.orders().stop(stopOrder());
      case ORDER_STOP_UNUSED -> () -> node.orders().stopUnused(stopOrder());
      case ORDER_VOID -> this::voidMissing;
      case RELEASE -> this::release;
    };
  }

  private void book() {
    if (booked) {
      return;
    }
    booked = true;
    // The scheduler has booked its own grants already.
    if (machine.state() != State.GRANTED) {
      registry.recover(this);
    }
    node.book(resources);
  }

  private void release() {
    if (booked) {
      registry.release(id);
      node.unbook(resources);
    }
  }

  private void repeatOrder() {
    if (owner != null) {
      owner.containerNotStarted(this);
    }
  }

  private StopOrder stopOrder() {
    return stopOrder(stopReason, stopDiagnostics).build();
  }

  private void voidMissing() {
    if (booked || isMaster()) {
      voidGrant(ExitReason.NODE_LOST, "Its node had no record of it after a restart.");
    } else {
      voidGrant(
          ExitReason.GRANT_EXPIRED, "Its node had not seen it when the ResourceManager changed.");
    }
  }

  private void voidGrant(ExitReason reason, String diagnostics) {
    node.orders().stop(stopOrder(reason, diagnostics).setUnlessStarted(true).build());
  }

  private StopOrder.Builder stopOrder(ExitReason reason, String diagnostics) {
    return StopOrder.newBuilder()
        .setContainer(grant.getContainer())
        .setReason(reason)
        .setDiagnostics(diagnostics);
  }
}
