package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.proto.AllocateResponse;
import io.weft.proto.Ask;
import io.weft.proto.ErrorCode;
import io.weft.proto.RefusedAsk;
import io.weft.proto.Submission;
import io.weft.rm.scheduler.SchedulerKeys;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What one user, or one ApplicationMaster, can make the ResourceManager hold. */
class MemoryBoundsTest {
  private final Scenario scenario =
      new Scenario(
          Scenario.queues("maximum-am-resource-percent=1")
              .with(Map.of(SchedulerKeys.MAX_LIVE_APPLICATIONS_PER_USER.name(), "3")));

  @BeforeEach
  void addNode() {
    scenario.addNode(8);
  }

  @Test
  void aUserAtTheLimitOfApplicationsIsRefusedUntilOneEndsAndOthersAreNot() {
    List<ApplicationId> live =
        Stream.generate(() -> scenario.submit(scenario.submission())).limit(3).toList();
    Submission.Builder fourth = scenario.submission();

    assertRefused(
        ErrorCode.INVALID_REQUEST,
        () -> scenario.submit(fourth),
        "ada has 3 live applications",
        SchedulerKeys.MAX_LIVE_APPLICATIONS_PER_USER.name());
    scenario.submit(STRANGER, scenario.submission(STRANGER));
    scenario.await(scenario.kill(OWNER, live.get(0)));
    scenario.submit(fourth);
  }

  @Test
  void tooManyHostsAreRefusedIfStrictAndOtherwiseIgnored() {
    Scenario.Master master = scenario.run(scenario.submission());
    Ask.Builder ask = Scenario.ask(1);
    names(200_000).forEach(host -> ask.putHosts(host, 1));

    master.send(master.request().addAsks(ask.setStrictLocality(true)));
    assertThat(refusals(master)).singleElement().asString().contains("may have 200000");

    master.send(master.request().addAsks(ask.setStrictLocality(false)));
    assertThat(master.grants()).hasSize(1);
  }

  @Test
  void longNamesAreRefused() {
    Scenario.Master master = scenario.run(scenario.submission());
    String name = "h".repeat(262);

    master.send(
        master
            .request()
            .addAsks(Scenario.ask(1).setRequestId(1).putHosts(name, 1))
            .addAsks(Scenario.ask(1).setRequestId(2).putRacks(name, 1))
            .addAsks(Scenario.ask(1).setRequestId(3).setLabel(name)));
    assertThat(refusals(master)).hasSize(3).allMatch(reason -> reason.contains("261 characters"));
    assertRefused(
        ErrorCode.INVALID_REQUEST,
        () -> master.send(master.request().addBlacklistAdditions(name)),
        "261 characters");
  }

  @Test
  void aUsersApplicationsShareOneBoundWhichTheyFreeAsTheyEnd() {
    List<String> hosts = names(190_000);
    List<Scenario.Master> masters =
        Stream.generate(() -> scenario.run(scenario.submission())).limit(3).toList();
    blacklist(masters.get(0), hosts);
    blacklist(masters.get(1), hosts);

    assertRefused(ErrorCode.INVALID_REQUEST, () -> blacklist(masters.get(2), hosts), "500000");
    blacklist(scenario.register(scenario.submit(STRANGER, scenario.submission(STRANGER))), hosts);
    scenario.await(scenario.kill(OWNER, masters.get(0).application));
    blacklist(masters.get(2), hosts);
  }

  private static void blacklist(Scenario.Master master, List<String> hosts) {
    master.send(master.request().addAllBlacklistAdditions(hosts));
  }

  private static List<String> refusals(Scenario.Master master) {
    return master.all(AllocateResponse::getRefusedList).stream()
        .map(RefusedAsk::getReason)
        .toList();
  }

  private static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(number -> "elsewhere" + number).toList();
  }
}
