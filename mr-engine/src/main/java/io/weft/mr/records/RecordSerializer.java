package io.weft.mr.records;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Serializer;
import org.jspecify.annotations.Nullable;

/** Writes a key and then its value to a {@link ByteSink}. For one thread at a time. */
public final class RecordSerializer {
  private final Encoder keys;
  private final Encoder values;
  private final ByteSink sink;

  public RecordSerializer(RecordTypes types, ByteSink sink) throws IOException {
    DataOutputStream stream = new UnlockedStream(sink);
    this.sink = sink;
    this.keys = new Encoder(types.key(), stream);
    this.values = new Encoder(types.value(), stream);
  }

  /** Appends the record, and returns the length of its key. */
  public int write(Object key, Object value) throws IOException {
    int start = sink.length();
    keys.write(key, sink);
    int keyLength = sink.length() - start;
    values.write(value, sink);
    return keyLength;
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

  /** Serializes the keys, or the values. It writes the commonest classes itself. */
  private static final class Encoder {
    private final RecordTypes.Type type;
    private final Class<?> javaClass;
    private final boolean isWritable;
    private final Serializer<Object> serializer;

    Encoder(RecordTypes.Type type, DataOutputStream stream) throws IOException {
      this.type = type;
      this.javaClass = type.javaClass();
      this.isWritable = type.isWritable();
      this.serializer = type.serialization().getSerializer(type.javaClass());
      serializer.open(stream);
    }

    void write(@Nullable Object given, ByteSink sink) throws IOException {
      if (given == null || given.getClass() != javaClass) {
        throw mismatch(type, given);
      }
      if (!isWritable || !writeCommon(given, sink)) {
        serializer.serialize(given);
      }
    }

    private boolean writeCommon(Object given, ByteSink sink) {
      if (javaClass == Text.class && ((Text) given).getLength() <= Byte.MAX_VALUE) {
        Text text = (Text) given;
        sink.write(text.getLength());
        sink.write(text.getBytes(), 0, text.getLength());
      } else if (javaClass == IntWritable.class) {
        sink.writeInt(((IntWritable) given).get());
      } else if (javaClass == LongWritable.class) {
        sink.writeLong(((LongWritable) given).get());
      } else {
        return false;
      }
      return true;
    }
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
