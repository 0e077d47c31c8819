package io.weft.common.cluster;

import io.weft.common.rpc.Endpoint;
import io.weft.common.security.Token;
import java.util.List;

/**
 * All that a client or a node needs to call a cluster: where its ResourceManagers are, and a token.
 */
public record ClusterAccess(List<Endpoint> resourceManagers, Token token) {
  public ClusterAccess {
    resourceManagers = List.copyOf(resourceManagers);
  }
}
