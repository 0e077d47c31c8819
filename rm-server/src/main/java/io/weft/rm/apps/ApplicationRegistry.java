package io.weft.rm.apps;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Sizes;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.Submission;
import io.weft.rm.scheduler.User;
import io.weft.rm.term.ResourceManagerLimits;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The applications that are known: all that are live, and the latest that have been cleared away.
 */
final class ApplicationRegistry {
  /** A live application's submission stays in memory, for its next attempt. */
  private static final long MAX_BYTES_PER_USER = 256 << 20;

  private final ResourceManagerLimits limits;
  private final Map<ApplicationId, Application> live = new LinkedHashMap<>();
  private final Map<ApplicationId, Application> finished = new LinkedHashMap<>();
  private final Map<String, Long> forgottenByState = new HashMap<>();
  private final Map<String, Long> results = new HashMap<>();
  private final Map<ApplicationId, Integer> liveBytes = new HashMap<>();
  private final Multiset<String> liveByUser = HashMultiset.create();
  private final Multiset<String> liveBytesByUser = HashMultiset.create();
  private volatile boolean aclsNameGroups;

  ApplicationRegistry(ResourceManagerLimits limits) {
    this.limits = limits;
  }

  void add(Application application) {
    live.put(application.id(), application);
    int bytes = application.record().submission().getSerializedSize();
    liveBytes.put(application.id(), bytes);
    liveByUser.add(application.user());
    liveBytesByUser.add(application.user(), bytes);
    if (application.record().aclsNameGroups()) {
      aclsNameGroups = true;
    }
  }

  Optional<Application> find(ApplicationId id) {
    Application application = live.get(id);
    return Optional.ofNullable(application == null ? finished.get(id) : application);
  }

  Application require(ApplicationId id) {
    return find(id)
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.APPLICATION_NOT_FOUND,
                    "There is no %s. The cluster remembers its last %d finished applications."
                        .formatted(id, limits.maxFinishedApplications())));
  }

  /** The verb is for the refusal, as in "may not kill". */
  Application require(User user, ApplicationIdProto id, ApplicationRights needed, String verb) {
    Application application = require(ApplicationId.from(id));
    if (!application.rightsOf(user).include(needed)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "%s may not %s %s. Only %s, administrators and those in its %s ACL may."
              .formatted(
                  user.name(),
                  verb,
                  application.id(),
                  application.user(),
                  needed.name().toLowerCase(Locale.ROOT)));
    }
    return application;
  }

  /** Checks the cluster's limit on live applications, and the user's, so that none takes all. */
  void requireRoom(String user, Submission submission) {
    limits.admission().requireRoom(live.size(), user, liveByUser.count(user));
    if (liveBytesByUser.count(user) + submission.getSerializedSize() > MAX_BYTES_PER_USER) {
      throw WeftException.invalidRequest(
          "The submissions of %s's live applications may take %s in all. Submit once some have ended."
              .formatted(user, Sizes.ofBytes(MAX_BYTES_PER_USER)));
    }
  }

  boolean aclsNameGroups() {
    return aclsNameGroups;
  }

  Stream<Application> all() {
    return Stream.concat(finished.values().stream(), live.values().stream());
  }

  /** With those that are forgotten, so that the counts of final states never fall. */
  Map<String, Long> countByState() {
    Map<String, Long> counts = new HashMap<>(forgottenByState);
    all().forEach(application -> counts.merge(application.announcedState().name(), 1L, Long::sum));
    return counts;
  }

  /** Of all that have been cleared away, by their final status. */
  Map<String, Long> countByResult() {
    return Map.copyOf(results);
  }

  List<Long> idTimestamps() {
    return all().map(application -> application.id().clusterTimestamp()).distinct().toList();
  }

  void retire(Application application) {
    live.remove(application.id());
    liveByUser.remove(application.user());
    liveBytesByUser.remove(
        application.user(), Objects.requireNonNull(liveBytes.remove(application.id())));
    finished.put(application.id(), application);
    results.merge(application.record().proto().getOutcome().getFinalStatus().name(), 1L, Long::sum);
    if (finished.size() > limits.maxFinishedApplications()) {
      Application oldest = finished.values().iterator().next();
      finished.remove(oldest.id());
      forgottenByState.merge(oldest.announcedState().name(), 1L, Long::sum);
      oldest.record().forget();
    }
  }
}
