package io.weft.mr.master.job;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.weft.common.resources.MemoryGrowth;
import io.weft.mr.master.job.WorkerPool.Worker;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The tasks of one kind that wait for a worker. Retries go first, and backups last. */
final class PendingTasks {
  /** How long a backup waits for another node, and a retry for each failure that it has had. */
  private static final long PATIENCE_MS = 10_000;

  private final MemoryGrowth memory;
  private final Set<Task> fresh = new LinkedHashSet<>();
  private final Map<String, Set<Task>> freshByHost = new HashMap<>();

  /** Each with the time until which it keeps off the nodes that it avoids. */
  private final Map<Task, Long> retries = new LinkedHashMap<>();

  /** Each with the time at which it is dropped. */
  private final Map<Task, Long> backups = new LinkedHashMap<>();

  PendingTasks(MemoryGrowth memory) {
    this.memory = memory;
  }

  void addFresh(Task task) {
    fresh.add(task);
    for (String host : task.split.hosts()) {
      freshByHost.computeIfAbsent(host, unused -> new LinkedHashSet<>()).add(task);
    }
  }

  void addRetry(Task task, boolean anotherNodeExists, long nowMs) {
    backups.remove(task);
    retries.put(
        task, anotherNodeExists ? nowMs + PATIENCE_MS * Math.max(1, task.failures()) : nowMs);
  }

  /** For a task that an earlier master has begun. */
  void makeRetry(Task task) {
    remove(task);
    retries.put(task, Long.MIN_VALUE);
  }

  boolean hasRetry(Task task) {
    return retries.containsKey(task);
  }

  void addBackup(Task task, long nowMs) {
    backups.putIfAbsent(task, nowMs + PATIENCE_MS);
  }

  void remove(Task task) {
    retries.remove(task);
    backups.remove(task);
    if (fresh.remove(task)) {
      for (String host : task.split.hosts()) {
        freshByHost.computeIfPresent(
            host, (unused, local) -> local.remove(task) && local.isEmpty() ? null : local);
      }
    }
  }

  void dropStaleBackups(long nowMs) {
    backups.values().removeIf(untilMs -> untilMs <= nowMs);
  }

  /** The best task for this worker. It stays here until it is removed. */
  Optional<Task> bestFor(Worker worker, long nowMs) {
    return suited(retries, worker, nowMs)
        .or(
            () ->
                freshByHost.getOrDefault(worker.node.host(), fresh).stream()
                    .findFirst()
                    .filter(task -> worker.suits(sizeOf(task))))
        .or(() -> suited(backups, worker, Long.MIN_VALUE));
  }

  boolean oneNeedsOwnJvm(long memoryMb) {
    return retries.keySet().stream()
        .anyMatch(task -> task.needsOwnJvm() && sizeOf(task) == memoryMb);
  }

  /** The memory of the worker that the task needs. */
  long sizeOf(Task task) {
    return memory.sizeFor(task.grownMb());
  }

  /** The memory that each waiting task needs, the most first. */
  Multiset<Long> sizes() {
    Multiset<Long> sizes = TreeMultiset.create(Comparator.<Long>reverseOrder());
    sizes.add(memory.startMb(), fresh.size());
    retries.keySet().forEach(task -> sizes.add(sizeOf(task)));
    backups.keySet().forEach(task -> sizes.add(sizeOf(task)));
    return sizes;
  }

  /** The first task that is holding out for a node that it has not tried. */
  Optional<Task> firstAvoidingNodes(long nowMs) {
    return Stream.concat(retries.entrySet().stream(), backups.entrySet().stream())
        .filter(entry -> entry.getValue() > nowMs && !entry.getKey().avoidedNodes().isEmpty())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Tasks that the job cannot do without. */
  int needed() {
    return fresh.size() + retries.size();
  }

  int backups() {
    return backups.size();
  }

  /** How many tasks have their input on each host, up to a limit. */
  Map<String, Integer> countsByHost(int most) {
    Map<String, Integer> counts = new HashMap<>();
    freshByHost.forEach((host, local) -> counts.put(host, Math.min(most, local.size())));
    return counts;
  }

  private Optional<Task> suited(Map<Task, Long> avoidsUntilMs, Worker worker, long nowMs) {
    return avoidsUntilMs.entrySet().stream()
        .filter(entry -> worker.suits(sizeOf(entry.getKey())))
        .filter(entry -> worker.isUnused() || !entry.getKey().needsOwnJvm())
        .filter(
            entry ->
                entry.getValue() <= nowMs || !entry.getKey().avoidedNodes().contains(worker.node))
        .map(Map.Entry::getKey)
        .findFirst();
  }
}
