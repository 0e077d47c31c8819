package io.weft.rm.context;

import io.weft.common.rpc.Endpoint;
import io.weft.common.security.SigningKey;
import java.net.URI;
import java.util.List;

/** What stays the same for as long as one ResourceManager leads. */
public record Term(
    long epoch,
    long clusterTimestamp,
    SigningKey rootKey,
    URI clusterDirectory,
    List<Endpoint> resourceManagers) {
  public String clusterId() {
    return rootKey.fingerprint();
  }
}
