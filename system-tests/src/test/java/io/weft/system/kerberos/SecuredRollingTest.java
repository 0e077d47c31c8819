package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.TemporaryAccount;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An application that comes over REST has only the token that the ResourceManager gets for it. */
@Tag("kerberos-long")
class SecuredRollingTest {
  private static final String ROLLING =
      "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds";

  @Test
  @Timeout(300)
  void theyReachASecuredHdfsAsTheirUserAndExpireWhileTheApplicationRuns() throws Exception {
    Map<String, String> settings =
        Map.of(
            "yarn.resourcemanager.proxy-user-privileges.enabled",
            "true",
            ROLLING,
            "1",
            ROLLING + ".min",
            "1");
    try (KerberizedSite site = new KerberizedSite(TokenLives.HADOOPS);
        KerberizedCluster cluster = new KerberizedCluster(site, 1, settings)) {
      TemporaryAccount ann = site.ann();
      Path mark = cluster.folderOf(ann).resolve("rolled");
      Path script =
          cluster
              .workspace()
              .write(
                  cluster.workspace().newPath("script"),
                  """
              cd "$LOG_DIRS"
              echo an early line >app.log
              while ls | grep -q -e app.log -e rolled; do sleep 0.1; done
              touch %s
              exec sleep infinity
              """
                      .formatted(mark));
      Supplier<String> files =
          () -> site.hdfs().fs("-ls", "-R", cluster.folder()).succeeded().stdout();

      ApplicationId id = submit(cluster, ann, "sh " + script);

      Patience.await().untilAsserted(() -> assertThat(mark).exists());
      assertThat(files.get()).containsPattern(" %s .*/%s/.*rolled.logs".formatted(ann.name(), id));
      assertThat(cluster.as(ann, "logs", "-applicationId", id).succeeded().stdout())
          .contains("an early line");

      cluster.node().close();
      cluster.startNode(
          "-Dyarn.log-aggregation.retain-seconds=1",
          "-Dyarn.log-aggregation.retain-check-interval-seconds=1");
      Patience.await().untilAsserted(() -> assertThat(files.get()).doesNotContain("rolled.logs"));
      cluster.as(ann, "application", "-kill", id).succeeded();
      cluster.awaitCancellation(id);
    }
  }

  private static ApplicationId submit(
      KerberizedCluster cluster, TemporaryAccount user, String command)
      throws IOException, InterruptedException {
    String token = cluster.workspace().weft("token", user.name()).succeeded().stdout().strip();
    URI apps;
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      apps = URI.create(client.cluster().getWebUrl()).resolve("/ws/v1/cluster/apps");
    }
    String offer = post(apps.resolve("apps/new-application"), token, "");
    String id =
        Pattern.compile("application_[0-9_]+")
            .matcher(offer)
            .results()
            .findFirst()
            .orElseThrow()
            .group();
    post(
        apps,
        token,
        """
        {"application-id": "%s", "resource": {"memory": 256, "vCores": 1},
         "log-aggregation-context": {"rolled-log-include-pattern": "app"},
         "am-container-spec": {"commands": {"command": "%s"}}}
        """
            .formatted(id, command));
    return ApplicationId.parse(id);
  }

  private static String post(URI uri, String token, String json)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(uri)
            .header("Authorization", "Bearer " + token)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json))
            .build();
    HttpResponse<String> response =
        HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .build()
            .send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 202);
    return response.body();
  }
}
