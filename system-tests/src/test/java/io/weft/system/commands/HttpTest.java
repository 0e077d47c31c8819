package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.Test;

/** The REST API and the metrics of real daemons. */
class HttpTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final ObjectMapper JSON = new ObjectMapper();

  private final TestCluster cluster = TestCluster.shared();
  private final Workspace shell = cluster.workspace();
  private final String token = cluster.access().token().encode();

  @Test
  void aCommandThatIsSubmittedOverRestRunsAndItsNodeCountsIt() throws IOException {
    String api = webUrl() + "/ws/v1/cluster";
    String id =
        JSON.readTree(post(api + "/apps/new-application", "").body())
            .get("application-id")
            .asText();
    String submission =
        """
        {"application-id": "%s", "max-app-attempts": 1, "resource": {"memory": 256, "vCores": 1},
         "am-container-spec": {
           "local-resources": {"entry": [{"key": "note", "value": {"resource": "%s", "type": "FILE"}}]},
           "environment": {"entry": {"key": "WHO", "value": "world"}},
           "commands": {"command": "test -s note && echo hello {{WHO}} 1><LOG_DIR>/said; exit 3"}}}
        """
            .formatted(id, shell.write(shell.newPath("note"), "hello").toUri());

    assertThat(post(api + "/apps", submission).statusCode()).isEqualTo(202);

    Patience.await()
        .until(() -> get(api + "/apps/" + id + "/state", token).body().contains("FAILED"));
    JsonNode app = JSON.readTree(get(api + "/apps/" + id, token).body()).get("app");
    assertThat(app.get("diagnostics").asText()).contains("exited with code 3");
    assertThat(shell.weft("logs", id, "-log_files", "said", "--raw").succeeded().stdout())
        .isEqualTo("hello world\n");

    String node = app.get("amHostHttpAddress").asText();
    assertThat(get(webUrl() + "/metrics/nodes", token).body()).contains(node);
    assertThat(get("http://" + node + "/metrics", token).body())
        .containsPattern("weft_nm_containers_started_total [1-9]")
        .containsPattern("weft_nm_containers_ended_total\\{reason=\"exited\"} [1-9]");
    assertThat(get(webUrl() + "/metrics", token).body())
        .contains("weft_rm_nodes{state=\"running\"} 2.0")
        .containsPattern("weft_rm_allocation_latency_seconds_count [1-9]");
    Patience.await()
        .untilAsserted(
            () ->
                assertThat(get(webUrl() + "/metrics", token).body())
                    .containsPattern(
                        "weft_rm_application_results_total\\{status=\"failed\"} [1-9]"));
  }

  @Test
  void aNodeTakesOnlyThisClustersUsersAndSendsLogLinksOn() throws IOException {
    String node =
        "http://"
            + JSON.readTree(get(webUrl() + "/metrics/nodes", token).body())
                .at("/0/targets/0")
                .asText();
    Token foreign = SigningKey.generate().issue(cluster.access().token().claims());
    String logs = "/node/containerlogs/container_1_0001_01_000001/ada/stderr?start=-4096";

    assertThat(get(node + "/metrics", foreign.encode()).statusCode()).isEqualTo(401);
    assertThat(get(node + "/metrics", shell.home().credentials().nodeToken().encode()).statusCode())
        .isEqualTo(403);
    assertThat(get(node + "/readyz", "none").statusCode()).isEqualTo(200);
    assertThat(get(node + logs, "none").headers().firstValue("Location")).contains(webUrl() + logs);
  }

  private String webUrl() {
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      return client.cluster().getWebUrl();
    }
  }

  private static HttpResponse<String> get(String url, String bearer) {
    return send(HttpRequest.newBuilder(URI.create(url)), bearer);
  }

  private HttpResponse<String> post(String url, String body) {
    return send(
        HttpRequest.newBuilder(URI.create(url)).POST(HttpRequest.BodyPublishers.ofString(body)),
        token);
  }

  private static HttpResponse<String> send(HttpRequest.Builder request, String bearer) {
    return HTTP.sendAsync(
            request.header("Authorization", "Bearer " + bearer).build(), BodyHandlers.ofString())
        .join();
  }
}
