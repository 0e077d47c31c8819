package io.weft.mr.master.job;

import static io.weft.mr.master.job.TaskAttemptLifecycle.Effect.CONCLUDE;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Effect.DISCARD_OUTPUT;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Effect.SEEK_PERMIT;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Effect.SEND_KILL;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Effect.SEND_PERMIT;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.COMMIT_PERMITTED;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.COMMIT_REQUESTED;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.OUTPUT_DISCARDED;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.REPORTED_ABORT;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.REPORTED_OTHER_END;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.REPORTED_SUCCESS;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.REPORTED_UNEXPLAINED_FAILURE;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.STOP;
import static io.weft.mr.master.job.TaskAttemptLifecycle.Event.WORKER_LOST;
import static io.weft.mr.master.job.TaskAttemptLifecycle.State.COMMITTING;
import static io.weft.mr.master.job.TaskAttemptLifecycle.State.COMMIT_PENDING;
import static io.weft.mr.master.job.TaskAttemptLifecycle.State.DISCARDING;
import static io.weft.mr.master.job.TaskAttemptLifecycle.State.EXITING;
import static io.weft.mr.master.job.TaskAttemptLifecycle.State.RUNNING;
import static io.weft.mr.master.job.TaskAttemptLifecycle.State.STOPPING;
import static io.weft.mr.master.job.TaskAttemptLifecycle.State.SUCCEEDED;
import static io.weft.mr.master.job.TaskAttemptLifecycle.State.UNSUCCESSFUL;

import io.weft.common.lifecycle.Lifecycle;

/** One run of a task. It begins when a worker is free for it, so it never waits for a container. */
final class TaskAttemptLifecycle {
  enum State {
    RUNNING,
    COMMIT_PENDING,
    COMMITTING,
    STOPPING,
    /** It has failed, and its worker's exit will show whether that was for want of memory. */
    EXITING,
    /** It did not abort its own output, so the master does before another attempt may commit. */
    DISCARDING,
    SUCCEEDED,
    /** Failed or killed, whichever came first. */
    UNSUCCESSFUL
  }

  enum Event {
    COMMIT_REQUESTED,
    COMMIT_PERMITTED,
    REPORTED_SUCCESS,
    /** One of the next two follows, once its worker has exited. */
    REPORTED_UNEXPLAINED_FAILURE,
    /** It did not succeed, and has aborted its output. */
    REPORTED_ABORT,
    REPORTED_OTHER_END,
    STOP,
    WORKER_LOST,
    OUTPUT_DISCARDED
  }

  enum Effect {
    SEEK_PERMIT,
    SEND_PERMIT,
    SEND_KILL,
    DISCARD_OUTPUT,
    CONCLUDE
  }

  static final Lifecycle<State, Event, Effect> TABLE = table();

  private TaskAttemptLifecycle() {}

  private static Lifecycle<State, Event, Effect> table() {
    Lifecycle.Builder<State, Event, Effect> table =
        Lifecycle.builder("MapReduce task attempt", RUNNING, Event.class);

    table.in(RUNNING).on(COMMIT_REQUESTED).goTo(COMMIT_PENDING, SEEK_PERMIT);
    table.in(COMMIT_PENDING).on(COMMIT_PERMITTED).goTo(COMMITTING, SEND_PERMIT);
    table.in(RUNNING, COMMIT_PENDING, COMMITTING).on(STOP).goTo(STOPPING, SEND_KILL);
    // A success that crosses the order to stop stands, since its output may be committed.
    table.in(RUNNING, COMMITTING, STOPPING).on(REPORTED_SUCCESS).goTo(SUCCEEDED, CONCLUDE);
    table
        .in(RUNNING, COMMIT_PENDING, COMMITTING, STOPPING)
        .on(REPORTED_UNEXPLAINED_FAILURE)
        .goTo(EXITING);
    table
        .in(RUNNING, COMMIT_PENDING, COMMITTING, STOPPING, EXITING)
        .on(REPORTED_ABORT)
        .goTo(UNSUCCESSFUL, CONCLUDE);
    table
        .in(RUNNING, COMMIT_PENDING, COMMITTING, STOPPING, EXITING)
        .on(REPORTED_OTHER_END, WORKER_LOST)
        .goTo(DISCARDING, DISCARD_OUTPUT);
    table.in(COMMIT_PENDING).on(REPORTED_SUCCESS).goTo(DISCARDING, DISCARD_OUTPUT);
    table.in(DISCARDING).on(OUTPUT_DISCARDED).goTo(UNSUCCESSFUL, CONCLUDE);

    table.in(COMMIT_PENDING, COMMITTING, STOPPING, DISCARDING).ignore(COMMIT_REQUESTED);
    table.in(RUNNING, COMMITTING, STOPPING, DISCARDING).ignore(COMMIT_PERMITTED);
    table.in(RUNNING, COMMIT_PENDING, COMMITTING, STOPPING).ignore(OUTPUT_DISCARDED);
    table.in(STOPPING, DISCARDING).ignore(STOP);
    table
        .in(EXITING)
        .ignore(COMMIT_REQUESTED, COMMIT_PERMITTED, REPORTED_SUCCESS, STOP, OUTPUT_DISCARDED);
    table.in(EXITING, DISCARDING).ignore(REPORTED_UNEXPLAINED_FAILURE);
    table.in(DISCARDING).ignore(REPORTED_SUCCESS, REPORTED_ABORT, REPORTED_OTHER_END, WORKER_LOST);

    table.terminal(SUCCEEDED, UNSUCCESSFUL);
    return table.build();
  }
}
