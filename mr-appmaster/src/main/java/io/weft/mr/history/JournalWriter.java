package io.weft.mr.history;

import io.weft.common.loop.DaemonThreads;
import io.weft.proto.mr.JournalRecord;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FSDataOutputStream;

/**
 * Appends to one master's journal on a thread of its own, so no method blocks. Records that queue
 * up share one flush. After a failure nothing more is written, and every future fails.
 */
public final class JournalWriter {
  private static final int MAX_QUEUED_STEPS = 100_000;

  /** Where flushes are costly, the pause after one is this many times as long as it took. */
  private static final int PAUSE_FACTOR = 20;

  private interface Step {
    void run() throws IOException;
  }

  private final FSDataOutputStream file;
  private final DataOutputStream out;
  private final boolean flushesAreCostly;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("journal"));
  private final AtomicInteger queued = new AtomicInteger();
  private final CompletableFuture<IOException> failure = new CompletableFuture<>();

  // Only the journal's thread uses these.
  private boolean flushIsScheduled;
  private long pauseEndsAtNanos = System.nanoTime();

  JournalWriter(FSDataOutputStream file, boolean flushesAreCostly) throws IOException {
    this.file = file;
    this.flushesAreCostly = flushesAreCostly;
    this.out = new DataOutputStream(new BufferedOutputStream(file));
    JournalFormat.writeHeader(out);
  }

  /** The record soon survives the death of this process, but not yet that of the machine. */
  public void append(JournalRecord record) {
    var unused =
        enqueue(
            () -> {
              JournalFormat.writeRecord(out, record);
              if (flushesAreCostly) {
                flushAfterPause();
              } else if (queued.get() == 0) {
                flush();
              }
            });
  }

  /** Completes once everything appended so far is on disk. */
  public CompletableFuture<Void> sync() {
    return enqueue(this::force);
  }

  /** Syncs and closes the file. */
  public CompletableFuture<Void> finish() {
    return enqueue(
            () -> {
              force();
              out.close();
            })
        .whenComplete((done, failed) -> thread.shutdown());
  }

  private void flushAfterPause() {
    if (!flushIsScheduled) {
      flushIsScheduled = true;
      long pauseNanos = pauseEndsAtNanos - System.nanoTime();
      var unused = thread.schedule(this::endPause, pauseNanos, TimeUnit.NANOSECONDS);
    }
  }

  private void endPause() {
    var unused = enqueue(this::flushAndPause);
  }

  private void flushAndPause() throws IOException {
    long beganAtNanos = System.nanoTime();
    flush();
    long nowNanos = System.nanoTime();
    pauseEndsAtNanos = nowNanos + PAUSE_FACTOR * (nowNanos - beganAtNanos);
    flushIsScheduled = false;
  }

  private void flush() throws IOException {
    out.flush();
    file.hflush();
  }

  private void force() throws IOException {
    out.flush();
    file.hsync();
  }

  private CompletableFuture<Void> enqueue(Step step) {
    if (queued.incrementAndGet() > MAX_QUEUED_STEPS) {
      failure.complete(new IOException("The journal's file system has stopped taking writes"));
    }
    if (failure.isDone() || thread.isShutdown()) {
      return CompletableFuture.failedFuture(
          failure.getNow(new IOException("The journal is closed")));
    }
    CompletableFuture<Void> done = new CompletableFuture<>();
    thread.execute(() -> run(step, done));
    return done;
  }

  private void run(Step step, CompletableFuture<Void> done) {
    queued.decrementAndGet();
    try {
      if (!failure.isDone()) {
        step.run();
      }
    } catch (IOException | RuntimeException e) {
      failure.complete(new IOException("Cannot write the job's journal: " + e.getMessage(), e));
    }
    if (failure.isDone()) {
      done.completeExceptionally(failure.join());
    } else {
      done.complete(null);
    }
  }
}
