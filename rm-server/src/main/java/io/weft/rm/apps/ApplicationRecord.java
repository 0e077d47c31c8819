package io.weft.rm.apps;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.NodeId;
import io.weft.common.security.SigningKey;
import io.weft.common.text.PlainText;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.Sizing;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredAttempt;
import io.weft.proto.StoredConsumption;
import io.weft.proto.StoredOutcome;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredToken;
import io.weft.proto.Submission;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.policy.AccessList;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What is stored of one application, and the bounds that keep it within one record. */
final class ApplicationRecord {
  static final int MAX_DIAGNOSTICS_CHARS = 32 << 10;

  private static final int ATTEMPTS_KEPT = 8;
  private static final Duration BACKOFF_MEMORY = Duration.ofMinutes(10);
  private static final int MAX_DOUBLINGS = 5;
  private static final int MAX_FAILURE_CHARS = 2048;
  private static final int MAX_NODE_LIST_BYTES = 640 << 10;
  private static final int LIST_ENTRY_OVERHEAD_BYTES = 3;

  private final Term term;
  private final AccessList viewers;
  private final AccessList modifiers;
  private StoredApplication record;
  private boolean forgotten;

  ApplicationRecord(Term term, StoredApplication record) {
    this.term = term;
    this.viewers = AccessList.parse(record.getSubmission().getViewAcl());
    this.modifiers = AccessList.parse(record.getSubmission().getModifyAcl());
    this.record = record;
  }

  /** Each application's record, or else its spare, which is trusted no further than an export. */
  static List<StoredApplication> allIn(List<StoredRecord> records) {
    Map<ApplicationIdProto, StoredApplication> byId = new HashMap<>();
    for (StoredRecord record : records) {
      if (record.hasApplication()) {
        byId.put(record.getApplication().getSubmission().getId(), record.getApplication());
      } else if (record.hasSpareApplication()) {
        StoredApplication spare = record.getSpareApplication();
        byId.putIfAbsent(
            spare.getSubmission().getId(),
            spare.toBuilder().setRestored(!spare.hasOutcome()).build());
      }
    }
    return List.copyOf(byId.values());
  }

  /** As its owner, or by its ACLs. */
  ApplicationRights rightsOf(User user) {
    if (user.name().equals(record.getUser()) || modifiers.allows(user.name(), user.groups())) {
      return ApplicationRights.MODIFY;
    }
    return viewers.allows(user.name(), user.groups())
        ? ApplicationRights.VIEW
        : ApplicationRights.LIST;
  }

  boolean aclsNameGroups() {
    return !viewers.groups().isEmpty() || !modifiers.groups().isEmpty();
  }

  StoredApplication proto() {
    return record;
  }

  Submission submission() {
    return record.getSubmission();
  }

  /** Empty without Kerberos. */
  ByteString clientKey(AttemptId attempt) {
    return record.hasClientSecret()
        ? SigningKey.from(record.getClientSecret()).forAttempt(attempt).toProto().getSecret()
        : ByteString.EMPTY;
  }

  Optional<StoredAttempt> lastAttempt() {
    return record.getAttemptsList().stream().reduce((earlier, later) -> later);
  }

  Optional<AttemptId> lastAttemptId() {
    return lastAttempt().map(last -> AttemptId.from(last.getMaster().getContainer().getAttempt()));
  }

  int maxAttempts() {
    int wanted = submission().getUnmanaged() ? 1 : submission().getMaxAttempts();
    int limit = term.limits().maxAttempts();
    return wanted == 0 ? limit : Math.min(wanted, limit);
  }

  int attemptsLeft() {
    return maxAttempts() - countedFailures().size();
  }

  /** How much longer the next attempt waits, so that a passing fault does not use them all up. */
  Duration backoffLeft() {
    long nowMs = term.wallMs();
    List<Long> agesMs =
        record.getAttemptsList().stream()
            .filter(attempt -> !attempt.getFailure().isEmpty())
            .map(attempt -> Math.max(0, nowMs - attempt.getFailedAtMs()))
            .filter(ageMs -> ageMs < BACKOFF_MEMORY.toMillis())
            .toList();
    if (agesMs.isEmpty()) {
      return Duration.ZERO;
    }
    long wholeMs =
        term.limits().masterBackoff().toMillis() << Math.min(MAX_DOUBLINGS, agesMs.size() - 1);
    return Duration.ofMillis(Math.max(0, wholeMs - Collections.min(agesMs)));
  }

  /** The applications that it comes after, and that have yet to succeed. */
  List<ApplicationId> awaited() {
    return Lists.transform(record.getAwaitedList(), ApplicationId::from);
  }

  void stopAwaiting(ApplicationId succeeded) {
    List<ApplicationIdProto> rest = new ArrayList<>(record.getAwaitedList());
    rest.remove(succeeded.toProto());
    record = record.toBuilder().clearAwaited().addAllAwaited(rest).build();
  }

  void becameEligible() {
    record = record.toBuilder().setEligibleAtMs(term.wallMs()).build();
  }

  void placed(String queue, int priority) {
    record =
        record.toBuilder()
            .setSubmission(submission().toBuilder().setQueue(queue).setPriority(priority))
            .build();
  }

  void sized(Sizing sizing) {
    if (submission().hasSizing()) {
      record = record.toBuilder().setSubmission(submission().toBuilder().setSizing(sizing)).build();
    }
  }

  void expiresAt(long atMs) {
    record =
        record.toBuilder().setSubmission(submission().toBuilder().setExpiresAtMs(atMs)).build();
  }

  void allocated(GrantIdentifier master, long attemptStartedAtMs) {
    StoredApplication.Builder next =
        record.toBuilder()
            .addAttempts(
                StoredAttempt.newBuilder().setMaster(master).setStartedAtMs(attemptStartedAtMs));
    if (next.getAttemptsCount() > ATTEMPTS_KEPT) {
      next.removeAttempts(0);
    }
    if (next.getLaunchedAtMs() == 0) {
      next.setLaunchedAtMs(term.wallMs());
    }
    record = next.build();
  }

  boolean forgives(AttemptFailure failure) {
    return failure.blame() == AttemptFailure.Blame.FORGIVABLE && !record.getLossForgiven();
  }

  void masterGrew(long memoryMb, String notice) {
    record =
        record.toBuilder()
            .setMasterMemoryMb(memoryMb)
            .setMasterGrowth(PlainText.shortened(notice, MAX_FAILURE_CHARS))
            .build();
  }

  void failed(AttemptFailure failure) {
    StoredApplication.Builder next = record.toBuilder();
    lastAttempt()
        .ifPresent(
            last ->
                next.setAttempts(
                    record.getAttemptsCount() - 1,
                    last.toBuilder()
                        .setFailedAtMs(term.wallMs())
                        .setFailure(
                            PlainText.shortened(failure.diagnostics(), MAX_FAILURE_CHARS))));
    if (forgives(failure)) {
      next.setLossForgiven(true);
    } else if (failure.blame() != AttemptFailure.Blame.CLUSTER
        && failure.blame() != AttemptFailure.Blame.SIZE) {
      next.clearFailedAtMs().addAllFailedAtMs(countedFailures()).addFailedAtMs(term.wallMs());
    }
    record = next.build();
  }

  void ended(StoredOutcome.Builder outcome, Set<NodeId> nodes) {
    int room = MAX_NODE_LIST_BYTES;
    for (NodeId node : nodes) {
      room -= node.toProto().getSerializedSize() + LIST_ENTRY_OVERHEAD_BYTES;
      if (room >= 0) {
        outcome.addNodes(node.toProto());
      }
    }
    outcome
        .setFinishedAtMs(term.wallMs())
        .setDiagnostics(PlainText.shortened(outcome.getDiagnostics(), MAX_DIAGNOSTICS_CHARS));
    record =
        record.toBuilder()
            .setSubmission(submission().toBuilder().clearMaster().clearMasterSecret())
            .setOutcome(outcome)
            .build();
  }

  void foundRunning() {
    record = record.toBuilder().clearRestored().build();
  }

  void consumed(StoredConsumption consumption) {
    record = record.toBuilder().setConsumption(consumption).build();
  }

  /** Its last containers end after its outcome. */
  void storeConsumption(StoredConsumption inAll) {
    consumed(inAll);
    if (!forgotten) {
      storeFirstCopy(() -> {});
    }
  }

  /** With a spare copy, so that one corrupt record does not cost the application. */
  void store(Runnable whenDurable) {
    storeFirstCopy(whenDurable);
    term.store().put(StoredRecord.newBuilder().setSpareApplication(record).build(), () -> {});
  }

  /** For a change that is frequent, or that does no harm if it is lost. */
  void storeFirstCopy(Runnable whenDurable) {
    term.store().put(StoredRecord.newBuilder().setApplication(record).build(), whenDurable);
  }

  /** It stays in the store for as long as a new leader must learn of its staging or its tokens. */
  void forget() {
    forgotten = true;
    if (isSpent()) {
      erase();
    }
  }

  void storeTokens(List<StoredToken> tokens) {
    if (tokens.equals(record.getTokensList())) {
      return;
    }
    record = record.toBuilder().clearTokens().addAllTokens(tokens).build();
    if (isSpent()) {
      erase();
    } else {
      store(() -> {});
    }
  }

  void stagingRemoved() {
    if (record.getStagingRemoved()) {
      return;
    }
    record = record.toBuilder().setStagingRemoved(true).build();
    if (isSpent()) {
      erase();
    } else {
      storeFirstCopy(() -> {});
    }
  }

  private boolean isSpent() {
    return forgotten && record.getStagingRemoved() && record.getTokensCount() == 0;
  }

  private void erase() {
    term.store().remove(StoredRecord.newBuilder().setSpareApplication(record).build(), () -> {});
    term.store().remove(StoredRecord.newBuilder().setApplication(record).build(), () -> {});
  }

  private List<Long> countedFailures() {
    long validityMs = submission().getAttemptFailuresValidityMs();
    return record.getFailedAtMsList().stream()
        .filter(atMs -> validityMs == 0 || term.wallMs() - atMs < validityMs)
        .toList();
  }
}
