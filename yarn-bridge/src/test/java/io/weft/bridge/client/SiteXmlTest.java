package io.weft.bridge.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.common.ids.Endpoint;
import io.weft.common.launch.YarnLaunch;
import io.weft.proto.Candidate;
import io.weft.proto.Standing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Hadoop makes of the yarn-site.xml that a node gives an ApplicationMaster. */
class SiteXmlTest {
  private static final Candidate SINGLE =
      Candidate.newBuilder()
          .setBridgeAddress("127.0.0.2:9030")
          .setBridgeProtection("privacy")
          .setWebUrl("https://127.0.0.2:8090")
          .build();

  @TempDir Path folder;

  @Test
  void aNodeWithNoFileLeadsToEveryBridgeAndToItsOwnJars() throws IOException {
    Candidate first = SINGLE.toBuilder().setId("rm1").setAddress("127.0.0.2:8032").build();
    Candidate second = first.toBuilder().setId("rm2").setBridgeAddress("127.0.0.3:9031").build();

    Configuration read =
        read(Settings.NONE, Standing.newBuilder().setSelf(first).addCandidates(second));

    assertThat(read.getPropsWithPrefix("yarn.resourcemanager."))
        .containsEntry("ha.enabled", "true")
        .containsEntry("scheduler.address.rm1", "127.0.0.2:9030")
        .containsEntry("scheduler.address.rm2", "127.0.0.3:9031")
        .containsEntry("webapp.https.address.rm1", "127.0.0.2:8090")
        .containsEntry("connect.retry-interval.ms", "500");
    assertThat(read.getTrimmedStrings("yarn.resourcemanager.ha.rm-ids")).contains("rm1", "rm2");
    assertThat(read.get("hadoop.rpc.protection")).isEqualTo("privacy");
    assertThat(read.getTrimmedStrings("yarn.application.classpath"))
        .contains("$HADOOP_CONF_DIR", "$WEFT_INSTALLATION/lib/shared/*");
  }

  @Test
  void theNodesFileCountsButForItsResourceManagers() throws IOException {
    Files.writeString(
        folder.resolve(YarnLaunch.NODES_SITE_FILE),
        "<configuration>"
            + SiteXml.property("yarn.application.classpath", "/opt/hadoop/*", false)
            + SiteXml.property("yarn.resourcemanager.ha.enabled", "true", false)
            + SiteXml.property("yarn.resourcemanager.scheduler.address", "127.0.0.9:1", false)
            + "</configuration>");

    Configuration read = read(Settings.NONE, Standing.newBuilder().setSelf(SINGLE));

    assertThat(read.getPropsWithPrefix("yarn."))
        .containsEntry("application.classpath", "/opt/hadoop/*")
        .containsEntry("resourcemanager.ha.enabled", "false")
        .containsEntry("resourcemanager.scheduler.address", "127.0.0.2:9030");
  }

  @Test
  void whatOnlyTheNodeManagerMayHaveReadIsNotPassedOn() throws IOException {
    Settings node =
        Settings.of(Map.of("fs.s3a.secret.key", "hidden", "yarn.resourcemanager.keytab", "hidden"));

    assertThat(read(node, Standing.newBuilder().setSelf(SINGLE)).getPropsWithPrefix(""))
        .doesNotContainValue("hidden");
  }

  private Configuration read(Settings node, Standing.Builder standing) throws IOException {
    List<Endpoint> all = List.of(Endpoint.parse("127.0.0.2:8032"));
    String xml = SiteXml.forMaster(ClientSettings.of(node, all, standing.build()));
    Path file = Files.writeString(folder.resolve(YarnLaunch.SITE_FILE), xml);
    Configuration configuration = new Configuration(false);
    configuration.addResource(file.toUri().toURL());
    return configuration;
  }
}
