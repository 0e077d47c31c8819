package io.weft.nm.services;

import io.grpc.Channel;
import io.grpc.stub.StreamObserver;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ResourceManagerConnections;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.GrpcFutures;
import io.weft.nm.core.ResourceManagerConnector;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeServiceGrpc;
import java.util.function.Consumer;

/** Opens each stream to the ResourceManager that leads or, not knowing which, to the next. */
public final class GrpcResourceManagerConnector implements ResourceManagerConnector, AutoCloseable {
  private final ResourceManagerConnections resourceManagers;

  public GrpcResourceManagerConnector(ClusterAccess access) {
    this.resourceManagers = new ResourceManagerConnections(access);
  }

  @Override
  public Stream open(Consumer<NodeOrder> onOrder, Consumer<WeftException> onBreak) {
    resourceManagers.tryNext();
    Channel channel = resourceManagers.leader();
    Consumer<WeftException> onFailure =
        cause ->
            onBreak.accept(
                new WeftException(cause.code(), channel.authority() + ": " + cause.getMessage()));
    Runnable onEnd =
        () -> onFailure.accept(new WeftException(ErrorCode.UNAVAILABLE, "It closed the stream."));
    StreamObserver<NodeMessage> messages =
        NodeServiceGrpc.newStub(channel).attach(GrpcFutures.observer(onOrder, onFailure, onEnd));
    return new Stream() {
      @Override
      public void send(NodeMessage message) {
        messages.onNext(message);
      }

      @Override
      public void close() {
        messages.onCompleted();
      }
    };
  }

  /** For calls beside the stream. */
  public Channel leader() {
    return resourceManagers.leader();
  }

  @Override
  public void onNewTerm(Runnable listener) {
    resourceManagers.onNewTerm(listener);
  }

  @Override
  public void close() {
    resourceManagers.close();
  }
}
