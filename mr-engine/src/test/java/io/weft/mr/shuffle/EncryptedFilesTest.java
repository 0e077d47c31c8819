package io.weft.mr.shuffle;

import static io.weft.mr.shuffle.TestJob.pair;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.mr.records.AesCtrCipher;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.shuffle.TestJob.Pair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EncryptedFilesTest {
  private static final String MARKER = "marker-5e1d";

  private TestJob job;

  @BeforeEach
  void createJob() throws IOException {
    job = new TestJob();
    job.key = Optional.of(AesCtrCipher.newKey());
  }

  @AfterEach
  void closeJob() throws IOException {
    job.close();
  }

  /** Without a key the marker is in every file, which shows that the search can find it. */
  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, false", "false, true"})
  void noFileOfAMapOrAReducerShowsItsRecords(boolean encrypts, boolean compresses)
      throws Exception {
    job.key = job.key.filter(unused -> encrypts);
    job.heapBytes = 256 << 10;
    if (compresses) {
      job.configuration.setMapOutputCompressorClass(SnappyCodec.class);
    }
    List<Pair> written = new ArrayList<>();
    List<MapOutputLocation> outputs = new ArrayList<>();
    for (int map = 0; map < 24; map++) {
      // The reducer copies a large output to a file, and merges small ones into another.
      List<Pair> records = records(map, map == 0 ? 20_000 : 10);
      if (map == 1) {
        records.add(pair(MARKER + "large", MARKER.repeat(10_000)));
        records.add(pair(MARKER + "large", MARKER.repeat(20_000)));
      }
      written.addAll(records);
      outputs.add(job.runMap(map, job.far, records));
    }
    written.sort(Comparator.comparing(record -> record.key().toString()));

    try (ReduceInput reducer = job.reducer(0, outputs)) {
      SortedRecords merged = reducer.awaitRecords();

      for (TestNode node : List.of(job.far, job.near)) {
        assertThat(node.files()).isNotEmpty();
        for (Path file : node.files()) {
          assertThat(Files.readString(file, ISO_8859_1).contains(MARKER))
              .as("whether %s has the marker", file)
              .isEqualTo(!encrypts);
        }
      }
      assertThat(job.read(merged)).isEqualTo(written);
    }
  }

  @Test
  void equalRecordsDoNotGiveEqualFiles() throws Exception {
    Path one = job.near.fileOf(job.runMap(0, job.near, records(0, 1)));
    Path other = job.near.fileOf(job.runMap(1, job.near, records(0, 1)));

    assertThat(Files.readAllBytes(one)).isNotEqualTo(Files.readAllBytes(other));
  }

  @Test
  void outputUnderAnotherKeyOrNoneIsRefused() throws Exception {
    MapOutputLocation encrypted = job.runMap(0, job.near, records(0, 5));
    job.key = Optional.empty();
    MapOutputLocation clear = job.runMap(0, job.near, List.of(pair("a", "b")));

    job.key = Optional.of(AesCtrCipher.newKey());
    for (MapOutputLocation output : List.of(encrypted, clear)) {
      assertThatThrownBy(() -> job.reduce(0, List.of(output)))
          .hasMessageContaining("not encrypted with the job's key");
    }
  }

  private static List<Pair> records(int map, int count) {
    return new ArrayList<>(
        IntStream.range(0, count)
            .mapToObj(number -> pair(MARKER + map + "." + number, MARKER + number))
            .toList());
  }
}
