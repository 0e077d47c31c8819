package io.weft.rm.web.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.CredentialsIssuer;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.testing.SiteFiles;
import io.weft.common.tls.Trust;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.GetClusterRequest;
import io.weft.rm.ResourceManager;
import io.weft.rm.scheduler.SchedulerKeys;
import io.weft.rm.web.WebFrontEnd;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A real ResourceManager with no nodes, as an HTTP client sees it. Its applications stay ACCEPTED.
 */
public final class RestServer implements AutoCloseable {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final String QUEUES = "yarn.scheduler.capacity.root.";

  public record Reply(int status, HttpHeaders headers, String body) {
    public JsonNode json() {
      try {
        return new ObjectMapper().readTree(body);
      } catch (IOException e) {
        throw new AssertionError(body, e);
      }
    }

    /** The message of a refusal that has this status and YARN's form. */
    String refusal(int expectedStatus, String exception) {
      assertThat(status).as(body).isEqualTo(expectedStatus);
      assertThat(json().at("/RemoteException/exception").asText()).isEqualTo(exception);
      return json().at("/RemoteException/message").asText();
    }
  }

  /** Sends requests with a token, or with none if that is empty. */
  public record Client(String url, String token) {
    public Reply get(String path) {
      return send("GET", path, "");
    }

    /** Single quotes in the body stand for double ones. */
    public Reply send(String method, String path, String body) {
      return send(method, path, body, "application/json");
    }

    /** The body has that type, and the reply is asked to. */
    Reply send(String method, String path, String body, String type) {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create(url + path))
              .method(method, BodyPublishers.ofString(body.replace('\'', '"')))
              .header("Content-Type", type)
              .header("Accept", type);
      if (!token.isEmpty()) {
        request.header("Authorization", "Bearer " + token);
      }
      HttpResponse<String> response =
          HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
      return new Reply(response.statusCode(), response.headers(), response.body());
    }

    public String newId() {
      return send("POST", "/apps/new-application", "").json().get("application-id").asText();
    }

    /** With further members for the submission, each followed by a comma. */
    public String submit(String members) {
      String id = newId();
      Reply reply = send("POST", "/apps", submission(id, members));
      assertThat(reply.status()).as(reply.body()).isEqualTo(202);
      assertThat(reply.headers().firstValue("Location")).contains(url + "/apps/" + id);
      return id;
    }

    /** For what is served beside the REST API. */
    public Client atRoot() {
      return new Client(url.replace(RestApi.ROOT, ""), token);
    }
  }

  private final CredentialsIssuer issuer;
  private final ResourceManager daemon;
  private final String url;

  public RestServer(Path folder, Map<String, String> more) throws IOException {
    WeftHome home = new WeftHome(folder.resolve("home"));
    home.credentials().initialize("root");
    SiteFiles.write(
        folder.resolve("capacity-scheduler.xml"),
        QUEUES + "queues=default,team",
        QUEUES + "default.capacity=60",
        QUEUES + "team.capacity=40",
        QUEUES + "team.maximum-capacity=80",
        QUEUES + "team.queues=etl",
        QUEUES + "team.etl.capacity=100",
        QUEUES + "acl_administer_queue=root");
    Settings settings =
        SettingsFiles.readFolder(folder)
            .with(
                Map.of(
                    ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(), "127.0.0.1:0",
                    SchedulerKeys.HIGHEST_PRIORITY.name(), "5"))
            .with(more);
    issuer = new CredentialsIssuer(home.credentials(), settings);
    daemon = ResourceManager.start(settings, home, List.of(new WebFrontEnd()));
    try (RpcChannel channel = new RpcChannel(daemon.endpoint(), Trust.NONE)) {
      url =
          ClientServiceGrpc.newBlockingStub(channel.as(home.credentials().ownToken()))
                  .getCluster(GetClusterRequest.getDefaultInstance())
                  .getWebUrl()
              + RestApi.ROOT;
    }
  }

  static String submission(String id, String members) {
    return "{%s 'application-id': '%s', 'resource': {'memory': 512, 'vCores': 1}, 'am-container-spec': {'commands': {'command': 'true'}}}"
        .formatted(members, id);
  }

  public Client as(String user) {
    return new Client(url, issuer.userToken(user, false, Duration.ofHours(1)).encode());
  }

  public Client readingAs(String user) {
    return new Client(url, issuer.readOnlyToken(user, false, Duration.ofHours(1)).encode());
  }

  public Client anonymous() {
    return new Client(url, "");
  }

  @Override
  public void close() {
    daemon.close();
  }
}
