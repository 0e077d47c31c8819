package io.weft.mr.shuffle;

import com.google.protobuf.ByteString;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ServerChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.netty.handler.timeout.IdleStateHandler;
import io.weft.common.config.Settings;
import io.weft.common.containers.AuxiliaryService;
import io.weft.common.containers.LocalApplication;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.ConnectionLimit;
import io.weft.common.rpc.NetworkThreads;
import io.weft.common.rpc.ServerLimits;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Serves a node's map output to the reducers of the same job, from inside the NodeManager. */
public final class ShuffleService implements AuxiliaryService {
  private static final int FILE_THREADS = 4;

  /** A reducer may stop reading while it merges to disk, but not for twice this long. */
  private static final int MAX_STALL_MINUTES = 10;

  /** A job that has had a container on this node. */
  record Job(LocalApplication files, ShuffleSecret secret) {}

  private final Map<ApplicationId, Job> jobs = new ConcurrentHashMap<>();
  private final ChannelGroup channels =
      new DefaultChannelGroup(NetworkThreads.threads().next(), true);

  /** Its queue is bounded by the connections, each of which opens one file at a time. */
  private final ExecutorService fileThreads =
      Executors.newFixedThreadPool(FILE_THREADS, DaemonThreads.named("shuffle files"));

  @Override
  public String name() {
    return ShuffleSecret.SERVICE_NAME;
  }

  @Override
  public int start(Settings settings, Binding suggested) {
    int configuredPort = settings.get(ShuffleKeys.PORT).intValue();
    Binding binding = configuredPort == 0 ? suggested : suggested.onPort(configuredPort);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(NetworkThreads.threads())
            .channelFactory(
                (ChannelFactory<ServerChannel>) () -> perAddress(settings).listenAt(binding))
            .childHandler(
                new ConnectionInitializer(
                    settings.get(ShuffleKeys.MAX_CONNECTIONS), binding.identity().isPresent()))
            .bind(binding.socketAddress())
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw WeftException.invalidConfiguration(
          "The shuffle service cannot listen on %s: %s. Free the port, or set %s."
              .formatted(binding, bound.cause().getMessage(), ShuffleKeys.PORT.name()));
    }
    channels.add(bound.channel());
    return ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }

  @Override
  public void applicationArrived(LocalApplication application, byte[] serviceData) {
    jobs.put(
        application.id(),
        new Job(application, new ShuffleSecret(ByteString.copyFrom(serviceData))));
  }

  @Override
  public void applicationFinished(ApplicationId application) {
    jobs.remove(application);
  }

  @Override
  public void close() {
    channels.close().awaitUninterruptibly();
    fileThreads.shutdown();
  }

  /** No other machine can take all the places, with or without a job's secret. */
  private static ConnectionLimit perAddress(Settings settings) {
    ServerLimits limits = ServerLimits.from(settings);
    int most = Math.max(1, settings.get(ShuffleKeys.MAX_CONNECTIONS) / 2);
    return new ConnectionLimit(
        peer ->
            Math.min(
                limits.connectionsFrom(peer), peer.isLoopbackAddress() ? Integer.MAX_VALUE : most),
        FetchHandler.TRANSPORT);
  }

  /** Sets up each connection, and stops accepting while there are too many. */
  private final class ConnectionInitializer extends ChannelInitializer<SocketChannel> {
    private final int maxConnections;
    private final boolean encrypted;
    private int connections;

    ConnectionInitializer(int maxConnections, boolean encrypted) {
      this.encrypted = encrypted;
      this.maxConnections = maxConnections;
    }

    @Override
    protected void initChannel(SocketChannel connection) {
      channels.add(connection);
      count(connection.parent(), 1);
      connection.closeFuture().addListener(closed -> count(connection.parent(), -1));
      connection
          .pipeline()
          .addLast(
              new IdleStateHandler(true, 0, MAX_STALL_MINUTES, 0, TimeUnit.MINUTES),
              new LengthFieldBasedFrameDecoder(
                  ShuffleFrames.MAX_BYTES,
                  0,
                  ShuffleFrames.LENGTH_BYTES,
                  0,
                  ShuffleFrames.LENGTH_BYTES));
      if (encrypted) {
        connection.pipeline().addLast(new ChunkedWriteHandler());
      }
      connection.pipeline().addLast(new FetchHandler(jobs, fileThreads, encrypted));
    }

    private synchronized void count(Channel listener, int change) {
      connections += change;
      listener.config().setAutoRead(connections < maxConnections);
    }
  }
}
