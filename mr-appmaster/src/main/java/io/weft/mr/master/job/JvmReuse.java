package io.weft.mr.master.job;

import io.weft.mr.master.job.JobPlan.Reuse;

/** Whether the job's tasks still share JVMs. They stop once it turns out that they can tell. */
final class JvmReuse {
  private final JobLog log;
  private Reuse allowed;

  JvmReuse(Reuse planned, JobLog log) {
    this.allowed = planned;
    this.log = log;
  }

  Reuse allowed() {
    return allowed;
  }

  boolean isOn() {
    return allowed != Reuse.NOTHING;
  }

  /**
   * The verdict on an unsuccessful attempt. A task that failed in a shared JVM gets one of its own.
   * That failure does not count if an earlier task may have caused it, or if it would be the last.
   */
  Verdict judge(Attempt attempt, int maxAttempts) {
    Task task = attempt.task;
    Verdict verdict = attempt.verdict();
    if (verdict.kind() != Verdict.Kind.CRASHED) {
      return verdict;
    }
    if (attempt.hasOwnJvm) {
      task.failureInSharedJvm = null;
      return verdict;
    }
    task.needsOwnJvm = true;
    task.failureInSharedJvm = verdict.diagnostics().lines().findFirst().orElse("");
    return attempt.followsAnotherTask || task.failures + 1 >= maxAttempts
        ? Verdict.killed(
            "It failed in a shared JVM, so this attempt does not count. " + verdict.diagnostics())
        : verdict;
  }

  void succeeded(Attempt attempt) {
    Task task = attempt.task;
    if (attempt.hasOwnJvm && task.failureInSharedJvm != null) {
      stop(
          "%s failed in a shared JVM (%s) and then succeeded in a new one"
              .formatted(task.id, task.failureInSharedJvm));
    }
  }

  void stop(String reason) {
    if (isOn()) {
      allowed = Reuse.NOTHING;
      log.ownJvmsNeeded(reason);
    }
  }
}
