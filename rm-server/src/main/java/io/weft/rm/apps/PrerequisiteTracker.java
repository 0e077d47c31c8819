package io.weft.rm.apps;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationState;
import io.weft.proto.FinalStatus;
import io.weft.proto.Submission;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Tells applications how those that they come after have ended. Only a stored outcome counts, so
 * nothing starts on a success that a failover could undo. A prerequisite is always the older
 * submission, so there can be no cycle.
 */
final class PrerequisiteTracker {
  private static final int MOST_NAMED = 5;

  private final ApplicationRegistry registry;
  private final SetMultimap<ApplicationId, Application> dependents = LinkedHashMultimap.create();

  PrerequisiteTracker(ApplicationRegistry registry) {
    this.registry = registry;
  }

  static String describe(List<ApplicationId> awaited) {
    int unnamed = awaited.size() - MOST_NAMED;
    return "Waiting for %s%s to succeed. It holds no room meanwhile."
        .formatted(
            awaited.stream()
                .limit(MOST_NAMED)
                .map(String::valueOf)
                .collect(Collectors.joining(", ")),
            unnamed > 0 ? " and " + unnamed + " more" : "");
  }

  /** Those that the submission must wait for. Refuses one that could never start. */
  List<ApplicationIdProto> awaitedBy(Submission submission) {
    return submission.getAfterList().stream()
        .map(ApplicationId::from)
        .distinct()
        .filter(this::mayYetSucceed)
        .map(ApplicationId::toProto)
        .toList();
  }

  void add(Application application) {
    application.record().awaited().forEach(id -> dependents.put(id, application));
  }

  void outcomeStored(Application ended) {
    ended.record().awaited().forEach(id -> dependents.remove(id, ended));
    for (Application dependent : dependents.removeAll(ended.id())) {
      if (!hasSucceeded(ended)) {
        dependent.fail("It did not start, because " + describeFailure(ended) + ".");
      } else if (!dependent.isOver()) {
        dependent.prerequisiteSucceeded(ended.id());
      }
    }
  }

  /** Once all is recovered, fails those that wait for an application which the store has lost. */
  void failIfUnknown() {
    for (ApplicationId id : List.copyOf(dependents.keySet())) {
      if (registry.find(id).isEmpty()) {
        for (Application dependent : dependents.removeAll(id)) {
          dependent.fail(
              "It did not start, because the cluster has lost its record of %s, which it comes after."
                  .formatted(id));
        }
      }
    }
  }

  private boolean mayYetSucceed(ApplicationId id) {
    Application prerequisite =
        registry
            .find(id)
            .orElseThrow(
                () ->
                    WeftException.invalidRequest(
                        "It cannot come after %s, which the cluster does not know or has forgotten."
                            .formatted(id)));
    if (!prerequisite.whenOutcomeStored().isDone()) {
      return true;
    }
    if (hasSucceeded(prerequisite)) {
      return false;
    }
    throw WeftException.invalidRequest(
        "It could never start, because " + describeFailure(prerequisite) + ".");
  }

  private static boolean hasSucceeded(Application ended) {
    return ended.record().proto().getOutcome().getFinalStatus() == FinalStatus.FINAL_SUCCEEDED;
  }

  private static String describeFailure(Application ended) {
    return "%s, which it comes after, %s"
        .formatted(
            ended.id(),
            ended.announcedState() == ApplicationState.KILLED ? "was killed" : "did not succeed");
  }
}
