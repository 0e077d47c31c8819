package io.weft.mr.shuffle;

import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskAttemptId;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Which map outputs a reducer still needs, and which to ask for next. A node is given to one
 * fetcher at a time, so a slow one holds up no other.
 */
final class FetchQueue {
  /** Outputs of one node, which is the holder's until it says how the fetch went. */
  record Assignment(Peer peer, List<MapOutputLocation> outputs, long startedAtNanos) {}

  /** A node, at one address of its shuffle service. */
  record Peer(NodeId node, Endpoint service) {
    static Peer of(MapOutputLocation output) {
      return new Peer(output.node(), output.shuffleService());
    }
  }

  private static final class Backlog {
    /** With the time from which each may be asked for. */
    final Map<MapOutputLocation, Long> dueAtNanos = new LinkedHashMap<>();

    boolean assigned;
    @Nullable Long failingSinceNanos;

    /** As many as one request may ask for. */
    List<MapOutputLocation> dueBy(long nowNanos) {
      return dueAtNanos.entrySet().stream()
          .filter(output -> output.getValue() <= nowNanos)
          .limit(ShuffleFrames.MAX_OUTPUTS_PER_REQUEST)
          .map(Map.Entry::getKey)
          .toList();
    }

    long firstDueAtNanos() {
      return dueAtNanos.values().stream().min(Long::compare).orElse(Long.MAX_VALUE);
    }
  }

  private final int maps;
  private final long retryIntervalNanos;
  private final long retryTimeoutNanos;
  private final long originNanos = System.nanoTime();
  private final BitSet settledMaps = new BitSet();
  private final Map<Integer, MapOutputLocation> wantedByMap = new HashMap<>();
  private final Map<Peer, Backlog> backlogs = new LinkedHashMap<>();
  private int settledCount;
  private @Nullable Throwable failure;

  FetchQueue(int maps, Duration retryInterval, Duration retryTimeout) {
    this.maps = maps;
    this.retryIntervalNanos = retryInterval.toNanos();
    this.retryTimeoutNanos = retryTimeout.toNanos();
  }

  /** A later output of a map takes the place of an earlier one. */
  synchronized void available(MapOutputLocation output) {
    if (!settledMaps.get(output.mapIndex())) {
      forget(output.mapIndex());
      wantedByMap.put(output.mapIndex(), output);
      backlogs.computeIfAbsent(Peer.of(output), peer -> new Backlog()).dueAtNanos.put(output, 0L);
      notifyAll();
    }
  }

  synchronized void obsolete(TaskAttemptId attempt) {
    MapOutputLocation wanted = wantedByMap.get(attempt.task().index());
    if (wanted != null && wanted.attempt().equals(attempt)) {
      forget(wanted.mapIndex());
    }
  }

  synchronized boolean wants(MapOutputLocation output) {
    return output.equals(wantedByMap.get(output.mapIndex()));
  }

  /** Whether its map is still needed, but from another attempt. */
  synchronized boolean isSuperseded(MapOutputLocation output) {
    return !settledMaps.get(output.mapIndex()) && !wants(output);
  }

  /** Nothing more is needed of this map. */
  synchronized void settle(int map) {
    forget(map);
    if (!settledMaps.get(map)) {
      settledMaps.set(map);
      if (++settledCount == maps) {
        notifyAll();
      }
    }
  }

  /** Waits for work. Empty when there will be none. */
  synchronized Optional<Assignment> take() throws InterruptedException {
    while (!isOver()) {
      long nowNanos = nowNanos();
      long nextDueAtNanos = Long.MAX_VALUE;
      for (Map.Entry<Peer, Backlog> entry : backlogs.entrySet()) {
        Backlog backlog = entry.getValue();
        if (!backlog.assigned) {
          List<MapOutputLocation> due = backlog.dueBy(nowNanos);
          if (!due.isEmpty()) {
            backlog.assigned = true;
            return Optional.of(new Assignment(entry.getKey(), due, nowNanos));
          }
          nextDueAtNanos = Math.min(nextDueAtNanos, backlog.firstDueAtNanos());
        }
      }
      TimeUnit.NANOSECONDS.timedWait(this, nextDueAtNanos - nowNanos);
    }
    return Optional.empty();
  }

  /**
   * Puts off an output that its node cannot give, to leave time for the map to run again. Returns
   * whether it is still wanted.
   */
  synchronized boolean lost(MapOutputLocation output) {
    Backlog backlog = backlogs.get(Peer.of(output));
    return backlog != null
        && backlog.dueAtNanos.replace(output, nowNanos() + retryTimeoutNanos) != null;
  }

  /** Ends an assignment in which the node answered. */
  synchronized void answered(Assignment assignment) {
    handBack(assignment).failingSinceNanos = null;
  }

  /**
   * Ends an assignment in which the node fell silent. Returns all its outputs if it has been
   * failing for too long, else none.
   *
   * @param fetchedAny whether it gave some outputs before that
   */
  synchronized List<MapOutputLocation> unanswered(Assignment assignment, boolean fetchedAny) {
    Backlog backlog = handBack(assignment);
    long nowNanos = nowNanos();
    backlog.dueAtNanos.replaceAll((output, due) -> Math.max(due, nowNanos + retryIntervalNanos));

    if (fetchedAny) {
      backlog.failingSinceNanos = nowNanos;
    } else if (backlog.failingSinceNanos == null) {
      backlog.failingSinceNanos = assignment.startedAtNanos();
    }
    if (nowNanos - backlog.failingSinceNanos < retryTimeoutNanos) {
      return List.of();
    }
    backlog.failingSinceNanos = null;
    return List.copyOf(backlog.dueAtNanos.keySet());
  }

  /** Ends the shuffle early. The first cause is the one that counts. */
  synchronized void fail(Throwable cause) {
    if (!isOver()) {
      failure = cause;
      notifyAll();
    }
  }

  /** Waits until every map is settled, or the shuffle has failed. */
  synchronized void awaitEnd() throws InterruptedException {
    while (!isOver()) {
      wait();
    }
  }

  synchronized Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  synchronized boolean isOver() {
    return settledCount == maps || failure != null;
  }

  /** Whether every output that the reducer has heard of is fetched, and others are missing. */
  synchronized boolean isWaitingForMaps() {
    return !isOver() && wantedByMap.isEmpty();
  }

  synchronized float settledFraction() {
    return maps == 0 ? 1 : (float) settledCount / maps;
  }

  private Backlog handBack(Assignment assignment) {
    Backlog backlog = Objects.requireNonNull(backlogs.remove(assignment.peer()));
    backlog.assigned = false;
    if (!backlog.dueAtNanos.isEmpty()) {
      // At the back of the line, so that every node gets its turn.
      backlogs.put(assignment.peer(), backlog);
    }
    notifyAll();
    return backlog;
  }

  private void forget(int map) {
    MapOutputLocation output = wantedByMap.remove(map);
    if (output != null) {
      Objects.requireNonNull(backlogs.get(Peer.of(output))).dueAtNanos.remove(output);
    }
  }

  private long nowNanos() {
    return System.nanoTime() - originNanos;
  }
}
