package io.weft.mr.runs;

import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.SortedRecords;
import java.io.IOException;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;

/**
 * Writes runs to a file, one after another.
 *
 * <p>A record is two variable-length numbers and then its key and value. The first number is the
 * key's length plus {@link #KEY_LENGTH_BIAS}, or {@link #SAME_KEY} in place of a key that the
 * block's previous record has too. The second is the value's length. {@link #COPIES} and a count
 * stand for that many more of the block's previous record. No record spans two blocks.
 */
public final class RunWriter {
  static final int SAME_KEY = 0;
  static final int COPIES = 1;
  static final int KEY_LENGTH_BIAS = 2;

  /** A record's two lengths, and the count of its copies. */
  private static final int MAX_NUMBERS_BYTES = 16;

  private final ScratchFile file;
  private final @Nullable BlockCodec codec;
  private final @Nullable BlockCipher cipher;
  private final DataPathListener listener;
  private final byte[] block = new byte[BlockFormat.FULL_BYTES];
  private int blockLength;
  private long runOffset;
  private long runRecords;
  private int largestBlockBytes;

  RunWriter(
      ScratchFile file,
      @Nullable BlockCodec codec,
      @Nullable BlockCipher cipher,
      DataPathListener listener) {
    this.file = file;
    this.codec = codec;
    this.cipher = cipher;
    this.listener = listener;
    this.runOffset = file.length();
  }

  public void appendAll(SortedRecords records) throws IOException {
    while (records.next()) {
      append(records.key(), records.value(), records.repeatsKey());
      // A record with a block of its own leaves no place for a count.
      int copies = blockLength > 0 ? records.skipCopies() : 0;
      if (copies > 0) {
        putNumber(COPIES);
        putNumber(copies);
        runRecords += copies;
      }
    }
  }

  public void append(ByteSlice key, ByteSlice value, boolean repeatsKey) throws IOException {
    runRecords++;
    int mostBytes = MAX_NUMBERS_BYTES + key.length() + value.length();
    if (mostBytes > block.length - blockLength) {
      endBlock();
      if (mostBytes > block.length) {
        appendAsOwnBlock(key, value);
        return;
      }
    }
    boolean omitsKey = repeatsKey && blockLength > 0;
    putNumber(omitsKey ? SAME_KEY : key.length() + KEY_LENGTH_BIAS);
    putNumber(value.length());
    if (!omitsKey) {
      put(key);
    }
    put(value);
  }

  /** Returns where the run lies. Further records begin the next. */
  public Extent endRun() throws IOException {
    if (runRecords == 0) {
      return Extent.EMPTY;
    }
    endBlock();
    Extent extent = new Extent(runOffset, file.length() - runOffset, largestBlockBytes, runRecords);
    listener.count(TaskCounter.SPILLED_RECORDS, runRecords);
    runOffset = file.length();
    runRecords = 0;
    largestBlockBytes = 0;
    return extent;
  }

  /** A record that large is written from where it lies, since the heap may not hold a copy. */
  private void appendAsOwnBlock(ByteSlice key, ByteSlice value) throws IOException {
    putNumber(key.length() + KEY_LENGTH_BIAS);
    putNumber(value.length());
    writeBlock(takeBlock(), key, value);
  }

  private void endBlock() throws IOException {
    if (blockLength > 0) {
      writeBlock(takeBlock());
    }
  }

  private ByteSlice takeBlock() {
    ByteSlice content = new ByteSlice();
    content.set(block, 0, blockLength);
    blockLength = 0;
    return content;
  }

  private void writeBlock(ByteSlice... parts) throws IOException {
    int plainLength = BlockFormat.length(parts);
    int storedLength =
        codec == null ? store(plainLength, parts) : store(plainLength, codec.compress(parts));
    largestBlockBytes = Math.max(largestBlockBytes, Math.max(plainLength, storedLength));
    listener.progress();
  }

  /** A single part lies in a buffer of ours, and several include the caller's key and value. */
  private int store(int plainLength, ByteSlice... parts) throws IOException {
    if (cipher == null) {
      return BlockFormat.write(file, plainLength, parts);
    }
    return parts.length == 1
        ? cipher.write(file, plainLength, parts)
        : cipher.writeAndRestore(file, plainLength, parts);
  }

  /** Seven bits to a byte, lowest first. A byte's top bit says that another follows. */
  private void putNumber(int number) {
    int rest = number;
    while (rest > 0x7F) {
      block[blockLength++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    block[blockLength++] = (byte) rest;
  }

  private void put(ByteSlice slice) {
    System.arraycopy(slice.bytes(), slice.offset(), block, blockLength, slice.length());
    blockLength += slice.length();
  }
}
