package io.weft.mr.master.job;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import io.weft.common.resources.MemoryGrowth;
import io.weft.common.resources.Resources;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.master.job.JobPlan.TaskRules;
import io.weft.proto.mr.TaskKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** All of a job's maps, or all of its reducers, with their live attempts. */
final class JobPhase {
  final TaskKind kind;
  final TaskRules rules;
  final List<Task> tasks;
  final MemoryGrowth memory;
  final PendingTasks pending;
  final TaskStatistics statistics;

  private final Set<TaskAttempt> live = new LinkedHashSet<>();
  private final ListMultimap<Task, TaskAttempt> liveByTask = ArrayListMultimap.create();
  private final Multiset<Long> liveByMemory = HashMultiset.create();
  private int succeeded;
  private int failed;

  JobPhase(JobPlan plan, TaskKind kind) {
    this.kind = kind;
    this.rules = plan.rules(kind);
    this.memory =
        new MemoryGrowth(
            rules.startMemoryMb(), rules.resources().memoryMb(), rules.memorySettings());
    this.pending = new PendingTasks(memory);
    List<Task> all = new ArrayList<>();
    for (int index = 0; index < plan.tasks(kind); index++) {
      Split split = kind == TaskKind.MAP ? plan.splits().get(index) : Task.NO_SPLIT;
      all.add(new Task(new TaskId(plan.master().application(), kind, index), split));
    }
    this.tasks = List.copyOf(all);
    tasks.forEach(pending::addFresh);
    long inputBytes = plan.splits().stream().mapToLong(Split::bytes).sum();
    this.statistics = new TaskStatistics(inputBytes / Math.max(1, tasks.size()));
  }

  void add(TaskAttempt attempt) {
    live.add(attempt);
    liveByTask.put(attempt.task, attempt);
    liveByMemory.add(attempt.memoryMb);
  }

  void remove(TaskAttempt attempt) {
    live.remove(attempt);
    liveByTask.remove(attempt.task, attempt);
    liveByMemory.remove(attempt.memoryMb);
  }

  /** How many live attempts have workers of another size than a fresh task needs. */
  int countOfOtherSizes() {
    return live.size() - liveByMemory.count(memory.startMb());
  }

  Resources resources(long memoryMb) {
    return rules.resources().with(Resources.MEMORY, memoryMb);
  }

  /** Oldest first. */
  Set<TaskAttempt> liveAttempts() {
    return Collections.unmodifiableSet(live);
  }

  List<TaskAttempt> attemptsOf(Task task) {
    return List.copyOf(liveByTask.get(task));
  }

  void countSuccesses(int more) {
    succeeded += more;
  }

  void countFailure() {
    failed++;
  }

  boolean allSucceeded() {
    return succeeded == tasks.size();
  }

  int done() {
    return succeeded + failed;
  }

  boolean isDone() {
    return done() == tasks.size();
  }

  boolean hasTooManyFailures() {
    return 100L * failed > (long) rules.allowedFailurePercent() * tasks.size();
  }
}
