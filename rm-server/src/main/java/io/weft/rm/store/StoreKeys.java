package io.weft.rm.store;

import io.weft.common.config.Key;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.apache.zookeeper.client.ConnectStringParser;

/** Where the ResourceManager keeps its state. */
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

  private StoreKeys() {}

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
