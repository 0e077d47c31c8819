package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Closer;
import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.TemporaryAccount;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import io.weft.system.network.Host;
import io.weft.system.network.Network;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A ResourceManager, the nodes n1 and n2, and a user with nothing but credentials, each on its own
 * host. Containers run under the user's account. The nodes have weft in another folder than the
 * user has, and share the user's working folder, but cannot see what {@code weft env} wrote.
 */
final class BridgedHosts implements AutoCloseable {
  /** A node has room for two such containers, so an application with three is on both. */
  static final int CONTAINER_MB = 1024;

  private static final String BRIDGE = "-Dweft.bridge.enabled=true";

  private final Closer parts = Closer.create();
  private final List<RunningCommand> nodes = new ArrayList<>();
  private final TemporaryAccount account;
  private final YarnShell shell;

  BridgedHosts() throws IOException {
    try {
      account = TemporaryAccount.create();
      parts.register(account::close);
      Network network = new Network();
      parts.register(network::close);
      Workspace master = network.addHost("rm1").workspace();
      startResourceManager(master);

      Host laptop = network.addHost("laptop");
      Workspace user = laptop.workspaceOf(account);
      parts.register(user::close);
      user.configure("core-site.xml", Map.of("hadoop.tmp.dir", user.root() + "/tmp"));
      Path credentials = master.root().resolve("user-" + account.name() + ".weft");
      user.weft("credentials", "install", credentials).succeeded();

      for (String name : List.of("n1", "n2")) {
        Host host = network.addHost(name);
        host.addDisk(user.home().root(), 1);
        nodes.add(startNode(host, master.root().resolve("node-" + name + ".weft")));
      }
      nodes.forEach(node -> node.awaitOutput("is ready at"));
      shell = new YarnShell(user);
    } catch (IOException | RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  /** The user's. */
  YarnShell shell() {
    return shell;
  }

  String user() {
    return account.name();
  }

  /** Both nodes ran containers of it, and the user's account wrote what is in the folder. */
  void assertRanOnBothNodesAsUser(ApplicationId id, Path output) throws IOException {
    String started = "Starting container_e\\d+_" + id.toString().replace("application_", "");
    assertThat(nodes).allSatisfy(node -> assertThat(node.output()).containsPattern(started));
    try (Stream<Path> files = Files.list(output)) {
      assertThat(files)
          .isNotEmpty()
          .allSatisfy(file -> assertThat(Files.getOwner(file).getName()).isEqualTo(user()));
    }
  }

  @Override
  public void close() throws IOException {
    parts.close();
  }

  private void startResourceManager(Workspace master) {
    master.configure(
        "yarn-site.xml",
        Map.of(
            "yarn.resourcemanager.hostname",
            "rm1",
            "weft.cluster.dir",
            master.root().resolve("shared").toString()));
    master.weft("init").succeeded();
    master.weft("credentials", "resourcemanager", "rm1", "--install").succeeded();
    master.weft("credentials", "node", "n1", "n2").succeeded();
    master.weft("credentials", "user", account.name()).succeeded();
    master.start("resourcemanager", BRIDGE).awaitOutput("is ready at");
  }

  private static RunningCommand startNode(Host host, Path credentials) {
    Workspace node = host.workspace();
    Path installation = node.root().resolve("weft");
    host.shell("mkdir \"$2\"; mount --bind -o ro \"$1\" \"$2\"", Distribution.ROOT, installation);
    node.weft("credentials", "install", credentials).succeeded();
    ProcessBuilder command =
        node.command(
            "nodemanager",
            BRIDGE,
            "-Dyarn.nodemanager.resource.memory-mb=" + 2 * CONTAINER_MB,
            "-Dyarn.nodemanager.resource.cpu-vcores=4",
            "-Dyarn.nodemanager.local-dirs=" + node.root().resolve("disk"),
            "-Dyarn.nodemanager.log-dirs=" + node.root().resolve("disk"));
    command.command().set(0, installation.resolve("bin/weft").toString());
    return node.start(command);
  }
}
