package io.weft.rm.zookeeper;

import io.weft.common.config.Key;

/** The ports on which the servers of {@code weft zookeeper} talk among themselves. */
public final class ZooKeeperServerKeys {
  private static final int HIGHEST_PORT = 65_535;

  public static final Key<Long> PEER_PORT =
      Key.of(
          "weft.zookeeper.peer-port",
          "2888",
          Key.between(1, HIGHEST_PORT),
          "For `weft zookeeper`: the port on which the leading server hears from the others.");

  public static final Key<Long> ELECTION_PORT =
      Key.of(
          "weft.zookeeper.election-port",
          "3888",
          Key.between(1, HIGHEST_PORT),
          "For `weft zookeeper`: the port on which the servers elect their leader.");

  private ZooKeeperServerKeys() {}
}
