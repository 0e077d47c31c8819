package io.weft.mr.history;

import io.weft.common.ids.ApplicationId;
import io.weft.mr.counters.CounterTotals;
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
import io.weft.proto.mr.ListCompletionsRequest;
import io.weft.proto.mr.ListTasksRequest;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskAttemptIdProto;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.TaskPage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job as its journal tells it. A master applies each record that it writes, and a reader each
 * that it finds, so a live job and a finished one answer alike. Records that make no sense are
 * ignored, because a job can write anything into its own journal. Not thread-safe.
 */
public final class JobHistory {
  /**
   * A task's last success that has not been taken back.
   *
   * @param vouchedBy the last master that saw it succeed, or recovered it
   */
  public record Success(AttemptStarted start, CountersProto counters, int vouchedBy) {}

  /** The most maps, and the most reducers, that a job may have. */
  public static final int MAX_TASKS = 1_000_000;

  /** How a master's notice of skew begins. */
  public static final String SKEW_NOTICE = "The data is skewed";

  private static final int MAX_NOTICES = 50;
  private static final int MAX_PAGE_SIZE = 200;

  private final ApplicationId application;
  private final JobSummary.Builder summary;
  private final PhaseHistory maps = new PhaseHistory();
  private final PhaseHistory reduces = new PhaseHistory();
  private final Map<TaskAttemptId, AttemptHistory> attempts = new LinkedHashMap<>();
  private final List<AttemptHistory> completions = new ArrayList<>();
  private final List<AttemptHistory> failures = new ArrayList<>();
  private final Set<AttemptHistory> running = new LinkedHashSet<>();

  /**
   * The counters of attempts that have ended, so that a large job's viewers do not hold up its
   * master. Null until somebody asks, and again after any change that is not a plain addition.
   */
  private @Nullable CounterTotals countersOfEnded;

  private boolean usedWorkers;
  private boolean commitStarted;

  public JobHistory(ApplicationId application) {
    this.application = application;
    this.summary = JobSummary.newBuilder().setApplication(application.toProto());
  }

  public static boolean isFinal(JobState state) {
    return state != JobState.JOB_WAITING && state != JobState.JOB_RUNNING;
  }

  public void apply(JournalRecord record) {
    long atMs = record.getAtMs();
    switch (record.getEventCase()) {
      case MASTER_STARTED -> startMaster(record.getMasterStarted(), atMs);
      case ATTEMPT_STARTED -> startAttempt(record.getAttemptStarted(), atMs);
      case ATTEMPT_FINISHED -> finishAttempt(record.getAttemptFinished(), atMs);
      case ATTEMPT_RECOVERED -> recoverAttempt(record.getAttemptRecovered());
      case COMMIT_STARTED -> commitStarted = true;
      case JOB_ENDED -> endJob(record.getJobEnded(), atMs);
      case NOTICE -> addNotice(record.getNotice());
      case EVENT_NOT_SET -> {}
    }
  }

  /** Progress is not journaled, so only a live job has it. */
  public void advance(AttemptProgress progress) {
    find(progress.getAttempt())
        .filter(AttemptHistory::isRunning)
        .ifPresent(attempt -> attempt.advance(progress));
  }

  /** For recovery: ask before applying the new master's start. */
  public List<Success> successes() {
    return allTasks().flatMap(task -> task.lastSuccess().stream()).toList();
  }

  /** Whether any master began to commit the job's output. */
  public boolean hasAttempts() {
    return !attempts.isEmpty();
  }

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
            .setMaps(maps.totals(master()))
            .setReduces(reduces.totals(master()))
            .setCompletions(completions.size())
            .setRanInMaster(!attempts.isEmpty() && !usedWorkers);
    return (hasEnded() ? current.setCounters(counters()) : current).build();
  }

  /** Each task counts once: its success, or else its attempt that is furthest along. */
  public CountersProto counters() {
    if (countersOfEnded == null) {
      countersOfEnded = countEnded();
    }
    CounterTotals totals = new CounterTotals().add(countersOfEnded.toProto());
    running.forEach(attempt -> JobCounters.count(attempt, totals));
    Stream.concat(maps.running().stream(), reduces.running().stream())
        .flatMap(task -> task.leader(master()).stream())
        .forEach(leader -> totals.add(leader.counters()));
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

  public Optional<AttemptReport> attempt(TaskAttemptIdProto id) {
    return find(id).map(attempt -> attempt.report(true));
  }

  /** In the order that they started, with their counters. */
  public void forEachAttempt(BiConsumer<AttemptStarted, AttemptReport> reader) {
    attempts.values().forEach(attempt -> reader.accept(attempt.start(), attempt.report(true)));
  }

  private CounterTotals countEnded() {
    CounterTotals totals = new CounterTotals();
    attempts.values().stream()
        .filter(attempt -> !attempt.isRunning())
        .forEach(attempt -> JobCounters.count(attempt, totals));
    allTasks()
        .filter(task -> task.hasSucceeded(master()))
        .flatMap(task -> task.leader(master()).stream())
        .forEach(success -> totals.add(success.counters()));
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
        countersOfEnded.add(attempt.counters());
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
    maps.restart(Math.min(start.getMaps(), MAX_TASKS));
    reduces.restart(Math.min(start.getReduces(), MAX_TASKS));
  }

  private void startAttempt(AttemptStarted start, long atMs) {
    TaskAttemptId id = TaskAttemptId.from(start.getAttempt());
    PhaseHistory phase = phase(id.task().kind());
    int index = id.task().index();
    if (hasEnded() || index < 0 || index >= phase.total() || attempts.containsKey(id)) {
      return;
    }
    AttemptHistory attempt = new AttemptHistory(start, atMs);
    attempts.put(id, attempt);
    running.add(attempt);
    usedWorkers |= !start.getInMaster();
    change(attempt, task -> task.add(attempt));
  }

  private void finishAttempt(AttemptFinished end, long atMs) {
    AttemptHistory attempt = find(end.getAttempt()).orElse(null);
    if (attempt == null || hasEnded() || !canBecome(attempt.state(), end.getState())) {
      return;
    }
    attempt.finish(end, atMs);
    countEnd(attempt, running.remove(attempt));
    completions.add(attempt);
    phase(end.getAttempt().getTask().getKind()).countEnd(end.getState());
    if (end.getState() == RunState.RUN_SUCCEEDED) {
      change(attempt, task -> task.vouchFor(attempt, master()));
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
        .ifPresent(attempt -> change(attempt, task -> task.vouchFor(attempt, master())));
  }

  private void endJob(JobEnded end, long atMs) {
    if (!hasEnded() && isFinal(end.getState()) && end.getState() != JobState.UNRECOGNIZED) {
      killRunning("The job ended.", atMs);
      summary.setState(end.getState()).setDiagnostics(end.getDiagnostics()).setFinishedAtMs(atMs);
    }
  }

  private void addNotice(String notice) {
    if (summary.getNoticesCount() < MAX_NOTICES) {
      summary.addNotices(notice);
    }
  }

  private void killRunning(String reason, long atMs) {
    AttemptFinished.Builder end =
        AttemptFinished.newBuilder().setState(RunState.RUN_KILLED).setDiagnostics(reason);
    for (AttemptHistory attempt : List.copyOf(running)) {
      finishAttempt(end.setAttempt(attempt.start().getAttempt()).build(), atMs);
    }
  }

  private void change(AttemptHistory attempt, Consumer<TaskHistory> change) {
    TaskHistory task = taskOf(attempt);
    change.accept(task);
    phase(attempt.start().getAttempt().getTask().getKind()).reclassify(task, master());
  }

  private TaskHistory taskOf(AttemptHistory attempt) {
    TaskId id = TaskId.from(attempt.start().getAttempt().getTask());
    return phase(id.kind()).taskToChange(id.index());
  }

  private Optional<AttemptHistory> find(TaskAttemptIdProto id) {
    return Optional.ofNullable(attempts.get(TaskAttemptId.from(id)));
  }

  private Stream<TaskHistory> allTasks() {
    return Stream.concat(maps.tasks().stream(), reduces.tasks().stream());
  }

  private PhaseHistory phase(TaskKind kind) {
    return kind == TaskKind.MAP ? maps : reduces;
  }

  private int master() {
    return summary.getMasterAttempt();
  }
}
