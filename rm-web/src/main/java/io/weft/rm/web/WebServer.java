package io.weft.rm.web;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.NotFoundResponse;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.rpc.ServerLimits;
import io.weft.common.tls.ServerIdentity;
import io.weft.common.tls.Trust;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.web.files.NodeFiles;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.RouteDispatcher;
import io.weft.rm.web.http.RouteGroup;
import io.weft.rm.web.http.SpnegoAuthenticator;
import io.weft.rm.web.http.WebRequest;
import io.weft.rm.web.http.WebSessions;
import io.weft.rm.web.metrics.MonitoringRoutes;
import io.weft.rm.web.pages.ApplicationPages;
import io.weft.rm.web.pages.Assets;
import io.weft.rm.web.pages.ClusterPages;
import io.weft.rm.web.pages.LogPages;
import io.weft.rm.web.pages.PageRouteGroup;
import io.weft.rm.web.pages.UsagePages;
import io.weft.rm.web.pages.UseHistory;
import io.weft.rm.web.pages.YarnAddresses;
import io.weft.rm.web.proxy.ApplicationProxy;
import io.weft.rm.web.rest.RestApi;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.eclipse.jetty.io.SelectorManager;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.IO;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Everything that the ResourceManager serves over HTTP, on a socket that is already bound. */
final class WebServer implements AutoCloseable {
  private static final int LEAST_THREADS = 3;
  private static final int MOST_CONNECTIONS = 2048;
  private static final int MAX_BODY_BYTES = 1 << 20;

  private final UseHistory history;
  private final List<RouteGroup> groups;
  private final RouteDispatcher dispatcher;
  private final Javalin javalin;

  WebServer(
      FrontEndContext daemon,
      ServerSocketChannel socket,
      Optional<ServerIdentity> identity,
      Optional<SpnegoAuthenticator> spnego) {
    ServerLimits limits = ServerLimits.from(daemon.settings());
    WebSessions sessions =
        new WebSessions(daemon, socket.socket().getLocalPort(), spnego.isPresent());
    history = new UseHistory(daemon.service());
    groups = groups(daemon, identity, sessions, history);
    dispatcher = new RouteDispatcher(daemon, sessions, spnego);
    QueuedThreadPool threads = new QueuedThreadPool(RouteDispatcher.MOST_REQUESTS, LEAST_THREADS);
    threads.setName("weft web");
    threads.setDaemon(true);
    threads.setReservedThreads(0);
    threads.setStopTimeout(0);
    javalin =
        Javalin.start(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              config.startup.startupWatcherEnabled = false;
              config.http.maxRequestSize = MAX_BODY_BYTES;
              config.http.prefer405over404 = true;
              config.jetty.threadPool = threads;
              if (spnego.isPresent()) {
                config.jetty.modifyHttpConfiguration(
                    http -> http.setRequestHeaderSize(TicketAcceptor.MAX_HTTP_HEADER_BYTES));
              }
              config.jetty.addConnector(
                  (server, http) -> connector(server, http, socket, identity, limits));
              addRoutes(config.routes);
            });
  }

  @Override
  public void close() {
    history.close();
    javalin.stop();
  }

  List<Route> routes() {
    return groups.stream().flatMap(group -> group.routes().stream()).toList();
  }

  private static List<RouteGroup> groups(
      FrontEndContext daemon,
      Optional<ServerIdentity> identity,
      WebSessions sessions,
      UseHistory history) {
    Trust trust = daemon.home().credentials().trust(daemon.settings());
    NodeFiles files = new NodeFiles(trust);
    ApplicationPages application = new ApplicationPages(files);
    PageRouteGroup notFound =
        () -> List.of(Route.get("/<unknown>", RouteAccess.USERS, WebServer::refuseUnknown));
    return List.of(
        sessions,
        new RestApi(daemon),
        new MonitoringRoutes(daemon, identity),
        new Assets(),
        // The first route that matches is taken, and "lost" would pass for a node's id.
        new YarnAddresses(),
        new ClusterPages(history),
        new UsagePages(),
        // And "logs" would pass for a framework's tab.
        new LogPages(application, files),
        application,
        new ApplicationProxy(trust),
        notFound);
  }

  private void addRoutes(RoutesConfig router) {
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

  private static ServerConnector connector(
      Server server,
      HttpConfiguration http,
      ServerSocketChannel socket,
      Optional<ServerIdentity> identity,
      ServerLimits limits) {
    SslContextFactory.Server tls = null;
    if (identity.isPresent()) {
      tls = new SslContextFactory.Server();
      tls.setSslContext(identity.get().sslContext());
      // Which names are good for the certificate is for the client to judge.
      http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    }
    ServerConnector connector =
        new ServerConnector(
            server,
            1,
            1,
            AbstractConnectionFactory.getFactories(tls, new HttpConnectionFactory(http)));
    server.addBean(new NetworkConnectionLimit(MOST_CONNECTIONS, connector));
    connector.addEventListener(
        new AddressLimit(peer -> Math.min(limits.connectionsFrom(peer), MOST_CONNECTIONS / 2)));
    try {
      connector.open(socket);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return connector;
  }

  /** Hangs up on an address that already holds its share of the connections. */
  private static final class AddressLimit implements SelectorManager.AcceptListener {
    private final ToIntFunction<InetAddress> share;
    private final Map<SelectableChannel, InetAddress> peers = new HashMap<>();
    private final Multiset<InetAddress> held = HashMultiset.create();

    AddressLimit(ToIntFunction<InetAddress> share) {
      this.share = share;
    }

    @Override
    public synchronized void onAccepting(SelectableChannel channel) {
      InetAddress peer = ((SocketChannel) channel).socket().getInetAddress();
      if (held.count(peer) < share.applyAsInt(peer)) {
        peers.put(channel, peer);
        held.add(peer);
      } else {
        IO.close(channel);
      }
    }

    @Override
    public void onAcceptFailed(SelectableChannel channel, Throwable cause) {
      onClosed(channel);
    }

    @Override
    public synchronized void onClosed(SelectableChannel channel) {
      held.remove(peers.remove(channel));
    }
  }
}
