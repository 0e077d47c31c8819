package io.weft.mr.worker;

import io.grpc.stub.StreamObserver;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.NetworkThreads;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.WorkerBootstrap;
import io.weft.proto.mr.WorkerMessage;
import io.weft.proto.mr.WorkerServiceGrpc;
import io.weft.sdk.container.ContainerContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** A worker process's one stream to its master. When that ends, so does the worker. */
final class MasterLink implements AutoCloseable {
  /** How long the master has to acknowledge our last message by ending the stream. */
  private static final long FAREWELL_MS = 1000;

  private final CompletableFuture<Worker> worker = new CompletableFuture<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final WorkerBootstrap bootstrap;
  private final RpcChannel channel;
  private final StreamObserver<WorkerMessage> toMaster;

  MasterLink(ContainerContext container) {
    bootstrap = container.secret(WorkerLaunch.BOOTSTRAP_SECRET, WorkerBootstrap.parser());
    // The master runs as the job's user, or else as its node's account.
    List<String> accounts = new ArrayList<>(container.trust().accounts());
    accounts.add(container.user());
    channel =
        new RpcChannel(
            Endpoint.parse(bootstrap.getMasterAddress()),
            Trust.pinned(bootstrap.getMasterFingerprint()).withAccounts(accounts));
    toMaster =
        WorkerServiceGrpc.newStub(channel.as(new Token(bootstrap.getToken())))
            .work(new FromMaster());
  }

  byte[] shuffleSecret() {
    return bootstrap.getShuffleSecret().toByteArray();
  }

  void deliverTo(Worker started) {
    worker.complete(started);
  }

  /** For one thread at a time. */
  void send(WorkerMessage message) {
    toMaster.onNext(message);
  }

  /** Also stops the network threads, for which an exiting JVM would wait a third of a second. */
  @Override
  public void close() {
    toMaster.onCompleted();
    ended.completeOnTimeout(false, FAREWELL_MS, TimeUnit.MILLISECONDS).join();
    channel.close();
    NetworkThreads.threads()
        .shutdownGracefully(0, FAREWELL_MS, TimeUnit.MILLISECONDS)
        .awaitUninterruptibly(FAREWELL_MS);
  }

  private final class FromMaster implements StreamObserver<MasterMessage> {
    /** Keeps the order of what arrives before the worker exists. */
    private CompletableFuture<Worker> last = worker;

    @Override
    public void onNext(MasterMessage message) {
      inOrder(started -> started.deliver(message));
    }

    @Override
    public void onError(Throwable failure) {
      LoggerFactory.getLogger(MasterLink.class)
          .info("The ApplicationMaster is gone: {}", RpcErrors.fromWire(failure).getMessage());
      onCompleted();
    }

    @Override
    public void onCompleted() {
      ended.complete(true);
      inOrder(Worker::close);
    }

    private void inOrder(Consumer<Worker> step) {
      last = last.whenComplete((started, unused) -> step.accept(started));
    }
  }
}
