package io.weft.mr.counters;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.Counters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttemptCountersTest {
  private final AttemptCounters counters = new AttemptCounters(new Configuration(false));

  @ParameterizedTest
  @CsvSource({
    "org.apache.hadoop.mapred.Task$Counter, MAP_INPUT_RECORDS",
    "org.apache.hadoop.mapred.Task$Counter, MAP_INPUT_BYTES",
    "org.apache.hadoop.mapred.JobInProgress$Counter, TOTAL_LAUNCHED_MAPS",
    "org.apache.hadoop.mapred.FileInputFormat$Counter, BYTES_READ",
    "org.apache.hadoop.mapred.FileOutputFormat$Counter, BYTES_WRITTEN",
    "org.apache.hadoop.mapreduce.lib.input.FileInputFormat$Counter, BYTES_READ",
    "org.apache.hadoop.mapreduce.lib.output.FileOutputFormat$Counter, BYTES_WRITTEN"
  })
  void anOldNameMeansTheCounterThatItMeansOnHadoop(String group, String name) {
    Counters hadoops = new Counters();
    hadoops.findCounter(group, name).increment(7);
    Counters.Group renamed = hadoops.iterator().next();

    counters.find(renamed.getName(), renamed.iterator().next().getName()).increment(7);

    assertThat(counters.find(group, name).getValue()).isEqualTo(7);
    Counters atClient = new Counters(CounterTotals.toHadoop(counters.snapshot().toProto()));
    assertThat(atClient.findCounter(group, name).getValue()).isEqualTo(7);
  }

  @Test
  void aTaskCanReadWhatItHasWrittenToAFileSystem(@TempDir File folder) throws IOException {
    FileSystem files = FileSystem.getLocal(new Configuration()).getRaw();
    try (OutputStream out = files.create(new Path(new File(folder, "file").toURI()))) {
      out.write(new byte[1000]);
    }

    assertThat(counters.find("FileSystemCounters", "FILE_BYTES_WRITTEN").getValue())
        .isGreaterThanOrEqualTo(1000);
  }
}
