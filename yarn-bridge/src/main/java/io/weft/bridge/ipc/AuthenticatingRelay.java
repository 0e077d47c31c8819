package io.weft.bridge.ipc;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.weft.common.authority.AuditLog;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.ConnectionLimit;
import io.weft.common.rpc.NetworkThreads;
import io.weft.common.rpc.ServerLimits;
import io.weft.proto.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The port that peers connect to. It relays each connection to Hadoop's server on loopback, and
 * bounds the size, time and number of those that have not proved a token or a ticket. Hadoop's
 * server has no such limits, and allocates whatever length a peer announces.
 */
final class AuthenticatingRelay implements Closeable {
  private static final int MAX_UNAUTHENTICATED = 1024;
  private static final int HANDSHAKE_SECONDS = 30;

  /** From the address and port that Hadoop's server sees to the real peer's address. */
  private static final Map<String, String> PEERS = new ConcurrentHashMap<>();

  private final ChannelGroup channels =
      new DefaultChannelGroup(NetworkThreads.threads().next(), true);

  /** Oldest first. */
  private final Set<Relay> unauthenticated = new LinkedHashSet<>();

  private final InetSocketAddress server;
  private final boolean requiresTokens;
  private final int handshakeBytes;

  AuthenticatingRelay(InetSocketAddress server, boolean requiresTokens, int handshakeBytes) {
    this.handshakeBytes = handshakeBytes;
    this.server = server;
    this.requiresTokens = requiresTokens;
  }

  /** Empty if that connection has closed, or did not come through a relay. */
  static Optional<String> peerBehind(String address, int port) {
    return Optional.ofNullable(PEERS.get(address + ":" + port));
  }

  /** Returns the port. */
  int listen(InetSocketAddress address, ServerLimits limits) throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(NetworkThreads.threads())
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .handler(new ConnectionLimit(limits::connectionsFrom, CallContext.TRANSPORT))
            .childOption(ChannelOption.AUTO_READ, false)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel peer) {
                    channels.add(peer);
                    new Relay(peer).start();
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(bound.cause().getMessage(), bound.cause());
    }
    channels.add(bound.channel());
    return ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }

  @Override
  public void close() {
    channels.close().awaitUninterruptibly();
  }

  /** The oldest makes way, so that idle connections cannot keep honest peers out. */
  private synchronized void track(Relay relay) {
    unauthenticated.add(relay);
    if (unauthenticated.size() > MAX_UNAUTHENTICATED) {
      Relay oldest = unauthenticated.iterator().next();
      unauthenticated.remove(oldest);
      oldest.refuse("Over " + MAX_UNAUTHENTICATED + " connections have not proved a token.");
    }
  }

  private synchronized void untrack(Relay relay) {
    unauthenticated.remove(relay);
  }

  private static void closeAfterWrites(Channel channel) {
    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }

  /** One peer's connection and its own to the server, which share a thread. */
  private final class Relay {
    private final SocketChannel peer;
    private final String address;
    private @Nullable SaslHandshakeTracker handshake;

    Relay(SocketChannel peer) {
      this.peer = peer;
      this.address = peer.remoteAddress().getAddress().getHostAddress();
    }

    void start() {
      if (requiresTokens) {
        awaitToken();
      }
      ChannelFuture binding =
          new Bootstrap()
              .group(peer.eventLoop())
              .channel(NioSocketChannel.class)
              .option(ChannelOption.AUTO_READ, false)
              .handler(new Copier(peer, this::passesFromServer))
              .bind(server.getAddress(), 0);
      Channel inner = binding.channel();
      peer.pipeline().addLast(new Copier(inner, this::passesFromPeer));
      peer.closeFuture()
          .addListener(
              closed -> {
                var unused = inner.close();
              });
      inner.closeFuture().addListener(closed -> closeAfterWrites(peer));
      binding
          .addListener(ChannelFutureListener.CLOSE_ON_FAILURE)
          .addListener(bound -> connect(inner));
    }

    /** The server admits only connections that are listed by the time that they arrive. */
    private void connect(Channel inner) {
      if (inner.isOpen() && inner.localAddress() instanceof InetSocketAddress local) {
        String seenAs = local.getAddress().getHostAddress() + ":" + local.getPort();
        PEERS.put(seenAs, address);
        inner.closeFuture().addListener(closed -> PEERS.remove(seenAs));
        inner
            .connect(server)
            .addListener(ChannelFutureListener.CLOSE_ON_FAILURE)
            .addListener(
                connected -> {
                  if (connected.isSuccess()) {
                    inner.read();
                    peer.read();
                  }
                });
      }
    }

    private void awaitToken() {
      handshake = new SaslHandshakeTracker(handshakeBytes);
      track(this);
      Runnable expire =
          () -> {
            if (handshake != null) {
              refuse("It did not prove a token within " + HANDSHAKE_SECONDS + " s.");
            }
          };
      Future<?> deadline = peer.eventLoop().schedule(expire, HANDSHAKE_SECONDS, TimeUnit.SECONDS);
      peer.closeFuture()
          .addListener(
              closed -> {
                deadline.cancel(false);
                untrack(this);
              });
    }

    private boolean passesFromPeer(ByteBuf bytes) {
      if (handshake != null && !handshake.admits(bytes)) {
        refuse("It sent or announced over " + handshakeBytes + " bytes without a token.");
        return false;
      }
      return true;
    }

    private boolean passesFromServer(ByteBuf bytes) throws IOException {
      if (handshake != null && handshake.succeedsWith(bytes)) {
        handshake = null;
        untrack(this);
      }
      return true;
    }

    void refuse(String why) {
      AuditLog.LOG.refusedUnknown(
          "Connect",
          CallContext.TRANSPORT,
          address,
          new WeftException(ErrorCode.UNAUTHENTICATED, why));
      var unused = peer.close();
    }
  }

  private interface Filter {
    boolean passes(ByteBuf bytes) throws IOException;
  }

  /** Reads on only once what it has read is written, so it holds one buffer at most. */
  private static final class Copier extends ChannelInboundHandlerAdapter {
    private final Channel target;
    private final Filter filter;

    Copier(Channel target, Filter filter) {
      this.target = target;
      this.filter = filter;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
      ByteBuf bytes = (ByteBuf) message;
      try {
        if (filter.passes(bytes)) {
          target
              .writeAndFlush(bytes.retain())
              .addListener(ChannelFutureListener.CLOSE_ON_FAILURE)
              .addListener(written -> context.read());
        }
      } finally {
        bytes.release();
      }
    }

    /** A reset is not worth a log line. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var unused = context.close();
    }
  }
}
