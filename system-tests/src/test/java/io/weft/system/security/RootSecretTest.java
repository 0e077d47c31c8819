package io.weft.system.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.Credentials;
import io.weft.common.security.RootSecrets;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.RedundantCluster;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RootSecretTest {
  /** The daemons share the operator's home, so each has the new credentials once it restarts. */
  @Test
  void jobsAndTheirClientsCarryOnWhileItIsReplaced() {
    try (RedundantCluster cluster =
        RedundantCluster.start(1, Map.of("weft.resourcemanager.key-overlap-ms", "4000"))) {
      Workspace shell = cluster.workspace();
      Credentials home = shell.home().credentials();
      RootSecrets old = home.rootSecrets();
      ClusterAccess before = cluster.access();
      ClusterAccess withOldToken = new ClusterAccess(before.resourceManagers(), before.token());

      List<RunningCommand> clients;
      try (HeldJobs jobs =
          new HeldJobs(
              shell, List.of("-Dmapreduce.job.encrypted-intermediate-data=true"), List.of())) {
        clients = List.of(jobs.job, jobs.command);
        shell.weft("credentials", "secret", "new").succeeded();
        shell.weft("credentials", "secret", "finish").refusedWith("leader does not have");
        for (String id : List.of("rm2", "rm1")) {
          cluster.resourceManager(id).close();
          cluster.startResourceManager(id);
        }
        shell.weft("init").succeeded();
        shell.weft("credentials", "secret", "finish").refusedWith("would be cut off", "--force");
        cluster.node(0).close();
        cluster.addNode();

        assertThat(shell.weft("credentials", "secret", "finish").succeeded().stdout())
            .contains("No other secret is accepted");
        assertThat(home.rootSecrets().old()).isEmpty();
        // The masters must now register again, with nothing that the old secret has signed.
        cluster.resourceManager(cluster.leader()).close();
      }

      try (WeftClient renewed = WeftClient.connect(cluster.access());
          WeftClient stale = WeftClient.connect(withOldToken)) {
        assertThat(renewed.cluster().getClusterId()).isEqualTo(old.clusterId());
        for (RunningCommand client : clients) {
          assertThat(renewed.report(client.awaitApplication()).getAttempt().getNumber()).isOne();
        }
        assertThatThrownBy(stale::cluster).hasMessageContaining("has been replaced");
      }
      assertThat(clients.get(0).awaitExit().counter("Launched reduce tasks")).isOne();
    }
  }

  @Test
  void aResourceManagersHomeTakesTheNextSecretAndDoesNotGoBack() {
    try (Workspace operator = new Workspace();
        Workspace host = new Workspace()) {
      operator.weft("init").succeeded();
      Path first = operator.newPath("first");
      Path second = operator.newPath("second");
      operator.weft("credentials", "resourcemanager", "rm1", "-o", first).succeeded();
      host.weft("credentials", "install", first).succeeded();

      operator.weft("credentials", "secret", "new").succeeded();
      operator.weft("credentials", "secret", "new").refusedWith("secret finish");
      operator.weft("credentials", "resourcemanager", "rm1", "-o", second).succeeded();
      host.weft("credentials", "install", second).succeeded();
      host.weft("credentials", "install", first).refusedWith("does not follow");

      assertThat(host.home().credentials().rootSecrets().encode())
          .isEqualTo(operator.home().credentials().rootSecrets().encode());
    }
  }
}
