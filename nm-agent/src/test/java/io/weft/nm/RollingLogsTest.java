package io.weft.nm;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import io.weft.common.containers.RolledLog;
import io.weft.common.ids.ContainerId;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.nm.system.Folders;
import io.weft.proto.LogFile;
import io.weft.proto.LogPatterns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RollingLogsTest extends OnANode {
  private static final String KEYS = "yarn.nodemanager.log-aggregation.";
  private static final Map<String, String> ROLLING =
      Map.of(
          KEYS + "roll-monitoring-interval-seconds", "1",
          KEYS + "roll-monitoring-interval-seconds.min", "1");

  @Test
  void aFileThatIsWrittenAgainAndAgainIsKeptWholeThroughAFailedUploadAndARestart()
      throws IOException {
    TestContainer container =
        run(
            start(ROLLING),
            LogPatterns.newBuilder().setRolledInclude("app|std").setRolledExclude("skip$"),
            "cd $LOG_DIRS; exec 3>app.open; echo early >&3; echo >app.skip; echo ready; sleep 600");
    container.firstLine();
    Path obstacle = Files.createFile(file("cluster/users/" + container.application().user()));
    write(container, "app.log", "one\n");
    Rig.await().until(() -> !Files.exists(folder(container).resolve("app.log")));
    write(container, "app.log", "two\n");
    LogFile listed = named(container, "app.log").get(1);

    rig.restartNode(ROLLING);
    Rig.await(rig.node().ready());
    TestContainer again = new TestContainer(container.id(), rig.reconnect(container.application()));
    assertThat(contents(again, "app.log")).containsExactly("one\n", "two\n");
    Files.delete(obstacle);
    Rig.await()
        .untilAsserted(
            () ->
                assertThat(folder(again).toFile().list())
                    .containsExactlyInAnyOrder("stdout", "stderr", "app.open", "app.skip"));
    write(again, "app.log", "three\n");

    assertThat(read(again, listed)).isEqualTo("two\n");
    assertThat(contents(again, "app.log")).containsExactly("one\n", "two\n", "three\n");
    again.application().finish();
    Rig.await().until(() -> !Files.exists(folder(again).getParent()));
    assertThat(contents(again, "app.log")).containsExactly("one\n", "two\n", "three\n");
    assertThat(contents(again, "app.open")).containsExactly("early\n");
  }

  @Test
  void theLogsOfEndedContainersRollTooAndOnlyTheLatestArchivesAreKeptUntilTheyExpire()
      throws IOException {
    Map<String, String> settings = new HashMap<>(ROLLING);
    settings.put(KEYS + "num-log-files-per-app", "2");
    settings.put("yarn.log-aggregation.retain-check-interval-seconds", "1");
    TestApplication application = start(settings);
    LogPatterns.Builder patterns = LogPatterns.newBuilder().setRolledInclude("app");
    for (String word : List.of("one", "two", "three")) {
      TestContainer container = run(application, patterns, "echo " + word);
      container.exit();
      Rig.await().until(() -> !Files.exists(folder(container)));
      assertThat(container.read(container.request("stdout").setFollow(true)))
          .isEqualTo(word + "\n");
    }
    Path archives = file("cluster/users/" + application.user() + "/logs/" + application.id());
    assertThat(stdouts(application)).containsExactly("two\n", "three\n");

    Sources.run(archives, "touch -d '8 days ago' " + Folders.children(archives).get(0));

    Rig.await().until(() -> Folders.children(archives).size() == 1);
    assertThat(stdouts(application)).containsExactly("three\n");
  }

  @Test
  void patternsChooseWhatIsAggregatedAtTheEndAndOneThatNeverEndsChoosesAll() {
    rig.startNode(Map.of());
    String command = "cd $LOG_DIRS; touch a.log b.log c.tmp";
    TestContainer chosen =
        run(
            rig.application(),
            LogPatterns.newBuilder().setInclude("log|err").setExclude("^(?!a|std)"),
            command);
    // It tries 2^60 ways without reading a character.
    TestContainer endless =
        run(
            rig.application(),
            LogPatterns.newBuilder().setInclude("(|)".repeat(60) + "(?!)"),
            command);

    for (TestContainer container : List.of(chosen, endless)) {
      container.exit();
      container.application().finish();
      Rig.await().until(() -> !Files.exists(folder(container)));
    }

    assertThat(list(chosen.application()))
        .extracting(LogFile::getName)
        .containsExactly("a.log", "stderr");
    assertThat(list(endless.application())).hasSize(5);
  }

  private static TestContainer run(
      TestApplication application, LogPatterns.Builder patterns, String command) {
    return application.start(
        application.grant(TestApplication.USUAL).setLogPatterns(patterns).build(),
        TestApplication.shell(command));
  }

  private void write(TestContainer container, String name, String text) throws IOException {
    Files.writeString(folder(container).resolve(name), text);
  }

  /** A log that is being uploaded is listed twice. */
  private static List<LogFile> list(TestApplication application) {
    return Streams.stream(application.logs().listLogs(application.id().toProto()))
        .flatMap(page -> page.getFilesList().stream())
        .map(log -> log.toBuilder().clearOrigin().build())
        .distinct()
        .toList();
  }

  /** Oldest first. */
  private static List<LogFile> named(TestContainer container, String name) {
    return list(container.application()).stream()
        .filter(log -> RolledLog.plainName(log.getName()).equals(name))
        .sorted(Comparator.comparingLong(log -> RolledLog.order(log.getName())))
        .toList();
  }

  private static List<String> contents(TestContainer container, String name) {
    return named(container, name).stream().map(log -> read(container, log)).toList();
  }

  private static List<String> stdouts(TestApplication application) {
    return list(application).stream()
        .filter(log -> log.getName().equals("stdout"))
        .map(
            log ->
                new TestContainer(ContainerId.from(log.getContainer()), application).log("stdout"))
        .toList();
  }

  private static String read(TestContainer container, LogFile log) {
    return container.read(
        log.hasAfterRollMs()
            ? container.request(log.getName()).setAfterRollMs(log.getAfterRollMs())
            : container.request(log.getName()));
  }

  private Path folder(TestContainer container) {
    return rig.home()
        .logs()
        .resolve("nodemanager-1/" + container.id().application() + "/" + container.id());
  }
}
