package io.weft.mr.records;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.serializer.Serializer;
import org.jspecify.annotations.Nullable;

/** Writes a key and then its value to a {@link ByteSink}. For one thread at a time. */
public final class RecordSerializer {
  private final RecordTypes.Type keyType;
  private final RecordTypes.Type valueType;
  private final Serializer<Object> keys;
  private final Serializer<Object> values;
  private final ByteSink sink;

  public RecordSerializer(RecordTypes types, ByteSink sink) throws IOException {
    this.keyType = types.key();
    this.valueType = types.value();
    this.sink = sink;
    this.keys = keyType.serialization().getSerializer(keyType.javaClass());
    this.values = valueType.serialization().getSerializer(valueType.javaClass());
    DataOutputStream stream = new UnlockedStream(sink);
    keys.open(stream);
    values.open(stream);
  }

  /** Appends the record, and returns the length of its key. */
  public int write(Object key, Object value) throws IOException {
    check(keyType, key);
    check(valueType, value);
    int start = sink.length();
    keys.serialize(key);
    int keyLength = sink.length() - start;
    values.serialize(value);
    return keyLength;
  }

  private static void check(RecordTypes.Type type, @Nullable Object given) throws IOException {
    if (given == null || given.getClass() != type.javaClass()) {
      throw mismatch(type, given);
    }
  }

  private static IOException mismatch(RecordTypes.Type type, @Nullable Object given) {
    return new IOException(
        ("Type mismatch: the job's map output %1$s class is %2$s, but a mapper or combiner wrote"
                + " %3$s. Write the former, or change mapreduce.map.output.%1$s.class.")
            .formatted(
                type.role(),
                type.javaClass().getName(),
                given == null ? "null" : given.getClass().getName()));
  }

  /** A real {@link DataOutputStream}, as some Writables assume, less the lock on each write. */
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // That is its purpose.
  private static final class UnlockedStream extends DataOutputStream {
    private final ByteSink sink;

    UnlockedStream(ByteSink sink) {
      super(sink);
      this.sink = sink;
    }

    @Override
    public void write(int value) {
      sink.write(value);
    }

    @Override
    public void write(byte[] source, int offset, int count) {
      sink.write(source, offset, count);
    }
  }
}
