package io.weft.common.cluster;

import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import java.util.List;

/**
 * All that a client or a node needs to call a cluster: where its ResourceManagers are, a token, and
 * whose certificates to believe.
 */
public record ClusterAccess(
    List<Endpoint> resourceManagers, TokenSource tokens, Trust trust, MaxWait maxWait) {
  public ClusterAccess {
    resourceManagers = List.copyOf(resourceManagers);
  }

  public ClusterAccess(List<Endpoint> resourceManagers, Token token, Trust trust) {
    this(resourceManagers, new TokenSource.Fixed(token), trust, MaxWait.INTERACTIVE);
  }

  /** For a cluster on loopback. */
  public ClusterAccess(List<Endpoint> resourceManagers, Token token) {
    this(resourceManagers, token, Trust.NONE);
  }

  public ClusterAccess waiting(MaxWait other) {
    return new ClusterAccess(resourceManagers, tokens, trust, other);
  }

  /** If it {@link #signsIn}, this may block, and fails as a call does. */
  public Token token() {
    return tokens.token();
  }

  /** Whether it trades a Kerberos ticket for its tokens, as it needs them. */
  public boolean signsIn() {
    return tokens.signsIn();
  }

  /** A connection that only a ResourceManager of this cluster can answer. */
  public RpcChannel channelTo(Endpoint resourceManager) {
    return new RpcChannel(resourceManager, trust.forResourceManagers());
  }
}
