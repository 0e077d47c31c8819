package io.weft.mr.runs;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.RecordCursor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a {@link RunWriter} wrote. Keys and values are shown where they lie in the block. It
 * is decrypted there too, so an encrypted run in memory can be read only once.
 */
public final class RunReader extends RecordCursor {
  private final BlockReader blocks;
  private final @Nullable BlockCodec codec;
  private final @Nullable BlockCipher cipher;
  private final int largestBlockBytes;
  private byte[] block = new byte[0];
  private int position;
  private int blockEnd;

  RunReader(SortedRun run, @Nullable BlockCodec codec, @Nullable BlockCipher cipher)
      throws IOException {
    this.blocks = run.openBlocks();
    this.codec = codec;
    this.cipher = cipher;
    this.largestBlockBytes = run.extent().largestBlockBytes();
  }

  @Override
  protected boolean nextStored(ByteSlice key, ByteSlice value) throws IOException {
    if (position == blockEnd && !nextBlock()) {
      return false;
    }
    int keyCode = takeNumber();
    int valueLength = takeNumber();
    boolean repeatsKey = keyCode == RunWriter.SAME_KEY;
    if (!repeatsKey) {
      key.set(block, position, keyCode - RunWriter.KEY_LENGTH_BIAS);
      position += key.length();
    }
    value.set(block, position, valueLength);
    position += valueLength;
    int copies = 0;
    if (position < blockEnd && block[position] == RunWriter.COPIES) {
      position++;
      copies = takeNumber();
    }
    found(repeatsKey, copies);
    return true;
  }

  private boolean nextBlock() throws IOException {
    if (!blocks.next()) {
      return false;
    }
    ByteSlice stored = blocks.content();
    if (cipher != null && !cipher.decrypt(stored)) {
      throw new DamagedDataException("Map output", "a block is not encrypted with the job's key");
    }
    int plainLength = blocks.plainLength();
    if (codec == null) {
      block = stored.bytes();
      position = stored.offset();
    } else {
      if (block.length == 0) {
        block = new byte[largestBlockBytes];
      }
      codec.decompress(stored, block, plainLength);
      position = 0;
    }
    blockEnd = position + plainLength;
    return true;
  }

  private int takeNumber() {
    byte next = block[position++];
    int number = next & 0x7F;
    for (int shift = 7; next < 0; shift += 7) {
      next = block[position++];
      number |= (next & 0x7F) << shift;
    }
    return number;
  }

  @Override
  public void close() throws IOException {
    blocks.close();
  }
}
