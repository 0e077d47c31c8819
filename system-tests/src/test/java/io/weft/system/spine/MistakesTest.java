package io.weft.system.spine;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.security.SigningKey;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.examples.ExampleDriver;
import org.junit.jupiter.api.Test;

/** What goes wrong on a first try gets one message, even from a driver that prints stack traces. */
class MistakesTest {
  private static final Path EXAMPLES = JobJar.sourceOf(ExampleDriver.class);

  private final Workspace workspace = TestCluster.shared().workspace();
  private final Path input = workspace.write(workspace.newPath("input"), "some words\n");
  private final Path output = workspace.newPath("output");

  @Test
  void aMissingInput() {
    workspace
        .weft("jar", EXAMPLES, "wordcount", "nowhere", output)
        .refusedWith("Input path does not exist", "nowhere");

    assertThat(output).doesNotExist();
  }

  @Test
  void anExistingOutputIsLeftAsItWas() {
    Path earlier = workspace.write(output.resolve("part-r-00000"), "precious");

    workspace
        .weft("jar", EXAMPLES, "wordcount", input, output)
        .refusedWith(output + " already exists", "name a new folder");

    assertThat(earlier).hasContent("precious");
  }

  @Test
  void aClassThatIsNotInTheJar() {
    Path withoutMainClass = JobJar.sourceOf(Test.class);

    workspace
        .weft("jar", withoutMainClass, "com.example.Nested")
        .refusedWith("no class com.example.Nested", "It has org.junit.jupiter.api.Nested");
  }

  @Test
  void aMasterThatWantsAResourceNoNodeHas() {
    workspace
        .weft(
            "jar",
            EXAMPLES,
            "wordcount",
            "-Dyarn.app.mapreduce.am.resource.licences=2",
            input,
            output)
        .refusedWith("licences");
  }

  @Test
  void aFileThatIsNotAJar() {
    workspace.weft("jar", input).refusedWith("cannot be read as a jar");
  }

  @Test
  void anotherClustersToken() {
    TokenIdentifier stranger =
        TokenIdentifier.newBuilder().setRole(Role.USER).setSubject("stranger").build();
    Path token =
        workspace.write(workspace.newPath("token"), SigningKey.generate().issue(stranger).encode());
    ProcessBuilder command = workspace.command("jar", EXAMPLES, "wordcount", input, output);
    command.environment().put("WEFT_TOKEN_FILE", token.toString());

    workspace.start(command).awaitExit().refusedWith("not issued by this cluster");
  }

  @Test
  void aConfiguredClusterThatIsDownIsNeverReplacedByALocalRun() throws IOException {
    try (Workspace elsewhere = new Workspace()) {
      String address = "127.0.0.1:" + portNobodyListensOn();
      elsewhere.configure(
          "yarn-site.xml",
          Map.of(
              "yarn.resourcemanager.address",
              address,
              "yarn.resourcemanager.connect.max-wait.ms",
              "2500"));
      elsewhere.weft("init").succeeded();

      elsewhere
          .weft("jar", EXAMPLES, "wordcount", input, output)
          .refusedWith(
              "Waiting for the ResourceManager", "Cannot reach the ResourceManager at " + address);
    }
    assertThat(output).doesNotExist();
  }

  private static int portNobodyListensOn() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
