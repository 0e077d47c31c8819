package io.weft.rm.store;

import com.google.common.base.Preconditions;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.common.loop.Clock;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.metrics.LatencyHistogram;
import io.weft.proto.LatenciesProto;
import io.weft.proto.StoredRecord;
import io.weft.rm.store.FencedWriter.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Consumer;

/**
 * The store for one term. One thread writes, and whatever queues up during a transaction goes into
 * the next.
 */
public final class ZooKeeperStore implements StateStore, AutoCloseable {
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(1);

  private record Job(Write write, Runnable whenDurable) {}

  private final FencedWriter writer;
  private final Executor loop;
  private final Consumer<Throwable> onLoss;
  private final Thread writing = DaemonThreads.named("store").newThread(this::keepWriting);

  /** Bounded by the limits on applications, and on operators' changes in flight. */
  private final BlockingDeque<Job> waiting = new LinkedBlockingDeque<>();

  private final LatencyHistogram writeTimes = new LatencyHistogram();
  private volatile boolean closed;

  private ZooKeeperStore(FencedWriter writer, Executor loop, Consumer<Throwable> onLoss) {
    this.writer = writer;
    this.loop = loop;
    this.onLoss = onLoss;
  }

  /** {@code onLoss} is told when no write of this term can ever succeed again. */
  public static ZooKeeperStore start(
      FencedWriter writer, Executor loop, Consumer<Throwable> onLoss) {
    ZooKeeperStore store = new ZooKeeperStore(writer, loop, onLoss);
    store.writing.start();
    return store;
  }

  @Override
  public void put(StoredRecord record, Runnable whenDurable) {
    Preconditions.checkArgument(record.getSerializedSize() <= MAX_RECORD_BYTES, "record too large");
    add(new Write(record, false), whenDurable);
  }

  @Override
  public void remove(StoredRecord record, Runnable whenDurable) {
    add(new Write(record, true), whenDurable);
  }

  @Override
  public LatenciesProto writeTimes() {
    return writeTimes.toProto();
  }

  /** Writes that still wait are dropped. Nobody has been told that they were made. */
  @Override
  public void close() {
    closed = true;
    writing.interrupt();
    Uninterruptibles.joinUninterruptibly(writing, CLOSE_WAIT);
  }

  private void add(Write write, Runnable whenDurable) {
    long beganMs = Clock.SYSTEM.monotonicMs();
    Runnable timed =
        () -> {
          writeTimes.recordMs(Clock.SYSTEM.monotonicMs() - beganMs);
          whenDurable.run();
        };
    waiting.add(new Job(write, timed));
  }

  private void keepWriting() {
    try {
      while (!closed) {
        List<Job> batch = nextBatch();
        writer.commit(batch.stream().map(Job::write).toList());
        batch.forEach(job -> loop.execute(job.whenDurable()));
      }
    } catch (Exception | Error fault) {
      if (!closed) {
        onLoss.accept(fault);
      }
    }
  }

  private List<Job> nextBatch() throws InterruptedException {
    List<Job> batch = new ArrayList<>(List.of(waiting.take()));
    int bytes = batch.get(0).write().bytes();
    while (!waiting.isEmpty() && bytes + waiting.element().write().bytes() <= MAX_RECORD_BYTES) {
      bytes += waiting.element().write().bytes();
      batch.add(waiting.remove());
    }
    return batch;
  }
}
