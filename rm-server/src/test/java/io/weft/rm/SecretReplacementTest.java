package io.weft.rm;

import static io.weft.rm.HaGroup.awaitLead;
import static io.weft.rm.HaGroup.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.Credentials;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.Token;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.DescribeKeysRequest;
import io.weft.proto.DescribeSecretRequest;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.HandOverRequest;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.KeyServiceGrpc.KeyServiceBlockingStub;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.NodeOrder;
import io.weft.proto.RetireOldSecretRequest;
import io.weft.proto.Revocation;
import io.weft.proto.Role;
import io.weft.proto.SecretStatus;
import io.weft.rm.term.ResourceManagerKeys;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real ResourceManagers get a new root secret. Each reads the home's as it starts. */
class SecretReplacementTest {
  private static final RetireOldSecretRequest RETIRE = RetireOldSecretRequest.getDefaultInstance();

  @TempDir Path folder;

  @Test
  void aSingleOneKeepsItsIdApplicationsAndRevocationsAndThenRefusesTheOldSecret() throws Exception {
    try (TestResourceManager daemon = single()) {
      Credentials home = daemon.home.credentials();
      StoreAdministration store = new StoreAdministration(daemon.settings(), daemon.home);
      daemon.start();
      String cluster = home.rootKey().fingerprint();
      ApplicationIdProto application = daemon.submit("ada", "").getId();
      Token ada = daemon.token(Role.USER, "ada");
      keys(daemon).revoke(Revocation.newBuilder().setSubject("eve").build());
      store.export(folder.resolve("before"));

      home.replaceRootSecrets(home.rootSecrets().withNew());
      assertThatThrownBy(() -> clusterIdFor(daemon.token(Role.USER, "ada"), daemon))
          .hasMessageContaining("newer root secret than this ResourceManager has");
      daemon.start();
      assertThat(clusterIdFor(ada, daemon)).isEqualTo(cluster);
      assertThatThrownBy(() -> keys(daemon).retireOldSecret(RETIRE))
          .hasMessageContaining("Your own token");
      daemon.attach(home.nodeToken(), List.of()).next(NodeOrder::hasWelcome);
      home.initialize("root");
      assertThat(status(daemon).getNodesList()).containsExactly(TestResourceManager.NODE.toProto());
      assertThat(status(daemon).getUsersList())
          .extracting(SecretStatus.User::getName)
          .containsExactly("ada");
      assertThatThrownBy(() -> keys(daemon).retireOldSecret(RETIRE))
          .hasMessageContainingAll(TestResourceManager.NODE.toString(), "--force");

      daemon.attach(home.nodeToken(), List.of()).next(NodeOrder::hasWelcome);
      keys(daemon).retireOldSecret(RETIRE);
      assertThatThrownBy(() -> clusterIdFor(ada, daemon)).hasMessageContaining("has been replaced");
      eventually(() -> status(daemon).getStage() == SecretStatus.Stage.FINISHED);

      // The home's file still has both secrets.
      daemon.start();
      assertThatThrownBy(() -> clusterIdFor(ada, daemon)).hasMessageContaining("has been replaced");
      assertThat(daemon.client("ada").getApplication(application).getUser()).isEqualTo("ada");
      assertThatThrownBy(() -> clusterIdFor(daemon.token(Role.USER, "eve"), daemon))
          .hasMessageContaining("revoked");
      daemon.close();
      assertThatThrownBy(() -> store.restore(folder.resolve("before")))
          .hasMessageContaining("sealed with root secret 1");
    }
  }

  @Test
  void theFirstToLeadWithItTakesTheStoreAndOneWithoutItStops() throws Exception {
    try (HaGroup group = new HaGroup(folder)) {
      TestResourceManager first = group.start("rm1");
      Credentials home = first.home.credentials();
      RootSecrets old = home.rootSecrets();
      ApplicationIdProto application = first.submit("ada", "").getId();
      try (ResourceManager forgotten =
          ResourceManager.start(group.member("rm3").settings(), first.home, List.of())) {
        home.replaceRootSecrets(old.withNew());
        TestResourceManager second = group.start("rm2");
        eventually(() -> first.standing().getCandidatesCount() == 3);

        HaGroup.requestHandOver(first, HandOverRequest.newBuilder().setTo("rm2"));
        awaitLead(second);

        assertThat(second.client("ada").getApplication(application).getUser()).isEqualTo("ada");
        assertThatThrownBy(forgotten.stopped()::join).hasMessageContaining("root secret");
        assertThatThrownBy(first::awaitFault).hasMessageContaining("root secret");
        group.start("rm1");
        group.handOver(second, first);
        assertThat(first.client("ada").getApplication(application).getUser()).isEqualTo("ada");

        home.replaceRootSecrets(old);
        assertThatThrownBy(() -> group.start("rm3"))
            .hasMessageContaining("install the new one here");
      }
    }
  }

  @Test
  void whatWasStoredAmidAReplacementOpens() throws Exception {
    StoredFormats.copy("root-secret-2", folder.resolve(TestResourceManager.HOME));
    try (TestResourceManager daemon = single()) {
      Token ada =
          daemon
              .home
              .credentials()
              .rootSecrets()
              .old()
              .orElseThrow()
              .issue(daemon.token(Role.USER, "ada").claims());
      new StoreAdministration(daemon.settings(), daemon.home)
          .restore(daemon.home.root().resolve("export"));
      daemon.start();

      assertThat(clusterIdFor(ada, daemon)).isEqualTo("8c6169a703dc");
      assertThat(status(daemon).getNumber()).isEqualTo(2);
      assertThat(status(daemon).getStage()).isEqualTo(SecretStatus.Stage.BOTH_ACCEPTED);
      assertThat(
              keys(daemon)
                  .describeKeys(DescribeKeysRequest.getDefaultInstance())
                  .getRevocationsList())
          .extracting(Revocation::getSubject)
          .containsExactly("eve");
      assertThat(
              daemon
                  .client("ada")
                  .listApplications(ListApplicationsRequest.getDefaultInstance())
                  .getApplicationsList())
          .extracting(ApplicationReport::getUser)
          .containsExactly("ada");
    }
  }

  private TestResourceManager single() {
    return new TestResourceManager(
        folder,
        Map.of(
            ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(), "127.0.0.1:0",
            ClusterKeys.CLUSTER_DIR.name(), folder.resolve("shared").toString(),
            ResourceManagerKeys.KEY_OVERLAP.name(), "100"));
  }

  private static KeyServiceBlockingStub keys(TestResourceManager daemon) {
    return KeyServiceGrpc.newBlockingStub(daemon.as(daemon.home.credentials().ownToken()));
  }

  private static SecretStatus status(TestResourceManager daemon) {
    return keys(daemon).describeSecret(DescribeSecretRequest.getDefaultInstance());
  }

  private static String clusterIdFor(Token token, TestResourceManager daemon) {
    return ClientServiceGrpc.newBlockingStub(daemon.as(token))
        .getCluster(GetClusterRequest.getDefaultInstance())
        .getClusterId();
  }
}
