package io.weft.common.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Rules;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.testing.OtherAccountsListener;
import io.weft.common.tls.Trust;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ClusterReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RpcServerTest {
  /** Prints its port, and then how many bytes each connection begins with. */
  private final SigningKey key = SigningKey.generate();

  private final RpcServer server =
      RpcServer.on(Binding.loopback(Endpoint.ANY_LOOPBACK_PORT))
          .serve(
              new WhoAmI(),
              TokenVerifier.signedBy(key),
              Rules.DENY_ALL.reads(Rule.USERS, "GetCluster"))
          .start();
  private final RpcChannel channel = new RpcChannel(server.endpoint(), Trust.NONE);

  private static final class WhoAmI extends ClientServiceGrpc.ClientServiceImplBase {
    @Override
    public void getCluster(GetClusterRequest request, StreamObserver<ClusterReport> answer) {
      String user = GrpcFutures.caller().token().getSubject();
      GrpcFutures.reply(
          answer,
          () -> {
            if (user.equals("verbose")) {
              throw new WeftException(ErrorCode.QUEUE_NOT_FOUND, "\u4e16".repeat(100_000));
            }
            return CompletableFuture.completedFuture(
                ClusterReport.newBuilder().setUser(user).build());
          });
    }
  }

  @AfterEach
  void stop() {
    channel.close();
    server.close();
  }

  @Test
  void theServiceLearnsWhoCalls() {
    assertThat(ask(channel.as(token(key, Role.USER, "analyst"))).getUser()).isEqualTo("analyst");
  }

  @Test
  void refusesACallWithNoToken() {
    ManagedChannel bare =
        NettyChannelBuilder.forAddress(Endpoint.LOOPBACK, server.endpoint().port())
            .usePlaintext()
            .build();
    try {
      assertThat(failure(bare).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
    } finally {
      bare.shutdownNow();
    }
  }

  @Test
  void refusesAnotherClustersTokenAndTheWrongRole() {
    assertThat(failure(channel.as(token(SigningKey.generate(), Role.USER, "analyst"))).code())
        .isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(failure(channel.as(token(key, Role.NODE, "analyst"))).code())
        .isEqualTo(ErrorCode.ACCESS_DENIED);
  }

  @Test
  void anErrorKeepsItsCodeHoweverLongItsMessage() {
    assertThat(failure(channel.as(token(key, Role.USER, "verbose"))).code())
        .isEqualTo(ErrorCode.QUEUE_NOT_FOUND);
  }

  @Test
  void aPeerThatIsDownIsWorthRetrying() {
    server.close();

    assertThat(failure(channel.as(token(key, Role.USER, "analyst"))).isRetryable()).isTrue();
  }

  @Test
  void aPeerThatTakesTheConnectionAndSaysNothingIsGivenUp() throws IOException {
    try (ServerSocket frozen = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        RpcChannel impatient =
            new RpcChannel(
                new Endpoint(Endpoint.LOOPBACK, frozen.getLocalPort()),
                Trust.NONE,
                Duration.ofMillis(300))) {
      assertThat(failure(impatient.as(token(key, Role.USER, "analyst"))).isRetryable()).isTrue();
    }
  }

  @Test
  void anotherAccountsListenerIsSentNothingUnlessItIsTrusted() throws IOException {
    try (OtherAccountsListener other = new OtherAccountsListener()) {
      Endpoint taken = new Endpoint(Endpoint.LOOPBACK, other.port());
      Token token = token(key, Role.USER, "analyst");

      try (RpcChannel wary = new RpcChannel(taken, Trust.NONE.withAccounts(List.of("absent")))) {
        WeftException refusal = failure(wary.as(token));
        assertThat(refusal.isRetryable()).isTrue();
        assertThat(refusal).hasMessageContainingAll("uid ", ListenerCheck.KEY_NAME);
        assertThat(other.nextCallerSendsAnything()).isFalse();
      }
      try (RpcChannel trusting =
          new RpcChannel(taken, Trust.NONE.withAccounts(List.of(other.account())))) {
        assertThat(failure(trusting.as(token))).hasMessageNotContaining(ListenerCheck.KEY_NAME);
        assertThat(other.nextCallerSendsAnything()).isTrue();
      }
    }
  }

  @Test
  void listensOnLoopbackOnlyWithoutACertificate() {
    assertThatThrownBy(() -> RpcServer.on(Binding.loopback(new Endpoint("0.0.0.0", 0))))
        .hasMessageContaining("without a certificate");
  }

  @Test
  void aPortInUseIsNamed() {
    assertThatThrownBy(() -> RpcServer.on(Binding.loopback(server.endpoint())).start())
        .isInstanceOf(WeftException.class)
        .hasMessageContaining(server.endpoint().toString());
  }

  private static Token token(SigningKey signer, Role role, String subject) {
    return signer.issue(TokenIdentifier.newBuilder().setRole(role).setSubject(subject).build());
  }

  private static ClusterReport ask(Channel channel) {
    return ClientServiceGrpc.newBlockingStub(channel)
        .getCluster(GetClusterRequest.getDefaultInstance());
  }

  private static WeftException failure(Channel channel) {
    return RpcErrors.fromWire(catchThrowable(() -> ask(channel)));
  }
}
