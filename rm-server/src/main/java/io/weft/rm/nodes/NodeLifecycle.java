package io.weft.rm.nodes;

import static io.weft.rm.nodes.NodeLifecycle.Effect.ANNOUNCE;
import static io.weft.rm.nodes.NodeLifecycle.Effect.JOIN_SCHEDULER;
import static io.weft.rm.nodes.NodeLifecycle.Effect.UPDATE_SCHEDULER;
import static io.weft.rm.nodes.NodeLifecycle.Effect.WRITE_OFF;
import static io.weft.rm.nodes.NodeLifecycle.Event.EXPIRED;
import static io.weft.rm.nodes.NodeLifecycle.Event.REGISTERED;
import static io.weft.rm.nodes.NodeLifecycle.Event.REPORTED_HEALTHY;
import static io.weft.rm.nodes.NodeLifecycle.Event.REPORTED_UNHEALTHY;
import static io.weft.rm.nodes.NodeLifecycle.Event.SAID_FAREWELL;
import static io.weft.rm.nodes.NodeLifecycle.Event.STREAM_BROKE;
import static io.weft.rm.nodes.NodeLifecycle.State.DETACHED;
import static io.weft.rm.nodes.NodeLifecycle.State.EXPECTED;
import static io.weft.rm.nodes.NodeLifecycle.State.JOINING;
import static io.weft.rm.nodes.NodeLifecycle.State.LOST;
import static io.weft.rm.nodes.NodeLifecycle.State.RUNNING;
import static io.weft.rm.nodes.NodeLifecycle.State.SHUTDOWN;
import static io.weft.rm.nodes.NodeLifecycle.State.UNHEALTHY;

import io.weft.common.lifecycle.Lifecycle;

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
    LOST,
    SHUTDOWN
  }

  enum Event {
    REGISTERED,
    REPORTED_HEALTHY,
    REPORTED_UNHEALTHY,
    STREAM_BROKE,
    EXPIRED,
    SAID_FAREWELL
  }

  enum Effect {
    JOIN_SCHEDULER,
    UPDATE_SCHEDULER,
    ANNOUNCE,
    WRITE_OFF
  }

  static final Lifecycle<State, Event, Effect> TABLE = table();

  private NodeLifecycle() {}

  private static Lifecycle<State, Event, Effect> table() {
    Lifecycle.Builder<State, Event, Effect> table =
        Lifecycle.builder("Node", EXPECTED, Event.class);
    table.in(State.values()).on(REGISTERED).goTo(JOINING, JOIN_SCHEDULER, UPDATE_SCHEDULER);
    table.in(JOINING, UNHEALTHY).on(REPORTED_HEALTHY).goTo(RUNNING, UPDATE_SCHEDULER, ANNOUNCE);
    table.in(JOINING, RUNNING).on(REPORTED_UNHEALTHY).goTo(UNHEALTHY, UPDATE_SCHEDULER, ANNOUNCE);
    table.in(RUNNING).ignore(REPORTED_HEALTHY);
    table.in(UNHEALTHY).ignore(REPORTED_UNHEALTHY);
    table.in(JOINING, RUNNING, UNHEALTHY).on(STREAM_BROKE).goTo(DETACHED, UPDATE_SCHEDULER);
    table.in(JOINING, RUNNING, UNHEALTHY).on(SAID_FAREWELL).goTo(SHUTDOWN, ANNOUNCE, WRITE_OFF);
    table
        .in(EXPECTED, JOINING, RUNNING, UNHEALTHY, DETACHED)
        .on(EXPIRED)
        .goTo(LOST, ANNOUNCE, WRITE_OFF);
    table
        .in(EXPECTED, DETACHED, LOST, SHUTDOWN)
        .ignore(REPORTED_HEALTHY, REPORTED_UNHEALTHY, STREAM_BROKE, SAID_FAREWELL);
    table.in(LOST, SHUTDOWN).ignore(EXPIRED);
    return table.build();
  }
}
