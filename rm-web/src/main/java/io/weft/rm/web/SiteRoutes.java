package io.weft.rm.web;

import io.javalin.config.RoutesConfig;
import io.javalin.http.NotFoundResponse;
import io.weft.common.tls.Trust;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.web.files.NodeFiles;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.RouteDispatcher;
import io.weft.rm.web.http.RouteGroup;
import io.weft.rm.web.http.WebRequest;
import io.weft.rm.web.http.WebSessions;
import io.weft.rm.web.metrics.MonitoringRoutes;
import io.weft.rm.web.pages.ApplicationPages;
import io.weft.rm.web.pages.Assets;
import io.weft.rm.web.pages.ClusterPages;
import io.weft.rm.web.pages.LogPages;
import io.weft.rm.web.pages.PageRouteGroup;
import io.weft.rm.web.pages.UseHistory;
import io.weft.rm.web.pages.YarnAddresses;
import io.weft.rm.web.proxy.ApplicationProxy;
import io.weft.rm.web.rest.RestApi;
import java.util.List;

/** Everything that the ResourceManager serves over HTTP. */
final class SiteRoutes {
  private final List<RouteGroup> groups;
  private final RouteDispatcher dispatcher;

  SiteRoutes(FrontEndContext daemon, int port, UseHistory history) {
    WebSessions sessions = new WebSessions(daemon, port);
    Trust trust = daemon.home().credentials().trust(daemon.settings());
    NodeFiles files = new NodeFiles(trust);
    ApplicationPages application = new ApplicationPages(files);
    PageRouteGroup notFound =
        () -> List.of(Route.get("/<unknown>", RouteAccess.USERS, SiteRoutes::refuseUnknown));
    groups =
        List.of(
            sessions,
            new RestApi(daemon),
            new MonitoringRoutes(daemon),
            new Assets(),
            // The first route that matches is taken, and "lost" would pass for a node's id.
            new YarnAddresses(),
            new ClusterPages(history),
            // And "logs" would pass for a framework's tab.
            new LogPages(application, files),
            application,
            new ApplicationProxy(trust),
            notFound);
    dispatcher = new RouteDispatcher(daemon, sessions);
  }

  List<Route> routes() {
    return groups.stream().flatMap(group -> group.routes().stream()).toList();
  }

  void addTo(RoutesConfig router) {
    router.before(RouteDispatcher::protect);
    for (RouteGroup group : groups) {
      for (Route route : group.routes()) {
        router.addHttpHandler(
            route.method(), route.path(), http -> dispatcher.serve(group, route, http));
      }
    }
  }

  private static void refuseUnknown(WebRequest call) {
    throw new NotFoundResponse("There is no page at " + call.http().path() + ".");
  }
}
