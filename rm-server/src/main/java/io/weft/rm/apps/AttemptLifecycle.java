package io.weft.rm.apps;

import static io.weft.rm.apps.AttemptLifecycle.Effect.ASK_FOR_MASTER;
import static io.weft.rm.apps.AttemptLifecycle.Effect.DISMISS_MASTER;
import static io.weft.rm.apps.AttemptLifecycle.Effect.LAUNCH_MASTER;
import static io.weft.rm.apps.AttemptLifecycle.Effect.REPORT_END;
import static io.weft.rm.apps.AttemptLifecycle.Effect.REPORT_FAILURE;
import static io.weft.rm.apps.AttemptLifecycle.Effect.START_GRACE;
import static io.weft.rm.apps.AttemptLifecycle.Effect.STORE;
import static io.weft.rm.apps.AttemptLifecycle.Effect.WATCH_MASTER;
import static io.weft.rm.apps.AttemptLifecycle.Event.ADOPT;
import static io.weft.rm.apps.AttemptLifecycle.Event.CONTAINER_ALLOCATED;
import static io.weft.rm.apps.AttemptLifecycle.Event.EXPIRED;
import static io.weft.rm.apps.AttemptLifecycle.Event.KILL;
import static io.weft.rm.apps.AttemptLifecycle.Event.MASTER_EXITED;
import static io.weft.rm.apps.AttemptLifecycle.Event.ORDER_LOST;
import static io.weft.rm.apps.AttemptLifecycle.Event.REGISTERED;
import static io.weft.rm.apps.AttemptLifecycle.Event.START;
import static io.weft.rm.apps.AttemptLifecycle.Event.STORED;
import static io.weft.rm.apps.AttemptLifecycle.Event.UNREGISTERED;
import static io.weft.rm.apps.AttemptLifecycle.State.ALLOCATED;
import static io.weft.rm.apps.AttemptLifecycle.State.FAILED;
import static io.weft.rm.apps.AttemptLifecycle.State.FINISHED;
import static io.weft.rm.apps.AttemptLifecycle.State.FINISHING;
import static io.weft.rm.apps.AttemptLifecycle.State.KILLED;
import static io.weft.rm.apps.AttemptLifecycle.State.LAUNCHED;
import static io.weft.rm.apps.AttemptLifecycle.State.NEW;
import static io.weft.rm.apps.AttemptLifecycle.State.RUNNING;
import static io.weft.rm.apps.AttemptLifecycle.State.SCHEDULED;

import io.weft.common.lifecycle.Lifecycle;

/** One run of an ApplicationMaster. It is stored before it is launched, so no id runs twice. */
final class AttemptLifecycle {
  enum State {
    NEW,
    SCHEDULED,
    ALLOCATED,
    LAUNCHED,
    RUNNING,
    /** It has given its result, and has a grace period to exit. */
    FINISHING,
    FINISHED,
    FAILED,
    KILLED
  }

  enum Event {
    START,
    /** The client, or an earlier ResourceManager, launches the ApplicationMaster. */
    ADOPT,
    CONTAINER_ALLOCATED,
    STORED,
    /** The node registered again without having had the order to launch. */
    ORDER_LOST,
    REGISTERED,
    UNREGISTERED,
    MASTER_EXITED,
    EXPIRED,
    KILL
  }

  enum Effect {
    ASK_FOR_MASTER,
    STORE,
    LAUNCH_MASTER,
    WATCH_MASTER,
    START_GRACE,
    DISMISS_MASTER,
    REPORT_FAILURE,
    REPORT_END
  }

  static final Lifecycle<State, Event, Effect> TABLE = table();

  private AttemptLifecycle() {}

  private static Lifecycle<State, Event, Effect> table() {
    Lifecycle.Builder<State, Event, Effect> table = Lifecycle.builder("Attempt", NEW, Event.class);
    table.in(NEW).on(START).goTo(SCHEDULED, ASK_FOR_MASTER);
    table.in(NEW).on(ADOPT).goTo(LAUNCHED, WATCH_MASTER);
    table.in(SCHEDULED).on(CONTAINER_ALLOCATED).goTo(ALLOCATED, STORE);
    table.in(ALLOCATED).on(STORED).goTo(LAUNCHED, LAUNCH_MASTER, WATCH_MASTER);
    table.in(LAUNCHED).on(ORDER_LOST).stay(LAUNCH_MASTER);
    table.in(LAUNCHED, RUNNING).on(REGISTERED).goTo(RUNNING);
    table.in(LAUNCHED, RUNNING).on(UNREGISTERED).goTo(FINISHING, START_GRACE);
    table
        .in(ALLOCATED, LAUNCHED, RUNNING)
        .on(MASTER_EXITED, EXPIRED)
        .goTo(FAILED, DISMISS_MASTER, REPORT_FAILURE);
    table.in(FINISHING).on(MASTER_EXITED, EXPIRED).goTo(FINISHED, DISMISS_MASTER, REPORT_END);
    table.in(NEW, SCHEDULED, ALLOCATED, LAUNCHED, RUNNING).on(KILL).goTo(KILLED, DISMISS_MASTER);

    table.in(SCHEDULED, ALLOCATED, LAUNCHED, RUNNING, FINISHING).ignore(START, ADOPT);
    table.in(NEW, ALLOCATED, LAUNCHED, RUNNING, FINISHING).ignore(CONTAINER_ALLOCATED);
    table.in(NEW, SCHEDULED, LAUNCHED, RUNNING, FINISHING).ignore(STORED);
    table.in(NEW, SCHEDULED, ALLOCATED, RUNNING, FINISHING).ignore(ORDER_LOST);
    table.in(NEW, SCHEDULED, ALLOCATED, FINISHING).ignore(REGISTERED, UNREGISTERED);
    table.in(NEW, SCHEDULED).ignore(MASTER_EXITED, EXPIRED);
    table.in(FINISHING).ignore(KILL);
    table.terminal(FINISHED, FAILED, KILLED);
    return table.build();
  }
}
