package io.weft.rm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredRecord;
import io.weft.rm.store.RecordNames;
import io.weft.rm.store.StateStore;
import io.weft.rm.store.StoredState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Executor;

/** A store whose writes take a while. A crash may keep any prefix of those that are under way. */
public final class SimulatedStore {
  private final SimulatedLoop time;
  private final Random random;
  private final Map<String, StoredRecord> durable = new TreeMap<>();
  private final Deque<Runnable> underWay = new ArrayDeque<>();
  private long epoch;
  private boolean stalled;

  SimulatedStore(SimulatedLoop time, Random random) {
    this.time = time;
    this.random = random;
  }

  public Optional<StoredApplication> application(ApplicationId id) {
    return Optional.ofNullable(durable.get(id.toString())).map(StoredRecord::getApplication);
  }

  public int size() {
    return durable.size();
  }

  /** Puts back an earlier record of a live application, as a restore does. */
  public void restore(StoredApplication exported) {
    put(StoredRecord.newBuilder().setApplication(exported.toBuilder().setRestored(true)).build());
  }

  /** Takes the application's first record away, as a takeover does if it is corrupt. */
  public void setAside(ApplicationId id) {
    durable.remove(id.toString());
  }

  public void put(StoredRecord record) {
    durable.put(RecordNames.of(record), record);
  }

  /** Holds every write back, as when ZooKeeper is away. */
  public void stall() {
    stalled = true;
  }

  public void resume() {
    stalled = false;
    while (!underWay.isEmpty()) {
      underWay.remove().run();
    }
  }

  void crash() {
    for (int kept = stalled ? 0 : random.nextInt(underWay.size() + 1); kept > 0; kept--) {
      underWay.remove().run();
    }
    underWay.clear();
    stalled = false;
  }

  StoredState takeOver() {
    epoch++;
    return new StoredState(epoch, time.wallMs() + epoch, List.copyOf(durable.values()));
  }

  StateStore writingFor(Executor loop) {
    return new StateStore() {
      @Override
      public void put(StoredRecord record, Runnable whenDurable) {
        assertThat(record.getSerializedSize()).isLessThanOrEqualTo(MAX_RECORD_BYTES);
        write(() -> durable.put(RecordNames.of(record), record), whenDurable);
      }

      @Override
      public void remove(StoredRecord record, Runnable whenDurable) {
        write(() -> durable.remove(RecordNames.of(record)), whenDurable);
      }

      private void write(Runnable change, Runnable whenDurable) {
        underWay.add(
            () -> {
              change.run();
              loop.execute(whenDurable);
            });
        time.after(
            Duration.ofMillis(1 + random.nextInt(10)),
            () -> {
              if (!stalled && !underWay.isEmpty()) {
                underWay.remove().run();
              }
            });
      }
    };
  }
}
