package io.weft.mr.runs;

import java.io.IOException;

/** A task could not write its own intermediate files. No other node is to blame. */
public final class ScratchException extends IOException {
  public ScratchException(String message, IOException cause) {
    super(message + ": " + cause, cause);
  }
}
