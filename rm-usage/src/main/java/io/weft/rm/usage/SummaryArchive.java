package io.weft.rm.usage;

import io.weft.proto.ApplicationSummary;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredSummaryBlock;
import io.weft.proto.StoredUsage;
import io.weft.rm.store.StateStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/** The summaries of the latest applications that are complete, in the order they became so. */
final class SummaryArchive {
  /** A block is closed at this size, and so is less than about twice as large. */
  private static final int BLOCK_BYTES = 64 << 10;

  private final StateStore store;
  private final long maxBytes;
  private final Deque<StoredSummaryBlock> blocks = new ArrayDeque<>();

  /** Each is still a record of its own. */
  private final List<ApplicationSummary> recent = new ArrayList<>();

  private long blockBytes;
  private int recentBytes;

  SummaryArchive(StateStore store, long maxBytes, List<StoredSummaryBlock> stored) {
    this.store = store;
    this.maxBytes = maxBytes;
    stored.stream()
        .sorted(Comparator.comparingLong(StoredSummaryBlock::getNumber))
        .forEach(this::append);
  }

  long lastRound() {
    return blocks.isEmpty() ? 0 : blocks.getLast().getRound();
  }

  void add(ApplicationSummary summary) {
    recent.add(summary);
    recentBytes += summary.getSerializedSize();
  }

  boolean hasBlockToStore() {
    return recentBytes >= BLOCK_BYTES;
  }

  /** Takes back a complete application's own record, which goes if a block has its summary. */
  void recover(StoredUsage record) {
    if (record.getRound() > lastRound()) {
      add(record.getSummary());
    } else {
      removeRecordOf(record.getSummary());
    }
  }

  void endRound(long round) {
    if (!recent.isEmpty()) {
      StoredSummaryBlock block = lastWithRecent().setRound(round).build();
      if (lastHasRoom()) {
        blockBytes -= blocks.removeLast().getSerializedSize();
      }
      append(block);
      store.put(StoredRecord.newBuilder().setSummaryBlock(block).build(), () -> {});
      recent.forEach(this::removeRecordOf);
      recent.clear();
      recentBytes = 0;
    }
    while (blockBytes > maxBytes && blocks.size() > 1) {
      StoredSummaryBlock oldest = blocks.removeFirst();
      blockBytes -= oldest.getSerializedSize();
      store.remove(StoredRecord.newBuilder().setSummaryBlock(oldest).build(), () -> {});
    }
  }

  /** As they will be once this round has ended. */
  List<StoredSummaryBlock> blocks() {
    List<StoredSummaryBlock> all = new ArrayList<>(blocks);
    if (!recent.isEmpty()) {
      if (lastHasRoom()) {
        all.remove(all.size() - 1);
      }
      all.add(lastWithRecent().build());
    }
    return all;
  }

  private boolean lastHasRoom() {
    return !blocks.isEmpty() && blocks.getLast().getSerializedSize() < BLOCK_BYTES;
  }

  private StoredSummaryBlock.Builder lastWithRecent() {
    StoredSummaryBlock.Builder block =
        lastHasRoom()
            ? blocks.getLast().toBuilder()
            : StoredSummaryBlock.newBuilder()
                .setVersion(UsageFormat.VERSION)
                .setNumber(blocks.isEmpty() ? 1 : blocks.getLast().getNumber() + 1)
                .setFirstFinishedAtMs(recent.get(0).getFinishedAtMs());
    for (ApplicationSummary summary : recent) {
      block
          .addSummaries(summary.toByteString())
          .setLastFinishedAtMs(Math.max(block.getLastFinishedAtMs(), summary.getFinishedAtMs()));
    }
    return block;
  }

  private void append(StoredSummaryBlock block) {
    blocks.addLast(block);
    blockBytes += block.getSerializedSize();
  }

  private void removeRecordOf(ApplicationSummary summary) {
    StoredUsage.Builder named =
        StoredUsage.newBuilder().setVersion(UsageFormat.VERSION).setSummary(summary);
    store.remove(StoredRecord.newBuilder().setUsage(named).build(), () -> {});
  }
}
