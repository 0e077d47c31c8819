package io.weft.sdk.journal;

import java.io.Closeable;
import java.io.IOException;

/** The new file that a {@link JournalWriter} fills. Every method blocks. */
public interface JournalFile extends Closeable {
  /** Afterwards others can read the bytes, and they outlast this process. */
  void append(byte[] bytes) throws IOException;

  /** Afterwards all that was appended outlasts this machine. */
  void sync() throws IOException;

  /** Whether each append costs as much as writing the whole file. */
  boolean appendsAreCostly();
}
