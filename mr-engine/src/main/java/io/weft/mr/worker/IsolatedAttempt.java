package io.weft.mr.worker;

import io.weft.mr.job.LocalJob;
import io.weft.mr.reuse.JobClasses;
import io.weft.mr.task.TaskAttempt;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.AttemptEnded.Outcome;
import io.weft.proto.mr.RunAttempt;
import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.ipc.CallerContext;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An attempt with what it would have to itself in a JVM of its own: the job's classes, a thread,
 * cached file systems, the JVM's settings, the working folder and its processes.
 */
final class IsolatedAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(IsolatedAttempt.class);

  private final RunAttempt.Jvm jvm;
  private final ClassLoader classes;
  private final UserGroupInformation user;
  private final TaskAttempt task;
  private final WorkingFolder folder;
  private final JvmSettings settings = new JvmSettings();
  private final TaskThreads threads = new TaskThreads();
  private final TaskProcesses processes = new TaskProcesses();
  private final StderrTail stderr = new StderrTail(System.err);

  private final HazardListener hazards = new HazardListener();
  private @Nullable Thread thread;
  private boolean killed;
  private volatile boolean succeeded;
  private volatile @Nullable Throwable failure;
  private volatile String reuseHazard = "";

  IsolatedAttempt(TaskAttempt.Host host, JobClasses jobClasses, RunAttempt order)
      throws IOException {
    this.jvm = order.getJvm();
    LocalJob job = host.job();
    this.classes = hasOwnJvm() ? job.classLoader() : jobClasses.newTaskLoader(hazards::tell);
    this.user = job.newSubmitter();
    this.task =
        new TaskAttempt(
            host, order, hasOwnJvm() ? job.parseConfiguration() : job.newConfiguration(classes));
    this.folder = new WorkingFolder(job.folder());
  }

  TaskAttempt task() {
    return task;
  }

  ClassLoader classes() {
    return classes;
  }

  /** Says when the attempt is ready to {@link #end}, perhaps more than once. */
  void start(Runnable whenOver) {
    System.setErr(stderr);
    if (jvm == RunAttempt.Jvm.SHARED_IF_SAFE) {
      hazards.target = reason -> restartInOwnJvm(reason, whenOver);
    }
    PrivilegedAction<Boolean> action = this::run;
    thread =
        threads.start(
            classes,
            () -> {
              succeeded = user.doAs(action);
              whenOver.run();
            },
            error -> {
              // As on Hadoop. Work that the thread had taken on would be missing from the output.
              if (!task.decideCommit(false)) {
                failWith(error);
                whenOver.run();
              }
            });
  }

  /** Whatever the attempt does afterwards, it counts as killed. Streaming swallows interrupts. */
  void kill() {
    killed = true;
    if (thread != null) {
      Throwable place = new Throwable("It had got this far");
      place.setStackTrace(thread.getStackTrace());
      LOG.info("Killing {}", task.id(), place);
    }
    stop();
  }

  Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  /** The first failure stands. */
  synchronized void failWith(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  /**
   * Undoes what the attempt did to the JVM, and gives a reason to retire if that cannot be done.
   */
  AttemptEnded.Builder end() {
    Throwable cause = killed ? null : failure;
    if (cause != null && thread != null) {
      stop();
      TaskThreads.awaitBriefly(thread);
    }
    // This also lets a script's last words arrive.
    List<String> leaked = threads.awaitOthers();
    hazards.target = reason -> {};
    if (!hasOwnJvm()) {
      settings.restore();
    }
    AttemptEnded.Builder ended =
        AttemptEnded.newBuilder()
            .setLast(task.report())
            .setOutputAborted(task.hasAbortedOutput())
            .setReuseHazard(reuseHazard);
    if (cause instanceof NeedsOwnJvmError) {
      return ended.setOutcome(Outcome.KILLED).setRetirement(reuseHazard);
    }
    if (cause != null) {
      return ended
          .setOutcome(Outcome.FAILED)
          .setFailure(
              TaskFailures.describe(cause, stderr.lines()).setInputSplit(task.describeSplit()))
          .setRetirement("a task failed");
    }
    if (killed || !succeeded) {
      return ended.setOutcome(Outcome.KILLED).setRetirement("a task was killed");
    }
    cleanUp(leaked).ifPresent(ended::setRetirement);
    return ended.setOutcome(Outcome.SUCCEEDED);
  }

  private boolean hasOwnJvm() {
    return jvm == RunAttempt.Jvm.OWN;
  }

  /** One that is committing cannot stop, so it loads the class after all. */
  private void restartInOwnJvm(String reason, Runnable whenOver) {
    reuseHazard = reason;
    if (!task.decideCommit(false)) {
      NeedsOwnJvmError stop = new NeedsOwnJvmError(reason);
      failWith(stop);
      whenOver.run();
      throw stop;
    }
  }

  private Optional<String> cleanUp(List<String> leakedThreads) {
    if (hasOwnJvm()) {
      return Optional.of("its task had the JVM to itself");
    }
    processes.killIfAny();
    if (!reuseHazard.isEmpty()) {
      return Optional.of(reuseHazard);
    }
    if (!leakedThreads.isEmpty()) {
      return Optional.of("a task left threads running: " + leakedThreads);
    }
    ClassLeakMonitor.removeFromHadoopCaches(classes);
    return folder.restore();
  }

  private boolean run() {
    try {
      CallerContext.setCurrent(new CallerContext.Builder("mr_" + task.id()).build());
      boolean committed = task.run();
      // Otherwise they stay open for the task's shutdown hooks, and Hadoop's own closes them.
      if (!hasOwnJvm()) {
        closeFileSystems();
      }
      return committed;
    } catch (Throwable thrown) {
      failWith(thrown);
      if (!(failure instanceof NeedsOwnJvmError)) {
        LOG.error("{} failed", task.id(), thrown);
      }
      return false;
    }
  }

  /** The output may be committed by now, so this cannot fail the attempt. */
  private void closeFileSystems() {
    try {
      FileSystem.closeAllForUGI(user);
    } catch (IOException e) {
      LOG.warn("Cannot close the file systems of {}", task.id(), e);
    }
  }

  private void stop() {
    processes.kill();
    if (thread != null) {
      thread.interrupt();
    }
  }

  /** Lets go of the attempt at its end, since its classes may outlive it. */
  private static final class HazardListener {
    volatile Consumer<String> target = reason -> {};

    void tell(String reason) {
      target.accept(reason);
    }
  }

  /** Not a {@link LinkageError}, which code that looks for an optional class would catch. */
  private static final class NeedsOwnJvmError extends Error {
    NeedsOwnJvmError(String reason) {
      super("The task starts again in a JVM of its own, because " + reason);
    }
  }
}
