package io.weft.mr.runs;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.StoredFormats;
import io.weft.mr.records.ByteSlice;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The output of one of the first release's maps, for two reducers. */
class MapOutputFormat1Test {
  @Test
  void eachPartitionHasItsRecords(@TempDir Path folder) throws IOException {
    Path file =
        StoredFormats.copy("map-output-1", folder).resolve("attempt_1798778598333_0001_m_000000_0");

    assertThat(records(file, 0)).isEmpty();
    assertThat(records(file, 1))
        .containsExactly("apple=2", "apple=2", "apple=4", "fig=3", "pear=1");
  }

  private static List<String> records(Path file, int partition) throws IOException {
    List<String> records = new ArrayList<>();
    try (FileChannel channel = FileChannel.open(file)) {
      for (Extent extent : MapOutputFile.readIndex(channel, partition, "The file")) {
        try (RunReader reader = new RunReader(new SortedRun.InFile(file, extent), null, null)) {
          while (reader.next()) {
            records.add(text(reader.key()) + "=" + text(reader.value()));
          }
        }
      }
    }
    return records;
  }

  private static String text(ByteSlice slice) throws IOException {
    DataInputBuffer in = new DataInputBuffer();
    in.reset(slice.bytes(), slice.offset(), slice.length());
    return Text.readString(in);
  }
}
