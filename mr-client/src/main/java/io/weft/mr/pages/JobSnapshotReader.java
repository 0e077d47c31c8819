package io.weft.mr.pages;

import io.grpc.StatusRuntimeException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Clock;
import io.weft.common.web.HistoryFiles;
import io.weft.mr.client.ReportedJobs;
import io.weft.mr.history.HeapBudget;
import io.weft.mr.history.JobFolder;
import io.weft.mr.history.JobHistory;
import io.weft.proto.ApplicationReport;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.GetCountersRequest;
import io.weft.proto.mr.JobServiceGrpc;
import io.weft.proto.mr.JobServiceGrpc.JobServiceBlockingStub;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.ListRunningRequest;
import io.weft.proto.mr.RunningPage;
import io.weft.proto.mr.WatchJobRequest;
import io.weft.sdk.client.MasterChannel;
import io.weft.sdk.client.Reports;
import io.weft.sdk.journal.DamagedJournalException;
import io.weft.sdk.journal.JournalReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Follows one job's journals as they grow, and stops once their cost in heap may pass a budget. Its
 * viewers take turns.
 */
final class JobSnapshotReader {
  /** A {@link AttemptRow}, and its places in a page's lists. */
  private static final int RUN_BYTES = 440;

  private static final long MASTER_PATIENCE_MS = 1500;

  /** A job is looked at again once this many times the last look's duration has passed. */
  private static final int REST_FACTOR = 5;

  private final JobHistory history;
  private final HeapBudget budget;

  /** The journal that was read last, and how far. */
  private String journal = "";

  private long position;
  private volatile int weight;
  private @Nullable JobSnapshot job;
  private boolean isFinal;
  private long freshUntilMs;

  JobSnapshotReader(ApplicationId job, HeapBudget budget) {
    this.history = new JobHistory(job);
    this.budget = budget;
  }

  /** Its cost in bytes when it was last read. */
  int weight() {
    return weight;
  }

  synchronized JobSnapshot latest(ApplicationReport report, HistoryFiles files) throws IOException {
    boolean isFresh = !Reports.isFinal(report) && Clock.SYSTEM.monotonicMs() < freshUntilMs;
    if (job != null && (isFinal || isFresh)) {
      return job;
    }
    // The heap need not hold two.
    job = null;
    catchUp(files);
    if (Reports.isFinal(report)) {
      apply(ReportedJobs.end(report));
    }
    UnaryOperator<JobSnapshot> news =
        isOnItsNode(report) ? askMaster(report) : UnaryOperator.identity();
    long beganMs = Clock.SYSTEM.monotonicMs();
    JobSnapshot latest = news.apply(JobSnapshot.of(history, Clock.SYSTEM.wallMs()));
    long endedMs = Clock.SYSTEM.monotonicMs();
    job = latest;
    isFinal = Reports.isFinal(report);
    freshUntilMs = endedMs + REST_FACTOR * (endedMs - beganMs);
    weight = (int) costBytes();
    return latest;
  }

  /** Takes in its running attempts' figures, and returns what adds its totals to a record. */
  private UnaryOperator<JobSnapshot> askMaster(ApplicationReport report) {
    try (MasterChannel master = MasterChannel.to(report)) {
      JobServiceBlockingStub calls =
          JobServiceGrpc.newBlockingStub(master.channel())
              .withMaxInboundMessageSize(budget.messageBytes())
              .withDeadlineAfter(MASTER_PATIENCE_MS, TimeUnit.MILLISECONDS);
      advanceRunning(calls);
      Iterator<JobSummary> summaries = calls.watchJob(WatchJobRequest.getDefaultInstance());
      if (!summaries.hasNext()) {
        return UnaryOperator.identity();
      }
      JobSummary summary = summaries.next();
      CountersProto counters = calls.getCounters(GetCountersRequest.getDefaultInstance());
      return record -> record.updated(summary, counters);
    } catch (StatusRuntimeException busyOrGone) {
      return UnaryOperator.identity();
    }
  }

  private void advanceRunning(JobServiceBlockingStub master) {
    int from = 0;
    while (from < history.attemptCount()) {
      RunningPage page = master.listRunning(ListRunningRequest.newBuilder().setFrom(from).build());
      if (page.getAttemptsCount() == 0) {
        return;
      }
      page.getAttemptsList().forEach(this::advance);
      from += page.getAttemptsCount();
    }
  }

  /** An application names its own address, and must not send the ResourceManager elsewhere. */
  private static boolean isOnItsNode(ApplicationReport report) {
    return Reports.hasReachableMaster(report)
        && report.getMaster().getHost().equals(report.getMasterNode().getHost());
  }

  /** Reads only what was written since the last call. */
  private void catchUp(HistoryFiles files) throws IOException {
    List<String> names = JobFolder.journalsAmong(files.names());
    for (String name : names.subList(Math.max(0, names.indexOf(journal)), names.size())) {
      position = name.equals(journal) ? position : 0;
      journal = name;
      try (InputStream file = files.open(name)) {
        file.skipNBytes(position);
        JournalReader reader = new JournalReader(file, name, position);
        JobFolder.readJournal(
            reader,
            budget::admit,
            record -> {
              position = reader.position();
              apply(record);
            });
      } catch (DamagedJournalException e) {
        // The page shows what came before.
      }
    }
  }

  private void advance(AttemptProgress progress) {
    apply(JournalRecord.newBuilder().setAttemptAdvanced(progress).build());
  }

  private long costBytes() {
    return history.costBytes() + (long) RUN_BYTES * history.attemptCount();
  }

  /** No page shows an attempt's status, which for a map is a long path. */
  private void apply(JournalRecord record) {
    history.apply(
        record.hasAttemptFinished()
            ? record.toBuilder()
                .setAttemptFinished(record.getAttemptFinished().toBuilder().clearStatus())
                .build()
            : record);
    budget.require(costBytes() <= budget.bytes());
  }
}
