package io.weft.sdk.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ClusterReport;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StagingFolderTest {
  private static final ApplicationId APPLICATION = new ApplicationId(1, 1);
  private static final Configuration CONFIGURATION = new Configuration();

  @TempDir Path root;

  @Test
  void stagesFilesAndFoldersWithOddNamesWhereOnlyTheirUserCanReach() throws IOException {
    Files.createFile(root.resolve("cluster-c1"));
    Path source = Files.createDirectories(root.resolve("my data: 100%"));
    Files.writeString(source.resolve("12:00 #1.txt"), "noon");
    StagingFolder folder = StagingFolder.create(CONFIGURATION, cluster(), APPLICATION);

    Path copy = Path.of(URI.create(folder.stage(source.toFile(), "data").getUri()).getPath());

    assertThat(copy).startsWith(root.resolve("users/ada/staging"));
    assertThat(copy.resolve("12:00 #1.txt")).hasContent("noon");
    assertThat(Files.getPosixFilePermissions(root.resolve("users/ada")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));

    folder.delete();
    assertThat(root.resolve("users/ada/staging")).isEmptyDirectory();
  }

  @Test
  void refusesAFolderThatTheClusterDoesNotShare() {
    assertThatThrownBy(() -> StagingFolder.create(CONFIGURATION, cluster(), APPLICATION))
        .isInstanceOf(WeftException.class)
        .hasMessageContaining("is not visible from this machine");
  }

  private ClusterReport cluster() {
    return ClusterReport.newBuilder()
        .setClusterId("c1")
        .setClusterDir(root.toUri().toString())
        .setUser("ada")
        .build();
  }
}
