package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Rig.gib;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.QueueStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded trees and workloads. -Dweft.test.seeds=N runs more, from -Dweft.test.first-seed; the rig
 * audits the books each pass.
 */
class RandomWorkloadTest {
  private static final String GPU = "yarn.io/gpu";

  private final Map<String, Resources> usedByQueue = new HashMap<>();
  private final Map<NodeId, Resources> usedByNode = new HashMap<>();
  private Random random;
  private RandomLayout layout;
  private Rig rig;

  static LongStream seeds() {
    long first = Long.getLong("weft.test.first-seed", 0);
    return LongStream.range(first, first + Long.getLong("weft.test.seeds", 20));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void limitsHoldEveryWaitHasAReasonAndAllWorkEnds(long seed) {
    random = new Random(seed * 7919);
    layout = new RandomLayout(random, true);
    boolean preemption = random.nextBoolean();
    rig = new Rig(layout.configuration(preemption));
    for (int i = 0; i < 8; i++) {
      rig.node("/rack" + i % 3, i < 6 ? "" : RandomLayout.LABEL, nodeSize());
    }
    rig.afterEachPass = this::checkLimits;
    for (int step = 0; step < 50; step++) {
      try {
        disturb(preemption);
      } catch (WeftException refusal) {
        rig.refusals.add(refusal.getMessage());
      }
      recordUse();
      rig.runSeconds(random.nextInt(1500) / 1000.0);
      rig.jobs.values().forEach(this::checkReason);
    }

    rig.nodes.keySet().forEach(node -> rig.scheduler.setNodeUsable(node, true));
    rig.jobs.values().stream()
        .filter(job -> !job.finished)
        .forEach(
            job -> rig.scheduler.updateBlacklist(job.id, List.of(), List.of("host0", "host1")));
    rig.runSeconds(3_000);
    assertThat(rig.jobs.values().stream().filter(job -> !job.finished).map(Job::why)).isEmpty();
    assertThat(Resources.from(rig.queue("root").getUsed())).isEqualTo(Resources.NONE);
    assertThat(rig.preempted).allMatch(victim -> preemption || victim.master());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyQueueReachesItsGuaranteeByPreemptionAndThenPreemptionStops(long seed) {
    random = new Random(seed * 7919);
    layout = new RandomLayout(random, false);
    rig = new Rig(layout.configuration(true)).nodes(6, 8);
    List<String> leaves = new ArrayList<>(layout.leaves);
    Collections.shuffle(leaves, random);
    for (String leaf : leaves) {
      rig.submit("ann", leaf).wants(100, gib(1));
      if (layout.capacity) {
        // Preemption within the leaf must come to rest too.
        rig.runSeconds(random.nextInt(2));
        rig.scheduler.setPriority(rig.submit("bob", leaf).wants(100, gib(1)).id, random.nextInt(2));
      }
      rig.runSeconds(random.nextInt(3));
    }
    rig.runSeconds(60);
    for (QueueStatus queue : rig.scheduler.queues()) {
      long leavesBelow = leaves.stream().filter(leaf -> leaf.startsWith(queue.getPath())).count();
      assertThat(queue.getUsed().getMemoryMb() + 1024 * leavesBelow)
          .as("%s", queue)
          .isGreaterThanOrEqualTo(queue.getGuarantee().getMemoryMb());
    }
    int preempted = rig.preempted.size();
    rig.runSeconds(20);
    assertThat(rig.preempted).hasSize(preempted);
  }

  private Resources nodeSize() {
    return Resources.of(1024L * (6 + random.nextInt(6)), 4 + random.nextInt(8))
        .with(GPU, random.nextInt(3));
  }

  private void disturb(boolean preemption) {
    List<Job> live = rig.jobs.values().stream().filter(job -> !job.finished).toList();
    NodeSpec node = pick(List.copyOf(rig.nodes.values()));
    switch (live.isEmpty() ? -1 : random.nextInt(20)) {
      case 0 -> pick(live).finish();
      case 1 -> rig.scheduler.setPriority(pick(live).id, random.nextInt(3));
      case 2 -> move(pick(live));
      case 3 -> rig.scheduler.refresh(layout.configuration(preemption));
      case 4 -> rig.scheduler.setNodeUsable(node.id(), random.nextBoolean());
      case 5 ->
          rig.put(
              new NodeSpec(
                  node.id(),
                  "/rack" + random.nextInt(3),
                  node.label(),
                  node.capacity().max(nodeSize())));
      case 6 -> rig.scheduler.updateBlacklist(pick(live).id, List.of("host0", "host1"), List.of());
      case 7 -> restart(node);
      case 8, 9 ->
          rig.scheduler.setSharedLabels(
              random.nextInt(3) == 0 ? List.of() : List.of(RandomLayout.LABEL));
      case 10, 11 -> resize(pick(live));
      default -> submit();
    }
  }

  private void resize(Job job) {
    for (Allocation task : job.running()) {
      Resources size =
          new Resources(
              512L << random.nextInt(4), 1 + random.nextInt(2), task.resources().others());
      job.resize(task.container(), size);
    }
  }

  private void move(Job job) {
    job.queue = rig.scheduler.move(job.id, pick(layout.leaves), User.named("ann"));
  }

  private void restart(NodeSpec node) {
    rig.scheduler.removeNode(node.id());
    rig.put(node);
    for (Job job : rig.jobs.values()) {
      for (Allocation allocation : List.copyOf(job.held.values())) {
        if (allocation.node().equals(node.id())) {
          job.lose(allocation.container());
        }
      }
    }
  }

  private void submit() {
    Job job =
        rig.submit(
            "user" + random.nextInt(3),
            pick(layout.leaves),
            random.nextBoolean() ? gib(0.5) : Resources.NONE);
    job.wants(1, gib(0.5), 1);
    for (int asks = random.nextInt(3); asks >= 0; asks--) {
      Resources size =
          Resources.of(512L << random.nextInt(4), 1 + random.nextInt(2))
              .with(GPU, random.nextInt(8) == 0 ? 1 : 0);
      int count = 1 + random.nextInt(12);
      double seconds = 0.5 + random.nextInt(5000) / 1000.0;
      String host = "host" + random.nextInt(6);
      switch (random.nextInt(8)) {
        case 0 -> job.wantsGang(1 + count / 3, size, seconds);
        case 1 -> job.wantsOnHost(count, gib(1), host, true, seconds);
        case 2, 3 -> job.wantsOnHost(count, size, host, false, seconds);
        case 4 ->
            job.wants(
                new Ask(
                    job.nextKey(),
                    size,
                    count,
                    Map.of(),
                    Map.of(),
                    false,
                    RandomLayout.LABEL,
                    false),
                seconds);
        default -> job.wants(count, size, seconds);
      }
    }
  }

  /** Use may be above a limit that was lowered under it, but may never grow there. */
  private void checkLimits() {
    Map<String, Resources> queuesBefore = Map.copyOf(usedByQueue);
    Map<NodeId, Resources> nodesBefore = Map.copyOf(usedByNode);
    recordUse();
    usedByNode.forEach(
        (node, used) ->
            checkLimit(node, used, rig.nodes.get(node).capacity(), nodesBefore.get(node)));
    List<QueueStatus> queues = rig.scheduler.queues();
    for (QueueStatus queue : queues) {
      Resources used = usedByQueue.getOrDefault(queue.getPath(), Resources.NONE);
      assertThat(queue.getUsed()).isEqualTo(used.toProto());
      if (!queue.getMaximum().equals(queues.get(0).getMaximum())) {
        checkLimit(
            queue.getPath(),
            used,
            Resources.from(queue.getMaximum()),
            queuesBefore.get(queue.getPath()));
      }
    }
  }

  private void checkLimit(Object owner, Resources used, Resources limit, Resources before) {
    boolean countsVcores = !layout.capacity || layout.dominant;
    Resources counted = countsVcores ? used : used.with(Resources.VCORES, 0);
    assertThat(counted.fitsIn(before == null ? limit : limit.max(before)))
        .as("%s holds %s of %s", owner, used, limit)
        .isTrue();
  }

  private void recordUse() {
    usedByQueue.clear();
    usedByNode.clear();
    for (Job job : rig.jobs.values()) {
      for (Allocation allocation : job.held.values()) {
        assertThat(allocation.master() && allocation.borrowed()).as("a master on a loan").isFalse();
        usedByNode.merge(allocation.node(), allocation.resources(), Resources::plus);
        if (rig.nodes.get(allocation.node()).label().isEmpty()) {
          for (int end = job.queue.length(); end > 0; end = job.queue.lastIndexOf('.', end - 1)) {
            usedByQueue.merge(job.queue.substring(0, end), allocation.resources(), Resources::plus);
          }
        }
      }
    }
  }

  /** The explanation looks at the nodes and limits afresh, so it catches a missed wake-up. */
  private void checkReason(Job job) {
    assertThat(job.why()).doesNotContain("about to be scheduled");
    if (!job.unmet().isEmpty()) {
      assertThat(job.why()).isNotEmpty();
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
