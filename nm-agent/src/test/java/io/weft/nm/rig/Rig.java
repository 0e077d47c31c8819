package io.weft.nm.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.testing.Prerequisites;
import io.weft.common.tls.Trust;
import io.weft.nm.NodeManager;
import io.weft.nm.system.Folders;
import io.weft.proto.Enforcement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A real node in this process, in a folder of its own, under a scripted ResourceManager. */
public final class Rig implements AutoCloseable {
  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("weft.test.patience", 60));
  private static final AtomicInteger APPLICATIONS = new AtomicInteger();

  private final Path folder;
  private final ScriptedResourceManager resourceManager;
  private NodeManager node;
  private RpcChannel channel;

  /** With no node yet. */
  public Rig() throws IOException {
    this.folder = Files.createTempDirectory("weft-node").toRealPath();
    Folders.setMode(folder, "rwxr-xr-x");
    this.resourceManager = new ScriptedResourceManager(folder.resolve("cluster"));
  }

  public static ConditionFactory await() {
    return Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10));
  }

  public static <T> T await(CompletableFuture<T> future) {
    return future.copy().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
  }

  public static Settings settings(Map<String, String> overrides) {
    Map<String, String> values = new HashMap<>();
    values.put("weft.nodemanager.allow-root", "true");
    values.put("yarn.nodemanager.container-monitor.interval-ms", "50");
    values.put("yarn.nodemanager.disk-health-checker.interval-ms", "50");
    values.put("yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb", "1");
    values.put("yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices", "none");
    values.put(
        "weft.nodemanager.images.runtimes", System.getProperty("weft.test.runtimes", "none"));
    values.put("weft.nodemanager.log.sweep-interval-ms", "50");
    values.putAll(overrides);
    return Settings.of(values);
  }

  /** Replaces the node, if there is one, and waits until the new one is ready. */
  public void startNode(Map<String, String> overrides) {
    launchNode(overrides);
    await(node.ready());
  }

  /** As an upgrade does. The new node has yet to register. */
  public void restartNode(Map<String, String> overrides) {
    node.handOver();
    launchNode(overrides);
  }

  public void launchNode(Map<String, String> overrides) {
    stopNode();
    node = NodeManager.start(settings(overrides), home(), resourceManager.access(), List.of());
    connect(node.id());
  }

  /** Turns to a node that the test has started by other means, maybe as another account. */
  public void connect(NodeId id, String... accounts) {
    if (channel != null) {
      channel.close();
    }
    channel = new RpcChannel(id.endpoint(), Trust.NONE.withAccounts(List.of(accounts)));
  }

  public void stopNode() {
    if (node != null) {
      node.close();
    }
  }

  public NodeManager node() {
    return node;
  }

  public Path folder() {
    return folder;
  }

  public WeftHome home() {
    return new WeftHome(folder.resolve("home"));
  }

  public ScriptedResourceManager resourceManager() {
    return resourceManager;
  }

  public TestApplication application() {
    return application(System.getProperty("user.name"));
  }

  public TestApplication application(String user) {
    return new TestApplication(
        new ApplicationId(1_700_000_000_000L, APPLICATIONS.incrementAndGet()),
        user,
        resourceManager,
        channel);
  }

  /** The same application, calling the node that runs now. */
  public TestApplication reconnect(TestApplication application) {
    return new TestApplication(application.id(), application.user(), resourceManager, channel);
  }

  public void awaitHealthProblem(String... parts) {
    await().untilAsserted(() -> assertThat(resourceManager.healthProblem()).contains(parts));
  }

  public Enforcement enforcement(String resource) {
    return resourceManager.registration().getEnforcementList().stream()
        .filter(line -> line.getResource().equals(resource))
        .findFirst()
        .orElseThrow();
  }

  /** Skips the test where the node cannot enforce the resource. */
  public void requireEnforced(String resource) {
    Enforcement line = enforcement(resource);
    Prerequisites.require(line.getEnforced(), "limits on " + resource + ": " + line.getDetail());
  }

  /** What the default local folder holds of one kind: "applications" or "cache". */
  public List<Path> localFiles(String kind) throws IOException {
    return Folders.children(home().state("nodemanager-1").resolve("local").resolve(kind));
  }

  @Override
  public void close() throws IOException {
    stopNode();
    if (channel != null) {
      channel.close();
    }
    resourceManager.close();
    MoreFiles.deleteRecursively(folder);
  }
}
