package io.weft.system.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProxyTest {
  private final TestCluster cluster = TestCluster.shared();
  private final HttpClient http = HttpClient.newHttpClient();
  private String site;
  private OwnUi ui;

  @BeforeEach
  void start() throws IOException {
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      site = client.cluster().getWebUrl();
    }
    ui = new OwnUi(cluster);
  }

  @AfterEach
  void stop() {
    ui.close();
  }

  @Test
  void theApplicationLearnsTheViewersNameAndNoneOfTheirCredentials() throws Exception {
    ui.answers.put(
        "/api/a b",
        new OwnUi.Answer(
            200,
            Map.of("Set-Cookie", "planted=1", "Content-Security-Policy", "default-src *"),
            "figures"));

    HttpResponse<String> reply = get("/proxy/redirect/" + ui.id + "/api/a%20b?x=1%262");

    assertThat(reply.body()).isEqualTo("figures");
    assertThat(reply.headers().allValues("Set-Cookie")).isEmpty();
    assertThat(reply.headers().allValues("Content-Security-Policy"))
        .singleElement()
        .asString()
        .startsWith("sandbox ")
        .doesNotContain("allow-same-origin");
    OwnUi.Visit visit = ui.visits.get(0);
    assertThat(visit.target()).isEqualTo("/api/a%20b?x=1%262");
    assertThat(visit.headers()).doesNotContainKey("Authorization");
    assertThat(visit.headers().get("Cookie"))
        .containsExactly("proxy-user=" + System.getProperty("user.name"));
  }

  @Test
  void neitherItsTrackingUrlNorARedirectLeadsAwayFromItsNode() throws Exception {
    // Nothing listens at this second loopback address, so only the node's host can have answered.
    String elsewhere = "http://127.0.0.2:" + ui.port();
    ui.register(elsewhere);
    ui.answers.put("/", new OwnUi.Answer(302, Map.of("Location", elsewhere + "/jobs/?a=b"), ""));

    HttpResponse<String> reply = get("/proxy/" + ui.id + "/");

    assertThat(reply.headers().firstValue("Location")).hasValue("/proxy/" + ui.id + "/jobs/?a=b");
    assertThat(ui.visits).hasSize(1);
  }

  @Test
  void anApplicationCannotPassAnothersUiOffAsItsOwn() throws Exception {
    try (OwnUi impostor = new OwnUi(cluster)) {
      impostor.register("127.0.0.1:" + ui.port());

      assertThat(get("/proxy/" + impostor.id + "/").statusCode()).isEqualTo(403);
      assertThat(ui.visits).isEmpty();
    }
  }

  @Test
  void aPortOnWhichItsUserDoesNotListenIsNotTried() throws Exception {
    try (Socket notListening = new Socket()) {
      notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      ui.register("127.0.0.1:" + notListening.getLocalPort());

      HttpResponse<String> reply = get("/proxy/" + ui.id + "/");

      assertThat(reply.statusCode()).isEqualTo(403);
      assertThat(reply.body()).contains("does not listen there");
    }
  }

  @Test
  void withoutAUiItsTrackingUrlLeadsToItsPage() throws Exception {
    ui.register("N/A");

    assertThat(get("/proxy/" + ui.id + "/").headers().firstValue("Location"))
        .hasValue("/cluster/app/" + ui.id);
  }

  private HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return http.send(
        HttpRequest.newBuilder(URI.create(site + path))
            .header("Authorization", "Bearer " + cluster.access().token().encode())
            .header("Cookie", "proxy-user=someone-else; weft-session-1=secret")
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
