package io.weft.mr.master.job;

import static io.weft.mr.master.job.TaskLifecycle.Effect.GIVE_UP;
import static io.weft.mr.master.job.TaskLifecycle.Effect.LEAVE_QUEUE;
import static io.weft.mr.master.job.TaskLifecycle.Effect.OFFER_OUTPUT;
import static io.weft.mr.master.job.TaskLifecycle.Effect.QUEUE_BACKUP;
import static io.weft.mr.master.job.TaskLifecycle.Effect.QUEUE_RETRY;
import static io.weft.mr.master.job.TaskLifecycle.Effect.WITHDRAW_OUTPUT;
import static io.weft.mr.master.job.TaskLifecycle.Event.ATTEMPTS_ENDED;
import static io.weft.mr.master.job.TaskLifecycle.Event.ATTEMPT_IS_SLOW;
import static io.weft.mr.master.job.TaskLifecycle.Event.ATTEMPT_STARTED;
import static io.weft.mr.master.job.TaskLifecycle.Event.ATTEMPT_SUCCEEDED;
import static io.weft.mr.master.job.TaskLifecycle.Event.BACK_IN_REACH;
import static io.weft.mr.master.job.TaskLifecycle.Event.JOB_STOPPED;
import static io.weft.mr.master.job.TaskLifecycle.Event.OUTPUT_LOST;
import static io.weft.mr.master.job.TaskLifecycle.Event.OUT_OF_ATTEMPTS;
import static io.weft.mr.master.job.TaskLifecycle.Event.OUT_OF_REACH;
import static io.weft.mr.master.job.TaskLifecycle.State.FAILED;
import static io.weft.mr.master.job.TaskLifecycle.State.KILLED;
import static io.weft.mr.master.job.TaskLifecycle.State.RUNNING;
import static io.weft.mr.master.job.TaskLifecycle.State.SUCCEEDED;
import static io.weft.mr.master.job.TaskLifecycle.State.WAITING;

import io.weft.common.lifecycle.Lifecycle;

/** A map or a reducer. Success is not final, because a map's output can be lost afterwards. */
final class TaskLifecycle {
  enum State {
    WAITING,
    RUNNING,
    SUCCEEDED,
    FAILED,
    KILLED
  }

  enum Event {
    ATTEMPT_STARTED,
    ATTEMPT_IS_SLOW,
    /** All its attempts are on suspect nodes. */
    OUT_OF_REACH,
    BACK_IN_REACH,
    /** Under this master, or under the one before it. */
    ATTEMPT_SUCCEEDED,
    /** No attempt is left running, and another is allowed. */
    ATTEMPTS_ENDED,
    OUT_OF_ATTEMPTS,
    OUTPUT_LOST,
    JOB_STOPPED
  }

  enum Effect {
    QUEUE_RETRY,
    QUEUE_BACKUP,
    LEAVE_QUEUE,
    OFFER_OUTPUT,
    WITHDRAW_OUTPUT,
    GIVE_UP
  }

  static final Lifecycle<State, Event, Effect> TABLE = table();

  private TaskLifecycle() {}

  private static Lifecycle<State, Event, Effect> table() {
    Lifecycle.Builder<State, Event, Effect> table =
        Lifecycle.builder("MapReduce task", WAITING, Event.class);

    table.in(WAITING, RUNNING).on(ATTEMPT_STARTED).goTo(RUNNING, LEAVE_QUEUE);
    table.in(WAITING, RUNNING).on(ATTEMPT_SUCCEEDED).goTo(SUCCEEDED, LEAVE_QUEUE, OFFER_OUTPUT);
    table.in(WAITING, RUNNING).on(OUT_OF_ATTEMPTS).goTo(FAILED, LEAVE_QUEUE, GIVE_UP);
    table.in(WAITING, RUNNING).on(JOB_STOPPED).goTo(KILLED, LEAVE_QUEUE);
    table.in(RUNNING).on(ATTEMPT_IS_SLOW).stay(QUEUE_BACKUP);
    table.in(RUNNING).on(OUT_OF_REACH).stay(QUEUE_RETRY);
    table.in(RUNNING).on(BACK_IN_REACH).stay(LEAVE_QUEUE);
    table.in(WAITING, SUCCEEDED).ignore(OUT_OF_REACH, BACK_IN_REACH);
    table.in(RUNNING).on(ATTEMPTS_ENDED).goTo(WAITING, QUEUE_RETRY);
    table.in(SUCCEEDED).on(OUTPUT_LOST).goTo(WAITING, WITHDRAW_OUTPUT, QUEUE_RETRY);

    table.in(WAITING).ignore(ATTEMPT_IS_SLOW, ATTEMPTS_ENDED, OUTPUT_LOST);
    table.in(RUNNING).ignore(OUTPUT_LOST);
    table.in(SUCCEEDED).ignore(ATTEMPT_STARTED, ATTEMPT_IS_SLOW, ATTEMPT_SUCCEEDED);
    table.in(SUCCEEDED).ignore(ATTEMPTS_ENDED, OUT_OF_ATTEMPTS, JOB_STOPPED);

    table.terminal(FAILED, KILLED);
    return table.build();
  }
}
