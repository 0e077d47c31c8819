package io.weft.sdk.journal;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.weft.sdk.files.WriteRetries;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** On this machine's disk or a shared mount. It loads none of Hadoop's file systems. */
public record LocalJournalFile(FileChannel channel, WriteRetries retries) implements JournalFile {
  public static JournalFile create(Path file) throws IOException {
    WriteRetries retries = WriteRetries.STANDARD;
    return new LocalJournalFile(
        retries.call(() -> FileChannel.open(file, CREATE_NEW, WRITE)), retries);
  }

  @Override
  public void append(byte[] bytes) throws IOException {
    // The buffer keeps its place, so a write that is tried again repeats nothing.
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    while (rest.hasRemaining()) {
      retries.call(() -> channel.write(rest));
    }
  }

  /**
   * Never tried again: after a failure the kernel may have dropped the data, and report success.
   */
  @Override
  public void sync() throws IOException {
    channel.force(false);
  }

  @Override
  public boolean appendsAreCostly() {
    return false;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
