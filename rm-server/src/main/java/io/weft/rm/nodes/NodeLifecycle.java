package io.weft.rm.nodes;

import static io.weft.rm.nodes.NodeLifecycle.Effect.ANNOUNCE;
import static io.weft.rm.nodes.NodeLifecycle.Effect.DESCRIBE_TO_SCHEDULER;
import static io.weft.rm.nodes.NodeLifecycle.Effect.UPDATE_USABILITY;
import static io.weft.rm.nodes.NodeLifecycle.Effect.WRITE_OFF;
import static io.weft.rm.nodes.NodeLifecycle.Event.DISMISSED;
import static io.weft.rm.nodes.NodeLifecycle.Event.DRAIN_CHANGED;
import static io.weft.rm.nodes.NodeLifecycle.Event.EXPIRED;
import static io.weft.rm.nodes.NodeLifecycle.Event.FELL_SILENT;
import static io.weft.rm.nodes.NodeLifecycle.Event.RECONFIGURED;
import static io.weft.rm.nodes.NodeLifecycle.Event.REGISTERED;
import static io.weft.rm.nodes.NodeLifecycle.Event.REPORTED_HEALTHY;
import static io.weft.rm.nodes.NodeLifecycle.Event.REPORTED_UNHEALTHY;
import static io.weft.rm.nodes.NodeLifecycle.Event.STREAM_BROKE;
import static io.weft.rm.nodes.NodeLifecycle.Event.UNREGISTERED;
import static io.weft.rm.nodes.NodeLifecycle.State.DECOMMISSIONED;
import static io.weft.rm.nodes.NodeLifecycle.State.DETACHED;
import static io.weft.rm.nodes.NodeLifecycle.State.EXPECTED;
import static io.weft.rm.nodes.NodeLifecycle.State.JOINING;
import static io.weft.rm.nodes.NodeLifecycle.State.LOST;
import static io.weft.rm.nodes.NodeLifecycle.State.RUNNING;
import static io.weft.rm.nodes.NodeLifecycle.State.SHUTDOWN;
import static io.weft.rm.nodes.NodeLifecycle.State.SUSPECT;
import static io.weft.rm.nodes.NodeLifecycle.State.UNHEALTHY;

import io.weft.common.lifecycle.Lifecycle;
import java.util.EnumSet;
import java.util.Set;

/** A node, as the ResourceManager sees it. No state is final, since any node may come back. */
final class NodeLifecycle {
  enum State {
    /** Said to hold containers from before a restart, and not heard from since. */
    EXPECTED,
    /** Registered, and yet to say that it is healthy. */
    JOINING,
    RUNNING,
    UNHEALTHY,
    /** Its stream broke. Its containers are taken to run on, and it gets no new ones. */
    DETACHED,
    /**
     * It has missed several heartbeats. Work moves away, but its containers are not written off.
     */
    SUSPECT,
    LOST,
    SHUTDOWN,
    DECOMMISSIONED
  }

  enum Event {
    REGISTERED,
    REPORTED_HEALTHY,
    REPORTED_UNHEALTHY,
    STREAM_BROKE,
    FELL_SILENT,
    EXPIRED,
    UNREGISTERED,
    /** An administrator has changed its size or label. */
    RECONFIGURED,
    /** An administrator or the lists have ruled it out, or let it work after all. */
    DRAIN_CHANGED,
    DISMISSED
  }

  enum Effect {
    DESCRIBE_TO_SCHEDULER,
    UPDATE_USABILITY,
    ANNOUNCE,
    WRITE_OFF
  }

  static final Lifecycle<State, Event, Effect> TABLE = table();

  static final Set<State> GONE = EnumSet.of(LOST, SHUTDOWN, DECOMMISSIONED);

  private NodeLifecycle() {}

  private static Lifecycle<State, Event, Effect> table() {
    Lifecycle.Builder<State, Event, Effect> table =
        Lifecycle.builder("Node", EXPECTED, Event.class);
    table.in(State.values()).on(REGISTERED).goTo(JOINING, DESCRIBE_TO_SCHEDULER, UPDATE_USABILITY);
    table
        .in(JOINING, UNHEALTHY, SUSPECT)
        .on(REPORTED_HEALTHY)
        .goTo(RUNNING, UPDATE_USABILITY, ANNOUNCE);
    table
        .in(JOINING, RUNNING, SUSPECT)
        .on(REPORTED_UNHEALTHY)
        .goTo(UNHEALTHY, UPDATE_USABILITY, ANNOUNCE);
    table.in(RUNNING).ignore(REPORTED_HEALTHY);
    table.in(UNHEALTHY).ignore(REPORTED_UNHEALTHY);
    table.in(JOINING, RUNNING, UNHEALTHY).on(STREAM_BROKE).goTo(DETACHED, UPDATE_USABILITY);
    table
        .in(JOINING, RUNNING, UNHEALTHY, DETACHED)
        .on(FELL_SILENT)
        .goTo(SUSPECT, UPDATE_USABILITY, ANNOUNCE);
    table.in(EXPECTED).on(FELL_SILENT).stay(ANNOUNCE);
    table.in(SUSPECT).ignore(STREAM_BROKE, FELL_SILENT);
    table
        .in(JOINING, RUNNING, UNHEALTHY, SUSPECT)
        .on(UNREGISTERED)
        .goTo(SHUTDOWN, ANNOUNCE, WRITE_OFF);
    table
        .in(EXPECTED, JOINING, RUNNING, UNHEALTHY, DETACHED, SUSPECT)
        .on(EXPIRED)
        .goTo(LOST, ANNOUNCE, WRITE_OFF);

    Lifecycle.Builder<State, Event, Effect>.Rows joined =
        table.in(JOINING, RUNNING, UNHEALTHY, DETACHED, SUSPECT);
    joined.on(RECONFIGURED).stay(DESCRIBE_TO_SCHEDULER, UPDATE_USABILITY);
    joined.on(DRAIN_CHANGED).stay(UPDATE_USABILITY, ANNOUNCE);
    joined.on(DISMISSED).goTo(DECOMMISSIONED, ANNOUNCE, WRITE_OFF);

    table
        .in(EXPECTED, DETACHED, LOST, SHUTDOWN, DECOMMISSIONED)
        .ignore(REPORTED_HEALTHY, REPORTED_UNHEALTHY, STREAM_BROKE, UNREGISTERED);
    table
        .in(EXPECTED, LOST, SHUTDOWN, DECOMMISSIONED)
        .ignore(RECONFIGURED, DRAIN_CHANGED, DISMISSED);
    table.in(LOST, SHUTDOWN, DECOMMISSIONED).ignore(FELL_SILENT, EXPIRED);
    return table.build();
  }
}
