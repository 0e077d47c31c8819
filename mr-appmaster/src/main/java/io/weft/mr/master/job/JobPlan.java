package io.weft.mr.master.job;

import io.weft.common.ids.AttemptId;
import io.weft.common.resources.Resources;
import io.weft.proto.Grant;
import io.weft.proto.MemorySettings;
import io.weft.proto.mr.TaskKind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a job consists of, and how it wants to be run.
 *
 * @param slowStart the share of the maps that must be done before a reducer starts
 * @param endsWithReducers whether maps that run again are given up once every reducer has succeeded
 * @param encrypts whether intermediate files are encrypted
 * @param taskTimeout how long an attempt may go without progress; zero for ever
 * @param workerStartTimeout how long a worker may take to start; zero for ever
 * @param exitTimeout how long a task's own JVM may take over its shutdown hooks
 * @param commitWindow how recently the ResourceManager must have answered for anything to commit
 * @param insideMaster the master's own container, if tasks may begin there
 */
public record JobPlan(
    AttemptId master,
    List<Split> splits,
    int reducers,
    TaskRules mapRules,
    TaskRules reduceRules,
    Reuse reuse,
    float slowStart,
    boolean endsWithReducers,
    boolean encrypts,
    Duration taskTimeout,
    Duration workerStartTimeout,
    Duration exitTimeout,
    Duration commitWindow,
    Blacklisting blacklisting,
    Optional<Grant> insideMaster) {

  /** One map's input: where it is described in job.split, its size, and the hosts that hold it. */
  public record Split(long offset, long bytes, List<String> hosts) {}

  /**
   * What applies to all maps, or to all reducers.
   *
   * @param resources as the job asks for them
   * @param startMemoryMb what a task gets until one runs out of memory, if that is less
   */
  public record TaskRules(
      Resources resources,
      long startMemoryMb,
      MemorySettings memorySettings,
      String nodeLabel,
      int maxAttempts,
      int allowedFailurePercent,
      int maxRunning,
      boolean speculative) {}

  /** What a worker may run after its first attempt. */
  public enum Reuse {
    NOTHING,
    SAME_KIND,
    ANY_KIND
  }

  /**
   * When the job stops using a node.
   *
   * @param failures how many tasks must fail on a node for the job to avoid it
   * @param maxPercent of the cluster's nodes
   */
  public record Blacklisting(int failures, int maxPercent) {}

  TaskRules rules(TaskKind kind) {
    return kind == TaskKind.MAP ? mapRules : reduceRules;
  }

  int tasks(TaskKind kind) {
    return kind == TaskKind.MAP ? splits.size() : reducers;
  }
}
