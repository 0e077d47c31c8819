package io.weft.rm.scheduler;

import io.weft.common.resources.Resources;
import io.weft.proto.ResourcesProto;
import io.weft.proto.TaskGroup;
import io.weft.proto.TraceHeader;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedMaster;
import io.weft.proto.TracedNodes;
import io.weft.proto.TracedStage;
import io.weft.rm.scheduler.replay.ReplayResult;
import io.weft.rm.scheduler.replay.WorkloadReplay;
import io.weft.rm.scheduler.replay.WorkloadTrace;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How the cost of a replay grows with its tasks. See docs/reference/performance.md. */
final class ReplayBenchmark {
  private static final int QUEUES = 10;
  private static final int TASKS_PER_APPLICATION = 100;
  private static final ResourcesProto TASK = Resources.of(1024, 1).toProto();

  private ReplayBenchmark() {}

  public static void main(String[] args) {
    // The masters of all queues together may hold a tenth of the cluster.
    StringBuilder words =
        new StringBuilder(
            Configurations.CAPACITY_PREEMPTION
                + "maximum-am-resource-percent=0.01 user-limit-factor=-1 root.queues=");
    words.append(
        IntStream.range(0, QUEUES).mapToObj(queue -> "q" + queue).collect(Collectors.joining(",")));
    IntStream.range(0, QUEUES).forEach(queue -> words.append(" root.q" + queue + ".capacity=10"));
    SchedulerConfiguration configuration = Configurations.capacity(words.toString());
    // Applications of a minute's work for a twentieth of the cluster: at 95% of what it can do, and
    // all at once.
    for (long gapMs : new long[] {3300, 0}) {
      System.out.println(gapMs == 0 ? "All submitted at once" : "Submitted steadily");
      seconds(configuration, 300_000, gapMs);
      double few = seconds(configuration, 100_000, gapMs);
      double many = seconds(configuration, 1_000_000, gapMs);
      System.out.printf(
          "  100,000 tasks: %.2f s. 1,000,000 tasks: %.2f s, %.1f times as much.%n",
          few, many, many / few);
    }
  }

  /** Of processor time. */
  private static double seconds(SchedulerConfiguration configuration, int tasks, long gapMs) {
    Random random = new Random(1);
    List<TracedApplication> applications = new ArrayList<>();
    for (int i = 0; i < tasks / TASKS_PER_APPLICATION; i++) {
      TracedStage.Builder stage = TracedStage.newBuilder().setResources(TASK);
      for (int task = 0; task < TASKS_PER_APPLICATION; task++) {
        stage.addTasks(TaskGroup.newBuilder().setMs(30_000 + random.nextInt(60_000)));
      }
      applications.add(
          TracedApplication.newBuilder()
              .setUser("user" + random.nextInt(50))
              .setQueue("q" + i % QUEUES)
              .setSubmittedAtMs(i * gapMs)
              .setMaster(TracedMaster.newBuilder().setResources(TASK))
              .addStages(stage)
              .build());
    }
    TracedNodes.Builder nodes =
        TracedNodes.newBuilder().setCount(125).setResources(Resources.of(16_384, 16).toProto());
    WorkloadTrace trace =
        new WorkloadTrace(TraceHeader.newBuilder().addNodes(nodes).build(), applications);
    long startNs = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    ReplayResult result =
        WorkloadReplay.of(
            trace, configuration, new WorkloadReplay.Options(Duration.ofDays(1), false));
    double seconds =
        (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startNs) / 1e9;
    if (!result.setbacks().isEmpty()) {
      throw new AssertionError(result.setbacks());
    }
    return seconds;
  }
}
