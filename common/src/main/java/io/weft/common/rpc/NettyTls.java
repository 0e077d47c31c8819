package io.weft.common.rpc;

import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.weft.common.text.PlainText;
import io.weft.common.tls.ServerIdentity;
import io.weft.common.tls.Trust;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.slf4j.LoggerFactory;

/** Puts TLS on Netty's connections. A process that stays on loopback never loads this. */
final class NettyTls {
  /** A JVM that has just started, on a full node, may need far more than Netty's ten seconds. */
  private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(30);

  private static final int MAX_REPORTED_PEERS = 1000;

  /** Peers retry, so each one's failure is logged once a minute. */
  private static final Set<String> REPORTED =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder()
              .maximumSize(MAX_REPORTED_PEERS)
              .expireAfterWrite(Duration.ofMinutes(1))
              .<String, Boolean>build()
              .asMap());

  private NettyTls() {}

  static void secure(NettyChannelBuilder channel, Trust trust) {
    channel.sslContext(context(trust.sslContext(), true, ApplicationProtocolNames.HTTP_2));
  }

  /** A listener whose every connection starts with TLS, below whatever its server adds. */
  static ServerChannel listener(ServerIdentity identity, String protocol) {
    SslContext context = context(identity.sslContext(), false, protocol);
    ServerChannel listener = new NioServerSocketChannel();
    listener
        .pipeline()
        .addLast(
            new ChannelInboundHandlerAdapter() {
              @Override
              public void channelRead(ChannelHandlerContext accepting, Object accepted) {
                Channel connection = (Channel) accepted;
                connection.pipeline().addFirst(handler(context, identity, connection));
                accepting.fireChannelRead(connection);
              }
            });
    return listener;
  }

  private static SslHandler handler(SslContext context, ServerIdentity own, Channel connection) {
    String peer = ((InetSocketAddress) connection.remoteAddress()).getHostString();
    SslHandler handler = context.newHandler(connection.alloc());
    handler.setHandshakeTimeoutMillis(HANDSHAKE_TIMEOUT.toMillis());
    handler
        .handshakeFuture()
        .addListener(
            handshake -> {
              // One that only connects and leaves is a probe of the port.
              if (handshake.cause() instanceof SSLException failure) {
                report(peer, explain(failure, own));
              }
            });
    return handler;
  }

  private static void report(String peer, String explanation) {
    String line = "TLS with " + peer + " failed: " + explanation;
    if (!REPORTED.contains(line) && REPORTED.add(line)) {
      LoggerFactory.getLogger(NettyTls.class).warn(line);
    }
  }

  private static String explain(SSLException failure, ServerIdentity own) {
    if (failure instanceof NotSslRecordException) {
      return "it spoke in the clear, as to a loopback address. It must dial this host by name.";
    }
    String reason =
        PlainText.oneLine(String.valueOf(Throwables.getRootCause(failure).getMessage()));
    if (!reason.contains("certificate") && !reason.contains("unknown_ca")) {
      return reason;
    }
    if (own.expiry().isBefore(Instant.now())) {
      return "it refused our certificate, which expired at %s. Install a new one, and restart."
          .formatted(own.expiry());
    }
    return "it refused our certificate, which %s issued for %s. It trusts another CA, or meant to"
            .formatted(own.issuer(), own.hosts())
        + " reach another server.";
  }

  private static SslContext context(SSLContext jdk, boolean client, String protocol) {
    return new JdkSslContext(
        jdk,
        client,
        null,
        IdentityCipherSuiteFilter.INSTANCE,
        new ApplicationProtocolConfig(
            Protocol.ALPN,
            SelectorFailureBehavior.NO_ADVERTISE,
            SelectedListenerFailureBehavior.ACCEPT,
            protocol),
        ClientAuth.NONE,
        new String[] {"TLSv1.3", "TLSv1.2"},
        false);
  }
}
