package io.weft.rm.web;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.ServerBindings;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.Binding;
import io.weft.rm.service.FrontEnd;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.web.http.SpnegoAuthenticator;
import io.weft.rm.web.http.WebKeys;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The web UI, the REST API and the metrics, on one port. */
public final class WebFrontEnd implements FrontEnd {
  private static final Logger LOG = LoggerFactory.getLogger(WebFrontEnd.class);
  private static final String PORT_FILE = "web.port";
  private static final int BACKLOG = 256;

  @Override
  public WebServer start(FrontEndContext daemon) {
    Settings settings = daemon.settings();
    Binding binding =
        new ServerBindings(settings, daemon.home().credentials())
            .resourceManager(address(settings, daemon.endpoint()));
    Optional<SpnegoAuthenticator> spnego =
        daemon.signIn().isEmpty()
            ? Optional.empty()
            : SpnegoAuthenticator.of(daemon, binding.advertised().host());
    ServerSocketChannel socket =
        binding.advertised().port() == 0
            ? bindLastOrFreePort(binding, daemon.stateFolder().resolve(PORT_FILE))
            : bind(binding);
    int port = socket.socket().getLocalPort();
    WebServer server = new WebServer(daemon, socket, binding.identity(), spnego);
    String url =
        (binding.identity().isPresent() ? "https://" : "http://")
            + new Endpoint(binding.advertised().host(), port);
    daemon.knownLeader().advertise(self -> self.setWebUrl(url));
    LOG.info("The web UI is at {}", url);
    return server;
  }

  private static ServerSocketChannel bind(Binding binding) {
    try {
      ServerSocketChannel socket = ServerSocketChannel.open();
      try {
        return socket.bind(binding.socketAddress(), BACKLOG);
      } catch (IOException | RuntimeException e) {
        socket.close();
        throw e;
      }
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot serve the web UI on %s: %s. Set %s to another address."
              .formatted(binding, e.getMessage(), WebKeys.ADDRESS.name()));
    }
  }

  /** Open pages and their sessions belong to one port, so a restart keeps it if it is free. */
  private static ServerSocketChannel bindLastOrFreePort(Binding binding, Path portFile) {
    try {
      return bind(binding.onPort(Integer.parseInt(Files.readString(portFile).strip())));
    } catch (IOException | IllegalArgumentException | WeftException noneOrTaken) {
      ServerSocketChannel socket = bind(binding);
      try {
        Files.writeString(portFile, socket.socket().getLocalPort() + "\n");
      } catch (IOException e) {
        LOG.warn(
            "Cannot write {} ({}), so a restart will change the web UI's port",
            portFile,
            e.toString());
      }
      return socket;
    }
  }

  static Endpoint address(Settings settings, Endpoint resourceManager) {
    boolean local = resourceManager.isLoopback();
    int usualPort = local ? WebKeys.HTTP_PORT : WebKeys.HTTPS_PORT;
    Optional<Endpoint> secure = settings.get(WebKeys.HTTPS_ADDRESS).filter(unused -> !local);
    Endpoint address =
        secure
            .or(() -> settings.get(WebKeys.ADDRESS))
            .orElse(
                new Endpoint(
                    resourceManager.host(),
                    resourceManager.port() == ClusterKeys.DEFAULT_PORT ? usualPort : 0));
    return address.isWildcard() ? new Endpoint(resourceManager.host(), address.port()) : address;
  }
}
