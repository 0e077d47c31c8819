package io.weft.rm.scheduler.policy;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** What a queue allows its applications. */
public record Limits(
    Counts counts, MasterShare masterShare, Optional<UserShare> userShare, Each eachApplication) {

  public static final int UNLIMITED = Integer.MAX_VALUE;
  public static final Limits NONE =
      new Limits(Counts.NONE, MasterShare.ALL, Optional.empty(), Each.NONE);

  /**
   * How many there may be, in the queue and below it.
   *
   * @param applications more are refused
   * @param applicationsPerUser more are refused; for leaves only
   * @param running more wait their turn
   * @param childQueues no more are made on demand
   */
  public record Counts(int applications, int applicationsPerUser, int running, int childQueues) {
    public static final Counts NONE = new Counts(UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED);
  }

  /**
   * The part of a leaf that ApplicationMasters may hold.
   *
   * @param ofFairShare of the queue's share among the busy queues, rather than of its maximum
   */
  public record MasterShare(double fraction, boolean ofFairShare) {
    public static final MasterShare ALL = new MasterShare(1, false);
  }

  /**
   * How a leaf is divided among users who compete for it: evenly, within these bounds. They also
   * bound each user's part of the share for ApplicationMasters.
   *
   * @param leastFraction of the queue, below which competition pushes no user
   * @param guaranteeFactor no user gets more than the queue's guarantee times this
   * @param weights by user, where absent means 1
   */
  public record UserShare(
      double leastFraction, double guaranteeFactor, Map<String, Double> weights) {
    public UserShare {
      weights = Map.copyOf(weights);
    }
  }

  /**
   * What holds for each application in a leaf.
   *
   * @param largestContainer empty leaves it to the cluster's limit
   * @param total the most that it may hold
   * @param defaultPriority for one that is submitted with priority zero
   * @param rightSizes whether recurring work gets the memory that it needed before
   */
  public record Each(
      Optional<Quota> largestContainer,
      Quota total,
      Optional<Duration> lifetime,
      int defaultPriority,
      boolean rightSizes) {
    public static final Each NONE =
        new Each(Optional.empty(), Quota.ALL, Optional.empty(), 0, false);
  }

  public Limits withMasterShare(MasterShare changed) {
    return new Limits(counts, changed, userShare, eachApplication);
  }
}
