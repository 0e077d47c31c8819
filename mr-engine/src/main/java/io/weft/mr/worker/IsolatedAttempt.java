package io.weft.mr.worker;

import io.weft.mr.task.TaskAttempt;
import io.weft.mr.task.TaskHost;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.AttemptEnded.Outcome;
import io.weft.proto.mr.RunAttempt;
import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An attempt with what it would have to itself in a JVM of its own: the job's classes, a thread,
 * cached file systems, the JVM's settings and the working folder.
 */
final class IsolatedAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(IsolatedAttempt.class);

  private final ClassLoader classes;
  private final UserGroupInformation user;
  private final TaskAttempt task;
  private final boolean mayReuse;
  private final WorkingFolder folder;
  private final JvmSettings settings = new JvmSettings();
  private final TaskThreads threads = new TaskThreads();
  private final StderrTail stderr = new StderrTail(System.err);
  private @Nullable Thread thread;
  private boolean killed;
  private volatile boolean succeeded;
  private volatile @Nullable Throwable failure;

  IsolatedAttempt(TaskHost host, RunAttempt order) throws IOException {
    this.classes = host.job().newClassLoader();
    JobConf job = host.job().newConfiguration(classes);
    this.user = host.job().newSubmitter();
    this.task = new TaskAttempt(host, order, job);
    this.mayReuse = job.getBoolean(WorkerKeys.REUSE.name(), WorkerKeys.REUSE.defaultValue());
    this.folder = new WorkingFolder(host.job().folder());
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
    settings.restore();
    AttemptEnded.Builder ended = AttemptEnded.newBuilder().setLast(task.report());
    if (cause != null) {
      return ended
          .setOutcome(Outcome.FAILED)
          .setFailure(
              TaskFailures.describe(cause, stderr.text()).setInputSplit(task.describeSplit()))
          .setRetirement("a task failed");
    }
    if (killed || !succeeded) {
      return ended.setOutcome(Outcome.KILLED).setRetirement("a task was killed");
    }
    cleanUp(leaked).ifPresent(ended::setRetirement);
    return ended.setOutcome(Outcome.SUCCEEDED);
  }

  private Optional<String> cleanUp(List<String> leakedThreads) {
    if (!mayReuse) {
      return Optional.of(WorkerKeys.REUSE.name() + " is false");
    }
    if (!leakedThreads.isEmpty()) {
      return Optional.of("a task left threads running: " + leakedThreads);
    }
    HadoopCaches.forget(classes);
    return folder.restore();
  }

  private boolean run() {
    try {
      boolean committed = task.run();
      closeFileSystems();
      return committed;
    } catch (Throwable thrown) {
      failWith(thrown);
      LOG.error("{} failed", task.id(), thrown);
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
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    if (thread != null) {
      thread.interrupt();
    }
  }
}
