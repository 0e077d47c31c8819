package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jersey.api.client.ClientHandlerException;
import io.weft.common.ids.ApplicationId;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Workspace;
import io.weft.system.yarn.launcher.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.examples.ExampleDriver;
import org.apache.hadoop.yarn.applications.distributedshell.Client;
import org.apache.hadoop.yarn.client.cli.ApplicationCLI;
import org.apache.hadoop.yarn.client.cli.NodeCLI;
import org.apache.hadoop.yarn.client.cli.QueueCLI;
import org.apache.hadoop.yarn.client.cli.RMAdminCLI;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hadoop's distributed shell and its yarn commands, as released, against weft dev. */
class HadoopToolsTest {
  private static final Path DISTRIBUTED_SHELL = JobJar.sourceOf(Client.class);
  private static final Path JERSEY = JobJar.sourceOf(ClientHandlerException.class);

  /** Hadoop's client and what the distributed shell expects beside it, with nothing of weft. */
  private static final List<String> HADOOP =
      List.of(
          Distribution.ROOT.resolve("lib/shared/*").toString(),
          Distribution.ROOT.resolve("lib/borrowed/*").toString(),
          JERSEY.toString());

  private static final String QUIET =
      "-Dlogback.configurationFile=" + HadoopToolsTest.class.getResource("/hadoop-logback.xml");

  @AutoClose private static final Workspace WORKSPACE = new Workspace();
  private static YarnShell shell;

  @BeforeAll
  static void startCluster() {
    WORKSPACE.configure(
        "yarn-site.xml",
        Map.of(
            "yarn.nodemanager.env-whitelist",
            "CLASSPATH",
            "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds",
            "1",
            "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds.min",
            "1",
            "weft.nodemanager.log.sweep-interval-ms",
            "200",
            "yarn.nodemanager.resource.memory-mb",
            "4096",
            "yarn.nodemanager.resource.cpu-vcores",
            "4"));
    ProcessBuilder dev = WORKSPACE.command("dev");
    // The rest of its master's class path is what weft env gives.
    dev.environment().put("CLASSPATH", JERSEY.toString());
    WORKSPACE.start(dev).awaitOutput("ready");
    shell = new YarnShell(WORKSPACE);
  }

  @Test
  void theDistributedShellRunsItsCommandInEachContainerAndHasItsLogsRolled() throws IOException {
    Path marks = Files.createDirectory(WORKSPACE.newPath("marks"));
    Path script =
        WORKSPACE.write(
            Path.of("mark.sh"),
            """
            echo "$GREETING" | tee "$LOG_DIRS/app.log" >%s/$CONTAINER_ID
            while [ -e "$LOG_DIRS/app.log" ]; do sleep 0.1; done
            """
                .formatted(marks));

    Outcome run =
        hadoop(
                Client.class,
                "-jar",
                DISTRIBUTED_SHELL,
                "-rolling_log_pattern",
                "^app",
                "-shell_command",
                "sh mark.sh",
                "-localize_files",
                script,
                "-shell_env",
                "GREETING=hello",
                "-num_containers",
                2,
                "-master_memory",
                512,
                "-container_memory",
                128)
            .succeeded();

    try (Stream<Path> files = Files.list(marks)) {
      assertThat(files).hasSize(2).allSatisfy(mark -> assertThat(mark).hasContent("hello"));
    }
    assertThat(
            shell
                .weft("logs", run.application(), "-log_files", "app.log", "--raw")
                .awaitExit()
                .succeeded()
                .stdout())
        .isEqualTo("hello\nhello\n");
  }

  @Test
  @Tag("slow")
  void aJobThatWeftsEngineRefusesRunsOnHadoopsOwn() throws IOException {
    Path examples = JobJar.sourceOf(ExampleDriver.class);
    Path input = WORKSPACE.write(Path.of("words"), "to be or not to be\n");
    Path output = WORKSPACE.newPath("counts");
    String wayOut = "-D weft.mapreduce.engine=hadoop";
    String job =
        """
        hadoop jar $1 wordcount $2 -D map.sort.class=org.apache.hadoop.util.HeapSort \\
          -D yarn.app.mapreduce.am.command-opts="$3" -D mapred.child.java.opts="$3" $4 $5
        """;
    String quick = String.join(" ", YarnShell.QUICK_JVM);

    assertThat(shell.run(job, examples, "", quick, input, output).failed().stderr())
        .contains("sorter plug-ins", wayOut);
    assertThat(shell.run(job, examples, wayOut, quick, input, output).succeeded().stderr())
        .contains("Shuffled Maps =1");
    assertThat(JobOutput.lines(output)).containsExactly("be\t2", "not\t1", "or\t1", "to\t2");
  }

  @Test
  void yarnApplicationListsShowsAndKills() {
    // The weft command goes on working in a shell whose HADOOP_CONF_DIR names the bridge.
    Outcome run = shell.weft("run", "--detach", "--name", "idler", "sleep", 600).awaitExit();
    ApplicationId id = run.succeeded().application();

    assertThat(hadoop(ApplicationCLI.class, "application", "-list").succeeded().stdout())
        .containsPattern(id + "\\s+idler\\s.*\\sroot.default\\s+(ACCEPTED|RUNNING)");
    hadoop(ApplicationCLI.class, "application", "-kill", id).succeeded();
    assertThat(hadoop(ApplicationCLI.class, "application", "-status", id).succeeded().stdout())
        .contains("Application-Name : idler", "\tState : KILLED", "Final-State : KILLED");
  }

  @Test
  void yarnNodeListsAndShows() {
    Matcher node =
        Pattern.compile("(127.0.0.1:\\d+)\\s+RUNNING")
            .matcher(hadoop(NodeCLI.class, "-list").succeeded().stdout());

    assertThat(node.find()).isTrue();
    assertThat(hadoop(NodeCLI.class, "-status", node.group(1)).succeeded().stdout())
        .contains("Memory-Capacity : 4096MB", "CPU-Capacity : 4 vcores");
  }

  @Test
  void yarnQueueListsAndShows() {
    assertThat(hadoop(QueueCLI.class, "-list", "all").succeeded().stdout())
        .contains("root.default");
    assertThat(hadoop(QueueCLI.class, "-status", "default").succeeded().stdout())
        .contains("State : RUNNING", "\tCapacity : 100.00%");
  }

  @Test
  void aTaskSubmitsAJobWithTheDelegationTokenThatItsOwnJobWasGiven() throws IOException {
    Path input = WORKSPACE.write(Path.of("one-line"), "hello\n");
    Path output = WORKSPACE.newPath("launched");

    shell
        .weft("jar", JobJar.build(WORKSPACE, Launcher.class), input, output)
        .awaitExit()
        .succeeded();

    assertThat(output.resolve("launcher/part-m-00000"))
        .hasContent(System.getProperty("user.name") + "\tSUCCEEDED");
    assertThat(output.resolve("child/part-m-00000")).hasContent("0\thello");
  }

  @Test
  void yarnRmadminIsRefusedAtOnce() {
    assertThat(hadoop(RMAdminCLI.class, "-refreshQueues").failed().stderr())
        .contains("unlike weft rmadmin, is not supported by weft");
  }

  @Test
  void aYarnClientThatHadoopStartsFindsTheBridge() {
    assertThat(shell.run("hadoop " + NodeCLI.class.getName() + " -list").succeeded().stdout())
        .containsPattern("127.0.0.1:\\d+\\s+RUNNING");
  }

  private static Outcome hadoop(Class<?> main, Object... arguments) {
    // The distributed shell stages its files in the user's home.
    List<Object> words = new ArrayList<>(List.of(QUIET, "-Duser.home=" + WORKSPACE.root()));
    words.add(main.getName());
    words.addAll(List.of(arguments));
    return shell.java(DISTRIBUTED_SHELL + ":" + String.join(":", HADOOP), words).awaitExit();
  }
}
