package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.CAPACITY_PREEMPTION;
import static io.weft.rm.scheduler.Configurations.FAIR_PREEMPTION;
import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Configurations.fair;
import static io.weft.rm.scheduler.Rig.gib;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SharingTest {
  private static final String HALVES =
      "root.queues=a,b root.a.capacity=50 root.b.capacity=50 user-limit-factor=9 ";

  @Test
  void theUserLimitFactorHoldsOneUserBackAndSaysSoUntilItIsRaisedForAllQueues() {
    String layout = "root.queues=a,b root.a.capacity=20 root.b.capacity=80 ";
    Rig rig = new Rig(capacity(layout)).nodes(1, 10);
    Job job = rig.submit("ann", "a").wants(20, gib(1));
    rig.settle();
    assertThat(job.why()).contains("user ann is at the user limit of queue root.a, 2 of 2 GiB");
    assertThat(rig.scheduler.outlook(job.id).headroom().memoryMb()).isZero();
    rig.scheduler.refresh(capacity(layout + "user-limit-factor=5"));
    rig.settle();
    assertThat(job.running()).hasSize(10);
  }

  @Test
  void namesTheQueueOrApplicationThatIsAtItsMaximum() {
    Rig rig =
        new Rig(
                capacity(
                    HALVES
                        + "root.a.maximum-capacity=50 root.b.maximum-application-resources=memory-mb=3072"))
            .nodes(2, 64);
    Job inA = rig.submit("ann", "a").wants(99, gib(1));
    Job inB = rig.submit("bob", "b").wants(99, gib(1));
    rig.settle();
    assertThat(inA.why()).contains("queue root.a is at its maximum, 64 of 64 GiB");
    assertThat(inB.why())
        .contains("the most that one application in queue root.b may hold, 3 of 3 GiB");
  }

  @Test
  void aJobBehindAThousandTasksReachesItsShareWithinTwoTaskLengthsWithNothingKilled() {
    for (SchedulerConfiguration configuration : List.of(capacity(HALVES), fair(""))) {
      Rig rig = new Rig(configuration).nodes(4, 5);
      Job large = rig.submit("ann", "a", gib(1)).wants(1000, gib(1), 10);
      large.reusesContainers = true;
      rig.runSeconds(0.001);
      boolean sameQueue = configuration.layout().countsVcores();
      Job late = rig.submit("bob", sameQueue ? "a" : "b", gib(1)).wants(1000, gib(1), 10);
      late.reusesContainers = true;
      rig.runSeconds(20);
      assertThat(late.held).hasSize(10);
      assertThat(large.held).hasSize(10);
      rig.runSeconds(1);
      assertThat(large.surplus).isEqualTo(Resources.NONE);
      assertThat(rig.preempted).isEmpty();
    }
  }

  @Test
  void nobodyHasASurplusOverAnOddContainerOrForAWaitThatTheyCannotEnd() {
    Rig rig = new Rig(fair("")).nodes(1, 5);
    rig.node("/rack0", "", gib(1).with("yarn.io/gpu", 1));
    rig.submit("cy", "").wants(50, gib(1).with("yarn.io/gpu", 1));
    Job first = rig.submit("ann", "").wants(50, gib(1));
    Job second = rig.submit("bob", "").wants(50, gib(1));
    rig.runSeconds(1);
    assertThat(first.running().size() + second.running().size()).isEqualTo(5);
    assertThat(List.of(first.surplus, second.surplus)).containsOnly(Resources.NONE);
  }

  @Test
  void aQueueWithAMinimumShareGetsTheNextRoomForItsApplicationMaster() {
    Rig rig =
        new Rig(
                fair(
                    "<queue name='a'><weight>99</weight></queue><queue name='b'><minResources>2048 mb,1 vcores</minResources></queue>"))
            .nodes(1, 4);
    Job endless = rig.submit("ann", "a").wants(1000, gib(1));
    rig.settle();
    Job late = rig.submit("bob", "b", gib(1));
    endless.release(endless.running().get(0).container());
    rig.settle();
    assertThat(late.held).hasSize(1);
  }

  @Test
  void preemptionWarnsWaitsClearsOneNodeAndHandsItOver() {
    Rig rig = new Rig(capacity(HALVES + CAPACITY_PREEMPTION)).nodes(2, 4);
    Job greedy = rig.submit("ann", "a").wants(100, gib(1));
    rig.settle();
    Job starved = rig.submit("bob", "b").wants(1, gib(4));
    rig.runSeconds(14);
    assertThat(rig.warned).hasSize(4);
    assertThat(rig.preempted).isEmpty();
    assertThat(starved.why()).contains("preemption is making room, by taking 4 containers");
    rig.runSeconds(60);
    assertThat(rig.preempted)
        .hasSize(4)
        .extracting(Allocation::node)
        .containsOnly(starved.running().get(0).node());
    assertThat(greedy.running()).hasSize(4);
  }

  @Test
  void listingQueuesSparesNobodyFromPreemption() {
    String timeout = "<defaultFairSharePreemptionTimeout>1</defaultFairSharePreemptionTimeout>";
    Rig rig = new Rig(fair(timeout, FAIR_PREEMPTION)).nodes(2, 4);
    rig.submit("ann", "a").wants(100, gib(1));
    rig.settle();
    Job starved = rig.submit("bob", "b").wants(1, gib(4));

    for (int step = 0; step < 1200 && rig.preempted.isEmpty(); step++) {
      // The listing sees a rival that has gone again before the scheduler next runs.
      Job rival = rig.submit("cy", "c").wants(100, gib(1));
      assertThat(rig.queuePaths()).contains("root.c");
      rival.finish();
      rig.runSeconds(0.05);
    }

    assertThat(rig.warned).hasSize(4);
    assertThat(starved.running()).hasSize(1);
  }

  @Test
  void preemptionTakesTheLeastAndSparesApplicationMasters() {
    Rig rig = new Rig(capacity(HALVES + CAPACITY_PREEMPTION)).nodes(1, 8);
    Job greedy = rig.submit("ann", "a", gib(1)).wants(1, gib(2)).wants(1, gib(1)).wants(1, gib(4));
    rig.settle();
    rig.submit("bob", "b").wants(1, gib(2));
    rig.runSeconds(60);
    assertThat(rig.preempted).extracting(Allocation::resources).containsExactly(gib(2));
    assertThat(greedy.held).hasSize(3);
  }

  @Test
  void aWarnedContainerIsSparedIfRoomComesFromElsewhere() {
    Rig rig = new Rig(capacity(HALVES + CAPACITY_PREEMPTION)).nodes(2, 2);
    rig.submit("ann", "a").wants(4, gib(1));
    rig.settle();
    Job starved = rig.submit("bob", "b").wants(100, gib(1));
    rig.runSeconds(5);
    assertThat(rig.warned).hasSize(2);
    rig.nodes(2, 2).runSeconds(60);
    assertThat(starved.running()).hasSize(4);
    assertThat(rig.preempted).isEmpty();
  }

  @Test
  void freeRoomInUselessPiecesDoesNotKeepAQueueFromItsGuarantee() {
    Rig rig = new Rig(capacity(HALVES + CAPACITY_PREEMPTION)).nodes(2, 3);
    rig.submit("ann", "a").wants(100, gib(2));
    rig.settle();
    Job starved = rig.submit("bob", "b").wants(1, gib(2));
    rig.runSeconds(120);
    assertThat(starved.running()).hasSize(1);
    assertThat(rig.preempted).hasSize(1);
  }

  @Test
  void nobodyIsPreemptedByDefaultWithoutContentionOrWhereItIsDisabled() {
    Map<String, Integer> wantedByLayout =
        Map.of(
            HALVES,
            4,
            HALVES + CAPACITY_PREEMPTION,
            0,
            HALVES + CAPACITY_PREEMPTION + "root.a.disable_preemption=true",
            4);
    wantedByLayout.forEach(
        (layout, wanted) -> {
          Rig rig = new Rig(capacity(layout)).nodes(2, 4);
          rig.submit("ann", "a").wants(100, gib(1));
          rig.settle();
          rig.submit("bob", "b").wants(wanted, gib(1));
          rig.runSeconds(60);
          assertThat(rig.warned).as(layout).isEmpty();
        });
  }

  @Test
  void preemptionAlsoMakesRoomUnderAParentsMaximum() {
    Rig rig =
        new Rig(
                capacity(
                    HALVES
                        + CAPACITY_PREEMPTION
                        + "root.a.maximum-capacity=50 root.a.queues=x,y root.a.x.capacity=50 root.a.y.capacity=50"))
            .nodes(1, 8);
    rig.submit("ann", "x").wants(100, gib(1));
    rig.settle();
    Job starved = rig.submit("bob", "y").wants(1, gib(2));
    rig.runSeconds(60);
    assertThat(starved.running()).hasSize(1);
    assertThat(rig.preempted).hasSize(2);
  }

  @Test
  void withinAQueuePreemptionTakesAFifthAtATimeNoMoreThanIsNeededAndNoMaster() {
    Rig rig =
        new Rig(
                capacity(
                    "minimum-user-limit-percent=10"
                        + CAPACITY_PREEMPTION
                        + Configurations.WITHIN_QUEUES))
            .nodes(2, 10);
    Job first = rig.submit("ann", "", gib(1)).wants(100, gib(1));
    rig.settle();
    Job second = rig.submit("bob", "").wants(100, gib(1));
    rig.runSeconds(14);
    assertThat(second.why()).contains("preemption is making room, by taking 4 containers");

    rig.runSeconds(300);
    assertThat(first.held).hasSize(10);
    assertThat(second.held).hasSize(10);
    assertThat(rig.preempted).hasSize(10).noneMatch(Allocation::master);
    assertThat(rig.queue("root.default").getRules().getPreemptsWithin()).isTrue();
  }

  @Test
  void nothingIsPreemptedWithinAQueueThatHoldsLittleOfItsGuarantee() {
    String layout =
        CAPACITY_PREEMPTION + Configurations.WITHIN_QUEUES + Configurations.PRIORITY_FIRST;
    for (int held : List.of(4, 5)) {
      Rig rig = new Rig(capacity(layout)).nodes(1, held).nodes(1, 10 - held);
      rig.submit("ann", "").wantsOnHost(held, gib(1), "host0", true, Job.FOR_EVER);
      rig.settle();
      Job urgent = rig.submit("bob", "").wantsOnHost(1, gib(1), "host0", true, Job.FOR_EVER);
      rig.scheduler.setPriority(urgent.id, 1);
      rig.runSeconds(60);

      assertThat(urgent.running()).hasSize(held == 5 ? 1 : 0);
    }
  }

  @Test
  void aStarvedGangGetsAllItsRoomByPreemption() {
    Rig rig = new Rig(capacity(HALVES + CAPACITY_PREEMPTION)).nodes(4, 2);
    rig.submit("ann", "a").wants(100, gib(1));
    rig.settle();
    Job gang = rig.submit("bob", "b").wantsGang(4, gib(1), Job.FOR_EVER);
    rig.runSeconds(60);
    assertThat(gang.running()).hasSize(4);
    assertThat(rig.preempted).hasSize(4);
  }

  @Test
  void fairPreemptionTakesTheMinimumAndThenTheFairShareAfterTheirTimeOuts() {
    Rig rig =
        new Rig(
                fair(
                    """
                    <queue name='b'><minResources>1024 mb,1 vcores</minResources></queue>
                    <defaultMinSharePreemptionTimeout>10</defaultMinSharePreemptionTimeout>
                    <defaultFairSharePreemptionTimeout>60</defaultFairSharePreemptionTimeout>
                    """,
                    FAIR_PREEMPTION + "yarn.scheduler.fair.waitTimeBeforeKill=1000"))
            .nodes(2, 4);
    rig.submit("ann", "a").wants(100, gib(1));
    rig.settle();
    Job starved = rig.submit("bob", "b").wants(100, gib(1));
    rig.runSeconds(9);
    assertThat(starved.running()).isEmpty();
    rig.runSeconds(50);
    assertThat(starved.running()).hasSize(1);
    rig.runSeconds(120);
    assertThat(starved.running()).hasSize(4);
    assertThat(rig.preempted).hasSize(4);
  }
}
