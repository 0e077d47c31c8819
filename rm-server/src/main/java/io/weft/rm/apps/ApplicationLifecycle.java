package io.weft.rm.apps;

import static io.weft.rm.apps.ApplicationLifecycle.Effect.ANNOUNCE;
import static io.weft.rm.apps.ApplicationLifecycle.Effect.DEFER;
import static io.weft.rm.apps.ApplicationLifecycle.Effect.KILL_ATTEMPT;
import static io.weft.rm.apps.ApplicationLifecycle.Effect.LEAVE_SCHEDULER;
import static io.weft.rm.apps.ApplicationLifecycle.Effect.MAKE_ELIGIBLE;
import static io.weft.rm.apps.ApplicationLifecycle.Effect.START_ATTEMPT;
import static io.weft.rm.apps.ApplicationLifecycle.Effect.STORE_OUTCOME;
import static io.weft.rm.apps.ApplicationLifecycle.Event.FAIL;
import static io.weft.rm.apps.ApplicationLifecycle.Event.KILL;
import static io.weft.rm.apps.ApplicationLifecycle.Event.MASTER_FINISHED;
import static io.weft.rm.apps.ApplicationLifecycle.Event.MASTER_REGISTERED;
import static io.weft.rm.apps.ApplicationLifecycle.Event.PREREQUISITES_MET;
import static io.weft.rm.apps.ApplicationLifecycle.Event.RECOVERED;
import static io.weft.rm.apps.ApplicationLifecycle.Event.RETRY;
import static io.weft.rm.apps.ApplicationLifecycle.Event.STORED;
import static io.weft.rm.apps.ApplicationLifecycle.Event.STORED_WITH_PREREQUISITES;
import static io.weft.rm.apps.ApplicationLifecycle.State.ACCEPTED;
import static io.weft.rm.apps.ApplicationLifecycle.State.DEFERRED;
import static io.weft.rm.apps.ApplicationLifecycle.State.FAILED;
import static io.weft.rm.apps.ApplicationLifecycle.State.FINISHED;
import static io.weft.rm.apps.ApplicationLifecycle.State.KILLED;
import static io.weft.rm.apps.ApplicationLifecycle.State.RUNNING;
import static io.weft.rm.apps.ApplicationLifecycle.State.SUBMITTED;

import io.weft.common.lifecycle.Lifecycle;

/** An application. Clients see a final state only once it is stored. */
final class ApplicationLifecycle {
  enum State {
    SUBMITTED,
    /** It waits for other applications to succeed. Clients see it as accepted. */
    DEFERRED,
    ACCEPTED,
    RUNNING,
    FINISHED,
    FAILED,
    KILLED
  }

  enum Event {
    STORED,
    /** Stored, and some of the applications that it comes after have yet to succeed. */
    STORED_WITH_PREREQUISITES,
    PREREQUISITES_MET,
    /** Found in the store with an attempt that may still run. */
    RECOVERED,
    MASTER_REGISTERED,
    /** An attempt failed, and another is allowed. */
    RETRY,
    MASTER_FINISHED,
    FAIL,
    KILL
  }

  enum Effect {
    DEFER,
    MAKE_ELIGIBLE,
    START_ATTEMPT,
    KILL_ATTEMPT,
    ANNOUNCE,
    LEAVE_SCHEDULER,
    STORE_OUTCOME
  }

  static final Lifecycle<State, Event, Effect> TABLE = table();

  private ApplicationLifecycle() {}

  private static Lifecycle<State, Event, Effect> table() {
    Lifecycle.Builder<State, Event, Effect> table =
        Lifecycle.builder("Application", SUBMITTED, Event.class);
    table.in(SUBMITTED).on(STORED).goTo(ACCEPTED, START_ATTEMPT, ANNOUNCE);
    table.in(SUBMITTED).on(RECOVERED).goTo(ACCEPTED, ANNOUNCE);
    table.in(SUBMITTED).on(STORED_WITH_PREREQUISITES).goTo(DEFERRED, DEFER, ANNOUNCE);
    table.in(SUBMITTED).ignore(PREREQUISITES_MET, MASTER_REGISTERED, RETRY);
    table.in(DEFERRED).on(PREREQUISITES_MET).goTo(ACCEPTED, MAKE_ELIGIBLE, START_ATTEMPT, ANNOUNCE);
    table
        .in(DEFERRED)
        .ignore(STORED, STORED_WITH_PREREQUISITES, RECOVERED, MASTER_REGISTERED, RETRY);
    table.in(ACCEPTED, RUNNING).on(MASTER_REGISTERED).goTo(RUNNING, ANNOUNCE);
    table.in(ACCEPTED, RUNNING).on(RETRY).goTo(ACCEPTED, START_ATTEMPT, ANNOUNCE);
    table
        .in(ACCEPTED, RUNNING)
        .ignore(STORED, STORED_WITH_PREREQUISITES, PREREQUISITES_MET, RECOVERED);

    Lifecycle.Builder<State, Event, Effect>.Rows live =
        table.in(SUBMITTED, DEFERRED, ACCEPTED, RUNNING);
    live.on(MASTER_FINISHED).goTo(FINISHED, LEAVE_SCHEDULER, STORE_OUTCOME);
    live.on(FAIL).goTo(FAILED, KILL_ATTEMPT, LEAVE_SCHEDULER, STORE_OUTCOME);
    live.on(KILL).goTo(KILLED, KILL_ATTEMPT, LEAVE_SCHEDULER, STORE_OUTCOME);
    table.terminal(FINISHED, FAILED, KILLED);
    return table.build();
  }
}
