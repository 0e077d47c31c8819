package io.weft.rm.web.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.weft.rm.web.rest.RestServer.Client;
import io.weft.rm.web.rest.RestServer.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestApiTest {
  private static RestServer server;
  private static Client ada;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = new RestServer(folder, Map.of());
    ada = server.as("ada");
    Client lister = server.as("lister");
    lister.submit(
        "'application-name': 'a', 'application-type': 'SPARK', 'tags': {'tag': 'Nightly'},");
    lister.submit("'application-name': 'b', 'queue': 'etl',");
    String killed = lister.submit("'application-name': 'c',");
    lister.send("PUT", "/apps/" + killed + "/state", "{'state': 'KILLED'}");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "'', a b c",
    "state=killed, c",
    "'states=ACCEPTED,NEW', a b",
    "states=NEW, ''",
    "finalStatus=KILLED, c",
    "queue=team, b",
    "queue=root.default, a c",
    "applicationTypes=spark, a",
    "applicationTags=NIGHTLY, a",
    "name=b, b",
    "limit=2, a b",
    "finishedTimeBegin=1, c",
    "startedTimeEnd=1, ''"
  })
  void filtersChooseAsYarnsDo(String filter, String names) {
    JsonNode apps = ada.get("/apps?user=lister&" + filter).json().get("apps");

    assertThat(String.join(" ", apps.findValuesAsText("name"))).isEqualTo(names);
    assertThat(apps.has("app")).isEqualTo(!names.isEmpty());
  }

  @Test
  void usageIsOfTheCallersOwnApplications() {
    JsonNode own = server.as("lister").get("/usage?by=name&since=2d").json().get("usage");

    assertThat(own.get("rows").findValuesAsText("name")).containsExactly("c");
    assertThat(own.get("total").get("applications").asInt()).isEqualTo(1);
    assertThat(ada.get("/usage?user=lister").json().get("usage").get("rows")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "/apps?states=ASLEEP, 400, BadRequestException, ASLEEP",
    "/usage?since=ever, 400, BadRequestException, ever",
    "/apps?limit=0, 400, BadRequestException, limit",
    "/apps?queue=none, 400, BadRequestException, none",
    "/apps?startedTimeBegin=5&startedTimeEnd=2, 400, BadRequestException, startedTimeEnd",
    "/apps/junk, 400, BadRequestException, junk",
    "/apps/application_1_0001, 404, NotFoundException, application_1_0001",
    "/reservation/list, 404, NotFoundException, /reservation/list",
    "/nodes/host:1, 404, NotFoundException, host:1"
  })
  void errorsHaveYarnsFormAndNameTheCause(String path, int status, String exception, String cause) {
    assertThat(ada.get(path).refusal(status, exception)).contains(cause);
  }

  @Test
  void anApplicationIsMovedRaisedAndKilled() {
    String app = "/apps/" + ada.submit("'application-name': '<b>\\u001b',");

    assertThat(ada.send("PUT", app + "/queue", "{'queue': 'etl'}").body())
        .isEqualTo("{\"queue\":\"root.team.etl\"}");
    assertThat(ada.send("PUT", app + "/priority", "{'priority': '9'}").body())
        .isEqualTo("{\"priority\":5}");
    ada.send("PUT", app + "/queue", "{'queue': 'none'}").refusal(400, "BadRequestException");
    ada.send("PUT", app + "/state", "{'state': 'FINISHED'}").refusal(400, "BadRequestException");
    server
        .as("eve")
        .send("PUT", app + "/state", "{'state': 'KILLED'}")
        .refusal(403, "ForbiddenException");
    assertThat(ada.get(app + "/appattempts").json().findValuesAsText("appAttemptState"))
        .containsExactly("SCHEDULED");

    Reply killed =
        ada.send("PUT", app + "/state", "{'state': 'KILLED', 'diagnostics': 'Too late.'}");

    assertThat(killed.body()).isEqualTo("{\"state\":\"KILLED\"}");
    JsonNode report = ada.get(app).json().get("app");
    assertThat(
            Stream.of("name", "user", "finalStatus", "allocatedMB", "diagnostics")
                .map(field -> report.get(field).asText()))
        .containsExactly("<b>\u001b", "ada", "KILLED", "-1", "Killed by ada. Too late.");
    assertThat(server.as("eve").get(app).json().at("/app/diagnostics").asText()).isEmpty();
  }

  @Test
  void aLifetimeEndsAnApplication() {
    String app = "/apps/" + ada.submit("");
    String lifetime = "{'timeout': {'type': 'LIFETIME', 'expiryTime': '%s'}}";

    ada.send("PUT", app + "/timeout", lifetime.formatted("2001-01-01T00:00:00.000+0000"))
        .refusal(400, "BadRequestException");
    Reply far =
        ada.send("PUT", app + "/timeout", lifetime.formatted("2199-01-01T00:00:00.000+0100"));
    assertThat(far.json().at("/timeout/remainingTimeInSeconds").asLong()).isPositive();

    await()
        .until(
            () -> {
              Instant soon = Instant.now().plusMillis(200).truncatedTo(ChronoUnit.MILLIS);
              return ada.send("PUT", app + "/timeout", lifetime.formatted(soon)).status() == 200;
            });
    await()
        .untilAsserted(
            () -> assertThat(ada.get(app).body()).contains("KILLED", "outlived the lifetime"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'priority': 'high', | 'priority' must be a whole number",
        "'priority': 99999999999, | 'priority' must be a whole number of at most",
        "'queue': {}, | 'queue' must be text",
        "'queue': 'none', | none",
        "'unmanaged-AM': 'maybe', | 'unmanaged-AM' must be true or false",
        "'queue': 'a', 'queue': 'b', | Duplicate",
        "'reservation-id': 'r', | not supported",
        "[ | is not JSON"
      })
  void aBadSubmissionIsRefusedByName(String members, String cause) {
    String id = ada.newId();

    assertThat(
            ada.send("POST", "/apps", RestServer.submission(id, members))
                .refusal(400, "BadRequestException"))
        .contains(cause);
    assertThat(ada.get("/apps/" + id).status()).isEqualTo(404);
  }

  @Test
  void theSchedulerHasYarnsTreeAndPercentages() {
    JsonNode root = ada.get("/scheduler").json().at("/scheduler/schedulerInfo");
    JsonNode team = root.at("/queues/queue/1");

    assertThat(root.get("type").asText()).isEqualTo("capacityScheduler");
    assertThat(team.get("capacity").asDouble()).isEqualTo(40);
    assertThat(team.get("maxCapacity").asDouble()).isEqualTo(80);
    assertThat(team.at("/queues/queue/0/queuePath").asText()).isEqualTo("root.team.etl");
    assertThat(team.at("/queues/queue/0/numPendingApplications").asInt()).isPositive();
    assertThat(team.at("/queues/queue/0/userLimit").asDouble()).isEqualTo(100);
    assertThat(team.at("/queues/queue/0/orderingPolicyInfo").asText()).isEqualTo("fifo");
  }

  @ParameterizedTest
  @CsvSource({
    "fair, fairScheduler, /rootQueue/schedulingPolicy, fair",
    "fifo, fifoScheduler, /qstate, RUNNING"
  })
  void eachPolicyHasItsOwnShape(
      String policy, String type, String field, String value, @TempDir Path folder)
      throws IOException {
    try (RestServer other =
        new RestServer(folder, Map.of("yarn.resourcemanager.scheduler.class", policy))) {
      JsonNode info = other.as("ada").get("/scheduler").json().at("/scheduler/schedulerInfo");

      assertThat(info.get("type").asText()).isEqualTo(type);
      assertThat(info.at(field).asText()).isEqualTo(value);
      assertThat(other.as("ada").send("GET", "/scheduler", "", "application/xml").body())
          .contains("xsi:type=\"" + type + "\"><")
          .doesNotContain("<type>");
    }
  }

  @Test
  void totalsAreWholeNumbersThatAgreeWithTheList() {
    JsonNode totals = ada.get("/metrics").json().get("clusterMetrics");

    assertThat(totals.get("appsSubmitted").intValue())
        .isEqualTo(ada.get("/apps").json().at("/apps/app").size());
    assertThat(totals.get("appsKilled").intValue())
        .isEqualTo(ada.get("/appstatistics?states=killed").json().findValue("count").intValue());
    assertThat(totals).noneMatch(JsonNode::isFloatingPointNumber);
    assertThat(ada.get("/info").json().at("/clusterInfo/haState").asText()).isEqualTo("ACTIVE");
  }

  @Test
  void aScrapeShowsQueuesAndTheStoreButNoUser() {
    Reply scrape = server.readingAs("prometheus").atRoot().get("/metrics");

    assertThat(scrape.body())
        .contains("weft_rm_leader 1.0", "weft_rm_takeovers_total 1.0", "jvm_memory_used_bytes")
        .containsPattern("weft_queue_waiting_applications\\{queue=\"root.team.etl\"} [1-9]")
        .containsPattern("weft_rm_store_latency_seconds_count [1-9]")
        .containsPattern("weft_rm_event_loop_lag_seconds_count [1-9]")
        .doesNotContainPattern("lister|application_\\d");
    assertThat(server.anonymous().atRoot().get("/healthz").body()).isEqualTo("ok\n");
    assertThat(server.anonymous().atRoot().get("/readyz").status()).isEqualTo(200);
  }
}
