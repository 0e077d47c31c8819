package io.weft.rm.zookeeper;

import com.google.common.base.Throwables;
import io.weft.common.cluster.CredentialFile;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.ExpiryWarnings;
import io.weft.common.cluster.ServerBindings;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.PrivateFiles;
import io.weft.common.tls.ServerIdentity;
import io.weft.proto.ErrorCode;
import io.weft.rm.store.StoreKeys;
import io.weft.rm.store.ZooKeeperConnection;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.zookeeper.server.DatadirCleanupManager;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.admin.AdminServer.AdminServerException;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/**
 * One server of a ZooKeeper ensemble. Each of its ports demands a client's certificate from weft's
 * own CA, which only ResourceManagers and the other servers have.
 */
public final class EnsembleMember implements AutoCloseable {
  private static final String ADMITTED = "admitted-ca.pem";
  private static final int SNAPSHOTS_KEPT = 3;
  private static final int PURGE_INTERVAL_HOURS = 1;

  private final QuorumPeerMain server = new QuorumPeerMain();
  private final QuorumPeerConfig config = new QuorumPeerConfig();

  /** By their ports for clients. */
  private final List<Endpoint> members;

  private final Endpoint own;
  private final Path folder;
  private final ExpiryWarnings expiryWatch;
  private volatile boolean closed;

  /** ZooKeeper takes part of its settings as system properties, so a process can hold only one. */
  public EnsembleMember(Settings settings, WeftHome home) {
    ServerBindings bindings = new ServerBindings(settings, home.credentials());
    ServerIdentity identity = bindings.zooKeeper();
    String address = ZooKeeperConnection.addressIn(settings);
    this.members = membersAt(address);
    this.own = ownAmong(members, identity.hosts(), address);
    this.folder = home.state("zookeeper");
    requireFree(own.port());
    requireFree(settings.get(ZooKeeperServerKeys.PEER_PORT).intValue());
    requireFree(settings.get(ZooKeeperServerKeys.ELECTION_PORT).intValue());
    try {
      PrivateFiles.createFolders(folder);
      Files.writeString(folder.resolve("myid"), numberOf(own) + "\n");
      Files.writeString(folder.resolve(ADMITTED), bindings.zooKeeperClients().pem());
      config.parseProperties(properties(settings, home.credentials()));
    } catch (IOException | QuorumPeerConfig.ConfigException e) {
      throw WeftException.invalidConfiguration(
          "Cannot set up ZooKeeper in %s (%s).".formatted(folder, e));
    }
    this.expiryWatch = new ExpiryWarnings(Optional.of(identity), Optional.empty());
  }

  public Endpoint endpoint() {
    return own;
  }

  /** Returns once it has been closed. It serves while most of the ensemble is up. */
  public void serve() {
    new DatadirCleanupManager(
            folder.toFile(), folder.toFile(), SNAPSHOTS_KEPT, PURGE_INTERVAL_HOURS)
        .start();
    try {
      server.runFromConfig(config);
    } catch (IOException | AdminServerException | RuntimeException e) {
      throw failure(Throwables.getRootCause(e).toString());
    }
    if (!closed) {
      throw failure("see its log");
    }
  }

  @Override
  public void close() {
    closed = true;
    expiryWatch.close();
    server.close();
  }

  private static List<Endpoint> membersAt(String address) {
    if (address.isEmpty()) {
      throw WeftException.invalidConfiguration(
          "No ensemble is configured. List its servers in "
              + StoreKeys.HADOOP_ADDRESS.name()
              + ".");
    }
    return ZooKeeperConnection.serversAt(address);
  }

  private static Endpoint ownAmong(List<Endpoint> members, List<String> hosts, String address) {
    List<Endpoint> own =
        members.stream()
            .filter(member -> hosts.stream().anyMatch(member.host()::equalsIgnoreCase))
            .toList();
    if (own.size() != 1) {
      throw WeftException.invalidConfiguration(
          ("This server's certificate is for %s, which must be exactly one of the servers %s. Correct"
                  + " %s, or install this host's file (weft credentials zookeeper).")
              .formatted(String.join(" and ", hosts), address, StoreKeys.HADOOP_ADDRESS.name()));
    }
    return own.get(0);
  }

  /** ZooKeeper's id of a member. */
  private int numberOf(Endpoint member) {
    return members.indexOf(member) + 1;
  }

  private WeftException failure(String cause) {
    return new WeftException(
        ErrorCode.INTERNAL,
        "ZooKeeper has stopped (%s). Check that %s can be written.".formatted(cause, folder));
  }

  private Properties properties(Settings settings, Credentials credentials) {
    Properties zoo = new Properties();
    zoo.put("dataDir", folder.toString());
    zoo.put("secureClientPort", Integer.toString(own.port()));
    for (Endpoint member : members) {
      Endpoint peer =
          new Endpoint(member.host(), settings.get(ZooKeeperServerKeys.PEER_PORT).intValue());
      zoo.put(
          "server." + numberOf(member),
          peer + ":" + settings.get(ZooKeeperServerKeys.ELECTION_PORT));
    }
    zoo.put("standaloneEnabled", "false");
    // A host's own name often resolves to a loopback address there.
    zoo.put("quorumListenOnAllIPs", "true");
    zoo.put("tickTime", "1000");
    zoo.put("initLimit", "30");
    zoo.put("syncLimit", "5");
    zoo.put("maxSessionTimeout", "600000");
    zoo.put("admin.enableServer", "false");

    zoo.put("serverCnxnFactory", NettyServerCnxnFactory.class.getName());
    zoo.put("sslQuorum", "true");
    for (String ssl : List.of("ssl.", "ssl.quorum.")) {
      zoo.put(
          ssl + "keyStore.location",
          credentials.path(CredentialFile.ZOOKEEPER_CERTIFICATE).toString());
      zoo.put(ssl + "trustStore.location", folder.resolve(ADMITTED).toString());
      zoo.put(ssl + "clientAuth", "need");
      // Who may connect follows from the certificate, and reverse DNS is often wrong.
      zoo.put(ssl + "clientHostnameVerification", "false");
    }
    return zoo;
  }

  /** ZooKeeper binds two of its ports later, on threads that retry and print stack traces. */
  private static void requireFree(int port) {
    try {
      new ServerSocket(port).close();
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot listen on port %d: %s. Free that port or configure another."
              .formatted(port, e.getMessage()));
    }
  }
}
