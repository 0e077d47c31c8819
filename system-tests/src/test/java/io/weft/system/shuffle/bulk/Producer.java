package io.weft.system.shuffle.bulk;

import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** Writes the values that a line orders. */
final class Producer extends Mapper<LongWritable, Text, Text, BytesWritable> {
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    String[] order = line.toString().split(" ", -1);
    byte[] value = new byte[Integer.parseInt(order[2])];
    SplittableRandom random = new SplittableRandom(offset.get());
    for (int i = Integer.parseInt(order[1]); i > 0; i--) {
      random.nextBytes(value);
      value[value.length - 1] = Bulk.checksum(value, value.length);
      context.write(new Text(order[0]), new BytesWritable(value));
    }
  }
}
