package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class WithoutKerberosTest {
  private static final Pattern KERBEROS =
      Pattern.compile(
          "sun\\.security\\.(krb5|jgss\\.krb5)\\..*|org\\.ietf\\.jgss\\..*|org\\.apache\\.kerby\\..*"
              + "|io\\.weft\\.common\\.kerberos\\.(?!KerberosKeys).*"
              + "|io\\.weft\\..*\\.(KerberosSignIn|GrpcSignIn|TicketSignIn|SpnegoAuthenticator|ZooKeeperSasl)");

  @Test
  void neitherTheDaemonsNorACommandLoadAnyOfIt() throws IOException {
    try (Workspace lists = new Workspace()) {
      String listing = "-Xlog:class+load:file=" + lists.root() + "/%p.classes:none";
      try (TestCluster cluster =
          TestCluster.start(1, Map.of(), workspace -> workspace.export("WEFT_OPTS", listing))) {
        cluster.workspace().weft("node", "-list").succeeded();
      }
      List<String> loaded = new ArrayList<>();
      try (var files = Files.newDirectoryStream(lists.root(), "*.classes")) {
        for (Path file : files) {
          Files.readAllLines(file).forEach(line -> loaded.add(line.split(" ", 2)[0]));
        }
      }

      assertThat(loaded)
          .contains(
              "io.weft.rm.ResourceManager",
              "io.weft.nm.NodeManager",
              "io.weft.sdk.client.WeftClient");
      assertThat(loaded.stream().filter(KERBEROS.asMatchPredicate())).isEmpty();
    }
  }
}
