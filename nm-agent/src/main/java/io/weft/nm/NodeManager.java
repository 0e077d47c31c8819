package io.weft.nm;

import com.google.common.io.Closer;
import io.weft.common.authority.AuditLog;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ExpiryWarnings;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.loop.ThreadEventLoop;
import io.weft.common.metrics.LoopHealthCheck;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.CallAuthorizer;
import io.weft.common.rpc.GrpcHealthService;
import io.weft.common.rpc.RpcServer;
import io.weft.common.rpc.ServerLimits;
import io.weft.common.rpc.TokenVerifier;
import io.weft.common.security.ProtectionKeys;
import io.weft.common.services.ContainerApi;
import io.weft.nm.accounts.AccountResolver;
import io.weft.nm.core.CoreIntervals;
import io.weft.nm.core.NodeCore;
import io.weft.nm.frontend.NodeCondition;
import io.weft.nm.frontend.NodeFrontEnd;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.health.HealthKeys;
import io.weft.nm.logs.HistoryServer;
import io.weft.nm.logs.LogKeys;
import io.weft.nm.logs.LogServer;
import io.weft.nm.services.ContainerService;
import io.weft.nm.services.GrpcContainerService;
import io.weft.nm.services.GrpcResourceManagerConnector;
import io.weft.nm.services.PortOwnerService;
import io.weft.nm.services.StablePorts;
import io.weft.nm.state.CurrentRegistration;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.Enforcement;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeWelcome;
import io.weft.proto.StagingFolderProto;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node: the core on its loop, joined to this machine and to the network. */
public final class NodeManager implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeManager.class);
  private static final int MAX_WAITING_CALLS = 10_000;

  /** A node that stops by itself may never run again, and then this is its logs' last chance. */
  private static final Duration LAST_LOGS_PATIENCE = Duration.ofMinutes(10);

  private static final Duration HELPER_IDLE_LIFE = Duration.ofMinutes(10);

  private enum Purpose {
    SERVE,
    RETIRE
  }

  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final CurrentRegistration membership = new CurrentRegistration();
  private final Closer parts;
  private final LocalMachine machine;
  private final ThreadEventLoop loop;
  private final NodeCore core;
  private final NodeId id;
  private final NodeShutdown nodeShutdown;
  private final boolean recovers;
  private final Purpose purpose;

  private NodeManager(
      Settings settings,
      WeftHome home,
      ClusterAccess access,
      List<NodeFrontEnd> frontEnds,
      Purpose purpose,
      Closer parts)
      throws IOException {
    this.purpose = purpose;
    this.parts = parts;
    parts.register(AuditLog.LOG::endPeriod);
    Binding binding = NodeAddresses.choose(settings, home.credentials(), access);
    parts.register(new ExpiryWarnings(binding, Optional.of(access.token()))::close);
    this.machine = new LocalMachine(settings, home, membership, access.trust(), parts);
    this.loop = new ThreadEventLoop("NodeManager", MAX_WAITING_CALLS, this::crash);
    parts.register(loop::close);
    GrpcResourceManagerConnector connector = new GrpcResourceManagerConnector(access);
    parts.register(connector::close);
    this.core =
        new NodeCore(
            loop,
            new CoreIntervals(
                Duration.ofMillis(settings.get(NodeKeys.GRACE_MS)),
                settings.get(NodeKeys.INSPECTION_INTERVAL),
                settings.get(HealthKeys.CHECK_INTERVAL),
                settings.get(NodeKeys.MEMORY_OF_ENDED)),
            new NodeCore.NodeServices(
                connector,
                machine.workspaces(),
                machine.launcher(),
                machine.stateStore(),
                machine.health(),
                new Host()));
    this.nodeShutdown = new NodeShutdown(loop, core, machine, membership, parts);
    this.recovers = settings.get(NodeKeys.RECOVERY);
    boolean keepsPort = recovers && purpose == Purpose.SERVE && machine.launcher().hasWorkToAdopt();
    // Before the node listens, or it would tell callers that it does not know their containers.
    loop.execute(this::inherit);
    ContainerApi containers =
        new ContainerService(new CallAuthorizer(settings), loop, core.containers(), membership);
    RpcServer server = listen(settings, binding, containers, keepsPort);
    parts.register(server::close);
    this.id = new NodeId(server.endpoint().host(), server.endpoint().port());
    NodeFrontEndContext daemon =
        new NodeFrontEndContext(
            settings,
            binding,
            machine.formerPorts(),
            access,
            membership.keyring(),
            containers,
            new NodeCondition(
                new LoopHealthCheck(loop),
                loop.lag(),
                core::isTakingWork,
                () -> loop.query(core::figures),
                membership::webUrl),
            new CompletableFuture<>());
    NodeRegistration description = machine.settleAt(id, binding, startAll(frontEnds, daemon));
    daemon.address().complete(description.getAddress());
    Duration sweepInterval = settings.get(LogKeys.SWEEP_INTERVAL);
    announce(description);
    loop.execute(() -> core.start(description));
    var unused =
        core.ready()
            .thenRun(
                () -> {
                  repeat(sweepInterval, machine.logs()::beginSweep);
                  repeat(sweepInterval, machine.retention()::beginTurnIfDue);
                });
    repeat(HELPER_IDLE_LIFE, machine.files()::retireIdleHelpers);
  }

  /** Returns once the node listens. It registers in the background, for as long as that takes. */
  public static NodeManager start(Settings settings, WeftHome home, ClusterAccess access) {
    return start(settings, home, access, List.of());
  }

  /** The same, with further servers. */
  public static NodeManager start(
      Settings settings, WeftHome home, ClusterAccess access, List<NodeFrontEnd> frontEnds) {
    return start(settings, home, access, frontEnds, Purpose.SERVE);
  }

  /**
   * For {@link PermanentStop}. Even if the cluster refuses it, it leaves nothing to a successor.
   */
  public static NodeManager startToRetire(
      Settings settings, WeftHome home, ClusterAccess access, List<NodeFrontEnd> frontEnds) {
    return start(settings, home, access, frontEnds, Purpose.RETIRE);
  }

  private static NodeManager start(
      Settings settings,
      WeftHome home,
      ClusterAccess access,
      List<NodeFrontEnd> frontEnds,
      Purpose purpose) {
    ProtectionKeys.requireNoneAskedFor(settings);
    Closer parts = Closer.create();
    try {
      return new NodeManager(settings, home, access, frontEnds, purpose, parts);
    } catch (IOException e) {
      BlockingThreads.attempt("undo the node's start", parts::close);
      throw WeftException.invalidConfiguration(
          "The NodeManager cannot start: " + FailureMessages.describe(e) + ".");
    } catch (RuntimeException e) {
      BlockingThreads.attempt("undo the node's start", parts::close);
      throw e;
    }
  }

  public NodeId id() {
    return id;
  }

  /** Completes once the node is registered and healthy. Fails if it stops before that. */
  public CompletableFuture<Void> ready() {
    return core.ready().copy();
  }

  /** Fails if the node stopped by itself, because the cluster refused it or from a fault. */
  public CompletableFuture<Void> stopped() {
    return stopped.copy();
  }

  /** Stops the containers, and leaves no process and no cgroup. No log is lost. */
  @Override
  public void close() {
    end(() -> nodeShutdown.forGood(NodeShutdown.LOGS_PATIENCE));
  }

  /** Stops, and leaves the containers running for the next node in this home to adopt. */
  public void handOver() {
    end(
        recovers
            ? nodeShutdown::forRestart
            : () -> nodeShutdown.forGood(NodeShutdown.LOGS_PATIENCE));
  }

  private void inherit() {
    core.inherit(machine.recovered());
    if (!recovers) {
      core.disownInherited("Its NodeManager was restarted.");
    }
  }

  /** Returns their ports, by name. */
  private Map<String, Integer> startAll(List<NodeFrontEnd> frontEnds, NodeFrontEndContext daemon) {
    Map<String, Integer> ports = new HashMap<>();
    for (NodeFrontEnd frontEnd : frontEnds) {
      frontEnd
          .start(daemon)
          .ifPresent(
              listener -> {
                parts.register(listener.server());
                ports.put(listener.name(), listener.port());
              });
    }
    return ports;
  }

  private RpcServer listen(
      Settings settings, Binding wanted, ContainerApi containers, boolean keepsPort) {
    TokenVerifier verifier = membership.keyring();
    LogServer logs =
        parts.register(
            new LogServer(
                settings,
                machine.logs(),
                machine.aggregation(),
                container -> loop.query(() -> core.containers().milestones(container)),
                machine.workers()));
    HistoryServer history = new HistoryServer(membership, machine.files(), machine.workers());
    PortOwnerService ports = new PortOwnerService(new AccountResolver(settings), machine.workers());
    Function<Binding, RpcServer> serve =
        binding ->
            RpcServer.on(binding)
                .within(ServerLimits.from(settings))
                .serve(new GrpcContainerService(containers), verifier, ContainerService.RULES)
                .serve(logs, verifier, LogServer.RULES)
                .serve(history, verifier, HistoryServer.RULES)
                .serve(ports, verifier, PortOwnerService.RULES)
                .serve(new GrpcHealthService(core::isTakingWork), verifier, GrpcHealthService.RULES)
                .start();
    if (wanted.advertised().port() != 0) {
      return serve.apply(wanted);
    }
    Binding former = wanted.onPort(machine.formerPort());
    if (!keepsPort) {
      return StablePorts.reclaim(former, serve);
    }
    try {
      return serve.apply(former);
    } catch (WeftException taken) {
      throw WeftException.invalidConfiguration(
          ("The node's containers know it as %s, and it cannot listen there. They run on. Free that"
                  + " port and start it again, or end them with 'weft nodemanager --stop'. %s")
              .formatted(former.advertised(), taken.getMessage()));
    }
  }

  private void announce(NodeRegistration description) {
    LOG.info("Node {} offers {}", id, Resources.from(description.getCapacity()));
    for (Enforcement line : description.getEnforcementList()) {
      boolean offered = Resources.from(description.getCapacity()).get(line.getResource()) > 0;
      if (offered && !line.getEnforced()) {
        LOG.warn("Node {} does not enforce {}: {}", id, line.getResource(), line.getDetail());
      }
    }
  }

  private void repeat(Duration interval, BlockingThreads.Chore chore) {
    loop.after(
        interval,
        () -> {
          machine.workers().start("keep house", chore);
          repeat(interval, chore);
        });
  }

  private void crash(Throwable fault) {
    LOG.error("The NodeManager has met a fault of its own, and stops", fault);
    abandon(fault);
  }

  /** Called on the loop, which must go on running while the node shuts down. */
  private void abandon(Throwable cause) {
    Runnable shutdown =
        () -> {
          if (purpose == Purpose.RETIRE) {
            nodeShutdown.forGood(NodeShutdown.LOGS_PATIENCE);
          } else if (recovers && !isDismissal(cause)) {
            // A fault or a wrong setting can be mended, and is no reason to lose work.
            nodeShutdown.forRestart();
          } else {
            nodeShutdown.forGood(LAST_LOGS_PATIENCE);
          }
          core.ready().completeExceptionally(cause);
          stopped.completeExceptionally(cause);
        };
    DaemonThreads.named("node shutdown").newThread(shutdown).start();
  }

  private static boolean isDismissal(Throwable cause) {
    return cause instanceof WeftException refusal && refusal.code() == ErrorCode.ACCESS_DENIED;
  }

  private void end(Runnable leave) {
    leave.run();
    core.ready()
        .completeExceptionally(new WeftException(ErrorCode.UNAVAILABLE, "The node stopped."));
    stopped.complete(null);
  }

  private final class Host implements NodeCore.Host {
    @Override
    public void welcomed(NodeWelcome welcome) {
      membership.welcomed(id, welcome);
    }

    @Override
    public void refused(WeftException refusal) {
      abandon(refusal);
    }

    @Override
    public CompletableFuture<Void> discardStaging(StagingFolderProto folder) {
      return machine.discardStaging(membership.clusterDir(), folder);
    }
  }
}
