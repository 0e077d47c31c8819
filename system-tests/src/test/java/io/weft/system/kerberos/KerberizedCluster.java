package io.weft.system.kerberos;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.FreePorts;
import io.weft.common.testing.TemporaryAccount;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.cluster.ZooKeeperProcess;
import io.weft.system.yarn.SparkJob;
import io.weft.system.yarn.YarnShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * weft on a {@link KerberizedSite}, with its folder on the secured HDFS and one node that runs as
 * root. The workspace's own commands are those of the administrator who ran {@code weft init}.
 */
public final class KerberizedCluster implements AutoCloseable {
  private static final String READY = "is ready at";

  private static KerberizedCluster shared;

  private final KerberizedSite site;
  private final Workspace workspace = new Workspace();
  private final Map<Integer, RunningCommand> resourceManagers = new HashMap<>();
  private RunningCommand node;
  private boolean closed;

  /**
   * @param resourceManagerCount with more than one, they are rm0, rm1 and so on, and rm0 leads
   * @param settings for yarn-site.xml
   */
  public KerberizedCluster(
      KerberizedSite site, int resourceManagerCount, Map<String, String> settings) {
    this(site, resourceManagerCount, settings, workspace -> {});
  }

  /**
   * @param preparation is done before any daemon starts
   */
  public KerberizedCluster(
      KerberizedSite site,
      int resourceManagerCount,
      Map<String, String> settings,
      Consumer<Workspace> preparation) {
    this.site = site;
    try {
      preparation.accept(workspace);
      workspace.export("KRB5_CONFIG", site.realm().config().toString());
      workspace.export("KRB5CCNAME", workspace.newPath("no-tickets").toString());
      configure(resourceManagerCount, settings);
      workspace.home().credentials().initialize(System.getProperty("user.name"));
      IntStream.range(0, resourceManagerCount).forEach(this::startResourceManager);
      startNode();
    } catch (RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  /**
   * On {@link KerberizedSite#shared()}, with the bridge on. Do not close it or harm its daemons.
   */
  public static synchronized KerberizedCluster shared() {
    if (shared == null) {
      shared =
          new KerberizedCluster(KerberizedSite.shared(), 1, Map.of("weft.bridge.enabled", "true"));
      KerberizedSite.shared().closeFirst(shared);
    }
    return shared;
  }

  public KerberizedSite site() {
    return site;
  }

  public Workspace workspace() {
    return workspace;
  }

  /** The administrator's, by weft's own token. */
  public ClusterAccess access() {
    return new ClusterFinder(workspace.home()).requireAsUser(Settings.NONE);
  }

  public RunningCommand resourceManager(int index) {
    return resourceManagers.get(index);
  }

  /** Also after it was killed. */
  public void startResourceManager(int index) {
    ProcessBuilder command = command("resourcemanager", "-Dyarn.resourcemanager.ha.id=rm" + index);
    command.environment().merge("WEFT_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
    resourceManagers.put(index, workspace.start(command).awaitOutput(READY));
  }

  public RunningCommand node() {
    return node;
  }

  /** After the last one was stopped or killed, whose containers it adopts. */
  public void startNode(String... options) {
    ProcessBuilder command = command("nodemanager");
    command.command().addAll(List.of(options));
    node = workspace.start(command).awaitOutput(READY);
  }

  /** Runs {@code weft} as the user, who has run kinit. */
  public Outcome as(TemporaryAccount user, Object... arguments) {
    return start(user, command(arguments)).awaitExit();
  }

  /** A {@code weft} command that any account may run. Its words may be replaced by any others. */
  public ProcessBuilder command(Object... arguments) {
    ProcessBuilder command = workspace.command(arguments);
    command.command().set(0, site.weft().resolve("bin/weft").toString());
    return command;
  }

  /** Starts a command as the user, in their own folder, with their ticket and WEFT_HOME. */
  public RunningCommand start(TemporaryAccount user, ProcessBuilder command) {
    Path folder = folderOf(user);
    String name = user.name();
    command
        .command()
        .addAll(0, List.of("setpriv", "--reuid", name, "--regid", name, "--clear-groups"));
    command.environment().put("HOME", folder.toString());
    command.environment().put("WEFT_HOME", folder.resolve("home").toString());
    command.environment().put("KRB5CCNAME", "FILE:" + folder.resolve("tickets"));
    return workspace.start(command.directory(folder.toFile()));
  }

  /** Where the first ResourceManager serves HTTP. */
  public String webUrl() {
    try (WeftClient client = WeftClient.connect(access())) {
      return client.cluster().getWebUrl();
    }
  }

  /** A {@code weft} command of someone who has that ticket cache and an empty home. */
  public ProcessBuilder commandWith(Path tickets, Object... arguments) {
    ProcessBuilder command = command(arguments);
    command.environment().put("WEFT_HOME", workspace.newPath("home").toString());
    command.environment().put("KRB5CCNAME", tickets.toString());
    return command;
  }

  /** Runs {@code curl --negotiate}. The reply's status is the last line of its output. */
  public Outcome curl(Path tickets, String... arguments) {
    ProcessBuilder command =
        commandWith(tickets)
            .command(
                "curl", "-s", "--noproxy", "*", "--negotiate", "-u", ":", "-w", "\\n%{http_code}");
    command.command().addAll(List.of(arguments));
    return workspace.start(command).awaitExit().succeeded();
  }

  /** The tests' Spark job, for the user to submit. It writes to "sums" in their home on HDFS. */
  public SparkJob spark(TemporaryAccount user) throws IOException {
    // Spark's JVMs would read the machine's own krb5.conf.
    String realm = "-Djava.security.krb5.conf=" + site.realm().config();
    YarnShell shell =
        new YarnShell(
            workspace,
            site.weft().resolve("bin/weft"),
            folderOf(user),
            command -> {
              command.environment().put("JAVA_TOOL_OPTIONS", realm);
              return start(user, command);
            });
    SparkJob job =
        new SparkJob(
            shell,
            site.spark(),
            Map.of(
                "spark.yarn.appMasterEnv.JAVA_TOOL_OPTIONS",
                realm,
                "spark.executorEnv.JAVA_TOOL_OPTIONS",
                realm,
                "spark.executor.instances",
                "1",
                "spark.yarn.stagingDir",
                site.hdfs().uri() + "/user"));
    job.writeTo("sums");
    return job;
  }

  /** Its {@code weft.cluster.dir}. */
  public String folder() {
    return site.hdfs().uri() + "/weft/" + workspace.root().getFileName();
  }

  /** Waits until a ResourceManager has cancelled the application's token for HDFS. */
  public void awaitCancellation(ApplicationId id) {
    Patience.await()
        .untilAsserted(
            () ->
                assertThat(
                        resourceManagers.values().stream()
                            .map(RunningCommand::output)
                            .collect(joining()))
                    .containsPattern("Cancelled the HDFS_DELEGATION_TOKEN for \\S+ of " + id));
  }

  /** The user's own folder on this machine. It holds their "tickets" and their "keytab". */
  public synchronized Path folderOf(TemporaryAccount user) {
    String name = user.name();
    Path folder = workspace.root().resolve(name);
    if (!Files.exists(folder)) {
      KerberizedSite.shell(
          workspace,
          "mkdir -p %1$s; cp %2$s %1$s/tickets; cp %3$s %1$s/keytab; chown -R %1$s %1$s"
              .formatted(name, site.realm().kinit(name), site.realm().keytab(name)));
    }
    return folder;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      workspace.close();
    }
  }

  private void configure(int resourceManagerCount, Map<String, String> settings) {
    Map<String, String> yarn = new HashMap<>(TestCluster.DEFAULTS);
    yarn.putAll(site.yarnSite());
    yarn.put("weft.nodemanager.allow-root", "false");
    yarn.put("weft.resourcemanager.delegation-token.cancel-delay-ms", "1000");
    yarn.put("weft.cluster.dir", folder());
    yarn.put("yarn.nodemanager.local-dirs", workspace.root().resolve("disk").toString());
    yarn.put("yarn.nodemanager.log-dirs", workspace.root().resolve("disk").toString());
    List<String> ids = IntStream.range(0, resourceManagerCount).mapToObj(i -> "rm" + i).toList();
    for (String id : ids) {
      String suffix = ids.size() == 1 ? "" : "." + id;
      yarn.put("yarn.resourcemanager.address" + suffix, freeAddress());
      yarn.put("yarn.resourcemanager.webapp.address" + suffix, freeAddress());
      yarn.put("weft.bridge.address" + suffix, freeAddress());
    }
    if (ids.size() > 1) {
      ZooKeeperProcess zooKeeper = new ZooKeeperProcess(workspace);
      zooKeeper.start();
      yarn.put("hadoop.zk.address", zooKeeper.endpoint().toString());
      yarn.put("yarn.resourcemanager.ha.enabled", "true");
      yarn.put("yarn.resourcemanager.ha.rm-ids", String.join(",", ids));
    }
    yarn.putAll(settings);
    workspace.configure("core-site.xml", site.hdfs().coreSite());
    workspace.configure("hdfs-site.xml", site.hdfs().hdfsSite());
    workspace.configure("yarn-site.xml", yarn);
  }

  private static String freeAddress() {
    return "localhost:" + FreePorts.onLoopback().port();
  }
}
