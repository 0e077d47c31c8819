package io.weft.bridge;

import static io.weft.bridge.rig.Applications.await;
import static io.weft.bridge.rig.Applications.submit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.bridge.records.HadoopTokens.Delegation;
import io.weft.bridge.rig.BridgedCluster;
import io.weft.bridge.rig.Peer;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.proto.Revocation;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The ResourceManager's delegation tokens, as Oozie and Hive get and use them. */
class DelegationTokensTest {
  @AutoClose private static BridgedCluster cluster;

  @BeforeAll
  static void startCluster() throws IOException {
    cluster =
        new BridgedCluster(
            Map.of(
                "hadoop.proxyuser.oozie.users", "*",
                "hadoop.proxyuser.oozie.hosts", "*",
                "hadoop.proxyuser.hue.users", "*",
                "hadoop.proxyuser.hue.hosts", "*"));
  }

  @Test
  void aGatewayGetsOneForItsUserWithWhichALauncherSubmitsAlsoAfterARestart() throws Exception {
    var token = issue(gateway("oozie", "ada"), "yarn/rm.example.org@EXAMPLE.ORG");
    cluster.restartResourceManager();
    YarnClient launcher = holderOf(token).yarnClient();

    assertThat(launcher.getApplicationReport(submit(launcher, it -> {})).getUser())
        .isEqualTo("ada");
    RMDelegationTokenIdentifier shown = token.decodeIdentifier();
    assertThat(shown.getOwner()).hasToString("ada");
    assertThat(shown.getRealUser()).hasToString("oozie");
    assertThat(shown.getRenewer()).hasToString("yarn");
    assertThatThrownBy(() -> issue(cluster.user("oozie"), "yarn"))
        .isInstanceOf(AccessControlException.class)
        .hasMessageContaining("HADOOP_PROXY_USER");
  }

  @Test
  void onlyItsRenewerRenewsItAndItsOwnerCancelsItToo() throws Exception {
    var token = issue(cluster.user("ada"), "hive");
    Peer holder = holderOf(token);
    var withWrongPassword = token.copyToken();
    withWrongPassword.setPassword(new byte[32]);

    assertThat(renew(cluster.user("hive"), token)).isEqualTo(token.decodeIdentifier().getMaxDate());
    assertThatThrownBy(() -> renew(cluster.user("ada"), token))
        .hasMessageContaining("renewer, hive");
    assertThatThrownBy(() -> renew(cluster.user("hive"), withWrongPassword))
        .hasMessageContaining("not this cluster's");
    assertThatThrownBy(() -> cancel(cluster.user("eve"), token))
        .hasMessageContaining("eve may not");
    assertThatThrownBy(() -> issue(holder, "ada")).hasMessageContaining("may not get one");
    assertThatThrownBy(() -> renew(holder, token)).hasMessageContaining("may not renew one");
    YarnClient connected = holder.yarnClient();
    assertThat(connected.getAllQueues()).isNotEmpty();

    cancel(cluster.user("ada"), token);
    assertThatThrownBy(connected::getAllQueues)
        .isInstanceOf(InvalidToken.class)
        .hasMessageContaining("cancelled");
    assertThatThrownBy(() -> renew(cluster.user("hive"), token)).hasMessageContaining("cancelled");
  }

  @Test
  void itEndsWithTheTokenThatAskedForItAndWithItsOwner() throws Exception {
    var own = cluster.tokenOf("leaver");
    Credentials forAnHour = cluster.credentials(own, Duration.ofHours(1));
    var ofOneToken = issue(cluster.peer("leaver", forAnHour), "");
    var ofAGateway = issue(gateway("hue", "bob"), "");
    var ofAUser = issue(gateway("oozie", "rex"), "");
    var asking =
        (RMDelegationTokenIdentifier) forAnHour.getAllTokens().iterator().next().decodeIdentifier();
    assertThat(ofOneToken.decodeIdentifier().getMaxDate()).isEqualTo(asking.getMaxDate());

    revoke("leaver", own.claims().getSerial());
    revoke("hue", "");
    revoke("rex", "");

    for (var token : List.of(ofOneToken, ofAGateway, ofAUser)) {
      assertThatThrownBy(holderOf(token).yarnClient()::getAllQueues)
          .hasMessageContaining("revoked");
    }
  }

  @Test
  void theEndOfTheApplicationThatCarriesItCancelsIt() throws Exception {
    Peer ada = cluster.user("ada");
    var token = issue(ada, "yarn");
    YarnClient client = ada.yarnClient();
    var carried = CredentialsFormat.write(credentialsWith(token)).asReadOnlyByteBuffer();
    ApplicationId id = submit(client, it -> it.getAMContainerSpec().setTokens(carried));
    YarnClient launcher = holderOf(token).yarnClient();
    assertThat(launcher.getAllQueues()).isNotEmpty();

    client.killApplication(id);

    await()
        .untilAsserted(
            () -> assertThatThrownBy(launcher::getAllQueues).hasMessageContaining("cancelled"));
  }

  private static Peer gateway(String name, String user) throws IOException {
    return cluster.peer(
        name, cluster.credentials(new Delegation(cluster.tokenOf(name), user, Long.MAX_VALUE)));
  }

  private static Token<RMDelegationTokenIdentifier> issue(Peer asker, String renewer)
      throws Exception {
    return ConverterUtils.convertFromYarn(
        asker.yarnClient().getRMDelegationToken(new Text(renewer)),
        ClientRMProxy.getRMDelegationTokenService(asker.configuration()));
  }

  private static long renew(Peer renewer, Token<?> token) throws Exception {
    return renewer.call(() -> token.renew(renewer.configuration()));
  }

  private static void cancel(Peer canceller, Token<?> token) throws Exception {
    canceller.call(
        () -> {
          token.cancel(canceller.configuration());
          return token;
        });
  }

  private static void revoke(String user, String serial) {
    cluster.keys(
        keys -> keys.revoke(Revocation.newBuilder().setSubject(user).setSerial(serial).build()));
  }

  private static Peer holderOf(Token<?> token) throws IOException {
    return cluster.peer("nobody", credentialsWith(token));
  }

  private static Credentials credentialsWith(Token<?> token) {
    Credentials credentials = new Credentials();
    credentials.addToken(token.getService(), token);
    return credentials;
  }
}
