package io.weft.nm.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.authority.CallerLimitKeys;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.WeftHome;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.Binding;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.tls.CertificateAuthority;
import io.weft.nm.NodeManager;
import io.weft.nm.frontend.NodeFrontEnd;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.rig.Rig;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The port of a real node that no ResourceManager has answered. */
class NodeWebTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final Set<NodeRoute> OPEN_TO_ALL =
      Set.of(NodeRoute.HEALTH, NodeRoute.READINESS, NodeRoute.LOG_PAGES);

  @TempDir Path folder;
  private int port;

  @Test
  void noRouteThatTellsAnythingAnswersWithoutATokenThatWasVouchedFor() throws IOException {
    String forged = "Bearer " + token(Role.ADMINISTRATOR).encode();
    try (NodeManager node = start(Map.of())) {
      for (NodeRoute route : EnumSet.complementOf(EnumSet.copyOf(OPEN_TO_ALL))) {
        assertThat(send("GET", pathOf(route) + "?user.name=root", "").statusCode()).isEqualTo(401);
        assertThat(send("GET", pathOf(route), "Bearer junk").statusCode()).isEqualTo(401);
        assertThat(send("GET", pathOf(route), forged).statusCode()).isEqualTo(503);
      }
      for (NodeRoute route : NodeRoute.values()) {
        assertThat(send("POST", pathOf(route), forged).statusCode()).isEqualTo(405);
      }
      assertThat(send("GET", "/metrics/", "").statusCode()).isEqualTo(404);
    }
  }

  @Test
  void itIsAliveButNotReadyAndTheOperatorMayOpenWhatNamesNoUser() throws IOException {
    try (NodeManager node = start(Map.of(NodeWebKeys.OPEN_READS.name(), "true"))) {
      assertThat(send("GET", "/healthz", "").statusCode()).isEqualTo(200);
      assertThat(send("GET", "/readyz", "").statusCode()).isEqualTo(503);
      assertThat(send("GET", "/metrics", "").body()).contains("weft_nm_registered 0.0");
      assertThat(send("GET", "/ws/v1/node/info", "").body()).contains("\"id\":\"" + node.id());
      assertThat(
              Stream.of(NodeRoute.values())
                  .filter(route -> send("GET", pathOf(route), "").statusCode() != 401))
          .filteredOn(route -> !OPEN_TO_ALL.contains(route))
          .containsExactly(NodeRoute.METRICS, NodeRoute.ROOT, NodeRoute.INFO, NodeRoute.SERVICES);
    }
  }

  @Test
  void requestsThatAreNeverFinishedDoNotHoldUpTheHealthCheck() throws IOException {
    List<Socket> slow = new ArrayList<>();
    try (NodeManager node = start(Map.of())) {
      for (int i = 0; i < 32; i++) {
        slow.add(new Socket(InetAddress.getLoopbackAddress(), port));
        slow.get(i).getOutputStream().write("GET /healthz HTTP/1.0\r\n".getBytes(UTF_8));
      }

      assertThat(send("GET", "/healthz", "").statusCode()).isEqualTo(200);

      // Had the check waited for a thread, the first would have been hung up on by now.
      slow.get(0).getOutputStream().write("\r\n".getBytes(UTF_8));
      assertThat(new String(slow.get(0).getInputStream().readNBytes(12), UTF_8))
          .isEqualTo("HTTP/1.1 200");
    } finally {
      for (Socket each : slow) {
        each.close();
      }
    }
  }

  @Test
  void onePeerThatHoldsAllItsConnectionsKeepsNobodyElseOut() throws IOException {
    InetAddress node = InetAddress.getLoopbackAddress();
    InetAddress peer = InetAddress.getByName("127.0.0.2");
    try (NodeManager running = start(Map.of(CallerLimitKeys.CONNECTIONS_PER_ADDRESS.name(), "1"));
        Socket held = new Socket(node, port, peer, 0);
        Socket oneTooMany = new Socket(node, port, peer, 0)) {
      assertThat(oneTooMany.getInputStream().read()).isEqualTo(-1);
      assertThat(send("GET", "/healthz", "").statusCode()).isEqualTo(200);

      held.getOutputStream().write("GET /healthz HTTP/1.0\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(held.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 200");
    }
  }

  @Test
  void aNodeThatOthersReachByNameSpeaksOnlyTls() throws IOException {
    String host = "node.test";
    CertificateAuthority authority = CertificateAuthority.create("test");
    Binding binding =
        Binding.of(
            new Endpoint(host, 0),
            Optional.of(Endpoint.LOOPBACK),
            () ->
                authority.issue(
                    CertificateAuthority.Holder.NODE,
                    List.of(host),
                    Instant.now().plusSeconds(3600)));
    String request = "GET /healthz HTTP/1.0\r\n\r\n";
    try (NodeManager node = start(Map.of(), unused -> binding);
        Socket plain = new Socket(InetAddress.getLoopbackAddress(), port);
        SSLSocket secure =
            (SSLSocket)
                authority
                    .trust()
                    .sslContext()
                    .getSocketFactory()
                    .createSocket(
                        new Socket(InetAddress.getLoopbackAddress(), port), host, port, true)) {
      // As curl and Prometheus do.
      SSLParameters offer = secure.getSSLParameters();
      offer.setApplicationProtocols(new String[] {"h2", "http/1.1"});
      offer.setEndpointIdentificationAlgorithm("HTTPS");
      secure.setSSLParameters(offer);
      secure.getOutputStream().write(request.getBytes(UTF_8));
      plain.getOutputStream().write(request.getBytes(UTF_8));

      assertThat(new String(secure.getInputStream().readNBytes(12), UTF_8))
          .isEqualTo("HTTP/1.1 200");
      assertThat(secure.getApplicationProtocol()).isEqualTo("http/1.1");
      assertThat(new String(plain.getInputStream().readNBytes(4), UTF_8)).isNotEqualTo("HTTP");
    }
  }

  private NodeManager start(Map<String, String> settings) throws IOException {
    return start(settings, own -> own);
  }

  private NodeManager start(Map<String, String> settings, UnaryOperator<Binding> binding)
      throws IOException {
    Endpoint nobody;
    try (ServerSocket vacated = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      nobody = new Endpoint(Endpoint.LOOPBACK, vacated.getLocalPort());
    }
    NodeFrontEnd observed =
        node -> {
          Optional<NodeFrontEnd.Listener> listener =
              new NodeWeb()
                  .start(
                      new NodeFrontEndContext(
                          node.settings(),
                          binding.apply(node.binding()),
                          node.formerPorts(),
                          node.access(),
                          node.keyring(),
                          node.containers(),
                          node.services(),
                          node.condition(),
                          node.contents(),
                          node.address()));
          port = listener.orElseThrow().port();
          return listener;
        };
    return NodeManager.start(
        Rig.settings(settings),
        new WeftHome(folder),
        new ClusterAccess(List.of(nobody), token(Role.NODE)),
        List.of(observed));
  }

  private static String pathOf(NodeRoute route) {
    return route.path().replaceAll("[{<]\\w+[}>]", "x");
  }

  private static Token token(Role role) {
    return SigningKey.generate()
        .issue(TokenIdentifier.newBuilder().setRole(role).setSubject(Endpoint.LOOPBACK).build());
  }

  private HttpResponse<String> send(String method, String path, String authorization) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .method(method, HttpRequest.BodyPublishers.noBody());
    if (!authorization.isEmpty()) {
      request.header("Authorization", authorization);
    }
    return HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
  }
}
