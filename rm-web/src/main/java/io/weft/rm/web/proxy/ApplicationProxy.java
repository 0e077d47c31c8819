package io.weft.rm.web.proxy;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.Header;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Clock;
import io.weft.common.tls.Trust;
import io.weft.common.web.SignInProof;
import io.weft.common.web.WebPaths;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.VoucherProto;
import io.weft.rm.apps.PageQueries;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.WebRequest;
import io.weft.rm.web.pages.PageLayout;
import io.weft.rm.web.pages.PageRouteGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The way to applications' own UIs. A program calls {@code /proxy/ID/} with its token. A browser
 * that goes there is given a pass, which opens that one UI, at {@code /pass/PASS/proxy/ID/}. The
 * UI's pages are sandboxed, so the pass is all that they have to act with.
 */
public final class ApplicationProxy implements PageRouteGroup {
  /**
   * The page that leads a browser on.
   *
   * @param immediate whether it need not wait for a click
   */
  public record LeavingPage(String name, String path, String link, boolean immediate) {}

  private static final Duration PASS_LIFE = Duration.ofHours(1);
  private static final String PLAIN = "/proxy/{application}";
  private static final String WITH_PASS = "/pass/{pass}" + PLAIN;

  /** Where YARN's filter in an ApplicationMaster sends those who call it directly. */
  private static final String SENT_BACK = "/proxy/redirect/{application}";

  private final UiOwnership ownership;
  private final ProxyRelay relay = new ProxyRelay();

  public ApplicationProxy(Trust trust) {
    this.ownership = new UiOwnership(trust);
  }

  @Override
  public List<Route> routes() {
    List<Route> routes = new ArrayList<>();
    // The first route that matches is taken, and "redirect" would pass for an application's id.
    for (String path : withSubpaths(SENT_BACK, PLAIN)) {
      routes.add(Route.get(path, RouteAccess.USERS, this::enter));
    }
    for (String path : withSubpaths(WITH_PASS)) {
      routes.add(Route.get(path, RouteAccess.PASS_HOLDERS, this::relayWithPass));
      routes.add(
          new Route(
              HandlerType.OPTIONS,
              path,
              RouteAccess.PASS_HOLDERS,
              true,
              ApplicationProxy::allowSandbox));
    }
    return routes;
  }

  /** Whoever holds a pass that has run out is led to where they can get another. */
  @Override
  public void explain(Context http, WeftException refusal) {
    String plain = http.path().replaceFirst("^/pass/[^/]*(?=/proxy/)", "");
    if (refusal.code() == ErrorCode.UNAUTHENTICATED && !plain.equals(http.path())) {
      String title = "This address no longer works";
      PageLayout.show(http, "", title, "leaving", new LeavingPage(title, plain, plain, false));
    } else {
      PageRouteGroup.super.explain(http, refusal);
    }
  }

  private void enter(WebRequest call) throws IOException {
    ApplicationReport report = requireVisible(call);
    ApplicationId id = ApplicationId.from(report.getId());
    Optional<ProxyTarget> target = ProxyTarget.of(report);
    WebRequest.Credentials credentials = call.credentials().orElseThrow();
    if (target.isEmpty()) {
      call.http().redirect(WebPaths.application(id));
    } else if (credentials.voucher().isEmpty()) {
      relay(call, report, target.get(), "");
    } else {
      VoucherProto key = credentials.voucher().get();
      SignInProof pass =
          SignInProof.issue(
              credentials.token(),
              key.getSession(),
              VoucherProto.Purpose.PROXY_PASS,
              scope(id, target.get()),
              Math.min(key.getExpiresAtMs(), Clock.SYSTEM.wallMs() + PASS_LIFE.toMillis()));
      String rest = rest(call, id);
      // Any site can link here, and some UIs act on a GET, so only the first page opens unasked.
      LeavingPage page =
          new LeavingPage(
              report.getName(),
              "/" + rest,
              "/pass/" + pass.encode() + WebPaths.proxy(id) + rest,
              rest.isEmpty());
      PageLayout.show(call.http(), WebPaths.APPLICATIONS, report.getName(), "leaving", page);
    }
  }

  private void relayWithPass(WebRequest call) throws IOException {
    ApplicationId id = call.application();
    String scope =
        call.credentials().flatMap(WebRequest.Credentials::voucher).orElseThrow().getScope();
    if (!scope.startsWith(id + " ")) {
      throw new WeftException(ErrorCode.ACCESS_DENIED, "The address is for another application.");
    }
    ApplicationReport report = requireVisible(call);
    Optional<ProxyTarget> target =
        ProxyTarget.of(report).filter(current -> scope(id, current).equals(scope));
    if (target.isEmpty()) {
      call.http().redirect(WebPaths.application(id));
      return;
    }
    allowSandbox(call);
    relay(call, report, target.get(), "/pass/" + call.http().pathParam("pass"));
  }

  private void relay(WebRequest call, ApplicationReport report, ProxyTarget target, String prefix)
      throws IOException {
    ownership.requireOwn(call, report, target);
    ApplicationId id = ApplicationId.from(report.getId());
    String rest = rest(call, id);
    if (rest.isEmpty() && !target.home().isEmpty()) {
      call.http().redirect(prefix + WebPaths.proxy(id) + target.home());
    } else {
      relay.forward(call, target, rest, new LinkRewriter(id, prefix));
    }
  }

  private ApplicationReport requireVisible(WebRequest call) {
    PageQueries.Access access =
        call.ask((pages, caller) -> pages.access(caller, call.application()));
    if (!access.mayView()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "This UI is for %s, administrators and those whom the application names."
              .formatted(access.report().getUser()));
    }
    return access.report();
  }

  /** A sandboxed page has no origin, so even its calls to its own UI cross one. */
  private static void allowSandbox(WebRequest call) {
    call.http()
        .header(Header.ACCESS_CONTROL_ALLOW_ORIGIN, "*")
        .header(Header.ACCESS_CONTROL_ALLOW_HEADERS, "*");
  }

  /** With the address, so that an application cannot point an issued pass somewhere else. */
  private static String scope(ApplicationId id, ProxyTarget target) {
    return id + " " + target.address();
  }

  /** What follows the application's id, with the query, and still encoded. */
  private static String rest(WebRequest call, ApplicationId id) {
    Context http = call.http();
    int at = http.path().indexOf("/" + id);
    if (at < 0) {
      throw WeftException.invalidRequest("Write the application's id as " + id + ".");
    }
    String path = http.path().substring(at + ("/" + id).length()).replaceFirst("^/", "");
    return http.queryString() == null ? path : path + "?" + http.queryString();
  }

  private static List<String> withSubpaths(String... paths) {
    return Stream.of(paths).flatMap(path -> Stream.of(path, path + "/<path>")).toList();
  }
}
