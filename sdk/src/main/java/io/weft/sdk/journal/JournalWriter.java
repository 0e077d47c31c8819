package io.weft.sdk.journal;

import com.google.protobuf.MessageLite;
import io.weft.common.loop.DaemonThreads;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Appends to one master's journal on a thread of its own, so no method blocks. Records that queue
 * up share one write and one sync. After a failure nothing more is written, and every future fails.
 */
public final class JournalWriter {
  private static final int MAX_QUEUED_RECORDS = 100_000;

  /** Where appends are costly, the pause after one is this many times as long as it took. */
  private static final int PAUSE_FACTOR = 20;

  /** What has been asked for since the last write began. */
  private static final class Batch {
    final List<MessageLite> records = new ArrayList<>();
    final List<CompletableFuture<Void>> waiters = new ArrayList<>();
    boolean isLast;
  }

  private final JournalFile file;
  private Batch next = new Batch();

  /** Why nothing more is taken. */
  private @Nullable IOException refusal;

  private JournalWriter(JournalFile file) {
    this.file = file;
  }

  public static JournalWriter start(JournalFile file) {
    JournalWriter writer = new JournalWriter(file);
    DaemonThreads.named("journal").newThread(writer::writeAll).start();
    return writer;
  }

  /** The record soon survives the death of this process, but not yet that of the machine. */
  public synchronized void append(MessageLite record) {
    if (next.records.size() >= MAX_QUEUED_RECORDS) {
      refuse(new IOException("The journal's file system has stopped taking writes"));
    }
    if (refusal == null) {
      next.records.add(record);
      notifyAll();
    }
  }

  /** Completes once everything appended so far is on disk. */
  public synchronized CompletableFuture<Void> sync() {
    if (refusal != null) {
      return CompletableFuture.failedFuture(refusal);
    }
    CompletableFuture<Void> synced = new CompletableFuture<>();
    next.waiters.add(synced);
    notifyAll();
    return synced;
  }

  /** Syncs and closes the file. */
  public synchronized CompletableFuture<Void> finish() {
    CompletableFuture<Void> synced = sync();
    next.isLast = true;
    if (refusal == null) {
      refusal = new IOException("The journal is closed");
    }
    return synced;
  }

  private void writeAll() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    Batch batch = new Batch();
    try {
      JournalFormat.writeHeader(out);
      long pauseNanos = 0;
      while (!batch.isLast) {
        batch = take(System.nanoTime() + pauseNanos);
        for (MessageLite record : batch.records) {
          JournalFormat.writeRecord(out, record);
        }
        long beganAtNanos = System.nanoTime();
        write(bytes.toByteArray(), batch);
        bytes.reset();
        if (file.appendsAreCostly()) {
          pauseNanos = PAUSE_FACTOR * (System.nanoTime() - beganAtNanos);
        }
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      IOException failure = new IOException("Cannot write the job's journal: " + e.getMessage(), e);
      refuse(failure);
      batch.waiters.forEach(waiter -> waiter.completeExceptionally(failure));
    }
  }

  private void write(byte[] bytes, Batch batch) throws IOException {
    file.append(bytes);
    if (!batch.waiters.isEmpty()) {
      file.sync();
    }
    if (batch.isLast) {
      file.close();
    }
    batch.waiters.forEach(waiter -> waiter.complete(null));
  }

  /** A sync cuts the pause short. */
  private synchronized Batch take(long pauseEndsAtNanos) throws InterruptedException {
    while (next.waiters.isEmpty()) {
      long pauseNanos = pauseEndsAtNanos - System.nanoTime();
      if (next.records.isEmpty()) {
        wait();
      } else if (pauseNanos > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, pauseNanos);
      } else {
        break;
      }
    }
    Batch due = next;
    next = new Batch();
    return due;
  }

  private synchronized void refuse(IOException failure) {
    refusal = failure;
    Batch dropped = next;
    next = new Batch();
    dropped.waiters.forEach(waiter -> waiter.completeExceptionally(failure));
  }
}
