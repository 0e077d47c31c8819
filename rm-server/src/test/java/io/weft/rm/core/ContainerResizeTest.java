package io.weft.rm.core;

import static io.weft.rm.core.Scenario.ask;
import static io.weft.rm.core.Scenario.idOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.weft.common.config.Settings;
import io.weft.common.resources.Resources;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.RefusedResize;
import io.weft.proto.RefusedResize.Cause;
import io.weft.proto.Resize;
import io.weft.rm.simulation.SimulatedNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Workers of 1 GiB change their sizes on a node of 4 GiB. */
class ContainerResizeTest {
  private final Scenario scenario = new Scenario(Settings.NONE);
  private final SimulatedNode masterNode = scenario.addNode(1);
  private final Scenario.Master master = scenario.run(scenario.submission());
  private final SimulatedNode node = scenario.addNode(4);

  @Test
  void anIncreaseWaitsForRoomAndIsToldOnceTheNodeHasIt() {
    List<Grant> workers = master.start(4);
    send(resize(workers.get(0), 2048));
    assertThat(toldMb()).isEmpty();
    assertThat(scenario.explain(master.application)).singleElement().asString().contains("to grow");

    node.exit(idOf(workers.get(1)), ExitReason.EXITED, 0);
    scenario.settle();

    assertThat(toldMb()).containsExactly(2048L);
    assertThat(enforcedMb(workers.get(0))).isEqualTo(2048);
    assertBooked(4096);
    node.exit(idOf(workers.get(0)), ExitReason.EXITED, 0);
    scenario.settle();
    assertBooked(2048);
  }

  @Test
  void theRoomOfADecreaseGoesToNobodyUntilTheNodeHasConfirmedIt() {
    Grant worker = master.start(1).get(0);
    send(resize(worker, 4096));
    node.freeze();
    send(resize(worker, 1024).setVersion(1));
    assertThat(master.start(1)).isEmpty();

    node.thaw();
    scenario.settle();

    assertThat(toldMb()).containsExactly(4096L, 1024L);
    assertThat(master.grants()).hasSize(2);
  }

  @Test
  void ofManyChangesWhileTheNodeIsBusyOnlyTheLastFollowsTheFirst() {
    Grant worker = master.start(1).get(0);
    node.freeze();
    for (long memoryMb : new long[] {512, 512, 4096, 3072, 2048}) {
      send(resize(worker, memoryMb));
    }

    node.thaw();
    scenario.settle();

    assertThat(toldMb()).containsExactly(512L, 2048L);
    assertBooked(2048);
  }

  @Test
  void anOrderReachesANodeThatWasAwayAndAContainerThatHadNotStarted() {
    Grant running = master.start(1).get(0);
    master.send(master.request().addAsks(ask(1)));
    Grant unstarted = master.grants().get(1);
    node.fallSilent();
    send(resize(running, 512));
    send(resize(unstarted, 256));

    node.comeBack();
    scenario.settle();
    node.launch(unstarted);
    scenario.settle();

    assertThat(toldMb()).containsExactly(512L, 256L);
    assertBooked(768);
  }

  @Test
  void aNewLeaderTakesTheSizeFromTheNodeAndAnswersARequestThatIsRepeated() {
    Grant worker = master.start(1).get(0);
    send(resize(worker, 3072));
    scenario.restart();
    master.register(List.of(worker));

    send(resize(worker, 3072));

    assertThat(master.all(AllocateResponse::getResizedList))
        .extracting(Grant::getVersion)
        .containsExactly(1);
    assertThat(master.start(2)).hasSize(1);
    assertBooked(4096);
  }

  @Test
  void aRequestToANewLeaderWaitsForTheNodeButNotForEver() {
    List<Grant> workers = master.start(2);
    send(resize(workers.get(0), 512));
    node.fallSilent();
    node.exit(idOf(workers.get(1)), ExitReason.EXITED, 0);
    scenario.restart();
    master.register(workers);
    send(resize(workers.get(0), 2048).setVersion(1));
    send(resize(workers.get(1), 2048));
    assertThat(refusals()).isEmpty();

    node.comeBack();
    scenario.pass(Duration.ofSeconds(15));

    assertThat(toldMb()).containsExactly(512L, 2048L);
    assertThat(refusals()).extracting(RefusedResize::getCause).containsExactly(Cause.CONTAINER);
    assertBooked(2048);
  }

  @Test
  void whatCannotBeMetIsRefusedWithItsCauseAndChangesNothing() {
    Grant worker = master.start(1).get(0);
    Grant anothers = scenario.run(scenario.submission()).start(1).get(0);
    send(resize(worker, 512));

    send(resize(worker, 2048));
    send(resize(worker, 5000).setVersion(1));
    send(resize(worker, -1).setVersion(1));
    send(resize(worker, 0).setVersion(1).setResources(Scenario.TASK.with("fpga", 1).toProto()));
    send(resize(anothers, 512));
    send(resize(worker, 512).setContainer(masterNode.running().iterator().next().toProto()));

    assertThat(refusals())
        .extracting(RefusedResize::getCause, RefusedResize::getVersion)
        .containsExactly(
            tuple(Cause.VERSION, 1),
            tuple(Cause.SIZE, 0),
            tuple(Cause.SIZE, 0),
            tuple(Cause.SIZE, 0),
            tuple(Cause.CONTAINER, 0),
            tuple(Cause.CONTAINER, 0));
    assertThat(refusals().get(1).getReason()).contains("its node has 4 GiB");
    assertThat(enforcedMb(worker)).isEqualTo(512);
    assertThat(enforcedMb(anothers)).isEqualTo(1024);
  }

  private static Resize.Builder resize(Grant container, long memoryMb) {
    return Resize.newBuilder()
        .setContainer(container.getContainer())
        .setResources(Resources.of(memoryMb, 1).toProto());
  }

  private void send(Resize.Builder resize) {
    master.send(master.request().addResizes(resize));
  }

  private List<Long> toldMb() {
    return master.all(AllocateResponse::getResizedList).stream()
        .map(grant -> grant.getResources().getMemoryMb())
        .toList();
  }

  private List<RefusedResize> refusals() {
    return master.all(AllocateResponse::getRefusedResizesList);
  }

  private long enforcedMb(Grant container) {
    return node.grantOf(idOf(container)).getResources().getMemoryMb();
  }

  /** The node, the application and the queue agree. The last two also hold the master. */
  private void assertBooked(long memoryMb) {
    long withMasterMb =
        memoryMb
            + scenario.cluster.core().nodes().report(masterNode.id()).getAllocated().getMemoryMb();
    assertThat(scenario.cluster.core().nodes().report(node.id()).getAllocated().getMemoryMb())
        .isEqualTo(memoryMb);
    assertThat(scenario.report(master.application).getAllocated().getMemoryMb())
        .isEqualTo(withMasterMb);
    assertThat(scenario.cluster.core().queues().list().getQueues(0).getUsed().getMemoryMb())
        .isEqualTo(withMasterMb);
  }
}
