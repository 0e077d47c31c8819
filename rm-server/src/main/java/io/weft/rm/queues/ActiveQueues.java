package io.weft.rm.queues;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.text.TextLimits;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.ListQueuesResponse;
import io.weft.proto.QueueEdit;
import io.weft.proto.QueueStatus;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.policy.QueuePaths;
import io.weft.rm.term.Term;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The queues in force. A new plan is worked out off the event loop, between {@link #authorize} and
 * {@link #adopt}, so the caller must make one change at a time.
 */
public final class ActiveQueues {
  private static final int MAX_EDITS_AT_ONCE = 1000;
  private static final int MAX_PATH_CHARS = 1024;

  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private EditedQueueFiles plan;

  public ActiveQueues(
      Term term, Scheduler scheduler, CoalescedEvent scheduling, EditedQueueFiles plan) {
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.plan = plan;
  }

  public EditedQueueFiles plan() {
    return plan;
  }

  /** Returns the plan to which the user may make these edits. */
  public EditedQueueFiles authorize(User user, ChangeQueuesRequest request) {
    // A retry changes nothing, and its first try may have taken the user's rights away.
    if (plan.edits().includes(request)) {
      return plan;
    }
    List<QueueEdit> edits = request.getEditsList();
    if (edits.isEmpty() || edits.size() > MAX_EDITS_AT_ONCE) {
      throw WeftException.invalidRequest("Make from 1 to " + MAX_EDITS_AT_ONCE + " edits at once.");
    }
    for (QueueEdit edit : edits) {
      TextLimits.requireAtMost(MAX_PATH_CHARS, "The queue's path", edit.getPath());
      String governing = QueueEdits.changeOf(edit).governingQueue();
      if (!user.administrator() && !scheduler.mayAdminister(user, governing)) {
        throw new WeftException(
            ErrorCode.ACCESS_DENIED,
            "%s may not change %s. That takes an administrator of %s."
                .formatted(user.name(), edit.getPath(), governing));
      }
    }
    return plan;
  }

  /**
   * Applies it wholly or not at all, and completes once it is durable. It takes effect before it is
   * stored, which is safe: the store keeps order, so nothing that relies on it is stored without
   * it.
   */
  public CompletableFuture<ListQueuesResponse> adopt(EditedQueueFiles next) {
    scheduler.refresh(next.configuration());
    scheduling.raise();
    boolean edited = !next.edits().equals(plan.edits());
    plan = next;
    return edited
        ? term.stored(next.edits().toRecord()).thenApply(done -> list())
        : CompletableFuture.completedFuture(list());
  }

  public ListQueuesResponse list() {
    return ListQueuesResponse.newBuilder().addAllQueues(scheduler.queues()).build();
  }

  /** With what the user may do in each. */
  public ListQueuesResponse listFor(User user) {
    ListQueuesResponse.Builder listing = ListQueuesResponse.newBuilder();
    for (QueueStatus queue : scheduler.queues()) {
      listing.addQueues(
          queue.toBuilder()
              .setMaySubmit(scheduler.maySubmit(user, queue.getPath()))
              .setMayAdminister(scheduler.mayAdminister(user, queue.getPath())));
    }
    if (scheduler.mayAdminister(user, QueuePaths.ROOT)) {
      listing.addAllEdits(plan.edits().edits());
    }
    return listing.build();
  }
}
