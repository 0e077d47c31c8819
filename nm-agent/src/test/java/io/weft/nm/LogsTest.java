package io.weft.nm;

import static io.weft.nm.rig.Checks.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Streams;
import io.weft.common.errors.WeftException;
import io.weft.common.resources.Sizes;
import io.weft.common.testing.Prerequisites;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.LogChunk;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LogsTest extends OnANode {
  private static final String MARK = "[weft: this log was cut here";

  @Test
  void aFollowerSeesOutputAsItIsWrittenAndEndsWithTheContainer() throws IOException {
    Sources.run(rig.folder(), "mkfifo one two");
    TestApplication application = start();
    TestContainer container =
        application.start(
            "for word in one two; do read -r <%s/$word; echo $word >>$LOG_DIRS/late; done; sleep 600"
                .formatted(rig.folder()));
    Iterator<LogChunk> chunks =
        application.logs().readLog(container.request("late").setFollow(true).build());

    assertThat(chunks.next().getData().isEmpty()).isTrue();
    Files.writeString(file("one"), "\n");
    assertThat(chunks.next().getData().toStringUtf8()).isEqualTo("one\n");
    Files.writeString(file("two"), "\n");
    assertThat(chunks.next().getData().toStringUtf8()).isEqualTo("two\n");
    container.stop();
    assertThat(chunks.hasNext()).isFalse();
    assertThat(container.read(container.request("late").setOffset(-4))).isEqualTo("two\n");
  }

  @Test
  void whoeverSubmitsAForgottenIdAgainGetsNoneOfItsLogs() {
    TestApplication first = start(Map.of("weft.nodemanager.share-account", "true"));
    TestContainer written = first.start("echo private");
    assertThat(written.output()).isEqualTo("private\n");
    TestApplication second =
        new TestApplication(first.id(), "another", first.resourceManager(), first.channel());

    assertThat(second.start("true").exit().getDiagnostics()).contains("another user's logs");
    assertThatThrownBy(() -> second.logs().listLogs(first.id().toProto()).next())
        .hasMessageContaining("another user's");
    assertThatThrownBy(() -> new TestContainer(written.id(), second).log("stdout"))
        .hasMessageContaining("another user's");
  }

  @Test
  void aFloodIsCutAndMarkedAndSparesTheOtherLog() {
    TestContainer container =
        start(Map.of("weft.nodemanager.container.max-log-mb", "1"))
            .start("seq 3000000; echo crashed; echo still here >&2");

    String followed = container.read(container.request("stdout").setFollow(true));
    String kept = container.output();

    assertThat(kept.length()).isBetween(700_000, (int) Sizes.MEBIBYTE);
    assertThat(followed.length()).isLessThan(2 * (int) Sizes.MEBIBYTE);
    for (String log : List.of(kept, followed)) {
      assertThat(log).startsWith("1\n2\n").contains(MARK).endsWith("\n3000000\ncrashed\n");
    }
    assertThat(container.log("stderr")).isEqualTo("still here\n");
  }

  @Test
  void aLogWhoseWriterDoesNotAppendKeepsItsEndThroughSeveralCuts() {
    TestContainer container =
        start(Map.of("weft.nodemanager.container.max-log-mb", "1"))
            .start(
                """
                cd $LOG_DIRS; exec >own
                await_cut() { while [ $(stat -c %s own) -gt 1000000 ]; do sleep 0.02; done; }
                seq 500000; await_cut; echo last words; await_cut; echo crashed
                """);
    container.output();

    assertThat(container.log("own"))
        .startsWith("1\n2\n")
        .contains(MARK, "last words\n")
        .endsWith("crashed\n")
        .doesNotContain("\0");
  }

  @Test
  void aListOfLogsThatFillsManyMessagesIsServedFromTheNodeAndFromTheArchive() {
    TestApplication application = start();
    String folder = ("d".repeat(250) + "/").repeat(12);
    TestContainer container =
        application.start(
            "mkdir -p $LOG_DIRS/%1$s; cd $LOG_DIRS/%1$s; for n in {1..3000}; do echo $n >$n; done"
                .formatted(folder));
    container.output();
    assertThat(names(application)).hasSize(3002);

    application.finish();
    Rig.await().untilAsserted(() -> assertThat(local(application)).doesNotExist());

    assertThat(Set.copyOf(names(application))).hasSize(3002);
    assertThat(container.log(folder + "999") + container.log(folder + "1")).isEqualTo("999\n1\n");
  }

  @Test
  void aUsersOldestLogsMakeRoomAndThoseThatCanNeverFitStayOnTheNode() throws IOException {
    // With this other user, each has 1 MiB.
    Files.createDirectory(file("cluster/users/ada"));
    rig.startNode(Map.of("weft.log-aggregation.max-total-mb", "2"));
    TestApplication huge = finished("head -c 1100K /dev/zero");
    List<TestApplication> small = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      TestApplication application = finished("head -c 400K /dev/zero");
      Rig.await().untilAsserted(() -> assertThat(local(application)).doesNotExist());
      small.add(application);
    }

    assertThat(small.stream().map(this::archives).map(Files::exists))
        .containsExactly(false, true, true);
    assertThat(archives(huge)).doesNotExist();
    assertThat(names(huge)).containsExactly("stderr", "stdout");
  }

  @Test
  void logsThatStayOnTheNodeAreBoundedAtTheCostOfWhoeverKeepsTheMost() {
    rig.startNode(
        Map.of(
            "weft.nodemanager.share-account", "true",
            "yarn.log-aggregation-enable", "false",
            "weft.nodemanager.log.max-kept-mb", "1"));
    TestApplication modest = rig.application("ada");
    modest.start("echo out").output();
    modest.finish();
    TestApplication older = finished("head -c 600K /dev/zero");
    TestApplication newer = finished("head -c 600K /dev/zero");

    Rig.await().untilAsserted(() -> assertThat(local(older)).doesNotExist());
    assertThat(local(newer)).exists();
    assertThat(local(modest)).exists();
  }

  @Test
  void manyFilesAndThoseInSubfoldersAreCappedAndAggregated() {
    TestApplication application = start(Map.of("weft.nodemanager.container.max-log-mb", "1"));
    TestContainer container =
        application.start(
            "cd $LOG_DIRS; mkdir -p a/b; head -c 3M /dev/zero >a/b/flood;"
                + " for n in {1..1200}; do echo $n >$n; done");
    container.output();

    application.finish();

    Rig.await().untilAsserted(() -> assertThat(local(application)).doesNotExist());
    assertThat(names(application)).hasSize(1203);
    assertThat(container.log("a/b/flood")).hasSizeLessThan(1_100_000).contains(MARK);
  }

  @Test
  void aContainerWhoseLogsCannotAllBeKeptIsKilledAndTold() {
    TestContainer container =
        start().start("mkdir -p $LOG_DIRS/" + "deep/".repeat(20) + "; sleep 600");

    assertThat(container.exit().getReason()).isEqualTo(ExitReason.DISK_LIMIT);
    assertThat(container.exit().getDiagnostics()).contains("16 levels");
    assertThat(container.log("stderr")).containsOnlyOnce("are not kept");
  }

  @Test
  void theExitSaysThatALogFolderVanished() {
    ContainerExit exit = start().start("rm -r $LOG_DIRS; echo lost").exit();

    assertThat(exit.getOutputLost()).isTrue();
    assertThat(exit.getDiagnostics()).contains("was removed");
  }

  @Test
  void logsAreCappedAndKeptWhateverTheirModesAndNames() {
    TestApplication application = start(Map.of("weft.nodemanager.container.max-log-mb", "1"));
    TestContainer container =
        application.start(
"""
cd $LOG_DIRS; mkdir shut $'\\xff %'
for log in hidden fixed shut/in $'caf\\xe9' $'\\xff %/in'; do seq 300000 >"$log"; done
chmod 200 hidden; chmod 400 fixed; chmod 0 shut .
""");
    container.output();
    application.finish();
    Rig.await().untilAsserted(() -> assertThat(local(application)).doesNotExist());

    assertThat(names(application)).hasSize(7).contains("hidden", "shut/in", "caf\uFFFDE9");
    assertThat(names(application))
        .filteredOn(name -> !name.startsWith("std"))
        .allSatisfy(
            name ->
                assertThat(container.log(name))
                    .hasSizeLessThan(1 << 20)
                    .contains(MARK)
                    .endsWith("\n300000\n"));
    assertThat(container.log("stderr")).isEmpty();
  }

  @Test
  void anotherAccountsFileIsNoLogAndIsNamedInStderr() {
    Prerequisites.requireRoot();
    TestApplication application = start();
    TestContainer container = application.start("cd $LOG_DIRS; echo a >given; chown daemon given");
    container.output();

    assertThat(names(application)).containsExactly("stderr", "stdout");
    assertThat(container.log("stderr")).containsOnlyOnce("are not kept, since 'given'");
  }

  @Test
  void onlyRegularFilesInTheApplicationsOwnFoldersAreServed() throws IOException {
    Files.writeString(file("secret"), "hush");
    TestApplication application = start();
    TestContainer container =
        application.start(
            "cd $LOG_DIRS; ln -s %s link; ln -s %s door; mkfifo pipe"
                .formatted(file("secret"), rig.folder()));
    container.output();

    for (String name :
        List.of("link", "door/secret", "pipe", "../../../../../secret", file("secret") + "")) {
      assertThat(refusal(() -> container.log(name)).code())
          .as(name)
          .isEqualTo(ErrorCode.ACCESS_DENIED);
    }
    assertThat(names(application)).containsExactly("stderr", "stdout");
    assertThat(refusal(() -> new TestContainer(container.id(), rig.application()).log("stdout")))
        .hasMessageContaining("not for " + application.id());
  }

  @Test
  void logsStayOnTheNodeUntilTheClustersFolderHasThemEvenAcrossARestart() throws IOException {
    TestApplication application = start();
    TestContainer container = application.start("echo out; echo err >&2");
    container.output();
    Path obstacle = Files.createFile(file("cluster/users/" + application.user()));

    application.finish();
    Rig.await().until(() -> rig.localFiles("applications").isEmpty());
    rig.restartNode(Map.of());
    Rig.await(rig.node().ready());
    application.finish();
    TestContainer again = new TestContainer(container.id(), rig.reconnect(application));
    assertThat(again.log("stdout")).isEqualTo("out\n");
    assertThat(local(application)).exists();

    Files.delete(obstacle);
    Rig.await().untilAsserted(() -> assertThat(local(application)).doesNotExist());
    assertThat(archives(application)).isNotEmptyDirectory();
    assertThat(names(again.application())).containsExactly("stderr", "stdout");
    assertThat(again.log("stdout")).isEqualTo("out\n");
    assertThat(again.read(again.request("stderr").setFollow(true))).isEqualTo("err\n");
  }

  @Test
  void logsAreAggregatedThroughHadoopsFileSystemsToo() {
    rig.resourceManager().presentClusterDirAs("viewfs://logs/weft");
    TestApplication application =
        start(Map.of("fs.viewfs.mounttable.logs.link./weft", file("cluster").toUri().toString()));
    TestContainer container = application.start("echo out; echo err >&2");
    container.output();

    application.finish();

    Rig.await().untilAsserted(() -> assertThat(local(application)).doesNotExist());
    assertThat(container.log("stdout") + container.log("stderr")).isEqualTo("out\nerr\n");
  }

  @Test
  void logsAreNotHandedToSomeoneWhoHasTakenTheUsersFolder() throws IOException {
    Prerequisites.requireRoot();
    TestApplication application = start();
    Sources.run(file("cluster/users"), "mkdir -m 777 root; chown daemon root");
    application.start("echo out").output();

    rig.stopNode();

    assertThat(file("cluster/users/root")).isEmptyDirectory();
    assertThat(local(application)).isNotEmptyDirectory();
  }

  @Test
  void aDismissedNodeHandsInTheLogsOfApplicationsThatStillRun() {
    TestApplication application = start();
    application.start("echo out").output();

    rig.resourceManager().breakStream(new WeftException(ErrorCode.ACCESS_DENIED, "Drained."));

    refusal(() -> Rig.await(rig.node().stopped()));
    assertThat(archives(application)).isNotEmptyDirectory();
  }

  @Test
  void aggregatedLogsExpireAndYoungerOnesStay() throws IOException {
    TestApplication old = start(Map.of("yarn.log-aggregation.retain-check-interval-seconds", "1"));
    TestApplication young = rig.application();
    for (TestApplication application : List.of(old, young)) {
      application.start("echo out").output();
      application.finish();
      Rig.await().untilAsserted(() -> assertThat(local(application)).doesNotExist());
    }

    Sources.run(archives(old), "touch -d '8 days ago' * .");

    Rig.await().untilAsserted(() -> assertThat(archives(old)).doesNotExist());
    assertThat(names(young)).isNotEmpty();
  }

  @Test
  void anIdleUsersLogsAndHistoryExpireOnANodeThatNeverRanTheirWork() throws IOException {
    String user = start(Map.of("yarn.log-aggregation.retain-check-interval-seconds", "1")).user();
    Path home = Files.createDirectories(file("cluster/users/" + user));

    Sources.run(
        home,
        "mkdir -p logs/application_1_0001 staging/job_1_0002"
            + " history/job_1_0001 history/job_1_0002 history/job_1_0003"
            + " && touch history/job_1_0003/master-1.journal"
            + " && touch -d '8 days ago' logs/* history/*");

    Rig.await()
        .untilAsserted(
            () -> {
              assertThat(home.resolve("logs")).isEmptyDirectory();
              assertThat(home.resolve("history").toFile().list())
                  .containsExactlyInAnyOrder("job_1_0002", "job_1_0003");
            });
  }

  @Test
  void withoutAggregationLogsStayOnTheNodeForTheirRetention() {
    TestApplication application = start(Map.of("yarn.log-aggregation-enable", "false"));
    application.start("echo out").output();
    application.finish();
    rig.stopNode();
    assertThat(local(application)).isNotEmptyDirectory();

    start(
        Map.of("yarn.log-aggregation-enable", "false", "yarn.nodemanager.log.retain-seconds", "0"));

    Rig.await().untilAsserted(() -> assertThat(local(application)).doesNotExist());
    assertThat(archives(application)).doesNotExist();
  }

  private TestApplication finished(String command) {
    TestApplication application = rig.application();
    application.start(command).output();
    application.finish();
    return application;
  }

  private static List<String> names(TestApplication application) {
    return Streams.stream(application.logs().listLogs(application.id().toProto()))
        .flatMap(page -> page.getFilesList().stream())
        .map(LogFile::getName)
        .toList();
  }

  private Path local(TestApplication application) {
    return rig.home().logs().resolve("nodemanager-1").resolve(application.id().toString());
  }

  private Path archives(TestApplication application) {
    return file("cluster/users/" + application.user() + "/logs/" + application.id());
  }
}
