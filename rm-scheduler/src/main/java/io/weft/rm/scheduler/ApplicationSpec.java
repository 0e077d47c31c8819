package io.weft.rm.scheduler;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;

/**
 * What the scheduler needs to know of a submission.
 *
 * @param queue as the user wrote it; empty leaves the choice to the policy
 * @param priority higher goes first
 * @param masterResources {@link Resources#NONE} if the client runs the ApplicationMaster itself
 * @param masterLabel empty for the queue's default
 * @param submittedAtMs wall-clock time, from which a queue's limit on lifetime counts
 * @param waitsForCapacity it is refused only what YARN refuses, and waits for all else
 */
public record ApplicationSpec(
    ApplicationId id,
    String name,
    User user,
    String queue,
    int priority,
    Resources masterResources,
    String masterLabel,
    long submittedAtMs,
    boolean waitsForCapacity) {
  public ApplicationSpec withMasterResources(Resources size) {
    return new ApplicationSpec(
        id, name, user, queue, priority, size, masterLabel, submittedAtMs, waitsForCapacity);
  }
}
