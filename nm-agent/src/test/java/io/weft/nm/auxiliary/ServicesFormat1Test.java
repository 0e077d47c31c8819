package io.weft.nm.auxiliary;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.WeftHome;
import io.weft.common.testing.StoredFormats;
import io.weft.nm.state.StateFolder;
import io.weft.proto.ServiceProcessRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServicesFormat1Test {
  @Test
  void aServiceKeepsItsProcessItsFoldersAndItsPort(@TempDir Path home) throws IOException {
    WeftHome stored = new WeftHome(StoredFormats.copy("node-services-1", home));

    try (StateFolder state = StateFolder.claim(stored)) {
      assertThat(state.records("services", ServiceProcessRecord.parser()).readAll(any -> true))
          .isEqualTo(
              Map.of(
                  "mapreduce_shuffle",
                  ServiceProcessRecord.newBuilder()
                      .setBoot("an earlier boot")
                      .setProcess("4711 (java) S 1")
                      .setFingerprint("0123abcd")
                      .addFolders("/example/services/mapreduce_shuffle")
                      .setPort(13562)
                      .build()));
    }
  }
}
