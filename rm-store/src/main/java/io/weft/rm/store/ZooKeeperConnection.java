package io.weft.rm.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.Credentials;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.RootSecrets;
import io.weft.common.text.PlainText;
import io.weft.proto.ErrorCode;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** A connection to the cluster's ZooKeeper, which is an embedded one if none is configured. */
public final class ZooKeeperConnection implements AutoCloseable {
  /** Some work with ZooKeeper. Curator declares that any of its calls may throw anything. */
  public interface Action {
    void run() throws Exception;
  }

  private static final String ADDRESS_FILE = "zookeeper.address";
  private static final String NO_TICKET =
      "it has not been shown a Kerberos ticket that it takes." + StoreKeys.SASL_REMEDY;

  private final String place;
  private final CuratorFramework client;
  private final CuratorZnodes znodes;
  private final @Nullable EmbeddedZooKeeper embedded;
  private final @Nullable ZooKeeperSasl sasl;

  /** It loses the old secret once the store has. */
  private volatile ZnodeLayout layout;

  /** Whether the last attempt was refused for want of SASL. */
  private volatile boolean wantsTicket;

  /** Another likely cause of silence, if there is one. */
  private Supplier<String> likelyCause = () -> "";

  private ZooKeeperConnection(
      ZnodeLayout layout,
      String place,
      String address,
      int timeoutMs,
      ZKClientConfig config,
      HostProvider servers,
      @Nullable ZooKeeperSasl sasl,
      @Nullable EmbeddedZooKeeper embedded) {
    this.sasl = sasl;
    this.layout = layout;
    this.place = place;
    this.embedded = embedded;
    config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
    this.client =
        CuratorFrameworkFactory.builder()
            .connectString(address)
            .zookeeperFactory(
                (named, sessionMs, watcher, readOnly) ->
                    this.sasl == null
                        ? new ZooKeeper(named, sessionMs, watcher, readOnly, servers, config)
                        : this.sasl.newClient(named, sessionMs, watcher, readOnly))
            .sessionTimeoutMs(timeoutMs)
            .connectionTimeoutMs(timeoutMs)
            .authorization(layout.logins())
            .aclProvider(new Acls())
            .ensembleTracker(false)
            // A blind retry of a write that did succeed would fail, or be made twice.
            .retryPolicy(new RetryNTimes(0, 0))
            .build();
    this.znodes = new CuratorZnodes(client.getZookeeperClient());
  }

  /** The servers that the settings name, as ZooKeeper's client takes them. Empty if none. */
  public static String addressIn(Settings settings) {
    return String.join(
        ",",
        settings.get(
            settings.isSet(StoreKeys.ADDRESS) ? StoreKeys.ADDRESS : StoreKeys.HADOOP_ADDRESS));
  }

  public static List<Endpoint> serversAt(String address) {
    return new ConnectStringParser(address)
        .getServerAddresses().stream()
            .map(server -> new Endpoint(server.getHostString(), server.getPort()))
            .toList();
  }

  /**
   * Returns once ZooKeeper has answered, or after a session time-out. It goes on trying.
   *
   * @param stateFolder where an embedded ZooKeeper keeps its data
   * @param onFault told if an embedded ZooKeeper fails
   */
  public static ZooKeeperConnection connect(
      Settings settings,
      Credentials credentials,
      RootSecrets secrets,
      Path stateFolder,
      Consumer<Throwable> onFault) {
    ZnodeLayout layout = new ZnodeLayout(secrets);
    String address = addressIn(settings);
    int timeoutMs =
        (int) Math.min(settings.get(StoreKeys.SESSION_TIMEOUT).toMillis(), Integer.MAX_VALUE);
    if (!address.isEmpty()) {
      ZooKeeperTls tls = new ZooKeeperTls(settings, credentials);
      ZKClientConfig config = tls.clientConfig(address);
      var servers = new TrustedZooKeeperHosts(address, tls.isEnabled(), settings);
      ZooKeeperSasl sasl =
          StoreKeys.mayUseSasl(settings)
              ? ZooKeeperSasl.logIn(settings, address, servers, config).orElse(null)
              : null;
      return new ZooKeeperConnection(
              layout, "ZooKeeper at " + address, address, timeoutMs, config, servers, sasl, null)
          .start(() -> tls.likelyCause(address) + servers.lastRefusal());
    }
    Path folder = embeddedFolder(stateFolder, secrets);
    EmbeddedZooKeeper server =
        explaining(
            "open the store in " + folder,
            () -> {
              EmbeddedZooKeeper started =
                  EmbeddedZooKeeper.start(folder, layout.privateAcl(), onFault);
              Files.writeString(stateFolder.resolve(ADDRESS_FILE), started.endpoint().toString());
              return started;
            });
    String own = server.endpoint().toString();
    var servers = new TrustedZooKeeperHosts(own, /* usesTls= */ false, settings);
    return new ZooKeeperConnection(
            layout, folder.toString(), own, timeoutMs, new ZKClientConfig(), servers, null, server)
        .start(servers::lastRefusal);
  }

  /** Where an embedded ZooKeeper keeps this cluster's data. */
  public static Path embeddedFolder(Path stateFolder, RootSecrets secrets) {
    return stateFolder.resolve("zookeeper-" + secrets.clusterId());
  }

  /** Where the ZooKeeper that was last embedded with this folder listens. */
  public static String lastEmbeddedAddress(Path stateFolder) {
    return explaining(
        "find the running store", () -> Files.readString(stateFolder.resolve(ADDRESS_FILE)));
  }

  public boolean isEmbedded() {
    return embedded != null;
  }

  public boolean isConnected() {
    return client.getZookeeperClient().isConnected();
  }

  /** For one who has just connected, and would rather fail than wait. */
  public void requireConnection() {
    if (!isConnected()) {
      throw new WeftException(ErrorCode.UNAVAILABLE, whySilent());
    }
  }

  /** For how long ZooKeeper may be silent before that needs explaining. */
  public Duration connectionTimeout() {
    return Duration.ofMillis(client.getZookeeperClient().getConnectionTimeoutMs());
  }

  public String whySilent() {
    if (wantsTicket) {
      return place + " hangs up: " + NO_TICKET;
    }
    return "%s did not answer within %d ms. Start it, or correct %s or %s."
            .formatted(
                place,
                connectionTimeout().toMillis(),
                StoreKeys.ADDRESS.name(),
                StoreKeys.HADOOP_ADDRESS.name())
        + likelyCause.get()
        + (sasl == null ? "" : sasl.lastProblem());
  }

  public RootSecrets secrets() {
    return layout.secrets();
  }

  /** From now on nothing is opened with the old secret, whatever the store's header may claim. */
  public void forgetOldSecret() {
    layout = new ZnodeLayout(secrets().withoutOld());
  }

  public CuratorFramework curator() {
    return client;
  }

  public Znodes znodes() {
    return znodes;
  }

  /** For calls that must not block. It is of no use once its session has ended. */
  public ZooKeeper session() {
    return znodes.session();
  }

  /** What the servers agreed to, which may not be what was asked for. */
  public Duration sessionTimeout() {
    return Duration.ofMillis(client.getZookeeperClient().getLastNegotiatedSessionTimeoutMs());
  }

  /** The znode below which the cluster's ResourceManagers stand in line. */
  public String electionPath() {
    return layout.election();
  }

  public boolean hasStore() {
    requireConnection();
    return attempt("look for the store", () -> znodes.read(layout.root())).isPresent();
  }

  /** Makes an empty store if there is none, and refuses one that this weft cannot use. */
  public void prepareStore() {
    requireConnection();
    perform("open the store", () -> new HeaderZnode(znodes, layout).prepare(parentAcl()));
  }

  /**
   * Refuses a root key other than that of the first ResourceManager to use this name. Stores are
   * named for their keys, so one with the wrong key would quietly lead an empty cluster.
   */
  public void requireOwnerOf(String clusterName) {
    String path = ZnodeLayout.NAME_PREFIX + URLEncoder.encode(clusterName, UTF_8);
    String own = secrets().clusterId();
    String owner =
        attempt(
            "join the cluster",
            () -> {
              ZnodeLayout.createIfAbsent(znodes, ZnodeLayout.PARENT, new byte[0], parentAcl());
              ZnodeLayout.createIfAbsent(znodes, path, own.getBytes(UTF_8), layout.readableAcl());
              return znodes.read(path).map(znode -> znode.data().toStringUtf8()).orElse(own);
            });
    if (!owner.equals(own)) {
      throw WeftException.invalidConfiguration(
          ("This ResourceManager's root secret (%s) is not the cluster's (%s). Give it the"
                  + " credentials of the other ResourceManagers or, for a new cluster, another %s.")
              .formatted(own, PlainText.oneLine(owner), ClusterKeys.CLUSTER_NAME.name()));
    }
  }

  @Override
  public void close() {
    if (sasl != null) {
      sasl.close();
    }
    client.close();
    if (embedded != null) {
      embedded.close();
    }
  }

  @Override
  public String toString() {
    return place;
  }

  /** Turns a failure into one line, which starts "Cannot", then the purpose. */
  public <T> T attempt(String purpose, Callable<T> action) {
    try {
      T result = explaining(purpose + " in " + place, action);
      wantsTicket = false;
      return result;
    } catch (WeftException e) {
      wantsTicket |= e.getMessage().endsWith(NO_TICKET);
      throw e;
    }
  }

  public void perform(String purpose, Action action) {
    attempt(
        purpose,
        () -> {
          action.run();
          return action;
        });
  }

  List<ACL> parentAcl() {
    return embedded == null ? layout.sharedAcl() : layout.privateAcl();
  }

  private static <T> T explaining(String purpose, Callable<T> action) {
    try {
      return action.call();
    } catch (WeftException explained) {
      throw explained;
    } catch (KeeperException.NoAuthException e) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          ("Cannot %s (%s). If the cluster's root secret has been replaced, install the new one here"
                  + " (weft credentials resourcemanager).")
              .formatted(purpose, e.getMessage()),
          e);
    } catch (KeeperException.SessionClosedRequireAuthException
        | KeeperException.AuthFailedException e) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "Cannot " + purpose + ": " + NO_TICKET, e);
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new WeftException(ErrorCode.UNAVAILABLE, "Cannot " + purpose + " (" + e + ").", e);
    }
  }

  private ZooKeeperConnection start(Supplier<String> likelyCause) {
    this.likelyCause = likelyCause;
    int timeoutMs = client.getZookeeperClient().getConnectionTimeoutMs();
    perform(
        "connect",
        () -> {
          client.start();
          client.blockUntilConnected(timeoutMs, TimeUnit.MILLISECONDS);
        });
    return this;
  }

  /** For the znodes that Curator makes. */
  private final class Acls implements ACLProvider {
    @Override
    public List<ACL> getDefaultAcl() {
      return layout.electionAcl();
    }

    @Override
    public List<ACL> getAclForPath(String path) {
      return path.equals(ZnodeLayout.PARENT) ? parentAcl() : layout.electionAcl();
    }
  }
}
