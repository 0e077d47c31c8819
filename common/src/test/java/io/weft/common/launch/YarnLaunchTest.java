package io.weft.common.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YarnLaunchTest {
  @TempDir Path secrets;
  @TempDir Path site;
  @TempDir Path work;

  @Test
  void commandsAreEvaluatedTwice() throws IOException {
    // As Spark quotes the argument: it's "a" $b
    String quoted = "'it'\\''s \\\"a\\\" \\$b'";

    assertThat(run(List.of("printf", "'[%s]'", quoted, "{{GREETING}}"), Map.of("GREETING", "a b")))
        .isEqualTo("[it's \"a\" $b][a][b]");
  }

  @Test
  void markersAreReplacedInCommandsAndValues() throws IOException {
    Map<String, String> variables = Map.of("FILES", "<LOG_DIR>/a<CPS>b");

    assertThat(run(List.of("echo '$FILES' '<LOG_DIR>/out' <ADD_OPENS>"), variables))
        .startsWith("/logs & more/a:b /logs & more/out --add-opens=java.base/java.lang=");
  }

  @Test
  void aValueMayUseOthersInAnyOrderAndItsOwnInheritedOne() throws IOException {
    Map<String, String> variables =
        Map.of("A", "${B}1", "B", "{{C}}.2", "C", "3", "INHERITED", "$INHERITED:$A");

    assertThat(run(List.of("echo -n $INHERITED"), variables)).isEqualTo("node:3.21");
  }

  @Test
  void theNodesVariablesStand() throws IOException {
    assertThat(run(List.of("echo -n $CONTAINER_ID $NM_PORT"), Map.of("CONTAINER_ID", "mine")))
        .isEqualTo("container_1 8041");
  }

  @Test
  void aLongCircleOfVariablesIsOrderedWhole() {
    Map<String, String> circle = new HashMap<>();
    for (int i = 0; i < 50_000; i++) {
      circle.put("V" + i, "$V" + (i + 1) % 50_000);
    }

    assertThat(YarnLaunch.inOrderOfUse(circle))
        .hasSize(50_000)
        .startsWith("V49999")
        .endsWith("V1", "V0");
  }

  @Test
  void dockersVariablesChooseAnImageOrAreRefused() {
    String prefix = "YARN_CONTAINER_RUNTIME_";
    Map<String, String> variables = new HashMap<>(Map.of(prefix + "TYPE", "docker"));
    assertThatThrownBy(() -> YarnLaunch.of(List.of("true"), variables))
        .hasMessageContaining("DOCKER_IMAGE is not set");
    variables.put(prefix + "DOCKER_IMAGE", "python:3");
    variables.put(prefix + "DOCKER_MOUNTS", "\"/etc/passwd:/etc/passwd:ro,/a:/b:ro+rslave,/c:/d\"");

    Image image = YarnLaunch.of(List.of("true"), variables).getImage();

    assertThat(image.getReference()).isEqualTo("docker.io/library/python:3");
    assertThat(image.getMountsList())
        .map(mount -> mount.getSource() + mount.getTarget() + " " + mount.getWritable())
        .containsExactly("/a/b false", "/c/d true");
    variables.put(prefix + "DOCKER_RUN_PRIVILEGED_CONTAINER", "true");
    assertThatThrownBy(() -> YarnLaunch.of(List.of("true"), variables))
        .hasMessageContaining("PRIVILEGED_CONTAINER=true is not supported by weft");
  }

  @Test
  void theNodesFilesAndJarsAreOffered() throws IOException {
    Files.writeString(site.resolve("core-site.xml"), "core ");
    Files.writeString(site.resolve("yarn-site.xml"), "yarn ");
    Files.createSymbolicLink(site.resolve("hdfs-site.xml"), site.resolve("unreadable"));

    assertThat(run(List.of("cd $HADOOP_CONF_DIR; cat *; echo -n $WEFT_INSTALLATION"), Map.of()))
        .isEqualTo("core yarn /opt/weft");
  }

  @Test
  void aLaunchsOwnSiteFileGoesBeforeTheNodes() throws IOException {
    Files.writeString(site.resolve("yarn-site.xml"), "node");
    Files.writeString(secrets.resolve(YarnLaunch.SITE_FILE), "bridge ");

    assertThat(run(List.of("cat $HADOOP_CONF_DIR/{,node-}yarn-site.xml"), Map.of()))
        .isEqualTo("bridge node");
  }

  private String run(List<String> commands, Map<String, String> variables) throws IOException {
    LaunchSpec launch = YarnLaunch.of(commands, variables).build();
    for (Map.Entry<String, ByteString> secret : launch.getSecretsMap().entrySet()) {
      Files.write(secrets.resolve(secret.getKey()), secret.getValue().toByteArray());
    }
    ProcessBuilder process =
        new ProcessBuilder(launch.getArgv().getValuesList()).directory(work.toFile());
    process.environment().keySet().retainAll(Set.of("PATH"));
    process
        .environment()
        .putAll(
            Map.of(
                "WEFT_SECRETS_DIR",
                secrets.toString(),
                "WEFT_CONF_DIR",
                site.toString(),
                "WEFT_JAVA",
                "/opt/weft/libexec/weft-java",
                "LOG_DIRS",
                "/logs & more",
                "CONTAINER_ID",
                "container_1",
                "NM_PORT",
                "1",
                "WEFT_YARN_PORT",
                "8041",
                "INHERITED",
                "node"));
    return new String(
        process.redirectErrorStream(true).start().getInputStream().readAllBytes(), UTF_8);
  }
}
