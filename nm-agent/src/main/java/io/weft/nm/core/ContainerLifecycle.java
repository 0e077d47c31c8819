package io.weft.nm.core;

import static io.weft.nm.core.ContainerLifecycle.Effect.INSPECT_LATER;
import static io.weft.nm.core.ContainerLifecycle.Effect.KILL_PROCESSES;
import static io.weft.nm.core.ContainerLifecycle.Effect.LAUNCH;
import static io.weft.nm.core.ContainerLifecycle.Effect.LOCALIZE;
import static io.weft.nm.core.ContainerLifecycle.Effect.RECORD;
import static io.weft.nm.core.ContainerLifecycle.Effect.REPORT_EXIT;
import static io.weft.nm.core.ContainerLifecycle.Effect.TERMINATE_PROCESSES;
import static io.weft.nm.core.ContainerLifecycle.Event.ADOPTED;
import static io.weft.nm.core.ContainerLifecycle.Event.BEGIN;
import static io.weft.nm.core.ContainerLifecycle.Event.EXITED;
import static io.weft.nm.core.ContainerLifecycle.Event.FAILED;
import static io.weft.nm.core.ContainerLifecycle.Event.INSPECTED;
import static io.weft.nm.core.ContainerLifecycle.Event.KILL;
import static io.weft.nm.core.ContainerLifecycle.Event.LAUNCHED;
import static io.weft.nm.core.ContainerLifecycle.Event.LOCALIZED;
import static io.weft.nm.core.ContainerLifecycle.Event.STOP;
import static io.weft.nm.core.ContainerLifecycle.State.ABORTING;
import static io.weft.nm.core.ContainerLifecycle.State.DONE;
import static io.weft.nm.core.ContainerLifecycle.State.KILLING;
import static io.weft.nm.core.ContainerLifecycle.State.LAUNCHING;
import static io.weft.nm.core.ContainerLifecycle.State.LOCALIZING;
import static io.weft.nm.core.ContainerLifecycle.State.NEW;
import static io.weft.nm.core.ContainerLifecycle.State.RUNNING;
import static io.weft.nm.core.ContainerLifecycle.State.STOPPING;

import io.weft.common.lifecycle.Lifecycle;

/** A container's life on its node. */
final class ContainerLifecycle {
  enum State {
    /**
     * Being recorded; or inherited before its launch, and waiting for the ResourceManager's word.
     */
    NEW,
    LOCALIZING,
    LAUNCHING,
    /** Stopped during its launch, so its process is killed as soon as there is one. */
    ABORTING,
    RUNNING,
    /** In the grace period after SIGTERM. */
    STOPPING,
    KILLING,
    DONE
  }

  enum Event {
    BEGIN,
    /** An earlier run of the node launched it. */
    ADOPTED,
    LOCALIZED,
    LAUNCHED,
    FAILED,
    INSPECTED,
    STOP,
    /** A limit is broken, or the grace period is over. */
    KILL,
    EXITED
  }

  enum Effect {
    LOCALIZE,
    LAUNCH,
    /** For a successor, which must neither launch it again nor forget to stop it. */
    RECORD,
    INSPECT_LATER,
    TERMINATE_PROCESSES,
    KILL_PROCESSES,
    REPORT_EXIT
  }

  static final Lifecycle<State, Event, Effect> TABLE = table();

  private ContainerLifecycle() {}

  private static Lifecycle<State, Event, Effect> table() {
    Lifecycle.Builder<State, Event, Effect> table =
        Lifecycle.builder("Container on a node", NEW, Event.class);
    table.in(NEW).on(BEGIN).goTo(LOCALIZING, LOCALIZE);
    table.in(NEW).on(ADOPTED).goTo(RUNNING, INSPECT_LATER);
    table.in(NEW).ignore(LOCALIZED);
    table.in(LOCALIZING, LAUNCHING, ABORTING, RUNNING, STOPPING, KILLING).ignore(BEGIN, ADOPTED);

    table.in(LOCALIZING).on(LOCALIZED).goTo(LAUNCHING, LAUNCH);
    table.in(NEW, LOCALIZING).on(FAILED, STOP, KILL).goTo(DONE, REPORT_EXIT);
    table.in(NEW, LOCALIZING).ignore(LAUNCHED, INSPECTED, EXITED);

    table.in(LAUNCHING).on(LAUNCHED).goTo(RUNNING, RECORD, INSPECT_LATER);
    table.in(LAUNCHING, ABORTING).on(STOP, KILL).goTo(ABORTING, RECORD);
    table.in(ABORTING).on(LAUNCHED).goTo(KILLING, KILL_PROCESSES);
    table.in(LAUNCHING, ABORTING).on(FAILED).goTo(DONE, REPORT_EXIT);
    table.in(LAUNCHING, ABORTING).ignore(LOCALIZED, INSPECTED, EXITED);

    table.in(RUNNING, STOPPING).on(INSPECTED).stay(INSPECT_LATER);
    table.in(RUNNING).on(STOP).goTo(STOPPING, RECORD, TERMINATE_PROCESSES);
    table.in(RUNNING, STOPPING).on(KILL).goTo(KILLING, RECORD, KILL_PROCESSES);
    table.in(RUNNING, STOPPING, KILLING).on(EXITED, FAILED).goTo(DONE, REPORT_EXIT);
    table.in(RUNNING, STOPPING, KILLING).ignore(LOCALIZED, LAUNCHED);
    table.in(STOPPING, KILLING).ignore(STOP);
    table.in(KILLING).ignore(INSPECTED, KILL);

    table.terminal(DONE);
    return table.build();
  }
}
