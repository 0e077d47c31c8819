package io.weft.system.simulation;

import io.weft.common.ids.ApplicationId;
import io.weft.proto.ApplicationState;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredRecord;
import io.weft.rm.store.FencedWriter.Write;
import io.weft.rm.store.StoredState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What the store holds and what has been promised to clients, and the invariants between them. */
final class Ledger {
  private final Cluster cluster;
  private final World world;
  private final Map<ApplicationId, StoredApplication> stored = new HashMap<>();
  private final Set<ApplicationId> acknowledged = new LinkedHashSet<>();
  private final Set<ApplicationId> ended = new HashSet<>();
  private long latestEpoch;

  Ledger(Cluster cluster) {
    this.cluster = cluster;
    this.world = cluster.world;
  }

  long latestEpoch() {
    return latestEpoch;
  }

  void tookOver(StoredState found) {
    latestEpoch = found.epoch();
    Set<StoredApplication> read =
        found.records().stream()
            .filter(StoredRecord::hasApplication)
            .map(StoredRecord::getApplication)
            .collect(Collectors.toSet());
    world.require(
        read.equals(new HashSet<>(stored.values())),
        Invariant.A_NEW_LEADER_READS_WHAT_WAS_WRITTEN,
        "epoch " + latestEpoch);
  }

  void wrote(long epoch, Write write) {
    world.require(
        epoch == latestEpoch, Invariant.A_DEPOSED_LEADER_WRITES_NOTHING, "epoch " + epoch);
    if (!write.record().hasApplication()) {
      return;
    }
    StoredApplication next = write.record().getApplication();
    ApplicationId id = ApplicationId.from(next.getSubmission().getId());
    StoredApplication previous = write.removal() ? stored.remove(id) : stored.put(id, next);
    world.require(
        previous == null || !previous.hasOutcome() || agree(previous, next.getOutcome().getState()),
        Invariant.AN_OUTCOME_NEVER_CHANGES,
        id);
    world.require(
        cluster.faultSet != FaultSet.DAEMONS_FAIL || next.getFailedAtMsCount() == 0,
        Invariant.PREEMPTION_AND_FULL_NODES_COST_NO_ATTEMPT,
        "a master of " + id);
    if (isRunning(next) && !isRunning(previous)) {
      world.require(mayRun(next), Invariant.NO_MORE_APPLICATIONS_RUN_THAN_ALLOWED, id);
    }
  }

  StoredApplication record(ApplicationId id) {
    return stored.get(id);
  }

  void acknowledged(ApplicationId id) {
    acknowledged.add(id);
  }

  /** A client or a master has been told how the application ended. */
  void told(ApplicationId id, ApplicationState outcome) {
    world.require(
        stored.containsKey(id) && agree(stored.get(id), outcome),
        Invariant.AN_OUTCOME_IS_STORED_BEFORE_IT_IS_TOLD,
        id);
  }

  /** A leader acts on an outcome from the moment that it begins to write it. */
  void writing(StoredRecord record) {
    if (record.getApplication().hasOutcome()) {
      ended.add(ApplicationId.from(record.getApplication().getSubmission().getId()));
    }
  }

  boolean hasOutcome(ApplicationId id) {
    return stored.containsKey(id) && stored.get(id).hasOutcome();
  }

  boolean hasEnded(ApplicationId id) {
    return ended.contains(id);
  }

  void check() {
    for (ApplicationId id : acknowledged) {
      world.require(isSubmitted(id), Invariant.AN_ACKNOWLEDGED_APPLICATION_IS_STORED, id);
    }
  }

  void checkAtTheEnd() {
    for (ApplicationId id : stored.keySet()) {
      world.require(
          acknowledged.contains(id) || !isSubmitted(id),
          Invariant.A_SUBMISSION_MAKES_ONE_APPLICATION,
          id);
    }
  }

  /** It may have passed each limit under any of the queue files since its submission. */
  private boolean mayRun(StoredApplication newcomer) {
    List<QueueFile> files = cluster.administrator.queuesSince(newcomer.getSubmittedAtMs());
    for (QueueFile.Queue queue : files.get(0).queues()) {
      long inQueue = running(other -> queue.contains(other.getSubmission().getQueue()));
      if (queue.contains(newcomer.getSubmission().getQueue())
          && files.stream().allMatch(file -> inQueue > file.queue(queue.path()).running())) {
        return false;
      }
    }
    long ofUser = running(other -> other.getUser().equals(newcomer.getUser()));
    return files.stream().anyMatch(file -> ofUser <= file.runningPerUser());
  }

  private long running(Predicate<StoredApplication> counts) {
    return stored.values().stream().filter(Ledger::isRunning).filter(counts).count();
  }

  private static boolean isRunning(StoredApplication record) {
    return record.getAttemptsCount() > 0 && !record.hasOutcome();
  }

  /** An id has a record from when it is issued. */
  private boolean isSubmitted(ApplicationId id) {
    return stored.containsKey(id) && stored.get(id).getSubmittedAtMs() != 0;
  }

  private static boolean agree(StoredApplication record, ApplicationState outcome) {
    return record.getOutcome().getState() == outcome;
  }
}
