package io.weft.rm.apps;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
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
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The applications that are known: all that are live, and the latest that have been cleared away.
 */
final class ApplicationRegistry {
  private final ResourceManagerLimits limits;
  private final Map<ApplicationId, Application> live = new LinkedHashMap<>();
  private final Map<ApplicationId, Application> finished = new LinkedHashMap<>();
  private final Map<String, Long> forgottenByState = new HashMap<>();
  private final AdmissionLimits admissionLimits;
  private volatile boolean aclsNameGroups;

  ApplicationRegistry(ResourceManagerLimits limits) {
    this.limits = limits;
    this.admissionLimits = new AdmissionLimits(limits);
  }

  void add(Application application) {
    live.put(application.id(), application);
    admissionLimits.add(application);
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

  void requireRoom(User user, Submission submission) {
    admissionLimits.requireRoom(user.name(), submission);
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

  List<Long> idTimestamps() {
    return all().map(application -> application.id().clusterTimestamp()).distinct().toList();
  }

  void retire(Application application) {
    live.remove(application.id());
    admissionLimits.remove(application);
    finished.put(application.id(), application);
    if (finished.size() > limits.maxFinishedApplications()) {
      Application oldest = finished.values().iterator().next();
      finished.remove(oldest.id());
      forgottenByState.merge(oldest.announcedState().name(), 1L, Long::sum);
      oldest.record().forget();
    }
  }
}
