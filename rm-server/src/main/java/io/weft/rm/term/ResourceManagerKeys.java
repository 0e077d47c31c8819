package io.weft.rm.term;

import io.weft.common.config.Key;
import java.time.Duration;
import java.util.Optional;

/** The ResourceManager's limits, time-outs and administrators. */
public final class ResourceManagerKeys {
  /** Each counted failure is stored, so their number must have a bound. */
  private static final int MOST_ATTEMPTS = 10_000;

  public static final Key<Integer> MAX_ATTEMPTS =
      Key.of(
          "yarn.resourcemanager.am.max-attempts",
          "2",
          Key.between(1, MOST_ATTEMPTS).andThen(Long::intValue),
          "How many times an application's ApplicationMaster may fail. An application may choose"
              + " fewer. Preemption and the loss of a node or its disks do not count.");

  public static final Key<Duration> MASTER_EXPIRY =
      Key.millis(
          "yarn.am.liveness-monitor.expiry-interval-ms",
          600_000,
          "How long an ApplicationMaster may be silent before its attempt fails.");

  public static final Key<Long> MASTER_BACKOFF_MS =
      Key.amount(
          "weft.resourcemanager.am.retry-backoff-ms",
          1000,
          0,
          "How long the next attempt waits after an ApplicationMaster has failed. It doubles with"
              + " each further failure within ten minutes, up to 32 times as long.");

  public static final Key<Duration> MASTER_GRACE =
      Key.millis(
          "weft.resourcemanager.am.exit-grace-ms",
          60_000,
          "How long an ApplicationMaster may run on, to tidy up, after it has given its result.");

  public static final Key<Duration> NODE_EXPIRY =
      Key.millis(
          "yarn.nm.liveness-monitor.expiry-interval-ms",
          600_000,
          "How long a node may be silent before it and its containers are written off.");

  public static final Key<Duration> NODE_SUSPICION =
      Key.millis(
          "weft.resourcemanager.node.suspect-after-ms",
          10_000,
          "How long a node may be silent before it is suspect, and gets no more work. It is given"
              + " three heartbeats if they take longer.");
  public static final Key<Duration> NODE_HEARTBEAT =
      Key.millis(
          "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms",
          1000,
          "How often nodes report their usage and health. Scheduling does not wait for it.");

  public static final Key<Integer> DRAIN_SECONDS =
      Key.count(
          "yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs",
          3600,
          -1,
          "How long a graceful drain may take, unless the command says. With -1 there is no limit.");

  public static final Key<Duration> GRANT_EXPIRY =
      Key.millis(
          "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms",
          600_000,
          "How long a granted container may go unstarted before it is taken back.");

  public static final Key<Integer> MAX_FINISHED_APPLICATIONS =
      Key.count(
          "yarn.resourcemanager.max-completed-applications",
          1000,
          1,
          "How many finished applications are remembered. The oldest is forgotten first.");

  public static final Key<Long> MAX_SUMMARIES_MB =
      Key.of(
          "weft.resourcemanager.max-summaries-mb",
          "32",
          Key.between(1, 512),
          "How much of the store the summaries of finished applications may take, from which sizes"
              + " are advised and work is replayed. The oldest are dropped first.");

  public static final Key<Integer> KEY_INTERVAL_SECONDS =
      Key.count(
          "yarn.resourcemanager.am-rm-tokens.master-key-rolling-interval-secs",
          86_400,
          1,
          "How often the keys rotate that sign grants, and the tokens of ApplicationMasters and of"
              + " nodes' callers.");

  public static final Key<Optional<Duration>> KEY_OVERLAP =
      Key.optional(
          "weft.resourcemanager.key-overlap-ms",
          "1.5 times the longer of an ApplicationMaster's and a grant's expiry",
          Key.between(1, Integer.MAX_VALUE).andThen(Duration::ofMillis),
          "How long a key is still accepted once the next has taken its place.");

  public static final Key<Duration> DELEGATION_RENEWAL =
      Key.millis(
          "yarn.resourcemanager.delegation.token.renew-interval",
          86_400_000,
          "How many milliseconds a ResourceManager's delegation token lasts unless it is renewed.");

  public static final Key<Duration> DELEGATION_LIFE =
      Key.millis(
          "yarn.resourcemanager.delegation.token.max-lifetime",
          604_800_000,
          "How many milliseconds it lasts however often it is renewed.");

  public static final Key<String> ADMINISTRATORS =
      Key.text(
          "yarn.admin.acl",
          "",
          "Those who administer the cluster without an administrator's token: users separated by"
              + " commas, a space, then groups. A * here names nobody.");

  private ResourceManagerKeys() {}
}
