package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Configurations.fair;
import static io.weft.rm.scheduler.Rig.gib;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** YARN's applications die of a refusal, so they are refused only what YARN refuses. */
class WaitingForCapacityTest {
  private static final String TWO_QUEUES = "root.queues=a,b root.a.capacity=50 root.b.capacity=50 ";

  @Test
  void anAskWaitsForItsLabelToGetANodeAndForThatToComeBack() {
    Rig rig = rig(fair("")).nodes(1, 8);
    Job job = rig.submit("ann", "").wantsLabelled(2, gib(4), "gpu");
    rig.runSeconds(600);
    assertThat(job.why()).contains("no node labelled 'gpu' has registered yet");

    NodeId first = rig.node("/rack0", "gpu", gib(4));
    rig.settle();
    assertThat(job.running()).hasSize(1);

    rig.scheduler.removeNode(first);
    rig.runSeconds(600);
    rig.node("/rack0", "gpu", gib(4));
    rig.settle();
    assertThat(job.running()).hasSize(2);
    assertThat(rig.refusals).isEmpty();
  }

  @Test
  void whatNeitherItsQueueNorItsNodesCanHoldWaitsAndHoldsUpNobody() {
    Rig rig = rig(capacity(TWO_QUEUES + "root.a.maximum-capacity=50")).nodes(1, 8);
    Job aboveItsQueue = rig.submit("ann", "a").wants(1, gib(5));
    Job besideItsMaster = rig.submit("bob", "b", gib(1)).wants(1, gib(8));
    rig.settle();
    Job other = rig.submit("cy", "a").wants(8, gib(1), 1);

    rig.runSeconds(600);

    assertThat(aboveItsQueue.why()).contains("5 GiB, but the maximum of queue root.a is 4 GiB");
    assertThat(besideItsMaster.why()).contains("beside its ApplicationMaster");
    assertThat(other.finished).isTrue();
    assertThat(rig.refusals).isEmpty();
    assertThat(rig.preempted).isEmpty();
  }

  @Test
  void anAskAndAMasterOutwaitTheLossOfTheOnlyNodeThatIsLargeEnough() {
    Rig rig = rig(fair("")).nodes(1, 2);
    NodeId large = rig.node("/rack0", "", gib(8));
    Job asking = rig.submit("ann", "").wants(1, gib(4));
    Job starting = rig.submit("bob", "", gib(4));
    rig.scheduler.removeNode(large);

    rig.runSeconds(600);
    assertThat(asking.why()).contains("the largest node has 2 GiB");

    rig.nodes(1, 8).settle();
    assertThat(List.of(asking, starting)).allMatch(job -> job.held.size() == 1);
  }

  @Test
  void aSubmissionWaitsInAQueueThatMayRunNothing() {
    Rig rig = rig(fair("<queue name='paused'><maxRunningApps>0</maxRunningApps></queue>"));
    Job job = rig.nodes(1, 8).submit("ann", "paused", gib(1));

    rig.runSeconds(600);

    assertThat(job.why()).contains("root.paused is at its limit of running applications, 0 of 0");
  }

  @Test
  void aStrictAskThatNamesNoPlaceGetsNothing() {
    Rig rig = rig(capacity("")).nodes(1, 8);
    Job job = rig.submit("ann", "");

    job.wants(new Ask(job.nextKey(), gib(1), 1, Map.of(), Map.of(), true, "", false), 1);
    rig.settle();

    assertThat(job.held).isEmpty();
  }

  @Test
  void aRackCanBeBlacklisted() {
    Rig rig = rig(capacity("")).nodes(1, 8);
    rig.node("/rack1", "", gib(2).with(Resources.VCORES, 2));
    Job job = rig.submit("ann", "");

    rig.scheduler.updateBlacklist(job.id, List.of("/rack0"), List.of());
    job.wants(3, gib(1));
    rig.settle();

    assertThat(job.hosts()).containsExactly("host1", "host1");
  }

  @Test
  void whatYarnRefusesIsRefused() {
    String limits = "root.b.maximum-allocation-mb=2048 root.b.accessible-node-labels=ssd";
    Rig rig = rig(capacity(TWO_QUEUES + limits)).nodes(1, 8);
    Job inA = rig.submit("ann", "a");
    Job inB = rig.submit("ann", "b");

    assertThatThrownBy(() -> inA.wants(1, gib(9))).hasMessageContaining("the largest node has");
    assertThatThrownBy(() -> rig.submit("ann", "a", gib(9))).hasMessageContaining("largest node");
    assertThatThrownBy(() -> inB.wants(1, gib(3))).hasMessageContaining("the largest container");
    assertThatThrownBy(() -> inB.wantsLabelled(1, gib(1), "x")).hasMessageContaining("may not use");
  }

  @Test
  void madeUpLabelsAreBounded() {
    Job job = rig(fair("")).nodes(1, 8).submit("ann", "");
    for (int i = 0; i < 100; i++) {
      job.wantsLabelled(1, gib(1), "label" + i);
    }

    assertThatThrownBy(() -> job.wantsLabelled(1, gib(1), "another"))
        .hasMessageContaining("has 100 such labels already");
    job.wantsLabelled(1, gib(1), "label7");
  }

  private static Rig rig(SchedulerConfiguration configuration) {
    Rig rig = new Rig(configuration);
    rig.waitsForCapacity = true;
    return rig;
  }
}
