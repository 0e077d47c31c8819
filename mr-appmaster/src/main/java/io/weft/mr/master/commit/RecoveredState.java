package io.weft.mr.master.commit;

import static io.weft.mr.master.commit.CommitClaim.TO_CLEAR;
import static io.weft.mr.master.commit.CommitClaim.TO_TAKE_OVER;

import io.weft.mr.history.JobFolder;
import io.weft.mr.history.JobHistory;
import io.weft.mr.master.commit.CommitClaim.Purpose;
import java.io.IOException;
import java.util.Optional;

/**
 * What a master finds when it takes a job over.
 *
 * @param historyIsWhole false if a journal could not be read, so any task may have committed
 * @param abort the claim of an earlier master that began to abort the job
 * @param mayBeCommitting whether an earlier master began to commit it, and has not given that up
 * @param commit the files of the latest commit that was begun. The first release lists none.
 */
public record RecoveredState(
    JobHistory history,
    boolean historyIsWhole,
    Optional<CommitClaim> abort,
    boolean mayBeCommitting,
    Optional<CommitFiles> commit) {

  private static final String CLEARING_INTERRUPTED =
      "An ApplicationMaster was lost while it removed its predecessor's output, and could still"
          + " remove what a new one writes. Run the job again.";

  /** Reads every journal of the job. */
  public interface HistoryReader {
    JobFolder.RecoveredHistory read() throws IOException;
  }

  /** After this no earlier master can begin to commit or abort, however long it was paused. */
  public static RecoveredState takeOver(int master, CommitClaims claims, HistoryReader journals)
      throws IOException {
    Optional<CommitClaim> abort = Optional.empty();
    Optional<CommitFiles> commit = Optional.empty();
    boolean mayBeCommitting = false;
    for (int earlier = 1; earlier < master; earlier++) {
      CommitClaim claim = claims.claim(earlier, TO_TAKE_OVER);
      if (claim.purpose() == Purpose.COMMIT) {
        CommitClaim files = claims.claim(earlier, CommitClaims.FILES, TO_TAKE_OVER);
        if (files.purpose() == Purpose.COMMIT) {
          commit = Optional.of(CommitFiles.from(earlier, files));
        }
        claim = claims.claim(earlier, CommitClaims.ABORT, TO_TAKE_OVER);
        mayBeCommitting |= claim.purpose() == Purpose.TAKE_OVER;
      }
      if (claim.purpose() == Purpose.COMMIT) {
        // The claim to abort has lost its text with its machine's power.
        abort = Optional.of(new CommitClaim(Purpose.FAIL, "The job's commit failed."));
      } else if (claim.purpose() != Purpose.TAKE_OVER) {
        abort = Optional.of(claim);
      } else if (earlier > 1 && mayBeClearing(earlier, claims)) {
        abort = Optional.of(new CommitClaim(Purpose.FAIL, CLEARING_INTERRUPTED));
      }
    }
    JobFolder.RecoveredHistory read = journals.read();
    return new RecoveredState(read.history(), read.isWhole(), abort, mayBeCommitting, commit);
  }

  /** Whether an earlier master got as far as to run a task, or may have. */
  public boolean hasBegun() {
    return !historyIsWhole || history.hasAttempts() || mayBeCommitting;
  }

  /** Unless this returns true, that master will remove nothing more. */
  private static boolean mayBeClearing(int master, CommitClaims claims) throws IOException {
    return claims.claim(master, CommitClaims.CLEARING_BEGUN, TO_TAKE_OVER).equals(TO_CLEAR)
        && !claims.claim(master, CommitClaims.CLEARING_ENDED, TO_TAKE_OVER).equals(TO_CLEAR);
  }
}
