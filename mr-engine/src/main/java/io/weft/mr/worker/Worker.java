package io.weft.mr.worker;

import com.google.protobuf.ByteString;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.loop.ThreadFailures;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.job.LocalJob;
import io.weft.mr.records.AesCtrCipher;
import io.weft.mr.reuse.JobClasses;
import io.weft.mr.shuffle.ShuffleSecret;
import io.weft.mr.task.TaskAttempt;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.Ready;
import io.weft.proto.mr.RunAttempt;
import io.weft.proto.mr.TaskAttemptIdProto;
import io.weft.proto.mr.WorkerMessage;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs attempts one after another, and speaks the protocol of {@code task_am.proto} without knowing
 * what carries it. A JVM has one at most. One thread owns its state, and runs none of the job's
 * code.
 */
public final class Worker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final long REPORT_INTERVAL_MS = 500;

  /** How long a killed attempt has to clean up after itself before it is left behind. */
  private static final long KILL_GRACE_MS = 250;

  private interface Step {
    void run() throws IOException;
  }

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("worker"));
  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private final Consumer<WorkerMessage> master;
  private final JobClasses jobClasses;
  private final ClassLeakMonitor pinnedClasses = new ClassLeakMonitor();
  private final TaskGarbage garbage = new TaskGarbage();
  private TaskAttempt.Host host;
  private @Nullable IsolatedAttempt current;

  /** The attempt whose end the master is waiting to hear of. */
  private @Nullable TaskAttemptIdProto unanswered;

  private long received;
  private long sent;

  private Worker(LocalJob job, byte[] shuffleSecret, Consumer<WorkerMessage> master) {
    this.master = master;
    this.jobClasses = new JobClasses(job.classLoader(), job.ownEntries());
    this.host =
        new TaskAttempt.Host(
            job,
            new ShuffleSecret(ByteString.copyFrom(shuffleSecret)),
            Optional.empty(),
            message -> execute(() -> send(message)));
  }

  /**
   * Sends {@code Ready}.
   *
   * @param master is called from the worker's thread, and must not block
   */
  public static Worker start(LocalJob job, byte[] shuffleSecret, Consumer<WorkerMessage> master) {
    Worker worker = new Worker(job, shuffleSecret, master);
    worker.execute(
        () -> worker.send(WorkerMessage.newBuilder().setReady(Ready.getDefaultInstance())));
    return worker;
  }

  /** Never blocks. */
  public void deliver(MasterMessage message) {
    execute(() -> handle(message));
  }

  /** Completes once it has retired, been told to exit, or been closed. */
  CompletableFuture<Void> finished() {
    return finished;
  }

  /** Fails the attempt that is running, if any, because its code is ending the process. */
  void exitCalled(Throwable caller) {
    execute(
        () -> {
          if (current != null) {
            current.failWith(caller);
            end(current);
          }
        });
  }

  /** Interrupts any attempt, and sends nothing more. */
  @Override
  public void close() {
    execute(this::finish);
  }

  private void handle(MasterMessage message) throws IOException {
    if (message.getSequence() != ++received) {
      throw new IllegalStateException(
          "Message " + message.getSequence() + " came in the place of " + received);
    }
    switch (message.getBodyCase()) {
      case ENCRYPT_WITH ->
          host = host.encryptingWith(AesCtrCipher.keyOf(message.getEncryptWith().toByteArray()));
      case RUN -> begin(message.getRun());
      case MAP_OUTPUTS ->
          running(message.getMapOutputs().getReducer())
              .ifPresent(run -> run.task().mapOutputsChanged(message.getMapOutputs()));
      case COMMIT ->
          running(message.getCommit().getAttempt())
              .ifPresent(run -> run.task().decideCommit(message.getCommit().getGranted()));
      case KILL -> running(message.getKill()).ifPresent(this::kill);
      case EXIT -> finish();
      case BODY_NOT_SET -> throw new IllegalStateException("The master is of a newer version.");
    }
  }

  private Optional<IsolatedAttempt> running(TaskAttemptIdProto attempt) {
    return Optional.ofNullable(current)
        .filter(run -> run.task().id().equals(TaskAttemptId.from(attempt)));
  }

  private void begin(RunAttempt order) throws IOException {
    if (current != null) {
      throw new IllegalStateException("Given another attempt while running " + current.task().id());
    }
    unanswered = order.getAttempt();
    IsolatedAttempt run = new IsolatedAttempt(host, jobClasses, order);
    current = run;
    announce(run.task().id());
    run.start(() -> execute(() -> end(run)));
    reportLater(run.task().id());
  }

  /** Not logged, since links lead to this line whatever the job's log level. */
  private static void announce(TaskAttemptId attempt) {
    String line =
        String.format(
            Locale.ROOT,
            "%tF %<tT.%<tL %s",
            LocalDateTime.now(ZoneId.systemDefault()),
            attempt.firstLogLine());
    System.out.println(line);
    System.err.println(line);
  }

  /** Holds the id alone, so that a pending report keeps no finished attempt's classes alive. */
  private void reportLater(TaskAttemptId id) {
    later(
        REPORT_INTERVAL_MS,
        () -> {
          if (current != null && current.task().id().equals(id)) {
            AttemptProgress progress = current.task().report();
            send(WorkerMessage.newBuilder().setProgress(progress));
            reportLater(id);
          }
        });
  }

  /** One that may already commit is waited for, since the next must not commit beside it. */
  private void kill(IsolatedAttempt run) {
    if (!run.task().decideCommit(false)) {
      run.kill();
      later(KILL_GRACE_MS, () -> end(run));
    }
  }

  private void end(IsolatedAttempt run) {
    if (current != run) {
      return;
    }
    current = null;
    AttemptEnded.Builder ended = run.end();
    if (ended.getRetirement().isEmpty() && pinnedClasses.areTooManyWith(run.classes())) {
      ended.setRetirement("the classes or static data of earlier tasks cannot be freed");
    }
    unanswered = null;
    send(WorkerMessage.newBuilder().setEnded(ended));
    if (!ended.getRetirement().isEmpty()) {
      // With a full heap the message may never leave, so the exit code says the same.
      run.failure()
          .filter(ThreadFailures::isOutOfMemory)
          .ifPresent(finished::completeExceptionally);
      LOG.info("Taking no further task: {}", ended.getRetirement());
      finish();
    } else {
      garbage.collectIfMuch();
    }
  }

  /** For a fault on this thread, as when an attempt has taken the whole heap. */
  private void giveUp(Throwable fault) {
    try {
      LOG.error("The worker cannot go on", fault);
      if (unanswered != null) {
        send(
            WorkerMessage.newBuilder()
                .setEnded(
                    AttemptEnded.newBuilder()
                        .setOutcome(AttemptEnded.Outcome.FAILED)
                        .setLast(AttemptProgress.newBuilder().setAttempt(unanswered))
                        .setFailure(TaskFailures.describe(fault, List.of()))
                        .setRetirement("it has failed")));
      }
    } finally {
      finished.completeExceptionally(fault);
      finish();
    }
  }

  private void finish() {
    if (current != null) {
      current.task().decideCommit(false);
      current.kill();
      current = null;
    }
    finished.complete(null);
  }

  private void send(WorkerMessage.Builder message) {
    master.accept(message.setSequence(++sent).build());
  }

  private void execute(Step step) {
    later(0, step);
  }

  private void later(long delayMs, Step step) {
    Runnable guarded =
        () -> {
          try {
            if (!finished.isDone()) {
              step.run();
            }
          } catch (IOException | RuntimeException | Error fault) {
            giveUp(fault);
          }
        };
    var unused = thread.schedule(guarded, delayMs, TimeUnit.MILLISECONDS);
  }
}
