package io.weft.rm.scheduler;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.QueueStatus;
import io.weft.rm.scheduler.engine.SchedulingEngine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What an allocation costs on a full cluster, with locality, labels and preemption on: at 50,000
 * nodes, 1,000 queues and 10,000 applications, at a tenth of that, and beside a crowd of asks that
 * cannot be met. The cost is all the work that it brings: the release before it, the ask that
 * replaces it, and its part of the periodic work on shares.
 */
public final class SchedulerBenchmark {
  static final int RELEASES_PER_PASS = 10;

  private static final int ROUNDS = 3;
  private static final int RELEASES_PER_ROUND = 25_000;
  private static final int NODES_PER_RACK = 40;
  private static final int WAITING_PER_APPLICATION = 20;
  private static final long TASK_MS = 30_000;
  private static final String LABEL = "ssd";
  private static final Ask.Key KEY = new Ask.Key(1, 0);
  private static final Resources NODE = Resources.of(16_384, 16);
  private static final List<Resources> SIZES =
      List.of(
          Resources.of(2048, 1),
          Resources.of(2048, 2),
          Resources.of(4096, 1),
          Resources.of(1024, 3),
          Resources.of(8192, 4));

  private final Random random = new Random(1);
  private final SimulatedLoop clock = new SimulatedLoop();
  private final Scheduler scheduler;

  private final int queues;
  private final List<Ask> asks = new ArrayList<>();
  private final List<ContainerId> running = new ArrayList<>();

  private long containers;
  private long preempted;
  private double owedMs;

  SchedulerBenchmark(int nodes, int queues, int applications) {

    this.queues = queues;
    this.scheduler = new SchedulingEngine(configuration(queues), clock);
    for (int i = 0; i < nodes; i++) {
      Resources capacity = NODE.with(Resources.GPU, i == 1 ? 1 : 0);
      scheduler.putNode(
          new NodeSpec(
              new NodeId("host" + i, 1),
              "/rack" + i / NODES_PER_RACK,
              i % 5 == 0 ? LABEL : "",
              capacity));
    }
    for (int i = 0; i < applications; i++) {
      String label = random.nextInt(5) == 0 ? LABEL : "";
      Map<String, Integer> hosts = new HashMap<>();
      for (int replica = 0; i % 2 == 0 && replica < 3; replica++) {
        hosts.put("host" + random.nextInt(nodes), WAITING_PER_APPLICATION);
      }
      Resources size = SIZES.get(random.nextInt(SIZES.size()));
      submit(new Ask(KEY, size, WAITING_PER_APPLICATION, hosts, Map.of(), false, label, false));
    }
    for (int second = 0; second < 3; second++) {
      pass();
      clock.advance(Duration.ofSeconds(1));
    }
  }

  public static void main(String[] arguments) {
    SchedulerBenchmark tenth = new SchedulerBenchmark(5_000, 100, 1_000);
    SchedulerBenchmark full = new SchedulerBenchmark(50_000, 1_000, 10_000);
    double[] plain = race(tenth, full);
    tenth.report("5,000 nodes, 100 queues, 1,000 applications", plain[0], 1);
    full.report("50,000 nodes, 1,000 queues, 10,000 applications", plain[1], plain[1] / plain[0]);
    full.addCrowd(10_000);
    double[] crowded = race(tenth, full);
    full.report(
        "the same, and 10,000 asks that cannot be met", crowded[1], crowded[1] / crowded[0]);
  }

  /** The median cost of each. They take turns, so that a noisy machine slows both alike. */
  private static double[] race(SchedulerBenchmark first, SchedulerBenchmark second) {
    double[][] micros = new double[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      micros[0][round] = first.round();
      micros[1][round] = second.round();
    }
    Arrays.sort(micros[0]);
    Arrays.sort(micros[1]);
    return new double[] {micros[0][ROUNDS / 2], micros[1][ROUNDS / 2]};
  }

  /** Ten leaves to a parent. One leaf in ten has a maximum that binds. */
  private static SchedulerConfiguration configuration(int queues) {
    StringBuilder keys = new StringBuilder(Configurations.CAPACITY_PREEMPTION);
    keys.append(
        "resource-calculator=DominantResourceCalculator user-limit-factor=-1 maximum-applications=1000000");
    keys.append(" yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill=1000");
    keys.append(" root.queues=").append(names("p", queues / 10));
    for (int parent = 0; parent < queues / 10; parent++) {
      keys.append(weighted("root.p" + parent, 1))
          .append(" root.p%d.queues=%s".formatted(parent, names("q", 10)));
      keys.append(" root.p%d.q0.maximum-capacity=%s".formatted(parent, 30.0 / queues));
      for (int leaf = 0; leaf < 10; leaf++) {
        String path = "root.p%d.q%d".formatted(parent, leaf);
        keys.append(weighted(path, 1 + leaf % 3))
            .append(" %s.ordering-policy=%s".formatted(path, leaf % 2 == 0 ? "fair" : "fifo"));
      }
    }
    return Configurations.capacity(keys.toString());
  }

  private static String names(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).collect(Collectors.joining(","));
  }

  private static String weighted(String path, int weight) {
    return " %1$s.capacity=%2$dw %1$s.accessible-node-labels.%3$s.capacity=%2$dw"
        .formatted(path, weight, LABEL);
  }

  /** They want the cluster's one GPU, which is taken, or a host that never registers. */
  private void addCrowd(int applications) {
    for (int i = 0; i < applications; i++) {
      Resources size = Resources.of(128L * (1 + i % 100), 1);
      submit(
          i % 4 == 3
              ? new Ask(KEY, size, 1, Map.of("absent" + i, 1), Map.of(), true, "", false)
              : Ask.anywhere(KEY, size.with(Resources.GPU, 1), 1));
    }
    ContainerId hog = ContainerId.of(new ApplicationId(0, 1).attempt(1), 0, 1);
    scheduler.recover(
        hog, new NodeId("host1", 1), Resources.NONE.with(Resources.GPU, 1), false, false);
  }

  private void submit(Ask ask) {
    int index = asks.size();
    ApplicationId id = new ApplicationId(1, index);
    String queue = "root.p%d.q%d".formatted(index % queues / 10, index % 10);
    User user = User.named("user" + random.nextInt(4));
    scheduler.admit(new ApplicationSpec(id, "job", user, queue, 0, Resources.NONE, "", 0, false));
    scheduler.ask(id, ask);
    asks.add(ask);
  }

  /**
   * Returns the microseconds of processor time for each allocation, garbage collection included.
   */
  private double round() {
    long before = containers;
    long startNanos = processorNanos();
    for (int released = 0; released < RELEASES_PER_ROUND; released += RELEASES_PER_PASS) {
      releaseAndRefill();
    }
    return (processorNanos() - startNanos) / 1e3 / (containers - before);
  }

  /** Tasks end at random, at the rate of a cluster whose tasks take half a minute. */
  void releaseAndRefill() {
    for (int release = 0; release < RELEASES_PER_PASS; release++) {
      Collections.swap(running, random.nextInt(running.size()), running.size() - 1);
      scheduler.release(running.remove(running.size() - 1));
      owedMs += (double) TASK_MS / running.size();
    }
    clock.advance(Duration.ofMillis((long) owedMs));
    owedMs %= 1;
    pass();
  }

  private static long processorNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  /** Each application asks again for what it is granted, so that all of them always wait. */
  private void pass() {
    Decisions decisions;
    do {
      decisions = scheduler.schedule(id -> ContainerId.of(id.attempt(1), 1, ++containers));
      for (Allocation allocation : decisions.allocations()) {
        ApplicationId application = allocation.container().application();
        running.add(allocation.container());
        scheduler.ask(application, asks.get(application.sequence()));
      }
      decisions.preemptions().forEach(preemption -> scheduler.release(preemption.container()));
      preempted += decisions.preemptions().size();
    } while (decisions.wakeAfterMs().orElse(1) == 0);
  }

  void audit() {
    List<String> findings = scheduler.audit();
    if (!findings.isEmpty()) {
      throw new IllegalStateException(findings.get(0));
    }
  }

  private void report(String name, double micros, double ratio) {
    audit();
    QueueStatus root = scheduler.queues().get(0);
    System.out.printf(
        "%-50s %6.1f us an allocation  x%.2f  (memory %d%% full, vcores %d%%, %d preempted)%n",
        name,
        micros,
        ratio,
        100 * root.getUsed().getMemoryMb() / root.getMaximum().getMemoryMb(),
        100 * root.getUsed().getVcores() / root.getMaximum().getVcores(),
        preempted);
  }
}
