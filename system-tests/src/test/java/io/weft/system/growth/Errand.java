package io.weft.system.growth;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Channel;
import io.grpc.stub.StreamObserver;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationReport;
import io.weft.proto.Ask;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerServiceGrpc;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.Grant;
import io.weft.proto.LaunchSpec;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.StartContainerRequest;
import io.weft.proto.Submission;
import io.weft.sdk.client.WeftClient;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;

/** A whole application that runs one command, at a fraction of the cost of starting a JVM. */
record Errand(ClusterAccess access, WeftClient client, LaunchSpec command) {
  private static final Resources CONTAINER = Resources.of(256, 1);

  /** The application fails, since the command never registers. */
  void runAsMaster() {
    ApplicationId id =
        submit(
            Submission.newBuilder()
                .setMaxAttempts(1)
                .setMasterResources(CONTAINER.toProto())
                .setMaster(command));
    assertThat(client.awaitEnd(id).getFinalStatus()).isEqualTo(FinalStatus.FINAL_FAILED);
  }

  /** This thread is its unmanaged master. The SDK's would keep its connections until it exits. */
  void runAsWorker() {
    ApplicationId id = submit(Submission.newBuilder().setUnmanaged(true));
    ApplicationReport report = client.watch(id, ApplicationReport::hasUnmanagedToken);
    try (RpcChannel connection = access.channelTo(access.resourceManagers().get(0))) {
      Channel channel = connection.as(new Token(report.getUnmanagedToken()));
      var calls = MasterServiceGrpc.newBlockingStub(channel);
      calls.register(RegisterMasterRequest.getDefaultInstance());
      ContainerExit exit = negotiate(channel);
      assertThat(exit.getReason()).as("%s", exit).isEqualTo(ExitReason.EXITED);
      assertThat(exit.getExitCode()).as("%s", exit).isZero();

      calls.finish(FinishMasterRequest.newBuilder().setStatus(FinalStatus.FINAL_SUCCEEDED).build());
    }
    assertThat(client.awaitEnd(id).getFinalStatus()).isEqualTo(FinalStatus.FINAL_SUCCEEDED);
  }

  private ApplicationId submit(Submission.Builder submission) {
    submission.setId(client.newApplication().getId()).setName("errand");
    return ApplicationId.from(client.submit(submission.build()).getId());
  }

  private ContainerExit negotiate(Channel resourceManager) {
    Responses responses = new Responses(new LinkedBlockingQueue<>());
    MasterServiceGrpc.newStub(resourceManager)
        .negotiate(responses)
        .onNext(
            AllocateRequest.newBuilder()
                .setSequence(1)
                .addAsks(Ask.newBuilder().setResources(CONTAINER.toProto()).setCount(1))
                .build());
    launch(responses.await(response -> response.getGrantsCount() > 0).getGrants(0));
    return responses.await(response -> response.getExitsCount() > 0).getExits(0);
  }

  private void launch(Grant grant) {
    try (RpcChannel node =
        new RpcChannel(NodeId.from(grant.getNode().getId()).endpoint(), Trust.NONE)) {

      ContainerServiceGrpc.newBlockingStub(node.as(new Token(grant.getNodeToken())))
          .startContainer(
              StartContainerRequest.newBuilder()
                  .setGrant(grant.getSigned())
                  .setSpec(command)
                  .build());
    }
  }

  /** Each is a response, or the reason that the stream has ended. */
  private record Responses(BlockingQueue<Object> queue)
      implements StreamObserver<AllocateResponse> {
    AllocateResponse await(Predicate<AllocateResponse> wanted) {
      while (true) {
        Object next = Uninterruptibles.takeUninterruptibly(queue);
        if (!(next instanceof AllocateResponse response)) {
          throw new AssertionError(next);
        }
        if (wanted.test(response)) {
          return response;
        }
      }
    }

    @Override
    public void onNext(AllocateResponse response) {
      queue.add(response);
    }

    @Override
    public void onError(Throwable failure) {
      queue.add(failure);
    }

    @Override
    public void onCompleted() {
      queue.add("The ResourceManager ended the stream.");
    }
  }
}
