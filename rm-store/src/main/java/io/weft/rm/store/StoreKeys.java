package io.weft.rm.store;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.kerberos.KerberosKeys;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.zookeeper.client.ConnectStringParser;

/** Where the ResourceManager keeps its state, and how it protects the connection. */
public final class StoreKeys {
  public static final Key<List<String>> ADDRESS =
      Key.of(
          "yarn.resourcemanager.zk-address",
          "",
          StoreKeys::parseServers,
          "The ZooKeeper servers that keep the ResourceManager's state, each as host:port. With"
              + " none, it runs a private one in its WEFT_HOME.");

  public static final Key<List<String>> HADOOP_ADDRESS =
      Key.of(
          "hadoop.zk.address",
          "",
          StoreKeys::parseServers,
          "Applies when " + ADDRESS.name() + " is not set.");

  public static final Key<Duration> SESSION_TIMEOUT =
      Key.millis(
          "yarn.resourcemanager.zk-timeout-ms",
          10_000,
          "The ZooKeeper session's time-out, and how long a starting ResourceManager waits for"
              + " ZooKeeper.");

  public static final Key<Boolean> YARN_TLS_ENABLED =
      Key.flag(
          "yarn.resourcemanager.zk-client-ssl.enabled",
          false,
          "Applies when hadoop.zk.ssl.enabled is not set.");

  public static final Key<Optional<Boolean>> TLS_ENABLED =
      Key.optional(
          "hadoop.zk.ssl.enabled",
          "false",
          Key::parseFlag,
          "Whether to speak TLS to ZooKeeper, whose address must then give its secure port.");

  public static final Key<Optional<Path>> KEY_STORE =
      Key.optional(
          "hadoop.zk.ssl.keystore.location",
          "the ResourceManager's `resourcemanager.pem`",
          Path::of,
          "The key and certificate to show ZooKeeper, as a .pem, .p12 or .jks file.");

  public static final Key<String> KEY_STORE_PASSWORD =
      Key.text("hadoop.zk.ssl.keystore.password", "", "The key store's password.");

  public static final Key<Optional<Path>> TRUST_STORE =
      Key.optional(
          "hadoop.zk.ssl.truststore.location",
          "the cluster's CA",
          Path::of,
          "The authorities that may vouch for ZooKeeper, as a .pem, .p12 or .jks file.");

  public static final Key<String> TRUST_STORE_PASSWORD =
      Key.text("hadoop.zk.ssl.truststore.password", "", "The trust store's password.");

  public static final Key<Boolean> ALLOW_PLAINTEXT =
      Key.flag(
          "weft.resourcemanager.zk-allow-plaintext",
          false,
          "Lets a ResourceManager use a ZooKeeper on another machine without TLS. Whoever sees that"
              + " traffic cannot read the records, but can log in and delete them.");

  public static final Key<Boolean> SASL =
      Key.flag(
          "weft.resourcemanager.zk-sasl",
          true,
          "Under Kerberos, whether to show ZooKeeper a ticket if the KDC knows its principal.");

  public static final Key<String> SERVER_PRINCIPAL =
      Key.text(
          "hadoop.zk.server.principal",
          "zookeeper",
          "The first part of the ZooKeeper servers' principals.");

  public static final Key<Optional<String>> PRINCIPAL =
      Key.optional(
          "hadoop.zk.kerberos.principal",
          "the ResourceManager's",
          Function.identity(),
          "The principal whose ticket ZooKeeper is shown.");

  public static final Key<Path> KEYTAB =
      Key.of(
          "hadoop.zk.kerberos.keytab",
          "/etc/krb5.keytab",
          Path::of,
          "The keytab of hadoop.zk.kerberos.principal.");

  static final String SASL_REMEDY =
      " Check %s, %s and %s.".formatted(SERVER_PRINCIPAL.name(), PRINCIPAL.name(), SASL.name());

  private StoreKeys() {}

  static boolean mayUseSasl(Settings settings) {
    return settings.get(SASL) && (KerberosKeys.isEnabled(settings) || settings.isSet(PRINCIPAL));
  }

  private static List<String> parseServers(String text) {
    List<String> servers = Key.splitAtCommas(text);
    if (!servers.isEmpty() && !isConnectString(String.join(",", servers))) {
      throw new IllegalArgumentException("servers with commas between, such as zk1:2181,zk2:2181");
    }
    return Key.parseList(text);
  }

  private static boolean isConnectString(String text) {
    try {
      List<InetSocketAddress> servers = new ConnectStringParser(text).getServerAddresses();
      // ZooKeeper takes all before the last colon for one host's name.
      return !servers.isEmpty()
          && servers.stream().allMatch(server -> server.getHostString().matches("[^\\s;]+"));
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }
}
