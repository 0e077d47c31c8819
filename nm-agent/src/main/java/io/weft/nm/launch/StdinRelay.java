package io.weft.nm.launch;

import com.google.protobuf.ByteString;
import io.weft.common.loop.Clock;
import io.weft.common.text.TextLimits;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.Processes;
import io.weft.proto.ExitReason;
import io.weft.proto.InputPosition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The node's end of a container's stdin. It writes to a named pipe, from which parent.sh copies to
 * the container.
 *
 * <p>When this process closes the pipe, or dies, the parent copies what is left and writes down how
 * many bytes that makes in all. That file is absent while the pipe is written to, so a successor
 * that waits for it knows exactly where to go on. The container's input ends only if the parent
 * finds the file {@code stdin-ended}.
 */
final class StdinRelay implements ResumableInput.Pipe {
  private static final String COUNT = "stdin-count";

  private final Path pipe;
  private final Path count;
  private final Path ended;
  private final Duration timeout;
  private volatile @Nullable FileChannel channel;
  private volatile boolean closed;
  private volatile long heardAtMs = Clock.SYSTEM.monotonicMs();
  private long offset;

  StdinRelay(LaunchRecord record, Duration timeout) {
    this.pipe = record.folder().resolve("stdin");
    this.count = record.folder().resolve(COUNT);
    this.ended = record.folder().resolve("stdin-ended");
    this.timeout = timeout;
  }

  /** Has the parent, which is yet to be started, make the pipe. */
  static void request(LaunchRecord record) throws IOException {
    Files.writeString(record.folder().resolve(COUNT), "0");
  }

  void heardFromClient() {
    heardAtMs = Clock.SYSTEM.monotonicMs();
  }

  /** A command that waits for a client which has died would hold its room for ever. */
  Optional<ExitCause> abandonment() {
    if (Clock.SYSTEM.monotonicMs() - heardAtMs <= timeout.toMillis() || Files.exists(ended)) {
      return Optional.empty();
    }
    return Optional.of(
        new ExitCause(
            ExitReason.LAUNCH_FAILED,
            "It was killed, since the client that sends its input has been silent for %s."
                .formatted(TextLimits.seconds(timeout))));
  }

  @Override
  public InputPosition position() throws IOException {
    if (channel == null) {
      if (Files.exists(ended)) {
        return ResumableInput.CLOSED;
      }
      open();
    }
    return InputPosition.newBuilder().setOffset(offset).build();
  }

  @Override
  public void write(ByteString data) throws IOException {
    try {
      for (ByteBuffer bytes = data.asReadOnlyByteBuffer(); bytes.hasRemaining(); ) {
        offset += Objects.requireNonNull(channel).write(bytes);
      }
    } catch (IOException e) {
      closeChannel();
      throw e;
    }
  }

  @Override
  public void end() throws IOException {
    Files.write(ended, new byte[0]);
    closeChannel();
  }

  /** The container has ended, or is left to a successor. */
  void close() throws IOException {
    closed = true;
    FileChannel open = channel;
    if (open != null) {
      open.close();
    } else if (Files.exists(pipe)) {
      // Nothing else wakes a thread that waits for a reader.
      FileChannel.open(pipe, StandardOpenOption.READ, StandardOpenOption.WRITE).close();
    }
  }

  private void open() throws IOException {
    Processes.await(() -> closed || KernelFiles.number(count).isPresent());
    if (closed) {
      throw new ClosedChannelException();
    }
    offset = KernelFiles.number(count).orElseThrow(ClosedChannelException::new);
    channel = FileChannel.open(pipe, StandardOpenOption.WRITE);
    try {
      if (closed) {
        throw new ClosedChannelException();
      }
      Files.delete(count);
    } catch (IOException e) {
      closeChannel();
      throw e;
    }
  }

  private void closeChannel() throws IOException {
    FileChannel open = Objects.requireNonNull(channel);
    channel = null;
    open.close();
  }
}
