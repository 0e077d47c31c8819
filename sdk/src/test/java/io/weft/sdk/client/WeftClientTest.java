package io.weft.sdk.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Rules;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcServer;
import io.weft.common.rpc.TokenVerifier;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.testing.OtherAccountsListener;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ClusterReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.LocateLogsRequest;
import io.weft.proto.LogChunk;
import io.weft.proto.LogLocations;
import io.weft.proto.LogServiceGrpc;
import io.weft.proto.MasterEndpoint;
import io.weft.proto.ReadLogRequest;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Against small servers over real gRPC, which fail in ways that are hard to time in a cluster. */
class WeftClientTest {
  private static final ApplicationId APPLICATION = new ApplicationId(1, 1);
  private static final SigningKey KEY = SigningKey.generate();
  private static final Token TOKEN =
      KEY.issue(TokenIdentifier.newBuilder().setRole(Role.USER).setSubject("ada").build());
  private static final Rules RULES =
      Rules.DENY_ALL.reads(
          Rule.USERS, "GetCluster", "WatchApplication", "KillApplication", "LocateLogs", "ReadLog");

  private final AtomicInteger watches = new AtomicInteger();
  private final RpcServer server =
      RpcServer.on(Binding.loopback(Endpoint.ANY_LOOPBACK_PORT))
          .serve(new FlakyResourceManager(), TokenVerifier.signedBy(KEY), RULES)
          .serve(new FlakyNode(), TokenVerifier.signedBy(KEY), RULES)
          .start();
  private final NodeId node = NodeId.parse(server.endpoint().toString());
  private final WeftClient client =
      WeftClient.connect(new ClusterAccess(List.of(server.endpoint()), TOKEN));
  private final LogName stdout =
      new LogName(node, ContainerId.of(APPLICATION.attempt(1), 1, 2), LogName.STDOUT);

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  @Test
  void aResourceManagerThatNeverAnsweredIsAnErrorThatNamesIt() {
    server.close();

    assertThatThrownBy(client::cluster)
        .isInstanceOf(WeftException.class)
        .hasMessageContaining("Cannot reach the ResourceManager at " + server.endpoint());
  }

  @Test
  void aWatchGoesOnAfterABreak() {
    List<ApplicationState> seen = new ArrayList<>();

    client.watch(APPLICATION, report -> !seen.add(report.getState()));

    assertThat(seen).containsExactly(ApplicationState.RUNNING, ApplicationState.FINISHED);
  }

  @Test
  void aRefusalIsNotRetried() {
    assertThatThrownBy(() -> client.kill(APPLICATION, ""))
        .isInstanceOfSatisfying(
            WeftException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NOT_SUPPORTED));
  }

  @Test
  void aLogGoesOnAfterABreakWithNoByteLostOrRepeated() {
    StringBuilder text = new StringBuilder();
    try (ApplicationLogs logs = client.logs(APPLICATION)) {
      logs.follow(stdout, 0, bytes -> text.append(bytes.toStringUtf8())).join();
    }

    assertThat(text).hasToString(FlakyNode.LOG);
  }

  @Test
  void aReadEndsAtItsLength() {
    StringBuilder text = new StringBuilder();
    try (ApplicationLogs logs = client.logs(APPLICATION)) {
      logs.read(stdout, 1, 6, bytes -> text.append(bytes.toStringUtf8())).join();
    }

    assertThat(text).hasToString("123456");
  }

  @Test
  void aMastersPortIsSentNothingOnceAnotherAccountHoldsIt() throws IOException {
    try (OtherAccountsListener other = new OtherAccountsListener()) {
      assertThat(isSentAnything(other, "ada", 0)).isFalse();
      assertThat(isSentAnything(other, other.account(), 0)).isTrue();
      assertThat(isSentAnything(other, "ada", other.userId())).isTrue();
    }
  }

  private static boolean isSentAnything(OtherAccountsListener at, String user, long mastersUserId)
      throws IOException {
    ApplicationReport report =
        ApplicationReport.newBuilder()
            .setAttempt(APPLICATION.attempt(1).toProto())
            .setUser(user)
            .setMaster(
                MasterEndpoint.newBuilder()
                    .setHost(Endpoint.LOOPBACK)
                    .setPort(at.port())
                    .setUserId(mastersUserId))
            .setMasterToken(TOKEN.signed())
            .build();
    try (MasterChannel master = MasterChannel.to(report)) {
      assertThatThrownBy(
              () ->
                  ClientServiceGrpc.newBlockingStub(master.channel())
                      .getCluster(GetClusterRequest.getDefaultInstance()))
          .hasMessageContaining("UNAVAILABLE");
    }
    return at.nextCallerSendsAnything();
  }

  private static <T> void answer(StreamObserver<T> observer, T value) {
    GrpcFutures.reply(observer, () -> CompletableFuture.completedFuture(value));
  }

  private final class FlakyResourceManager extends ClientServiceGrpc.ClientServiceImplBase {
    @Override
    public void getCluster(GetClusterRequest request, StreamObserver<ClusterReport> report) {
      answer(report, ClusterReport.getDefaultInstance());
    }

    @Override
    public void watchApplication(ApplicationIdProto id, StreamObserver<ApplicationReport> reports) {
      if (watches.incrementAndGet() == 1) {
        reports.onNext(ApplicationReport.newBuilder().setState(ApplicationState.RUNNING).build());
        reports.onError(Status.UNAVAILABLE.asException());
      } else {
        answer(reports, ApplicationReport.newBuilder().setState(ApplicationState.FINISHED).build());
      }
    }

    @Override
    public void locateLogs(LocateLogsRequest request, StreamObserver<LogLocations> locations) {
      LogLocations.Location.Builder here =
          LogLocations.Location.newBuilder().setNode(node.toProto()).setToken(TOKEN.signed());
      answer(locations, LogLocations.newBuilder().addLocations(here).build());
    }
  }

  /** Breaks after every four bytes. */
  private static final class FlakyNode extends LogServiceGrpc.LogServiceImplBase {
    static final String LOG = "0123456789";

    @Override
    public void readLog(ReadLogRequest request, StreamObserver<LogChunk> chunks) {
      int from = (int) request.getOffset();
      int to = Math.min(from + 4, LOG.length());
      ByteString data = ByteString.copyFromUtf8(LOG.substring(from, to));
      chunks.onNext(LogChunk.newBuilder().setOffset(from).setData(data).build());
      if (to == LOG.length()) {
        chunks.onCompleted();
      } else {
        chunks.onError(Status.UNAVAILABLE.asException());
      }
    }
  }
}
