package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Configurations.fair;
import static io.weft.rm.scheduler.Configurations.fifo;
import static io.weft.rm.scheduler.Rig.gib;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlacementOnNodesTest {
  private static final String GPU = "yarn.io/gpu";

  private final Rig rig = new Rig(fifo());

  @Test
  void spreadsOneJobOverEqualNodes() {
    Job job = rig.nodes(2, 8).submit("ann", "").wants(4, gib(1));
    rig.settle();
    assertThat(job.hosts()).containsExactly("host0", "host1", "host0", "host1");
  }

  @Test
  void servesByPriorityAndThenInOrderOfSubmission() {
    Job first = rig.nodes(1, 4).submit("ann", "").wants(3, gib(1));
    Job second = rig.submit("bob", "").wants(3, gib(1));
    Job urgent = rig.submit("ann", "").wants(2, gib(1));
    rig.scheduler.setPriority(urgent.id, 5);
    rig.settle();
    assertThat(List.of(urgent, first, second))
        .extracting(job -> job.running().size())
        .containsExactly(2, 2, 0);
  }

  @Test
  void aUsersLaterJobDoesNotRideOnTheirEarlierOne() {
    rig.node("/rack0", "", gib(1).with(GPU, 1));
    rig.node("/rack0", "", gib(1));
    rig.submit("ann", "").wants(2, gib(1).with(GPU, 1));
    Job second = rig.submit("bob", "").wants(1, gib(1));
    rig.submit("ann", "").wants(1, gib(1));
    rig.settle();
    assertThat(second.running()).hasSize(1);
  }

  @Test
  void roundsRequestsUpToSmallSteps() {
    assertThat(rig.scheduler.normalize(Resources.of(200, 0))).isEqualTo(Resources.of(256, 1));
  }

  @Test
  void oversubscribesVcoresOnlyUnderAMemoryOnlyPolicy() {
    Rig dominant = new Rig(capacity("resource-calculator=DominantResourceCalculator"));
    for (Rig each : List.of(rig, dominant)) {
      each.node("/rack0", "", Resources.of(8192, 2));
      each.submit("ann", "").wants(8, gib(1));
      each.settle();
    }
    assertThat(rig.queue("root").getUsed().getVcores()).isEqualTo(8);
    assertThat(dominant.queue("root").getUsed().getVcores()).isEqualTo(2);
  }

  @Test
  void saysWhichResourceRanOutOnHowManyNodes() {
    rig.nodes(37, 8);
    for (int i = 0; i < 3; i++) {
      rig.node("/rack0", "", gib(8).with(GPU, 3));
    }
    Job job = rig.submit("ann", "").wants(4, gib(1).with(GPU, 2));
    rig.settle();
    assertThat(job.why()).contains("needs 2 GPUs: 37 nodes have none, 3 have 1 free");
  }

  @Test
  void prefersTheHostThenItsRackThenAnywhereWithABoundedWait() {
    rig.node("/east", "", gib(1));
    rig.node("/east", "", gib(1));
    rig.node("/west", "", gib(8));
    Job job = rig.submit("ann", "").wantsOnHost(3, gib(1), "host0", false, Job.FOR_EVER);
    rig.runSeconds(0.4);
    assertThat(job.hosts()).containsExactly("host0");
    assertThat(job.why()).contains("holds out for a preferred host");
    rig.runSeconds(0.2);
    assertThat(job.hosts()).containsExactly("host0", "host1");
    rig.runSeconds(0.5);
    assertThat(job.hosts()).containsExactly("host0", "host1", "host2");
  }

  @Test
  void takesAPreferredHostThatComesFreeDuringTheWait() {
    rig.nodes(2, 1).submit("ann", "").wantsOnHost(1, gib(1), "host0", true, 0.2);
    Job job = rig.submit("bob", "").wantsOnHost(1, gib(1), "host0", false, Job.FOR_EVER);
    rig.runSeconds(0.2);
    assertThat(job.hosts()).containsExactly("host0");
  }

  @Test
  void doesNotWaitForHostsThatCannotHelp() {
    rig.nodes(1, 1).nodes(1, 8);
    Job unknown = rig.submit("ann", "").wantsOnHost(1, gib(2), "localhost", false, 9);
    Job tooSmall = rig.submit("ann", "").wantsOnHost(1, gib(2), "host0", false, 9);
    rig.settle();
    assertThat(unknown.hosts()).containsExactly("host1");
    assertThat(tooSmall.hosts()).containsExactly("host1");
  }

  @Test
  void strictLocalityWaitsForItsHostHoweverLong() {
    Job job = rig.nodes(2, 1).submit("ann", "").wantsOnHost(2, gib(1), "host1", true, 100);
    rig.runSeconds(99);
    assertThat(job.why()).contains("it may only go to host1, and needs 1 GiB: 1 node has none");
    rig.runSeconds(2);
    assertThat(job.hosts()).containsExactly("host1");
    assertThat(job.why()).isEmpty();
  }

  @Test
  void keepsOffBlacklistedNodesUntilTheyAreTakenOffTheList() {
    Job job = rig.nodes(3, 1).submit("ann", "").wants(3, gib(1));
    rig.scheduler.updateBlacklist(job.id, List.of("host0", "host1:1"), List.of());
    rig.settle();
    assertThat(job.hosts()).containsExactly("host2");
    assertThat(job.why()).contains("it avoids 2 of 3 nodes");
    rig.scheduler.updateBlacklist(job.id, List.of(), List.of("host0"));
    rig.settle();
    assertThat(job.hosts()).containsExactly("host2", "host0");
  }

  @Test
  void anApplicationMasterAvoidsNodesOnlyWhileThereAreOthers() {
    List<NodeId> ids = List.copyOf(rig.nodes(2, 8).nodes.keySet());
    Job picky = rig.submit("ann", "", gib(1));
    Job cornered = rig.submit("ann", "", gib(1));
    rig.scheduler.askForMaster(picky.id, ids.subList(0, 1));
    rig.scheduler.askForMaster(cornered.id, ids);
    rig.settle();
    assertThat(picky.held.values()).extracting(Allocation::node).containsExactly(ids.get(1));
    assertThat(cornered.held).hasSize(1);
  }

  @Test
  void labelledNodesServeOnlyAsksForTheirLabel() {
    rig.nodes(1, 1).node("/rack0", "ssd", gib(8));
    Job plain = rig.submit("ann", "").wants(4, gib(1));
    Job labelled = rig.submit("bob", "").wantsLabelled(2, gib(1), "ssd");
    rig.settle();
    assertThat(plain.hosts()).containsExactly("host0");
    assertThat(labelled.hosts()).containsExactly("host1", "host1");
  }

  @Test
  void aNodeThatCannotRunImagesIsPassedOverUntilItCan() {
    NodeId plain = rig.node("/rack0", "", gib(8));
    Job job = rig.submit("ann", "").wants(3, gib(1));
    rig.scheduler.requireImages(job.id, false);
    Job other = rig.submit("bob", "").wants(1, gib(1));
    rig.settle();
    assertThat(other.running()).hasSize(1);
    assertThat(job.why()).contains("1 of 1 node cannot run images");

    rig.put(new NodeSpec(new NodeId("able", 1), "/rack0", "", gib(2), true));
    rig.settle();
    assertThat(job.hosts()).containsExactly("able", "able");
    assertThat(job.why()).contains("1 of 2 nodes cannot run images", "needs 1 GiB");

    rig.put(new NodeSpec(plain, "/rack0", "", gib(8), true));
    rig.settle();
    assertThat(job.running()).hasSize(3);
  }

  @Test
  void anUnusableOrShrunkNodeKeepsItsContainersAndGetsNoMore() {
    NodeId node = rig.node("/rack0", "", gib(2));
    Job job = rig.submit("ann", "").wants(2, gib(1));
    rig.settle();
    rig.put(new NodeSpec(node, NodeSpec.DEFAULT_RACK, "", gib(1)));
    job.wants(2, gib(1));
    rig.settle();
    rig.scheduler.setNodeUsable(node, false);
    rig.put(new NodeSpec(node, NodeSpec.DEFAULT_RACK, "", gib(3)));
    rig.settle();
    assertThat(job.running()).hasSize(2);
    assertThat(job.why()).contains("silent, unhealthy or draining");
    rig.scheduler.setNodeUsable(node, true);
    rig.settle();
    assertThat(job.running()).hasSize(3);
  }

  @Test
  void recoveredContainersTakeRoomEvenIfTheirApplicationIsUnknown() {
    NodeId node = rig.node("/rack0", "", gib(3));
    Job job = rig.readmit("ann", "root.default");
    ContainerId stray = ContainerId.of(new ApplicationId(0, 1).attempt(1), 0, 1);
    rig.scheduler.recover(ContainerId.of(job.id.attempt(1), 0, 1), node, gib(1), true, false);
    rig.scheduler.recover(stray, node, gib(1), false, false);
    job.wants(5, gib(1));
    rig.settle();
    assertThat(job.running()).hasSize(1);
    job.release(stray);
    rig.settle();
    assertThat(job.running()).hasSize(2);
  }

  @Test
  void aLargeContainerIsNotStarvedBySmallOnes() {
    Rig fair = new Rig(fair("")).nodes(2, 4);
    Job small = fair.submit("ann", "");
    for (int i = 0; i < 8; i++) {
      small.wants(1, gib(1), 1 + i * 0.13);
    }
    small.wants(10_000, gib(1), 1);
    fair.settle();
    Job large = fair.submit("bob", "").wants(2, gib(4));
    fair.runSeconds(1.5);
    assertThat(large.why()).contains("room is being reserved for it");
    assertThat(small.running().size())
        .as("one node is left to the others")
        .isGreaterThanOrEqualTo(4);
    fair.runSeconds(2);
    assertThat(large.running()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 1800})
  void aLargeContainerIsNotStarvedByAMixOfShortAndLongTasks(int longSeconds) {
    Rig fair = new Rig(fair("")).nodes(1, 4);
    // The long tasks are staggered, so that one of them always has far to go.
    fair.submit("ann", "").wants(1, gib(1), longSeconds / 2.0).wants(1000, gib(1), longSeconds);
    fair.submit("cy", "").wants(100_000, gib(1), 5);
    fair.runSeconds(1);
    Job large = fair.submit("bob", "").wants(1, gib(4));

    fair.runSeconds(5 * longSeconds);

    assertThat(large.running()).hasSize(1);
  }

  @Test
  void aReservationThatGetsNowhereStopsIdlingTheNode() {
    rig.nodes(1, 4).submit("ann", "").wants(1, gib(1));
    rig.submit("bob", "").wants(1, gib(4));
    Job small = rig.submit("cy", "").wants(30, gib(1), 1);
    rig.runSeconds(14);
    assertThat(small.finished).isTrue();
  }

  @Test
  void aReservationDoesNotHideRoomOnAnotherNode() {
    Rig labelled =
        new Rig(
            capacity(
                """
                root.queues=a,b root.a.capacity=50 root.b.capacity=50 user-limit-factor=9
                root.a.accessible-node-labels.x.capacity=50 root.b.accessible-node-labels.x.capacity=50
                root.a.accessible-node-labels.x.maximum-capacity=50
                """));
    labelled.node("/rack0", "x", gib(4));
    labelled.node("/rack0", "x", gib(4));
    Job other = labelled.submit("bob", "b").wantsLabelled(2, gib(3), "x");
    labelled.settle();
    Job job = labelled.submit("ann", "a").wantsLabelled(1, gib(4), "x");
    other.wantsLabelled(2, gib(1), "x");
    labelled.settle();
    assertThat(job.why()).contains("reserved for it on host0");

    other.running().stream()
        .filter(each -> each.node().host().equals("host1"))
        .forEach(each -> other.release(each.container()));
    labelled.settle();
    assertThat(job.hosts()).containsExactly("host1");
    assertThat(other.hosts()).containsExactly("host0", "host0");
  }

  @Test
  void gangsThatDoNotFitTogetherRunOneAfterTheOther() {
    Job first = rig.nodes(5, 2).submit("ann", "").wantsGang(6, gib(1), 10);
    Job second = rig.submit("bob", "").wantsGang(6, gib(1), 10);
    rig.runSeconds(9);
    assertThat(first.running()).hasSize(6);
    assertThat(second.running()).isEmpty();
    assertThat(second.why()).contains("all at once: the nodes have room for only 4 of them");
    rig.runSeconds(2);
    assertThat(second.running()).hasSize(6);
  }

  @Test
  void aGangIsGrantedNodeByNode() {
    Job gang = rig.nodes(2, 4).submit("ann", "").wantsGang(4, gib(1), 10);
    rig.settle();

    List<NodeId> nodes = gang.running().stream().map(Allocation::node).toList();
    assertThat(nodes).containsExactly(nodes.get(0), nodes.get(0), nodes.get(3), nodes.get(3));
    assertThat(nodes.get(0)).isNotEqualTo(nodes.get(3));
  }

  @Test
  void aGangIsNotStarvedByAStreamOfSingleContainers() {
    Rig fair = new Rig(fair("")).nodes(5, 2);
    Job stream = fair.submit("ann", "");
    for (int i = 0; i < 10; i++) {
      stream.wants(1, gib(1), 1 + i * 0.1);
    }
    stream.wants(10_000, gib(1), 1);
    fair.settle();
    Job gang = fair.submit("bob", "").wantsGang(5, gib(1), 60);
    fair.runSeconds(3);
    assertThat(gang.running()).hasSize(5);
    assertThat(stream.running()).hasSize(5);
  }
}
