package io.weft.mr.master.commit;

import io.weft.mr.master.job.JobOutput.ReplacedException;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The removal of earlier masters' output, by one that cannot recover it. That is an abort of the
 * whole job, which would take a successor's output too if it came late. So its beginning and its
 * end are each claimed, and a successor goes on only if it finds both or neither.
 */
record EarlierOutputRemoval(CommitClaims claims, int master) {
  private static final Logger LOG = LoggerFactory.getLogger(EarlierOutputRemoval.class);
  private static final CommitClaim TO_CLEAR = new CommitClaim(CommitClaim.Purpose.CLEAR, "");

  static final CommitClaim INTERRUPTED =
      new CommitClaim(
          CommitClaim.Purpose.FAIL,
          "An ApplicationMaster was lost while it removed its predecessor's output, and could still"
              + " remove what a new one writes. Run the job again.");

  void perform(Committer committer) throws IOException, ReplacedException {
    claim("begun");
    try {
      committer.abortJob(false);
    } catch (Exception e) {
      // As on Hadoop. A committer commits only what the current master's tasks have committed.
      LOG.warn("Cannot remove the earlier ApplicationMasters' output", e);
    }
    claim("ended");
  }

  /** For a successor. Unless this returns false, that master will remove nothing more. */
  boolean forestall() throws IOException {
    return !takeOver("begun").equals(TO_CLEAR) || takeOver("ended").equals(TO_CLEAR);
  }

  private void claim(String step) throws IOException, ReplacedException {
    if (!claims.claim(master, "clearing-" + step, TO_CLEAR).equals(TO_CLEAR)) {
      throw new ReplacedException("A later ApplicationMaster has taken the job over.");
    }
  }

  private CommitClaim takeOver(String step) throws IOException {
    return claims.claim(master, "clearing-" + step, CommitClaim.TO_TAKE_OVER);
  }
}
