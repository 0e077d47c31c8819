package io.weft.mr.master.commit;

import io.weft.mr.ids.TaskAttemptId;

/** The master's side of a job's output committer. Every call may block, and may throw anything. */
public interface Committer {
  /** Returns a folder that every task must be able to see, or an empty string. */
  String setUpJob() throws Exception;

  boolean canRecoverTasks() throws Exception;

  /** Carries the output of a task that the previous master committed over to this one. */
  void recoverTask(TaskAttemptId attempt) throws Exception;

  void abortTask(TaskAttemptId attempt) throws Exception;

  boolean isCommitRepeatable() throws Exception;

  void commitJob() throws Exception;

  void abortJob(boolean killed) throws Exception;
}
