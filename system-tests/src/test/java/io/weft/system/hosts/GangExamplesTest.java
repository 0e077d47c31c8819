package io.weft.system.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Prerequisites;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import io.weft.system.network.Host;
import io.weft.system.network.Network;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs examples/all-reduce and examples/mpi on two hosts. .ci/gangs fetches what they need. */
@Tag("gangs")
class GangExamplesTest {
  private static final Path PROGRAMS =
      Path.of(System.getenv().getOrDefault("WEFT_PYTORCH", "/opt/conda-pytorch"), "bin");
  private static final Path TRAIN = Distribution.CHECKOUT.resolve("examples/all-reduce/train.py");
  private static final Path MPI = Distribution.CHECKOUT.resolve("examples/mpi");
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final String LEARNT = "weights: 1.00 2.00 3.00 4.00 5.00 6.00 7.00 8.00\n";
  private static final Pattern START =
      Pattern.compile("rank \\d starts at step (\\d+), on (\\S+) as process (\\d+)");

  private static Network network;
  private static Host client;
  private static Workspace master;

  @BeforeAll
  static void install() {
    Prerequisites.require(Files.exists(PROGRAMS.resolve("torchrun")), "PyTorch in " + PROGRAMS);
    network = new Network();
    client = network.addHost("rm1");
    master = client.workspace();
    List<Host> hosts = List.of(network.addHost("n1"), network.addHost("n2"));
    master.configure(
        "yarn-site.xml",
        Map.of(
            "yarn.resourcemanager.hostname",
            "rm1",
            "weft.cluster.dir",
            master.root().resolve("shared").toString()));
    master.weft("init").succeeded();
    master.weft("credentials", "resourcemanager", "rm1", "--install").succeeded();
    master.start("resourcemanager");
    master.weft("credentials", "node", "n1", "n2").succeeded();
    List<RunningCommand> nodes = hosts.stream().map(GangExamplesTest::startNode).toList();
    nodes.forEach(node -> node.awaitOutput("is ready at n"));
  }

  @AfterAll
  static void stop() {
    if (network != null) {
      network.close();
    }
  }

  @Test
  void aGangThatLosesAMemberEndsExactlyAsOneThatDoesNot() {
    String options = "-n 4 --memory 1g --retries 1";
    RunningCommand training = train(options, "python").awaitOutput("saved step 500,");
    IntStream.range(0, 4).forEach(rank -> training.awaitOutput("rank " + rank + " starts"));
    List<MatchResult> first = START.matcher(training.output()).results().toList();
    String hostsByRank =
        first.stream()
            .sorted(Comparator.comparing(MatchResult::group))
            .map(start -> start.group(2))
            .collect(Collectors.joining(" "));
    assertThat(hostsByRank).isIn("n1 n1 n2 n2", "n2 n2 n1 n1");

    ProcessHandle.of(Long.parseLong(first.get(3).group(3))).orElseThrow().destroyForcibly();

    Outcome resumed = training.awaitExit(LIMIT).succeeded();
    assertThat(START.matcher(resumed.stdout()).results().skip(4))
        .hasSize(4)
        .allMatch(start -> Integer.parseInt(start.group(1)) >= 500);
    assertThat(resumed.stdout()).containsOnlyOnce("saved step 500,").contains(LEARNT);
    assertThat(lastSave(resumed))
        .isEqualTo(lastSave(train(options, "python").awaitExit(LIMIT).succeeded()));
  }

  @Test
  void torchrunFindsItsOtherNodesWithNoOptions() {
    Outcome outcome =
        train("-n 2 --memory 2g", "torchrun", "--nproc-per-node", "2").awaitExit(LIMIT).succeeded();

    assertThat(outcome.stdout()).contains("rank 3 starts", "on n1", "on n2", LEARNT);
  }

  @Test
  void openMpiRunsWithinOneMemberAndAcrossHosts() {
    Path program = master.newPath("sum");
    client.shell("mpicc \"$1\" -o \"$2\"", MPI.resolve("sum.c"), program);

    Outcome inOne =
        master.weft(
            "run",
            "--memory",
            "1g",
            "--",
            "mpirun",
            "--allow-run-as-root",
            "--oversubscribe",
            "--bind-to",
            "none",
            "-n",
            "3",
            program);
    assertThat(inOne.succeeded().stdout()).contains("rank 2 of 3 has the sum 3");

    assertThat(mpirun("4 --memory 1g", program.toString()).succeeded().stdout())
        .contains("rank 0 of 4 has the sum 6", "rank 3 of 4 has the sum 6", "on n1", "on n2");
    assertThat(mpirun("2", "sh", "-c", "exit 7").exitCode()).isEqualTo(7);
    assertThat(master.weft("application", "-list").succeeded().stdout()).doesNotContain("mpirun");
  }

  private static Outcome mpirun(String options, String... program) {
    ProcessBuilder builder = master.command((Object[]) options.split(" "));
    List<String> words = new ArrayList<>(builder.command());
    words.set(
        words.indexOf(Distribution.LAUNCHER.toString()), MPI.resolve("weft-mpirun").toString());
    words.addAll(List.of("--", "--allow-run-as-root"));
    words.addAll(List.of(program));
    builder.environment().merge("PATH", ":" + Distribution.LAUNCHER.getParent(), String::concat);
    return master.start(builder.command(words)).awaitExit(LIMIT);
  }

  private static RunningCommand train(String options, String program, String... arguments) {
    List<Object> words = new ArrayList<>(List.of(("run --gang " + options).split(" ")));
    words.addAll(List.of("-f", TRAIN, "--", PROGRAMS.resolve(program)));
    words.addAll(List.of(arguments));
    words.addAll(List.of("train.py", master.newPath("checkpoint")));
    return master.start(words.toArray());
  }

  private static String lastSave(Outcome outcome) {
    return outcome
        .stdout()
        .lines()
        .filter(line -> line.startsWith("saved step 3000,"))
        .findFirst()
        .orElseThrow();
  }

  private static RunningCommand startNode(Host host) {
    Workspace node = host.workspace();
    // As Debian sets a machine up, which misleads programs that look for their own address.
    host.shell(
        "sed \"s/^$1 /127.0.1.1 /\" /etc/hosts >\"$2\"; mount --bind \"$2\" /etc/hosts",
        host.address(),
        node.newPath("hosts"));
    node.weft("credentials", "install", master.root().resolve("node-" + host.name() + ".weft"))
        .succeeded();
    return node.start(
        "nodemanager",
        // Room for two members and the ApplicationMaster.
        "-Dyarn.nodemanager.resource.memory-mb=2816",
        "-Dyarn.nodemanager.resource.cpu-vcores=4",
        "-Dweft.nodemanager.allow-root=true",
        "-Dweft.nodemanager.share-account=true");
  }
}
