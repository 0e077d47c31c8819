package io.weft.rm.scheduler.replay;

import com.google.common.collect.Lists;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedStage;
import io.weft.rm.scheduler.Allocation;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Plays one ApplicationMaster: it asks for what its tasks need now, runs them in what it is
 * granted, and runs again those that are preempted.
 */
final class ReplayedApplication {
  interface Listener {
    /** It wants {@link #proceed} to be called before the scheduler's next pass. */
    void changed(ReplayedApplication application);

    void taskEnded();

    void containersChanged();

    void starved(ReplayedApplication application);

    void finished(ReplayedApplication application);
  }

  private static final class Stage {
    private final TracedStage spec;
    private final Ask.Key key;
    private final Resources size;
    private final StageTasks tasks;
    private final @Nullable Stage earlier;

    /** Those whose tasks wait for the earlier stage's output, oldest first. */
    private final Deque<Worker> blocked = new ArrayDeque<>();

    private boolean isDue;
    private boolean hasBegun;
    private long asksFromMs;
    private int asked;

    Stage(TracedStage spec, List<Stage> before) {
      this.spec = spec;
      this.key = new Ask.Key(before.size(), 0);
      this.size = Resources.from(spec.getResources());
      this.tasks = new StageTasks(spec.getTasksList());
      this.earlier = spec.getAfter() == 0 ? null : before.get(spec.getAfter() - 1);
    }

    boolean earlierIsFarEnough() {
      return earlier == null
          || (spec.hasAfterTasks()
              ? earlier.hasBegun && earlier.tasks.done() >= spec.getAfterTasks()
              : earlier.hasBegun && earlier.tasks.areDone());
    }

    /** The stage that must end before its tasks can do their work, if that has yet to. */
    @Nullable Stage awaited() {
      return spec.getNeedsOutput() && earlier != null && !earlier.tasks.areDone() ? earlier : null;
    }

    /** How many more of its tasks could run now. */
    int startable() {
      Stage awaited = awaited();
      if (!hasBegun
          || (awaited != null && awaited.tasks.waiting() > 0)
          || (spec.getGang() && tasks.running() > 0)) {
        return 0;
      }
      int most = spec.getMaxParallel() == 0 ? Integer.MAX_VALUE : spec.getMaxParallel();
      return Math.min(tasks.waiting(), most - tasks.running());
    }

    boolean inheritsContainersOf(Stage other) {
      return other.equals(earlier)
          && spec.getReusesContainers()
          && other.spec.getReusesContainers()
          && size.equals(other.size)
          && spec.getLabel().equals(other.spec.getLabel());
    }
  }

  /** Where one task runs: a container, or the master itself. */
  private static final class Worker {
    private final @Nullable Allocation container;
    private final long readyAtMs;
    private Stage stage;
    private long taskMs;
    private Timer end = Timer.NONE;
    private boolean isWantedBack;

    Worker(@Nullable Allocation container, Stage stage, long readyAtMs) {
      this.container = container;
      this.stage = stage;
      this.readyAtMs = readyAtMs;
    }
  }

  private final ApplicationId id;
  private final TracedApplication spec;
  private final Scheduler scheduler;
  private final ReplayClock clock;
  private final QueueTally queue;
  private final long patienceMs;
  private final Listener listener;
  private final Map<ContainerId, Worker> workers = new LinkedHashMap<>();

  /** Empty until its first master runs, since most of a long backlog needs none. */
  private final List<Stage> stages = new ArrayList<>();

  private @Nullable Allocation master;
  private @Nullable Worker insideMaster;
  private @Nullable Timer starvation;
  private @Nullable Timer exit;
  private Resources surplus = Resources.NONE;
  private long containersGranted;
  private boolean hasJustReleased;
  private boolean hasStarved;
  private boolean isOver;

  ReplayedApplication(
      ApplicationId id,
      TracedApplication spec,
      Scheduler scheduler,
      ReplayClock clock,
      QueueTally queue,
      Duration patience,
      Listener listener) {
    this.id = id;
    this.spec = spec;
    this.scheduler = scheduler;
    this.clock = clock;
    this.queue = queue;
    this.patienceMs = patience.toMillis();
    this.listener = listener;
    if (spec.hasMaster()) {
      scheduler.askForMaster(id, List.of());
    }
  }

  ApplicationId id() {
    return id;
  }

  TracedApplication spec() {
    return spec;
  }

  QueueTally queue() {
    return queue;
  }

  boolean awaitsFirstMaster() {
    return spec.hasMaster() && containersGranted == 0 && !isOver;
  }

  ContainerId nextContainerId() {
    return ContainerId.of(id.attempt(1), 0, ++containersGranted);
  }

  void granted(Allocation allocation) {
    queue.granted(allocation);
    listener.containersChanged();
    if (allocation.master()) {
      master = allocation;
    } else {
      Stage stage = stages.get(allocation.ask().priority());
      stage.asked--;
      Worker worker = new Worker(allocation, stage, clock.monotonicMs() + stage.spec.getStartMs());
      workers.put(allocation.container(), worker);
      start(worker, stage);
    }
    watchForStarvation(false);
    listener.changed(this);
  }

  void surplusChanged() {
    if (stages.stream().anyMatch(stage -> stage.spec.getReusesContainers())) {
      surplus = scheduler.outlook(id).surplus();
    }
  }

  void warned(ContainerId container) {
    Optional.ofNullable(workers.get(container)).ifPresent(worker -> worker.isWantedBack = true);
  }

  void preempted(ContainerId container) {
    Worker victim = workers.get(container);
    if (victim != null) {
      queue.preempted();
      List<Worker> lost =
          victim.stage.spec.getGang()
              ? workers.values().stream().filter(each -> each.stage.equals(victim.stage)).toList()
              : List.of(victim);
      lost.forEach(this::interrupt);
    } else if (master != null && master.container().equals(container)) {
      queue.preempted();
      loseMaster(spec.getMaster().getKeepsContainers());
      scheduler.askForMaster(id, List.of());
    }
    listener.changed(this);
  }

  /**
   * Brings its asks into line with its tasks.
   *
   * @throws WeftException if the scheduler refuses one
   */
  void proceed() {
    if (isOver) {
      return;
    }
    if (!hasMaster()) {
      watchForStarvation(workers.isEmpty());
      return;
    }
    for (int i = stages.size(); i < spec.getStagesCount(); i++) {
      stages.add(new Stage(spec.getStages(i), stages));
    }
    stages.forEach(this::advance);
    boolean isAsking = false;
    boolean isDone = true;
    for (Stage stage : stages) {
      ask(stage);
      isAsking |= stage.asked > 0;
      isDone &= stage.hasBegun && stage.tasks.areDone();
    }
    hasJustReleased = false;
    watchForStarvation(isAsking && workers.isEmpty() && insideMaster == null);
    if (isDone && exit == null) {
      exit = clock.after(spec.getMaster().getEndMs(), () -> listener.finished(this));
    }
  }

  /** Gives everything back. */
  void stop() {
    isOver = true;
    watchForStarvation(false);
    loseMaster(false);
    scheduler.remove(id);
  }

  private boolean hasMaster() {
    return master != null || !spec.hasMaster();
  }

  private void advance(Stage stage) {
    if (!stage.isDue && stage.earlierIsFarEnough()) {
      stage.isDue = true;
      stage.asksFromMs =
          clock.monotonicMs() + stage.spec.getDelayMs() + stage.spec.getHeadStartMs();
      if (stage.spec.getHeadStartMs() > 0) {
        clock.after(stage.asksFromMs - clock.monotonicMs(), () -> listener.changed(this));
      }
      stage.hasBegun = stage.spec.getDelayMs() == 0;
      if (!stage.hasBegun) {
        clock.after(
            stage.spec.getDelayMs(),
            () -> {
              stage.hasBegun = true;
              listener.changed(this);
            });
      }
    }
    Stage awaited = stage.awaited();
    if (awaited == null) {
      while (!stage.blocked.isEmpty()) {
        work(stage.blocked.remove());
      }
      if (stage.spec.getRunsInMaster() && insideMaster == null && stage.startable() > 0) {
        insideMaster = new Worker(null, stage, clock.monotonicMs());
        start(insideMaster, stage);
      }
    } else if (awaited.tasks.running() == 0) {
      // They may hold the only room in which the tasks that they wait for can run again.
      Lists.reverse(List.copyOf(stage.blocked)).forEach(this::interrupt);
    }
  }

  private void ask(Stage stage) {
    Stage awaited = stage.awaited();
    int inherited =
        awaited != null && stage.inheritsContainersOf(awaited) ? awaited.tasks.running() : 0;
    int count =
        clock.monotonicMs() < stage.asksFromMs ? 0 : Math.max(0, stage.startable() - inherited);
    if (count > stage.asked && hasJustReleased) {
      // The scheduler hands out a container's room before its master can ask for the next one.
      listener.changed(this);
    } else if (count != stage.asked) {
      stage.asked = count;
      scheduler.ask(
          id,
          new Ask(
              stage.key,
              stage.size,
              count,
              Map.of(),
              Map.of(),
              false,
              stage.spec.getLabel(),
              stage.spec.getGang()));
    }
  }

  private void start(Worker worker, Stage stage) {
    worker.stage = stage;
    worker.taskMs = stage.tasks.start();
    if (stage.awaited() == null) {
      work(worker);
    } else {
      stage.blocked.add(worker);
    }
  }

  private void work(Worker worker) {
    long startingMs = Math.max(0, worker.readyAtMs - clock.monotonicMs());
    worker.end = clock.after(startingMs + worker.taskMs, () -> ended(worker));
  }

  private void ended(Worker worker) {
    worker.stage.tasks.finish();
    listener.taskEnded();
    listener.changed(this);
    Stage next = nextStageFor(worker);
    if (next == null) {
      dismiss(worker);
    } else {
      start(worker, next);
    }
  }

  private @Nullable Stage nextStageFor(Worker worker) {
    Stage last = worker.stage;
    if (worker.container == null
        || !last.spec.getReusesContainers()
        || worker.isWantedBack
        || !surplus.isNone()
        || !hasMaster()) {
      return null;
    }
    if (last.startable() > 0) {
      return last;
    }
    for (Stage stage : stages) {
      if (stage.inheritsContainersOf(last)) {
        advance(stage);
        if (stage.startable() > 0) {
          return stage;
        }
      }
    }
    return null;
  }

  private void interrupt(Worker worker) {
    worker.end.cancel();
    worker.stage.blocked.removeLastOccurrence(worker);
    worker.stage.tasks.interrupt(worker.taskMs);
    dismiss(worker);
  }

  private void dismiss(Worker worker) {
    if (worker.container == null) {
      insideMaster = null;
    } else {
      workers.remove(worker.container.container());
      surplus = surplus.remainderAfter(worker.container.resources());
      release(worker.container);
      hasJustReleased = true;
    }
  }

  private void loseMaster(boolean keepingContainers) {
    scheduler.clearAsks(id);
    stages.forEach(stage -> stage.asked = 0);
    Optional.ofNullable(exit).ifPresent(Timer::cancel);
    exit = null;
    Optional.ofNullable(insideMaster).ifPresent(this::interrupt);
    if (!keepingContainers) {
      List.copyOf(workers.values()).forEach(this::interrupt);
    }
    Optional.ofNullable(master).ifPresent(this::release);
    master = null;
  }

  private void release(Allocation allocation) {
    scheduler.release(allocation.container());
    queue.released(allocation);
    listener.containersChanged();
  }

  private void watchForStarvation(boolean isIdle) {
    if (isIdle && starvation == null && !hasStarved) {
      starvation =
          clock.after(
              patienceMs,
              () -> {
                hasStarved = true;
                listener.starved(this);
              });
    } else if (!isIdle && starvation != null) {
      starvation.cancel();
      starvation = null;
    }
  }
}
