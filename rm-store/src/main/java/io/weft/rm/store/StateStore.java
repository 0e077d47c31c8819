package io.weft.rm.store;

import io.weft.common.metrics.LatencyHistogram;
import io.weft.proto.LatenciesProto;
import io.weft.proto.StoredNodeSettings;
import io.weft.proto.StoredRecord;

/**
 * What must outlast the ResourceManager. Writes take effect in the order they were made, and never
 * fail: one is retried until it is durable, or until this ResourceManager has been replaced, and
 * then its callback never runs. Callbacks run on the event loop.
 */
public interface StateStore {
  /**
   * With room to spare below ZooKeeper's limit on a request. Callers keep their records within it.
   */
  int MAX_RECORD_BYTES = 960 << 10;

  /** Replaces the record of the same {@linkplain RecordNames name}. */
  void put(StoredRecord record, Runnable whenDurable);

  void remove(StoredRecord record, Runnable whenDurable);

  /** Calls back only if no other ResourceManager had taken over by the time of this call. */
  default void confirmLead(Runnable whenConfirmed) {
    // No node has an empty name, so this checks the epoch and changes nothing.
    remove(
        StoredRecord.newBuilder().setNodeSettings(StoredNodeSettings.getDefaultInstance()).build(),
        whenConfirmed);
  }

  /** How long the writes so far took to call back. */
  default LatenciesProto writeTimes() {
    return new LatencyHistogram().toProto();
  }
}
