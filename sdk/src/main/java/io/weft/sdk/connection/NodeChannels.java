package io.weft.sdk.connection;

import io.grpc.Channel;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.SignedProto;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One connection for each node that has been called. */
public final class NodeChannels implements AutoCloseable {
  /** A connection that was made before the node was revoked is not used after that. */
  private record Key(NodeId node, long revokedAtMs) {}

  private final Map<Key, RpcChannel> channels = new ConcurrentHashMap<>();
  private final Trust trust;

  public NodeChannels(Trust trust) {
    this.trust = trust;
  }

  public Channel to(NodeId node, SignedProto signed) {
    Token token = new Token(signed);
    RpcChannel channel =
        channels.computeIfAbsent(
            new Key(node, token.claims().getNodeRevokedAtMs()),
            unused -> RpcChannel.toNode(node, token, trust));
    channel.connect();
    return channel.as(token);
  }

  @Override
  public void close() {
    channels.values().forEach(RpcChannel::close);
  }
}
