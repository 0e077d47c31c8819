package io.weft.mr.master.job;

import io.weft.mr.history.TaskHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JournalRecord.JobEnded;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The job's output. The work runs the job's own code, so it is done off the loop. */
public interface JobOutput {
  /** How this master begins. */
  sealed interface SetUpResult {}

  /**
   * There is work to do.
   *
   * @param outputFolder a folder that every task must be able to see, or empty
   * @param recovered what the previous master finished, and this one keeps
   */
  record Ready(String outputFolder, List<TaskHistory.Success> recovered) implements SetUpResult {}

  /** An earlier master has settled the job's fate, and these tasks count toward it. */
  record Decided(JobEnded result, List<TaskHistory.Success> recovered) implements SetUpResult {}

  /** This master no longer has the job, so it begins no commit or abort. */
  final class ReplacedException extends Exception {
    public ReplacedException(String reason) {
      super(reason);
    }
  }

  static JobEnded ended(JobState state, String diagnostics) {
    return JobEnded.newBuilder().setState(state).setDiagnostics(diagnostics).build();
  }

  CompletableFuture<SetUpResult> setUp();

  /** Removes what an attempt wrote, when the attempt has not. */
  CompletableFuture<Void> discard(TaskAttemptId attempt);

  CompletableFuture<Void> commit();

  CompletableFuture<Void> abort(JobEnded result);
}
