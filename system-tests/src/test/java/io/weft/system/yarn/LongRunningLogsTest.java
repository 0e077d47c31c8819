package io.weft.system.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.Token;
import io.weft.proto.ApplicationReport;
import io.weft.proto.Role;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RestCaller;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Logs that roll, as {@code yarn logs} and a node's REST API give them. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LongRunningLogsTest {
  private static final String INTERVAL =
      "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds";

  private static final String BLOCKED_HOST = "127.0.0.2";

  /** An application that waits, for the test to write its logs. */
  private record Held(ApplicationId id, ContainerId container, Path logs, RestCaller node) {
    String path() {
      return "/containers/" + container;
    }
  }

  private static TestCluster cluster;
  private static Workspace workspace;
  private static WeftClient client;
  private static RestCaller leader;

  @BeforeAll
  static void start() {
    cluster =
        TestCluster.start(
            1,
            Map.of(
                INTERVAL,
                "1",
                INTERVAL + ".min",
                "1",
                "weft.nodemanager.log.sweep-interval-ms",
                "200",
                "yarn.resourcemanager.max-completed-applications",
                "1"));
    workspace = cluster.workspace();
    client = WeftClient.connect(cluster.access());
    leader =
        new RestCaller(client.cluster().getWebUrl() + "/ws/v1/cluster", cluster.access().token());
  }

  @AfterAll
  static void stop() {
    client.close();
    cluster.close();
  }

  @Test
  void everyLineIsReadOnceWhileTheLogRollsAndAfterTheApplicationIsForgotten() {
    Held held = submit();
    RunningCommand follower =
        workspace.start("logs", "-f", held.id(), "-log_files", "app.log", "--raw");
    for (String line : List.of("one\n", "two\n", "three\n")) {
      Path log = workspace.write(held.logs().resolve("app.log"), line);
      follower.awaitOutput(line);
      Patience.await().until(() -> !Files.exists(log));
    }
    workspace.write(held.logs().resolve("scratch.tmp"), "left out\n");
    Patience.await()
        .untilAsserted(
            () ->
                assertThat(held.node().json(held.path() + "/logs").get("containerLogsInfo"))
                    .extracting(
                        each ->
                            each.path("logAggregationType").asText()
                                + each.findValuesAsText("fileName"))
                    .containsExactly(
                        "AGGREGATED[app.log, app.log, app.log]",
                        "LOCAL[scratch.tmp, stderr, stdout]"));

    kill(held.id());
    assertThat(follower.awaitExit().succeeded().stdout()).isEqualTo("one\ntwo\nthree\n");
    Patience.await().until(() -> held.node().get("/apps/" + held.id()).statusCode() == 404);
    haveForgotten(held.id());

    String printed =
        new YarnShell(workspace)
            .run("yarn logs -applicationId $1 -log_files app.log scratch.tmp", held.id())
            .succeeded()
            .stdout();
    assertThat(printed.lines().filter(line -> line.matches("[a-z ]+")))
        .containsExactly("one", "two", "three");
    assertThat(printed)
        .startsWith(
            "Container: %s on %s\nLogAggregationType: AGGREGATED\n"
                .formatted(held.container(), cluster.nodeId(0)));
    String log = held.path() + "/logs/app.log";
    String named = log + "?appOwner=" + client.cluster().getUser();
    assertThat(held.node().get(log).body()).isEqualTo(printed);
    assertThat(held.node().as(token(Role.ADMINISTRATOR, "other")).get(named).body())
        .isEqualTo(printed);
    assertThat(held.node().as(token(Role.USER, "stranger")).get(named).statusCode()).isEqualTo(403);
    assertThat(held.node().as(token(Role.USER, "stranger")).get(log).statusCode()).isEqualTo(403);
  }

  @Test
  void aNodeDescribesWhatItRunsInYarnsShapes() {
    Held held = submit();
    RestCaller node = held.node();
    workspace.write(held.logs().resolve("a folder/x+y"), "0123456789");
    String file = held.path() + "/logs/a%20folder/x+y";

    JsonNode info = node.json("/info").get("nodeInfo");
    assertThat(info.get("totalPmemAllocatedContainersMB").asInt()).isEqualTo(4096);
    assertThat(info.get("nodeHealthy").asBoolean()).isTrue();
    assertThat(node.json("/auxiliaryservices").at("/services/service/0/startTime").asText())
        .matches("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d");
    assertThat(node.json("/apps?state=RUNNING").findValue("containerids").toString())
        .contains(held.container().toString());
    assertThat(node.get("/apps?user=nobody").body()).isEqualTo("{\"apps\":{}}");
    assertThat(node.get(held.path(), "Accept", "application/xml").body())
        .contains(
            "?><container><id>" + held.container() + "</id><state>RUNNING</state><exitCode>-1000<",
            "<containerLogFiles>stderr</containerLogFiles><containerLogFiles>stdout<");
    assertThat(node.get(held.path() + "/logs", "Accept", "application/xml").body())
        .contains("?><containerLogsInfoes><containerLogsInfo><containerLogInfo><fileName>");
    assertThat(node.get(file + "?size=3").body()).contains("LogLength:10\nLogContents:\n012\nEnd");
    assertThat(node.get(file + "?size=-3").body()).contains("LogContents:\n789\nEnd");
    for (String bad :
        List.of(file + "?size=x", file + "?format=x", "/apps?state=x", "/containers/x")) {
      assertThat(node.get(bad).body()).as(bad).contains("BadRequestException");
    }
    for (String missing :
        List.of(
            file + "z",
            held.path() + "/logs/..%2F" + held.container() + "%2Fstdout",
            "/containers/container_1_0001_01_000001",
            "/resources/x")) {
      assertThat(node.get(missing).body()).as(missing).contains("NotFoundException");
    }

    kill(held.id());
    Patience.await()
        .until(() -> node.json(held.path()).at("/container/state").asText().equals("DONE"));
  }

  @Test
  void readersWhoStallAreLimitedAndGiveTheirPlacesBack() throws IOException {
    Held held = submit();
    try (RandomAccessFile large =
        new RandomAccessFile(held.logs().resolve("large.tmp").toFile(), "rw")) {
      large.setLength(64 << 20);
    }
    RestCaller slow = held.node().as(token(Role.ADMINISTRATOR, "slow"));
    List<Socket> stalled = new ArrayList<>();
    try {
      for (int i = 0; i < 16; i++) {
        stalled.add(request(held, "large.tmp", slow.token().orElseThrow(), Endpoint.LOOPBACK));
        assertThat(new String(stalled.get(i).getInputStream().readNBytes(12), UTF_8))
            .isEqualTo("HTTP/1.1 200");
      }

      assertThat(slow.get(held.path() + "/logs/stdout").statusCode()).isEqualTo(429);
      assertThat(held.node().get(held.path() + "/logs/large.tmp?size=1000000").body())
          .contains("\n" + "\0".repeat(1_000_000) + "\nEnd of LogType");
    } finally {
      for (Socket each : stalled) {
        each.close();
      }
    }
    Patience.await().until(() -> slow.get(held.path() + "/logs/stdout").statusCode() == 200);
    kill(held.id());
  }

  /** Last, since its node would take the other tests' containers. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aNodeThatNeverAggregatesServesAForgottenApplicationByItsOwnRules() throws IOException {
    cluster.addNode(
        Map.of(
            "yarn.log-aggregation-enable",
            "false",
            "yarn.nodemanager.resource.memory-mb",
            "8192",
            "hadoop.security.authorization",
            "true",
            "security.applicationclient.protocol.hosts.blocked",
            BLOCKED_HOST));
    Held held = submit(6000);
    workspace.write(held.logs().resolve("app.log"), "kept\n");
    kill(held.id());
    haveForgotten(held.id());

    assertThat(workspace.weft("logs", held.id(), "--raw").succeeded().stdout()).isEqualTo("kept\n");
    assertThat(held.node().get(held.path() + "/logs/app.log").body()).contains("LOCAL", "kept\n");
    assertThat(held.node().as(token(Role.USER, "stranger")).get(held.path() + "/logs").statusCode())
        .isEqualTo(403);
    try (Socket blocked = request(held, "app.log", cluster.access().token(), BLOCKED_HOST)) {
      assertThat(new String(blocked.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 403")
          .contains("hosts.blocked");
    }
  }

  /** Asks for a log from that address, and leaves the reply unread. */
  private static Socket request(Held held, String file, Token token, String from)
      throws IOException {
    URI log = URI.create(held.node().root() + held.path() + "/logs/" + file);
    Socket socket = new Socket(log.getHost(), log.getPort(), InetAddress.getByName(from), 0);
    String head = "GET %s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n";
    socket.getOutputStream().write(head.formatted(log.getPath(), token.encode()).getBytes(UTF_8));
    return socket;
  }

  private static void haveForgotten(ApplicationId id) {
    kill(submit().id());
    Patience.await().until(() -> leader.get("/apps/" + id).statusCode() == 404);
  }

  private static Held submit() {
    return submit(256);
  }

  private static Held submit(int memoryMb) {
    String xml = "application/xml";
    String issued = leader.send("POST", "/apps/new-application", "", "Accept", xml).body();
    ApplicationId id = ApplicationId.parse(issued.replaceAll(".*<application-id>(\\w+)<.*", "$1"));
    Path link = workspace.newPath("logs");
    String submission =
        """
        <application-submission-context>
          <application-id>%s</application-id>
          <resource><memory>%d</memory><vCores>1</vCores></resource>
          <am-container-spec>
            <environment><entry><key>LINK</key><value>%s</value></entry></environment>
            <commands><command>ln -s $LOG_DIRS $LINK; sleep 600</command></commands>
          </am-container-spec>
          <log-aggregation-context>
            <rolled-log-include-pattern>^app</rolled-log-include-pattern>
            <log-exclude-pattern>tmp$</log-exclude-pattern>
          </log-aggregation-context>
        </application-submission-context>
        """
            .formatted(id, memoryMb, link);
    assertThat(leader.send("POST", "/apps", submission, "Content-Type", xml).statusCode())
        .isEqualTo(202);
    Patience.await().until(() -> Files.exists(link));
    ApplicationReport report = client.report(id);
    Held held =
        new Held(
            id,
            ContainerId.from(report.getMasterContainer()),
            link,
            new RestCaller(
                "http://" + report.getMasterHttpAddress() + "/ws/v1/node",
                cluster.access().token()));
    Patience.await()
        .until(
            () -> held.node().json(held.path()).at("/container/state").asText().equals("RUNNING"));
    return held;
  }

  private static void kill(ApplicationId id) {
    assertThat(leader.send("PUT", "/apps/" + id + "/state", "{\"state\": \"KILLED\"}").statusCode())
        .isEqualTo(200);
  }

  private static Token token(Role role, String user) {
    return workspace
        .home()
        .credentials()
        .rootKey()
        .issue(
            cluster.access().token().claims().toBuilder().setRole(role).setSubject(user).build());
  }
}
