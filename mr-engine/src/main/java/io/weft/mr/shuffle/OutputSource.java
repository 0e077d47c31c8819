package io.weft.mr.shuffle;

import io.weft.mr.runs.BlockReader;
import io.weft.mr.runs.Extent;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One partition of some map outputs on one node, to be read in the order they were asked for. */
interface OutputSource extends Closeable {
  /**
   * A map output's runs for the partition. All must be read before the next output is.
   *
   * @param localFile the file, if the reducer can read it where it is
   */
  record Segment(List<Extent> runs, Optional<Path> localFile, RunOpener opener) {
    long length() {
      return runs.stream().mapToLong(Extent::length).sum();
    }
  }

  interface RunOpener {
    /** The reader needs no closing. */
    BlockReader open(Extent run) throws IOException;
  }

  /** The node has answered that it cannot give one output. The others can still be read. */
  final class LostException extends IOException {
    LostException(String reason) {
      super(reason);
    }
  }

  Segment next(MapOutputLocation output) throws IOException;
}
