package io.weft.system.cluster;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.config.Settings;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A ResourceManager and NodeManagers as separate processes. Starting one takes seconds, so tests
 * that harm no daemon use {@link #shared()}, and others keep one for their class.
 */
public final class TestCluster implements AutoCloseable {
  private static final Pattern READY = Pattern.compile("is ready at (\\S+:\\d+)");
  public static final Map<String, String> DEFAULTS =
      Map.of(
          "yarn.resourcemanager.address", "127.0.0.1:0",
          "yarn.nodemanager.resource.memory-mb", "4096",
          "yarn.nodemanager.resource.cpu-vcores", "4",
          "weft.nodemanager.allow-root", "true");

  private static TestCluster shared;

  private final Workspace workspace = new Workspace();
  private final List<RunningCommand> nodes = new ArrayList<>();
  private RunningCommand resourceManager;

  private TestCluster() {}

  /** Two nodes with default settings, which last until the tests end. Do not close it. */
  public static synchronized TestCluster shared() {
    if (shared == null) {
      shared = start(2, Map.of());
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  /** The settings go into yarn-site.xml, so clients and jobs see them too. */
  public static TestCluster start(int nodeCount, Map<String, String> settings) {
    return start(nodeCount, settings, workspace -> {});
  }

  /** As above, after {@code prepare} has written further files, such as queue files. */
  public static TestCluster start(
      int nodeCount, Map<String, String> settings, Consumer<Workspace> prepare) {
    TestCluster cluster = new TestCluster();
    try {
      Map<String, String> site = new HashMap<>(DEFAULTS);
      site.putAll(settings);
      cluster.workspace.configure("yarn-site.xml", site);
      prepare.accept(cluster.workspace);
      cluster.workspace.home().credentials().initialize(System.getProperty("user.name"));
      cluster.resourceManager = cluster.workspace.start("resourcemanager");
      readyAddress(cluster.resourceManager);
      for (int i = 0; i < nodeCount; i++) {
        cluster.nodes.add(cluster.workspace.start("nodemanager"));
      }
      cluster.nodes.forEach(TestCluster::readyAddress);
      return cluster;
    } catch (RuntimeException | AssertionError e) {
      cluster.workspace.close();
      throw e;
    }
  }

  public Workspace workspace() {
    return workspace;
  }

  /** For a client in the test's own JVM, as the administrator. */
  public ClusterAccess access() {
    return new ClusterFinder(workspace.home()).requireAsUser(Settings.NONE);
  }

  public RunningCommand resourceManager() {
    return resourceManager;
  }

  /** Kills the ResourceManager, and starts another on the same port. */
  public void crashAndRestartResourceManager() {
    crashAndRestartResourceManager(() -> {});
  }

  public void crashAndRestartResourceManager(Runnable meanwhile) {
    Endpoint address = readyAddress(resourceManager);
    resourceManager.kill();
    meanwhile.run();
    resourceManager =
        workspace.start("resourcemanager", "-D", "yarn.resourcemanager.address=" + address);
    readyAddress(resourceManager);
  }

  public RunningCommand node(int index) {
    return nodes.get(index);
  }

  public NodeId nodeId(int index) {
    return NodeId.parse(readyAddress(node(index)).toString());
  }

  /**
   * Starts one more node and returns its index. It takes over a dead node's state, if there is one.
   */
  public int addNode(Map<String, String> settings) {
    List<String> arguments = new ArrayList<>(List.of("nodemanager"));
    settings.forEach((name, value) -> arguments.add("-D" + name + "=" + value));
    nodes.add(workspace.start(arguments.toArray()));
    readyAddress(nodes.get(nodes.size() - 1));
    return nodes.size() - 1;
  }

  @Override
  public void close() {
    workspace.close();
  }

  private static Endpoint readyAddress(RunningCommand daemon) {
    Matcher line = READY.matcher(daemon.awaitOutput("is ready at").output());
    if (!line.find()) {
      throw new AssertionError("No address in: " + daemon.output());
    }
    return Endpoint.parse(line.group(1));
  }
}
