package io.weft.common.rpc;

import io.grpc.Codec;
import io.grpc.DecompressorRegistry;
import io.grpc.netty.NettyServerBuilder;
import io.weft.common.authority.Caller;
import io.weft.common.authority.CallerLimitKeys;
import io.weft.common.authority.Rule;
import io.weft.common.config.Settings;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.proto.Role;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/** How much of a port its peers may take up. */
public record ServerLimits(Optional<Integer> connectionsPerAddress, int openCallsPerUser) {
  public static final ServerLimits DEFAULT = from(Settings.NONE);

  static final int MAX_CONNECTIONS = 65_536;
  static final int MAX_STREAMS_PER_CONNECTION = 65_536;

  /** Counted from a request's first byte until it is answered or, on a stream, has come whole. */
  static final int MAX_BYTES_PER_USER = 64 << 20;

  private static final int MAX_ANONYMOUS_CALLS = 256;
  private static final int MAX_ANONYMOUS_MESSAGE_BYTES = 1024;
  private static final int MAX_USER_MESSAGE_BYTES = 2 << 20;
  private static final int MAX_MASTER_MESSAGE_BYTES = 16 << 20;
  private static final long HANDSHAKE_SECONDS = 30;
  private static final long IDLE_MINUTES = 30;

  /** It logs a stack trace for each peer that talks nonsense. Held, or its level would be lost. */
  private static final Logger TRANSPORT_LOG =
      Logger.getLogger(NettyServerBuilder.class.getPackageName());

  public static ServerLimits from(Settings settings) {
    return new ServerLimits(
        settings.get(CallerLimitKeys.CONNECTIONS_PER_ADDRESS),
        settings.get(CallerLimitKeys.OPEN_CALLS_PER_USER));
  }

  int openCallsFor(Caller caller) {
    if (caller.isAnonymous()) {
      return MAX_ANONYMOUS_CALLS;
    }
    // All of a cluster's nodes may share one token.
    return caller.token().getRole() == Role.NODE ? Integer.MAX_VALUE : openCallsPerUser;
  }

  static int messageBytesFor(Rule rule, Caller caller) {
    if (rule.kind() == Rule.Kind.SIGN_IN) {
      return TicketAcceptor.MAX_TICKET_BYTES;
    }
    if (caller.isAnonymous()) {
      return MAX_ANONYMOUS_MESSAGE_BYTES;
    }
    return switch (caller.token().getRole()) {
      case NODE, TASK -> NetworkThreads.MAX_MESSAGE_BYTES;
      case APPLICATION_MASTER -> MAX_MASTER_MESSAGE_BYTES;
      default -> MAX_USER_MESSAGE_BYTES;
    };
  }

  /** A cluster on one machine makes every connection from the same address. */
  public int connectionsFrom(InetAddress peer) {
    return connectionsPerAddress.orElse(
        peer.isLoopbackAddress() ? MAX_CONNECTIONS : CallerLimitKeys.USUAL_CONNECTIONS_PER_ADDRESS);
  }

  NettyServerBuilder applyTo(NettyServerBuilder server, Binding binding) {
    TRANSPORT_LOG.setLevel(Level.SEVERE);
    return server
        .channelFactory(
            () ->
                new ConnectionLimit(this::connectionsFrom, AuthenticationInterceptor.TRANSPORT)
                    .listenAt(binding))
        .handshakeTimeout(HANDSHAKE_SECONDS, TimeUnit.SECONDS)
        .maxConnectionIdle(IDLE_MINUTES, TimeUnit.MINUTES)
        .maxConcurrentCallsPerConnection(MAX_STREAMS_PER_CONNECTION)
        .maxInboundMessageSize(NetworkThreads.MAX_MESSAGE_BYTES)
        // A message must be as large on the wire as it is in memory, to be counted there.
        .decompressorRegistry(DecompressorRegistry.emptyInstance().with(Codec.Identity.NONE, false))
        .addStreamTracerFactory(new OpenCallLimiter(this));
  }
}
