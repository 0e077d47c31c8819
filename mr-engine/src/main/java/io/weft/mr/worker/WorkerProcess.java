package io.weft.mr.worker;

import io.weft.common.loop.DaemonThreads;
import io.weft.common.loop.ThreadFailures;
import io.weft.mr.job.LocalJob;
import io.weft.sdk.container.ContainerContext;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A container's process that runs task attempts for its ApplicationMaster. */
public final class WorkerProcess {
  private WorkerProcess() {}

  public static void main(String[] arguments) throws IOException {
    ThreadFailures.haltOnAny();
    // gRPC and Hadoop are each slow to start, and need nothing of each other.
    CompletableFuture<MasterLink> connecting =
        CompletableFuture.supplyAsync(
            () -> new MasterLink(ContainerContext.current()),
            work -> DaemonThreads.named("connect").newThread(work).start());
    LocalJob job = LocalJob.load();

    MasterLink link = connecting.join();
    Worker worker = Worker.start(job, link.shuffleSecret(), link::send);
    link.deliverTo(worker);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(worker, link), "weft exit"));
    System.exit(worker.finished().handle((nothing, fault) -> fault == null ? 0 : 1).join());
  }

  private static void shutDown(Worker worker, MasterLink link) {
    if (!worker.finished().isDone()) {
      exitCall().ifPresent(worker::exitCalled);
      worker.close();
      worker.finished().exceptionally(fault -> null).join();
    }
    link.close();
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
}
