package io.weft.rm.scheduler.capacity;

import io.weft.common.config.Key;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Limits;
import io.weft.rm.scheduler.policy.Parsers;
import io.weft.rm.scheduler.policy.Quota;
import io.weft.rm.scheduler.policy.QuotaText;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Reads a queue's limits on users and applications. */
final class CapacityLimits {
  private static final int APPLICATIONS_IN_CLUSTER = 10_000;
  private static final int QUEUES_ON_DEMAND = 1_000;

  private CapacityLimits() {}

  /**
   * Reads them with YARN's defaults.
   *
   * @param ofCluster the queue's guarantee as a fraction of the cluster; zero if that is not fixed
   * @param flexible made by auto-queue-creation-v2, which by default leaves users and
   *     ApplicationMasters all of the queue
   */
  static Limits read(QueueProperties queue, boolean leaf, double ofCluster, boolean flexible) {
    double unsetUserFactor = flexible ? Double.POSITIVE_INFINITY : 1;
    Limits.UserShare users =
        new Limits.UserShare(
            queue.orGlobal("minimum-user-limit-percent", Parsers::percentage).orElse(1.0),
            queue.orGlobal("user-limit-factor", CapacityLimits::factor).orElse(unsetUserFactor),
            userWeights(queue));
    int applications = applications(queue, leaf, ofCluster);
    double perUser = Math.min(1, users.leastFraction() * users.guaranteeFactor());
    Limits.Counts counts =
        new Limits.Counts(
            applications,
            perUser > 0 ? Math.max(1, (int) (applications * perUser)) : applications,
            queue.orGlobal("max-parallel-apps", Parsers::limit).orElse(Limits.UNLIMITED),
            queue
                .get("auto-queue-creation-v2.max-queues", Parsers::limit)
                .or(() -> queue.get("auto-create-child-queue.max-queues", Parsers::limit))
                .orElse(QUEUES_ON_DEMAND));
    double masters =
        queue
            .orGlobal("maximum-am-resource-percent", Parsers::nonNegative)
            .orElse(flexible ? 1 : 0.1);
    return new Limits(
        counts,
        new Limits.MasterShare(Math.min(1, masters), false),
        Optional.of(users),
        new Limits.Each(
            largestContainer(queue),
            queue
                .inherited("maximum-application-resources", QuotaText.LIMIT::parse)
                .orElse(Quota.ALL),
            lifetime(queue),
            queue.get("default-application-priority", Parsers::whole).orElse(0),
            queue.inherited("right-size", Key::parseFlag).orElse(false)));
  }

  private static int applications(QueueProperties queue, boolean leaf, double ofCluster) {
    CapacityFile file = queue.file();
    int inCluster =
        file.get("maximum-applications", Parsers::limit).orElse(APPLICATIONS_IN_CLUSTER);
    if (!leaf) {
      return queue.parent() == null ? inCluster : Limits.UNLIMITED;
    }
    Optional<Integer> inEachQueue = file.get("global-queue-max-application", Parsers::whole);
    return queue
        .get("maximum-applications", Parsers::whole)
        .filter(limit -> limit >= 0)
        .or(() -> inEachQueue.filter(limit -> limit > 0))
        .orElse(ofCluster > 0 ? Math.max(1, (int) (inCluster * ofCluster + 1e-6)) : inCluster);
  }

  private static Map<String, Double> userWeights(QueueProperties queue) {
    QueueProperties parent = queue.parent();
    Map<String, Double> weights = parent == null ? new HashMap<>() : userWeights(parent);
    for (String user : queue.namesBetween("user-settings.", ".weight")) {
      queue
          .get("user-settings." + user + ".weight", Parsers::nonNegative)
          .ifPresent(weight -> weights.put(user, Math.max(weight, 1e-6)));
    }
    return weights;
  }

  private static Optional<Quota> largestContainer(QueueProperties queue) {
    Optional<Quota> whole = queue.inherited("maximum-allocation", QuotaText.LIMIT::parse);
    Map<String, Quota.Term> terms = new HashMap<>();
    Map.of(Resources.MEMORY, "maximum-allocation-mb", Resources.VCORES, "maximum-allocation-vcores")
        .forEach(
            (resource, property) ->
                queue
                    .inherited(property, Parsers::limit)
                    .ifPresent(
                        most -> terms.put(resource, new Quota.Term(Quota.Basis.FIXED, most))));
    return whole.or(
        () ->
            terms.isEmpty()
                ? Optional.empty()
                : Optional.of(new Quota(terms, Quota.ALL.otherwise())));
  }

  private static Optional<Duration> lifetime(QueueProperties queue) {
    Optional<Integer> usual =
        queue
            .inherited("default-application-lifetime", Parsers::whole)
            .filter(seconds -> seconds > 0);
    Optional<Integer> longest =
        queue
            .inherited("maximum-application-lifetime", Parsers::whole)
            .filter(seconds -> seconds > 0);
    return usual
        .map(seconds -> Math.min(seconds, longest.orElse(seconds)))
        .or(() -> longest)
        .map(Duration::ofSeconds);
  }

  private static double factor(String text) {
    return Parsers.number(text) == -1 ? Double.POSITIVE_INFINITY : Parsers.nonNegative(text);
  }
}
