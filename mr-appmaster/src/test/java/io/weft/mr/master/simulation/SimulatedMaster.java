package io.weft.mr.master.simulation;

import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.common.testing.ProcessLoop;
import io.weft.mr.master.commit.ClaimedOutput;
import io.weft.mr.master.commit.RecoveredState;
import io.weft.mr.master.job.Job;
import io.weft.mr.master.job.JobEnvironment;
import io.weft.mr.master.job.JobEventLog;
import io.weft.mr.master.job.JobPlan;
import io.weft.mr.master.job.WorkerLink;
import io.weft.mr.master.job.WorkerStarter;
import io.weft.proto.Ask;
import io.weft.proto.ClusterOutlook;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeState;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.WorkReport;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.MasterStarted;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.WorkerMessage;
import io.weft.sdk.master.MasterListener;
import io.weft.sdk.master.MasterSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One master's process with the real {@link Job} in it, and the cluster as that master sees it. */
final class SimulatedMaster implements MasterSession, WorkerStarter {
  private record AskKey(int priority, long requestId) {}

  final int number;
  final ProcessLoop loop;
  final Job job;
  final Map<ContainerId, SimulatedWorker> workers = new TreeMap<>();
  final Set<String> blacklist = new HashSet<>();

  /** Containers whose nodes get no order to stop them. */
  final Set<ContainerId> beyondReach = new HashSet<>();

  int launches;
  boolean lossIsForgiven;

  private final Simulation world;
  private final Map<AskKey, Ask> asks =
      new TreeMap<>(Comparator.comparingInt(AskKey::priority).thenComparingLong(AskKey::requestId));
  private final Map<ContainerId, Grant> held = new TreeMap<>();
  private MasterListener listener;
  private long cutOffAtMs = -1;
  private int containers;

  SimulatedMaster(Simulation world, int number) {
    this.world = world;
    this.number = number;
    this.loop = new ProcessLoop(world.loop);
    SimulatedDisk disk = world.disk;
    RecoveredState inherited;
    try {
      inherited =
          RecoveredState.takeOver(number, disk, () -> disk.recoverHistory(Simulation.APPLICATION));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<JournalRecord> journal = disk.journal(number);
    JobEventLog log =
        new JobEventLog(
            loop, inherited.history(), journal::add, () -> CompletableFuture.completedFuture(null));
    JobPlan plan = world.plan(number, grant(world.nodes.get(0), Resources.of(1536, 1), 0));
    log.masterStarted(
        MasterStarted.newBuilder()
            .setMaster(plan.master().toProto())
            .setMaps(world.maps)
            .setReduces(world.reducers)
            .build());
    ClaimedOutput output =
        new ClaimedOutput(
            number, inherited, disk, disk.committer(number), work -> loop.afterMs(10, work));
    this.job = new Job(plan, new JobEnvironment(loop, this, this, output, log));
    var unused = job.over().whenComplete((done, left) -> replaceIfItMadeWay(left != null));
    loop.execute(() -> job.start(RegisterMasterRequest.getDefaultInstance()));
  }

  private void replaceIfItMadeWay(boolean hasLeft) {
    if (hasLeft && lossIsForgiven && equals(world.master)) {
      world.crashAndReplaceMaster();
    }
  }

  /** The process ends, and its workers with it. */
  void crash() {
    loop.kill();
    workers.values().forEach(worker -> worker.loop.kill());
    cutOff();
  }

  /** The ResourceManager no longer hears it, nor it the ResourceManager. */
  void cutOff() {
    cutOffAtMs = world.loop.monotonicMs();
  }

  void reconnect() {
    cutOffAtMs = -1;
    schedule();
  }

  void containerEnded(ContainerId container, ExitReason reason, String diagnostics) {
    SimulatedWorker worker = workers.remove(container);
    if (worker != null) {
      worker.loop.kill();
      loop.afterMs(2, () -> job.disconnected(worker));
    }
    if (held.remove(container) != null) {
      ContainerExit exit =
          ContainerExit.newBuilder()
              .setContainer(container.toProto())
              .setReason(reason)
              .setDiagnostics(diagnostics)
              .build();
      tell(master -> master.exited(exit));
      schedule();
    }
  }

  /** That of the master itself, unless it is a worker's. */
  long memoryMbOf(ContainerId container) {
    return held.containsKey(container) ? held.get(container).getResources().getMemoryMb() : 1536;
  }

  void warnOfPreemption(ContainerId container) {
    tell(master -> master.preemptionWarned(container));
  }

  void nodeLost(SimulatedNode node) {
    for (SimulatedWorker worker : List.copyOf(workers.values())) {
      if (worker.node.equals(node)) {
        containerEnded(worker.container(), ExitReason.NODE_LOST, "The node was lost.");
      }
    }
    tell(
        master ->
            master.nodeUpdated(
                NodeUpdate.newBuilder()
                    .setNode(node.id.toProto())
                    .setState(NodeState.NODE_LOST_CONTACT)
                    .build()));
    schedule();
  }

  void nodeTurnedUnhealthy(SimulatedNode node) {
    NodeUpdate update =
        NodeUpdate.newBuilder()
            .setNode(node.id.toProto())
            .setState(NodeState.NODE_UNHEALTHY)
            .build();
    tell(master -> master.nodeUpdated(update));
  }

  /** Its workers stop without a word, and nobody confirms that they have ended. */
  void nodeDiedSilently(SimulatedNode node) {
    for (SimulatedWorker worker : workers.values()) {
      if (worker.node.equals(node)) {
        worker.loop.kill();
        beyondReach.add(worker.container());
      }
    }
    node.isUp = false;
    loop.afterMs(10_000, () -> nodeIsSuspect(node));
  }

  void nodesRevoked(Map<String, Long> atMsByHost) {
    tell(master -> master.nodesRevoked(atMsByHost));
  }

  void nodeIsSuspect(SimulatedNode node) {
    NodeUpdate update =
        NodeUpdate.newBuilder()
            .setNode(node.id.toProto())
            .setState(NodeState.NODE_UNHEALTHY)
            .setSilentMs(10_000)
            .build();
    tell(master -> master.nodeUpdated(update));
    schedule();
  }

  /** Has the ResourceManager look at the cluster again. */
  void schedule() {
    tell(
        master -> {
          List.copyOf(asks.keySet()).forEach(this::serve);
          master.outlookChanged(outlook());
        });
  }

  @Override
  public void inherit(Grant grant) {
    throw new AssertionError("A job keeps no container across its masters.");
  }

  @Override
  public void register(RegisterMasterRequest request, MasterListener listener) {
    this.listener = listener;
    tell(master -> master.registered(RegisterMasterResponse.getDefaultInstance()));
    schedule();
  }

  @Override
  public void ask(Ask ask) {
    world.asksSent++;
    asks.put(new AskKey(ask.getPriority(), ask.getRequestId()), ask);
    schedule();
  }

  @Override
  public void launch(Grant grant, LaunchSpec spec) {
    launches++;
    ContainerId container = ContainerId.from(grant.getContainer());
    SimulatedNode node = world.node(grant.getNode());
    if (node.startsWorkers) {
      workers.put(container, new SimulatedWorker(world, this, container, node));
      workers.get(container).startAfter(node.workerStartMs);
    } else {
      loop.afterMs(100, () -> containerEnded(container, ExitReason.EXITED, "Unrecognized option"));
    }
  }

  @Override
  public void stop(ContainerId container, String reason) {
    release(container);
  }

  @Override
  public void findFreePort(Grant grant, Consumer<OptionalInt> onAnswer) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void resolveImage(Grant grant, Image image, Consumer<String> onAnswer) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void release(ContainerId container) {
    if (!beyondReach.contains(container)) {
      loop.afterMs(5, () -> containerEnded(container, ExitReason.RELEASED, ""));
    }
  }

  @Override
  public void blacklist(String place) {
    blacklist.add(place);
  }

  @Override
  public void removeFromBlacklist(String place) {
    blacklist.remove(place);
    schedule();
  }

  @Override
  public void setProgress(float progress) {}

  @Override
  public void notePeakMemory(long bytes) {}

  @Override
  public void reportWork(WorkReport work) {
    world.work = work;
  }

  @Override
  public void setForgiveLoss(boolean forgive) {
    lossIsForgiven = forgive;
  }

  @Override
  public Duration sinceContact() {
    return Duration.ofMillis(cutOffAtMs < 0 ? 0 : world.loop.monotonicMs() - cutOffAtMs);
  }

  @Override
  public void finish(FinalStatus status, String diagnostics, Runnable whenStored) {
    tell(
        master -> {
          world.finalStatus = status;
          whenStored.run();
        });
  }

  @Override
  public LaunchSpec launchSpec(ContainerId container, TaskKind kind) {
    return LaunchSpec.getDefaultInstance();
  }

  @Override
  public void startInsideMaster(BiConsumer<WorkerLink, WorkerMessage> master) {
    ContainerId own = ContainerId.of(Simulation.APPLICATION.attempt(number), 1, 1);
    workers.put(own, new SimulatedWorker(world, this, own, world.nodes.get(0)));
    workers.get(own).startAfter(0);
  }

  private void serve(AskKey key) {
    Ask ask = asks.get(key);
    Resources size = Resources.from(ask.getResources());
    long largestNodeMb =
        world.nodes.stream()
            .filter(node -> node.isUp)
            .mapToLong(node -> node.memoryMb)
            .reduce(1024, Math::max);
    long largestMb = Math.min(world.largestContainerMb, largestNodeMb);
    if (ask.getCount() > 0 && size.memoryMb() > largestMb) {
      asks.remove(key);
      listener.refused(
          RefusedAsk.newBuilder()
              .setPriority(key.priority())
              .setRequestId(key.requestId())
              .setLargestMemoryMb(largestMb)
              .setReason("Too big.")
              .build());
      return;
    }
    for (int left = ask.getCount(); left > 0; left--) {
      Optional<SimulatedNode> place =
          world.nodes.stream()
              .filter(node -> !blacklist.contains(node.id.toString()))
              .filter(node -> freeMb(node) >= size.memoryMb())
              .max(
                  Comparator.comparing((SimulatedNode node) -> ask.containsHosts(node.id.host()))
                      .thenComparingLong(this::freeMb));
      if (place.isEmpty()) {
        return;
      }
      asks.put(key, ask.toBuilder().setCount(left - 1).build());
      Grant grant =
          grant(place.get(), size, key.priority()).toBuilder()
              .setRequestId(key.requestId())
              .build();
      held.put(ContainerId.from(grant.getContainer()), grant);
      listener.granted(grant);
    }
  }

  private long freeMb(SimulatedNode node) {
    long usedMb =
        held.values().stream()
            .filter(grant -> world.node(grant.getNode()).equals(node))
            .mapToLong(grant -> grant.getResources().getMemoryMb())
            .sum();
    return node.isUp ? node.memoryMb - usedMb : 0;
  }

  private ClusterOutlook outlook() {
    int up = (int) world.nodes.stream().filter(node -> node.isUp).count();
    long heldMb = held.values().stream().mapToLong(g -> g.getResources().getMemoryMb()).sum();
    long freeMb = world.nodes.stream().mapToLong(this::freeMb).sum();
    return ClusterOutlook.newBuilder()
        .setActiveNodes(up)
        .setProcessors(up * SimulatedNode.PROCESSORS)
        .setHeadroom(Resources.of(freeMb, up).toProto())
        .setSurplus(Resources.of(Math.max(0, heldMb - world.shareMb), 0).toProto())
        .build();
  }

  private Grant grant(SimulatedNode node, Resources size, int priority) {
    return Grant.newBuilder()
        .setContainer(
            ContainerId.of(Simulation.APPLICATION.attempt(number), 1, ++containers).toProto())
        .setNode(node.address())
        .setResources(size.toProto())
        .setPriority(priority)
        .build();
  }

  private void tell(Consumer<MasterListener> news) {
    loop.afterMs(
        cutOffAtMs < 0 ? 3 : 1_000,
        () -> {
          if (cutOffAtMs < 0 && listener != null) {
            news.accept(listener);
          } else {
            tell(news);
          }
        });
  }
}
