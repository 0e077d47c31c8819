package io.weft.cli.exec;

import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Input that can be read only once. It is read little ahead of its use, and the latest is kept. */
final class PipedInput implements StandardInput {
  private static final int KEPT_MB = 64;
  private static final int BLOCK_BYTES = 64 << 10;

  /** For a pipe that another program has made non-blocking. */
  private static final long RETRY_MS = 10;

  /** A ring, with one block more than is kept, for the one that is being filled. */
  private final byte[][] blocks = new byte[(KEPT_MB << 20) / BLOCK_BYTES + 1][];

  private long oldest;
  private long size;
  private long wanted;
  private boolean ended;
  private @Nullable IOException failure;

  private PipedInput() {}

  static PipedInput of(ReadableByteChannel source) {
    PipedInput input = new PipedInput();
    DaemonThreads.named("stdin").newThread(() -> input.fillFrom(source)).start();
    return input;
  }

  @Override
  public synchronized Optional<ByteString> read(long offset, Duration patience) throws IOException {
    if (offset < oldest) {
      throw WeftException.invalidRequest(
          ("The command needs its input again, and only the last %d MiB of a pipe are kept. Write"
                  + " the input to a file, and redirect stdin from that.")
              .formatted(KEPT_MB));
    }
    wanted = offset;
    notifyAll();
    long deadline = System.nanoTime() + patience.toNanos();
    while (offset >= size && !ended && deadline - System.nanoTime() > 0) {
      pause(Duration.ofNanos(deadline - System.nanoTime()).toMillis() + 1);
    }
    if (offset >= size && failure != null) {
      throw failure;
    }
    ByteString bytes = ByteString.EMPTY;
    long end = Math.min(size, offset + MAX_READ_BYTES);
    for (long at = offset; at < end; at = offset + bytes.size()) {
      int start = (int) (at % BLOCK_BYTES);
      int length = (int) Math.min(BLOCK_BYTES - start, end - at);
      bytes = bytes.concat(ByteString.copyFrom(blocks[indexOf(at)], start, length));
    }
    return bytes.isEmpty() && ended ? Optional.empty() : Optional.of(bytes);
  }

  @Override
  public synchronized boolean isStreaming() {
    return size > 0 && !ended;
  }

  private void fillFrom(ReadableByteChannel source) {
    try {
      for (int count = source.read(room()); count >= 0; count = source.read(room())) {
        added(count);
      }
      end(null);
    } catch (IOException e) {
      end(e);
    }
  }

  private synchronized ByteBuffer room() throws InterruptedIOException {
    while (size - wanted >= 2 * MAX_READ_BYTES) {
      pause(0);
    }
    oldest = Math.max(0, (size / BLOCK_BYTES + 1 - blocks.length) * BLOCK_BYTES);
    if (blocks[indexOf(size)] == null) {
      blocks[indexOf(size)] = new byte[BLOCK_BYTES];
    }
    return ByteBuffer.wrap(blocks[indexOf(size)]).position((int) (size % BLOCK_BYTES));
  }

  private synchronized void added(int count) throws InterruptedIOException {
    if (count == 0) {
      pause(RETRY_MS);
    }
    size += count;
    notifyAll();
  }

  private synchronized void end(@Nullable IOException cause) {
    ended = true;
    failure = cause;
    notifyAll();
  }

  private int indexOf(long offset) {
    return (int) (offset / BLOCK_BYTES % blocks.length);
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private synchronized void pause(long atMostMs) throws InterruptedIOException {
    try {
      wait(atMostMs);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
