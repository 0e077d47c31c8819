package io.weft.rm.sizes;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.RecurringWork;
import io.weft.common.resources.RightSize;
import io.weft.common.resources.RightSize.Run;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The latest runs of each kind of container of each recurring work. Nothing of it is stored. */
final class RunHistory {
  /** Long enough for monthly work. Once its measurements are older, work is measured again. */
  static final Duration KEPT_FOR = Duration.ofDays(35);

  static final int MAX_SERIES = 10_000;

  /** Runs that are compared with each other. */
  record Series(RecurringWork work, String kind) {}

  private record Entry(ApplicationId id, long endedAtMs, Run run) {}

  /** Each user's series in the order of their latest runs, and each one's runs oldest first. */
  private final Map<String, Map<Series, List<Entry>>> byUser = new HashMap<>();

  private int seriesCount;

  /** Replaces what was known of that application. */
  void put(Series series, ApplicationId id, long endedAtMs, Run run) {
    Map<Series, List<Entry>> own =
        byUser.computeIfAbsent(series.work().user(), user -> new LinkedHashMap<>());
    List<Entry> entries = own.remove(series);
    if (entries == null) {
      entries = new ArrayList<>(1);
      seriesCount++;
    }
    own.put(series, entries);
    entries.removeIf(entry -> entry.id().equals(id));
    entries.add(new Entry(id, endedAtMs, run));
    entries.sort(Comparator.comparingLong(Entry::endedAtMs));
    // Runs at a right size must not push out those that it rests on.
    List<Entry> alike =
        entries.stream().filter(entry -> entry.run().measuresNeed() == run.measuresNeed()).toList();
    if (alike.size() > RightSize.RUNS) {
      entries.remove(
          alike.stream()
              .limit(RightSize.RUNS)
              .filter(entry -> !entry.run().raisesSize())
              .findFirst()
              .orElse(alike.get(0)));
    }
    if (seriesCount > MAX_SERIES) {
      forgetOne();
    }
  }

  /** Oldest first. */
  List<Run> runs(Series series, long nowMs) {
    return entries(series)
        .filter(entry -> nowMs - entry.endedAtMs() < KEPT_FOR.toMillis())
        .map(Entry::run)
        .toList();
  }

  Optional<Run> runOf(Series series, ApplicationId id) {
    return entries(series).filter(entry -> entry.id().equals(id)).map(Entry::run).findFirst();
  }

  private Stream<Entry> entries(Series series) {
    return byUser
        .getOrDefault(series.work().user(), Map.of())
        .getOrDefault(series, List.of())
        .stream();
  }

  /** From the user who has most, so that one user's many names cost the others nothing. */
  private void forgetOne() {
    Map<Series, List<Entry>> most =
        Collections.max(byUser.values(), Comparator.comparingInt(Map::size));
    Series oldest = most.keySet().iterator().next();
    most.remove(oldest);
    byUser.remove(oldest.work().user(), Map.of());
    seriesCount--;
  }
}
