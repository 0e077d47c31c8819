package io.weft.rm.store;

import io.weft.proto.StoredRecord;
import java.util.List;

/** What a ResourceManager finds as it takes over, and the epoch that it has claimed. */
public record StoredState(long epoch, long clusterTimestamp, List<StoredRecord> records) {
  public StoredState {
    records = List.copyOf(records);
  }
}
