package io.weft.system.cluster;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.CredentialsIssuer;
import io.weft.common.config.Settings;
import io.weft.common.security.Token;
import io.weft.common.testing.TemporaryAccount;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.examples.ExampleDriver;

/** A cluster set up as docs/reference/nodes.md says, with nodes that run as root. */
public final class MultiUserCluster implements AutoCloseable {
  private final Workspace shared = new Workspace();
  private final String launcher = shared.root().resolve("weft/bin/weft").toString();
  private final List<RunningCommand> nodes = new ArrayList<>();
  private final TestCluster cluster;

  public MultiUserCluster() {
    this(2, Map.of());
  }

  public MultiUserCluster(int nodeCount, Map<String, String> overrides) {
    Map<String, String> settings = new HashMap<>(overrides);
    settings.put("weft.nodemanager.allow-root", "false");
    settings.put("weft.cluster.dir", shared.root().resolve("cluster").toString());
    settings.put("yarn.nodemanager.local-dirs", disk().toString());
    settings.put("yarn.nodemanager.log-dirs", disk().toString());
    cluster = TestCluster.start(0, settings);
    try {
      // The build's own copies may be in root's home.
      shell(
          shared,
          "cp -rL %s weft; cp %s examples.jar; chmod -R a+rX weft examples.jar; mkdir -m 777 data"
              .formatted(Distribution.ROOT, JobJar.sourceOf(ExampleDriver.class)));
      for (int i = 0; i < nodeCount; i++) {
        startNode();
      }
    } catch (RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  /** It takes the place of one that has stopped, if there is one. */
  @CanIgnoreReturnValue
  public RunningCommand startNode() {
    ProcessBuilder command = cluster.workspace().command("nodemanager");
    command.command().set(0, launcher);
    RunningCommand node = cluster.workspace().start(command);
    nodes.add(node);
    return node.awaitOutput("is ready at");
  }

  /** It leaves its containers to the next. */
  public void stopNode(int index) {
    nodes.get(index).close();
  }

  /** Sets a variable for the commands to come. */
  public void export(String name, String value) {
    cluster.workspace().export(name, value);
  }

  /** The nodes' local folder. */
  public Path disk() {
    return shared.root().resolve("disk");
  }

  /** For a client in the test's own JVM. */
  public ClusterAccess accessOf(TemporaryAccount account) {
    Token token =
        new CredentialsIssuer(cluster.workspace().home().credentials(), Settings.NONE)
            .userToken(account.name(), false, Duration.ofHours(1));
    return new ClusterAccess(cluster.access().resourceManagers(), token);
  }

  /** Hadoop's example programs. */
  public Path examples() {
    return shared.root().resolve("examples.jar");
  }

  /** A path in a folder that every account may write. */
  public Path data(String name) {
    return shared.root().resolve("data").resolve(name);
  }

  public Path write(String name, String content) {
    return shared.write(data(name), content);
  }

  @Override
  public void close() {
    try (shared) {
      cluster.close();
    }
  }

  /** Runs a command as the account, with its own token and WEFT_HOME. */
  public Outcome as(TemporaryAccount account, Object... arguments) {
    Workspace workspace = cluster.workspace();
    String name = account.name();
    Path home = workspace.root().resolve(name);
    if (!Files.exists(home)) {
      shell(workspace, "mkdir -p " + name + "/credentials");
      workspace.weft("token", name, "--output", home.resolve("credentials/user.token")).succeeded();
      shell(workspace, "cp home/resourcemanager.address %1$s; chown -R %1$s %1$s".formatted(name));
    }
    ProcessBuilder command = workspace.command(arguments);
    command.command().set(0, launcher);
    command
        .command()
        .addAll(0, List.of("setpriv", "--reuid", name, "--regid", name, "--clear-groups"));
    command.environment().put("WEFT_HOME", home.toString());
    return workspace.start(command).awaitExit();
  }

  private static void shell(Workspace workspace, String script) {
    ProcessBuilder command = new ProcessBuilder("sh", "-ec", script);
    workspace.start(command.directory(workspace.root().toFile())).awaitExit().succeeded();
  }
}
