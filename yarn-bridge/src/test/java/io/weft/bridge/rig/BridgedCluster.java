package io.weft.bridge.rig;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.weft.bridge.client.ClientFolder;
import io.weft.bridge.client.ClientSettings;
import io.weft.bridge.nm.NodeBridge;
import io.weft.bridge.records.HadoopTokens.Delegation;
import io.weft.bridge.records.YarnIds;
import io.weft.bridge.rm.ResourceManagerBridge;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.tls.Trust;
import io.weft.nm.NodeManager;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.Explanation;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.KeyState;
import io.weft.proto.Role;
import io.weft.proto.Standing;
import io.weft.rm.ResourceManager;
import io.weft.rm.service.FrontEndContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** A ResourceManager and nodes in this JVM, with their bridges, which run real containers. */
public final class BridgedCluster implements AutoCloseable {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "weft.bridge.enabled", "true",
          "yarn.resourcemanager.address", "127.0.0.1:0",
          "yarn.scheduler.minimum-allocation-mb", "128",
          "yarn.nodemanager.resource.memory-mb", "8192",
          "yarn.nodemanager.resource.cpu-vcores", "32",
          "weft.nodemanager.allow-root", "true",
          "weft.nodemanager.share-account", "true");

  private final Path root = Files.createTempDirectory("weft-bridge");
  private final WeftHome home = new WeftHome(root.resolve("home"));
  private final List<NodeManager> nodes = new ArrayList<>();
  private final List<Peer> peers = new ArrayList<>();
  private volatile long bridgeAheadMs;
  private final Clock bridgesClock =
      new Clock() {
        @Override
        public long wallMs() {
          return SYSTEM.wallMs() + bridgeAheadMs;
        }

        @Override
        public long monotonicMs() {
          return SYSTEM.monotonicMs();
        }
      };
  private Settings settings;
  private ResourceManager resourceManager;
  private FrontEndContext daemon;

  public BridgedCluster(Map<String, String> overrides) throws IOException {
    settings = Settings.of(DEFAULTS).with(overrides);
    home.credentials().initialize("admin");
    startResourceManager();
  }

  /** As the administrator. */
  public void keys(Function<KeyServiceGrpc.KeyServiceBlockingStub, KeyState> change) {
    try (RpcChannel channel = new RpcChannel(resourceManager.endpoint(), Trust.NONE)) {
      var unused =
          change.apply(KeyServiceGrpc.newBlockingStub(channel.as(home.credentials().ownToken())));
    }
  }

  /** Sets the clock by which the tokens of {@code weft env} expire so far ahead. */
  public void setBridgeAhead(Duration lead) {
    bridgeAheadMs = lead.toMillis();
  }

  /** What {@code weft why} is told. */
  public Explanation explain(String user, ApplicationId id) {
    try (RpcChannel channel = new RpcChannel(resourceManager.endpoint(), Trust.NONE)) {
      return ClientServiceGrpc.newBlockingStub(channel.as(tokenOf(user)))
          .explainApplication(YarnIds.fromYarn(id));
    }
  }

  public Path newFolder() throws IOException {
    return Files.createTempDirectory(root, "folder");
  }

  public void addNode(Map<String, String> overrides) {
    ClusterAccess access =
        new ClusterAccess(List.of(resourceManager.endpoint()), home.credentials().nodeToken());
    NodeManager node =
        NodeManager.start(settings.with(overrides), home, access, List.of(new NodeBridge()));
    nodes.add(node);
    node.ready().join();
  }

  public void restartLastNode() {
    nodes.remove(nodes.size() - 1).handOver();
    addNode(Map.of());
  }

  public void restartResourceManager() {
    Map<String, String> samePorts = new HashMap<>();
    samePorts.put("yarn.resourcemanager.address", resourceManager.endpoint().toString());
    samePorts.put("weft.bridge.address", standing().getSelf().getBridgeAddress());
    resourceManager.close();
    settings = settings.with(samePorts);
    startResourceManager();
  }

  public Token tokenOf(String user) {
    long nowMs = Clock.SYSTEM.wallMs();
    return home.credentials()
        .rootKey()
        .issue(TokenLifetimes.personal(Role.USER, user, nowMs, Duration.ofDays(1)));
  }

  /** What {@code weft env} would give the holder of the token. */
  public Credentials credentials(Token token, Duration life) throws IOException {
    return credentials(new Delegation(token, "", Clock.SYSTEM.wallMs() + life.toMillis()));
  }

  public Credentials credentials(Delegation delegation) throws IOException {
    return Peer.readCredentials(
        new ClientFolder(newFolder()).writeToken(clientSettings(), delegation));
  }

  public YarnConfiguration configuration() throws IOException {
    ClientFolder folder = new ClientFolder(newFolder());
    folder.writeConfiguration(clientSettings(), Optional.empty());
    YarnConfiguration configuration = new YarnConfiguration();
    for (String file : List.of("core-site.xml", "yarn-site.xml")) {
      configuration.addResource(folder.configuration().resolve(file).toUri().toURL());
    }
    configuration.setInt("ipc.client.connect.retry.interval", 50);
    configuration.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 50);
    configuration.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 60_000);
    return configuration;
  }

  public Peer user(String name) throws IOException {
    return peer(name, credentials(tokenOf(name), Duration.ofDays(1)));
  }

  /** A process that says that it is this user, and holds these tokens. */
  public Peer peer(String name, Credentials credentials) throws IOException {
    Peer peer = new Peer(name, credentials, configuration());
    peers.add(peer);
    return peer;
  }

  @Override
  public void close() throws IOException {
    peers.forEach(Peer::close);
    nodes.forEach(NodeManager::close);
    resourceManager.close();
    MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private ClientSettings clientSettings() {
    return ClientSettings.of(settings, List.of(resourceManager.endpoint()), standing());
  }

  private Standing standing() {
    return daemon.knownLeader().current();
  }

  private void startResourceManager() {
    resourceManager =
        ResourceManager.start(
            settings,
            home,
            List.of(
                started -> {
                  daemon = started;
                  return new ResourceManagerBridge(bridgesClock).start(started);
                }));
  }
}
