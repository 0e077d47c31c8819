package io.weft.nm.state;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.Keyring;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeWelcome;
import org.jspecify.annotations.Nullable;

/** What the node has learned by registering, for use off the loop. */
public final class CurrentRegistration {
  private record Terms(NodeId node, String clusterDir, boolean isSecured, String webUrl) {}

  private final Keyring keyring = Keyring.awaitingKeys();
  private volatile @Nullable Terms terms;

  public void welcomed(NodeId node, NodeWelcome welcome) {
    terms =
        new Terms(
            node, welcome.getClusterDir(), welcome.getClusterDirIsSecured(), welcome.getWebUrl());
    keyring.update(welcome);
  }

  public boolean isKnown() {
    return terms != null;
  }

  public NodeId node() {
    return terms().node();
  }

  /** Verifies grants, and the tokens of those who call the node. */
  public Keyring keyring() {
    return keyring;
  }

  public String clusterDir() {
    return terms().clusterDir();
  }

  public boolean isClusterDirSecured() {
    return terms().isSecured();
  }

  /** Of the ResourceManager that it last registered with, or empty. */
  public String webUrl() {
    return isKnown() ? terms().webUrl() : "";
  }

  private Terms terms() {
    Terms known = terms;
    if (known == null) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE, "The node has not registered with a ResourceManager yet.");
    }
    return known;
  }
}
