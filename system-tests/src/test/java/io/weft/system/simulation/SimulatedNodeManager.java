package io.weft.system.simulation;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.security.SigningKey;
import io.weft.nm.NodeKeys;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.core.HealthCheck;
import io.weft.nm.core.Launcher;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.core.Launcher.LaunchedContainer;
import io.weft.nm.core.Localizer;
import io.weft.nm.core.NodeCore;
import io.weft.nm.core.NodeStateStore;
import io.weft.nm.core.NodeTimeouts;
import io.weft.nm.core.ResourceManagerConnector;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LocalContainerRecord;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeWelcome;
import io.weft.proto.StagingFolderProto;
import io.weft.proto.StartContainerResponse;
import io.weft.proto.TermsRecord;
import io.weft.rm.hosts.ResolvedHost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One run of a NodeManager: the production {@link NodeCore}, and all that surrounds it. */
final class SimulatedNodeManager
    implements ResourceManagerConnector,
        Localizer,
        Launcher,
        NodeStateStore,
        HealthCheck,
        NodeCore.Host {
  private static final NodeTimeouts TIMING =
      new NodeTimeouts(
          Duration.ofMillis(250),
          NodeKeys.LONGEST_GRACE.defaultValue(),
          Duration.ofSeconds(3),
          Duration.ofSeconds(3),
          NodeKeys.MEMORY_OF_ENDED.defaultValue());
  private static final Path NOWHERE = Path.of("/nowhere");
  private static final int LONGEST_LOCALIZATION_MS = 300;
  private static final int LONGEST_LAUNCH_MS = 40;
  private static final int LONGEST_WRITE_MS = 20;

  final SimulatedProcess process;

  private final World world;
  private final Machine machine;
  private final NodeDisk disk;
  private final StagingFolders staging;
  private final NodeCore core;
  private final Route route;
  private final Bookings bookings;
  private final Executor writer;
  private SigningKey key;

  SimulatedNodeManager(Cluster cluster, Machine machine) {
    this.world = cluster.world;
    this.machine = machine;
    this.disk = machine.disk;
    this.staging = cluster.staging;
    this.process = new SimulatedProcess(world, machine.id.host(), machine.id.host());
    this.writer = process.newThread(LONGEST_WRITE_MS);
    this.route = new Route(cluster, process);
    this.bookings = new Bookings(world, machine);
    this.core =
        new NodeCore(
            process, TIMING, new NodeCore.NodeServices(this, this, this, this, this, this));
    process.execute(this::start);
  }

  CompletableFuture<StartContainerResponse> startContainer(Grant grant, LaunchSpec spec) {
    GrantIdentifier verified = requireKey().verifyGrant(grant.getSigned());
    return core.containers().startUnlessExpired(new ContainerPlan(verified, spec));
  }

  CompletableFuture<Void> stopContainer(Grant grant, String reason) {
    requireKey();
    return core.containers()
        .stopKnown(
            ContainerId.from(grant.getContainer()),
            new ExitCause(ExitReason.STOPPED_BY_MASTER, reason));
  }

  /** SIGTERM, as for an upgrade. */
  void stop(Runnable whenGone) {
    Runnable exit =
        () -> {
          process.kill();
          whenGone.run();
        };
    process.execute(
        () -> {
          var unused = core.leaveToSuccessor().thenRun(exit);
        });
  }

  @Override
  public ResourceManagerConnector.Stream open(
      Consumer<NodeOrder> onOrder, Consumer<WeftException> onBreak) {
    route.tryNext();
    SimulatedNetwork.Stream<NodeMessage> stream =
        route.open(
            (leader, outlet) -> leader.nodes().attach(ResolvedHost.unknown(process.host), outlet),
            onOrder,
            onBreak);
    return new ResourceManagerConnector.Stream() {
      @Override
      public void send(NodeMessage message) {
        if (message.hasRegistration()) {
          bookings.registering(message.getRegistration());
        }
        stream.send(message);
      }

      @Override
      public void close() {
        stream.close();
      }
    };
  }

  @Override
  public CompletableFuture<ContainerFolders> localize(ContainerPlan plan) {
    if (disk.isFull) {
      return CompletableFuture.failedFuture(noSpace());
    }
    disk.applications.add(plan.id().application());
    return within(
        LONGEST_LOCALIZATION_MS,
        () -> new ContainerFolders(UnixAccount.OWN, NOWHERE, NOWHERE, NOWHERE, List.of()));
  }

  @Override
  public void release(ContainerId container) {}

  @Override
  public void applicationFinished(ApplicationId application) {
    disk.applications.remove(application);
    disk.mapOutputs.removeIf(map -> map.task().application().equals(application));
  }

  @Override
  public CompletableFuture<LaunchedContainer> launch(
      ContainerPlan plan, ContainerFolders workspace) {
    LaunchedContainer launched = machine.launch(plan);
    bookings.check();
    return within(LONGEST_LAUNCH_MS, () -> launched);
  }

  @Override
  public Optional<LaunchedContainer> adopt(ContainerId container) {
    return Optional.ofNullable(disk.launches.get(container));
  }

  @Override
  public void renewLease(long untilMs) {
    machine.renewLease(untilMs);
  }

  @Override
  public void forget(ContainerId container) {
    disk.launches.remove(container);
  }

  @Override
  public CompletableFuture<Void> write(LocalContainerRecord record) {
    ContainerId id = ContainerId.from(record.getGrant().getContainer());
    if (record.getExit().getReason() == ExitReason.DISKS_FAILED) {
      world.occurred(Occurrence.A_FULL_NODE_TURNS_A_CONTAINER_AWAY);
    }
    if (record.getVerdict().getReason() == ExitReason.PREEMPTED && disk.launches.containsKey(id)) {
      disk.launches.get(id).isPreempted = true;
    }
    return inTurn(() -> disk.records.put(id, record));
  }

  @Override
  public void erase(ContainerId container) {
    var unused = inTurn(() -> disk.records.remove(container));
  }

  @Override
  public void writeTerms(TermsRecord terms) {
    bookings.welcomed(terms.getEpoch());
    var unused = inTurn(() -> disk.terms = terms);
  }

  @Override
  public CompletableFuture<String> problem(NodeWelcome welcome) {
    return CompletableFuture.completedFuture(disk.isFull ? "Its disk is full." : "");
  }

  @Override
  public void welcomed(NodeWelcome welcome) {
    key = SigningKey.from(welcome.getNodeKey());
  }

  @Override
  public void refused(WeftException refusal) {
    world.require(false, Invariant.NO_NODE_IS_SENT_AWAY, refusal.getMessage());
  }

  @Override
  public CompletableFuture<Void> discardStaging(StagingFolderProto folder) {
    ApplicationId application = ApplicationId.from(folder.getApplication());
    return CompletableFuture.runAsync(
        () -> staging.discard(folder.getUser(), application),
        event -> process.after(world.upToMs(LONGEST_LOCALIZATION_MS), event));
  }

  private void start() {
    // As the real launcher does at its start.
    disk.records.forEach(
        (container, record) -> {
          if (record.hasExit()) {
            disk.launches.remove(container);
          }
        });
    core.inherit(disk.inheritance());
    core.start(
        NodeRegistration.newBuilder()
            .setAddress(NodeAddress.newBuilder().setId(machine.id.toProto()).setProcessors(4))
            .setCapacity(Machine.CAPACITY.toProto())
            .build());
  }

  private SigningKey requireKey() {
    if (key == null) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "The node has not registered yet.");
    }
    return key;
  }

  private CompletableFuture<Void> inTurn(Runnable change) {
    Runnable write =
        () -> {
          if (disk.isFull) {
            throw noSpace();
          }
          change.run();
        };
    return CompletableFuture.runAsync(write, writer);
  }

  private static WeftException noSpace() {
    return new WeftException(ErrorCode.UNAVAILABLE, ClusterFolder.NO_SPACE);
  }

  private <T> CompletableFuture<T> within(int longestMs, Supplier<T> work) {
    return CompletableFuture.supplyAsync(
        work, event -> process.after(world.upToMs(longestMs), event));
  }
}
