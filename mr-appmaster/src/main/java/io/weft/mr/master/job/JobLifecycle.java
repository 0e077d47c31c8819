package io.weft.mr.master.job;

import static io.weft.mr.master.job.JobLifecycle.Effect.ABORT_OUTPUT;
import static io.weft.mr.master.job.JobLifecycle.Effect.COMMIT_OUTPUT;
import static io.weft.mr.master.job.JobLifecycle.Effect.REPORT_RESULT;
import static io.weft.mr.master.job.JobLifecycle.Effect.STOP_TASKS;
import static io.weft.mr.master.job.JobLifecycle.Event.ALL_ATTEMPTS_ENDED;
import static io.weft.mr.master.job.JobLifecycle.Event.ALL_TASKS_DONE;
import static io.weft.mr.master.job.JobLifecycle.Event.ALREADY_DECIDED;
import static io.weft.mr.master.job.JobLifecycle.Event.IN_CONTACT;
import static io.weft.mr.master.job.JobLifecycle.Event.OUTPUT_FAILED;
import static io.weft.mr.master.job.JobLifecycle.Event.OUTPUT_SETTLED;
import static io.weft.mr.master.job.JobLifecycle.Event.OUTPUT_SET_UP;
import static io.weft.mr.master.job.JobLifecycle.Event.REPLACED;
import static io.weft.mr.master.job.JobLifecycle.Event.STOP;
import static io.weft.mr.master.job.JobLifecycle.State.ABORTING;
import static io.weft.mr.master.job.JobLifecycle.State.COMMITTING;
import static io.weft.mr.master.job.JobLifecycle.State.COMMIT_PENDING;
import static io.weft.mr.master.job.JobLifecycle.State.ENDED;
import static io.weft.mr.master.job.JobLifecycle.State.RUNNING;
import static io.weft.mr.master.job.JobLifecycle.State.SETTING_UP;
import static io.weft.mr.master.job.JobLifecycle.State.STOPPING;
import static io.weft.mr.master.job.JobLifecycle.State.SUPERSEDED;

import io.weft.common.lifecycle.Lifecycle;

/** A MapReduce job under one master. Once its commit has begun, nothing but that can fail it. */
final class JobLifecycle {
  enum State {
    SETTING_UP,
    RUNNING,
    /** Every task is done, and the master waits to hear from the ResourceManager. */
    COMMIT_PENDING,
    COMMITTING,
    /** The job has failed or been killed, and its attempts are being stopped. */
    STOPPING,
    ABORTING,
    ENDED,
    /** Another master has the job now, or nobody does. */
    SUPERSEDED
  }

  enum Event {
    OUTPUT_SET_UP,
    /** An earlier master has left nothing to do but report the result. */
    ALREADY_DECIDED,
    ALL_TASKS_DONE,
    IN_CONTACT,
    STOP,
    ALL_ATTEMPTS_ENDED,
    OUTPUT_SETTLED,
    OUTPUT_FAILED,
    REPLACED
  }

  enum Effect {
    STOP_TASKS,
    COMMIT_OUTPUT,
    ABORT_OUTPUT,
    REPORT_RESULT
  }

  static final Lifecycle<State, Event, Effect> TABLE = table();

  private JobLifecycle() {}

  private static Lifecycle<State, Event, Effect> table() {
    Lifecycle.Builder<State, Event, Effect> table =
        Lifecycle.builder("MapReduce job", SETTING_UP, Event.class);

    table.in(SETTING_UP).on(OUTPUT_SET_UP).goTo(RUNNING);
    table.in(SETTING_UP).on(ALREADY_DECIDED).goTo(ENDED, REPORT_RESULT);
    table.in(RUNNING).on(ALL_TASKS_DONE).goTo(COMMIT_PENDING);
    table.in(COMMIT_PENDING).on(IN_CONTACT).goTo(COMMITTING, COMMIT_OUTPUT);
    table.in(RUNNING, COMMIT_PENDING).on(STOP).goTo(STOPPING, STOP_TASKS);
    table.in(STOPPING).on(ALL_ATTEMPTS_ENDED).goTo(ABORTING, ABORT_OUTPUT);
    table.in(SETTING_UP, COMMITTING).on(OUTPUT_FAILED).goTo(ABORTING, STOP_TASKS, ABORT_OUTPUT);
    table.in(COMMITTING, ABORTING).on(OUTPUT_SETTLED).goTo(ENDED, REPORT_RESULT);
    table.in(ABORTING).on(OUTPUT_FAILED).goTo(ENDED, REPORT_RESULT);
    table
        .in(SETTING_UP, RUNNING, COMMIT_PENDING, COMMITTING, STOPPING, ABORTING)
        .on(REPLACED)
        .goTo(SUPERSEDED);

    table
        .in(RUNNING, COMMIT_PENDING, COMMITTING, STOPPING, ABORTING)
        .ignore(OUTPUT_SET_UP, ALREADY_DECIDED);
    table.in(SETTING_UP, COMMIT_PENDING, COMMITTING, STOPPING, ABORTING).ignore(ALL_TASKS_DONE);
    table.in(SETTING_UP, RUNNING, COMMITTING, STOPPING, ABORTING).ignore(IN_CONTACT);
    table.in(SETTING_UP, COMMITTING, STOPPING, ABORTING).ignore(STOP);
    table.in(SETTING_UP, RUNNING, COMMIT_PENDING, COMMITTING, ABORTING).ignore(ALL_ATTEMPTS_ENDED);
    table.in(SETTING_UP, RUNNING, COMMIT_PENDING, STOPPING).ignore(OUTPUT_SETTLED);
    table.in(RUNNING, COMMIT_PENDING, STOPPING).ignore(OUTPUT_FAILED);

    table.terminal(ENDED, SUPERSEDED);
    return table.build();
  }
}
