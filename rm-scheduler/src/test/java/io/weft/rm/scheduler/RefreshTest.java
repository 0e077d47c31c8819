package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.CAPACITY_PREEMPTION;
import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Configurations.fair;
import static io.weft.rm.scheduler.Configurations.fifo;
import static io.weft.rm.scheduler.Rig.gib;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.proto.QueueStatus;
import io.weft.rm.scheduler.policy.QueueChange;
import io.weft.rm.scheduler.policy.QueueChange.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RefreshTest {
  private static final String HALVES =
      "root.queues=a,b root.a.capacity=50 root.b.capacity=50 user-limit-factor=9 ";

  private final Rig rig = new Rig(capacity(HALVES)).nodes(2, 4);

  @Test
  void capacitiesThatDoNotAddUpAreRefusedWithTheParentAndTheSum() {
    assertThatThrownBy(() -> capacity("root.queues=a,b root.a.capacity=60 root.b.capacity=60"))
        .hasMessageContaining("adds up to 120% of root, not 100% (a 60%, b 60%)");
  }

  @Test
  void aRefusedRefreshChangesNothing() {
    rig.submit("ann", "a").wants(3, gib(1));
    rig.settle();
    List<QueueStatus> before = rig.scheduler.queues();
    assertThatThrownBy(() -> rig.scheduler.refresh(capacity("root.queues=b root.b.capacity=100")))
        .hasMessageContaining("Queue root.a still has 1 application");
    assertThatThrownBy(() -> rig.scheduler.refresh(fifo())).hasMessageContaining("Restart");
    assertThat(rig.scheduler.queues()).isEqualTo(before);
  }

  @Test
  void aStoppedQueueDrainsAndCanThenBeRemoved() {
    rig.submit("ann", "a").wants(20, gib(1), 1);
    rig.scheduler.refresh(capacity(HALVES + "root.a.state=stopped"));
    assertThatThrownBy(() -> rig.submit("bob", "a")).hasMessageContaining("is stopped");
    assertThat(rig.queue("root.a").getState()).isEqualTo(QueueStatus.State.DRAINING);
    rig.runSeconds(4);
    assertThat(rig.queue("root.a").getState()).isEqualTo(QueueStatus.State.STOPPED);
    rig.scheduler.refresh(capacity("root.queues=b root.b.capacity=100"));
    assertThat(rig.queuePaths()).containsExactly("root", "root.b");
  }

  @Test
  void anApplicationWhoseQueueIsGoneAfterARestartStillFinishes() {
    Job job = rig.readmit("ann", "root.gone").wants(4, gib(1), 1);
    assertThat(rig.queue("root.gone").getState()).isEqualTo(QueueStatus.State.DRAINING);
    rig.runSeconds(2);
    assertThat(job.finished).isTrue();
    assertThat(rig.queuePaths()).doesNotContain("root.gone");
  }

  @Test
  void aMoveTakesTheContainersAlongUnlessTheyDoNotFit() {
    rig.scheduler.refresh(capacity(HALVES + "root.b.maximum-capacity=50"));
    Job small = rig.submit("ann", "a").wants(2, gib(1));
    Job large = rig.submit("ann", "a").wants(3, gib(1));
    rig.settle();
    assertThat(rig.scheduler.move(small.id, "b", User.named("ann"))).isEqualTo("root.b");
    assertThatThrownBy(() -> rig.scheduler.move(large.id, "b", User.named("ann")))
        .hasMessageContaining("root.b would be over its maximum, with 5 of 4 GiB");
    assertThat(rig.queue("root.a").getUsed().getMemoryMb()).isEqualTo(3072);
    assertThat(rig.queue("root.b").getUsed().getMemoryMb()).isEqualTo(2048);
  }

  @Test
  void allocationGoesOnThroughAThousandRefreshesWithPreemptionAndQueuesMadeOnDemand() {
    String common =
        CAPACITY_PREEMPTION
            + "root.queues=a,b root.b.auto-queue-creation-v2.enabled=true user-limit-factor=9 "
            + "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill=500 ";
    List<SchedulerConfiguration> layouts =
        List.of(
            capacity(common + "root.a.capacity=1w root.b.capacity=1w"),
            capacity(common + "root.a.capacity=1w root.b.capacity=3w"));
    rig.scheduler.refresh(layouts.get(0));
    rig.submit("ann", "a").wants(100, gib(1));
    List<Job> jobs = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      if (i % 100 == 10) {
        jobs.add(rig.submit("bob", "b.q" + i).wants(2, gib(1), 1));
      }
      rig.scheduler.refresh(layouts.get(i % 2));
      rig.runSeconds(0.1);
    }
    assertThat(jobs).hasSize(10).allMatch(job -> job.finished);
    assertThat(rig.preempted).isNotEmpty();
  }

  @Test
  void aStarvedQueueIsServedThoughItsParentIsOverALoweredMaximumByMoreThanANode() {
    String common =
        CAPACITY_PREEMPTION
            + "root.queues=a,b root.a.capacity=25 root.b.capacity=75 user-limit-factor=99 "
            + "root.a.queues=x,y root.a.x.capacity=50 root.a.y.capacity=50 ";
    Rig wide = new Rig(capacity(common)).nodes(4, 2);
    Job first = wide.submit("ann", "x").wants(8, gib(1));
    wide.settle();
    wide.scheduler.refresh(capacity(common + "root.a.maximum-capacity=25"));
    Job starved = wide.submit("bob", "y").wants(1, gib(1));
    wide.runSeconds(300);
    assertThat(starved.running()).hasSize(1);
    assertThat(first.running()).hasSize(1);
  }

  @Test
  void anAdministratorSplitsAndReweighsASubtreeOneQueueAtATime() {
    SchedulerConfiguration files = capacity(HALVES);
    List<QueueChange> changes = new ArrayList<>();
    for (QueueChange change :
        List.of(
            new QueueChange(Kind.ADD, "root.a.x", Map.of("capacity", "100")),
            new QueueChange(Kind.UPDATE, "root.a.x", Map.of("capacity", "25")),
            new QueueChange(Kind.ADD, "root.a.y", Map.of("capacity", "75")),
            new QueueChange(Kind.ADD, "root.a.z", Map.of()),
            new QueueChange(Kind.REMOVE, "root.a.z", Map.of()))) {
      files.withChanges(changes).checkTarget(change);
      changes.add(change);
      rig.scheduler.refresh(files.withChanges(changes));
    }
    assertThat(rig.queuePaths())
        .containsExactly("root", "root.a", "root.a.x", "root.a.y", "root.b");
    assertThat(rig.queue("root.a.y").getGuarantee().getMemoryMb()).isEqualTo(3072);
  }

  @Test
  void aChangeCannotLiftAQueueOutOfItsParentsBounds() {
    SchedulerConfiguration files = capacity(HALVES);
    QueueChange immune =
        new QueueChange(Kind.UPDATE, "root.a", Map.of("disable_preemption", "true"));
    QueueChange greedy = new QueueChange(Kind.UPDATE, "root.a", Map.of("capacity", "90"));
    assertThatThrownBy(() -> files.withChanges(List.of(immune)))
        .hasMessageContaining("cannot be changed by command");
    assertThatThrownBy(() -> files.withChanges(List.of(greedy))).hasMessageContaining("140%");
    assertThat(greedy.governingQueue()).isEqualTo("root");
  }

  @Test
  void aStoredChangeWhoseQueueHasLeftTheFileIsSkippedButANewOneIsRefused() {
    SchedulerConfiguration files = fair("<queue name='a'/>");
    QueueChange stale = new QueueChange(Kind.UPDATE, "root.gone", Map.of("weight", "2"));
    SchedulerConfiguration changed =
        files.withChanges(
            List.of(stale, new QueueChange(Kind.UPDATE, "root.a", Map.of("weight", "3"))));
    assertThat(changed.warnings()).singleElement().asString().contains("root.gone");
    assertThat(new Rig(changed).queue("root.a").getShares()).isEqualTo("weight 3");
    assertThatThrownBy(() -> files.checkTarget(stale)).hasMessageContaining("No queue 'root.gone'");
  }
}
