package io.weft.mr.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;

class RecordSerializerTest {
  /** From 128 bytes on, a text's length takes more than one byte. */
  @Property(tries = 50, seed = "1")
  void writesTheBytesThatTheWritablesThemselvesDo(
      @ForAll @IntRange(min = 126, max = 129) int length, @ForAll String word, @ForAll long number)
      throws IOException {
    Text shortened = new Text("x".repeat(300));
    shortened.set(new byte[length], 0, length);
    for (Writable key : List.of(shortened, new Text(word), new Backwards(word))) {
      for (Writable value : List.of(new IntWritable((int) number), new LongWritable(number))) {
        JobConf job = new JobConf(false);
        job.setMapOutputKeyClass(key.getClass());
        job.setMapOutputValueClass(value.getClass());
        ByteSink sink = new ByteSink(length);
        DataOutputBuffer expected = new DataOutputBuffer();

        int keyLength = new RecordSerializer(RecordTypes.of(job), sink).write(key, value);

        key.write(expected);
        assertThat(keyLength).isEqualTo(expected.getLength());
        value.write(expected);
        assertThat(Arrays.copyOf(sink.bytes(), sink.length()))
            .isEqualTo(Arrays.copyOf(expected.getData(), expected.getLength()));
      }
    }
  }

  /** A subclass, which must not be taken for a plain text. */
  static final class Backwards extends Text {
    Backwards() {}

    Backwards(String word) {
      super(word);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(new StringBuilder(toString()).reverse().toString());
    }
  }
}
