package io.weft.mr.master.job;

import io.weft.common.loop.EventLoop;
import io.weft.common.text.PlainText;
import io.weft.mr.history.AttemptHistory;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.JournalRecord.CommitStarted;
import io.weft.proto.mr.JournalRecord.JobEnded;
import io.weft.proto.mr.JournalRecord.MasterStarted;
import io.weft.proto.mr.JournalRecord.TaskGrown;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskTotals;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells what happens to the journal, and to the history that answers clients. */
public final class JobEventLog {
  private static final Logger LOG = LoggerFactory.getLogger(JobEventLog.class);

  private final EventLoop loop;
  private final JobHistory history;
  private final Consumer<JournalRecord> journal;
  private final Supplier<CompletableFuture<Void>> finishJournal;
  private Runnable watcher = () -> {};

  /**
   * Carries on from an earlier history.
   *
   * @param history as the earlier masters left it
   * @param journal appends a record without blocking
   * @param finishJournal completes once every record is durable
   */
  public JobEventLog(
      EventLoop loop,
      JobHistory history,
      Consumer<JournalRecord> journal,
      Supplier<CompletableFuture<Void>> finishJournal) {
    this.loop = loop;
    this.history = history;
    this.journal = journal;
    this.finishJournal = finishJournal;
  }

  JobHistory history() {
    return history;
  }

  public void onChange(Runnable watcher) {
    this.watcher = watcher;
  }

  public void masterStarted(MasterStarted start) {
    write(now().setMasterStarted(start));
  }

  void attemptStarted(AttemptStarted start) {
    write(now().setAttemptStarted(start));
  }

  void attemptAdvanced(AttemptProgress progress) {
    history.advance(progress);
    watcher.run();
  }

  /** As {@link #attemptAdvanced}, and into the journal too. */
  void recordProgress(AttemptProgress progress) {
    write(now().setAttemptAdvanced(progress));
  }

  void attemptFinished(AttemptFinished.Builder end) {
    if (end.getState() != RunState.RUN_SUCCEEDED) {
      LOG.info(
          "{} {}: {}",
          TaskAttemptId.from(end.getAttempt()),
          end.getState() == RunState.RUN_FAILED ? "failed" : "was killed",
          PlainText.indented(end.getDiagnostics()));
    }
    write(now().setAttemptFinished(end));
  }

  void taskGrown(TaskGrown.Builder grown) {
    write(now().setTaskGrown(grown));
  }

  void attemptRecovered(TaskAttemptId attempt) {
    write(now().setAttemptRecovered(attempt.toProto()));
  }

  /** Something that the job's owner should know, though nothing failed because of it. */
  void notice(String text) {
    LOG.warn(PlainText.indented(text));
    write(now().setNotice(text));
  }

  public void ownJvmsNeeded(String reason) {
    notice("Each task gets a JVM of its own, which is slower, because " + reason + ".");
  }

  /** Of the whole job, from 0 to 1. */
  float progress() {
    JobSummary summary = history.summary();
    float maps = summary.getMaps().getProgress();
    TaskTotals reducers = summary.getReduces();
    float both = reducers.getTotal() == 0 ? maps : (maps + reducers.getProgress()) / 2;
    return Math.min(both, AttemptHistory.ALMOST_DONE);
  }

  void commitStarted() {
    write(now().setCommitStarted(CommitStarted.getDefaultInstance()));
  }

  /** Clients learn the result only once a later master would learn it too. */
  void jobEnded(JobEnded result, Runnable whenDurable) {
    JournalRecord record = now().setJobEnded(result).build();
    journal.accept(record);
    loop.whenDone(
        finishJournal.get(),
        (unused, failure) -> {
          if (failure != null) {
            LOG.warn("The job's history is incomplete", failure);
          }
          history.apply(record);
          watcher.run();
          whenDurable.run();
        });
  }

  private JournalRecord.Builder now() {
    return JournalRecord.newBuilder().setAtMs(loop.clock().wallMs());
  }

  private void write(JournalRecord.Builder draft) {
    JournalRecord record = draft.build();
    journal.accept(record);
    history.apply(record);
    watcher.run();
  }
}
