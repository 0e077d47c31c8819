package io.weft.mr.runs;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.StoredFormats;
import io.weft.mr.records.AesCtrCipher;
import io.weft.mr.records.ByteSlice;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The fixture has one partition, with a record and two copies of it. */
class MapOutputFormat2Test {
  @Test
  void itsIndexCountsEveryCopyOfARecord(@TempDir Path folder) throws IOException {
    Path path = StoredFormats.copy("map-output-2", folder).resolve("output");
    try (FileChannel file = FileChannel.open(path)) {
      List<Extent> runs = MapOutputFile.readIndex(file, 0, "It");
      assertThat(runs).containsExactly(new Extent(0, 18, 6, 3));

      try (RunReader records = new RunReader(new SortedRun.InFile(path, runs.get(0)), null, null)) {
        assertThat(records.next()).isTrue();
        assertThat(records.skipCopies()).isEqualTo(2);
      }
    }
  }

  @Test
  void anEncryptedOneOpensWithItsKey(@TempDir Path folder) throws IOException {
    Path path = StoredFormats.copy("map-output-2-encrypted", folder).resolve("output");
    BlockCipher cipher =
        new BlockCipher(AesCtrCipher.keyOf(Files.readAllBytes(folder.resolve("key"))));

    try (FileChannel file = FileChannel.open(path);
        RunReader records =
            new RunReader(
                new SortedRun.InFile(path, MapOutputFile.readIndex(file, 0, "It").get(0)),
                null,
                cipher)) {
      assertThat(records.next()).isTrue();
      ByteSlice value = records.value();
      assertThat(new String(value.bytes(), value.offset(), value.length(), StandardCharsets.UTF_8))
          .isEqualTo("v");
      assertThat(records.skipCopies()).isEqualTo(2);
    }
  }
}
