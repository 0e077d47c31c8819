package io.weft.mr.grouping;

import io.weft.mr.records.AesCtrCipher;
import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.RecordTypes;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.serializer.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * The values that a reducer may want again, behind Hadoop's {@code MarkableIterator}. They form a
 * log, each after its length, whose start is in a file once it is too long for memory.
 */
final class MarkedValues implements Closeable {
  private static final int MEMORY_BYTES = 4 << 20;
  private static final long NONE = -1;

  private final Serializer<Object> serializer;
  private final RecordDecoder decoder;
  private final DataOutputBuffer serialized = new DataOutputBuffer();
  private final DataOutputBuffer inMemory = new DataOutputBuffer();
  private final ByteSlice slice = new ByteSlice();
  private final boolean encrypts;

  /** Nobody else reads the file, so its key is its own, and a new one each time it is emptied. */
  private @Nullable AesCtrCipher stream;

  private @Nullable FileChannel file;
  private @Nullable DataInputStream fromFile;
  private long fileBytes;

  private long markOffset = NONE;

  /** Of the reducer's current value, if that is in the log. */
  private long currentOffset = NONE;

  /** Of the value to replay next, or the end of the log. */
  private long nextOffset;

  MarkedValues(RecordTypes types, boolean encrypts) throws IOException {
    this.encrypts = encrypts;
    serializer = types.value().serialization().getSerializer(types.value().javaClass());
    serializer.open(serialized);
    decoder = new RecordDecoder(types.value());
  }

  boolean hasMark() {
    return markOffset != NONE;
  }

  boolean isReplaying() {
    return nextOffset < fileBytes + inMemory.getLength();
  }

  /** After a rewind, the current value will be the first to be replayed. */
  void mark(@Nullable Object current) throws IOException {
    if (!isReplaying()) {
      clear();
      append(current);
    }
    markOffset = currentOffset;
  }

  void clearMark() {
    markOffset = NONE;
  }

  /** Is told of each value that the reducer gets for the first time. */
  void passed(@Nullable Object value) throws IOException {
    if (hasMark()) {
      append(value);
    }
  }

  void rewind() throws IOException {
    currentOffset = markOffset;
    nextOffset = markOffset;
    if (file != null && nextOffset < fileBytes) {
      fromFile =
          new DataInputStream(
              new BufferedInputStream(Channels.newInputStream(file.position(nextOffset))));
    }
  }

  Object replay() throws IOException {
    if (nextOffset < fileBytes) {
      DataInputStream in = Objects.requireNonNull(fromFile);
      serialized.reset();
      serialized.write(in, Integer.BYTES);
      applyKeystream(serialized, nextOffset);
      int length = ByteBuffer.wrap(serialized.getData()).getInt();
      serialized.reset();
      serialized.write(in, length);
      applyKeystream(serialized, nextOffset + Integer.BYTES);
      slice.set(serialized.getData(), 0, serialized.getLength());
    } else {
      int start = (int) (nextOffset - fileBytes);
      int length = ByteBuffer.wrap(inMemory.getData()).getInt(start);
      slice.set(inMemory.getData(), start + Integer.BYTES, length);
    }
    currentOffset = nextOffset;
    nextOffset += Integer.BYTES + slice.length();
    return decoder.decode(slice);
  }

  void clear() throws IOException {
    if (file != null && fileBytes > 0) {
      file.truncate(0);
    }
    inMemory.reset();
    fileBytes = 0;
    markOffset = NONE;
    currentOffset = NONE;
    nextOffset = 0;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  private void append(@Nullable Object value) throws IOException {
    serialized.reset();
    serializer.serialize(value);
    inMemory.writeInt(serialized.getLength());
    serialized.writeTo(inMemory);
    currentOffset = nextOffset;
    nextOffset = fileBytes + inMemory.getLength();
    if (inMemory.getLength() > MEMORY_BYTES) {
      moveToFile();
    }
  }

  private void applyKeystream(DataOutputBuffer bytes, long offsetInFile) {
    if (stream != null) {
      stream.seek(new byte[AesCtrCipher.NONCE_BYTES], offsetInFile);
      stream.apply(bytes.getData(), 0, bytes.getLength());
    }
  }

  private void moveToFile() throws IOException {
    if (file == null) {
      file =
          FileChannel.open(
              Files.createTempFile("marked-values", null),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    }
    if (encrypts && fileBytes == 0) {
      stream = new AesCtrCipher(AesCtrCipher.newKey());
    }
    applyKeystream(inMemory, fileBytes);
    ByteBuffer bytes = ByteBuffer.wrap(inMemory.getData(), 0, inMemory.getLength());
    while (bytes.hasRemaining()) {
      fileBytes += file.write(bytes, fileBytes);
    }
    inMemory.reset();
  }
}
