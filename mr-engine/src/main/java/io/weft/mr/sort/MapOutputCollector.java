package io.weft.mr.sort;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.common.resources.Sizes;
import io.weft.mr.records.Combiner;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.records.RecordTypes;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;

/**
 * Takes a map task's records, from any thread, and leaves them partitioned, sorted and combined in
 * a file for the reducers.
 *
 * <p>Records gather in a batch. At the spill threshold, the batch is written in the background
 * while the next fills the rest of the sort buffer. When that is full too, the mapper waits.
 */
public final class MapOutputCollector implements Closeable {
  private final DataPathContext context;
  private final int partitions;
  private final boolean hasCombiner;
  private final long bufferBytes;
  private final long spillBytes;
  private final RecentRecords arrivals;
  private final SpillWriter spills;

  /** Null once the collector has finished, closed or failed. */
  private @Nullable SpillBuffer batch;

  private @Nullable BackgroundSpill spilling;
  private long batchLimitBytes;
  private long uncountedBytes;

  public MapOutputCollector(DataPathContext context, int partitions, @Nullable Combiner combiner)
      throws IOException {
    this.context = context;
    this.partitions = partitions;
    this.hasCombiner = combiner != null;
    this.bufferBytes =
        Math.min(context.get(EngineKeys.SORT_MB) * Sizes.MEBIBYTE, context.heapBytes() / 2);
    this.spillBytes = (long) ((double) bufferBytes * context.get(EngineKeys.SPILL_FRACTION));
    this.batchLimitBytes = spillBytes;
    this.batch = new SpillBuffer(partitions, hasCombiner);
    RecordTypes types = RecordTypes.of(context.configuration());
    this.arrivals = new RecentRecords(types);
    this.spills = new SpillWriter(context, partitions, types, combiner);
  }

  public synchronized void collect(Object key, Object value, int partition) throws IOException {
    SpillBuffer current = openBatch();
    if (partition < 0 || partition >= partitions) {
      throw illegalPartition(partition);
    }
    if (arrivals.add(key, value, partition)) {
      // Should this fail halfway, as for lack of memory, the map must not go on.
      batch = null;
      admitArrivals(current);
      batch = current;
      if (current.usedBytes() >= batchLimitBytes) {
        makeRoom(current);
      }
    }
  }

  /** Writes what is left, and makes the output available to the shuffle. */
  public synchronized void finish() throws IOException {
    SpillBuffer last = openBatch();
    batch = null;
    awaitSpill();
    if (arrivals.count() > 0) {
      admitArrivals(last);
    }
    countBytes();
    if (!last.isEmpty()) {
      spills.add(last);
    }
    spills.publish();
  }

  /** Stops any spill, and deletes all files but a finished output. */
  @Override
  public synchronized void close() throws IOException {
    batch = null;
    if (spilling != null) {
      spilling.abort();
    }
    spills.close();
  }

  private void admitArrivals(SpillBuffer current) {
    uncountedBytes += arrivals.totalBytes();
    current.add(arrivals);
    arrivals.clear();
  }

  private void makeRoom(SpillBuffer current) throws IOException {
    awaitSpill();
    if (current.usedBytes() >= spillBytes) {
      countBytes();
      long heldBytes = current.usedBytes();
      spilling = new BackgroundSpill(current);
      batch = new SpillBuffer(partitions, hasCombiner);
      batchLimitBytes = Math.min(spillBytes, bufferBytes - heldBytes);
      if (batchLimitBytes <= 0) {
        awaitSpill();
      }
    }
  }

  /** A failed spill stays, so that a mapper which swallows its exception cannot finish. */
  private void awaitSpill() throws IOException {
    if (spilling != null) {
      spilling.await();
      spilling = null;
      batchLimitBytes = spillBytes;
    }
  }

  private void countBytes() {
    context.listener().count(TaskCounter.MAP_OUTPUT_BYTES, uncountedBytes);
    uncountedBytes = 0;
  }

  private SpillBuffer openBatch() throws IOException {
    if (batch == null) {
      throw new IOException("The map task takes no more records, because it has ended or failed.");
    }
    return batch;
  }

  private IOException illegalPartition(int partition) {
    return new IOException(
        "Illegal partition: the partitioner chose %d, but the job's reducers are 0 to %d."
            .formatted(partition, partitions - 1));
  }

  /** A batch that is being spilled while the mapper goes on. */
  private final class BackgroundSpill {
    private final FutureTask<Void> work;
    private final Thread thread;

    BackgroundSpill(SpillBuffer full) {
      this.work =
          new FutureTask<>(
              () -> {
                spills.add(full);
                return null;
              });
      this.thread = context.newThread("spill", work);
      thread.start();
    }

    /** Waits for the end, and throws whatever the spill did, each time it is asked. */
    void await() throws IOException {
      try {
        thread.join();
        work.get();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Interrupted while map output was being spilled.");
      } catch (ExecutionException e) {
        throw DataPathContext.rethrow(e.getCause());
      }
    }

    void abort() {
      thread.interrupt();
      Uninterruptibles.joinUninterruptibly(thread);
    }
  }
}
