package io.weft.cli.exec;

import com.google.protobuf.ByteString;
import io.weft.cli.frame.Terminal;
import io.weft.common.errors.WeftException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** This process's stdin, read by position, so that a part of it can be sent again. */
public interface StandardInput {
  int MAX_READ_BYTES = 1 << 20;

  StandardInput NONE = (offset, patience) -> Optional.empty();

  /**
   * The bytes from the offset on, of which there are none if nothing came in time. Empty at the
   * end.
   */
  Optional<ByteString> read(long offset, Duration patience) throws IOException;

  /**
   * A terminal counts as no input: reading it would stop a command in the background, and take what
   * is typed for the shell.
   */
  static StandardInput ifRedirected() {
    return Terminal.hasRedirectedStdin() ? open() : NONE;
  }

  static StandardInput open() {
    FileChannel stdin = new FileInputStream(FileDescriptor.in).getChannel();
    try {
      return Files.isRegularFile(Path.of("/dev/stdin")) ? ofFile(stdin) : PipedInput.of(stdin);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** Leaves the file's position alone, which a loop around this command may be reading from. */
  private static StandardInput ofFile(FileChannel file) throws IOException {
    long start = file.position();
    return (offset, patience) -> {
      ByteBuffer bytes = ByteBuffer.allocate(MAX_READ_BYTES);
      return file.read(bytes, start + offset) < 0
          ? Optional.empty()
          : Optional.of(ByteString.copyFrom(bytes.flip()));
    };
  }

  /** Whether it has begun, and may go on past what can be sent again. */
  default boolean isStreaming() {
    return false;
  }

  /** Whether it has ended without a byte. It does not wait to find out. */
  default boolean isKnownToBeEmpty() {
    try {
      return read(0, Duration.ZERO).isEmpty();
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  static WeftException unreadable(IOException cause) {
    return WeftException.invalidRequest(
        "Cannot read stdin: "
            + cause.getMessage()
            + ". If the command needs none, add </dev/null.");
  }
}
