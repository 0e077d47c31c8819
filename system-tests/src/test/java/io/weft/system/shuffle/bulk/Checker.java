package io.weft.system.shuffle.bulk;

import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Reducer;

/** Checks and counts a key's values. */
final class Checker extends Reducer<Text, BytesWritable, Text, Text> {
  @Override
  protected void reduce(Text key, Iterable<BytesWritable> values, Context context)
      throws IOException, InterruptedException {
    long count = 0;
    long bytes = 0;
    for (BytesWritable value : values) {
      if (value.getBytes()[value.getLength() - 1]
          != Bulk.checksum(value.getBytes(), value.getLength())) {
        throw new IOException("Value " + count + " of " + key + " has changed.");
      }
      count++;
      bytes += value.getLength();
    }
    context.write(key, new Text(count + " " + bytes));
  }
}
