package io.weft.bridge;

import static io.weft.bridge.rig.Applications.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.bridge.rig.Applications;
import io.weft.bridge.rig.BridgedCluster;
import io.weft.bridge.rig.JournalService;
import io.weft.bridge.rig.Master;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A service that a site has written, in its own process. */
class AuxiliaryServicesTest {
  private static final String SERVICES = "yarn.nodemanager.aux-services";
  private static final String NAME = "journal";
  private static final String USER = System.getProperty("user.name");

  @AutoClose
  private final BridgedCluster cluster =
      new BridgedCluster(
          Map.of(
              SERVICES,
              NAME,
              SERVICES + ".journal.class",
              JournalService.class.getName(),
              SERVICES + ".journal.classpath",
              JournalService.class.getProtectionDomain().getCodeSource().getLocation().getPath(),
              // Its folders are closed to other accounts, as a node's are by default.
              "weft.nodemanager.share-account",
              "false",
              "weft.nodemanager.aux-services.jvm-options",
              "-XX:TieredStopAtLevel=1"));

  private final YarnClient client = cluster.user(USER).yarnClient();
  private ApplicationId application;
  private Master master;

  AuxiliaryServicesTest() throws IOException {}

  @Test
  void itHearsOfEverythingAcrossRestartsOfTheNodeAndOfItself() throws Exception {
    cluster.addNode(Map.of());
    startApplication();
    Container writer = master.obtain();
    Path journal = start(writer, "echo $NM_AUX_SERVICE_journal >$LOCAL_DIRS/output");
    String variable = Base64.getEncoder().encodeToString(journal.toString().getBytes(UTF_8));
    long first = processThatNoted(journal, writer.getId() + " left " + variable);

    assertThat(Files.readAllLines(journal))
        .startsWith(
            first + " loaded by ApplicationClassLoader",
            first + " Spark would authenticate: " + USER.equals("root"),
            first + " " + application + " of " + USER + " brings hush",
            first + " " + writer.getId() + " starts as TASK");
    assertThat(Files.getAttribute(Path.of("/proc/" + first), "unix:uid")).isNotEqualTo(0);

    Container idler = master.obtain();
    start(idler, Applications.IDLE);
    cluster.restartLastNode();
    master.nodes.stopContainer(idler.getId(), idler.getNodeId());

    assertThat(processThatNoted(journal, idler.getId() + " left " + variable)).isEqualTo(first);

    ProcessHandle.of(first).orElseThrow().destroyForcibly();
    Container last = master.obtain();
    start(last, Applications.IDLE);
    long second = processThatNoted(journal, last.getId() + " starts as TASK");
    client.killApplication(application);

    assertThat(second).isNotEqualTo(first);
    assertThat(processThatNoted(journal, application + " has ended")).isEqualTo(second);
    assertThat(Files.readAllLines(journal))
        .contains(first + " loaded by ApplicationClassLoader")
        .contains(second + " " + application + " of " + USER + " brings hush");
  }

  @Test
  void oneThatCannotStartStopsOnlyTheLaunchesThatNeedItAndEverybodyIsTold() throws Exception {
    String cause = "its port is taken";
    cluster.addNode(Map.of(JournalService.FAILURE, cause));
    startApplication();

    assertThatThrownBy(() -> start(master.obtain(), "true"))
        .hasMessageContaining("journal cannot start: java.io.IOException: " + cause);
    assertThat(master.exitOf(master.run("true")).getExitStatus()).isZero();
    await()
        .untilAsserted(
            () -> {
              NodeReport node = client.getNodeReports(NodeState.RUNNING).get(0);
              assertThat(node.getHealthReport()).contains("journal cannot start", cause);
              assertThat(cluster.explain(USER, application).getNodeProblemsList())
                  .anySatisfy(problem -> assertThat(problem).contains(cause));
            });
  }

  private void startApplication() throws Exception {
    application = Applications.submit(client, context -> context.setUnmanagedAM(true));
    await().until(() -> client.getAMRMToken(application) != null);
    master = new Master(cluster, Master.credentialsOf(client, application));
  }

  /** Returns the service's metadata. */
  private Path start(Container container, String command) throws Exception {
    ContainerLaunchContext launch = Applications.launch(command);
    launch.setServiceData(Map.of(NAME, UTF_8.encode("hush")));
    ByteBuffer metadata = master.nodes.startContainer(container, launch).get(NAME);
    return Path.of(UTF_8.decode(metadata).toString());
  }

  private static long processThatNoted(Path journal, String text) {
    List<String> lines =
        await()
            .until(
                () -> Files.readAllLines(journal).stream().filter(it -> it.endsWith(text)).toList(),
                found -> !found.isEmpty());
    return Long.parseLong(lines.get(0).substring(0, lines.get(0).indexOf(' ')));
  }
}
