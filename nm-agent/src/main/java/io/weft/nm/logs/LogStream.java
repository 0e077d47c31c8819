package io.weft.nm.logs;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.protobuf.ByteString;
import io.grpc.stub.ServerCallStreamObserver;
import io.weft.common.rpc.RpcErrors;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.LogChunk;
import java.io.Closeable;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Sends one log, no faster than its reader takes it. It holds a thread only while it sends. */
final class LogStream {
  private static final int CHUNK_BYTES = 256 << 10;

  /** Finds the log, and leaves with the closer whatever must be released. */
  interface Opener {
    LogSource open(Closer closer) throws IOException;
  }

  private final AtomicBoolean awake = new AtomicBoolean();
  private final Closer closer = Closer.create();
  private final ServerCallStreamObserver<LogChunk> reader;
  private final LogCap cap;
  private final Executor serial;
  private @Nullable LogSource source;
  private long offset;
  private long end;
  private boolean growing = true;
  private boolean followed;
  private boolean done;
  private boolean markSent;
  private boolean markIsSettled;
  private OptionalLong mark = OptionalLong.empty();

  /** Must be made before the call's handler returns. */
  LogStream(
      ServerCallStreamObserver<LogChunk> reader, LogCap cap, Executor workers, Closeable permit) {
    this.reader = reader;
    this.cap = cap;
    this.serial = MoreExecutors.newSequentialExecutor(workers);
    closer.register(permit);
    reader.setOnReadyHandler(this::wake);
    reader.setOnCancelHandler(() -> step(this::finish));
  }

  /**
   * @param start negative counts from the end
   * @param follow whether to wait for more until told of {@link #stoppedGrowing}
   */
  void begin(Opener opener, long start, boolean follow) {
    step(
        () -> {
          source = closer.register(opener.open(closer));
          long size = source.size();
          offset = start < 0 ? Math.max(0, size + start) : Math.min(start, size);
          end = follow ? Long.MAX_VALUE : size;
          followed = follow;
          growing = follow;
          if (follow) {
            // Shows the follower of a quiet log that the node is there, and where it stands.
            reader.onNext(LogChunk.newBuilder().setOffset(offset).build());
          }
          pump();
        });
  }

  void wake() {
    if (!awake.getAndSet(true)) {
      step(
          () -> {
            awake.set(false);
            pump();
          });
    }
  }

  void stoppedGrowing() {
    step(
        () -> {
          growing = false;
          pump();
        });
  }

  void fail(Throwable failure) {
    serial.execute(() -> abort(failure));
  }

  private void step(BlockingThreads.Task work) {
    serial.execute(
        () -> {
          try {
            if (!done) {
              work.run();
            }
          } catch (IOException | RuntimeException e) {
            abort(e);
          }
        });
  }

  private void pump() throws IOException {
    while (source != null && reader.isReady()) {
      ByteString data = next(source);
      if (data.isEmpty()) {
        if (!growing) {
          finish();
          reader.onCompleted();
        }
        return;
      }
      reader.onNext(LogChunk.newBuilder().setOffset(offset).setData(data).build());
      offset += data.size();
    }
  }

  private ByteString next(LogSource log) throws IOException {
    if (!followed) {
      return read(log, end);
    }
    if (markSent) {
      return nextOfTheEnd(log);
    }
    // Read before looking for the mark, so that bytes which a cut has changed are never sent. A
    // flood is cut only at the next inspection, and is not followed past the cap meanwhile.
    long size = log.size();
    ByteString data = read(log, growing ? cap.bytes() : end);
    OptionalLong place = findMark(log);
    if (place.isPresent() && offset >= place.getAsLong()) {
      markSent = true;
      return cap.mark();
    }
    if (place.isPresent()) {
      return data.substring(0, (int) Math.min(data.size(), place.getAsLong() - offset));
    }
    if (size < offset) {
      // The container has emptied the file, as "echo >/dev/stdout" does.
      offset = 0;
      return next(log);
    }
    return data;
  }

  /** What follows the mark changes with each cut, so it is sent once the container has ended. */
  private ByteString nextOfTheEnd(LogSource log) throws IOException {
    if (growing) {
      return ByteString.EMPTY;
    }
    followed = false;
    offset = findMark(log).orElse(offset) + cap.mark().size();
    return read(log, end);
  }

  private OptionalLong findMark(LogSource log) throws IOException {
    if (!markIsSettled) {
      mark = cap.findMark(log);
      markIsSettled = !growing || log instanceof LogSource.Archived;
    }
    return mark;
  }

  private ByteString read(LogSource log, long limit) throws IOException {
    long length = Math.min(CHUNK_BYTES, Math.min(log.size(), limit) - offset);
    return length <= 0 ? ByteString.EMPTY : log.read(offset, (int) length);
  }

  private void abort(Throwable failure) {
    if (!done) {
      finish();
      reader.onError(RpcErrors.toWire(LogServer.explain(failure)));
    }
  }

  private void finish() {
    done = true;
    BlockingThreads.attempt("close a log", closer::close);
  }
}
