package io.weft.mr.master.commit;

import java.io.IOException;

/** Where claims are kept, for all masters of a job to see. */
public interface CommitClaims {
  /** The step that lists the {@link CommitFiles}. */
  String FILES = "files";

  /** The abort that follows a failed commit, which a successor may be finishing instead. */
  String ABORT = "abort";

  /**
   * A master that cannot recover earlier output aborts the whole job, which would take a
   * successor's output too if it came late. So the beginning and the end of that are each claimed,
   * and a successor goes on only if it finds both or neither.
   */
  String CLEARING_BEGUN = "clearing-begun";

  String CLEARING_ENDED = "clearing-ended";

  /** Atomically makes this the claim of that name, and returns it, unless there is one. */
  CommitClaim claim(String name, CommitClaim wanted) throws IOException;

  /** The claim on that master's output. */
  default CommitClaim claim(int master, CommitClaim wanted) throws IOException {
    return claim("master-" + master, wanted);
  }

  /** The claim on one step of that master's. */
  default CommitClaim claim(int master, String step, CommitClaim wanted) throws IOException {
    return claim("master-" + master + "-" + step, wanted);
  }
}
