package io.weft.rm.store;

import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.HighAvailability;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.DaemonLogin;
import io.weft.common.kerberos.JaasSection;
import io.weft.common.kerberos.ServicePrincipal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows a Kerberos ticket to an ensemble whose servers the KDC knows. It stands between ZooKeeper's
 * client and the list of servers, because that client gives up for good if it connects and then
 * cannot get a ticket. It holds tickets for all the servers, so that reconnecting needs no KDC.
 */
final class ZooKeeperSasl implements HostProvider, AutoCloseable {
  private enum Use {
    UNKNOWN,
    YES,
    NO
  }

  private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperSasl.class);
  private static final long RETRY_SECONDS = 5;

  private final HostProvider servers;
  private final List<InetSocketAddress> all;
  private final ZKClientConfig config;
  private final String service;
  private final DaemonLogin login;
  private final JaasSection section;
  private volatile Use use = Use.UNKNOWN;
  private volatile String problem = "";
  private boolean closed;

  private ZooKeeperSasl(
      String address,
      HostProvider servers,
      ZKClientConfig config,
      String service,
      DaemonLogin login) {
    this.servers = servers;
    this.all = new ConnectStringParser(address).getServerAddresses();
    this.config = config;
    this.service = service;
    this.login = login;
    this.section = new JaasSection(login);
    config.setProperty(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY, section.name());
  }

  /** Empty for a tool that cannot read the ResourceManager's keytab, and may well not need it. */
  static Optional<ZooKeeperSasl> logIn(
      Settings settings, String address, HostProvider servers, ZKClientConfig config) {
    ServicePrincipal self;
    try {
      self = principalIn(settings);
    } catch (WeftException noKeys) {
      if (settings.isSet(StoreKeys.PRINCIPAL)) {
        throw noKeys;
      }
      LOG.warn("{} ZooKeeper is shown no ticket.", noKeys.getMessage());
      return Optional.empty();
    }
    String service = settings.get(StoreKeys.SERVER_PRINCIPAL).replaceFirst("[/@].*", "");
    return Optional.of(
        new ZooKeeperSasl(address, servers, config, service, DaemonLogin.startApart(self)));
  }

  /** Why it last could not show a ticket, as a further sentence, or empty. */
  String lastProblem() {
    return problem;
  }

  ZooKeeper newClient(String address, int sessionMs, Watcher curator, boolean readOnly)
      throws IOException {
    return new ZooKeeper(address, sessionMs, recovering(curator), readOnly, this, config);
  }

  /** Has Curator start a new session after a refusal, which ends the client that it has. */
  private Watcher recovering(Watcher curator) {
    return event -> {
      if (event.getState() != KeeperState.AuthFailed) {
        curator.process(event);
        return;
      }
      problem = " It has refused a Kerberos ticket." + StoreKeys.SASL_REMEDY;
      LOG.warn("Cannot use ZooKeeper.{}", problem);
      curator.process(new WatchedEvent(EventType.None, KeeperState.Disconnected, null));
      CompletableFuture.delayedExecutor(RETRY_SECONDS, TimeUnit.SECONDS)
          .execute(() -> expire(curator));
    };
  }

  @Override
  public InetSocketAddress next(long spinDelayMs) {
    InetSocketAddress server = servers.next(spinDelayMs);
    if (use == Use.NO || server.isUnresolved() || server.equals(TrustedZooKeeperHosts.NOWHERE)) {
      return server;
    }
    String host = hostOf(server);
    DaemonLogin.Availability ticket = login.keepTicketFor(service, host);
    boolean isHeld = ticket == DaemonLogin.Availability.HELD;
    problem = isHeld ? "" : " There is no Kerberos ticket for %s/%s.".formatted(service, host);
    if (use == Use.UNKNOWN && ticket != DaemonLogin.Availability.NOT_NOW) {
      use = isHeld ? Use.YES : Use.NO;
      if (isHeld) {
        fetchAllTickets();
      }
    }
    config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, Boolean.toString(isHeld));
    config.setProperty(ZKClientConfig.ZOOKEEPER_SERVER_PRINCIPAL, service + "/" + host);
    return isHeld || use != Use.YES ? server : TrustedZooKeeperHosts.NOWHERE;
  }

  /** It comes after the client's JAAS login, and before its first word of SASL. */
  @Override
  public void onConnected() {
    section.lendTickets();
    servers.onConnected();
  }

  @Override
  public int size() {
    return servers.size();
  }

  @Override
  public boolean updateServerList(Collection<InetSocketAddress> list, InetSocketAddress current) {
    return servers.updateServerList(list, current);
  }

  @Override
  public synchronized void close() {
    closed = true;
    login.close();
  }

  private synchronized void expire(Watcher curator) {
    if (!closed) {
      curator.process(new WatchedEvent(EventType.None, KeeperState.Expired, null));
    }
  }

  private void fetchAllTickets() {
    all.stream()
        .map(server -> new InetSocketAddress(server.getHostString(), server.getPort()))
        .filter(server -> !server.isUnresolved())
        .forEach(server -> login.keepTicketFor(service, hostOf(server)));
  }

  /** As ZooKeeper's own client names a server. */
  private String hostOf(InetSocketAddress server) {
    if (!config.getBoolean(ZKClientConfig.ZK_SASL_CLIENT_CANONICALIZE_HOSTNAME, true)) {
      return server.getHostName();
    }
    String canonical = server.getAddress().getCanonicalHostName();
    return canonical.equals(server.getAddress().getHostAddress())
        ? server.getHostName()
        : canonical;
  }

  private static ServicePrincipal principalIn(Settings site) {
    Settings own = HighAvailability.in(site).map(group -> group.asOwnMember(site)).orElse(site);
    String host = ClusterFinder.listenAddress(own).host();
    return own.isSet(StoreKeys.PRINCIPAL)
        ? ServicePrincipal.of(own, StoreKeys.PRINCIPAL, StoreKeys.KEYTAB, host)
        : ServicePrincipal.ofResourceManager(own, host);
  }
}
