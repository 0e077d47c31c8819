package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.TemporaryAccount;
import io.weft.mr.ids.HadoopIds;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The ResourceManager is no proxy user here, so it gets into logs and history by ACLs alone. */
@Tag("slow")
class JobTokensTest {
  private final KerberizedCluster cluster = KerberizedCluster.shared();
  private final KerberizedSite site = cluster.site();
  private final TemporaryAccount ann = site.ann();
  private final TemporaryAccount bob = site.bob();

  @Test
  void twoUsersRunJobsWithOnlyTheirTicketsAndNeitherCanReadTheOthers() {
    List<RunningCommand> running =
        List.of(mapReduce(ann), command(ann), mapReduce(bob), command(bob));
    List<Outcome> outcomes = running.stream().map(it -> it.awaitExit().succeeded()).toList();
    List<ApplicationId> ids = running.stream().map(RunningCommand::awaitApplication).toList();
    ids.forEach(this::awaitCancellation);

    assertThat(outcomes.get(1).stdout())
        .contains("HADOOP_TOKEN_FILE_LOCATION=")
        .doesNotContain("KRB5CCNAME");
    String files = site.hdfs().fs("-ls", "-R", "/user", "/weft/*/users").succeeded().stdout();
    for (int i = 0; i < ids.size(); i++) {
      String owner = (i < 2 ? ann : bob).name();
      String job = HadoopIds.of(ids.get(i)).toString();
      assertThat(files)
          .containsPattern(" %1$s .*/users/%1$s/logs/%2$s/.*logs".formatted(owner, ids.get(i)))
          .containsPattern(
              " %1$s .*/user/%1$s/%2$s".formatted(owner, i % 2 == 0 ? "words/part" : "note"))
          .doesNotContain("staging/" + ids.get(i), "staging/" + job);
    }

    assertThat(cluster.as(ann, "logs", "-applicationId", ids.get(1)).succeeded().stdout())
        .contains("a note of " + ann.name());
    cluster.as(bob, "logs", "-applicationId", ids.get(1)).refusedWith("may not read the logs");
    String home =
        "/weft/%s/users/%s".formatted(cluster.workspace().root().getFileName(), ann.name());
    Outcome prying =
        cluster.as(
            bob, "fs", "-ls", "/user/" + ann.name() + "/words", home + "/logs", home + "/history");
    assertThat(prying.failed().stderr().lines().filter(line -> line.contains("Permission denied")))
        .hasSize(3);
  }

  @Test
  void aTokenThatCannotBeRenewedIsRefusedAtSubmission() {
    Path input = cluster.workspace().write(cluster.workspace().newPath("input"), "words\n");

    Outcome refused =
        cluster.as(
            ann,
            "jar",
            site.examples(),
            "wordcount",
            "-Dyarn.resourcemanager.principal=" + bob.name(),
            input.toUri(),
            "never");

    refused.refusedWith(
        "cannot renew the application's HDFS_DELEGATION_TOKEN",
        "non-matching renewer",
        "whose renewer is rm/localhost@");
  }

  private RunningCommand mapReduce(TemporaryAccount user) {
    Path input = cluster.workspace().write(cluster.workspace().newPath("input"), "some words\n");
    return cluster.start(
        user,
        cluster.command(
            "jar",
            site.examples(),
            "wordcount",
            "-Dyarn.app.mapreduce.am.resource.mb=512",
            input.toUri(),
            "words"));
  }

  /** Its script is staged on the secured HDFS, where it then writes with the member's token. */
  private RunningCommand command(TemporaryAccount user) {
    Path script =
        cluster
            .workspace()
            .write(
                cluster.workspace().newPath("script"),
                "env; echo a note of $USER | tee note; %s fs -put note\n"
                    .formatted(site.weft().resolve("bin/weft")));
    return cluster.start(user, cluster.command("run", "-f", script + "#script", "sh", "script"));
  }

  private void awaitCancellation(ApplicationId id) {
    Patience.await()
        .untilAsserted(
            () ->
                assertThat(cluster.resourceManager(0).output())
                    .containsPattern("Cancelled the HDFS_DELEGATION_TOKEN for \\S+ of " + id));
  }
}
