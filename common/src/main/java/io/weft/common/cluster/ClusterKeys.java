package io.weft.common.cluster;

import io.weft.common.config.Key;
import io.weft.common.rpc.Endpoint;
import java.net.URI;
import java.util.Optional;
import java.util.function.Function;

/** The keys that daemons and clients share. */
public final class ClusterKeys {
  public static final int DEFAULT_PORT = 8032;

  public static final Key<Optional<String>> RESOURCE_MANAGER_HOST =
      Key.optional(
          "yarn.resourcemanager.hostname",
          Endpoint.LOOPBACK,
          Function.identity(),
          "The ResourceManager's host, when its address is not set.");

  public static final Key<Optional<Endpoint>> RESOURCE_MANAGER_ADDRESS =
      Key.optional(
          "yarn.resourcemanager.address",
          "the host, port " + DEFAULT_PORT,
          Key.endpoint(DEFAULT_PORT),
          "Where the ResourceManager serves clients, nodes and ApplicationMasters. With port 0 it picks"
              + " a free one, which those who share its WEFT_HOME find.");

  public static final Key<Optional<URI>> CLUSTER_DIR =
      Key.optional(
          "weft.cluster.dir",
          "$WEFT_HOME/cluster",
          ClusterDirectory::parseRoot,
          "A folder that every node and client sees, on HDFS or a shared mount, for users' staging"
              + " files, job history and logs.");

  private ClusterKeys() {}
}
