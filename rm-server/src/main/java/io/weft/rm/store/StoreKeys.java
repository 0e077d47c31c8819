package io.weft.rm.store;

import io.weft.common.config.Key;
import java.time.Duration;
import java.util.List;

/** Where the ResourceManager keeps its state. */
public final class StoreKeys {
  public static final Key<List<String>> ADDRESS =
      Key.list(
          "yarn.resourcemanager.zk-address",
          "",
          "The ZooKeeper servers that keep the ResourceManager's state, each as host:port. With"
              + " none, it runs a private one in its WEFT_HOME.");

  public static final Key<List<String>> HADOOP_ADDRESS =
      Key.list("hadoop.zk.address", "", "Applies when " + ADDRESS.name() + " is not set.");

  public static final Key<Duration> SESSION_TIMEOUT =
      Key.millis(
          "yarn.resourcemanager.zk-timeout-ms",
          10_000,
          "The ZooKeeper session's time-out, and how long a starting ResourceManager waits for"
              + " ZooKeeper.");

  private StoreKeys() {}
}
