package io.weft.mr.history.page;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.web.HistoryFiles;
import io.weft.mr.history.JobFolder;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.ResourcesProto;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.PhaseStart;
import io.weft.sdk.journal.DamagedJournalException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One reading of a job's journals, which stops once their cost in heap may pass a budget. */
final class Replay {
  /** The objects that stand for one record or one counter's name. */
  private static final int ENTRY_BYTES = 512;

  /** An attempt's end is kept as bytes and text, and a page shows few of them. */
  private static final int KEPT_FACTOR = 2;

  /** Other text may all be on one page, escaped. */
  private static final int SHOWN_FACTOR = 16;

  private final HeapBudget budget;
  private final Set<List<String>> counterNames = new HashSet<>();
  private long costBytes;

  private Replay(HeapBudget budget) {
    this.budget = budget;
  }

  /** Returns the cost in bytes. */
  static int into(JobHistory history, HistoryFiles files, HeapBudget budget) throws IOException {
    Replay replay = new Replay(budget);
    for (String name : JobFolder.journalsAmong(files.names())) {
      try (InputStream file = files.open(name)) {
        JobFolder.readJournal(
            file, name, replay::admit, record -> history.apply(replay.toKeep(record)));
      } catch (DamagedJournalException e) {
        // The page shows what came before.
      }
    }
    return (int) replay.costBytes;
  }

  private void admit(int recordBytes) {
    budget.require(recordBytes <= budget.messageBytes());
    charge(ENTRY_BYTES + (long) KEPT_FACTOR * recordBytes);
  }

  /** What a history keeps parsed is copied field by field, since unknown fields swell. */
  private JournalRecord toKeep(JournalRecord record) {
    if (record.hasAttemptFinished()) {
      chargeNewNames(record.getAttemptFinished().getCounters());
      return record.toBuilder().setAttemptFinished(known(record.getAttemptFinished())).build();
    }
    charge((long) SHOWN_FACTOR * record.getSerializedSize());
    return record.hasAttemptStarted()
        ? record.toBuilder().setAttemptStarted(known(record.getAttemptStarted())).build()
        : record;
  }

  private void chargeNewNames(CountersProto counters) {
    for (CountersProto.Group group : counters.getGroupsList()) {
      chargeIfNew(group.getName(), "");
      group.getCountersList().forEach(counter -> chargeIfNew(group.getName(), counter.getName()));
    }
  }

  private void chargeIfNew(String group, String counter) {
    if (counterNames.add(List.of(group, counter))) {
      charge(ENTRY_BYTES + (long) SHOWN_FACTOR * (group.length() + counter.length()));
    }
  }

  private void charge(long bytes) {
    costBytes += bytes;
    budget.require(costBytes <= budget.bytes());
  }

  private static AttemptStarted known(AttemptStarted start) {
    return AttemptStarted.newBuilder()
        .setAttempt(TaskAttemptId.from(start.getAttempt()).toProto())
        .setContainer(ContainerId.from(start.getContainer()).toProto())
        .setNode(NodeId.from(start.getNode()).toProto())
        .setResources(
            ResourcesProto.newBuilder()
                .setMemoryMb(start.getResources().getMemoryMb())
                .setVcores(start.getResources().getVcores()))
        .setLocalityValue(start.getLocalityValue())
        .setInMaster(start.getInMaster())
        .setSpeculative(start.getSpeculative())
        .build();
  }

  private static AttemptFinished known(AttemptFinished end) {
    AttemptFinished.Builder copy = end.toBuilder().clearPhases();
    for (PhaseStart start : end.getPhasesList()) {
      copy.addPhases(
          PhaseStart.newBuilder().setPhaseValue(start.getPhaseValue()).setAgoMs(start.getAgoMs()));
    }
    return copy.build();
  }
}
