package io.weft.rm.core;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.text.PlainText;
import io.weft.proto.StoredRecord;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.store.StateStore;
import io.weft.rm.store.StoreReplica;
import io.weft.rm.store.StoredState;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has a standby build a core from the store now and then, and throw it away. Its JVM has then
 * compiled that code before a takeover waits for it. Such a core has no way to act on anything.
 */
final class TakeoverRehearsal {
  /** Fewer are recovered quickly even by a JVM that has never seen one. */
  private static final int FEWEST_RECORDS = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(TakeoverRehearsal.class);

  private final CoreRecovery.TermFactory terms;
  private final Supplier<SchedulerConfiguration> queueFiles;
  private int dueAtRecords = FEWEST_RECORDS;

  /** The files are read anew, since a policy may keep state and a takeover may begin meanwhile. */
  TakeoverRehearsal(CoreRecovery.TermFactory terms, Supplier<SchedulerConfiguration> queueFiles) {
    this.terms = terms;
    this.queueFiles = queueFiles;
  }

  /** Builds in the background, whenever the store has doubled since the last time. */
  void startIfDue(StoreReplica replica, HostLists hosts) {
    if (replica.size() >= dueAtRecords) {
      dueAtRecords = 2 * replica.size();
      StoredState stored = new StoredState(1, 1, replica.records());
      DaemonThreads.named("rehearsal").newThread(() -> build(stored, hosts)).start();
    }
  }

  private void build(StoredState stored, HostLists hosts) {
    try {
      UntimedLoop loop = new UntimedLoop();
      Term term = terms.create(stored, loop, new DiscardingStore()).withoutDelegation();
      EditedQueueFiles queues = EditedQueueFiles.recovered(queueFiles.get(), stored.records());
      var unused = new ResourceManagerCore(term, queues, hosts, stored.records());
      loop.runAll();
      LOG.info("Rehearsed a takeover of {} stored records", stored.records().size());
    } catch (WeftException badFile) {
      LOG.warn("Cannot rehearse a takeover. {}", PlainText.indented(badFile.getMessage()));
    }
  }

  /** Runs the events that follow from a core's making, and no timer. */
  private static final class UntimedLoop implements EventLoop {
    private final Queue<Runnable> events = new ArrayDeque<>();

    void runAll() {
      while (!events.isEmpty()) {
        events.remove().run();
      }
    }

    @Override
    public void admit(Runnable event) {
      execute(event);
    }

    @Override
    public void execute(Runnable event) {
      events.add(event);
    }

    @Override
    public Timer after(Duration delay, Runnable event) {
      return Timer.NONE;
    }

    @Override
    public Clock clock() {
      return Clock.SYSTEM;
    }
  }

  private static final class DiscardingStore implements StateStore {
    @Override
    public void put(StoredRecord record, Runnable whenDurable) {}

    @Override
    public void remove(StoredRecord record, Runnable whenDurable) {}
  }
}
