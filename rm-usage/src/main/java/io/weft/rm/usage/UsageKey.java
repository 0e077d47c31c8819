package io.weft.rm.usage;

import com.google.common.collect.Comparators;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.UsageRow;

/** What tells one {@link UsageRow} from another. */
record UsageKey(String user, String queue, String name) {
  static UsageKey of(UsageRow row) {
    return new UsageKey(row.getUser(), row.getQueue(), row.getName());
  }

  /** A row of this key with what another has counted. */
  UsageRow rowOf(UsageRow counted) {
    return counted.toBuilder().setUser(user).setQueue(queue).setName(name).build();
  }

  /** Of two rows of one key. */
  static UsageRow sum(UsageRow first, UsageRow second) {
    ApplicationId latest =
        Comparators.max(
            ApplicationId.from(first.getLatest()), ApplicationId.from(second.getLatest()));
    return first.toBuilder()
        .setAmounts(AmountSums.plus(first.getAmounts(), second.getAmounts()))
        .setLatest(latest.toProto())
        .build();
  }
}
