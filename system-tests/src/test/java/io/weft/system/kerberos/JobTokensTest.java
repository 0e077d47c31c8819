package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.TemporaryAccount;
import io.weft.mr.ids.HadoopIds;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.yarn.SparkJob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The ResourceManager is no proxy user here, so it gets into logs and history by ACLs alone. */
@Tag("slow")
class JobTokensTest {
  private final KerberizedCluster cluster = KerberizedCluster.shared();
  private final KerberizedSite site = cluster.site();
  private final TemporaryAccount ann = site.ann();
  private final TemporaryAccount bob = site.bob();

  @Test
  @Timeout(600)
  void twoUsersRunJobsWithOnlyTheirTicketsAndNeitherCanReadTheOthers() throws IOException {
    List<RunningCommand> running =
        new ArrayList<>(List.of(mapReduce(ann), mapReduce(bob), command(ann), command(bob)));
    running.forEach(client -> client.awaitExit().succeeded());
    // Only now, so that the masters leave room for the executors.
    running.addAll(List.of(spark(ann), spark(bob)));
    List<Outcome> outcomes = running.stream().map(it -> it.awaitExit().succeeded()).toList();
    List<ApplicationId> ids = running.stream().map(RunningCommand::awaitApplication).toList();
    ids.forEach(cluster::awaitCancellation);

    assertThat(outcomes.get(2).stdout())
        .contains("HADOOP_TOKEN_FILE_LOCATION=")
        .doesNotContain("KRB5CCNAME");
    String files = site.hdfs().fs("-ls", "-R", "/user", cluster.folder()).succeeded().stdout();
    for (int i = 0; i < ids.size(); i++) {
      String owner = (i % 2 == 0 ? ann : bob).name();
      String output = List.of("words/part", "note", "sums/part").get(i / 2);
      assertThat(files)
          .containsPattern(" %1$s .*/users/%1$s/logs/%2$s/.*logs".formatted(owner, ids.get(i)))
          .containsPattern(" %1$s .*/user/%1$s/%2$s".formatted(owner, output))
          .doesNotContain("staging/" + ids.get(i), "staging/" + HadoopIds.of(ids.get(i)));
    }
    assertThat(cluster.as(bob, "fs", "-cat", "words/part*", "note", "sums/part*").stdout().lines())
        .contains("some\t1", "words\t1", "a note of " + bob.name())
        .containsAll(SparkJob.SUMS);
    assertThat(cluster.as(ann, "logs", "-applicationId", ids.get(2)).succeeded().stdout())
        .contains("a note of " + ann.name());

    assertCannotRead(bob, ann, ids.get(2));
    assertCannotRead(ann, bob, ids.get(5));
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

  private RunningCommand spark(TemporaryAccount user) throws IOException {
    SparkJob job = cluster.spark(user);
    job.release();
    job.submit("cluster", Map.of());
    return job.command();
  }

  private void assertCannotRead(TemporaryAccount reader, TemporaryAccount owner, ApplicationId id) {
    cluster.as(reader, "logs", "-applicationId", id).refusedWith("may not read the logs");
    String home = cluster.folder() + "/users/" + owner.name();
    Outcome listing =
        cluster.as(
            reader,
            "fs",
            "-ls",
            "/user/" + owner.name() + "/words",
            home + "/logs",
            home + "/history");
    assertThat(listing.failed().stderr().lines().filter(line -> line.contains("Permission denied")))
        .hasSize(3);
  }
}
