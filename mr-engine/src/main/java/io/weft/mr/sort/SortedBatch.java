package io.weft.mr.sort;

import io.weft.mr.records.SortedRecords;
import java.util.Arrays;

/** A full batch, whose partitions are sorted as they are asked for. */
final class SortedBatch {
  private final Cells cells;
  private final int[] heads;
  private final int[] partitionEnds;
  private final HeadSorter sorter;

  SortedBatch(Cells cells, int[] heads, int[] partitionEnds, HeadSorter sorter) {
    this.cells = cells;
    this.heads = heads;
    this.partitionEnds = partitionEnds;
    this.sorter = sorter;
  }

  boolean isEmpty(int partition) {
    return start(partition) == partitionEnds[partition];
  }

  SortedRecords records(int partition) {
    int[] sorted = Arrays.copyOfRange(heads, start(partition), partitionEnds[partition]);
    sorter.sort(sorted);
    return new CellCursor(cells, sorted);
  }

  private int start(int partition) {
    return partition == 0 ? 0 : partitionEnds[partition - 1];
  }
}
