package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SignInTest {
  private final KerberizedCluster cluster = KerberizedCluster.shared();
  private final KerberizedSite site = cluster.site();

  @Test
  void theDaemonsLogInAndTheClustersFolderIsOnTheSecuredHdfs() {
    assertThat(cluster.resourceManager(0).output()).contains("Logged in as rm/localhost@");
    assertThat(cluster.node().output()).contains("Logged in as nm/localhost@");
    assertThat(cluster.as(site.ann(), "fs", "-stat", "%u", "/weft/*/users").succeeded().stdout())
        .startsWith("rm\n");
  }

  @Test
  void aTicketIsAllThatAUserNeeds() {
    String name = site.ann().name();

    assertThat(cluster.as(site.ann(), "rmadmin", "-getGroups").succeeded().stdout())
        .startsWith(name + " :");
    assertThat(cluster.folderOf(site.ann()).resolve("home/credentials")).doesNotExist();
  }
}
