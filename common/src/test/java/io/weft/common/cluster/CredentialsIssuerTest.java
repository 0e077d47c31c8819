package io.weft.common.cluster;

import static io.weft.common.cluster.CredentialFile.AUTHORITIES;
import static io.weft.common.cluster.CredentialFile.NODE_CERTIFICATE;
import static io.weft.common.cluster.CredentialFile.NODE_TOKEN;
import static io.weft.common.cluster.CredentialFile.RESOURCE_MANAGERS;
import static io.weft.common.cluster.CredentialFile.RESOURCE_MANAGER_CERTIFICATE;
import static io.weft.common.cluster.CredentialFile.ROOT_KEY;
import static io.weft.common.cluster.CredentialFile.USER_TOKEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.tls.ServerIdentity;
import io.weft.common.tls.Trust;
import io.weft.proto.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Credentials, from where they are made to the daemon that starts with them. */
class CredentialsIssuerTest {
  private static final Duration YEAR = Duration.ofDays(365);
  private static final List<Endpoint> ADDRESSES =
      List.of(new Endpoint("rm1", 8032), new Endpoint("rm2", 8032));

  @TempDir Path folder;
  private Credentials origin;
  private Credentials host;
  private CredentialsIssuer issuer;

  @BeforeEach
  void init() {
    origin = new Credentials(folder.resolve("origin"));
    host = new Credentials(folder.resolve("host"));
    origin.initialize("root");
    issuer = new CredentialsIssuer(origin, Settings.NONE);
    issuer.createAuthority();
  }

  @Test
  void eachGetsWhatItNeedsAndNoMore() throws IOException {
    CredentialsBundle node = node("n1");
    CredentialsBundle resourceManager = issuer.resourceManager(List.of("rm2"), YEAR);
    CredentialsBundle user = issuer.user("ada", false, ADDRESSES, YEAR);

    assertThat(node.files())
        .containsOnlyKeys(NODE_TOKEN, NODE_CERTIFICATE, AUTHORITIES, RESOURCE_MANAGERS);
    assertThat(resourceManager.files())
        .containsOnlyKeys(ROOT_KEY, RESOURCE_MANAGER_CERTIFICATE, AUTHORITIES);
    assertThat(user.files()).containsOnlyKeys(USER_TOKEN, AUTHORITIES, RESOURCE_MANAGERS);
    List<String> authority = Files.readAllLines(issuer.authorityKeyFile());
    String lineOfItsKey = authority.get(authority.size() - 2);
    assertThat(List.of(node, resourceManager, user))
        .allSatisfy(bundle -> assertThat(bundle.encode("")).doesNotContain(lineOfItsKey));
    assertThat(user.encode("")).doesNotContain("PRIVATE KEY");
  }

  @Test
  void anInstalledFileGivesANodeItsAddressesTokenAndCertificate() throws IOException {
    String mailed = "\uFEFF" + node("n1").encode("For n1").replace("\n", " \r\n  ");
    host.install(CredentialsBundle.read(Files.writeString(folder.resolve("mailed"), mailed), ""));

    ClusterAccess access = host.asNode(host.resourceManagers(), Settings.NONE);
    assertThat(access.resourceManagers()).isEqualTo(ADDRESSES);
    assertThat(origin.rootKey().verify(access.token(), 0).getSubject()).isEqualTo("n1");
    assertThat(bindings().node(new Endpoint("n1", 0)).identity()).isPresent();
    assertThat(Files.getPosixFilePermissions(host.path(NODE_CERTIFICATE)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aFileThatIsCutShortOrNewerIsRefused() {
    String text = node("n1").encode("For n1").strip();

    for (int length = text.indexOf('['); length < text.length(); length += 7) {
      String part = text.substring(0, length);
      assertThatThrownBy(() -> CredentialsBundle.parse(part, "f"))
          .hasMessageContaining("f is cut short");
    }
    assertThatThrownBy(
            () -> CredentialsBundle.parse(text.replace("credentials 1", "credentials 2"), "f"))
        .hasMessageContaining("newer weft");
    assertThatThrownBy(
            () -> CredentialsBundle.parse(text.replace("[node.token]", "[../root.key]"), "f"))
        .hasMessageContaining("damaged");
  }

  @Test
  void aDaemonDoesNotStartWithACertificateThatItsPeersWouldRefuse() throws IOException {
    assertRefused("n1", "node.pem does not exist", "weft credentials node n1");

    host.install(node("n1"));
    assertRefused("n2", "is for n1, not for n2", "weft credentials node n2");

    Files.copy(host.path(NODE_CERTIFICATE), host.path(RESOURCE_MANAGER_CERTIFICATE));
    assertThatThrownBy(() -> bindings().resourceManager(new Endpoint("n1", 1)))
        .hasMessageContaining("is a node's, not a ResourceManager's");
  }

  @Test
  void loopbackNeedsNoCertificateAndCannotBeOpenedToOtherMachines() {
    assertThat(bindings().node(new Endpoint("localhost", 0)).identity()).isEmpty();
    Settings open = Settings.of(Map.of(TlsKeys.NODE_BIND_HOST.name(), "0.0.0.0"));

    assertThatThrownBy(() -> new ServerBindings(open, host).node(Endpoint.ANY_LOOPBACK_PORT))
        .hasMessageContaining("served without TLS");
    assertThatThrownBy(() -> bindings().resourceManager(new Endpoint("0.0.0.0", 1)))
        .hasMessageContaining("yarn.resourcemanager.bind-host");
  }

  @Test
  void underANewAuthorityOldAndNewCertificatesAreBothGood() {
    CredentialsBundle old = node("n1");
    issuer.createAuthority();
    host.install(node("n1"));

    assertThat(identityIn(old).objectionBy(host.trust(Settings.NONE), "n1")).isEmpty();
    assertThat(bindings().node(new Endpoint("n1", 0)).identity().orElseThrow().issuer())
        .isNotEqualTo(identityIn(old).issuer());
  }

  @Test
  void holdersAreWarnedAMonthAheadAndThenToldWhatToDo() {
    CredentialsBundle node = node("n1");
    Token token = Token.decode(node.get(NODE_TOKEN).orElseThrow());
    long endMs = token.claims().getExpiresAtMs();
    long earlyMs = endMs - Duration.ofDays(31).toMillis();
    long lateMs = endMs - Duration.ofDays(29).toMillis();

    assertThat(ExpiryWarnings.warning(token, earlyMs)).isEmpty();
    assertThat(ExpiryWarnings.warning(identityIn(node), earlyMs)).isEmpty();
    assertThat(ExpiryWarnings.warning(token, lateMs).orElseThrow())
        .contains("weft credentials node");
    assertThat(ExpiryWarnings.warning(identityIn(node), lateMs)).isPresent();
    assertThatThrownBy(() -> origin.rootKey().verify(token, endMs))
        .hasMessageContainingAll("expired at", "weft credentials node");
  }

  @Test
  void aHomesOwnTokensExpireAndAreRenewedByInit() throws IOException {
    assertThat(List.of(origin.ownToken(), origin.nodeToken()))
        .allMatch(token -> token.claims().getExpiresAtMs() > 0);
    Token stale =
        origin.rootKey().issue(TokenLifetimes.personal(Role.ADMINISTRATOR, "ann", 1, YEAR));
    Files.writeString(origin.path(CredentialFile.USER_TOKEN), stale.encode());

    assertThat(origin.initialize("root")).isTrue();

    assertThat(origin.rootKey().verify(origin.ownToken(), System.currentTimeMillis()).getSubject())
        .isEqualTo("ann");
  }

  @Test
  void zooKeeperAdmitsOnlyThoseWhomWeftsOwnAuthorityVouchesFor() throws IOException {
    host.install(issuer.zooKeeper(List.of("zk1"), YEAR));
    Trust wefts = host.trust(Settings.NONE);
    String foreign = ServerIdentity.throwAway().toPem();

    Files.writeString(host.path(AUTHORITIES), foreign + wefts.pem());
    assertThat(host.trust(Settings.NONE).certificates()).hasSize(2);
    assertThat(bindings().zooKeeperClients().certificates()).isEqualTo(wefts.certificates());

    Files.writeString(host.path(AUTHORITIES), foreign);
    assertThatThrownBy(() -> bindings().zooKeeper())
        .hasMessageContainingAll("no CA that 'weft init' made", "an ensemble of your own");
  }

  private CredentialsBundle node(String name) {
    return issuer.node(List.of(name), ADDRESSES, YEAR);
  }

  private ServerBindings bindings() {
    return new ServerBindings(Settings.NONE, host);
  }

  private static ServerIdentity identityIn(CredentialsBundle node) {
    String pem = node.get(NODE_CERTIFICATE).orElseThrow();
    return ServerIdentity.fromPem(pem, "node.pem", pem, "node.pem");
  }

  private void assertRefused(String name, String... phrases) {
    assertThatThrownBy(() -> bindings().node(new Endpoint(name, 0)))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll(phrases);
  }
}
