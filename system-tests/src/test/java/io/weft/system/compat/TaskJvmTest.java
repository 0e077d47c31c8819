package io.weft.system.compat;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job finds in its JVM what it found on Apache Hadoop, where record-on-yarn ran it. */
class TaskJvmTest {
  private static final Path SOURCES =
      Distribution.CHECKOUT.resolve("system-tests/src/test/jvm-probe");
  private static final String OWN_JVMS = "JVM of its own";

  private static TestCluster cluster;
  private static Workspace workspace;
  private static Path probe;

  @BeforeAll
  static void start() {
    cluster =
        TestCluster.start(
            1,
            Map.of("probe.yarn", "yarn", "yarn.nodemanager.admin-env.PROBE_ADMIN", "admin"),
            site -> {
              site.configure(
                  "core-site.xml",
                  Map.of("probe.core", "core", "fs.defaultFS", "file://localhost/"));
              site.configure(
                  "mapred-site.xml",
                  Map.of("probe.mapred", "mapred", "mapreduce.jvm.add-opens-as-default", "true"));
            });
    workspace = cluster.workspace();
    probe = workspace.newPath("probe");
    workspace
        .start(
            new ProcessBuilder(
                SOURCES.resolve("build").toString(),
                Distribution.ROOT + "/lib/shared/*:" + Distribution.ROOT + "/lib/borrowed/*",
                probe.toString()))
        .awaitExit()
        .succeeded();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tasksThatShareAWorkerOrTheMasterCannotTell(boolean insideMaster) throws IOException {
    Outcome job =
        run(
            "Everyday",
            "-Dmapreduce.job.ubertask.enable=" + insideMaster,
            "-Dmapreduce.job.running.map.limit=1");

    assertThat(job.stderr()).doesNotContain(OWN_JVMS);
  }

  @Test
  void tasksThatCouldTellGetTheirOwnJvmsFromTheStart() throws IOException {
    Outcome job = run("Inquisitive");

    assertThat(job.stderr()).contains(OWN_JVMS, "probe.Inquisitive uses");
    assertThat(job.counter("Launched map tasks")).isEqualTo(3);
  }

  private static Outcome run(String mapper, String... options) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of("jar", "probe.jar"));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of("-files", "cached.txt", "-archives", "bundle.zip#bundle"));
    arguments.addAll(List.of("-libjars", "libjars.jar", mapper, workspace.newPath("job")));
    Outcome job =
        workspace
            .start(workspace.command(arguments.toArray()).directory(probe.toFile()))
            .awaitExit()
            .succeeded();
    assertThat(job.stdout().lines())
        .containsExactlyElementsOf(Files.readAllLines(SOURCES.resolve(mapper + ".yarn.txt")));
    return job;
  }
}
