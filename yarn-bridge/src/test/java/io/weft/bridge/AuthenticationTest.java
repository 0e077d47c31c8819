package io.weft.bridge;

import static io.weft.bridge.rig.Applications.submit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.google.common.io.Closer;
import com.google.common.primitives.Bytes;
import io.weft.bridge.records.HadoopTokens.Delegation;
import io.weft.bridge.rig.BridgedCluster;
import io.weft.bridge.rig.Master;
import io.weft.bridge.rig.Peer;
import io.weft.common.authority.AuditLog;
import io.weft.common.security.Token;
import io.weft.proto.Revocation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class AuthenticationTest {
  private static final Duration DAY = Duration.ofDays(1);

  @AutoClose private static BridgedCluster cluster;

  @BeforeAll
  static void startCluster() throws IOException {
    cluster =
        new BridgedCluster(
            Map.of(
                "hadoop.proxyuser.livy.users", "ada", "hadoop.proxyuser.livy.hosts", "127.0.0.1"));
  }

  @Test
  void theTokenSaysWhoCallsWhateverTheClientClaims() throws Exception {
    Credentials credentials = cluster.credentials(cluster.tokenOf("alice"), DAY);
    YarnClient client = cluster.peer("root", credentials).yarnClient();

    assertThat(client.getApplicationReport(submit(client, it -> {})).getUser()).isEqualTo("alice");
  }

  @Test
  void aClientWithoutATokenIsToldHowToGetOne() throws IOException {
    YarnClient client = cluster.peer("alice", new Credentials()).yarnClient();

    assertThatThrownBy(client::getApplications)
        .isInstanceOf(InvalidToken.class)
        .hasMessageContaining("weft env");
  }

  @Test
  void aClaimedNameCountsOnlyOnceTheOperatorSaysSo() throws Exception {
    try (var trusting = new BridgedCluster(Map.of("weft.bridge.trust-claimed-users", "true"))) {
      YarnClient client = trusting.peer("dave", new Credentials()).yarnClient();

      assertThat(client.getApplicationReport(submit(client, it -> {})).getUser()).isEqualTo("dave");
      assertThatThrownBy(() -> new Master(trusting, new Credentials()))
          .isInstanceOf(AccessControlException.class);
    }
  }

  @Test
  void anIdentifierIsWorthlessWithoutItsOwnPassword() throws IOException {
    Token alice = cluster.tokenOf("alice");
    Credentials longer = cluster.credentials(alice, DAY.multipliedBy(2));
    only(longer).setPassword(only(cluster.credentials(alice, DAY)).getPassword());

    ListAppender<ILoggingEvent> audit = new ListAppender<>();
    audit.start();
    ((Logger) LoggerFactory.getLogger(AuditLog.LOGGER)).addAppender(audit);

    assertThatThrownBy(cluster.peer("alice", longer).yarnClient()::getApplications)
        .hasMessageContaining("DIGEST-MD5");
    audit.stop();
    assertThat(audit.list)
        .map(ILoggingEvent::getFormattedMessage)
        .anySatisfy(
            line -> assertThat(line).contains("UNAUTHENTICATED", "from=127.0.0.1", "DIGEST-MD5"));
  }

  @Test
  void aGatewaysTokenActsForOneUserAndOnlyIfTheGatewayMay() throws Exception {
    Token livy = cluster.tokenOf("livy");
    Credentials forAda = cluster.credentials(new Delegation(livy, "ada", Long.MAX_VALUE));
    Credentials forBob = cluster.credentials(new Delegation(livy, "bob", Long.MAX_VALUE));
    // Ada's containers get her token, and must not be able to make the gateway's own from it.
    Credentials widened = cluster.credentials(new Delegation(livy, "", Long.MAX_VALUE));
    only(widened).setPassword(only(forAda).getPassword());
    YarnClient client = cluster.peer("livy", forAda).yarnClient();

    assertThat(client.getApplicationReport(submit(client, it -> {})).getUser()).isEqualTo("ada");
    assertThatThrownBy(cluster.peer("livy", forBob).yarnClient()::getApplications)
        .isInstanceOf(AccessControlException.class);
    assertThatThrownBy(cluster.peer("livy", widened).yarnClient()::getApplications)
        .hasMessageContaining("DIGEST-MD5");
  }

  @Test
  void onlyAPeerThatHasProvedATokenMaySendALargeRequest() throws Exception {
    Set<String> types = Set.of("x".repeat(1 << 20));
    Peer stranger = cluster.peer("alice", new Credentials());
    stranger.configuration().set(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, "0");
    ListAppender<ILoggingEvent> audit = new ListAppender<>();
    audit.start();
    ((Logger) LoggerFactory.getLogger(AuditLog.LOGGER)).addAppender(audit);

    assertThatThrownBy(() -> stranger.yarnClient().getApplications(types))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(InvalidToken.class);

    audit.stop();
    assertThat(audit.list)
        .map(ILoggingEvent::getFormattedMessage)
        .anyMatch(line -> line.contains("bytes without a token"));
    assertThat(cluster.user("alice").yarnClient().getApplications(types)).isEmpty();
  }

  @Test
  void idleConnectionsMakeWayForAPeerThatHasAToken() throws Exception {
    YarnClient alice = cluster.user("alice").yarnClient();
    assertThat(alice.getAllQueues()).isNotEmpty();
    InetSocketAddress port =
        NetUtils.createSocketAddr(cluster.configuration().get(YarnConfiguration.RM_ADDRESS));
    // An address of its own, since the audit log takes only so many refusals from each.
    InetAddress from = InetAddress.getByName("127.0.0.2");
    try (Closer sockets = Closer.create()) {
      Socket oldest = sockets.register(new Socket(port.getAddress(), port.getPort(), from, 0));
      for (int i = 0; i < 1_100; i++) {
        sockets.register(new Socket(port.getAddress(), port.getPort(), from, 0));
      }

      // Sooner than the limit on a handshake's time would close it.
      oldest.setSoTimeout(20_000);
      assertThat(oldest.getInputStream().read()).isEqualTo(-1);
      assertThat(cluster.user("bob").yarnClient().getAllQueues()).isNotEmpty();
    }
  }

  @Test
  void theServerBehindThePortReadsNothingFromAConnectionThatGoesAroundIt() throws Exception {
    assertThat(cluster.user("alice").yarnClient().getAllQueues()).isNotEmpty();
    // Hadoop names its threads after the port.
    String prefix = "IPC Server handler 0 on default port ";
    List<Integer> innerPorts =
        Thread.getAllStackTraces().keySet().stream()
            .map(Thread::getName)
            .filter(name -> name.startsWith(prefix))
            .map(name -> Integer.valueOf(name.substring(prefix.length())))
            .toList();

    assertThat(innerPorts).isNotEmpty();
    for (int port : innerPorts) {
      try (Socket direct = new Socket(InetAddress.getLoopbackAddress(), port)) {
        direct.setSoTimeout(30_000);
        assertThat(direct.getInputStream().read()).isEqualTo(-1);
      }
    }
  }

  @Test
  void aGatewaySubmitsAsItselfOnlyIfItSaysSo() throws Exception {
    YarnClient own = cluster.user("livy").yarnClient();
    Delegation forItself = new Delegation(cluster.tokenOf("livy"), "livy", Long.MAX_VALUE);
    YarnClient declared = cluster.peer("livy", cluster.credentials(forItself)).yarnClient();

    assertThatThrownBy(() -> submit(own, asSparkDoesFor("ada")))
        .isInstanceOf(AccessControlException.class)
        .hasMessageContaining("HADOOP_PROXY_USER");
    assertThatThrownBy(() -> submit(own, it -> {})).isInstanceOf(AccessControlException.class);
    assertThat(List.of(submit(own, asSparkDoesFor("livy")), submit(declared, it -> {})))
        .allSatisfy(id -> assertThat(own.getApplicationReport(id).getUser()).isEqualTo("livy"));
  }

  private static Consumer<ApplicationSubmissionContext> asSparkDoesFor(String user) {
    return it -> it.getAMContainerSpec().setEnvironment(Map.of("SPARK_USER", user));
  }

  @Test
  void anExpiredTokenIsRefused() throws IOException {
    Credentials expired = cluster.credentials(cluster.tokenOf("alice"), DAY.negated());

    assertThatThrownBy(cluster.peer("alice", expired).yarnClient()::getApplications)
        .isInstanceOf(InvalidToken.class)
        .hasMessageContaining("expired");
  }

  @Test
  void aDriverFollowsItsApplicationPastItsTokensExpiryAndDoesNothingElse() throws Exception {
    Token own = cluster.tokenOf("streamer");
    Credentials shortLived = cluster.credentials(own, Duration.ofHours(1));
    YarnClient driver = cluster.peer("streamer", shortLived).yarnClient();
    YarnClient idle =
        cluster.peer("streamer", cluster.credentials(own, Duration.ofHours(2))).yarnClient();
    ApplicationId followed = submit(driver, it -> it.setUnmanagedAM(true));
    ApplicationId other = submit(cluster.user("streamer").yarnClient(), it -> {});

    cluster.setBridgeAhead(Duration.ofHours(3));
    try {
      assertThat(driver.getApplicationAttempts(followed)).hasSize(1);
      cluster.restartResourceManager();
      assertThat(driver.getApplicationReport(followed).getUser()).isEqualTo("streamer");
      assertThat(driver.getAllQueues()).isNotEmpty();
      for (ThrowingCallable refused :
          List.<ThrowingCallable>of(
              driver::createApplication,
              () -> driver.getApplicationReport(other),
              () -> driver.killApplication(other),
              () -> idle.getApplicationReport(followed),
              idle::getAllQueues)) {
        assertThatThrownBy(refused)
            .isInstanceOf(InvalidToken.class)
            .hasMessageContaining("expired");
      }

      driver.killApplication(followed);
      assertThat(driver.getApplicationReport(followed).getYarnApplicationState())
          .isEqualTo(YarnApplicationState.KILLED);
      cluster.keys(keys -> keys.revoke(Revocation.newBuilder().setSubject("streamer").build()));
      assertThatThrownBy(() -> driver.getApplicationReport(followed))
          .hasMessageContaining("revoked");
    } finally {
      cluster.setBridgeAhead(Duration.ZERO);
    }
  }

  @Test
  void revokingTheUsersTokenEndsAnOpenConnection() throws Exception {
    YarnClient client = cluster.user("leaver").yarnClient();
    client.getApplications();

    cluster.keys(keys -> keys.revoke(Revocation.newBuilder().setSubject("leaver").build()));

    assertThatThrownBy(client::getApplications)
        .isInstanceOf(InvalidToken.class)
        .hasMessageContaining("revoked");
  }

  @Test
  void theTokenThatApplicationsPassAroundHidesTheUsersOwn() throws IOException {
    Token alice = cluster.tokenOf("alice");
    var passedAround = only(cluster.credentials(alice, DAY));
    byte[] secret = alice.signed().getHmac().toByteArray();

    assertThat(passedAround.getPassword()).isNotEqualTo(secret);
    assertThat(Bytes.indexOf(passedAround.getIdentifier(), secret)).isNegative();
    assertThat(passedAround.decodeIdentifier().getUser().getUserName()).isEqualTo("alice");
  }

  @Test
  void aMastersTokenIsNoUsersAndAUsersIsNoMasters() throws Exception {
    Credentials users = cluster.credentials(cluster.tokenOf("alice"), DAY);
    YarnClient alice = cluster.peer("alice", users).yarnClient();
    Credentials masters = Master.credentialsOf(alice, submit(alice, it -> it.setUnmanagedAM(true)));
    Credentials asUsers = relabelled(masters, RMDelegationTokenIdentifier.KIND_NAME, users);

    assertThatThrownBy(cluster.peer("alice", asUsers).yarnClient()::getApplications)
        .isInstanceOf(AccessControlException.class);
    assertThatThrownBy(
            () -> new Master(cluster, relabelled(users, AMRMTokenIdentifier.KIND_NAME, users)))
        .isInstanceOf(AccessControlException.class);
  }

  @Test
  void withBothOptInsAJobNeedsOnlyNewAddresses() throws Exception {
    Map<String, String> asYarn =
        Map.of(
            "weft.bridge.trust-claimed-users",
            "true",
            "weft.bridge.protection",
            "privacy,authentication");
    try (var open = new BridgedCluster(asYarn)) {
      open.addNode(Map.of());
      Peer dave = open.peer("dave", new Credentials());
      dave.configuration().unset("hadoop.rpc.protection");
      YarnClient client = dave.yarnClient();
      ApplicationId id = submit(client, it -> it.setUnmanagedAM(true));
      Peer peer = open.peer("master", Master.credentialsOf(client, id));
      peer.configuration().unset("hadoop.rpc.protection");
      Master master = new Master(peer);

      assertThat(master.exitOf(master.run("exit 4")).getExitStatus()).isEqualTo(4);
    }
  }

  @Test
  void aClientThatWouldTalkInTheClearIsRefused() throws IOException {
    Peer alice = cluster.user("alice");
    alice.configuration().set("hadoop.rpc.protection", "authentication");

    assertThatThrownBy(alice.yarnClient()::getApplications)
        .hasMessageContaining("No common protection layer");
  }

  private static Credentials relabelled(Credentials original, Text kind, Credentials forService) {
    var token = only(original).copyToken();
    token.setKind(kind);
    token.setService(only(forService).getService());
    Credentials credentials = new Credentials();
    credentials.addToken(token.getService(), token);
    return credentials;
  }

  private static org.apache.hadoop.security.token.Token<?> only(Credentials credentials) {
    return credentials.getAllTokens().iterator().next();
  }
}
