package io.weft.system.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.TemporaryAccount;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.MultiUserCluster;
import io.weft.system.cluster.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SeveralUsersTest {
  @Test
  void aJobRunsAsItsUserAndItsLogsAreClosedToOthers() throws IOException {
    try (TemporaryAccount ann = TemporaryAccount.create();
        TemporaryAccount bob = TemporaryAccount.create();
        MultiUserCluster cluster = new MultiUserCluster()) {
      Path output = cluster.data("counts");

      Outcome job =
          cluster
              .as(
                  ann,
                  "jar",
                  cluster.examples(),
                  "wordcount",
                  "-Dmapreduce.job.ubertask.enable=false",
                  "-Dweft.mapreduce.worker.reuse=false",
                  "-Dmapreduce.job.reduces=2",
                  cluster.write("input", "to be or not to be\n"),
                  output)
              .succeeded();

      assertThat(JobOutput.lines(output))
          .containsExactlyInAnyOrder("be\t2", "not\t1", "or\t1", "to\t2");
      assertThat(Files.getOwner(JobOutput.parts(output).get(0)).getName()).isEqualTo(ann.name());
      assertThat(cluster.as(ann, "logs", "-applicationId", job.application()).stdout())
          .contains("stderr");
      assertThat(cluster.as(bob, "logs", "-applicationId", job.application()).failed().stdout())
          .isEmpty();
    }
  }
}
