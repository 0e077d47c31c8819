package io.weft.mr.history;

import io.weft.common.ids.ApplicationId;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.history.AttemptHistory.Placement;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CompletionPage;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.JournalRecord.JobEnded;
import io.weft.proto.mr.JournalRecord.MasterStarted;
import io.weft.proto.mr.JournalRecord.TaskGrown;
import io.weft.proto.mr.ListCompletionsRequest;
import io.weft.proto.mr.ListRunningRequest;
import io.weft.proto.mr.ListTasksRequest;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.RunningPage;
import io.weft.proto.mr.TaskAttemptIdProto;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.TaskPage;
import io.weft.proto.mr.TaskTotals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job as its journal tells it. A master applies each record that it writes, and a reader each
 * that it finds, so a live job and a finished one answer alike. Records that make no sense are
 * ignored, because a job can write anything into its own journal. Not thread-safe.
 */
public final class JobHistory {
  /** The most maps, and the most reducers, that a job may have. */
  public static final int MAX_TASKS = 1_000_000;

  /** How a master's notice of skew begins. */
  public static final String SKEW_NOTICE = "The data is skewed";

  /** A task's attempts are searched one by one, so a journal must not claim any number of them. */
  private static final int MAX_ATTEMPTS_OF_A_TASK = 2_000;

  private static final int PLACEMENT_BYTES = 256;
  private static final int RUNNING_BYTES = 128;
  private static final int GROWTH_BYTES = 320;
  private static final int MAX_NOTICES = 50;
  private static final int MAX_PAGE_SIZE = 200;

  private final ApplicationId application;
  private final JobSummary.Builder summary;
  private final PhaseHistory maps = new PhaseHistory();
  private final PhaseHistory reduces = new PhaseHistory();
  private final Map<Placement, Placement> placements = new HashMap<>();
  private final @Nullable CounterPacker packer;
  private final List<AttemptHistory> completions = new ArrayList<>();
  private final List<AttemptHistory> failures = new ArrayList<>();
  private final Set<AttemptHistory> running = new LinkedHashSet<>();
  private final Map<TaskId, TaskGrown> grownTasks = new LinkedHashMap<>();

  /**
   * The counters of attempts that have ended, so that a large job's viewers do not hold up its
   * master. Null until somebody asks, and again after any change that is not a plain addition.
   */
  private @Nullable CounterTotals countersOfEnded;

  private int attemptCount;
  private long costBytes;
  private boolean usedWorkers;
  private boolean commitStarted;

  public JobHistory(ApplicationId application) {
    this(application, new CounterPacker());
  }

  private JobHistory(ApplicationId application, @Nullable CounterPacker packer) {
    this.application = application;
    this.summary = JobSummary.newBuilder().setApplication(application.toProto());
    this.packer = packer;
  }

  /** One that keeps none of its attempts' counters and texts, in a third of the memory. */
  static JobHistory outline(ApplicationId application) {
    return new JobHistory(application, null);
  }

  public static boolean isFinal(JobState state) {
    return state != JobState.JOB_WAITING && state != JobState.JOB_RUNNING;
  }

  public void apply(JournalRecord record) {
    long atMs = record.getAtMs();
    switch (record.getEventCase()) {
      case MASTER_STARTED -> startMaster(record.getMasterStarted(), atMs);
      case ATTEMPT_STARTED -> startAttempt(record.getAttemptStarted(), atMs);
      case ATTEMPT_ADVANCED -> advance(record.getAttemptAdvanced());
      case ATTEMPT_FINISHED -> finishAttempt(record.getAttemptFinished(), atMs);
      case ATTEMPT_RECOVERED -> recoverAttempt(record.getAttemptRecovered());
      case TASK_GROWN -> noteGrowth(record.getTaskGrown());
      case COMMIT_STARTED -> commitStarted = true;
      case JOB_ENDED -> endJob(record.getJobEnded(), atMs);
      case NOTICE -> addNotice(record.getNotice());
      case EVENT_NOT_SET -> {}
    }
  }

  /** Few of these reports are journaled, so only a master has the latest. */
  public void advance(AttemptProgress progress) {
    find(progress.getAttempt())
        .filter(AttemptHistory::isRunning)
        .ifPresent(attempt -> update(attempt, () -> attempt.advance(progress)));
  }

  public List<TaskHistory.Success> successes() {
    return allTasks().flatMap(task -> task.lastSuccess().stream()).toList();
  }

  /** The latest record of each task that has run out of memory and been given more. */
  public List<TaskGrown> grownTasks() {
    return List.copyOf(grownTasks.values());
  }

  public boolean hasAttempts() {
    return attemptCount > 0;
  }

  public int attemptCount() {
    return attemptCount;
  }

  /** How many records the maps that have succeeded gave the reducers, after combining. */
  public long shuffledRecords() {
    return maps.shuffledRecords();
  }

  /** A cautious estimate of the heap that it takes. */
  public long costBytes() {
    return costBytes
        + (long) RUNNING_BYTES * running.size()
        + maps.costBytes()
        + reduces.costBytes()
        + (packer == null ? 0 : packer.costBytes());
  }

  /** Whether any master began to commit the job's output. */
  public boolean commitStarted() {
    return commitStarted;
  }

  public boolean hasEnded() {
    return isFinal(summary.getState());
  }

  public JobSummary summary() {
    JobSummary.Builder current =
        summary
            .clone()
            .setMaps(maps.mapTotals())
            .setReduces(reduces.reducerTotals(shuffledRecords()))
            .setCompletions(completions.size())
            .setRanInMaster(hasAttempts() && !usedWorkers);
    if (hasEnded()) {
      return current.setCounters(counters()).build();
    }
    // The job still has its output to commit.
    return reduces.total() > 0
        ? current.setReduces(unfinished(current.getReduces())).build()
        : current.setMaps(unfinished(current.getMaps())).build();
  }

  /** Each task counts once: its success, or else its attempt that is furthest along. */
  public CountersProto counters() {
    if (countersOfEnded == null) {
      countersOfEnded = countEnded();
    }
    CounterTotals totals = new CounterTotals().add(countersOfEnded.toProto());
    running.forEach(attempt -> JobCounters.count(attempt, totals));
    Stream.concat(maps.bestAttempts(), reduces.bestAttempts())
        .forEach(bestAttempt -> bestAttempt.readCounters(totals::add));
    return totals.toProto();
  }

  public TaskPage tasks(ListTasksRequest request) {
    PhaseHistory phase = phase(request.getKind());
    TaskPage.Builder page = TaskPage.newBuilder();
    int index = Math.max(0, request.getFromIndex());
    for (; index < phase.total() && page.getTasksCount() < MAX_PAGE_SIZE; index++) {
      TaskId id = new TaskId(application, request.getKind(), index);
      page.addTasks(phase.taskToRead(index).report(id, master(), hasEnded()));
    }
    return page.build();
  }

  public CompletionPage completions(ListCompletionsRequest request) {
    List<AttemptHistory> all = request.getFailedOnly() ? failures : completions;
    int from = Math.min(Math.max(0, request.getFrom()), all.size());
    int limit = Math.min(Math.max(0, request.getLimit()), MAX_PAGE_SIZE);
    CompletionPage.Builder page = CompletionPage.newBuilder();
    all.subList(from, Math.min(from + limit, all.size()))
        .forEach(attempt -> page.addAttempts(attempt.report(false)));
    return page.build();
  }

  public RunningPage running(ListRunningRequest request) {
    RunningPage.Builder page = RunningPage.newBuilder();
    running.stream()
        .skip(Math.max(0, request.getFrom()))
        .limit(MAX_PAGE_SIZE)
        .forEach(attempt -> page.addAttempts(attempt.latestReport()));
    return page.build();
  }

  public Optional<AttemptReport> attempt(TaskAttemptIdProto id) {
    return find(id).map(attempt -> attempt.report(true));
  }

  /** Task by task, the maps first. */
  public Stream<AttemptHistory> attempts() {
    return allTasks().flatMap(task -> task.attempts().stream());
  }

  /** Whether this is the success whose counters stand for its task's. */
  boolean counts(TaskAttemptIdProto id) {
    return find(id)
        .filter(attempt -> attempt.state() == RunState.RUN_SUCCEEDED)
        .filter(attempt -> taskOf(attempt).bestAttempt(master()).equals(Optional.of(attempt)))
        .isPresent();
  }

  private static TaskTotals unfinished(TaskTotals tasks) {
    return tasks.toBuilder()
        .setProgress(Math.min(AttemptHistory.ALMOST_DONE, tasks.getProgress()))
        .build();
  }

  private CounterTotals countEnded() {
    CounterTotals totals = new CounterTotals();
    attempts()
        .filter(attempt -> !attempt.isRunning())
        .forEach(attempt -> JobCounters.count(attempt, totals));
    allTasks()
        .filter(task -> task.hasSucceeded(master()))
        .flatMap(task -> task.bestAttempt(master()).stream())
        .forEach(success -> success.readCounters(totals::add));
    return totals;
  }

  /** For after the attempt has finished, and before its task is told. */
  private void countEnd(AttemptHistory attempt, boolean wasRunning) {
    boolean succeeded = attempt.state() == RunState.RUN_SUCCEEDED;
    if (!wasRunning || (succeeded && taskOf(attempt).hasSucceeded(master()))) {
      countersOfEnded = null;
    } else if (countersOfEnded != null) {
      JobCounters.count(attempt, countersOfEnded);
      if (succeeded) {
        attempt.readCounters(countersOfEnded::add);
      }
    }
  }

  private void startMaster(MasterStarted start, long atMs) {
    // A master that follows a finished job only passes the result on.
    if (hasEnded()) {
      return;
    }
    killRunning("Its ApplicationMaster was lost.", atMs);
    countersOfEnded = null;
    summary
        .setState(JobState.JOB_RUNNING)
        .setMasterAttempt(start.getMaster().getNumber())
        .setName(start.getName())
        .setUser(start.getUser())
        .setQueue(start.getQueue())
        .setSubmittedAtMs(start.getSubmittedAtMs())
        .setStartedAtMs(summary.getStartedAtMs() == 0 ? atMs : summary.getStartedAtMs());
    costBytes += HeapBudget.ofText(start.getName() + start.getUser() + start.getQueue());
    maps.restart(master(), Math.min(start.getMaps(), MAX_TASKS));
    reduces.restart(master(), Math.min(start.getReduces(), MAX_TASKS));
  }

  private void startAttempt(AttemptStarted start, long atMs) {
    TaskAttemptId id = TaskAttemptId.from(start.getAttempt());
    PhaseHistory phase = phase(id.task().kind());
    int index = id.task().index();
    TaskHistory before = phase.taskToRead(index);
    if (hasEnded()
        || index < 0
        || index >= phase.total()
        || before.attempt(id.number()).isPresent()
        || before.attempts().size() >= MAX_ATTEMPTS_OF_A_TASK) {
      return;
    }
    AttemptHistory attempt =
        new AttemptHistory(start, atMs, shared(Placement.of(start)), before.latest(), packer);
    attemptCount++;
    costBytes += attempt.costBytes();
    running.add(attempt);
    usedWorkers |= !start.getInMaster();
    change(attempt, task -> task.add(attempt));
  }

  private Placement shared(Placement placement) {
    if (placements.putIfAbsent(placement, placement) == null) {
      costBytes += PLACEMENT_BYTES + HeapBudget.ofText(placement.node().host());
    }
    return placements.getOrDefault(placement, placement);
  }

  private void update(AttemptHistory attempt, Runnable update) {
    costBytes -= attempt.costBytes();
    update.run();
    costBytes += attempt.costBytes();
  }

  private void finishAttempt(AttemptFinished end, long atMs) {
    AttemptHistory attempt = find(end.getAttempt()).orElse(null);
    if (attempt == null || hasEnded() || !canBecome(attempt.state(), end.getState())) {
      return;
    }
    update(attempt, () -> attempt.finish(end, atMs));
    countEnd(attempt, running.remove(attempt));
    completions.add(attempt);
    phase(end.getAttempt().getTask().getKind()).countEnd(end.getState());
    if (end.getState() == RunState.RUN_SUCCEEDED) {
      change(attempt, task -> task.confirm(attempt, master()));
    } else {
      change(attempt, task -> task.retract(attempt, end.getLastChance()));
    }
    if (end.getState() == RunState.RUN_FAILED) {
      failures.add(attempt);
    }
  }

  private static boolean canBecome(RunState current, RunState next) {
    return switch (next) {
      case RUN_SUCCEEDED -> current == RunState.RUN_RUNNING;
      case RUN_FAILED, RUN_KILLED ->
          current == RunState.RUN_RUNNING || current == RunState.RUN_SUCCEEDED;
      case RUN_PENDING, RUN_RUNNING, UNRECOGNIZED -> false;
    };
  }

  private void recoverAttempt(TaskAttemptIdProto id) {
    countersOfEnded = null;
    find(id)
        .filter(attempt -> attempt.state() == RunState.RUN_SUCCEEDED)
        .ifPresent(attempt -> change(attempt, task -> task.confirm(attempt, master())));
  }

  private void endJob(JobEnded end, long atMs) {
    if (!hasEnded() && isFinal(end.getState()) && end.getState() != JobState.UNRECOGNIZED) {
      killRunning("The job ended.", atMs);
      costBytes += HeapBudget.ofText(end.getDiagnostics());
      summary.setState(end.getState()).setDiagnostics(end.getDiagnostics()).setFinishedAtMs(atMs);
    }
  }

  /** Field by field, since unknown fields swell as they are parsed. */
  private void noteGrowth(TaskGrown grown) {
    TaskId task = TaskId.from(grown.getTask());
    TaskGrown known =
        TaskGrown.newBuilder()
            .setTask(task.toProto())
            .setMemoryMb(grown.getMemoryMb())
            .setStartMemoryMb(grown.getStartMemoryMb())
            .build();
    if (grownTasks.put(task, known) == null) {
      costBytes += GROWTH_BYTES;
    }
  }

  private void addNotice(String notice) {
    if (summary.getNoticesCount() < MAX_NOTICES) {
      summary.addNotices(notice);
      costBytes += HeapBudget.ofText(notice);
    }
  }

  private void killRunning(String reason, long atMs) {
    AttemptFinished.Builder end =
        AttemptFinished.newBuilder().setState(RunState.RUN_KILLED).setDiagnostics(reason);
    for (AttemptHistory attempt : List.copyOf(running)) {
      finishAttempt(end.setAttempt(attempt.id().toProto()).build(), atMs);
    }
  }

  private void change(AttemptHistory attempt, Consumer<TaskHistory> change) {
    TaskId id = attempt.id().task();
    phase(id.kind()).change(id.index(), change);
  }

  private TaskHistory taskOf(AttemptHistory attempt) {
    TaskId id = attempt.id().task();
    return phase(id.kind()).taskToRead(id.index());
  }

  private Optional<AttemptHistory> find(TaskAttemptIdProto id) {
    TaskId task = TaskId.from(id.getTask());
    return phase(task.kind())
        .taskToRead(task.index())
        .attempt(id.getNumber())
        .filter(attempt -> attempt.placement().application().equals(task.application()));
  }

  private Stream<TaskHistory> allTasks() {
    return Stream.concat(maps.tasks(), reduces.tasks());
  }

  private PhaseHistory phase(TaskKind kind) {
    return kind == TaskKind.MAP ? maps : reduces;
  }

  private int master() {
    return summary.getMasterAttempt();
  }
}
