package io.weft.rm.web.rest;

import static io.weft.rm.web.rest.ApplicationResources.lifetime;
import static io.weft.rm.web.rest.ApplicationResources.report;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import io.weft.common.errors.WeftException;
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
  record RemoteException(String exception, String message, String javaClassName) {}

  static final String ROOT = "/ws/v1/cluster";

  private static final String APPLICATION = "/apps/{application}";
  private static final String CONTAINERS = APPLICATION + "/appattempts/{attempt}/containers";

  private static final String JSON_TYPE = "application/json;charset=utf-8";

  /** The server ends a reply, so that one which fails half way does not pass for a whole one. */
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();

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
        read("/appstatistics", ApplicationResources::statistics),
        read("/apps", ApplicationResources::list),
        read(APPLICATION, ApplicationResources::application),
        read(APPLICATION + "/state", call -> Map.of("state", report(call).getState())),
        read(APPLICATION + "/queue", call -> Map.of("queue", report(call).getQueue())),
        read(APPLICATION + "/priority", call -> Map.of("priority", report(call).getPriority())),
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
    String className =
        switch (http.status()) {
          case BAD_REQUEST -> "org.apache.hadoop.yarn.webapp.BadRequestException";
          case UNAUTHORIZED -> "org.apache.hadoop.security.authorize.AuthorizationException";
          case FORBIDDEN -> "org.apache.hadoop.yarn.webapp.ForbiddenException";
          case NOT_FOUND -> "org.apache.hadoop.yarn.webapp.NotFoundException";
          default -> "org.apache.hadoop.yarn.exceptions.YarnException";
        };
    String name = className.substring(className.lastIndexOf('.') + 1);
    RemoteException error = new RemoteException(name, refusal.getMessage(), className);
    http.contentType(JSON_TYPE)
        .result(JSON.valueToTree(Map.of("RemoteException", error)).toString());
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
      call.http().contentType(JSON_TYPE);
      JSON.writeValue(call.stream(), body);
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
