package io.weft.mr.master.job;

import com.google.protobuf.ByteString;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.shuffle.ShuffleSecret;
import io.weft.proto.ContainerExit;
import io.weft.proto.Grant;
import io.weft.proto.mr.Exit;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.WorkerMessage;
import io.weft.sdk.master.MasterSession;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The job's workers, from their launch until they are dismissed or lost. */
final class WorkerPool {
  /** How long a worker gets to end an attempt that is killed. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(3);

  /** How long to wait, after a worker falls silent, for its node to say what became of it. */
  private static final Duration EXIT_GRACE = Duration.ofSeconds(10);

  /** A ResourceManager that is there answers every second. */
  private static final Duration LONGEST_CONTACT_GAP = Duration.ofSeconds(3);

  /** How long a worker whose task has failed gets to exit, and its node to say how it did. */
  private static final Duration VERDICT_GRACE = Duration.ofSeconds(5);

  private static final Duration LAST_MESSAGE_GRACE = Duration.ofSeconds(1);
  private static final Set<TaskKind> BOTH_KINDS = Set.of(TaskKind.MAP, TaskKind.REDUCE);

  private final JobPlan plan;
  private final EventLoop loop;
  private final MasterSession cluster;
  private final WorkerStarter starter;
  private final JobEventLog log;
  private final BiConsumer<Worker, AttemptFailure> onLost;
  private final Map<ContainerId, Worker> all = new HashMap<>();
  private final Set<Worker> starting = new LinkedHashSet<>();
  private final Set<Worker> idle = new LinkedHashSet<>();

  /** Workers that are finished with their one task, until their deadline to exit. */
  private final Map<ContainerId, Worker> exiting = new LinkedHashMap<>();

  private boolean oneIsInsideMaster;
  private Reuse reuse;
  private ByteString key = ByteString.EMPTY;

  /**
   * @param onLost told of a worker that is gone without having been dismissed
   */
  WorkerPool(JobPlan plan, JobEnvironment outside, BiConsumer<Worker, AttemptFailure> onLost) {
    this.plan = plan;
    this.loop = outside.loop();
    this.cluster = outside.cluster();
    this.starter = outside.starter();
    this.log = outside.log();
    this.reuse = plan.reuse();
    this.onLost = onLost;
  }

  /**
   * @param memoryMb what the grant was asked for with
   */
  void launch(Grant grant, TaskKind kind, long memoryMb) {
    Set<TaskKind> kinds = plan.reuse() == Reuse.ANY_KIND ? BOTH_KINDS : Set.of(kind);
    Worker worker = add(new Worker(grant, kinds, memoryMb, false));
    cluster.launch(grant, starter.launchSpec(worker.container, kind));
  }

  void startInsideMaster(Grant own, BiConsumer<WorkerLink, WorkerMessage> master) {
    add(new Worker(own, BOTH_KINDS, 0, true));
    oneIsInsideMaster = true;
    // A task may bring the master down, which must not cost the job one of its attempts.
    cluster.setForgiveLoss(true);
    starter.startInsideMaster(master);
  }

  /** Each worker is sent the key over its stream, since its launch lies on its node's disk. */
  void encryptWith(ByteString key) {
    this.key = key;
  }

  Reuse reuse() {
    return reuse;
  }

  boolean sharesJvms() {
    return reuse != Reuse.NOTHING;
  }

  /** For when it turns out that the job's tasks can tell. */
  void stopSharingJvms(String reason) {
    if (sharesJvms()) {
      reuse = Reuse.NOTHING;
      log.ownJvmsNeeded(reason);
    }
  }

  private Optional<Worker> find(ContainerId container) {
    return Optional.ofNullable(all.get(container));
  }

  Optional<Worker> connectedBy(WorkerLink link) {
    return find(link.container()).filter(worker -> link.equals(worker.link));
  }

  void connected(WorkerLink link) {
    Worker worker = all.get(link.container());
    if (worker == null || !starting.remove(worker)) {
      link.close();
      return;
    }
    worker.link = link;
    markIdle(worker);
  }

  void disconnected(Worker worker) {
    worker.isDisconnected = true;
    if (!worker.isBusy) {
      dismiss(worker);
    } else if (worker.exit != null) {
      lose(worker, AttemptFailure.of(worker.exit));
    } else {
      awaitExit(worker, EXIT_GRACE, false);
    }
  }

  private void awaitExit(Worker worker, Duration left, boolean wasAway) {
    boolean hasBeenAway = wasAway || cluster.sinceContact().compareTo(LONGEST_CONTACT_GAP) > 0;
    worker.deadline.cancel();
    if (left.isZero()) {
      lose(worker, failureWithoutExit(worker, hasBeenAway));
    } else {
      worker.deadline =
          loop.after(
              Duration.ofSeconds(1), () -> awaitExit(worker, left.minusSeconds(1), hasBeenAway));
    }
  }

  /** A node's word comes by way of the ResourceManager, whose absence is not the task's fault. */
  private static AttemptFailure failureWithoutExit(Worker worker, boolean hasBeenAway) {
    if (worker.isToBePreempted) {
      return AttemptFailure.killed("The worker's connection broke after a warning of preemption.");
    }
    return hasBeenAway
        ? AttemptFailure.killed("The worker's connection broke while the ResourceManager was away.")
        : AttemptFailure.crashed("The worker's connection broke, and its node did not say why.");
  }

  void warnOfPreemption(ContainerId container) {
    Worker worker = all.get(container);
    if (worker != null) {
      worker.isWantedBack = true;
      worker.isToBePreempted = true;
    }
  }

  void markBusy(Worker worker) {
    if (!worker.hasWorked && !key.isEmpty()) {
      worker.send(MasterMessage.newBuilder().setEncryptWith(key));
    }
    idle.remove(worker);
    worker.isBusy = true;
    worker.hasWorked = true;
  }

  void expectToStop(Worker worker) {
    worker.isWantedBack = true;
    loseAfter(worker, STOP_GRACE, AttemptFailure.killed("The worker did not stop when told to."));
  }

  void markIdle(Worker worker) {
    worker.deadline.cancel();
    worker.isBusy = false;
    worker.idleSinceMs = loop.clock().monotonicMs();
    idle.add(worker);
  }

  void dismiss(Worker worker) {
    forget(worker);
    if (worker.isInsideMaster) {
      oneIsInsideMaster = false;
    } else {
      release(worker.container);
    }
  }

  /** Keeps the container while the JVM runs its task's shutdown hooks. */
  void letExit(Worker worker) {
    forget(worker);
    worker.deadline = loop.after(plan.exitTimeout(), () -> release(worker.container));
    exiting.put(worker.container, worker);
  }

  /**
   * As {@link #letExit}, for a worker whose task has failed. If the kernel has killed one of the
   * task's processes for memory, only the container's exit says so.
   *
   * @param whenKnown runs once, later, whether or not {@link Worker#exit} has come
   */
  void awaitVerdict(Worker worker, boolean runsHooks, Runnable whenKnown) {
    letExit(worker);
    worker.onVerdict = whenKnown;
    worker.verdictDeadline =
        loop.after(
            VERDICT_GRACE,
            () -> {
              if (runsHooks) {
                passVerdict(worker);
              } else {
                release(worker.container);
              }
            });
  }

  private void passVerdict(Worker worker) {
    worker.verdictDeadline.cancel();
    Optional.ofNullable(worker.onVerdict).ifPresent(loop::execute);
    worker.onVerdict = null;
  }

  void releaseExiting() {
    List.copyOf(exiting.keySet()).forEach(this::release);
  }

  void containerEnded(ContainerExit exit) {
    ContainerId container = ContainerId.from(exit.getContainer());
    Optional.ofNullable(exiting.get(container)).ifPresent(worker -> worker.exit = exit);
    stopAwaitingExit(container);
    find(container).ifPresent(worker -> exited(worker, exit));
  }

  /** A worker's last message travels another way than its exit, and may come just after it. */
  private void exited(Worker worker, ContainerExit exit) {
    worker.exit = exit;
    if (!worker.isBusy || worker.isDisconnected) {
      lose(worker, AttemptFailure.of(exit));
    } else {
      worker.isWantedBack = true;
      loseAfter(worker, LAST_MESSAGE_GRACE, AttemptFailure.of(exit));
    }
  }

  private void lose(Worker worker, AttemptFailure cause) {
    dismiss(worker);
    onLost.accept(worker, cause);
  }

  private void forget(Worker worker) {
    all.remove(worker.container);
    starting.remove(worker);
    idle.remove(worker);
    worker.deadline.cancel();
    if (worker.link != null) {
      worker.send(MasterMessage.newBuilder().setExit(Exit.getDefaultInstance()));
      worker.link.close();
    }
  }

  void release(ContainerId container) {
    stopAwaitingExit(container);
    cluster.release(container);
  }

  private void stopAwaitingExit(ContainerId container) {
    Worker worker = exiting.remove(container);
    if (worker != null) {
      worker.deadline.cancel();
      passVerdict(worker);
    }
  }

  List<Worker> exiting() {
    return List.copyOf(exiting.values());
  }

  List<Worker> idle() {
    return List.copyOf(idle);
  }

  List<Worker> starting() {
    return List.copyOf(starting);
  }

  Stream<Worker> starting(TaskKind kind, long memoryMb) {
    return starting.stream()
        .filter(worker -> worker.kinds.contains(kind) && worker.suits(memoryMb));
  }

  /** Those that are idle or starting. */
  int free(TaskKind kind, long memoryMb) {
    return (int)
        Stream.concat(starting.stream(), idle.stream())
            .filter(worker -> worker.kinds.contains(kind) && worker.suits(memoryMb))
            .count();
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  boolean oneIsInsideMaster() {
    return oneIsInsideMaster;
  }

  private Worker add(Worker worker) {
    all.put(worker.container, worker);
    starting.add(worker);
    if (!plan.workerStartTimeout().isZero()) {
      loseAfter(
          worker,
          plan.workerStartTimeout(),
          AttemptFailure.failed(
              "The worker did not start within mapreduce.task.stuck.timeout-ms."));
    }
    return worker;
  }

  private void loseAfter(Worker worker, Duration patience, AttemptFailure cause) {
    worker.deadline.cancel();
    worker.deadline = loop.after(patience, () -> lose(worker, cause));
  }

  /** A JVM that runs one attempt at a time: a container of the job's, or the master itself. */
  static final class Worker {
    final Grant grant;
    final ContainerId container;
    final NodeId node;
    final Set<TaskKind> kinds;
    final boolean isInsideMaster;

    /** Its grant may have been rounded up. */
    private final long askedMb;

    /** Null until the worker has said that it is ready. */
    private @Nullable WorkerLink link;

    private boolean isBusy;
    private boolean hasWorked;
    private boolean isWantedBack;
    private boolean isToBePreempted;
    private boolean isDisconnected;
    private @Nullable ContainerExit exit;
    private long idleSinceMs;

    /** Gives the worker up, unless it first starts, stops or exits as it should. */
    private Timer deadline = Timer.NONE;

    private @Nullable Runnable onVerdict;
    private Timer verdictDeadline = Timer.NONE;
    private long messagesSent;

    private Worker(Grant grant, Set<TaskKind> kinds, long askedMb, boolean isInsideMaster) {
      this.grant = grant;
      this.container = ContainerId.from(grant.getContainer());
      this.node = NodeId.from(grant.getNode().getId());
      this.kinds = kinds;
      this.askedMb = askedMb;
      this.isInsideMaster = isInsideMaster;
    }

    /** A larger one is not kept for tasks that need less. No task has grown while one runs here. */
    boolean suits(long memoryMb) {
      return isInsideMaster || askedMb == memoryMb;
    }

    int shufflePort() {
      return grant.getNode().getEndpointsOrDefault(ShuffleSecret.SERVICE_NAME, 0);
    }

    /** Whether it can give a task a JVM of its own. */
    boolean isUnused() {
      return !hasWorked && !isInsideMaster;
    }

    boolean hasStarted() {
      return link != null;
    }

    boolean hasWorked() {
      return hasWorked;
    }

    boolean isWantedBack() {
      return isWantedBack;
    }

    Optional<ContainerExit> exit() {
      return Optional.ofNullable(exit);
    }

    long idleSinceMs() {
      return idleSinceMs;
    }

    boolean hasRoom() {
      return link != null && link.hasRoom();
    }

    void send(MasterMessage.Builder message) {
      if (link != null) {
        link.send(message.setSequence(++messagesSent).build());
      }
    }
  }
}
