package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.TemporaryAccount;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import io.weft.system.kerberos.driver.RepeatingDriver;
import io.weft.system.yarn.SparkJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What goes on once the tokens that an application was submitted with have died. */
@Tag("kerberos-long")
class TokenLifetimeTest {
  private static final int MAPS = 9;
  private static final int SECONDS_FOR_A_MAP = 20;

  @Test
  @Timeout(value = 12, unit = TimeUnit.MINUTES)
  void jobsOutliveTheirTokensThroughAFailoverAndANodesRestart() throws IOException {
    try (KerberizedSite site = new KerberizedSite(TokenLives.SHORT);
        SecuredHdfs second =
            new SecuredHdfs(site.realm(), TokenLives.SHORT, List.of("/tmp:hdfs:1777"));
        KerberizedCluster cluster =
            new KerberizedCluster(
                site, 2, Map.of("yarn.resourcemanager.proxy-user-privileges.enabled", "true"))) {
      TemporaryAccount ann = site.ann();
      Path marks = Files.createDirectory(cluster.folderOf(ann).resolve("marks"));
      Files.setAttribute(marks, "unix:mode", 0777);

      RunningCommand job = startJob(cluster, second, marks);
      RunningCommand command = startCommand(cluster, second);
      awaitMaps(2, marks, job);
      cluster.resourceManager(0).kill();
      awaitMaps(5, marks, job);
      cluster.node().close();
      cluster.startNode();

      Outcome finished = job.awaitExit(Duration.ofMinutes(5)).succeeded();
      assertThat(finished.counter("Launched map tasks")).isEqualTo(MAPS);
      // The last map's copy is recent, so the NameNode would call it expired if it still knew it.
      Patience.await()
          .untilAsserted(
              () ->
                  assertThat(listWith(marks.resolve("tokens"), cluster).stderr())
                      .contains("can't be found in cache"));
      command.awaitExit(Duration.ofMinutes(2)).succeeded();

      assertThat(second.fs("-cat", "/tmp/output/part-00000").succeeded().stdout().lines())
          .hasSize(MAPS);
      assertThat(second.fs("-stat", "%u", "/tmp/output", "/tmp/member-*").stdout().lines())
          .containsExactly(ann.name(), ann.name(), ann.name());
      for (RunningCommand client : List.of(job, command)) {
        ApplicationId id = client.awaitApplication();
        Patience.await()
            .untilAsserted(
                () -> site.hdfs().fs("-ls", "/weft/*/users/*/logs/" + id + "/*.logs").succeeded());
        assertThat(cluster.as(ann, "logs", "-applicationId", id).succeeded().stdout())
            .contains("at work");
      }
      assertThat(site.hdfs().fs("-ls", "/weft/*/users/*/staging").succeeded().stdout()).isEmpty();
      assertLogsAndHistoryExpire(cluster);
    }
  }

  /** The ResourceManager is no proxy user, so only Spark can get new tokens. */
  @Test
  @Timeout(value = 8, unit = TimeUnit.MINUTES)
  void sparkWithAKeytabOutlivesTheTokensThatItWasSubmittedWith() throws IOException {
    try (KerberizedSite site = new KerberizedSite(TokenLives.SHORT);
        KerberizedCluster cluster =
            new KerberizedCluster(site, 1, Map.of("weft.bridge.enabled", "true"))) {
      TemporaryAccount ann = site.ann();
      SparkJob job = cluster.spark(ann);
      job.submit(
          "cluster",
          Map.of(
              "spark.kerberos.principal",
              ann.name() + "@" + Realm.NAME,
              "spark.kerberos.keytab",
              cluster.folderOf(ann).resolve("keytab").toString()));
      ProcessHandle executor = job.awaitExecutors(1).get(0);
      cluster
          .resourceManager(0)
          .awaitOutput("has ended, and the ResourceManager cannot replace it");
      executor.destroyForcibly();
      executor.onExit().join();

      job.release();

      job.command().awaitExit().succeeded();
      assertThat(cluster.as(ann, "fs", "-cat", "sums/part*").succeeded().stdout().lines())
          .containsExactlyInAnyOrderElementsOf(SparkJob.SUMS);
      assertThat(cluster.as(ann, "logs", "-applicationId", job.id()).succeeded().stdout())
          .contains("Updating delegation tokens");
    }
  }

  @Test
  @Timeout(value = 5, unit = TimeUnit.MINUTES)
  void aDriverRunsAJobAgainAndItsFilesExpireThoughTheResourceManagerIsNoProxyUser() {
    try (KerberizedSite site = new KerberizedSite(TokenLives.HADOOPS);
        KerberizedCluster cluster = new KerberizedCluster(site, 1, Map.of())) {
      Workspace workspace = cluster.workspace();
      Path input = workspace.write(workspace.newPath("input"), "words\n");
      Path cue = workspace.newPath("cue");
      Path jar = JobJar.build(workspace, RepeatingDriver.class);
      RunningCommand driver =
          cluster.start(site.ann(), cluster.command("jar", jar, input.toUri(), cue));
      cluster.awaitCancellation(driver.awaitApplication());

      workspace.write(cue, "");

      cluster.awaitCancellation(
          ApplicationId.parse(driver.awaitExit().succeeded().stdout().strip()));
      assertLogsAndHistoryExpire(cluster);
    }
  }

  /** For a cluster whose applications' tokens have all gone. */
  private static void assertLogsAndHistoryExpire(KerberizedCluster cluster) {
    Supplier<String> files =
        () -> cluster.site().hdfs().fs("-ls", "-R", cluster.folder()).succeeded().stdout();
    assertThat(files.get()).contains("/logs/application_", "/history/job_");

    cluster.node().close();
    cluster.startNode(
        "-Dyarn.log-aggregation.retain-seconds=1",
        "-Dyarn.log-aggregation.retain-check-interval-seconds=1",
        "-Dmapreduce.jobhistory.max-age-ms=1000");

    Patience.await()
        .untilAsserted(
            () -> assertThat(files.get()).doesNotContain("/logs/application_", "/history/job_"));
  }

  /**
   * One map after another reads from one HDFS. The reducer writes to the other, as a nameservice
   * that only the job defines.
   */
  private static RunningCommand startJob(
      KerberizedCluster cluster, SecuredHdfs second, Path marks) {
    TemporaryAccount ann = cluster.site().ann();
    Path input = cluster.workspace().newPath("input");
    IntStream.range(0, MAPS)
        .forEach(i -> cluster.workspace().write(input.resolve("" + i), i + "\n"));
    cluster.as(ann, "fs", "-put", input, "input").succeeded();
    Path mapper =
        cluster
            .workspace()
            .write(
                cluster.workspace().newPath("mapper"),
                """
                echo at work >&2
                sleep %2$d
                cp "$HADOOP_TOKEN_FILE_LOCATION" %1$s/tokens
                touch %1$s/map-$mapreduce_task_partition
                cat
                """
                    .formatted(marks, SECONDS_FOR_A_MAP));
    return cluster.start(
        ann,
        cluster.command(
            "streaming",
            "-Dmapreduce.job.ubertask.enable=false",
            "-Dmapreduce.job.running.map.limit=1",
            "-Dmapreduce.map.speculative=false",
            "-Dmapreduce.job.reduce.slowstart.completedmaps=1",
            "-Dyarn.app.mapreduce.am.resource.mb=768",
            "-Ddfs.nameservices=far",
            "-Ddfs.ha.namenodes.far=nn1",
            "-Ddfs.namenode.rpc-address.far.nn1=" + second.uri().getAuthority(),
            "-Ddfs.client.failover.proxy.provider.far=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
            "-Dmapreduce.job.send-token-conf=^dfs\\.(nameservices|.*\\.far.*)$",
            "-input",
            "input",
            "-output",
            "hdfs://far/tmp/output",
            "-mapper",
            "sh " + mapper,
            "-reducer",
            "cat"));
  }

  /**
   * Each member outlives the tokens that it starts with. The second also fetches its script late.
   */
  private static RunningCommand startCommand(KerberizedCluster cluster, SecuredHdfs second) {
    Path script =
        cluster
            .workspace()
            .write(
                cluster.workspace().newPath("script"),
                "echo at work; sleep 80; %s fs -put script %s/tmp/member-$WEFT_INDEX\n"
                    .formatted(cluster.site().weft().resolve("bin/weft"), second.uri()));
    return cluster.start(
        cluster.site().ann(),
        cluster.command(
            "run",
            "-n2",
            "--max-parallel=1",
            "--file-system",
            second.uri(),
            "-f",
            script + "#script",
            "sh",
            "script"));
  }

  private static void awaitMaps(int count, Path marks, RunningCommand job) {
    Patience.await().until(() -> marks.toFile().list().length > count || !job.handle().isAlive());
    assertThat(job.handle().isAlive()).as(job::output).isTrue();
  }

  /** As a process that has the tokens and no ticket. */
  private static Outcome listWith(Path tokens, KerberizedCluster cluster) {
    ProcessBuilder command = cluster.command("fs", "-ls", "/");
    command.environment().put("HADOOP_TOKEN_FILE_LOCATION", tokens.toString());
    return cluster.workspace().start(command).awaitExit();
  }
}
