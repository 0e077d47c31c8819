package io.weft.bridge.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.ids.Endpoint;
import io.weft.proto.Candidate;
import io.weft.proto.Standing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientFolderTest {
  private static final Candidate SECOND =
      Candidate.newBuilder()
          .setId("rm2")
          .setAddress("127.0.0.2:8032")
          .setBridgeAddress("127.0.0.2:9030")
          .setBridgeProtection("privacy")
          .setWebUrl("https://127.0.0.2:8090")
          .build();

  @TempDir Path root;
  @TempDir Path source;

  @Test
  void clientsAreToldOfEveryResourceManagerEvenOneThatIsDown() throws IOException {
    Settings own =
        Settings.of(
            Map.of(
                "yarn.resourcemanager.ha.enabled", "true",
                "yarn.resourcemanager.ha.rm-ids", "rm1,rm2",
                "yarn.resourcemanager.address.rm1", "127.0.0.1:8032",
                "yarn.resourcemanager.address.rm2", "127.0.0.2:8032"));

    assertThat(written(own, "yarn-site.xml"))
        .contains(
            entry("yarn.resourcemanager.ha.rm-ids", "rm1,rm2"),
            entry("yarn.resourcemanager.address.rm1", "127.0.0.1:8030"),
            entry("yarn.resourcemanager.scheduler.address.rm2", "127.0.0.2:9030"),
            entry("yarn.resourcemanager.webapp.https.address.rm2", "127.0.0.2:8090"),
            entry("yarn.http.policy", "HTTPS_ONLY"));
  }

  @Test
  void soAreThoseWhoseCredentialsAreAllThatTheyHave() throws IOException {
    assertThat(written(Settings.NONE, "yarn-site.xml"))
        .contains(
            entry("yarn.resourcemanager.ha.rm-ids", "absent0,rm2"),
            entry("yarn.resourcemanager.address.absent0", "127.0.0.1:9030"));
  }

  @Test
  void theUsersOtherSettingsAndFilesComeAlongButNoDaemonsSecrets() throws IOException {
    Files.writeString(source.resolve("hive-site.xml"), "hive");
    Files.writeString(source.resolve("weft-site.xml"), "<configuration/>");
    Settings own =
        Settings.of(Map.of("dfs.nameservices", "a<&>b", "hadoop.zk.auth", "digest:rm:secret"));

    assertThat(written(own, "hdfs-site.xml")).containsExactly(entry("dfs.nameservices", "a<&>b"));
    assertThat(written(own, "core-site.xml"))
        .containsExactly(entry("hadoop.rpc.protection", "privacy"));
    assertThat(root.resolve("conf/hive-site.xml")).hasContent("hive");
    assertThat(root.resolve("conf/weft-site.xml")).doesNotExist();
  }

  @Test
  void aJobsKeysOfWeftComeAlongAndFinalValuesStayFinal() throws IOException {
    Files.writeString(
        source.resolve("mapred-site.xml"),
        """
        <configuration>
          <property><name>mapreduce.job.reduces</name><value>2</value><final>true</final></property>
          <property><name>weft.mapreduce.worker.reuse</name><value>false</value></property>
        </configuration>
        """);

    assertThat(written(SettingsFiles.readFolder(source), "core-site.xml"))
        .containsEntry("weft.mapreduce.worker.reuse", "false");
    assertThat(SettingsFiles.finalKeys(root.resolve("conf")))
        .containsExactly("mapreduce.job.reduces");
  }

  private Map<String, String> written(Settings own, String file) throws IOException {
    ClientFolder folder = new ClientFolder(root);
    Standing standing = Standing.newBuilder().setSelf(SECOND).addCandidates(SECOND).build();
    List<Endpoint> all =
        List.of(Endpoint.parse("127.0.0.1:8032"), Endpoint.parse("127.0.0.2:8032"));
    folder.writeConfiguration(ClientSettings.of(own, all, standing), Optional.of(source));
    Map<String, String> values = new HashMap<>();
    SettingsFiles.readFile(folder.configuration().resolve(file))
        .entries()
        .forEach((name, entry) -> values.put(name, entry.value()));
    return values;
  }
}
