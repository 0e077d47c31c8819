package io.weft.mr.history;

import io.weft.mr.counters.CounterTotals;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.RunState;
import java.io.IOException;
import java.util.List;

/** A job's summary and counters, read from its journals without keeping any attempt's counters. */
public record JobTotals(JobSummary summary, CountersProto counters) {
  /**
   * Reads the journals once, or twice if a success was taken back after it had been added up.
   *
   * @param closingRecords records that follow the journals' own
   */
  public static JobTotals read(JobFolder folder, List<JournalRecord> closingRecords)
      throws IOException {
    HeapBudget budget = HeapBudget.ofClient();
    JobHistory outline = JobHistory.outline(folder.application());
    Sum first = new Sum(outline, budget);
    folder.replayAll(
        budget,
        record -> {
          outline.apply(record);
          first.add(record);
        });
    closingRecords.forEach(outline::apply);
    JobSummary summary = outline.summary();
    Sum sum = first;
    if (first.successes != summary.getMaps().getSucceeded() + summary.getReduces().getSucceeded()) {
      sum = new Sum(outline, budget);
      folder.replayAll(budget, sum::add);
    }
    CountersProto counters =
        new CounterTotals().add(outline.counters()).add(sum.totals.toProto()).toProto();
    return new JobTotals(
        outline.hasEnded() ? summary.toBuilder().setCounters(counters).build() : summary, counters);
  }

  /** Of the successes that count, as far as the outline knows. */
  private static final class Sum {
    private final JobHistory outline;
    private final HeapBudget budget;
    private final CounterPacker names = new CounterPacker();
    private final CounterTotals totals = new CounterTotals();
    private int successes;

    Sum(JobHistory outline, HeapBudget budget) {
      this.outline = outline;
      this.budget = budget;
    }

    void add(JournalRecord record) {
      AttemptFinished end = record.getAttemptFinished();
      if (end.getState() == RunState.RUN_SUCCEEDED && outline.counts(end.getAttempt())) {
        names.learn(end.getCounters());
        totals.add(end.getCounters());
        successes++;
      }
      budget.require(outline.costBytes() + names.costBytes() <= budget.bytes());
    }
  }
}
