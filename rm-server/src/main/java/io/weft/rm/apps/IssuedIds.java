package io.weft.rm.apps;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Timer;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * The ids that have been handed out and not yet used, and whose each is. An id is stored under its
 * application's name, so submitting replaces the record, and forgetting the application leaves
 * nothing that would admit the id again.
 */
final class IssuedIds {
  /** A client that fails before it submits leaves its id behind. */
  static final Duration LIFE = Duration.ofDays(1);

  static final int MAX_PER_USER = 10_000;

  private final Term term;
  private final StagingCleaner staging;

  /** Each user's, oldest first, with the timers that withdraw them. */
  private final Map<String, Map<ApplicationId, Timer>> byUser = new HashMap<>();

  private int issued;

  IssuedIds(Term term, StagingCleaner staging) {
    this.staging = staging;
    this.term = term;
  }

  /** Completes once it is stored, so that a submission may span a change of ResourceManager. */
  CompletableFuture<ApplicationId> issueTo(String user) {
    staging.requireRoomFor(user);
    ApplicationId id = new ApplicationId(term.clusterTimestamp(), ++issued);
    hold(user, id, LIFE);
    return term.stored(recordOf(user, id)).thenApply(done -> id);
  }

  void recover(StoredApplication record) {
    hold(
        record.getUser(),
        ApplicationId.from(record.getSubmission().getId()),
        LIFE.minusMillis(term.wallMs() - record.getIssuedAtMs()));
  }

  void require(String user, ApplicationId id) {
    if (!byUser.getOrDefault(user, Map.of()).containsKey(id)) {
      throw WeftException.invalidRequest(
          "%s was not issued to %s, or has been used or has lapsed. Ask for a new id."
              .formatted(id, user));
    }
  }

  void use(String user, ApplicationId id) {
    Map<ApplicationId, Timer> ids = Objects.requireNonNull(byUser.get(user));
    Objects.requireNonNull(ids.remove(id)).cancel();
    if (ids.isEmpty()) {
      byUser.remove(user);
    }
  }

  private void hold(String user, ApplicationId id, Duration life) {
    Map<ApplicationId, Timer> ids = byUser.computeIfAbsent(user, unused -> new LinkedHashMap<>());
    Duration left = life.isNegative() ? Duration.ZERO : life;
    ids.put(id, term.loop().after(left, () -> lapse(user, id)));
    if (ids.size() > MAX_PER_USER) {
      lapse(user, ids.keySet().iterator().next());
    }
  }

  /** Its client may have died with its files staged. */
  private void lapse(String user, ApplicationId id) {
    use(user, id);
    staging.discard(id, user, () -> term.store().remove(recordOf(user, id), () -> {}));
  }

  private StoredRecord recordOf(String user, ApplicationId id) {
    return StoredRecord.newBuilder()
        .setApplication(
            StoredApplication.newBuilder()
                .setSubmission(Submission.newBuilder().setId(id.toProto()))
                .setUser(user)
                .setIssuedAtMs(term.wallMs()))
        .build();
  }
}
