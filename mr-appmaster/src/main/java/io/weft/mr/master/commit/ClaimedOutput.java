package io.weft.mr.master.commit;

import static io.weft.mr.master.job.JobOutput.ended;

import io.weft.mr.history.JobHistory;
import io.weft.mr.history.TaskHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.commit.CommitClaim.Purpose;
import io.weft.mr.master.job.JobOutput;
import io.weft.mr.master.job.JobOutput.ReplacedException;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord.JobEnded;
import io.weft.proto.mr.Ready;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job's output, which a master commits or aborts only once it holds the {@link CommitClaim} to
 * it.
 */
public final class ClaimedOutput implements JobOutput {
  private static final Logger LOG = LoggerFactory.getLogger(ClaimedOutput.class);

  private static final String COMMIT_INTERRUPTED =
      "The ApplicationMaster was lost while it committed the job's output, and that commit"
          + " cannot be finished. The output is complete only if it has a _SUCCESS file."
          + " Otherwise remove it and run the job again.";

  private interface Step {
    void run() throws Exception;
  }

  private final int master;
  private final RecoveredState inherited;
  private final CommitClaims claims;
  private final Committer committer;
  private final Executor thread;

  // Taken from the history at once, since that is about to belong to the loop.
  private final JobSummary earlierSummary;
  private final List<TaskHistory.Success> earlierSuccesses;
  private final boolean everyTaskIsJournaled;

  /** Of the latest commit that any master has begun. */
  private Optional<CommitFiles> commit;

  /** Does all its work on {@code thread}, which must run one thing at a time, in order. */
  public ClaimedOutput(
      int master,
      RecoveredState inherited,
      CommitClaims claims,
      Committer committer,
      Executor thread) {
    this.master = master;
    this.inherited = inherited;
    this.claims = claims;
    this.committer = committer;
    this.thread = thread;
    this.earlierSummary = inherited.history().summary();
    this.earlierSuccesses = inherited.history().successes();
    this.everyTaskIsJournaled = inherited.historyIsWhole() && inherited.history().commitStarted();
    this.commit = inherited.commit();
  }

  @Override
  public CompletableFuture<SetUpResult> setUp() {
    return call(this::begin);
  }

  @Override
  public CompletableFuture<Void> discard(TaskAttemptId attempt) {
    return run(() -> committer.abortTask(attempt));
  }

  @Override
  public CompletableFuture<Void> commit() {
    return run(
        () -> {
          CommitFiles files = committer.prepareCommit();
          claims.claim(master, CommitClaims.FILES, files.toClaim());
          claim(CommitClaim.TO_COMMIT);
          commit = Optional.of(files);
          committer.commitJob(files);
        });
  }

  @Override
  public CompletableFuture<Void> abort(JobEnded result) {
    return run(
        () -> {
          claimAbort(result);
          removeOutput(result);
        });
  }

  private SetUpResult begin() throws Exception {
    if (JobHistory.isFinal(earlierSummary.getState())) {
      return new Decided(
          ended(earlierSummary.getState(), earlierSummary.getDiagnostics()), List.of());
    }
    if (inherited.abort().isPresent()) {
      CommitClaim abort = inherited.abort().get();
      boolean killed = abort.purpose() == Purpose.KILL;
      return finishAbort(ended(killed ? JobState.JOB_KILLED : JobState.JOB_FAILED, abort.text()));
    }
    if (!inherited.mayBeCommitting() || (committer.isCommitRepeatable() && canKeepEarlierTasks())) {
      return resume();
    }
    // Without every task's record, the job would succeed with the wrong counters.
    if (commit.isPresent() && everyTaskIsJournaled && committer.canFinishCommit()) {
      claim(CommitClaim.TO_COMMIT);
      committer.finishCommit(commit.get());
      return new Decided(ended(JobState.JOB_SUCCEEDED, ""), successesSince(commit.get().master()));
    }
    JobEnded failure = ended(JobState.JOB_FAILED, COMMIT_INTERRUPTED);
    claimAbort(failure);
    return finishAbort(failure);
  }

  private Decided finishAbort(JobEnded result) {
    try {
      removeOutput(result);
    } catch (Exception e) {
      LOG.warn("Cannot finish removing the job's output", e);
    }
    return new Decided(result, List.of());
  }

  /** An abort under a master that can still commit could have it mark a part as the whole. */
  private void removeOutput(JobEnded result) throws Exception {
    boolean isUndone = commit.isPresent() && committer.undoCommit(commit.get());
    if (isUndone || !inherited.mayBeCommitting()) {
      committer.abortJob(result.getState() == JobState.JOB_KILLED);
    }
  }

  private List<TaskHistory.Success> successesSince(int earlier) {
    return earlierSuccesses.stream().filter(success -> success.confirmedBy() >= earlier).toList();
  }

  private boolean canKeepEarlierTasks() throws Exception {
    return inherited.historyIsWhole() && committer.canRecoverTasks();
  }

  private Ready resume() throws Exception {
    if (master > 1 && !canKeepEarlierTasks()) {
      claimClearing(CommitClaims.CLEARING_BEGUN);
      try {
        committer.abortJob(false);
      } catch (Exception e) {
        // As on Hadoop. A committer commits only what the current master's tasks have committed.
        LOG.warn("Cannot remove the earlier ApplicationMasters' output", e);
      }
      claimClearing(CommitClaims.CLEARING_ENDED);
      return new Ready(committer.setUpJob(), List.of());
    }
    String outputFolder = committer.setUpJob();
    // Committers look in the previous master's folder only, and pass over what is not there.
    return new Ready(
        outputFolder, successesSince(master - 1).stream().filter(this::recover).toList());
  }

  private boolean recover(TaskHistory.Success success) {
    TaskAttemptId attempt = TaskAttemptId.from(success.start().getAttempt());
    try {
      committer.recoverTask(attempt);
      return true;
    } catch (Exception e) {
      LOG.warn("Cannot recover {}, so its task runs again", attempt, e);
    }
    try {
      committer.abortTask(attempt);
    } catch (Exception e) {
      LOG.warn("Cannot remove what {} wrote", attempt, e);
    }
    return false;
  }

  private void claimClearing(String step) throws Exception {
    if (!claims.claim(master, step, CommitClaim.TO_CLEAR).equals(CommitClaim.TO_CLEAR)) {
      throw replaced();
    }
  }

  private void claimAbort(JobEnded result) throws Exception {
    CommitClaim wanted = CommitClaim.toAbort(result);
    if (claim(wanted) == Purpose.COMMIT
        && claims.claim(master, CommitClaims.ABORT, wanted).purpose() == Purpose.TAKE_OVER) {
      throw replaced();
    }
  }

  /** Returns the purpose of this master's claim, which it may have made earlier. */
  private Purpose claim(CommitClaim wanted) throws Exception {
    Purpose purpose = claims.claim(master, wanted).purpose();
    if (purpose == Purpose.TAKE_OVER) {
      throw replaced();
    }
    return purpose;
  }

  private static ReplacedException replaced() {
    return new ReplacedException("A later ApplicationMaster has taken the job over.");
  }

  private CompletableFuture<Void> run(Step step) {
    return call(
        () -> {
          step.run();
          return null;
        });
  }

  private <T> CompletableFuture<T> call(Callable<T> work) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    thread.execute(
        () -> {
          try {
            outcome.complete(work.call());
          } catch (Exception | Error failure) {
            outcome.completeExceptionally(failure);
          }
        });
    return outcome;
  }
}
