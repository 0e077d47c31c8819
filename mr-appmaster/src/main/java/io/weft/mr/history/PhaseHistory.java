package io.weft.mr.history;

import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskTotals;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's maps, or its reducers. Its totals cost time only for the tasks that are running. */
final class PhaseHistory {
  private static final int SLOT_BYTES = 8;

  /** By index, and only as far as a task has had an attempt. */
  private final List<@Nullable TaskHistory> tasks = new ArrayList<>();

  private final Set<TaskHistory> running = new HashSet<>();
  private int master;
  private int total;
  private int succeeded;
  private int failedAttempts;
  private int killedAttempts;

  /** The shuffled records of the tasks that have succeeded. */
  private long records;

  private long mostRecords;

  void restart(int master, int total) {
    this.master = master;
    this.total = Math.max(0, total);
    succeeded = 0;
    records = 0;
    mostRecords = 0;
    tasks()
        .forEach(
            task -> {
              task.forgetFailure();
              count(task, 1);
            });
  }

  int total() {
    return total;
  }

  /** It does not fall while a map whose output was lost runs again. */
  long shuffledRecords() {
    return mostRecords;
  }

  long costBytes() {
    return (long) SLOT_BYTES * tasks.size();
  }

  Stream<TaskHistory> tasks() {
    return tasks.stream().filter(Objects::nonNull);
  }

  /** The furthest attempt of each task that is running. */
  Stream<AttemptHistory> bestAttempts() {
    return running.stream().flatMap(task -> task.bestAttempt(master).stream());
  }

  TaskHistory taskToRead(int index) {
    TaskHistory task = index >= 0 && index < tasks.size() ? tasks.get(index) : null;
    return task == null ? new TaskHistory() : task;
  }

  void change(int index, Consumer<TaskHistory> change) {
    TaskHistory task = taskToRead(index);
    while (tasks.size() <= index) {
      tasks.add(null);
    }
    tasks.set(index, task);
    count(task, -1);
    change.accept(task);
    count(task, 1);
    if (!task.hasSucceeded(master) && task.bestAttempt(master).isPresent()) {
      running.add(task);
    } else {
      running.remove(task);
    }
  }

  void countEnd(RunState state) {
    failedAttempts += state == RunState.RUN_FAILED ? 1 : 0;
    killedAttempts += state == RunState.RUN_KILLED ? 1 : 0;
  }

  TaskTotals mapTotals() {
    return totals(average(AttemptHistory::progress));
  }

  /** One reducer may have most of the records, so each counts by its share of them. */
  TaskTotals reducerTotals(long allRecords) {
    double reduced =
        allRecords <= 0
            ? average(AttemptHistory::shareReduced)
            : ((double) records
                    + sum(
                        bestAttempt ->
                            (double) bestAttempt.shuffledRecords() * bestAttempt.shareReduced()))
                / (double) allRecords;
    return totals(
        AttemptHistory.SHUFFLE_WEIGHT * average(AttemptHistory::shareFetched)
            + (1 - AttemptHistory.SHUFFLE_WEIGHT) * reduced);
  }

  private TaskTotals totals(double progress) {
    boolean isDone = total > 0 && succeeded >= total;
    return TaskTotals.newBuilder()
        .setTotal(total)
        .setRunning(running.size())
        .setSucceeded(succeeded)
        .setFailedAttempts(failedAttempts)
        .setKilledAttempts(killedAttempts)
        .setProgress(
            isDone ? 1 : Math.max(0, Math.min(AttemptHistory.ALMOST_DONE, (float) progress)))
        .build();
  }

  /** Over all tasks, of which one that has succeeded counts as 1. */
  private double average(ToDoubleFunction<AttemptHistory> share) {
    return total == 0 ? 0 : (succeeded + sum(share)) / total;
  }

  private double sum(ToDoubleFunction<AttemptHistory> figure) {
    return bestAttempts().mapToDouble(figure).sum();
  }

  private void count(TaskHistory task, int sign) {
    if (task.hasSucceeded(master)) {
      succeeded += sign;
      records += sign * task.bestAttempt(master).orElseThrow().shuffledRecords();
      mostRecords = Math.max(mostRecords, records);
    }
  }
}
