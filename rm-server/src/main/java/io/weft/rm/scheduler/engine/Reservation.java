package io.weft.rm.scheduler.engine;

import java.util.ArrayList;
import java.util.List;

/** Room that is kept for a demand as it comes free: on one node, or on one for each of a gang. */
final class Reservation {
  final Demand demand;
  final List<Node> nodes = new ArrayList<>();

  /** Whether containers are preempted to clear the room, and which. */
  final boolean preempting;

  final List<Container> victims = new ArrayList<>();
  Alarms.Alarm alarm = Alarms.NEVER;

  Reservation(Demand demand, boolean preempting) {
    this.demand = demand;
    this.preempting = preempting;
  }

  /** The entry for each of its nodes. */
  Ledger ledgerPerNode() {
    return Ledger.ofReservation(demand.size, preempting);
  }
}
