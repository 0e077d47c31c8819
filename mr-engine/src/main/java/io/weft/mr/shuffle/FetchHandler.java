package io.weft.mr.shuffle;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.stream.ChunkedNioFile;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.util.concurrent.Future;
import io.weft.common.authority.AuditLog;
import io.weft.common.containers.LocalApplication;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.text.PlainText;
import io.weft.mr.runs.Extent;
import io.weft.mr.runs.MapOutputFile;
import io.weft.proto.ErrorCode;
import io.weft.proto.mr.FetchReply;
import io.weft.proto.mr.FetchRequest;
import io.weft.proto.mr.RunSize;
import io.weft.proto.mr.SignedFetch;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.hadoop.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the one request of a connection, with one file open at a time. */
final class FetchHandler extends SimpleChannelInboundHandler<ByteBuf> {
  static final String TRANSPORT = "shuffle";

  private static final Logger LOG = LoggerFactory.getLogger(FetchHandler.class);
  private static final int REQUEST_DEADLINE_SECONDS = 10;
  private static final Pattern MAP_ATTEMPT = Pattern.compile("attempt_\\d+_\\d+_m_\\d+_\\d+");

  private final Map<ApplicationId, ShuffleService.Job> jobs;
  private final Executor fileThreads;
  private final boolean encrypted;
  private boolean asked;

  FetchHandler(
      Map<ApplicationId, ShuffleService.Job> jobs, Executor fileThreads, boolean encrypted) {
    this.encrypted = encrypted;
    this.jobs = jobs;
    this.fileThreads = fileThreads;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Runnable dropIfSilent =
        () -> {
          if (!asked) {
            close(context.channel());
          }
        };
    Future<?> deadline =
        context.executor().schedule(dropIfSilent, REQUEST_DEADLINE_SECONDS, TimeUnit.SECONDS);
    context.channel().closeFuture().addListener(closed -> deadline.cancel(false));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) throws IOException {
    if (asked) {
      throw new IOException("A connection carries one request");
    }
    asked = true;
    Channel connection = context.channel();
    SignedFetch signed = SignedFetch.parseFrom(frame.nioBuffer());
    FetchRequest request = FetchRequest.parseFrom(signed.getRequest());
    ShuffleService.Job job = jobs.get(ApplicationId.from(request.getApplication()));
    if (job == null || !job.secret().hasSigned(signed)) {
      refuse(connection, "the node does not know the job, or has another shuffle secret for it");
    } else if (!request.getMapAttemptsList().stream().allMatch(MAP_ATTEMPT.asMatchPredicate())) {
      refuse(connection, "the request names something other than a map attempt");
    } else {
      new Transfer(connection, job.files(), request).continueLater();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    // The first event comes even while a long file is moving. Later ones come only if it is not.
    if (event instanceof IdleStateEvent idle && !idle.isFirst()) {
      close(context.channel());
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.debug("Dropped the shuffle connection of {}", context.channel().remoteAddress(), cause);
    close(context.channel());
  }

  private static void refuse(Channel connection, String reason) {
    String peer = ((InetSocketAddress) connection.remoteAddress()).getAddress().getHostAddress();
    AuditLog.LOG.refusedUnknown(
        "Fetch", TRANSPORT, peer, new WeftException(ErrorCode.ACCESS_DENIED, reason));
    send(connection, FetchReply.newBuilder().setRefused(reason))
        .addListener(ChannelFutureListener.CLOSE);
  }

  private static ChannelFuture send(Channel connection, FetchReply.Builder reply) {
    return connection.writeAndFlush(Unpooled.wrappedBuffer(ShuffleFrames.encode(reply.build())));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
  private static void close(Channel connection) {
    connection.close();
  }

  /** Sends the requested outputs in turn. Opening may block, so it keeps off network threads. */
  private final class Transfer {
    private final Channel connection;
    private final LocalApplication files;
    private final int partition;
    private final Iterator<String> attempts;

    Transfer(Channel connection, LocalApplication files, FetchRequest request) {
      this.connection = connection;
      this.files = files;
      this.partition = request.getPartition();
      this.attempts = request.getMapAttemptsList().iterator();
    }

    void continueLater() {
      if (attempts.hasNext() && connection.isActive()) {
        String attempt = attempts.next();
        fileThreads.execute(() -> serve(attempt).addListener(this::sent));
      } else {
        close(connection);
      }
    }

    private void sent(Future<?> outcome) {
      if (outcome.isSuccess()) {
        continueLater();
      } else {
        close(connection);
      }
    }

    private ChannelFuture serve(String attempt) {
      FileChannel file = null;
      try {
        file = files.open(MapOutputFile.relativePath(attempt));
        return sendRuns(file, MapOutputFile.readIndex(file, partition, "The file"));
      } catch (IOException | RuntimeException e) {
        IOUtils.closeStream(file);
        String reason = e instanceof NoSuchFileException ? "The file is gone." : e.getMessage();
        LOG.warn("Cannot serve {}. {}", attempt, PlainText.oneLine(String.valueOf(reason)));
        return send(connection, FetchReply.newBuilder().setLost(String.valueOf(reason)));
      }
    }

    private ChannelFuture sendRuns(FileChannel file, List<Extent> runs) throws IOException {
      FetchReply.Builder reply = FetchReply.newBuilder();
      for (Extent run : runs) {
        reply.addRuns(
            RunSize.newBuilder()
                .setLengthBytes(run.length())
                .setLargestBlockBytes(run.largestBlockBytes())
                .setRecords(run.records()));
      }
      ChannelFuture last = send(connection, reply);
      for (Extent run : runs) {
        last =
            connection.writeAndFlush(
                encrypted ? new SharedFileChunks(file, run) : new SharedFileRegion(file, run));
      }
      return last.addListener(sent -> file.close());
    }
  }

  /** Goes from the page cache to the socket, and leaves the file open for the next run. */
  private static final class SharedFileRegion extends DefaultFileRegion {
    SharedFileRegion(FileChannel file, Extent run) {
      super(file, run.offset(), run.length());
    }

    @Override
    protected void deallocate() {}
  }

  /** The same for TLS, which must see the bytes: read only as fast as the reducer takes them. */
  private static final class SharedFileChunks extends ChunkedNioFile {
    private static final int CHUNK_BYTES = 64 << 10;

    SharedFileChunks(FileChannel file, Extent run) throws IOException {
      super(file, run.offset(), run.length(), CHUNK_BYTES);
    }

    @Override
    public void close() {}
  }
}
