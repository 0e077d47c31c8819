package io.weft.sdk.master;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.Ask;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.Grant;
import io.weft.proto.LaunchSpec;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NegotiatorTest {
  private static final Duration ONE_WAY = Duration.ofMillis(10);
  private static final Duration A_WHILE = Duration.ofSeconds(3);

  private final SimulatedLoop loop = new SimulatedLoop();
  private Supplier<Duration> latency = () -> ONE_WAY;
  private final FakeCluster cluster = new FakeCluster(loop, () -> latency.get());
  private final MasterSession session = new Negotiator(loop, cluster);
  private final List<Grant> grants = new ArrayList<>();
  private final List<ContainerExit> exits = new ArrayList<>();
  private final List<String> endings = new ArrayList<>();

  @BeforeEach
  void register() {
    session.register(
        RegisterMasterRequest.getDefaultInstance(),
        new MasterListener() {
          @Override
          public void granted(Grant grant) {
            grants.add(grant);
          }

          @Override
          public void exited(ContainerExit exit) {
            exits.add(exit);
          }

          @Override
          public void refused(RefusedAsk refusal) {
            endings.add(refusal.getReason());
          }

          @Override
          public void attemptOver(String reason) {
            endings.add(reason);
          }
        });
    loop.advance(ONE_WAY.multipliedBy(3));
  }

  @Test
  void theChangesOfOneEventTravelInOneMessageWithoutWaitingForAHeartbeat() {
    cluster.requests.clear();
    ask(1);
    ask(5);
    session.blacklist("bad");
    loop.advance(ONE_WAY);

    assertThat(cluster.requests).hasSize(1);
    assertThat(cluster.wanted).isEqualTo(5);
    assertThat(cluster.blacklist).containsExactly("bad");
  }

  @Test
  void anAskThatCrossesAGrantDoesNotAllocateTwice() {
    ask(2);
    loop.advance(ONE_WAY);
    cluster.offer(2);
    ask(3);
    offerAll();

    assertThat(grants).hasSize(3);
    assertThat(cluster.granted).isEqualTo(3);
  }

  @Test
  void aGrantThatIsNoLongerWantedGoesBackUnseen() {
    ask(1);
    loop.advance(ONE_WAY);
    cluster.offer(1);
    ask(0);
    loop.advance(A_WHILE);

    assertThat(cluster.granted).isEqualTo(1);
    assertThat(cluster.live).isEmpty();
    assertThat(grants).isEmpty();
    assertThat(exits).isEmpty();
  }

  @Test
  void aRestartedResourceManagerLearnsWhatIsStillWantedAndReportsTheExitsThatWereLost() {
    ask(3);
    session.blacklist("bad");
    loop.advance(A_WHILE);
    cluster.offer(1);
    loop.advance(A_WHILE);
    cluster.exit(idOf(grants.get(0)), ExitReason.EXITED);
    cluster.restart();
    loop.advance(A_WHILE);

    assertThat(cluster.wanted).isEqualTo(2);
    assertThat(cluster.blacklist).containsExactly("bad");
    assertThat(exits).hasSize(1);
  }

  @Test
  void aRefusedLaunchBecomesOneExitAndARelease() {
    cluster.launchFailures.add(new WeftException(ErrorCode.INVALID_GRANT, "The grant expired."));
    launchOne();

    assertThat(exits)
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.LAUNCH_FAILED);
    assertThat(exits.get(0).getDiagnostics()).contains("The grant expired.");
    assertThat(cluster.live).isEmpty();
  }

  @Test
  void aLaunchRidesOutARestartOfItsNode() {
    cluster.launchFailures.add(new WeftException(ErrorCode.UNAVAILABLE, "Connection refused"));
    launchOne();
    session.stop(idOf(grants.get(0)), "enough");
    loop.advance(A_WHILE);

    assertThat(exits)
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.STOPPED_BY_MASTER);
  }

  @Test
  void aLaunchThatWasNeverSentToASuspectNodeEndsAtOnce() {
    cluster.status = new CompletableFuture<>();
    launchOne();
    cluster.suspect(grants.get(0));
    loop.advance(A_WHILE);

    assertThat(exits)
        .extracting(ContainerExit::getReason)
        .containsExactly(ExitReason.GRANT_EXPIRED);
    assertThat(cluster.live).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"20, false", "200, true"})
  void onlyANodeThatHasJustAnsweredIsSentALaunchUnasked(long silentMs, boolean isWithheld) {
    ask(2);
    offerAll();
    session.launch(grants.get(0), LaunchSpec.getDefaultInstance());
    loop.advance(Duration.ofMillis(silentMs));
    cluster.status = new CompletableFuture<>();

    session.launch(grants.get(1), LaunchSpec.getDefaultInstance());
    loop.advance(ONE_WAY);
    cluster.suspect(grants.get(1));
    loop.advance(A_WHILE);

    assertThat(exits).hasSize(isWithheld ? 1 : 0);
  }

  @Test
  void aLaunchThatMayHaveReachedASuspectNodeIsNotTakenForUnstarted() {
    WeftException silence = new WeftException(ErrorCode.UNAVAILABLE, "No answer");
    cluster.launchFailures.addAll(Collections.nCopies(100, silence));
    launchOne();
    cluster.suspect(grants.get(0));
    loop.advance(A_WHILE);

    assertThat(exits).isEmpty();
  }

  @Test
  void aResourceManagerThatStopsAnsweringIsCalledAfresh() {
    latency = () -> Duration.ofDays(1);
    ask(1);
    loop.advance(Negotiator.ANSWER_PATIENCE.minusSeconds(5));
    latency = () -> ONE_WAY;
    loop.advance(Duration.ofSeconds(15));

    assertThat(cluster.wanted).isOne();
  }

  @Test
  void contactCountsFromWhenTheAnsweredRequestWasSent() {
    latency = () -> Duration.ofSeconds(20);
    loop.advance(Duration.ofMinutes(2));

    assertThat(session.sinceContact()).isGreaterThanOrEqualTo(Duration.ofSeconds(40));

    latency = () -> ONE_WAY;
    loop.advance(Duration.ofMinutes(2));

    assertThat(session.sinceContact()).isLessThan(FakeCluster.HEARTBEAT.multipliedBy(2));
  }

  @Test
  void anAttemptThatTheResourceManagerDisownsIsOverAtOnce() {
    cluster.refusal = ErrorCode.ATTEMPT_NOT_FOUND;
    loop.advance(A_WHILE);

    assertThat(endings).containsExactly("refused");
  }

  @Test
  void anAttemptThatIsCutOffGivesUpInTheEnd() {
    cluster.refusal = ErrorCode.UNAVAILABLE;
    loop.advance(Duration.ofMinutes(14));
    assertThat(endings).isEmpty();

    loop.advance(Duration.ofMinutes(2));
    assertThat(endings).singleElement().asString().contains("cannot be reached");
  }

  @Test
  void finishingRegistersAgainIfItMust() {
    cluster.restart();
    session.finish(FinalStatus.FINAL_SUCCEEDED, "done", () -> endings.add("stored"));
    loop.advance(A_WHILE);

    assertThat(endings).containsExactly("stored");
    assertThat(cluster.finished.getDiagnostics()).isEqualTo("done");
  }

  @Test
  void twentyMegabytesOfErrorTextAreCutToWhatARequestMayCarry() {
    String text = "cause " + "x".repeat(20 << 20) + " end";
    session.finish(FinalStatus.FINAL_FAILED, text, () -> endings.add("stored"));
    loop.advance(A_WHILE);

    assertThat(cluster.finished.getDiagnostics()).startsWith("cause ").endsWith(" end");
    assertThat(cluster.finished.getSerializedSize()).isLessThan(2 << 20);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
  void throughBreaksAndRestartsEveryAskIsMetOnceAndEveryGrantEndsOnce(long seed) {
    Random random = new Random(seed);
    latency = () -> Duration.ofMillis(random.nextInt(40));
    int total = 0;
    for (int step = 0; step < 2000; step++) {
      switch (random.nextInt(20)) {
        case 0 -> cluster.restart();
        case 1, 2 -> cluster.breakConnection();
        case 3, 4, 5, 6 -> {
          total = Math.max(grants.size(), total + random.nextInt(7) - 2);
          ask(total - grants.size());
        }
        case 7, 8 ->
            grants.stream()
                .skip(random.nextInt(total + 1))
                .findFirst()
                .ifPresent(grant -> session.release(idOf(grant)));
        case 9, 10 ->
            cluster.live.stream().findFirst().ifPresent(id -> cluster.exit(id, ExitReason.EXITED));
        default -> cluster.offer(random.nextInt(3));
      }
      loop.advance(Duration.ofMillis(random.nextInt(150)));
      assertThat(grants.size()).isLessThanOrEqualTo(total);
    }
    offerAll();
    assertThat(grants).hasSize(total);

    grants.forEach(grant -> session.release(idOf(grant)));
    loop.advance(A_WHILE);
    assertThat(cluster.live).isEmpty();
    assertThat(exits.stream().map(exit -> ContainerId.from(exit.getContainer())).sorted())
        .containsExactlyElementsOf(grants.stream().map(NegotiatorTest::idOf).sorted().toList());
  }

  private void ask(int count) {
    session.ask(Ask.newBuilder().setCount(count).build());
  }

  private void offerAll() {
    loop.advance(A_WHILE);
    cluster.offer(Integer.MAX_VALUE);
    loop.advance(A_WHILE);
  }

  private void launchOne() {
    ask(1);
    offerAll();
    session.launch(grants.get(0), LaunchSpec.getDefaultInstance());
    loop.advance(A_WHILE);
  }

  private static ContainerId idOf(Grant grant) {
    return ContainerId.from(grant.getContainer());
  }
}
