package io.weft.common.rpc;

import com.google.common.base.Throwables;
import io.grpc.BindableService;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.EventLoopGroup;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rules;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A gRPC server on which every call is authenticated. Services run on the network threads, so they
 * must only validate and hand over, never block.
 */
public final class RpcServer implements AutoCloseable {
  private static final long DRAIN_MS = 200;

  private final Server server;
  private final Binding binding;

  private RpcServer(Server server, Binding binding) {
    this.server = server;
    this.binding = binding;
  }

  public static Builder on(Binding binding) {
    return new Builder(binding);
  }

  /** With the real port, if the system chose it. */
  public Endpoint endpoint() {
    return binding.advertised();
  }

  /** With the real port too. */
  public Binding binding() {
    return binding;
  }

  /** Gives calls in flight a moment to finish, then cuts them off. */
  @Override
  public void close() {
    try {
      if (!server.shutdown().awaitTermination(DRAIN_MS, TimeUnit.MILLISECONDS)) {
        server.shutdownNow().awaitTermination(DRAIN_MS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      server.shutdownNow();
      Thread.currentThread().interrupt();
    }
  }

  /** There is no way to add a service without saying who may call it. */
  public static final class Builder {
    private final Binding requested;
    private final NettyServerBuilder netty;
    private ServerLimits limits = ServerLimits.DEFAULT;

    private Builder(Binding requested) {
      this.requested = requested;
      EventLoopGroup threads = NetworkThreads.threads();
      this.netty =
          NettyServerBuilder.forAddress(requested.socketAddress())
              .bossEventLoopGroup(threads)
              .workerEventLoopGroup(threads)
              .directExecutor()
              .permitKeepAliveTime(RpcChannel.KEEP_ALIVE_SECONDS / 2, TimeUnit.SECONDS);
    }

    public Builder within(ServerLimits chosen) {
      limits = chosen;
      return this;
    }

    public Builder serve(BindableService service, TokenVerifier verifier, Rules rules) {
      return serve(service, verifier, rules, anyone -> {});
    }

    /** The policy sees each caller whom the rules admit, and refuses one by throwing. */
    public Builder serve(
        BindableService service, TokenVerifier verifier, Rules rules, Consumer<Caller> policy) {
      netty.addService(
          ServerInterceptors.intercept(
              service, new AuthenticationInterceptor(verifier, rules, policy)));
      return this;
    }

    public RpcServer start() {
      try {
        Server server = limits.applyTo(netty, requested).build().start();
        return new RpcServer(server, requested.onPort(server.getPort()));
      } catch (IOException e) {
        throw WeftException.invalidConfiguration(
            "Cannot listen on "
                + requested
                + ": "
                + Throwables.getRootCause(e).getMessage()
                + ". Free that port, or configure another address of this machine.");
      }
    }
  }
}
