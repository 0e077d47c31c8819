package io.weft.rm.store;

import io.weft.common.cluster.TlsKeys;
import io.weft.common.config.Settings;
import io.weft.common.rpc.ListenerCheck;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;

/**
 * Without TLS, gives ZooKeeper's client a server on loopback only while a trusted account holds its
 * port. The client sends its login as soon as it has connected, and that opens the whole store.
 */
final class TrustedZooKeeperHosts implements HostProvider {
  /** Nothing can listen on port 0, so the client treats the server as one that is down. */
  static final InetSocketAddress NOWHERE =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final HostProvider servers;
  private final boolean usesTls;
  private final List<String> trustedAccounts;
  private volatile String refusal = "";

  TrustedZooKeeperHosts(String address, boolean usesTls, Settings settings) {
    this.servers = new StaticHostProvider(new ConnectStringParser(address).getServerAddresses());
    this.usesTls = usesTls;
    this.trustedAccounts = settings.get(TlsKeys.TRUSTED_ACCOUNTS);
  }

  /** Why a server was last passed over since one answered, as a further sentence, or empty. */
  String lastRefusal() {
    return refusal;
  }

  @Override
  public InetSocketAddress next(long spinDelayMs) {
    InetSocketAddress server = servers.next(spinDelayMs);
    try {
      if (!usesTls && !server.isUnresolved() && server.getAddress().isLoopbackAddress()) {
        ListenerCheck.requireTrusted(server, trustedAccounts);
      }
      return server;
    } catch (IOException e) {
      refusal = " " + e.getMessage() + ".";
      return NOWHERE;
    }
  }

  @Override
  public int size() {
    return servers.size();
  }

  @Override
  public void onConnected() {
    refusal = "";
    servers.onConnected();
  }

  @Override
  public boolean updateServerList(Collection<InetSocketAddress> all, InetSocketAddress current) {
    return servers.updateServerList(all, current);
  }
}
