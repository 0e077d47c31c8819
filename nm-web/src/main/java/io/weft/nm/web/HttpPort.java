package io.weft.nm.web;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ServerChannel;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.ConnectionLimit;
import io.weft.common.rpc.NetworkThreads;
import io.weft.common.rpc.ServerLimits;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Answers one request on each connection. It runs on the Netty that a node has loaded anyway, since
 * every machine pays for a server's memory.
 */
final class HttpPort implements AutoCloseable {
  private static final int MAX_CONNECTIONS_PER_ADDRESS = 64;
  private static final int MAX_REQUESTS = 256;
  private static final int CHUNK_BYTES = 64 << 10;

  /** For the head of the reply to be sent, from the connection's start, and then for each chunk. */
  private static final int PATIENCE_SECONDS = 30;

  private final ChannelGroup channels =
      new DefaultChannelGroup(NetworkThreads.threads().next(), true);

  /** A route may wait for the ResourceManager, and must not hold up the health check meanwhile. */
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MAX_REQUESTS,
          PATIENCE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          DaemonThreads.named("weft web"));

  private final NodeRoutes routes;
  private final ServerLimits limits;

  HttpPort(NodeRoutes routes, ServerLimits limits) {
    this.routes = routes;
    this.limits = limits;
  }

  /** Returns the port. */
  int listen(Binding binding) {
    ConnectionLimit limit =
        new ConnectionLimit(
            peer -> Math.min(limits.connectionsFrom(peer), MAX_CONNECTIONS_PER_ADDRESS),
            NodeRequest.TRANSPORT);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(NetworkThreads.threads())
            .channelFactory(
                (ChannelFactory<ServerChannel>)
                    () -> limit.listenAt(binding, ApplicationProtocolNames.HTTP_1_1))
            .childHandler(new ConnectionInitializer())
            .bind(binding.socketAddress())
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw WeftException.invalidConfiguration(
          "Cannot serve HTTP on %s (%s). Give %s another port."
              .formatted(binding, bound.cause().getMessage(), NodeWebKeys.ADDRESS.name()));
    }
    channels.add(bound.channel());
    return ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }

  @Override
  public void close() {
    channels.close().awaitUninterruptibly();
    threads.shutdownNow();
  }

  private final class ConnectionInitializer extends ChannelInitializer<SocketChannel> {
    @Override
    protected void initChannel(SocketChannel connection) {
      channels.add(connection);
      connection
          .pipeline()
          .addLast(
              new IdleStateHandler(0, PATIENCE_SECONDS, 0),
              new HttpServerCodec(
                  new HttpDecoderConfig().setMaxHeaderSize(routes.maxHeaderBytes())),
              new RequestHandler(connection.remoteAddress().getAddress()));
    }
  }

  private final class RequestHandler extends SimpleChannelInboundHandler<Object> {
    private final InetAddress peer;
    private boolean asked;

    RequestHandler(InetAddress peer) {
      this.peer = peer;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Object message) {
      if (asked || !(message instanceof HttpRequest request)) {
        return;
      }
      asked = true;
      // A peer that hangs up now still counts until it is answered, which bounds its threads.
      context.channel().config().setAutoRead(false);
      threads.execute(() -> send(context, routes.answer(request, peer), request.method()));
    }

    private static void send(ChannelHandlerContext context, HttpReply reply, HttpMethod method) {
      HttpResponse head =
          new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(reply.status()));
      reply.headers().forEach(head.headers()::set);
      head.headers()
          .set("Content-Length", reply.length())
          .set("X-Content-Type-Options", "nosniff")
          .set("Cache-Control", "no-store");
      HttpUtil.setKeepAlive(head, false);
      try {
        transmit(context, head);
        if (!method.equals(HttpMethod.HEAD)) {
          reply.body().writeTo(new BodyStream(context));
        }
        transmit(context, LastHttpContent.EMPTY_LAST_CONTENT);
      } catch (IOException | WeftException brokenOff) {
        // If the peer is still there, the length tells it that some is missing.
      } finally {
        reply.release().run();
        var unused = context.close();
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof IdleStateEvent) {
        var unused = context.close();
      }
    }

    /** A reset, a peer that does not speak TLS, or a request too many is not worth a log line. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var unused = context.close();
    }
  }

  /** Waits until the socket has taken it, so nothing piles up for a slow reader. */
  private static void transmit(ChannelHandlerContext context, HttpObject message)
      throws IOException {
    ChannelFuture written = context.writeAndFlush(message).awaitUninterruptibly();
    if (!written.isSuccess()) {
      throw new IOException(written.cause());
    }
  }

  private static final class BodyStream extends OutputStream {
    private final ChannelHandlerContext context;

    BodyStream(ChannelHandlerContext context) {
      this.context = context;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; done += CHUNK_BYTES) {
        int size = Math.min(CHUNK_BYTES, length - done);
        transmit(
            context, new DefaultHttpContent(Unpooled.wrappedBuffer(bytes, offset + done, size)));
      }
    }
  }
}
