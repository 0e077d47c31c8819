package io.weft.rm.web.rest;

import static io.weft.rm.web.rest.ApplicationResources.lifetime;
import static io.weft.rm.web.rest.ApplicationResources.report;

import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.NotFoundResponse;
import io.weft.common.errors.WeftException;
import io.weft.common.web.HttpErrors;
import io.weft.common.web.RestFormat;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.RouteGroup;
import io.weft.rm.web.http.WebRequest;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** YARN's REST API: every route, and the form of its errors. */
public final class RestApi implements RouteGroup {
  static final String ROOT = "/ws/v1/cluster";

  private static final String APPLICATION = "/apps/{application}";
  private static final String CONTAINERS = APPLICATION + "/appattempts/{attempt}/containers";

  private final ClusterResources cluster;

  public RestApi(FrontEndContext daemon) {
    cluster = new ClusterResources(daemon.knownLeader()::current);
  }

  @Override
  public List<Route> routes() {
    return List.of(
        read("", cluster::info).alsoOnStandby(),
        read("/info", cluster::info).alsoOnStandby(),
        read("/metrics", cluster::metrics),
        read("/scheduler", cluster::scheduler),
        read("/nodes", cluster::nodes),
        read("/nodes/{node}", cluster::node),
        read("/userinfo", cluster::user),
        read("/usage", cluster::usage),
        read("/appstatistics", ApplicationResources::statistics),
        read("/apps", ApplicationResources::list),
        read(APPLICATION, ApplicationResources::application),
        read(APPLICATION + "/state", call -> ApplicationResources.state(report(call))),
        read(APPLICATION + "/queue", call -> ApplicationResources.queue(report(call))),
        read(APPLICATION + "/priority", call -> ApplicationResources.priority(report(call))),
        read(APPLICATION + "/timeouts", ApplicationResources::timeouts),
        read(APPLICATION + "/timeouts/LIFETIME", call -> Map.of("timeout", lifetime(call))),
        read(APPLICATION + "/appattempts", ApplicationResources::attempts),
        read(APPLICATION + "/appattempts/{attempt}", ApplicationResources::attempt),
        read(CONTAINERS, ApplicationResources::containers),
        read(CONTAINERS + "/{container}", ApplicationResources::container),
        post("/apps/new-application", ApplicationChangeResources::newApplication),
        Route.post(
            ROOT + "/apps",
            RouteAccess.USERS,
            call -> ApplicationChangeResources.submit(asUser(call))),
        put(APPLICATION + "/state", ApplicationChangeResources::kill),
        put(APPLICATION + "/queue", ApplicationChangeResources::move),
        put(APPLICATION + "/priority", ApplicationChangeResources::setPriority),
        put(APPLICATION + "/timeout", ApplicationChangeResources::setLifetime),
        // The first route that matches is taken.
        read("/<unknown>", RestApi::refuseUnknown));
  }

  private static Object refuseUnknown(WebRequest call) {
    throw new NotFoundResponse(
        "weft has no /%s under %s. docs/reference/rest.md lists its routes."
            .formatted(call.http().pathParam("unknown"), ROOT));
  }

  @Override
  public void explain(Context http, WeftException refusal) {
    RestFormat format = negotiate(http);
    http.result(format.toBytes(HttpErrors.restReply(http.statusCode(), refusal.getMessage())));
  }

  private static RestFormat negotiate(Context http) {
    RestFormat format = RestFormat.accepted(http.header(Header.ACCEPT));
    http.contentType(format.contentType());
    return format;
  }

  private static Route read(String path, Function<WebRequest, ?> answer) {
    return Route.get(ROOT + path, RouteAccess.READERS, replying(answer));
  }

  private static Route post(String path, Function<WebRequest, ?> answer) {
    return Route.post(ROOT + path, RouteAccess.USERS, replying(answer));
  }

  private static Route put(String path, Function<WebRequest, ?> answer) {
    return Route.put(ROOT + path, RouteAccess.USERS, replying(answer));
  }

  private static Route.Handler replying(Function<WebRequest, ?> answer) {
    return call -> {
      Object body = answer.apply(asUser(call));
      negotiate(call.http()).write(body, call.stream());
    };
  }

  /**
   * The token says who calls. A gateway names its user with {@code doAs}; {@code user.name} is
   * ignored.
   */
  private static WebRequest asUser(WebRequest call) {
    return call.actingFor(call.parameter("doAs"));
  }
}
