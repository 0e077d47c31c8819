package io.weft.mr.runs;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Records in key order, stored as checksummed blocks. It holds nothing open until it is read. */
public sealed interface SortedRun {
  Extent extent();

  BlockReader openBlocks() throws IOException;

  /** A run within an array. */
  @SuppressWarnings("ArrayRecordComponent") // Runs are too large to copy, and are never compared.
  record InMemory(byte[] bytes, Extent extent) implements SortedRun {
    @Override
    public BlockReader openBlocks() {
      return new BlockReader(bytes, extent);
    }
  }

  /** A run within a file. */
  record InFile(Path file, Extent extent) implements SortedRun {
    @Override
    public BlockReader openBlocks() throws IOException {
      FileChannel channel = FileChannel.open(file).position(extent.offset());
      return new BlockReader(Channels.newInputStream(channel), extent, file.toString());
    }
  }
}
