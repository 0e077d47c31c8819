package io.weft.mr.grouping;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.records.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;

class MarkedValuesTest {
  private static final int VALUES = 1000;

  @Test
  void valuesBeyondMemoryAreReplayedFromAnyMark() throws IOException {
    try (MarkedValues values = new MarkedValues(RecordTypes.of(new JobConf()))) {
      values.mark(value(0));
      for (int i = 1; i < VALUES; i++) {
        values.passed(value(i));
      }

      values.rewind();
      expect(values, 0, 500);
      values.mark(value(499));
      expect(values, 500, VALUES);
      values.passed(value(VALUES));
      values.rewind();
      expect(values, 499, VALUES + 1);

      assertThat(values.isReplaying()).isFalse();
    }
  }

  private static void expect(MarkedValues values, int from, int to) throws IOException {
    for (int i = from; i < to; i++) {
      assertThat(values.isReplaying()).isTrue();
      assertThat(values.replay()).isEqualTo(value(i));
    }
  }

  private static Text value(int number) {
    return new Text(number + "x".repeat(10_000));
  }
}
