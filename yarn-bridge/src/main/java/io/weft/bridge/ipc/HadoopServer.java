package io.weft.bridge.ipc;

import io.weft.bridge.BridgeKeys;
import io.weft.bridge.records.YarnResources;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.rpc.ServerLimits;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.thirdparty.protobuf.BlockingService;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.LoggerFactory;

/** Hadoop's own RPC server behind its relay, set up from none of Hadoop's configuration files. */
public final class HadoopServer implements Closeable {
  private static final int MAX_CONNECTIONS = 20_000;

  /** One of YARN's protocols: the interface that names it on the wire, and what answers it. */
  public record Protocol(Class<?> name, BlockingService service) {}

  /**
   * How much it takes on.
   *
   * @param handlers how many calls may be in progress at once
   * @param requestBytes the largest request of a peer that has authenticated
   */
  public record Capacity(int handlers, int requestBytes) {}

  private final RPC.Server server;
  private final AuthenticatingRelay relay;
  private final int port;

  /**
   * Returns once it serves.
   *
   * @param addressKey the setting that chooses another address, if this one is in use
   */
  public HadoopServer(
      Settings settings,
      InetSocketAddress address,
      Key<?> addressKey,
      CallContext callContext,
      Capacity capacity,
      List<Protocol> protocols) {
    server = startOnLoopback(settings, callContext, capacity, protocols);
    relay =
        new AuthenticatingRelay(
            new InetSocketAddress(
                InetAddress.getLoopbackAddress(), server.getListenerAddress().getPort()),
            !callContext.trustsClaimedUsers(),
            SaslHandshakeTracker.MAX_BYTES
                + (callContext.signIn().isPresent() ? TicketAcceptor.MAX_TICKET_BYTES : 0));
    try {
      port = relay.listen(address, ServerLimits.from(settings));
    } catch (IOException e) {
      server.stop();
      throw WeftException.invalidConfiguration(
          "The YARN bridge cannot listen on %s:%d (%s). Stop what has that port, or change %s."
              .formatted(
                  address.getHostString(), address.getPort(), e.getMessage(), addressKey.name()));
    }
    LoggerFactory.getLogger(HadoopServer.class).info("Answering YARN's RPC on port {}", port);
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    relay.close();
    server.stop();
  }

  private static RPC.Server startOnLoopback(
      Settings settings, CallContext callContext, Capacity capacity, List<Protocol> protocols) {
    YarnResources.declareTypes(settings);
    FailedHandshakes.audit();
    Configuration configuration = new Configuration(false);
    // With "simple", a peer without a token may connect, and its first call is told how to get one.
    boolean takesTickets = callContext.signIn().isPresent();
    configuration.set("hadoop.security.authentication", takesTickets ? "kerberos" : "simple");
    configuration.set(
        "hadoop.rpc.protection", String.join(",", settings.get(BridgeKeys.PROTECTION)));
    configuration.setInt("ipc.maximum.data.length", capacity.requestBytes());
    configuration.setInt("ipc.server.max.connections", MAX_CONNECTIONS);
    protocols.forEach(
        protocol ->
            RPC.setProtocolEngine(configuration, protocol.name(), ProtobufRpcEngine2.class));

    RPC.Server server;
    try {
      server =
          new RPC.Builder(configuration)
              .setProtocol(protocols.get(0).name())
              .setInstance(protocols.get(0).service())
              .setBindAddress(InetAddress.getLoopbackAddress().getHostAddress())
              .setPort(0)
              .setNumHandlers(capacity.handlers())
              .setSecretManager(new PresentedToken.Passwords(callContext))
              .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (Protocol protocol : protocols.subList(1, protocols.size())) {
      server.addProtocol(RPC.RpcKind.RPC_PROTOCOL_BUFFER, protocol.name(), protocol.service());
    }
    server.addSuppressedLoggingExceptions(YarnException.class);
    RelayedConnections.requireOf(server);
    DeferredImpersonation.install();
    if (takesTickets) {
      GssapiServer.install();
    }
    server.start();
    return server;
  }
}
