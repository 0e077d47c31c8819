package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.CAPACITY_PREEMPTION;
import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Rig.gib;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharedLabelsTest {
  private static final String QUEUES =
      """
      root.queues=a,b root.a.capacity=50 root.b.capacity=50 user-limit-factor=9 maximum-am-resource-percent=1
      root.accessible-node-labels.ssd.capacity=100 root.b.accessible-node-labels.ssd.capacity=100
      """;

  @Test
  void roomIsLentOnlyOnceTheOtherNodesAreFullAndOnlyWhileTheLabelIsShared() {
    Rig rig = new Rig(capacity(QUEUES)).nodes(1, 2).sharedNodes("ssd", 1, 8);
    Job job = rig.submit("ann", "a").wants(3, gib(1));
    rig.settle();
    assertThat(job.hosts()).containsExactly("host0", "host0", "host1");
    assertThat(rig.queue("root.a").getLabelShares(0).getUsed()).isEqualTo(gib(1).toProto());
    assertThat(rig.scheduler.outlook(job.id).headroom().memoryMb()).isEqualTo(7 * 1024);

    rig.scheduler.setSharedLabels(List.of());
    job.wants(2, gib(1));
    rig.settle();
    assertThat(job.running()).hasSize(3);

    rig.scheduler.setSharedLabels(List.of("ssd"));
    rig.settle();
    assertThat(job.running()).hasSize(5);
  }

  @Test
  void anAskHoldsOutForItsHostBeforeItBorrows() {
    Rig rig = new Rig(capacity(QUEUES)).nodes(1, 1);
    rig.submit("bob", "a").wants(1, gib(1));
    rig.settle();
    rig.nodes(1, 1).sharedNodes("ssd", 1, 8);
    Job job = rig.submit("ann", "a").wantsOnHost(1, gib(1), "host0", false, Job.FOR_EVER);
    rig.runSeconds(2);

    assertThat(job.hosts()).containsExactly("host1");
  }

  @Test
  void aTaskThatFitsOnlyOnASharedNodeRunsThereButAMasterIsRefused() {
    Rig rig = new Rig(capacity(QUEUES)).nodes(1, 2).sharedNodes("ssd", 1, 8);
    Job job = rig.submit("ann", "a").wantsGang(2, gib(4), Job.FOR_EVER);
    rig.settle();

    assertThat(job.hosts()).containsExactly("host1", "host1");
    assertThatThrownBy(() -> rig.submit("ann", "a", gib(4)))
        .hasMessageContaining("the largest node has 2 GiB");
    assertThatThrownBy(() -> job.wants(1, gib(9))).hasMessageContaining("can never be met");
  }

  @Test
  void withoutPreemptionTheBorrowerIsToldItsSurplusAndEveryoneWhyTheyWait() {
    Rig rig = new Rig(capacity(QUEUES)).nodes(1, 2).sharedNodes("ssd", 1, 4);
    Job borrower = rig.submit("ann", "a").wants(9, gib(1));
    rig.settle();
    Job owner = rig.submit("bob", "b").wantsLabelled(2, gib(1), "ssd");
    Job master = rig.submit("cy", "a", gib(1));
    rig.runSeconds(60);

    assertThat(rig.preempted).isEmpty();
    assertThat(borrower.surplus.memoryMb()).isGreaterThanOrEqualTo(4096);
    assertThat(owner.why())
        .contains("4 GiB there is lent to asks without a label, and with preemption off");
    assertThat(borrower.why())
        .contains("as for borrowing on nodes labelled 'ssd', needs 1 GiB: 1 node has none");
    assertThat(master.why()).contains("shared labels lend no room to ApplicationMasters");
  }

  @Test
  void aLargeAskForTheLabelIsNotStarvedByShortLoans() {
    Rig rig = new Rig(capacity(QUEUES)).nodes(1, 1).sharedNodes("ssd", 1, 4);
    rig.submit("ann", "a").wants(500, gib(1), 1).wants(500, gib(1), 1.3);
    rig.runSeconds(0.5);
    Job owner = rig.submit("bob", "b").wantsLabelled(1, gib(4), "ssd");
    rig.runSeconds(3);

    assertThat(owner.running()).hasSize(1);
  }

  @Test
  void preemptionTakesBackLoansEvenOfTheSameQueueAndFromBeforeAFailover() {
    Rig rig = new Rig(capacity(QUEUES + CAPACITY_PREEMPTION)).sharedNodes("ssd", 1, 2);
    Job job = rig.readmit("ann", "root.b");
    ContainerId own = ContainerId.of(job.id.attempt(1), 0, 1);
    ContainerId loan = ContainerId.of(job.id.attempt(1), 0, 2);
    NodeId node = new NodeId("host0", 1);
    rig.scheduler.recover(loan, node, gib(1), false, true);
    rig.scheduler.recover(own, node, gib(1), false, false);
    Job owner = rig.submit("bob", "b").wantsLabelled(2, gib(1), "ssd");
    rig.runSeconds(60);

    assertThat(rig.warned).containsExactly(loan);
    assertThat(owner.running()).hasSize(1);
  }

  @Test
  void mastersWhoseTasksRunOnLoansAreNotTakenForDeadlocked() {
    Rig rig = new Rig(capacity(QUEUES)).nodes(1, 2).sharedNodes("ssd", 1, 2);
    rig.submit("ann", "a", gib(1)).wants(9, gib(1));
    rig.submit("bob", "b", gib(1)).wants(9, gib(1));
    rig.runSeconds(60);

    assertThat(rig.preempted).isEmpty();
  }

  @Test
  void aLoanBecomesAnOrdinaryContainerWhenItsNodeLosesTheLabel() {
    Rig rig = new Rig(capacity(QUEUES)).nodes(1, 1).sharedNodes("ssd", 1, 2);
    rig.submit("ann", "a").wants(3, gib(1));
    rig.settle();
    rig.put(new NodeSpec(new NodeId("host1", 1), "/rack0", "", gib(2)));
    rig.settle();

    assertThat(rig.queue("root.a").getUsed().getMemoryMb()).isEqualTo(3 * 1024);
  }
}
