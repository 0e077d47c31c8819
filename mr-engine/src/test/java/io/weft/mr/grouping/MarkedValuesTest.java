package io.weft.mr.grouping;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.records.RecordTypes;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MarkedValuesTest {
  private static final int VALUES = 1000;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void valuesBeyondMemoryAreReplayedFromAnyMark(boolean encrypts) throws IOException {
    try (MarkedValues values = new MarkedValues(RecordTypes.of(new JobConf()), encrypts)) {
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
      assertThat(fileOfValues().contains("x".repeat(20))).isEqualTo(!encrypts);

      values.mark(value(0));
      for (int i = 1; i < VALUES; i++) {
        values.passed(value(i));
      }
      values.rewind();
      expect(values, 0, VALUES);
    }
  }

  /** It has no name any more, but its blocks are on the disk. */
  private static String fileOfValues() throws IOException {
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      Path link = descriptor.toPath();
      if (Files.isRegularFile(link)
          && Files.readSymbolicLink(link).toString().contains("marked-values")) {
        return Files.readString(link, StandardCharsets.ISO_8859_1);
      }
    }
    throw new AssertionError("The values are in no file");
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
