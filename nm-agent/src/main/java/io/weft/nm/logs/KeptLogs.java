package io.weft.nm.logs;

import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Clock;
import io.weft.proto.LocalApplicationRecord;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** The finished applications whose logs have had to stay on this node, and their sizes. */
final class KeptLogs {
  private static final int MAX_DOUBLINGS = 6;

  private record Kept(LocalApplicationRecord record, long bytes, int tries, long triedAtMs) {}

  private final Map<ApplicationId, Kept> kept = new HashMap<>();
  private final Duration firstPause;

  KeptLogs(Duration firstPause) {
    this.firstPause = firstPause;
  }

  synchronized boolean contains(ApplicationId application) {
    return kept.containsKey(application);
  }

  synchronized void add(LocalApplicationRecord record, long bytes) {
    kept.put(ApplicationId.from(record.getId()), new Kept(record, bytes, 0, 0));
  }

  synchronized void remove(ApplicationId application) {
    kept.remove(application);
  }

  /** Doubles the pause before the next try. Returns whether this was the first failure. */
  synchronized boolean failed(ApplicationId application) {
    Kept now =
        kept.computeIfPresent(
            application,
            (id, old) ->
                new Kept(old.record(), old.bytes(), old.tries() + 1, Clock.SYSTEM.monotonicMs()));
    return now == null || now.tries() == 1;
  }

  synchronized boolean isDue(ApplicationId application) {
    Kept logs = kept.get(application);
    return logs == null
        || logs.tries() == 0
        || Clock.SYSTEM.monotonicMs() - logs.triedAtMs()
            >= firstPause.toMillis() << Math.min(logs.tries() - 1, MAX_DOUBLINGS);
  }

  /** What must go for the rest to fit: always the oldest logs of the user who keeps the most. */
  synchronized Set<ApplicationId> surplus(long limitBytes) {
    Map<String, Long> bytesByUser = new HashMap<>();
    Map<String, Queue<Kept>> logsByUser = new HashMap<>();
    Comparator<Kept> byAge = Comparator.comparingLong(logs -> logs.record().getFinishedAtMs());
    long excessBytes = -limitBytes;
    for (Kept logs : kept.values()) {
      String user = logs.record().getUser();
      bytesByUser.merge(user, logs.bytes(), Long::sum);
      logsByUser.computeIfAbsent(user, first -> new PriorityQueue<>(byAge)).add(logs);
      excessBytes += logs.bytes();
    }
    Set<ApplicationId> surplus = new HashSet<>();
    while (excessBytes > 0) {
      String user = Collections.max(bytesByUser.entrySet(), Map.Entry.comparingByValue()).getKey();
      Kept oldest = Objects.requireNonNull(logsByUser.get(user)).remove();
      surplus.add(ApplicationId.from(oldest.record().getId()));
      bytesByUser.merge(user, -oldest.bytes(), Long::sum);
      excessBytes -= oldest.bytes();
    }
    return surplus;
  }
}
