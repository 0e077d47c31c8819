package io.weft.mr.master.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.common.testing.SimulatedLoop;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.job.JobPlan;
import io.weft.mr.master.job.JobPlan.Blacklisting;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.master.job.JobPlan.TaskRules;
import io.weft.proto.FinalStatus;
import io.weft.proto.Grant;
import io.weft.proto.MemorySettings;
import io.weft.proto.NodeAddress;
import io.weft.proto.WorkReport;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A job on a simulated cluster. Set the fields that matter, then {@link #start} it. */
final class Simulation {
  static final ApplicationId APPLICATION = new ApplicationId(1_700_000_000_000L, 1);

  private static final Duration LIMIT = Duration.ofHours(2);

  final SimulatedLoop loop = new SimulatedLoop();
  final SimulatedDisk disk = new SimulatedDisk();
  final List<SimulatedNode> nodes = new ArrayList<>();
  final List<TaskId> toldOfRevokedNodes = new ArrayList<>();
  final int maps;
  final int reducers;

  Script.Author author = (attempt, node) -> Script.taking(3_000);
  IntFunction<Split> splits = index -> new Split(index, 64 * Sizes.MEBIBYTE, List.of());
  Reuse reuse = Reuse.ANY_KIND;
  long mapMemoryMb = 1024;
  long startMemoryMb = Long.MAX_VALUE;
  long largestContainerMb = 8192;
  MemorySettings.Builder memorySettings =
      MemorySettings.newBuilder().setGrows(true).setSizeSetting("memory.mb");
  int allowedFailurePercent;
  int maxAttempts = 4;
  int maxRunning = Integer.MAX_VALUE;
  float slowStart = 0.05f;
  boolean speculative = true;
  boolean endsWithReducers;
  boolean encrypts;
  boolean isSmall;
  long shutdownHooksMs = 10;
  long shareMb = Long.MAX_VALUE;

  SimulatedMaster master;
  FinalStatus finalStatus;
  WorkReport work;
  int asksSent;

  /** Each node has room for four workers, and two processors. */
  Simulation(int nodeCount, int maps, int reducers) {
    this.maps = maps;
    this.reducers = reducers;
    IntStream.range(0, nodeCount).forEach(index -> nodes.add(new SimulatedNode(index, 4096)));
    loop.checkAfterEveryEvent(this::checkOneCommitterPerTask);
  }

  static TaskId map(int index) {
    return new TaskId(APPLICATION, TaskKind.MAP, index);
  }

  static TaskId reducer(int index) {
    return new TaskId(APPLICATION, TaskKind.REDUCE, index);
  }

  /** Starts the first master, or the next. */
  void start() {
    master = new SimulatedMaster(this, master == null ? 1 : master.number + 1);
  }

  void crashAndReplaceMaster() {
    master.crash();
    start();
  }

  void loseNode(SimulatedNode node) {
    node.isUp = false;
    master.nodeLost(node);
  }

  void runUntil(BooleanSupplier condition) {
    if (master == null) {
      start();
    }
    loop.runUntil(condition, LIMIT);
  }

  /** Runs to the end, and checks that the job's result and its output agree. */
  JobSummary finish() {
    runUntil(() -> master.job.over().isDone());
    JobSummary summary = disk.history(APPLICATION).summary();
    assertThat(finalStatus.name().replace("FINAL", "JOB")).isEqualTo(summary.getState().name());
    if (summary.getState() == JobState.JOB_SUCCEEDED) {
      assertThat(disk.successMarks).isOne();
      assertThat(disk.output)
          .hasSize((reducers == 0 ? summary.getMaps() : summary.getReduces()).getSucceeded());
    }
    checkThatUnsuccessfulAttemptsWereAborted();
    return summary;
  }

  JobSummary succeed() {
    JobSummary summary = finish();
    assertThat(summary.getState()).as(summary.getDiagnostics()).isEqualTo(JobState.JOB_SUCCEEDED);
    return summary;
  }

  /** Returns the diagnostics. */
  String fail() {
    JobSummary summary = finish();
    assertThat(summary.getState()).isEqualTo(JobState.JOB_FAILED);
    assertThat(disk.successMarks).isZero();
    return summary.getDiagnostics();
  }

  JobSummary now() {
    return master.job.history().summary();
  }

  long counter(Enum<?> key) {
    return CounterTotals.valueOf(master.job.history().counters(), key);
  }

  List<AttemptStarted> starts() {
    return disk.records().stream()
        .filter(JournalRecord::hasAttemptStarted)
        .map(JournalRecord::getAttemptStarted)
        .toList();
  }

  /** Where each attempt of the task ran, in order. */
  List<NodeId> placesOf(TaskId task) {
    return starts().stream()
        .filter(start -> TaskId.from(start.getAttempt().getTask()).equals(task))
        .map(start -> NodeId.from(start.getNode()))
        .toList();
  }

  SimulatedNode node(NodeId id) {
    return nodes.stream().filter(node -> node.id.equals(id)).findFirst().orElseThrow();
  }

  SimulatedNode node(NodeAddress address) {
    return node(NodeId.from(address.getId()));
  }

  JobPlan plan(int number, Grant own) {
    return new JobPlan(
        APPLICATION.attempt(number),
        IntStream.range(0, maps).mapToObj(splits).toList(),
        reducers,
        rules(mapMemoryMb),
        rules(1024),
        reuse,
        slowStart,
        endsWithReducers,
        encrypts,
        Duration.ofMinutes(1),
        Duration.ofMinutes(2),
        Duration.ofMinutes(1),
        Duration.ofSeconds(10),
        new Blacklisting(3, 33),
        Optional.of(own).filter(unused -> isSmall && number == 1));
  }

  private TaskRules rules(long memoryMb) {
    return new TaskRules(
        Resources.of(memoryMb, 1),
        Math.min(memoryMb, startMemoryMb),
        memorySettings.build(),
        "",
        maxAttempts,
        allowedFailurePercent,
        maxRunning,
        speculative);
  }

  /** A map whose output is lost had succeeded first, and has nothing to abort. */
  private void checkThatUnsuccessfulAttemptsWereAborted() {
    Map<TaskAttemptId, RunState> firstEnds = new HashMap<>();
    disk.journal(master.number).stream()
        .filter(JournalRecord::hasAttemptFinished)
        .map(JournalRecord::getAttemptFinished)
        .forEach(
            end -> firstEnds.putIfAbsent(TaskAttemptId.from(end.getAttempt()), end.getState()));
    for (JournalRecord record : disk.journal(master.number)) {
      if (record.hasAttemptStarted()) {
        TaskAttemptId attempt = TaskAttemptId.from(record.getAttemptStarted().getAttempt());
        assertThat(disk.abortedAttempts.contains(attempt))
            .as("whether %s was aborted", attempt)
            .isEqualTo(firstEnds.get(attempt) != RunState.RUN_SUCCEEDED);
      }
    }
  }

  private void checkOneCommitterPerTask() {
    Set<TaskId> committing = new HashSet<>();
    for (SimulatedWorker worker : master.workers.values()) {
      TaskAttemptId attempt = worker.committing();
      if (attempt != null && !committing.add(attempt.task())) {
        throw new AssertionError("Two attempts of " + attempt.task() + " are committing");
      }
    }
  }
}
