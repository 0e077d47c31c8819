package io.weft.mr.worker;

import io.grpc.stub.StreamObserver;
import io.weft.common.ids.Endpoint;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.loop.ThreadFailures;
import io.weft.common.rpc.NetworkThreads;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.mr.job.LocalJob;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.WorkerBootstrap;
import io.weft.proto.mr.WorkerMessage;
import io.weft.proto.mr.WorkerServiceGrpc;
import io.weft.sdk.container.ContainerContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * A container's process that runs task attempts for its ApplicationMaster. It has one stream to
 * that master, and ends when the stream does.
 */
public final class WorkerProcess {
  /** How long the master has to acknowledge our last message by ending the stream. */
  private static final long CLOSE_TIMEOUT_MS = 1000;

  private final CompletableFuture<Worker> worker = new CompletableFuture<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final WorkerBootstrap bootstrap;
  private final RpcChannel channel;
  private final StreamObserver<WorkerMessage> toMaster;

  private WorkerProcess(ContainerContext container) {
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

  public static void main(String[] arguments) throws IOException {
    ThreadFailures.haltOnAny();
    Thread.currentThread().setUncaughtExceptionHandler(ThreadFailures::handle);
    // gRPC and Hadoop are each slow to start, and need nothing of each other.
    CompletableFuture<WorkerProcess> connecting =
        CompletableFuture.supplyAsync(
            () -> new WorkerProcess(ContainerContext.current()),
            work -> DaemonThreads.named("connect").newThread(work).start());
    LocalJob job = LocalJob.load();
    connecting.join().run(job);
  }

  private void run(LocalJob job) {
    Worker started =
        Worker.start(job, bootstrap.getShuffleSecret().toByteArray(), toMaster::onNext);
    worker.complete(started);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(started), "weft exit"));
    System.exit(
        started
            .finished()
            .handle((nothing, fault) -> fault == null ? 0 : ThreadFailures.exitCodeFor(fault))
            .join());
  }

  private void shutDown(Worker started) {
    if (!started.finished().isDone()) {
      exitCall().ifPresent(started::exitCalled);
      started.close();
      started.finished().exceptionally(fault -> null).join();
    }
    toMaster.onCompleted();
    ended.completeOnTimeout(false, CLOSE_TIMEOUT_MS, TimeUnit.MILLISECONDS).join();
    channel.close();
    // An exiting JVM would wait a third of a second for these.
    NetworkThreads.threads()
        .shutdownGracefully(0, CLOSE_TIMEOUT_MS, TimeUnit.MILLISECONDS)
        .awaitUninterruptibly(CLOSE_TIMEOUT_MS);
  }

  /** Where {@code System.exit} was called, unless a signal is what ends the process. */
  private static Optional<Throwable> exitCall() {
    return Thread.getAllStackTraces().values().stream()
        .filter(frames -> Arrays.stream(frames).anyMatch(WorkerProcess::isExit))
        .findFirst()
        .map(
            frames -> {
              Throwable call = new IllegalStateException("The task called System.exit.");
              call.setStackTrace(
                  Arrays.stream(frames)
                      .dropWhile(frame -> !isExit(frame))
                      .toArray(StackTraceElement[]::new));
              return call;
            });
  }

  private static boolean isExit(StackTraceElement frame) {
    return frame.getClassName().equals(Runtime.class.getName())
        && frame.getMethodName().equals("exit");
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
      LoggerFactory.getLogger(WorkerProcess.class)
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
