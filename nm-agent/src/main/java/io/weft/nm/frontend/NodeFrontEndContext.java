package io.weft.nm.frontend;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.config.Settings;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.Keyring;
import io.weft.nm.auxiliary.AuxiliaryServices;
import io.weft.nm.services.ContainerService;
import io.weft.proto.NodeAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * What a NodeManager gives its front ends.
 *
 * @param binding the node's host and certificate, for a port of the front end's choosing
 * @param formerPorts those of the node's last run, by name
 * @param address completes once every front end has its port
 */
public record NodeFrontEndContext(
    Settings settings,
    Binding binding,
    Map<String, Integer> formerPorts,
    ClusterAccess access,
    Keyring keyring,
    ContainerService containers,
    AuxiliaryServices services,
    NodeCondition condition,
    NodeContents contents,
    CompletableFuture<NodeAddress> address) {
  /** Zero if there was none. */
  public int formerPort(String name) {
    return formerPorts.getOrDefault(name, 0);
  }
}
