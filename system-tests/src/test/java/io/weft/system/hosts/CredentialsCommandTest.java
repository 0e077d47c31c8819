package io.weft.system.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.CredentialFile;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.Token;
import io.weft.proto.ApplicationState;
import io.weft.proto.Submission;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CredentialsCommandTest {
  private static final String ADDRESS = "--resourcemanagers=rm1";

  @Test
  void revokingAUserListsTheirApplicationsAndCanKillThem() {
    TestCluster cluster = TestCluster.shared();
    Workspace shell = cluster.workspace();
    Token token = Token.decode(shell.weft("token", "leaver").succeeded().stdout().strip());
    ClusterAccess own = cluster.access();
    try (WeftClient administrator = WeftClient.connect(own);
        WeftClient leaver =
            WeftClient.connect(new ClusterAccess(own.resourceManagers(), token, own.trust()))) {
      ApplicationId id = ApplicationId.from(leaver.newApplication().getId());
      leaver.submit(Submission.newBuilder().setId(id.toProto()).setUnmanaged(true).build());

      assertThat(shell.weft("credentials", "revoke", "user", "leaver").succeeded().stdout())
          .contains("still run", id.toString());
      assertThat(administrator.report(id).getState()).isEqualTo(ApplicationState.ACCEPTED);

      assertThat(
              shell.weft("credentials", "revoke", "user", "leaver", "--kill").succeeded().stdout())
          .contains("Killed", id.toString());
      assertThat(administrator.report(id).getState()).isEqualTo(ApplicationState.KILLED);
    }
  }

  @Test
  void slipsAreRefusedAndNoSecretIsReplacedOrShown() throws IOException {
    try (Workspace ours = new Workspace();
        Workspace theirs = new Workspace()) {
      ours.weft("init").succeeded();
      theirs.home().credentials().initialize("root");
      String theirSecret =
          Files.readString(theirs.home().credentials().path(CredentialFile.ROOT_KEY));
      Path file = ours.root().resolve("resourcemanager-rm2.weft");

      ours.weft("credentials", "node", "n1", "n2", "--alias=rm1", ADDRESS).refusedWith("--alias");
      ours.weft("credentials", "node", "n1", "--resourcemanagers=localhost")
          .refusedWith("n1 could not reach", "yarn.resourcemanager.hostname");
      ours.weft("credentials", "resourcemanager", "RM2").succeeded();
      theirs.weft("credentials", "install", file).refusedWith("the secret of another cluster");

      assertThat(theirs.home().credentials().path(CredentialFile.ROOT_KEY)).hasContent(theirSecret);
      assertThat(theirs.weft("credentials", "show", file).succeeded().stdout())
          .contains("a certificate for rm2, until")
          .doesNotContain(
              Files.readString(ours.home().credentials().path(CredentialFile.ROOT_KEY)).strip());
    }
  }
}
