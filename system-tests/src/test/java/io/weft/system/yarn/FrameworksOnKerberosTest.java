package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.TemporaryAccount;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Workspace;
import io.weft.system.kerberos.KerberizedCluster;
import io.weft.system.kerberos.KerberizedSite;
import io.weft.system.yarn.launcher.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Unmodified frameworks on a secured HDFS, whose clients have nothing but a ticket. */
@Tag("kerberos-long")
@Timeout(600)
class FrameworksOnKerberosTest {
  private static final Duration LONGEST_JOB = Duration.ofMinutes(5);

  private static KerberizedSite site;
  private static KerberizedCluster cluster;

  /** The frameworks' JVMs would read the machine's own krb5.conf. */
  private static String realmOption;

  @BeforeAll
  static void start() {
    site = KerberizedSite.shared();
    cluster = new KerberizedCluster(site, 1, Map.of("weft.bridge.enabled", "true"));
    realmOption = "-Djava.security.krb5.conf=" + site.realm().config();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void sparkWithProxyUserRunsAsThatUser() throws IOException {
    TemporaryAccount bob = site.bob();
    site.realm().add("gateway");
    // From here on the shell has no ticket but the gateway's.
    Files.write(
        cluster.folderOf(bob).resolve("tickets"),
        Files.readAllBytes(site.realm().kinit("gateway")));
    SparkJob job = cluster.spark(bob);
    job.addOptions("--proxy-user", bob.name());
    job.writeTo("proxied");

    job.submit("cluster", Map.of());

    assertThat(job.awaitExecutors(1).get(0).info().user()).hasValue(bob.name());
    job.release();
    assertThat(job.command().awaitExit().succeeded().stderr()).contains("user: " + bob.name());
    assertThat(outputOf(bob, "proxied").lines()).containsExactlyInAnyOrderElementsOf(SparkJob.SUMS);
    cluster.awaitCancellation(job.id());
  }

  @Test
  void tezTakesItsClientsTokenAndShuffles() throws IOException {
    Workspace workspace = cluster.workspace();
    YarnShell shell = shellWithTicketOf(site.ann());
    Path words = workspace.write(workspace.newPath("words"), "b a b\n");
    cluster.as(site.ann(), "fs", "-put", words, "tez-words").succeeded();
    String jvm = YarnShell.CONTAINER_JVM + " " + realmOption;
    Map<String, String> settings =
        Map.of(
            "tez.staging-dir", "tez-staging",
            "tez.am.launch.cmd-opts", jvm,
            "tez.task.launch.cmd-opts", jvm);

    Outcome outcome =
        Tez.orderedWordCount(shell, settings, Path.of("tez-words"), Path.of("tez-counts"))
            .awaitExit(LONGEST_JOB);

    outcome.succeeded();
    assertThat(outputOf(site.ann(), "tez-counts").lines())
        .containsExactlyInAnyOrder("a\t1", "b\t2");
  }

  @Test
  void hadoopsOwnMapReduceTakesItsClientsTokenAndShuffles() {
    Workspace workspace = cluster.workspace();
    Path words = workspace.write(workspace.newPath("words"), "b a b\n");
    String jvm = YarnShell.CONTAINER_JVM + " " + realmOption;
    String script =
        """
        hadoop jar "$1" wordcount -Dweft.mapreduce.engine=hadoop -Dmapreduce.jobhistory.address= \\
          -Dyarn.app.mapreduce.am.resource.mb=1024 "-Dyarn.app.mapreduce.am.command-opts=$2" \\
          -Dmapreduce.map.memory.mb=512 -Dmapreduce.reduce.memory.mb=512 \\
          "-Dmapred.child.java.opts=$2" "$3" counts
        """;

    Outcome outcome =
        shellWithTicketOf(site.ann()).run(script, site.examples(), jvm, words.toUri());

    assertThat(cluster.as(site.ann(), "logs", outcome.application()).succeeded().stdout())
        .contains("MRAppMaster", "YarnChild");
    assertThat(outcome.succeeded().stderr())
        .as("the counters, which only the master has")
        .contains("Shuffled Maps =1");
    assertThat(outputOf(site.ann(), "counts")).isEqualTo("a\t1\nb\t2\n");
  }

  @Test
  void aTaskSubmitsAJobWithNothingButItsOwnJobsTokens() throws IOException {
    Workspace workspace = cluster.workspace();
    TemporaryAccount ann = site.ann();
    Path input = workspace.write(workspace.newPath("line"), "hello\n");

    cluster
        .as(ann, "jar", JobJar.build(workspace, Launcher.class), input.toUri(), "flow")
        .succeeded();

    assertThat(outputOf(ann, "flow/launcher")).isEqualTo(ann.name() + "\tSUCCEEDED\n");
    assertThat(outputOf(ann, "flow/child")).isEqualTo("0\thello\n");
  }

  /** It stays in this account, which can read the tests' jars. */
  private static YarnShell shellWithTicketOf(TemporaryAccount user) {
    Workspace workspace = cluster.workspace();
    Map<String, String> variables =
        Map.of(
            "KRB5CCNAME", site.realm().kinit(user.name()).toString(),
            "WEFT_HOME", workspace.newPath("home").toString(),
            "JAVA_TOOL_OPTIONS", realmOption);
    return new YarnShell(
        workspace,
        site.weft().resolve("bin/weft"),
        workspace.root(),
        command -> {
          command.environment().putAll(variables);
          return workspace.start(command);
        });
  }

  private static String outputOf(TemporaryAccount owner, String folder) {
    String parts = "/user/%s/%s/part*".formatted(owner.name(), folder);
    assertThat(site.hdfs().fs("-stat", "%u", parts).succeeded().stdout().lines())
        .containsOnly(owner.name());
    return site.hdfs().fs("-cat", parts).succeeded().stdout();
  }
}
