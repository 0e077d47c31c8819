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

  /** Checks that the output may be committed, and changes nothing. */
  CommitFiles prepareCommit() throws Exception;

  void commitJob(CommitFiles files) throws Exception;

  /** Whether the commit does no more than move files, so that any master can finish it. */
  boolean canFinishCommit() throws Exception;

  void finishCommit(CommitFiles earlier) throws Exception;

  /** Returns false unless the commit was incomplete, and now can never be completed. */
  boolean undoCommit(CommitFiles files) throws Exception;

  void abortJob(boolean killed) throws Exception;
}
