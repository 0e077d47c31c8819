package io.weft.rm.web;

import static io.weft.rm.service.Operations.NEW_APPLICATION;
import static io.weft.rm.service.Operations.SUBMIT_APPLICATION;
import static io.weft.rm.web.ServedCluster.bearer;
import static io.weft.rm.web.ServedCluster.link;
import static io.weft.rm.web.ServedCluster.voucher;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import io.weft.common.authority.Caller;
import io.weft.common.authority.CallerLimitKeys;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.CredentialsIssuer;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.Token;
import io.weft.common.web.WebPaths;
import io.weft.proto.Role;
import io.weft.proto.VoucherProto.Purpose;
import io.weft.rm.StoreAdministration;
import io.weft.rm.service.ResourceManagerService;
import io.weft.rm.simulation.Submissions;
import io.weft.rm.web.http.RouteDispatcher;
import io.weft.rm.web.http.WebKeys;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebServerTest {
  private static ServedCluster cluster;
  private static Token ada;

  @BeforeAll
  static void start(@TempDir Path folder) {
    cluster = new ServedCluster(folder, Map.of());
    ada = cluster.token(Role.USER, "ada");
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void aLinkSignsInOnceAndOnlyInItsTime() {
    String link = link(ada);
    HttpResponse<String> first = cluster.use(link);

    assertThat(first.headers().firstValue("Set-Cookie").orElseThrow())
        .contains("HttpOnly", "SameSite=Strict");
    assertThat(cluster.use(link).body()).contains("used already");
    assertThat(signInWith(Duration.ofSeconds(-1))).contains("expired");
    assertThat(signInWith(Duration.ofHours(1))).contains("clock");
  }

  @Test
  void aRestartKeepsThePortTheSessionsTheSignOutsAndTheUsedLinks(@TempDir Path folder) {
    String url;
    String link;
    ServedCluster.Session ended;
    ServedCluster.Session open;
    try (ServedCluster before = new ServedCluster(folder, Map.of())) {
      Token token = before.token(Role.USER, "ada");
      url = before.url();
      link = link(token);
      ended = before.signIn(link);
      open = before.signIn(token);
      before.signOut(ended);
    }

    try (ServedCluster after = new ServedCluster(folder, Map.of())) {
      assertThat(after.url()).isEqualTo(url);
      assertThat(after.admits(open)).isTrue();
      assertThat(after.admits(ended)).isFalse();
      assertThat(after.use(link).body()).contains("used already");
    }
  }

  @Test
  void aRestoreBringsNoSessionBack(@TempDir Path folder, @TempDir Path elsewhere)
      throws IOException {
    Path export = elsewhere.resolve("export");
    StoreAdministration backups = new StoreAdministration(Settings.NONE, new WeftHome(folder));
    Path state;
    String link;
    ServedCluster.Session session;
    try (ServedCluster before = new ServedCluster(folder, Map.of())) {
      state = before.daemon().stateFolder();
      link = link(before.token(Role.USER, "ada"));
      session = before.signIn(link);
    }
    var unused = backups.export(export);
    deleteStore(state);
    unused = backups.restore(export);

    try (ServedCluster after = new ServedCluster(folder, Map.of())) {
      assertThat(after.admits(session)).isFalse();
      assertThat(after.use(link).body()).contains("used already");
    }
  }

  @Test
  void aRestoreLetsNoLinkWorkAgain(@TempDir Path folder, @TempDir Path elsewhere)
      throws IOException {
    Path export = elsewhere.resolve("export");
    StoreAdministration backups = new StoreAdministration(Settings.NONE, new WeftHome(folder));
    new ServedCluster(folder, Map.of()).close();
    var unused = backups.export(export);
    Path state;
    String link;
    try (ServedCluster later = new ServedCluster(folder, Map.of())) {
      state = later.daemon().stateFolder();
      link = link(later.token(Role.USER, "ada"));
      assertThat(later.admits(later.signIn(link))).isTrue();
    }
    deleteStore(state);
    unused = backups.restore(export);

    try (ServedCluster after = new ServedCluster(folder, Map.of())) {
      assertThat(after.use(link).body()).contains("before the cluster's store was restored");
      assertThat(after.admits(after.signIn(after.token(Role.USER, "ada")))).isTrue();
    }
  }

  @Test
  void onlyThePagesOwnFilesAreAssets() {
    assertThat(cluster.get("/assets/main.js").statusCode()).isEqualTo(200);
    assertThat(List.of("missing.js", "Assets.class", "..%2Fpages%2Fmain.js"))
        .allMatch(name -> cluster.get("/assets/" + name).statusCode() >= 400);
  }

  @Test
  void aPortThatWasTakenMeanwhileIsExchangedForAFreeOne(@TempDir Path folder) throws IOException {
    int port;
    try (ServedCluster before = new ServedCluster(folder, Map.of())) {
      port = URI.create(before.url()).getPort();
    }

    try (ServerSocket taker = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        ServedCluster after = new ServedCluster(folder, Map.of())) {
      assertThat(URI.create(after.url()).getPort()).isNotEqualTo(taker.getLocalPort());
    }
  }

  @Test
  void aNewLinkEndsTheBrowsersOldSessionButARefusedOneOrAHandOverDoesNot() {
    String link = link(ada);
    ServedCluster.Session old = cluster.signIn(link);

    assertThat(cluster.use(link, old.headers()).statusCode()).isEqualTo(401);
    ServedCluster.Session same =
        cluster.signIn(old.voucher(ada, Purpose.SIGN_IN, ""), old.headers());
    assertThat(List.of(old, same)).allMatch(cluster::admits);

    ServedCluster.Session next = cluster.signIn(cluster.token(Role.USER, "bob"), same.headers());
    assertThat(cluster.admits(next)).isTrue();
    assertThat(List.of(old, same)).noneMatch(cluster::admits);
  }

  @Test
  void aCookieThatAnotherPortAddsDoesNotEndTheSession() {
    ServedCluster.Session session = cluster.signIn(ada);
    String planted = cluster.signIn(cluster.token(Role.USER, "eve")).cookie();

    HttpResponse<String> page =
        cluster.get(
            "/",
            new ServedCluster.Session(planted + "; " + session.cookie(), session.key()).headers());

    assertThat(page.body()).contains("<span class=\"user\">ada</span>");
  }

  @Test
  void aStrangerSeesThatAnApplicationExistsAndNoMore() {
    String page = WebPaths.application(submit("quarterly report"));
    String[] eve = bearer(cluster.token(Role.USER, "eve"));

    assertThat(cluster.get(page, bearer(ada)).body()).contains("Kill", "Events");
    assertThat(cluster.get(page, eve).body())
        .contains("quarterly report")
        .doesNotContain("Kill", "Events");
    assertThat(cluster.get(page + "/logs", eve).statusCode()).isEqualTo(403);
    assertThat(cluster.get(page.replace("/cluster/app", "/proxy"), eve).statusCode())
        .isEqualTo(403);
    assertThat(cluster.send("POST", page + "/kill", "", eve).statusCode()).isEqualTo(403);
  }

  @Test
  void usersTextStaysText() {
    submit("<img src=x>\u001b[31m");
    String query = WebPaths.encoded("\"><img src=x>");

    assertThat(cluster.get(WebPaths.APPLICATIONS, bearer(ada)).body())
        .contains("&lt;img src=x&gt;\\x1b[31m")
        .doesNotContain("<img src=x", "\u001b");
    assertThat(
            cluster
                .get(WebPaths.APPLICATIONS + "?q=" + query + "&user=" + query, bearer(ada))
                .body())
        .doesNotContain("\"><img src=x");
    assertThat(cluster.get("/cluster/app/" + query, bearer(ada)))
        .returns(400, HttpResponse::statusCode)
        .satisfies(refusal -> assertThat(refusal.body()).doesNotContain("<img src=x"));
  }

  @Test
  void oneUsersStalledRequestsHoldUpNobodyElse() throws IOException {
    Token slow = cluster.token(Role.USER, "slow");
    String unfinished =
        "POST /ws/v1/cluster/apps HTTP/1.1\r\nHost: rm\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n";
    try (Closer sockets = Closer.create()) {
      for (int i = 0; i < RouteDispatcher.MOST_REQUESTS; i++) {
        sockets
            .register(connect(cluster))
            .getOutputStream()
            .write(unfinished.formatted(slow.encode()).getBytes(ISO_8859_1));
      }

      await().until(() -> cluster.get("/", bearer(slow)).statusCode() == 429);
      assertThat(cluster.get("/", bearer(ada)).statusCode()).isEqualTo(200);
    }
  }

  @Test
  void anAddressGetsItsShareOfConnectionsAndMoreAsItClosesThem(@TempDir Path folder)
      throws IOException {
    try (ServedCluster strict =
        new ServedCluster(folder, Map.of(CallerLimitKeys.CONNECTIONS_PER_ADDRESS.name(), "1"))) {
      try (Socket first = connect(strict);
          Socket second = connect(strict)) {
        assertThat(second.getInputStream().read()).isEqualTo(-1);
        assertThat(signIn(first, strict.token(Role.USER, "ada"))).startsWith("HTTP/1.1 200");
      }

      await()
          .ignoreExceptions()
          .until(() -> signIn(connect(strict), ada).startsWith("HTTP/1.1 401"));
    }
  }

  @Test
  void aTakenPortIsOneClearLine(@TempDir Path folder) {
    String taken = URI.create(cluster.url()).getAuthority();

    assertThatThrownBy(() -> new ServedCluster(folder, Map.of(WebKeys.ADDRESS.name(), taken)))
        .hasMessageContainingAll(taken, "in use", WebKeys.ADDRESS.name());
  }

  @Test
  void theAddressFollowsTheResourceManagersUnlessItIsSet() {
    assertThat(address("127.0.0.1:8032", Map.of())).hasToString("127.0.0.1:8088");
    assertThat(address("rm:8032", Map.of())).hasToString("rm:8090");
    assertThat(address("rm:9000", Map.of())).hasToString("rm:0");
    Map<String, String> both =
        Map.of(WebKeys.ADDRESS.name(), "0.0.0.0:81", WebKeys.HTTPS_ADDRESS.name(), "rm:443");
    assertThat(address("127.0.0.1:8032", both)).hasToString("127.0.0.1:81");
    assertThat(address("rm:8032", both)).hasToString("rm:443");
  }

  /** The name is not loopback's, which is what decides, though the test never leaves loopback. */
  @Test
  void offLoopbackItSpeaksOnlyTls(@TempDir Path folder) throws IOException {
    String host = "rm.weft.test";
    Credentials credentials = new WeftHome(folder).credentials();
    credentials.initialize("root");
    CredentialsIssuer issuer = new CredentialsIssuer(credentials, Settings.NONE);
    issuer.createAuthority();
    credentials.install(issuer.resourceManager(List.of(host), Duration.ofDays(30)));
    Map<String, String> settings =
        Map.of(
            WebKeys.ADDRESS.name(),
            host + ":0",
            "yarn.resourcemanager.bind-host",
            Endpoint.LOOPBACK);

    try (ServedCluster secure = new ServedCluster(folder, settings)) {
      int port = URI.create(secure.url()).getPort();
      SSLSocket tls =
          (SSLSocket)
              credentials
                  .trust(Settings.NONE)
                  .forResourceManagers()
                  .sslContext()
                  .getSocketFactory()
                  .createSocket(connect(secure), host, port, true);
      SSLParameters checks = tls.getSSLParameters();
      checks.setEndpointIdentificationAlgorithm("HTTPS");
      tls.setSSLParameters(checks);

      assertThat(secure.url()).startsWith("https://" + host);
      assertThat(signIn(tls, credentials.userToken()))
          .startsWith("HTTP/1.1 200")
          .contains("; Secure");
      assertThat(signIn(connect(secure), credentials.userToken())).doesNotContain("HTTP/");
    }
  }

  private static Socket connect(ServedCluster to) throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), URI.create(to.url()).getPort());
  }

  private static String signIn(Socket socket, Token token) throws IOException {
    String request =
        "POST /session HTTP/1.1\r\nHost: rm\r\nConnection: close\r\nWeft-Link: %s\r\n\r\n";
    try (socket) {
      socket.getOutputStream().write(request.formatted(link(token)).getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  private static String signInWith(Duration life) {
    return cluster.use(voucher(ada, Purpose.SIGN_IN, "", life)).body();
  }

  private static Endpoint address(String resourceManager, Map<String, String> settings) {
    return WebFrontEnd.address(Settings.of(settings), Endpoint.parse(resourceManager));
  }

  private static ApplicationId submit(String name) {
    ResourceManagerService service = cluster.daemon().service();
    Caller caller = Caller.of(ada.claims(), "test", "");
    ApplicationId id = ApplicationId.from(service.call(NEW_APPLICATION, caller).join().getId());
    service.call(SUBMIT_APPLICATION, caller, Submissions.of(id).setName(name).build()).join();
    return id;
  }

  private static void deleteStore(Path state) throws IOException {
    try (Stream<Path> files = Files.list(state)) {
      for (Path store : files.filter(Files::isDirectory).toList()) {
        MoreFiles.deleteRecursively(store);
      }
    }
  }
}
