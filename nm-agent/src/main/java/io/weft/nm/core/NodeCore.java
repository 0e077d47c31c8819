package io.weft.nm.core;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.launch.LaunchConvention;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.RpcErrors;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.proto.ApplicationTokens;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeFarewell;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeWelcome;
import io.weft.proto.StagingFolderProto;
import io.weft.proto.StartMaster;
import io.weft.proto.StopOrder;
import io.weft.proto.TermsRecord;
import io.weft.proto.TokensInUse;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's state and its dialogue with the ResourceManager. It belongs to one event loop, and
 * reaches processes, disks and the network only through its {@link NodeServices}.
 */
public final class NodeCore {
  private static final Logger LOG = LoggerFactory.getLogger(NodeCore.class);
  private static final Duration SHUTDOWN_GRACE = Duration.ofMillis(250);
  private static final Duration RECOVERY_CHECK = Duration.ofSeconds(1);

  /** The process that runs the core. Called on the loop, so nothing may block. */
  public interface Host {
    /** Gives the node's key and its cluster, before any order that needs them. */
    void welcomed(NodeWelcome welcome);

    /** The cluster does not want this node. */
    void refused(WeftException refusal);

    /** Deletes what an application left in its user's staging folder. Fails if any may remain. */
    CompletableFuture<Void> discardStaging(StagingFolderProto folder);

    /** For the conventions that complete an ApplicationMaster's launch. */
    default Settings settings() {
      return Settings.NONE;
    }

    /** Like the next, it is called only under Kerberos. */
    default void tokensArrived(ApplicationTokens tokens) {}

    default TokensInUse tokensInUse() {
      return TokensInUse.getDefaultInstance();
    }
  }

  /** All that a simulation replaces. */
  public record NodeServices(
      ResourceManagerConnector connector,
      Localizer localizer,
      Launcher launcher,
      NodeStateStore stateStore,
      HealthCheck health,
      Host host) {}

  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final EventLoop loop;
  private final NodeTimeouts timing;
  private final NodeServices services;
  private final ContainerRegistry containers;
  private final ResourceManagerLink link;
  private final Set<ApplicationId> discarding = new HashSet<>();
  private NodeHeartbeat.Builder heartbeat = NodeHeartbeat.newBuilder();
  private NodeRegistration description = NodeRegistration.getDefaultInstance();
  private Set<GrantIdentifier> registered = Set.of();
  private NodeWelcome cluster = NodeWelcome.getDefaultInstance();
  private TermsRecord formerTerms = TermsRecord.getDefaultInstance();
  private Timer heartbeatTimer = Timer.NONE;
  private Timer healthTimer = Timer.NONE;
  private long healthCheckedAtMs;

  /** Null until the first check is done. */
  private volatile @Nullable String healthProblem;

  public NodeCore(EventLoop loop, NodeTimeouts timing, NodeServices services) {
    this.loop = loop;
    this.timing = timing;
    this.services = services;
    this.containers =
        new ContainerRegistry(loop, services, timing, this::reportStart, this::reportExit);
    this.link =
        new ResourceManagerLink(
            loop, services.connector(), this::registration, this::obey, services.host()::refused);
  }

  /** Takes over from an earlier run of the node. It must come before any other call. */
  public void inherit(RecoveredState recovered) {
    formerTerms = recovered.terms();
    link.inherit(formerTerms.getEpoch());
    containers.inherit(recovered);
  }

  /** Kills the inherited containers, for a node that is not to carry on their work. */
  public void killInherited(String why) {
    containers.killInherited(new ExitCause(ExitReason.NODE_LOST, why));
  }

  /** Begins to register, given the parts of a registration that never change. */
  public void start(NodeRegistration node) {
    description = node;
    if (formerTerms.hasWelcome()) {
      if (formerTerms.getNode().equals(node.getAddress().getId())) {
        // So that the node serves its callers while no ResourceManager answers.
        services.host().welcomed(formerTerms.getWelcome());
      } else {
        killInherited("Its node came back at another address.");
      }
    }
    link.open();
  }

  public ContainerRegistry containers() {
    return containers;
  }

  /** Completes once the node is registered and has reported that it is healthy. */
  public CompletableFuture<Void> ready() {
    return ready;
  }

  /** Whether the node is registered and healthy now. Probes ask this from any thread. */
  public boolean isTakingWork() {
    return link.isWelcomed() && "".equals(healthProblem);
  }

  public HealthReport healthReport() {
    return new HealthReport(
        Objects.requireNonNullElse(healthProblem, "It has not been checked yet."),
        healthCheckedAtMs);
  }

  public NodeStatistics statistics() {
    return containers.statistics(
        link.isWelcomed(), "".equals(healthProblem), Resources.from(description.getCapacity()));
  }

  /** Completes once every container is gone. */
  public CompletableFuture<Void> stopContainers() {
    return containers.close(SHUTDOWN_GRACE);
  }

  /** Completes once the ResourceManager has heard that the node is leaving, or cannot. */
  public CompletableFuture<Void> leave() {
    heartbeatTimer.cancel();
    return link.leave(NodeFarewell.getDefaultInstance());
  }

  /** As {@link #leave}, but the containers run on, and a successor is to be expected. */
  public CompletableFuture<Void> leaveToSuccessor() {
    containers.refuseNew();
    heartbeatTimer.cancel();
    return link.leave(NodeFarewell.newBuilder().setRestarting(true).build());
  }

  private void accept(long epoch, NodeWelcome welcome) {
    services.host().welcomed(welcome);
    services
        .stateStore()
        .writeTerms(
            TermsRecord.newBuilder()
                .setNode(description.getAddress().getId())
                .setEpoch(epoch)
                .setWelcome(welcome)
                .build());
  }

  private void welcomed(long epoch, NodeWelcome welcome) {
    accept(epoch, welcome);
    containers.reportedTo(epoch);
    // The first heartbeat opens the node to new grants, so it cannot wait for these to be recorded.
    containers.grants().stream()
        .filter(grant -> !registered.contains(grant))
        .forEach(heartbeat::addStarted);
    boolean first = !cluster.hasNodeKey();
    cluster = welcome;
    if (first) {
      checkHealth();
    }
    sendHeartbeat();
  }

  private void sendHeartbeat() {
    heartbeatTimer.cancel();
    heartbeatTimer =
        loop.after(Duration.ofMillis(cluster.getHeartbeatIntervalMs()), this::sendHeartbeat);
    heartbeat.clearUsage().addAllUsage(containers.usage());
    if (cluster.getHandsOutTokens()) {
      heartbeat.setTokensInUse(services.host().tokensInUse());
    }
    report();
  }

  private void report() {
    if (!link.isWelcomed() || healthProblem == null) {
      return;
    }
    heartbeat.setClusterFolderProblem(services.health().clusterFolderProblem());
    heartbeat.addAllRefusedLaunches(containers.refusals().take());
    heartbeat.setServiceProblem(services.health().serviceProblem());
    link.send(NodeMessage.newBuilder().setHeartbeat(heartbeat.setHealthProblem(healthProblem)));
    heartbeat = NodeHeartbeat.newBuilder();
    if (healthProblem.isEmpty()) {
      ready.complete(null);
    }
  }

  private void checkHealth() {
    loop.whenDone(
        services.health().problem(cluster),
        this::healthChecked,
        failure -> healthChecked(RpcErrors.fromWire(failure).getMessage()));
  }

  private void healthChecked(String problem) {
    boolean isWell = problem.isEmpty() && services.health().clusterFolderProblem().isEmpty();
    boolean hurry = !isWell && RECOVERY_CHECK.compareTo(timing.healthInterval()) < 0;
    healthCheckedAtMs = loop.clock().wallMs();
    healthTimer.cancel();
    healthTimer = loop.after(hurry ? RECOVERY_CHECK : timing.healthInterval(), this::checkHealth);
    if (problem.equals(healthProblem)) {
      return;
    }
    if (!problem.isEmpty()) {
      LOG.warn("The node takes no work: {}", problem);
    } else if (healthProblem != null) {
      LOG.info("The node is healthy again");
    }
    healthProblem = problem;
    report();
  }

  /** The order comes again until some node confirms it, also while this one is still at work. */
  private void discardStaging(StagingFolderProto folder) {
    ApplicationId id = ApplicationId.from(folder.getApplication());
    if (!discarding.add(id)) {
      return;
    }
    loop.whenDone(
        services.host().discardStaging(folder),
        done -> {
          discarding.remove(id);
          heartbeat.addDiscardedStaging(folder.getApplication());
          report();
        },
        failure -> {
          discarding.remove(id);
          LOG.warn(
              "Cannot remove the staging folder of {}: {}",
              id,
              RpcErrors.fromWire(failure).getMessage());
        });
  }

  private void startMaster(StartMaster order) {
    GrantIdentifier grant = order.getGrant();
    try {
      LaunchSpec spec = LaunchConvention.applyTo(order.getSpec(), services.host().settings());
      containers.start(new ContainerPlan(grant, spec));
    } catch (WeftException refusal) {
      ExitReason reason = refusal.isRetryable() ? ExitReason.NODE_LOST : ExitReason.LAUNCH_FAILED;
      containers.stop(
          ContainerId.from(grant.getContainer()), new ExitCause(reason, refusal.getMessage()));
    }
  }

  private void reportStart(GrantIdentifier grant) {
    heartbeat.addStarted(grant);
    report();
  }

  private void reportExit(ContainerExit exit) {
    if (exit.getReason() == ExitReason.DISKS_FAILED
        && !exit.getNeededImage()
        && link.isWelcomed()) {
      // Or the room would be granted again, and fail again, until the next check.
      healthChecked(exit.getDiagnostics());
    }
    heartbeat.addExits(exit);
    report();
  }

  private NodeRegistration.Builder registration() {
    heartbeat = NodeHeartbeat.newBuilder();
    registered = Set.copyOf(containers.grants());
    return description.toBuilder()
        .addAllContainers(containers.grants())
        .addAllExits(containers.exits().unacknowledged())
        .addAllEndedGrants(containers.exits().unacknowledgedGrants())
        .addAllApplications(
            containers.runningApplications().stream().map(ApplicationId::toProto).toList());
  }

  private void obey(NodeOrder order) {
    if (order.hasLeaseUntilMs()) {
      services.launcher().renewLease(order.getLeaseUntilMs());
    }
    if (order.hasWelcome()) {
      welcomed(order.getEpoch(), order.getWelcome());
    }
    if (order.hasAmendedWelcome()) {
      accept(order.getEpoch(), order.getAmendedWelcome());
    }
    order
        .getAcknowledgedExitsList()
        .forEach(id -> containers.exits().acknowledged(ContainerId.from(id)));
    order.getTokensList().forEach(services.host()::tokensArrived);
    order.getStartsList().forEach(this::startMaster);
    for (StopOrder stop : order.getStopsList()) {
      ContainerId id = ContainerId.from(stop.getContainer());
      if (!(stop.getUnlessStarted() && containers.isLive(id))) {
        containers.stop(id, new ExitCause(stop.getReason(), stop.getDiagnostics()));
      }
    }
    order.getSignalsList().forEach(containers::signal);
    order.getResizesList().forEach(containers::resize);
    order
        .getFinishedApplicationsList()
        .forEach(id -> containers.finishApplication(ApplicationId.from(id)));
    order.getDiscardStagingList().forEach(this::discardStaging);
    containers.resumeInherited();
  }
}
