package io.weft.nm;

import com.google.common.base.Suppliers;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.MoreExecutors;
import io.weft.common.authority.AuditLog;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.cluster.ExpiryWarnings;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.config.WeftVersion;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.kerberos.DaemonLogin;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.kerberos.ServicePrincipal;
import io.weft.common.logging.DaemonLog;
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
import io.weft.nm.auxiliary.AuxiliaryServices;
import io.weft.nm.auxiliary.ServiceLauncher;
import io.weft.nm.core.NodeCore;
import io.weft.nm.core.NodeTimeouts;
import io.weft.nm.core.RecoveredState;
import io.weft.nm.exec.ExecService;
import io.weft.nm.files.ImageResolver;
import io.weft.nm.files.ReceivedTokens;
import io.weft.nm.files.RelayedStorageClient;
import io.weft.nm.files.StorageClient;
import io.weft.nm.files.UserFiles;
import io.weft.nm.frontend.NodeCondition;
import io.weft.nm.frontend.NodeContents;
import io.weft.nm.frontend.NodeFrontEnd;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.gpus.GpuAllocator;
import io.weft.nm.health.HealthKeys;
import io.weft.nm.health.NodeFolders;
import io.weft.nm.health.NodeHealth;
import io.weft.nm.images.ImageTools;
import io.weft.nm.isolation.ContainerIsolation;
import io.weft.nm.launch.ImageRuntime;
import io.weft.nm.launch.ShellLauncher;
import io.weft.nm.launch.TrustedListeners;
import io.weft.nm.localization.ContainerTokens;
import io.weft.nm.localization.DiskLocalizer;
import io.weft.nm.logs.ExpiredFileCleaner;
import io.weft.nm.logs.HistoryServer;
import io.weft.nm.logs.LocalLogs;
import io.weft.nm.logs.LogAggregation;
import io.weft.nm.logs.LogFinder;
import io.weft.nm.logs.LogKeys;
import io.weft.nm.logs.LogRolling;
import io.weft.nm.logs.LogServer;
import io.weft.nm.services.ContainerService;
import io.weft.nm.services.GrpcResourceManagerConnector;
import io.weft.nm.services.PortOwnerService;
import io.weft.nm.state.ApplicationRecords;
import io.weft.nm.state.CurrentRegistration;
import io.weft.nm.state.FileNodeStateStore;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.StablePorts;
import io.weft.proto.ApplicationTokens;
import io.weft.proto.Enforcement;
import io.weft.proto.ErrorCode;
import io.weft.proto.FileTask;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeRecord;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeWelcome;
import io.weft.proto.StagingFolderProto;
import io.weft.proto.TokensInUse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops a node: the core on its loop, joined to this machine and to the network. */
public final class NodeManager implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeManager.class);
  private static final int MAX_WAITING_CALLS = 10_000;

  private static final Duration CONTAINERS_PATIENCE = Duration.ofSeconds(10);
  private static final Duration LEAVING_PATIENCE = Duration.ofMillis(500);
  private static final Duration LOGS_PATIENCE = Duration.ofSeconds(3);

  /** A node that stops by itself may never run again, and then this is its logs' last chance. */
  private static final Duration LAST_LOGS_PATIENCE = Duration.ofMinutes(10);

  private static final Duration HELPER_IDLE_LIFE = Duration.ofMinutes(10);

  private enum Purpose {
    SERVE,
    RETIRE
  }

  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final CurrentRegistration registration = new CurrentRegistration();
  private final BlockingThreads workers = new BlockingThreads();

  /** One at a time, since a new leader may order a thousand at once. */
  private final Executor stagingDiscards = MoreExecutors.newSequentialExecutor(workers);

  /** All that must be undone. */
  private final Closer parts;

  private final Settings settings;
  private final Purpose purpose;
  private final boolean recovers;
  private final StateFolder state;
  private final NodeAddress formerAddress;
  private final Resources capacity;
  private final ApplicationRecords applications;
  private final FileNodeStateStore stateStore;
  private final ReceivedTokens receivedTokens = new ReceivedTokens();
  private final ContainerTokens containerTokens;
  private final GrpcResourceManagerConnector connector;
  private final UserFiles files;
  private final AuxiliaryServices services;
  private final LogAggregation aggregation;
  private final LocalLogs logs;
  private final Supplier<ImageTools> imageTools;
  private final TrustedListeners listeners;
  private final DiskLocalizer localizer;
  private final ContainerIsolation isolation;
  private final ThreadEventLoop loop;
  private final NodeCore core;
  private final NodeId id;

  /** While containers may run, closing leaves their cgroups and network rules in place. */
  private volatile boolean occupied = true;

  private boolean closed;

  private NodeManager(
      Settings settings,
      WeftHome home,
      ClusterAccess access,
      List<NodeFrontEnd> frontEnds,
      Purpose purpose,
      Closer parts)
      throws IOException {
    this.settings = settings;
    this.purpose = purpose;
    this.recovers = settings.get(NodeKeys.RECOVERY);
    this.parts = parts;
    parts.register(AuditLog.LOG::endPeriod);
    Binding binding = NodeAddresses.choose(settings, home.credentials(), access);
    if (KerberosKeys.isEnabled(settings)) {
      ServicePrincipal self = ServicePrincipal.ofNode(settings, binding.advertised().host());
      parts.register(DaemonLogin.start(settings, self)::close);
    }
    parts.register(new ExpiryWarnings(binding.identity(), Optional.of(access.token()))::close);

    this.state = StateFolder.claim(home);
    parts.register(state::close);
    parts.register(workers::close);
    NodeRecord former = state.read();
    this.formerAddress = former.getAddress();
    GpuAllocator gpus = GpuAllocator.find(settings, state.isFirst());
    this.capacity = MachineCapacity.of(settings).with(Resources.GPU, gpus.count());
    this.applications = new ApplicationRecords(state);
    this.stateStore = new FileNodeStateStore(state, workers);
    RecoveredState recovered = stateStore.read(List.copyOf(applications.running().keySet()));

    NodeFolders folders = NodeFolders.open(settings, state, home);
    this.files = new UserFiles(settings, receivedTokens, this::relay, workers);
    parts.register(files::close);
    this.containerTokens =
        new ContainerTokens(settings, receivedTokens, registration, files, workers);
    this.services =
        new AuxiliaryServices(
            frontEnds.stream()
                .filter(unused -> purpose == Purpose.SERVE)
                .flatMap(frontEnd -> frontEnd.services(settings).stream())
                .toList(),
            new ServiceLauncher(state, folders.local(), files, DaemonLog.folder(home, settings)),
            workers);
    NodeHealth health = new NodeHealth(settings, folders, services::problem, workers);
    this.aggregation = new LogAggregation(settings, registration, files);
    LogRolling rolling =
        new LogRolling(settings, applications, aggregation, files, this::isRunning);
    this.logs =
        new LocalLogs(settings, folders.logs(), applications, aggregation, rolling, files, workers);
    this.imageTools = Suppliers.memoize(() -> ImageTools.find(settings, files.accounts()));
    this.listeners = new TrustedListeners(settings, folders.local());
    ImageResolver imageResolver = new ImageResolver(settings, imageTools, files);
    this.localizer =
        new DiskLocalizer(
            settings,
            folders,
            files,
            imageResolver,
            logs,
            services,
            containerTokens,
            workers,
            access.trust());
    this.isolation =
        new ContainerIsolation(
            settings, state.uniqueName(), capacity.vcores(), gpus, folders.local().all());
    parts.register(this::closeIsolation);
    // No sooner, since the node had to be alone in its cgroup.
    var unusedTrial = workers.supply(imageTools::get);
    ImageRuntime images =
        new ImageRuntime(settings, imageTools, files, listeners, registration::clusterDir);
    ShellLauncher launcher =
        new ShellLauncher(settings, state, isolation, images, files, services::variables, workers);
    parts.register(services::close);
    takeOverMachine(former, launcher, recovered);

    this.loop = new ThreadEventLoop("NodeManager", MAX_WAITING_CALLS, this::crash);
    parts.register(loop::close);
    this.connector = new GrpcResourceManagerConnector(access);
    parts.register(connector::close);
    this.core =
        new NodeCore(
            loop,
            new NodeTimeouts(
                Duration.ofMillis(settings.get(NodeKeys.GRACE_MS)),
                settings.get(NodeKeys.LONGEST_GRACE),
                settings.get(NodeKeys.INSPECTION_INTERVAL),
                settings.get(HealthKeys.CHECK_INTERVAL),
                settings.get(NodeKeys.MEMORY_OF_ENDED)),
            new NodeCore.NodeServices(
                connector, localizer, launcher, stateStore, health, new Host()));
    boolean keepsPort = recovers && purpose == Purpose.SERVE && launcher.hasWorkToAdopt();
    // Before the node listens, or it would tell callers that it does not know their containers.
    loop.execute(() -> inherit(recovered));

    CallAuthorizer authorizer = new CallAuthorizer(settings);
    ContainerService containers =
        new ContainerService(
            authorizer, loop, core.containers(), registration, imageResolver, workers);
    ExecService exec =
        parts.register(new ExecService(authorizer, loop, core.containers(), launcher, workers));
    RpcServer server = listen(binding, containers, exec, keepsPort);
    parts.register(server::close);
    this.id = new NodeId(server.endpoint().host(), server.endpoint().port());
    NodeAddress address = startOtherServers(frontEnds, binding, access, containers);
    scheduleCleanUp();
    register(address);
  }

  /** Returns once the node listens. It registers in the background, for as long as that takes. */
  public static NodeManager start(
      Settings settings, WeftHome home, ClusterAccess access, List<NodeFrontEnd> frontEnds) {
    return start(settings, home, access, frontEnds, Purpose.SERVE);
  }

  /** For {@link NodeShutdown}. Even if the cluster refuses it, it leaves nothing to a successor. */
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
    stopForGood(LOGS_PATIENCE);
    core.ready()
        .completeExceptionally(new WeftException(ErrorCode.UNAVAILABLE, "The node stopped."));
    stopped.complete(null);
  }

  /** Stops, and leaves the containers running for the next node in this home to adopt. */
  public void handOver() {
    if (recovers) {
      stopForRestart();
    }
    close();
  }

  /** Takes over what a predecessor left running, and removes whatever else it left. */
  private void takeOverMachine(NodeRecord former, ShellLauncher launcher, RecoveredState recovered)
      throws IOException {
    Set<ContainerId> launched = launcher.inherit(recovered.unfinished());
    occupied = !launched.isEmpty();
    launcher.forEachAdoptable(containerTokens::inherit);
    List<Path> formerCgroups = former.getCgroupsList().stream().map(Path::of).toList();
    BlockingThreads.attempt(
        "remove the cgroups of an earlier run", () -> isolation.inherit(formerCgroups, launched));
    localizer.inherit(applications.running(), recovered, launched);
  }

  private boolean isRunning(ContainerId container) {
    return askLoop(() -> core.containers().isLive(container));
  }

  private <T> T askLoop(Supplier<T> question) {
    return loop.query(question)
        .orTimeout(CONTAINERS_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private void inherit(RecoveredState recovered) {
    core.inherit(recovered);
    if (!recovers) {
      core.killInherited("Its NodeManager was restarted.");
    }
  }

  private RpcServer listen(
      Binding wanted, ContainerService containers, ExecService exec, boolean keepsPort) {
    TokenVerifier verifier = registration.keyring();
    LogServer logServer =
        parts.register(
            new LogServer(
                settings,
                new LogFinder(logs, aggregation),
                container -> loop.query(() -> core.containers().milestones(container)),
                workers));
    HistoryServer history = new HistoryServer(registration, files, workers);
    PortOwnerService ports = new PortOwnerService(files.accounts(), workers);
    Function<Binding, RpcServer> serve =
        binding ->
            RpcServer.on(binding)
                .within(ServerLimits.from(settings))
                .serve(containers, verifier, ContainerService.RULES)
                .serve(exec, verifier, ExecService.RULES)
                .serve(logServer, verifier, LogServer.RULES)
                .serve(history, verifier, HistoryServer.RULES)
                .serve(ports, verifier, PortOwnerService.RULES)
                .serve(new GrpcHealthService(core::isTakingWork), verifier, GrpcHealthService.RULES)
                .start();
    if (wanted.advertised().port() != 0) {
      return serve.apply(wanted);
    }
    Binding former = wanted.onPort(formerAddress.getId().getPort());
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

  /** Starts the front ends and the auxiliary services, and records all of the node's ports. */
  private NodeAddress startOtherServers(
      List<NodeFrontEnd> frontEnds,
      Binding binding,
      ClusterAccess access,
      ContainerService containers)
      throws IOException {
    Map<String, Integer> formerPorts = formerAddress.getEndpointsMap();
    NodeCondition condition =
        new NodeCondition(
            new LoopHealthCheck(loop),
            loop.lag(),
            core::isTakingWork,
            () -> loop.query(core::statistics),
            () -> askLoop(core::healthReport),
            registration::webUrl);
    NodeContents contents =
        new NodeContents(
            applications::all,
            () -> askLoop(core.containers()::snapshots),
            container -> askLoop(() -> core.containers().snapshot(container)),
            new LogFinder(logs, aggregation));
    NodeFrontEndContext context =
        new NodeFrontEndContext(
            settings,
            binding,
            formerPorts,
            access,
            registration.keyring(),
            containers,
            services,
            condition,
            contents,
            new CompletableFuture<>());
    NodeAddress.Builder address =
        NodeAddress.newBuilder()
            .setId(id.toProto())
            .setVersion(WeftVersion.version())
            .setProcessors(Runtime.getRuntime().availableProcessors());
    for (NodeFrontEnd frontEnd : frontEnds) {
      NodeFrontEnd.Listener listener = frontEnd.start(context).orElse(null);
      if (listener != null) {
        parts.register(listener.server());
        address.putEndpoints(listener.name(), listener.port());
      }
    }
    address.putAllEndpoints(services.start(settings, binding, formerPorts));
    state.write(
        NodeRecord.newBuilder()
            .setAddress(address)
            .addAllCgroups(isolation.cgroupFolders().stream().map(Path::toString).toList()));
    context.address().complete(address.build());
    return address.build();
  }

  private void register(NodeAddress address) {
    NodeRegistration description =
        NodeRegistration.newBuilder()
            .setAddress(address)
            .setCapacity(capacity.toProto())
            .addAllEnforcement(isolation.enforcement())
            .setImages(imageTools.get().toProto())
            .setIncarnation(ThreadLocalRandom.current().nextLong())
            .build();
    LOG.info("Node {} offers {}", id, capacity);
    LOG.info("On node {}, images are {}", id, imageTools.get().detail());
    for (Enforcement line : description.getEnforcementList()) {
      if (capacity.get(line.getResource()) > 0 && !line.getEnforced()) {
        LOG.warn("Node {} does not enforce {}: {}", id, line.getResource(), line.getDetail());
      }
    }
    loop.execute(() -> core.start(description));
  }

  private Optional<StorageClient> relay() {
    return registration.isClusterDirSecured()
        ? Optional.of(
            new RelayedStorageClient(
                ClusterDirectory.of(registration.clusterDir()), connector::leader))
        : Optional.empty();
  }

  private void scheduleCleanUp() {
    Duration sweepInterval = settings.get(LogKeys.SWEEP_INTERVAL);
    ExpiredFileCleaner expiry = new ExpiredFileCleaner(settings, registration, files, workers);
    var unused =
        core.ready()
            .thenRun(
                () -> {
                  repeat(sweepInterval, logs::beginSweep);
                  repeat(sweepInterval, containerTokens::update);
                  repeat(sweepInterval, expiry::beginTurnIfDue);
                });
    repeat(TrustedListeners.INTERVAL, listeners::update);
    repeat(HELPER_IDLE_LIFE, files::retireIdleHelpers);
  }

  private void repeat(Duration interval, BlockingThreads.Task task) {
    loop.after(
        interval,
        () -> {
          workers.start("clean up", task);
          repeat(interval, task);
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
            stopForGood(LOGS_PATIENCE);
          } else if (recovers && !isExclusion(cause)) {
            // A fault or a wrong setting can be mended, and is no reason to lose work.
            stopForRestart();
          } else {
            stopForGood(LAST_LOGS_PATIENCE);
          }
          core.ready().completeExceptionally(cause);
          stopped.completeExceptionally(cause);
        };
    DaemonThreads.named("node shutdown").newThread(shutdown).start();
  }

  private static boolean isExclusion(Throwable cause) {
    return cause instanceof WeftException refusal && refusal.code() == ErrorCode.ACCESS_DENIED;
  }

  /**
   * Leaves no process, cgroup or file but the logs that could not be aggregated. Of the two ways to
   * stop, only the first call acts, and all wait until it is done.
   */
  private synchronized void stopForGood(Duration logsPatience) {
    if (!closed) {
      await(core::stopContainers, CONTAINERS_PATIENCE);
      await(core::leave, LEAVING_PATIENCE);
      services.stopProcesses();
      await(localizer::close, CONTAINERS_PATIENCE);
      BlockingThreads.attempt("remove the list of listeners", listeners::remove);
      await(stateStore::eraseTerms, CONTAINERS_PATIENCE);
      occupied = false;
      BlockingThreads.attempt(
          "record that the node has stopped",
          () -> {
            applications.finishAll();
            state.vacate();
          });
      aggregateLogs(logsPatience);
      closeParts();
    }
  }

  /** Touches no container, and leaves all that a successor needs. */
  private synchronized void stopForRestart() {
    if (!closed) {
      BlockingThreads.attempt("tell a successor to wait", state::beginHandOver);
      aggregateLogs(LOGS_PATIENCE);
      occupied = true;
      await(this::leaveToSuccessor, LEAVING_PATIENCE);
      await(stateStore::flush, CONTAINERS_PATIENCE);
      if (!occupied && applications.running().isEmpty()) {
        services.stopProcesses();
      }
      closeParts();
    }
  }

  private CompletableFuture<Void> leaveToSuccessor() {
    occupied = !core.containers().isEmpty();
    return core.leaveToSuccessor();
  }

  private void aggregateLogs(Duration patience) {
    if (registration.isKnown()) {
      await(logs::flush, patience);
    }
  }

  /** Shutting down goes on whatever becomes of the step. */
  private void await(Supplier<CompletableFuture<Void>> step, Duration patience) {
    CompletableFuture.completedFuture(step)
        .thenComposeAsync(Supplier::get, loop)
        .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(unfinished -> null)
        .join();
  }

  private void closeParts() {
    closed = true;
    BlockingThreads.attempt("shut the node down cleanly", parts::close);
  }

  private void closeIsolation() throws IOException {
    if (!occupied) {
      isolation.close();
    }
  }

  private final class Host implements NodeCore.Host {
    @Override
    public Settings settings() {
      return settings;
    }

    @Override
    public void welcomed(NodeWelcome welcome) {
      registration.welcomed(id, welcome);
    }

    @Override
    public void tokensArrived(ApplicationTokens tokens) {
      receivedTokens.arrived(tokens);
      containerTokens.update();
    }

    @Override
    public TokensInUse tokensInUse() {
      return receivedTokens.report(applications.needingTokens(settings.get(LogKeys.AGGREGATE)));
    }

    @Override
    public void refused(WeftException refusal) {
      abandon(refusal);
    }

    @Override
    public CompletableFuture<Void> discardStaging(StagingFolderProto folder) {
      FileTask.DiscardStaging.Builder discard =
          FileTask.DiscardStaging.newBuilder()
              .setClusterDir(registration.clusterDir())
              .setApplication(folder.getApplication());
      return CompletableFuture.runAsync(
          () -> {
            try {
              files.performFor(
                  folder.getUser(),
                  UserFiles.taskWith(folder.getTokens()).setDiscardStaging(discard));
            } catch (IOException e) {
              throw FailureMessages.typed(e);
            }
          },
          stagingDiscards);
    }
  }
}
