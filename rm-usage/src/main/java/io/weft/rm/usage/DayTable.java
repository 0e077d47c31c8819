package io.weft.rm.usage;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.protobuf.ByteString;
import io.weft.proto.UsageRow;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The rows of a day that is being added to. A row never leaves, or its figures would fall, so usage
 * that finds no room goes to a row that says less about it.
 */
final class DayTable {
  static final int MAX_NAMED_BYTES = 128 << 10;
  static final int MAX_UNNAMED_BYTES = 256 << 10;

  /** Beside its key. */
  private static final int BYTES_PER_ROW = 100;

  /** Past these, only an application that has held twice as much as the average row is named. */
  private static final int FREELY_NAMED_BYTES = MAX_NAMED_BYTES / 2;

  private static final int FREE_NAMES_PER_USER = 100;

  private final Map<UsageKey, ByteString> rows = new LinkedHashMap<>();
  private final Multiset<String> namesByUser = HashMultiset.create();
  private int namedBytes;
  private int unnamedBytes;
  private double memoryMbMs;

  DayTable(List<ByteString> stored) {
    stored.forEach(row -> add(UsageFormat.parse(UsageRow.parser(), row)));
  }

  /** The most exact key that there is room for, given what the application has held in all. */
  UsageKey admit(UsageKey exact, long heldMbMs) {
    boolean deservesName =
        (namedBytes < FREELY_NAMED_BYTES && namesByUser.count(exact.user()) < FREE_NAMES_PER_USER)
            || heldMbMs > 2 * memoryMbMs / rows.size();
    if (rows.containsKey(exact) || (deservesName && namedBytes < MAX_NAMED_BYTES)) {
      return exact;
    }
    UsageKey unnamed = new UsageKey(exact.user(), exact.queue(), "");
    return rows.containsKey(unnamed) || unnamedBytes < MAX_UNNAMED_BYTES
        ? unnamed
        : new UsageKey("", "", "");
  }

  void add(UsageRow row) {
    UsageKey key = UsageKey.of(row);
    memoryMbMs += row.getAmounts().getAllocatedMemoryMbMs();
    ByteString earlier = rows.get(key);
    if (earlier != null) {
      rows.put(
          key, UsageKey.sum(UsageFormat.parse(UsageRow.parser(), earlier), row).toByteString());
      return;
    }
    rows.put(key, row.toByteString());
    int bytes = BYTES_PER_ROW + key.rowOf(UsageRow.getDefaultInstance()).getSerializedSize();
    if (key.name().isEmpty()) {
      unnamedBytes += bytes;
    } else {
      namedBytes += bytes;
      namesByUser.add(key.user());
    }
  }

  Collection<ByteString> rows() {
    return rows.values();
  }
}
