package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.CAPACITY_PREEMPTION;
import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Configurations.fair;
import static io.weft.rm.scheduler.Rig.gib;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResizingTest {
  private static final String HALVES = "root.queues=a,b root.a.capacity=50 root.b.capacity=50 ";

  @Test
  void anIncreaseWaitsForRoomOnItsOwnNodeAndGoesBeforeNewContainers() {
    Rig rig = new Rig(capacity("")).nodes(1, 3);
    Job job = rig.submit("ann", "").wants(3, gib(1));
    rig.settle();
    rig.nodes(1, 1);
    job.resize(task(job, 0), gib(2));
    rig.settle();
    assertThat(job.why())
        .contains(
            "Waiting for room for "
                + task(job, 0)
                + " to grow (to 2 GiB, 1 vcore): it may only go to host0");

    job.wants(2, gib(1));
    job.release(task(job, 2));
    rig.settle();
    assertThat(job.running())
        .extracting(Allocation::resources)
        .containsExactly(gib(2), gib(1), gib(1));
    assertThat(job.hosts()).containsExactly("host0", "host0", "host1");
  }

  @Test
  void anIncreaseKeepsToTheLimitsOfQueueAndUserAndADecreaseMakesRoom() {
    for (String limit : List.of("", "user-limit-factor=9 root.a.maximum-capacity=50")) {
      Rig rig = new Rig(capacity(HALVES + limit)).nodes(1, 8);
      Job job = rig.submit("ann", "a").wants(2, gib(2));
      rig.settle();
      job.resize(task(job, 0), gib(3));
      rig.settle();
      assertThat(job.why()).contains(limit.isEmpty() ? "at the user limit" : "at its maximum");

      job.resize(task(job, 1), gib(1));
      rig.settle();
      assertThat(job.running()).extracting(Allocation::resources).containsExactly(gib(3), gib(1));
    }
  }

  @Test
  void vcoresAloneMustBeFreeOnlyWhereThePolicyCountsThem() {
    for (SchedulerConfiguration configuration : List.of(capacity(""), fair(""))) {
      Rig rig = new Rig(configuration);
      rig.node("/rack0", "", Resources.of(8192, 2));
      Job job = rig.submit("ann", "").wants(2, gib(1));
      rig.settle();
      job.resize(task(job, 0), Resources.of(1024, 2));
      rig.settle();
      assertThat(job.why().isEmpty()).isEqualTo(!configuration.layout().countsVcores());

      job.release(task(job, 1));
      rig.settle();
      assertThat(rig.queue("root").getUsed()).isEqualTo(Resources.of(1024, 2).toProto());
    }
  }

  @Test
  void aWaitingIncreaseIsReplacedAndEndsWithItsContainer() {
    Rig rig = new Rig(capacity("")).nodes(1, 4);
    Job job = rig.submit("ann", "").wants(4, gib(1));
    rig.settle();
    job.resize(task(job, 0), gib(4));
    job.resize(task(job, 0), gib(3));
    assertThatThrownBy(() -> job.resize(task(job, 0), gib(5)))
        .hasMessageContaining("it needs 5 GiB, but its node has 4 GiB");
    assertThat(rig.queue("root").getPending().getMemoryMb()).isEqualTo(2048);

    job.release(task(job, 0));
    rig.settle();
    assertThat(job.why()).isEmpty();
  }

  @Test
  void aStarvedQueuePreemptsForAnIncrease() {
    Rig rig = new Rig(capacity(HALVES + "user-limit-factor=9" + CAPACITY_PREEMPTION)).nodes(1, 4);
    Job job = rig.submit("ann", "a").wants(1, gib(1));
    rig.submit("bob", "b").wants(9, gib(1));
    rig.settle();
    job.resize(task(job, 0), gib(2));
    rig.runSeconds(60);

    assertThat(job.running()).extracting(Allocation::resources).containsExactly(gib(2));
    assertThat(rig.preempted).hasSize(1);
  }

  private static ContainerId task(Job job, int index) {
    return job.running().get(index).container();
  }
}
