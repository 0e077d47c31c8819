package io.weft.rm.web;

import static io.weft.rm.web.ServedCluster.bearer;
import static io.weft.rm.web.ServedCluster.link;
import static io.weft.rm.web.ServedCluster.voucher;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.weft.common.authority.Caller;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.proto.Revocation;
import io.weft.proto.Role;
import io.weft.proto.VoucherProto.Purpose;
import io.weft.rm.service.Operations;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.WebKeys;
import io.weft.rm.web.http.WebSessions;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tries every route of a running server, whoever added it, with all that must not open it. */
class EveryRouteTest {
  private static final String APPLICATION = "application_1700000000000_0001";

  private static ServedCluster cluster;
  private static Token good;
  private static ServedCluster.Session goodSession;

  @BeforeAll
  static void start(@TempDir Path folder) {
    cluster = new ServedCluster(folder, Map.of());
    good = cluster.token(Role.ADMINISTRATOR, "root");
    goodSession = cluster.signIn(good);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void onlyTheseNeedNoCredentials() {
    assertThat(routesFor(RouteAccess.ANYONE).stream().map(Route::toString))
        .filteredOn(route -> !route.startsWith("GET /assets/"))
        .containsExactlyInAnyOrder(
            "GET /cluster",
            "GET /healthz",
            "GET /readyz",
            "GET /node/containerlogs/{container}/{user}",
            "GET /node/containerlogs/{container}/{user}/{file}");
    assertThat(routesFor(RouteAccess.READERS).stream().map(Route::path))
        .contains("/ws/v1/cluster/apps")
        .allMatch(path -> path.startsWith("/ws/") || path.startsWith("/metrics"));
  }

  @Test
  void aGoodTokenGetsPastEveryRule() {
    for (Route route : guarded()) {
      assertThat(show(good, route).statusCode()).as("%s", route).isNotIn(401, 403, 405, 500);
    }
  }

  @Test
  void missingAndMalformedCredentialsAreRefused() {
    for (Route route : guarded()) {
      assertRefused(401, route, call(route, "x"));
      assertRefused(401, route, call(route, "v1-AAAA", "Authorization", "Bearer weft1.AAAA"));
      assertRefused(401, route, call(route, "v1-", "Authorization", "Basic cm9vdDo="));
      assertRefused(401, route, call(route, "v1-_", WebSessions.KEY_HEADER, "v1-_"));
    }
  }

  @Test
  void forgedExpiredAndRevokedTokensAreRefused() {
    Token forged = SigningKey.generate().issue(good.claims());
    Token expired =
        cluster
            .home
            .credentials()
            .rootKey()
            .issue(good.claims().toBuilder().setExpiresAtMs(1).build());
    Token revoked = cluster.token(Role.USER, "leaver");
    ServedCluster.Session session = cluster.signIn(revoked);
    assertThat(cluster.get("/", session.headers()).statusCode()).isEqualTo(200);
    cluster
        .daemon()
        .service()
        .call(
            Operations.REVOKE,
            Caller.of(good.claims(), "test", ""),
            Revocation.newBuilder().setSubject("leaver").build())
        .join();

    for (Route route : guarded()) {
      Stream.of(forged, expired, revoked)
          .forEach(bad -> assertRefused(401, route, show(bad, route)));
      assertRefused(401, route, call(route, "x", session.headers()));
    }
  }

  @Test
  void aNodesOrAnApplicationsTokenIsRefused() {
    for (Role role : List.of(Role.NODE, Role.APPLICATION_MASTER, Role.TASK)) {
      Token token = cluster.token(role, "root");
      guarded().forEach(route -> assertRefused(403, route, show(token, route)));
    }
  }

  @Test
  void nothingOfASessionThatWasSignedOutOpensAnything() {
    ServedCluster.Session session = cluster.signIn(good);
    String pass = session.voucher(good, Purpose.PROXY_PASS, APPLICATION + " a:1");
    String handOver = session.voucher(good, Purpose.SIGN_IN, "");
    cluster.signOut(session);

    for (Route route : guarded()) {
      assertRefused(401, route, call(route, pass, session.headers()));
      assertRefused(401, route, call(route, handOver, session.headers()));
    }
  }

  @Test
  void halfASessionOpensNothing() {
    ServedCluster.Session mine = cluster.signIn(good);
    ServedCluster.Session other = cluster.signIn(good);
    String cookieValue = mine.cookie().substring(mine.cookie().indexOf('=') + 1);
    for (Route route : guarded()) {
      assertRefused(401, route, call(route, cookieValue, "Cookie", mine.cookie()));
      assertRefused(401, route, call(route, mine.key(), WebSessions.KEY_HEADER, mine.key()));
      assertRefused(
          401,
          route,
          call(route, "x", new ServedCluster.Session(mine.cookie(), other.key()).headers()));
      assertRefused(
          401,
          route,
          call(route, "x", new ServedCluster.Session(mine.cookie(), cookieValue).headers()));
    }
  }

  @Test
  void anApplicationsPassOpensNothingElse() {
    String pass =
        goodSession.voucher(good, Purpose.PROXY_PASS, "application_1700000000000_0002 a:1");
    for (Route route : guarded()) {
      if (route.method().name().equals("OPTIONS")) {
        continue;
      }
      int status = route.access() == RouteAccess.PASS_HOLDERS ? 403 : 401;
      assertRefused(status, route, call(route, pass, WebSessions.KEY_HEADER, pass));
    }
  }

  @Test
  void otherSitesAreRefusedEvenWithAWholeSession() {
    String[] session = cluster.signIn(good).headers();
    for (Route route :
        routesFor(RouteAccess.USERS, RouteAccess.READERS, RouteAccess.LINK_HOLDERS)) {
      for (String[] from :
          List.of(
              new String[] {"Sec-Fetch-Site", "cross-site"},
              new String[] {"Sec-Fetch-Site", "same-site"},
              new String[] {"Origin", "http://127.0.0.1:1"},
              new String[] {"Origin", "null"})) {
        assertRefused(
            403, route, call(route, link(good), ObjectArrays.concat(session, from, String.class)));
      }
    }
  }

  @Test
  void openingTheReadsOpensOnlyThose(@TempDir Path folder) {
    try (ServedCluster open =
        new ServedCluster(folder, Map.of(WebKeys.OPEN_READS.name(), "true"))) {
      for (Route route : guarded()) {
        int status = open.send(route.method().name(), pathOf(route, "x"), "").statusCode();
        assertThat(status == 401).as("%s", route).isEqualTo(route.access() != RouteAccess.READERS);
      }
      assertThat(open.get("/ws/v1/cluster/apps", bearer(good)).statusCode()).isEqualTo(401);
    }
  }

  private static List<Route> guarded() {
    List<Route> routes =
        cluster.routes().stream().filter(route -> route.access() != RouteAccess.ANYONE).toList();
    assertThat(routes).hasSizeGreaterThan(30);
    return routes;
  }

  private static List<Route> routesFor(RouteAccess... kinds) {
    return cluster.routes().stream()
        .filter(route -> List.of(kinds).contains(route.access()))
        .toList();
  }

  /** Shows the token in whichever form the route takes one. */
  private static HttpResponse<String> show(Token token, Route route) {
    return switch (route.access()) {
      case LINK_HOLDERS -> call(route, link(token));
      case PASS_HOLDERS ->
          call(route, goodSession.voucher(token, Purpose.PROXY_PASS, APPLICATION + " a:1"));
      default -> call(route, "x", bearer(token));
    };
  }

  /** The voucher goes wherever one can: in the path and in the link's header. */
  private static HttpResponse<String> call(Route route, String voucher, String... headers) {
    return cluster.send(
        route.method().name(),
        pathOf(route, voucher),
        "{}",
        ObjectArrays.concat(
            headers, new String[] {WebSessions.LINK_HEADER, voucher}, String.class));
  }

  private static String pathOf(Route route, String pass) {
    return route
        .path()
        .replace("{pass}", pass)
        .replace("{application}", APPLICATION)
        .replace("{node}", "127.0.0.1:1")
        .replaceAll("[{<]\\w+[}>]", "x");
  }

  private static void assertRefused(int status, Route route, HttpResponse<String> reply) {
    assertThat(reply.statusCode()).as("%s answers %s", route, reply.body()).isEqualTo(status);
    assertThat(reply.headers().firstValue("Set-Cookie")).as("%s", route).isEmpty();
  }
}
