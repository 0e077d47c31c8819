package io.weft.mr.master.commit;

import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JournalRecord.JobEnded;

/**
 * Says what is to become of one master's output. Each master has one, made once: by that master as
 * it commits or aborts, or by its successor as it takes over.
 *
 * @param text why the job fails or is killed, or else the {@link CommitFiles}
 */
public record CommitClaim(Purpose purpose, String text) {
  static final CommitClaim TO_COMMIT = new CommitClaim(Purpose.COMMIT, "");
  static final CommitClaim TO_TAKE_OVER = new CommitClaim(Purpose.TAKE_OVER, "");
  static final CommitClaim TO_CLEAR = new CommitClaim(Purpose.CLEAR, "");

  public enum Purpose {
    COMMIT,
    FAIL,
    KILL,
    TAKE_OVER,
    /** See {@link CommitClaims#CLEARING_BEGUN}. */
    CLEAR
  }

  static CommitClaim toAbort(JobEnded result) {
    return new CommitClaim(
        result.getState() == JobState.JOB_KILLED ? Purpose.KILL : Purpose.FAIL,
        result.getDiagnostics());
  }
}
