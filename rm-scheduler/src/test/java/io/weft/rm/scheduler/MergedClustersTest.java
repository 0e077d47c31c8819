package io.weft.rm.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.testing.SimulatedLoop;
import io.weft.rm.scheduler.engine.SchedulingEngine;
import io.weft.rm.scheduler.policy.Claim;
import io.weft.rm.scheduler.policy.Limits;
import io.weft.rm.scheduler.policy.Ordering;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.QueueLayout;
import io.weft.rm.scheduler.policy.Rank;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * Two clusters of 5,000 nodes as partitions of one, with a queue of very short tasks and a queue of
 * long ones. Work is counted as questions to the policy, of which every candidate draws some.
 */
class MergedClustersTest {
  private static final int NODES_PER_PARTITION = 5_000;
  private static final String FIRST = "";
  private static final String SECOND = "second";
  private static final Resources WHOLE_NODE = Resources.of(1024, 1);
  private static final int ENDLESS = 100_000;

  private final SimulatedLoop clock = new SimulatedLoop();
  private final Scheduler scheduler =
      new SchedulingEngine(
          SchedulerConfiguration.of(this::twoQueues, new PolicyInput(Settings.NONE, List.of())),
          clock);
  private final Deque<Allocation> running = new ArrayDeque<>();
  private int applications;
  private long containers;
  private long questions;

  MergedClustersTest() {
    for (int i = 0; i < 2 * NODES_PER_PARTITION; i++) {
      scheduler.putNode(
          new NodeSpec(
              new NodeId("host" + i, 1),
              "/rack" + i / 40,
              i % 2 == 0 ? FIRST : SECOND,
              WHOLE_NODE));
    }
  }

  @Test
  void aFloodOfShortTasksDoesNotKeepLongOnesWaiting() {
    ApplicationId flood = submit("root.short", FIRST, ENDLESS);
    schedule();
    ApplicationId beside = submit("root.long", FIRST, 100);
    ApplicationId apart = submit("root.long", SECOND, 100);

    endOldestTasks(200);

    assertThat(containersOf(beside)).isEqualTo(100);
    assertThat(containersOf(apart)).isEqualTo(100);
    assertThat(containersOf(flood)).isEqualTo(NODES_PER_PARTITION - 100);
  }

  @Test
  void applicationsThatWaitInOnePartitionCostTheOtherNothing() {
    submit("root.long", SECOND, NODES_PER_PARTITION);
    schedule();
    running.clear();
    submit("root.short", FIRST, ENDLESS);
    schedule();
    long alone = questionsWhileTasksEnd();

    for (int i = 0; i < 2_000; i++) {
      submit(i % 2 == 0 ? "root.long" : "root.short", SECOND, 10);
    }
    schedule();

    assertThat(questionsWhileTasksEnd()).isPositive().isLessThanOrEqualTo(alone);
    assertThat(running).hasSize(NODES_PER_PARTITION);
    assertThat(scheduler.audit()).isEmpty();
  }

  private long questionsWhileTasksEnd() {
    // The first second takes in the sweep that new applications set off.
    endOldestTasks(200);
    long before = questions;
    endOldestTasks(1_000);
    return questions - before;
  }

  private void endOldestTasks(int count) {
    for (int i = 0; i < count; i++) {
      clock.advance(Duration.ofMillis(5));
      scheduler.release(running.remove().container());
      schedule();
    }
  }

  private void schedule() {
    Decisions decisions;
    do {
      decisions = scheduler.schedule(id -> ContainerId.of(id.attempt(1), 1, ++containers));
      running.addAll(decisions.allocations());
    } while (decisions.wakeAfterMs().orElse(1) == 0);
  }

  private ApplicationId submit(String queue, String label, int count) {
    ApplicationId id = new ApplicationId(1, ++applications);
    scheduler.admit(
        new ApplicationSpec(
            id, "job", User.named("analyst"), queue, 0, Resources.NONE, "", 0, false));
    scheduler.ask(
        id, new Ask(new Ask.Key(1, 0), WHOLE_NODE, count, Map.of(), Map.of(), false, label, false));
    return id;
  }

  private long containersOf(ApplicationId id) {
    return running.stream().filter(each -> each.container().application().equals(id)).count();
  }

  private QueueLayout twoQueues(PolicyInput input) {
    Ordering leastUsedFirst =
        new Ordering() {
          @Override
          public Rank rank(Claim claim) {
            questions++;
            return Rank.of(0, claim.used());
          }

          @Override
          public double weight(Claim claim) {
            questions++;
            return 1;
          }
        };
    return new QueueLayout(
        QueueDefinition.root(
            leastUsedFirst,
            QueueDefinition.leaf("root.short", leastUsedFirst),
            QueueDefinition.leaf("root.long", leastUsedFirst)),
        (applicant, queues) -> applicant.queue(),
        false,
        false,
        Optional.empty(),
        user -> Limits.UNLIMITED);
  }
}
