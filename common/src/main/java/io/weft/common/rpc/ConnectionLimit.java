package io.weft.common.rpc;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ServerChannel;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.CallerLimitKeys;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.ToIntFunction;

/**
 * In a listening channel's pipeline, it drops the connections past the limits before anything is
 * spent on them, a TLS handshake least of all.
 */
public final class ConnectionLimit extends ChannelInboundHandlerAdapter {
  private final ToIntFunction<InetAddress> perAddress;
  private final String transport;
  private final Multiset<InetAddress> open = HashMultiset.create();

  public ConnectionLimit(ToIntFunction<InetAddress> perAddress, String transport) {
    this.perAddress = perAddress;
    this.transport = transport;
  }

  /** The binding's listener, under this limit. */
  public ServerChannel listenAt(Binding binding) {
    return listenAt(binding, ApplicationProtocolNames.HTTP_2);
  }

  /** For a server whose TLS must agree on another protocol than gRPC's. */
  public ServerChannel listenAt(Binding binding, String protocol) {
    ServerChannel listener = binding.newListener(protocol);
    listener.pipeline().addFirst(this);
    return listener;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object accepted) {
    Channel connection = (Channel) accepted;
    if (connection.remoteAddress() instanceof InetSocketAddress peer && admit(peer.getAddress())) {
      connection.closeFuture().addListener(closed -> release(peer.getAddress()));
      context.fireChannelRead(connection);
    } else {
      // It has no event loop yet, which an ordinary close would need.
      connection.unsafe().closeForcibly();
    }
  }

  private synchronized boolean admit(InetAddress peer) {
    int allowed = perAddress.applyAsInt(peer);
    if (open.size() >= ServerLimits.MAX_CONNECTIONS || open.count(peer) >= allowed) {
      String why =
          "The port takes %d connections, and %d from this address (%s)."
              .formatted(
                  ServerLimits.MAX_CONNECTIONS,
                  allowed,
                  CallerLimitKeys.CONNECTIONS_PER_ADDRESS.name());
      AuditLog.LOG.refusedUnknown(
          "Connect",
          transport,
          peer.getHostAddress(),
          new WeftException(ErrorCode.OVERLOADED, why));
      return false;
    }
    open.add(peer);
    return true;
  }

  private synchronized void release(InetAddress peer) {
    open.remove(peer);
  }
}
