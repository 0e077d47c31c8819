package io.weft.rm.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.cluster.CredentialFile;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.CredentialsIssuer;
import io.weft.common.config.Settings;
import io.weft.common.ids.Endpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.apache.zookeeper.server.auth.X509AuthenticationProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real ZooKeeper that speaks only TLS, and demands its clients' certificates. */
class ZooKeeperTlsTest {
  private static final String KEY_STORE = "zookeeper.ssl.keyStore.location";
  private static final String TRUST_STORE = "zookeeper.ssl.trustStore.location";

  private static final String PROVIDER = "zookeeper.authProvider.x509";

  @TempDir static Path folder;
  private static Credentials ours;
  private static ServerCnxnFactory port;

  @BeforeAll
  static void startZooKeeper() throws Exception {
    ours = cluster("ours");
    // ZooKeeper's server takes these in no other way.
    System.setProperty(KEY_STORE, ours.path(CredentialFile.ZOOKEEPER_CERTIFICATE).toString());
    System.setProperty(TRUST_STORE, ours.path(CredentialFile.AUTHORITIES).toString());
    System.setProperty(
        ServerCnxnFactory.ZOOKEEPER_SERVER_CNXN_FACTORY, NettyServerCnxnFactory.class.getName());
    System.setProperty(PROVIDER, X509AuthenticationProvider.class.getName());
    ProviderRegistry.addOrUpdateProvider(PROVIDER);
    port = ServerCnxnFactory.createFactory();
    port.configure(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10, -1, true);
    port.startup(new ZooKeeperServer(folder.toFile(), folder.toFile(), 500));
  }

  @AfterAll
  static void stopZooKeeper() {
    port.shutdown();
    List.of(KEY_STORE, TRUST_STORE, PROVIDER, ServerCnxnFactory.ZOOKEEPER_SERVER_CNXN_FACTORY)
        .forEach(System::clearProperty);
  }

  @Test
  void theClustersOwnCertificatesAreEnough() {
    try (ZooKeeperConnection ensemble =
        connect(ours, Map.of(StoreKeys.YARN_TLS_ENABLED.name(), "true"))) {
      ensemble.prepareStore();

      assertThat(port.getConnections())
          .singleElement()
          .satisfies(
              client ->
                  assertThat(client.getClientCertificateChain()[0].toString())
                      .contains("OU=weft-resourcemanager"));
    }
  }

  @Test
  void aServerOfAnotherAuthorityIsNamedAsSuch() {
    Map<String, String> settings =
        Map.of(StoreKeys.TLS_ENABLED.name(), "true", StoreKeys.SESSION_TIMEOUT.name(), "1000");

    assertThatThrownBy(() -> requireConnection(cluster("theirs"), settings))
        .hasMessageContainingAll("ZooKeeper at", "was issued by CN=weft cluster");
  }

  @Test
  void aServerOfAnotherNameIsRefused() {
    Map<String, String> settings =
        Map.of(
            StoreKeys.TLS_ENABLED.name(), "true",
            StoreKeys.SESSION_TIMEOUT.name(), "2000",
            StoreKeys.ADDRESS.name(), "localhost:" + port.getLocalPort());

    assertThatThrownBy(() -> requireConnection(ours, settings))
        .hasMessageContaining("is for 127.0.0.1, not for localhost");
  }

  @Test
  void aStoreThatCannotBeReadStopsTheStart() {
    Map<String, String> settings =
        Map.of(
            StoreKeys.TLS_ENABLED.name(),
            "true",
            StoreKeys.TRUST_STORE.name(),
            folder.resolve("missing.jks").toString());

    assertThatThrownBy(() -> connect(ours, settings))
        .hasMessageContainingAll("Cannot set up TLS to ZooKeeper", "missing.jks");
  }

  @Test
  void anotherMachineIsNotReachedInTheClearUnlessThatIsAskedFor() {
    String address = "localhost:2181,zk.invalid:2181/chroot";
    Settings allowed = Settings.of(Map.of(StoreKeys.ALLOW_PLAINTEXT.name(), "true"));

    assertThatThrownBy(() -> new ZooKeeperTls(Settings.NONE, ours).clientConfig(address))
        .hasMessageContainingAll("in the clear", "hadoop.zk.ssl.enabled");
    assertThat(new ZooKeeperTls(allowed, ours).clientConfig(address)).isNotNull();
  }

  private static Credentials cluster(String name) {
    Credentials credentials = new Credentials(folder.resolve(name));
    credentials.initialize("root");
    CredentialsIssuer issuer = new CredentialsIssuer(credentials, Settings.NONE);
    issuer.createAuthority();
    List<String> hosts = List.of(Endpoint.LOOPBACK);
    credentials.install(issuer.zooKeeper(hosts, Duration.ofDays(1)));
    credentials.install(issuer.resourceManager(hosts, Duration.ofDays(1)));
    return credentials;
  }

  private static void requireConnection(Credentials credentials, Map<String, String> settings) {
    try (ZooKeeperConnection ensemble = connect(credentials, settings)) {
      ensemble.requireConnection();
    }
  }

  private static ZooKeeperConnection connect(
      Credentials credentials, Map<String, String> settings) {
    String address = Endpoint.LOOPBACK + ":" + port.getLocalPort();
    return ZooKeeperConnection.connect(
        Settings.of(Map.of(StoreKeys.ADDRESS.name(), address)).with(settings),
        credentials,
        credentials.rootSecrets(),
        folder,
        fault -> {});
  }
}
