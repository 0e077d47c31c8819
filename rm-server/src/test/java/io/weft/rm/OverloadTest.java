package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.io.Closer;
import com.google.common.net.InetAddresses;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.weft.common.authority.CallerLimitKeys;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.testing.SiteFiles;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.ListNodesRequest;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeReport;
import io.weft.proto.Role;
import io.weft.proto.Submission;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One client goes past each limit and is refused, while another is served and a node is heard. */
class OverloadTest {
  private static final int OPEN_CALLS = 100;
  private static final int CONNECTIONS = 20;
  private static final GetClusterRequest GET_CLUSTER = GetClusterRequest.getDefaultInstance();

  @TempDir static Path folder;
  private static TestResourceManager daemon;
  private static StreamPeer<NodeMessage, NodeOrder> node;
  private static long heartbeats = 20;

  @BeforeAll
  static void start() throws IOException {
    daemon = new TestResourceManager(folder);
    SiteFiles.write(
        folder.resolve("weft-site.xml"),
        CallerLimitKeys.REQUESTS_PER_SECOND.name() + "=100",
        CallerLimitKeys.OPEN_CALLS_PER_USER.name() + "=" + OPEN_CALLS,
        CallerLimitKeys.CONNECTIONS_PER_ADDRESS.name() + "=" + CONNECTIONS);
    daemon.start();
    node = daemon.attach(daemon.home.credentials().nodeToken(), List.of());
  }

  @AfterAll
  static void stop() {
    daemon.close();
  }

  @Test
  void tooManyRequests() throws InterruptedException {
    AtomicBoolean flooding = new AtomicBoolean(true);
    CompletableFuture<WeftException> refusal = new CompletableFuture<>();
    var flooder = daemon.client("flooder");
    Thread flood =
        new Thread(
            () -> {
              while (flooding.get()) {
                Optional.ofNullable(catchThrowable(() -> flooder.getCluster(GET_CLUSTER)))
                    .map(RpcErrors::fromWire)
                    .ifPresent(refusal::complete);
              }
            });
    flood.start();
    try {
      assertOverloaded(refusal.join(), CallerLimitKeys.REQUESTS_PER_SECOND.name());
      assertOthersAreServed();
    } finally {
      flooding.set(false);
      flood.join();
    }
  }

  @Test
  void tooManyOpenCalls() throws Exception {
    ApplicationIdProto id = daemon.submit("hoarder", "").getId();
    var hoarder = daemon.client("hoarder");
    try (Context.CancellableContext watches = Context.current().withCancellation()) {
      for (int each = 0; each < OPEN_CALLS; each++) {
        watches.call(() -> hoarder.watchApplication(id).next());
      }
      assertOverloaded(
          RpcErrors.fromWire(catchThrowable(() -> hoarder.getCluster(GET_CLUSTER))),
          CallerLimitKeys.OPEN_CALLS_PER_USER.name());
      assertOthersAreServed();
    }
    await().ignoreExceptions().untilAsserted(() -> hoarder.getCluster(GET_CLUSTER));
  }

  @Test
  void tooLargeARequest() {
    Submission huge = Submission.newBuilder().setName("n".repeat(20 << 20)).build();

    WeftException refusal =
        RpcErrors.fromWire(catchThrowable(() -> daemon.client("giant").submitApplication(huge)));

    assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_REQUEST);
    assertThat(refusal).hasMessageContaining("over the limit of 2 MiB");
    assertOthersAreServed();
  }

  @Test
  void tooManyBytesUnderWay() {
    Channel channel = daemon.as(daemon.token(Role.USER, "dribbler"));
    Submission large = Submission.newBuilder().setName("n".repeat(2_000_000)).build();
    List<ClientCall<Submission, ApplicationReport>> unfinished = new ArrayList<>();
    CompletableFuture<Status> refusal = new CompletableFuture<>();
    for (int each = 0; each < 40; each++) {
      var call =
          channel.newCall(
              ClientServiceGrpc.getSubmitApplicationMethod().toBuilder()
                  // So that the client sends the request without ending it.
                  .setType(MethodType.BIDI_STREAMING)
                  .build(),
              CallOptions.DEFAULT);
      call.start(
          new ClientCall.Listener<>() {
            @Override
            public void onClose(Status status, Metadata trailers) {
              refusal.complete(status);
            }
          },
          new Metadata());
      call.sendMessage(large);
      unfinished.add(call);
    }

    assertThat(refusal.join().getDescription()).contains("dribbler has over 64 MiB");
    assertOthersAreServed();
    unfinished.forEach(call -> call.cancel("done", null));
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> daemon.client("dribbler").submitApplication(large))
                    .hasMessageContaining("768 KiB"));
  }

  @Test
  void tooManyConnections() throws IOException {
    try (Closer held = Closer.create()) {
      for (int each = 0; each < CONNECTIONS; each++) {
        assertThat(isGreeted(held.register(connectFromElsewhere()))).isTrue();
      }
      assertThat(isGreeted(held.register(connectFromElsewhere()))).isFalse();
      assertOthersAreServed();
    }
    await()
        .until(
            () -> {
              try (Socket again = connectFromElsewhere()) {
                return isGreeted(again);
              }
            });
  }

  private static Socket connectFromElsewhere() throws IOException {
    return new Socket(
        Endpoint.LOOPBACK, daemon.endpoint().port(), InetAddresses.forString("127.0.0.2"), 0);
  }

  /** An HTTP/2 server speaks first. */
  private static boolean isGreeted(Socket socket) throws IOException {
    return socket.getInputStream().read() >= 0;
  }

  private static void assertOthersAreServed() {
    String news = "heartbeat " + ++heartbeats;
    node.send(
        NodeMessage.newBuilder()
            .setSequence(heartbeats)
            .setHeartbeat(NodeHeartbeat.newBuilder().setHealthProblem(news))
            .build());
    assertThat(daemon.submit("ada", "").getState()).isEqualTo(ApplicationState.ACCEPTED);
    await()
        .untilAsserted(
            () ->
                assertThat(
                        daemon
                            .client("ada")
                            .listNodes(ListNodesRequest.getDefaultInstance())
                            .getNodesList())
                    .extracting(NodeReport::getHealthReport)
                    .containsExactly(news));
  }

  private static void assertOverloaded(WeftException refusal, String key) {
    assertThat(refusal.code()).isEqualTo(ErrorCode.OVERLOADED);
    assertThat(refusal).hasMessageContaining(key);
  }

  private static ConditionFactory await() {
    return Awaitility.await().pollDelay(Duration.ZERO).atMost(Duration.ofMinutes(1));
  }
}
