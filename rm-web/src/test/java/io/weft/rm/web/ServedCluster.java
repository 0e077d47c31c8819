package io.weft.rm.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.loop.Clock;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.web.SignInProof;
import io.weft.proto.Role;
import io.weft.proto.VoucherProto.Purpose;
import io.weft.rm.ResourceManager;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.WebSessions;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A real ResourceManager in this process, with its web server, and a client for that. */
final class ServedCluster implements AutoCloseable {
  /** Both halves of a session, as a browser sends them. */
  record Session(String cookie, String key) {
    String[] headers() {
      return new String[] {"Cookie", cookie, WebSessions.KEY_HEADER, key};
    }

    /** As its page is given them: a pass, or the link that hands the session over. */
    String voucher(Token token, Purpose purpose, String scope) {
      long id = SignInProof.decode(key).proto().getSession();
      long endMs = Clock.SYSTEM.wallMs() + SignInProof.SIGN_IN_LIFE.toMillis();
      return SignInProof.issue(token, id, purpose, scope, endMs).encode();
    }
  }

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final WeftHome home;
  private final ResourceManager resourceManager;
  private FrontEndContext daemon;
  private WebServer server;

  ServedCluster(Path folder, Map<String, String> settings) {
    home = new WeftHome(folder);
    home.credentials().initialize("root");
    resourceManager =
        ResourceManager.start(
            Settings.of(Map.of(ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(), "127.0.0.1:0"))
                .with(settings),
            home,
            List.of(
                started -> {
                  daemon = started;
                  server = new WebFrontEnd().start(started);
                  return server;
                }));
  }

  static String[] bearer(Token token) {
    return new String[] {"Authorization", "Bearer " + token.encode()};
  }

  static String voucher(Token token, Purpose purpose, String scope, Duration life) {
    return SignInProof.issue(token, purpose, scope, Clock.SYSTEM.wallMs() + life.toMillis())
        .encode();
  }

  static String link(Token token) {
    return voucher(token, Purpose.SIGN_IN, "", SignInProof.SIGN_IN_LIFE);
  }

  FrontEndContext daemon() {
    return daemon;
  }

  String url() {
    return daemon.knownLeader().current().getSelf().getWebUrl();
  }

  List<Route> routes() {
    return server.routes();
  }

  Token token(Role role, String subject) {
    return home.credentials()
        .rootKey()
        .issue(TokenLifetimes.personal(role, subject, Clock.SYSTEM.wallMs(), Duration.ofHours(1)));
  }

  Session signIn(Token token, String... headers) {
    return signIn(link(token), headers);
  }

  Session signIn(String link, String... headers) {
    HttpResponse<String> reply = use(link, headers);
    String cookie = reply.headers().firstValue("Set-Cookie").orElseThrow();
    return new Session(cookie.substring(0, cookie.indexOf(';')), reply.body());
  }

  HttpResponse<String> use(String link, String... headers) {
    String[] own = {WebSessions.LINK_HEADER, link};
    return send("POST", "/session", "", ObjectArrays.concat(headers, own, String.class));
  }

  void signOut(Session session) {
    assertThat(send("POST", "/session/end", "", session.headers()).statusCode()).isEqualTo(200);
  }

  boolean admits(Session session) {
    return get("/", session.headers()).statusCode() == 200;
  }

  HttpResponse<String> get(String path, String... headers) {
    return send("GET", path, "", headers);
  }

  HttpResponse<String> send(String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url() + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    for (int i = 0; i < headers.length; i += 2) {
      request.header(headers[i], headers[i + 1]);
    }
    try {
      return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(method + " " + path + " got no answer", e);
    }
  }

  @Override
  public void close() {
    resourceManager.close();
  }
}
