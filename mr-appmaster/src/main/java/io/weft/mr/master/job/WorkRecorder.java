package io.weft.mr.master.job;

import com.google.common.primitives.Longs;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.mr.worker.WorkerSizes;
import io.weft.proto.Grant;
import io.weft.proto.TracedStage;
import io.weft.proto.WorkReport;
import io.weft.proto.mr.TaskKind;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;

/** Sums up a job's tasks for replay, since the ResourceManager sees only its workers. */
final class WorkRecorder {
  private final JobPlan plan;
  private final Clock clock;
  private final TaskTable tasks;
  private final Map<ContainerId, Long> startingSinceMs = new HashMap<>();
  private final Map<TaskKind, Integer> mostWanted = new EnumMap<>(TaskKind.class);
  private final LongSummaryStatistics startsMs = new LongSummaryStatistics();
  private OptionalLong registeredAtMs = OptionalLong.empty();
  private long setUpMs;
  private long headStartMs;

  WorkRecorder(JobPlan plan, Clock clock, TaskTable tasks) {
    this.plan = plan;
    this.clock = clock;
    this.tasks = tasks;
  }

  void registered() {
    registeredAtMs = OptionalLong.of(registeredAtMs.orElse(clock.monotonicMs()));
  }

  void granted(Grant grant) {
    startingSinceMs.put(ContainerId.from(grant.getContainer()), clock.monotonicMs());
  }

  void connected(ContainerId worker) {
    Long sinceMs = startingSinceMs.remove(worker);
    if (sinceMs != null) {
      startsMs.accept(clock.monotonicMs() - sinceMs);
    }
  }

  /** How many workers a phase has or asks for. */
  void wants(TaskKind kind, int workers) {
    if (mostWanted.isEmpty()) {
      setUpMs = clock.monotonicMs() - registeredAtMs.orElseThrow();
    }
    if (kind == TaskKind.MAP && workers > 1 && mostWanted.getOrDefault(kind, 0) <= 1) {
      headStartMs = clock.monotonicMs() - registeredAtMs.orElseThrow() - setUpMs;
    }
    mostWanted.merge(kind, workers, Math::max);
  }

  /** For a job that this master has run from its beginning to its success. */
  WorkReport report(boolean sharesJvms) {
    WorkReport.Builder report =
        WorkReport.newBuilder()
            .setSinceLastTaskMs(clock.monotonicMs() - tasks.lastSuccessAtMs())
            .addPriorities(WorkerSizes.priority(TaskKind.MAP))
            .addStages(
                stageOf(tasks.maps, sharesJvms)
                    .setName("map")
                    .setDelayMs(setUpMs)
                    .setHeadStartMs(runsInMaster(sharesJvms) ? headStartMs : 0));
    if (plan.reducers() > 0) {
      long maps = tasks.maps.statistics.durations().count();
      report
          .addPriorities(WorkerSizes.priority(TaskKind.REDUCE))
          .addStages(
              stageOf(tasks.reducers, sharesJvms)
                  .setName("reduce")
                  .setAfter(1)
                  .setAfterTasks(
                      Longs.constrainToRange((long) Math.ceil(plan.slowStart() * maps), 0, maps))
                  .setNeedsOutput(true));
    }
    return report.build();
  }

  private TracedStage.Builder stageOf(JobPhase phase, boolean sharesJvms) {
    int wanted = Math.min(mostWanted.getOrDefault(phase.kind, 0), phase.rules.maxRunning());
    return TracedStage.newBuilder()
        .setResources(phase.resources(phase.memory.startMb()).toProto())
        .setLabel(phase.rules.nodeLabel())
        .addAllTasks(phase.statistics.durations().toProto())
        .setMaxParallel(Math.max(1, wanted))
        .setStartMs(Math.round(startsMs.getAverage()))
        .setReusesContainers(sharesJvms)
        .setRunsInMaster(runsInMaster(sharesJvms));
  }

  private boolean runsInMaster(boolean sharesJvms) {
    return sharesJvms && plan.insideMaster().isPresent();
  }
}
