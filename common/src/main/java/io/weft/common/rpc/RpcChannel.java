package io.weft.common.rpc;

import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * A connection to one peer, made on first use and again after a break. Answers arrive on the
 * network threads, so their observers must not block.
 */
public final class RpcChannel implements AutoCloseable {
  /** How long a peer may be silent during a call before it is pinged, and then given up. */
  static final long KEEP_ALIVE_SECONDS = 20;

  private final Endpoint peer;
  private final ManagedChannel channel;

  /** Off loopback it speaks TLS, and only to a server that it can believe. */
  public RpcChannel(Endpoint peer, Trust trust) {
    this(peer, trust, Duration.ofSeconds(KEEP_ALIVE_SECONDS));
  }

  RpcChannel(Endpoint peer, Trust trust, Duration handshakeTimeout) {
    EventLoopGroup threads = NetworkThreads.threads();
    NettyChannelBuilder builder =
        NettyChannelBuilder.forAddress(peer.dialledHost(), peer.port())
            .channelFactory(() -> newSocket(peer, trust, handshakeTimeout))
            .eventLoopGroup(threads)
            .directExecutor()
            // Cluster traffic must not follow a proxy that the user's JVM has set for the web.
            .proxyDetector(address -> null)
            .disableRetry()
            .disableServiceConfigLookUp()
            .maxInboundMessageSize(NetworkThreads.MAX_MESSAGE_BYTES)
            .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS);
    if (peer.isLoopback()) {
      builder.usePlaintext();
    } else {
      NettyTls.secure(builder, trust);
    }
    this.peer = peer;
    this.channel = builder.build();
  }

  /** Does the slow part of a JVM's first connection, which is to load gRPC. It sends nothing. */
  public static void loadLibraries() {
    new RpcChannel(new Endpoint(Endpoint.LOOPBACK, 0), Trust.NONE).close();
    new NioSocketChannel().unsafe().closeForcibly();
  }

  /** To a node, whose certificate must not be one that the token for calling it says is revoked. */
  public static RpcChannel toNode(NodeId node, Token token, Trust trust) {
    return new RpcChannel(node.endpoint(), trust.revokedAt(token.claims().getNodeRevokedAtMs()));
  }

  private static NioSocketChannel newSocket(Endpoint peer, Trust trust, Duration handshakeTimeout) {
    NioSocketChannel socket = new NioSocketChannel();
    socket.pipeline().addFirst(new HandshakeTimeout(handshakeTimeout));
    if (peer.isLoopback()) {
      socket.pipeline().addFirst(new ListenerCheck(trust.accounts()));
    }
    return socket;
  }

  public Endpoint peer() {
    return peer;
  }

  /** For making stubs whose calls carry this token. */
  public Channel as(Token token) {
    Metadata headers = new Metadata();
    headers.put(
        AuthenticationInterceptor.AUTHORIZATION, AuthenticationInterceptor.SCHEME + token.encode());
    return ClientInterceptors.intercept(
        channel, MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  /** For the sign-in, which is how a caller gets one. */
  public Channel withoutToken() {
    return channel;
  }

  /** Connects now. Callers that pace their own retries use this to skip gRPC's long back-off. */
  public void connect() {
    if (channel.getState(true) == ConnectivityState.TRANSIENT_FAILURE) {
      channel.resetConnectBackoff();
    }
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  /**
   * Gives up a connection on which the server never says a word. The kernel accepts connections for
   * a frozen process, and gRPC's pings begin only once the server has spoken.
   */
  private static final class HandshakeTimeout extends ReadTimeoutHandler {
    HandshakeTimeout(Duration limit) {
      super(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      context.fireChannelRead(bytes);
      context.pipeline().remove(this);
    }

    @Override
    protected void readTimedOut(ChannelHandlerContext context) {
      context.fireExceptionCaught(new IOException("It took the connection, but does not answer"));
      var unused = context.close();
    }
  }
}
