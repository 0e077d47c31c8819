package io.weft.rm.usage;

import io.weft.common.resources.RecurringWork;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.DailyUsageRow;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredUsageDay;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageRow;
import io.weft.rm.store.StateStore;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Usage by day, user, queue and name. */
final class DailyUsage {
  /** Thirteen months. Days are counted, not dated, so that a clock that leaps ahead erases none. */
  static final int DAYS_KEPT = 400;

  private static final int MAX_NAME_CHARS = 100;

  private final StateStore store;
  private final NavigableMap<Integer, StoredUsageDay> stored = new TreeMap<>();

  /** The days that have had more since they were stored, and the last that was. */
  private final NavigableMap<Integer, DayTable> open = new TreeMap<>();

  private final Set<Integer> changed = new TreeSet<>();

  DailyUsage(StateStore store, List<StoredUsageDay> days) {
    this.store = store;
    days.forEach(day -> stored.put(day.getDay(), day));
  }

  long lastRound() {
    return stored.values().stream().mapToLong(StoredUsageDay::getRound).max().orElse(0);
  }

  /** Adds what an application has consumed since its last charge, and returns that as a row. */
  UsageRow charge(int day, ApplicationSummary application, UsageAmounts rise) {
    UsageKey exact =
        new UsageKey(application.getUser(), application.getQueue(), nameOf(application));
    UsageRow row =
        table(day)
            .admit(exact, application.getTotals().getAllocatedMemoryMbMs())
            .rowOf(UsageRow.newBuilder().setAmounts(rise).setLatest(application.getId()).build());
    add(day, row);
    return row;
  }

  /** Adds what an earlier leader had charged in that round, unless it has stored the day since. */
  void recover(long round, DailyUsageRow charged) {
    StoredUsageDay day = stored.get(charged.getDay());
    if (day == null || day.getRound() < round) {
      add(charged.getDay(), charged.getRow());
    }
  }

  void endRound(long round) {
    for (int day : changed) {
      StoredUsageDay next = current(day).setRound(round).build();
      stored.put(day, next);
      store.put(StoredRecord.newBuilder().setUsageDay(next).build(), () -> {});
    }
    if (!changed.isEmpty()) {
      open.keySet().retainAll(Set.of(Collections.max(changed)));
      changed.clear();
    }
    while (stored.size() > DAYS_KEPT) {
      StoredUsageDay oldest = stored.pollFirstEntry().getValue();
      store.remove(StoredRecord.newBuilder().setUsageDay(oldest).build(), () -> {});
    }
  }

  /** Oldest first. */
  List<StoredUsageDay> since(int first) {
    NavigableMap<Integer, StoredUsageDay> days = new TreeMap<>(stored);
    changed.forEach(day -> days.put(day, current(day).build()));
    return List.copyOf(days.tailMap(first).values());
  }

  private StoredUsageDay.Builder current(int day) {
    return StoredUsageDay.newBuilder()
        .setVersion(UsageFormat.VERSION)
        .setDay(day)
        .addAllRows(table(day).rows());
  }

  private void add(int day, UsageRow row) {
    table(day).add(row);
    changed.add(day);
  }

  private DayTable table(int day) {
    return open.computeIfAbsent(
        day,
        unused ->
            new DayTable(
                stored.getOrDefault(day, StoredUsageDay.getDefaultInstance()).getRowsList()));
  }

  private static String nameOf(ApplicationSummary application) {
    String name =
        RecurringWork.of(application.getUser(), application.getType(), application.getName())
            .namePattern();
    if (name.codePointCount(0, name.length()) > MAX_NAME_CHARS) {
      return name.substring(0, name.offsetByCodePoints(0, MAX_NAME_CHARS));
    }
    return name.isEmpty() ? "(no name)" : name;
  }
}
