package io.weft.mr.grouping;

import io.weft.mr.records.BigEndianBytes;
import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.RecordTypes;
import io.weft.mr.records.SliceInput;
import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.Deserializer;
import org.jspecify.annotations.Nullable;

/** Turns serialized keys or values into objects, reusing one where the serialization does. */
final class RecordDecoder {
  private final SliceInput input = new SliceInput();
  private final Deserializer<Object> deserializer;

  /** The reused object, if it is of one of the commonest classes, which we fill directly. */
  private final @Nullable Object direct;

  private @Nullable Object previous;

  RecordDecoder(RecordTypes.Type type) throws IOException {
    deserializer = type.serialization().getDeserializer(type.javaClass());
    deserializer.open(input);
    direct = type.isWritable() ? common(type.javaClass()) : null;
  }

  Object decode(ByteSlice slice) throws IOException {
    byte[] bytes = slice.bytes();
    int offset = slice.offset();
    if (direct instanceof Text text) {
      int lengthBytes = WritableUtils.decodeVIntSize(bytes[offset]);
      text.set(bytes, offset + lengthBytes, slice.length() - lengthBytes);
      return text;
    }
    if (direct instanceof IntWritable number) {
      number.set(BigEndianBytes.getInt(bytes, offset));
      return number;
    }
    if (direct instanceof LongWritable number) {
      number.set(BigEndianBytes.getLong(bytes, offset));
      return number;
    }
    return deserialize(slice);
  }

  private Object deserialize(ByteSlice slice) throws IOException {
    input.reset(slice.bytes(), slice.offset(), slice.length());
    Object decoded = deserializer.deserialize(previous);
    previous = decoded;
    return decoded;
  }

  private static @Nullable Object common(Class<?> type) {
    if (type == Text.class) {
      return new Text();
    }
    if (type == IntWritable.class) {
      return new IntWritable();
    }
    return type == LongWritable.class ? new LongWritable() : null;
  }
}
