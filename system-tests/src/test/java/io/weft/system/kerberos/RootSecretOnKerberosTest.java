package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("kerberos-long")
class RootSecretOnKerberosTest {
  @Test
  @Timeout(value = 5, unit = TimeUnit.MINUTES)
  void aJobKeepsItsDelegationTokensAndItsClientSignsInAgain() {
    try (KerberizedSite site = new KerberizedSite(TokenLives.HADOOPS);
        KerberizedCluster cluster =
            new KerberizedCluster(site, 1, Map.of("weft.resourcemanager.key-overlap-ms", "4000"))) {
      Workspace operator = cluster.workspace();
      Path reached = cluster.folderOf(site.ann()).resolve("reached");
      Path cue = operator.newPath("cue");
      Path mapper =
          operator.write(
              operator.newPath("mapper"),
              "touch %s; until [ -e %s ]; do sleep 0.1; done; cat\n".formatted(reached, cue));
      RunningCommand job =
          cluster.start(
              site.ann(),
              cluster.command(
                  "streaming",
                  "-Dmapreduce.job.ubertask.enable=false",
                  "-Dmapreduce.job.maps=1",
                  "-Dmapreduce.job.encrypted-intermediate-data=true",
                  "-input",
                  operator.write(operator.newPath("input"), "words\n").toUri(),
                  "-output",
                  "output",
                  "-mapper",
                  "sh " + mapper));
      Patience.await().until(() -> Files.exists(reached) || !job.handle().isAlive());
      assertThat(reached).as(job::output).exists();

      operator.weft("credentials", "secret", "new").succeeded();
      restartResourceManager(cluster);
      operator.weft("init").succeeded();
      cluster.node().close();
      cluster.startNode();
      operator.weft("credentials", "secret", "finish").succeeded();
      // It now reads the job's tokens from the store with the new secret alone.
      restartResourceManager(cluster);
      operator.write(cue, "");

      assertThat(job.awaitExit().succeeded().counter("Launched map tasks")).isOne();
      assertThat(cluster.as(site.ann(), "fs", "-cat", "output/part*").succeeded().stdout())
          .contains("words");
      cluster.awaitCancellation(job.awaitApplication());
    }
  }

  private static void restartResourceManager(KerberizedCluster cluster) {
    cluster.resourceManager(0).close();
    cluster.startResourceManager(0);
  }
}
