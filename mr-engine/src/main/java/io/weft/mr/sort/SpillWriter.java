package io.weft.mr.sort;

import io.weft.mr.merge.Merger;
import io.weft.mr.records.Combiner;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.records.KeyOrder;
import io.weft.mr.records.RecordTypes;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.runs.Extent;
import io.weft.mr.runs.MapOutputFile;
import io.weft.mr.runs.RunStorage;
import io.weft.mr.runs.RunWriter;
import io.weft.mr.runs.ScratchFile;
import io.weft.mr.runs.SortedRun;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;

/**
 * Turns batches into a map's output file. They are appended to one file, which becomes the output
 * as it stands unless merging them pays. For one thread at a time.
 */
final class SpillWriter implements Closeable {
  private final DataPathContext context;
  private final int partitions;
  private final KeyOrder order;
  private final @Nullable CombiningWriter combining;
  private final int combineMinSpills;
  private final RunStorage storage;
  private final ScratchFile file;
  private final RunWriter writer;

  /** For each spill, the extent of each partition. */
  private final List<List<Extent>> spills = new ArrayList<>();

  SpillWriter(
      DataPathContext context, int partitions, RecordTypes types, @Nullable Combiner combiner)
      throws IOException {
    this.context = context;
    this.partitions = partitions;
    this.order = types.order();
    this.combining =
        combiner == null ? null : new CombiningWriter(combiner, types, context.listener());
    this.combineMinSpills = Math.max(2, context.get(EngineKeys.COMBINE_MIN_SPILLS));
    this.storage = new RunStorage(context);
    this.file = storage.createFile();
    this.writer = storage.writer(file);
  }

  /** Sorts, combines and writes the batch, and releases its memory. */
  void add(SpillBuffer batch) throws IOException {
    SortedSpillBuffer sorted = batch.sort(order, context.listener());
    List<Extent> extents = new ArrayList<>(partitions);
    for (int partition = 0; partition < partitions; partition++) {
      extents.add(
          sorted.isEmpty(partition)
              ? Extent.EMPTY
              : writeRun(sorted.records(partition), combining, writer));
    }
    spills.add(extents);
    batch.release();
  }

  void publish() throws IOException {
    CombiningWriter again = spills.size() >= combineMinSpills ? combining : null;
    if (again == null && spills.size() <= MapOutputFile.MAX_SPILLS) {
      publish(file, spills);
      return;
    }
    try (ScratchFile merged = storage.createFile()) {
      publish(merged, List.of(mergeSpills(again, storage.writer(merged))));
    }
  }

  private void publish(ScratchFile output, List<List<Extent>> index) throws IOException {
    context.listener().count(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES, output.length());
    MapOutputFile.writeIndex(output, partitions, index);
    output.close();
    storage.publish(output);
  }

  private List<Extent> mergeSpills(@Nullable CombiningWriter again, RunWriter target)
      throws IOException {
    Merger merger = new Merger(order, storage, context.heapBytes());
    List<Extent> extents = new ArrayList<>(partitions);
    for (int partition = 0; partition < partitions; partition++) {
      List<SortedRun> runs = new ArrayList<>();
      for (List<Extent> spill : spills) {
        if (!spill.get(partition).isEmpty()) {
          runs.add(new SortedRun.InFile(file.path(), spill.get(partition)));
        }
      }
      extents.add(runs.isEmpty() ? Extent.EMPTY : writeRun(merger.open(runs), again, target));
    }
    return extents;
  }

  private static Extent writeRun(
      SortedRecords records, @Nullable CombiningWriter combining, RunWriter target)
      throws IOException {
    try (records) {
      if (combining == null) {
        target.appendAll(records);
      } else {
        combining.run(records, target);
      }
    }
    return target.endRun();
  }

  @Override
  public void close() throws IOException {
    try (storage) {
      file.close();
    }
  }
}
