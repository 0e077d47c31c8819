package io.weft.rm.scheduler;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.QueueChange;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.QueueLayout;
import io.weft.rm.scheduler.policy.QueuePaths;
import io.weft.rm.scheduler.policy.SchedulingPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** All that the scheduler is configured with, read and checked. */
public record SchedulerConfiguration(
    SchedulingPolicy policy,
    PolicyInput input,
    QueueLayout layout,
    ContainerSizes sizes,
    int highestPriority,
    Duration localityWait,
    Duration refusalDelay) {
  /**
   * What an offline look at the configuration found.
   *
   * @param queues a line for each: its full path and its shares
   */
  public record Check(List<String> queues, List<String> errors, List<String> warnings) {}

  private SchedulerConfiguration(SchedulingPolicy policy, PolicyInput input) {
    this(
        policy,
        input,
        policy.read(input),
        ContainerSizes.read(input.settings()),
        input.settings().get(SchedulerKeys.HIGHEST_PRIORITY),
        Duration.ofMillis(input.settings().get(SchedulerKeys.LOCALITY_WAIT)),
        input.settings().get(SchedulerKeys.REFUSAL_DELAY));
  }

  /**
   * Reads the policy's files, so it must not be called on the event loop.
   *
   * @param changes what administrators have changed on top of the files, oldest first
   * @throws WeftException naming every error
   */
  public static SchedulerConfiguration load(Settings settings, List<QueueChange> changes) {
    return of(PolicyLoader.configuredIn(settings), new PolicyInput(settings, changes));
  }

  /** As {@link #load}, with a policy that is at hand. */
  public static SchedulerConfiguration of(SchedulingPolicy policy, PolicyInput input) {
    SchedulerConfiguration configuration = new SchedulerConfiguration(policy, input);
    if (!input.errors().isEmpty()) {
      throw WeftException.invalidConfiguration(String.join("\n", input.errors()));
    }
    return configuration;
  }

  /** The files as they were read, with these changes in place of the earlier ones. */
  public SchedulerConfiguration withChanges(List<QueueChange> changes) {
    return of(policy, input.withChanges(changes));
  }

  /**
   * Refuses a new change that names the wrong queue. A stored one that has come to do so is only
   * skipped, or an edit to the file could keep the ResourceManager from starting.
   */
  public void checkTarget(QueueChange change) {
    boolean adding = change.kind() == QueueChange.Kind.ADD;
    String needed = adding ? QueuePaths.parent(change.path()) : change.path();
    if (adding && hasQueue(change.path())) {
      throw WeftException.invalidRequest("Queue " + change.path() + " exists already.");
    }
    if (!hasQueue(needed)) {
      throw new WeftException(
          ErrorCode.QUEUE_NOT_FOUND,
          "No queue '%s' is configured. Give a full path, such as root.etl.".formatted(needed));
    }
    if (change.kind() == QueueChange.Kind.REMOVE && needed.equals(QueuePaths.ROOT)) {
      throw WeftException.invalidRequest("The root queue cannot be removed.");
    }
  }

  private boolean hasQueue(String path) {
    return layout.root().subtree().anyMatch(queue -> queue.path().equals(path));
  }

  /** Checks all that {@link #load} does, and contacts no host. */
  public static Check check(Settings settings) {
    PolicyInput input = new PolicyInput(settings, List.of());
    List<String> queues = new ArrayList<>();
    try {
      QueueLayout layout =
          new SchedulerConfiguration(PolicyLoader.configuredIn(settings), input).layout;
      layout.root().subtree().forEach(queue -> queues.add(describe(queue)));
    } catch (WeftException e) {
      input.error(e.getMessage());
    }
    return new Check(queues, input.errors(), input.warnings());
  }

  private static String describe(QueueDefinition queue) {
    String state = queue.access().stopped() ? ", stopped" : "";
    return queue.path() + ": " + queue.shares().description() + state;
  }

  /** The name of the policy's class. */
  public String policyName() {
    return policy.getClass().getName();
  }

  /** What was ignored or read generously, for the operator. */
  public List<String> warnings() {
    return input.warnings();
  }
}
