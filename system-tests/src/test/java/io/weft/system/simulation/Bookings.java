package io.weft.system.simulation;

import io.weft.nm.core.ContainerPlan;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeRegistration;
import java.util.List;

/**
 * Checks whom a node obeys, and that its leader gives out no room that it knows to be in use. A
 * grant from before the node's registration may still arrive late, and is then taken back.
 */
final class Bookings {
  private final World world;
  private final Machine machine;
  private List<GrantIdentifier> beingReported = List.of();
  private List<GrantIdentifier> reported = List.of();
  private long epoch;
  private long welcomedAtMs = Long.MAX_VALUE;

  Bookings(World world, Machine machine) {
    this.world = world;
    this.machine = machine;
    this.epoch = machine.disk.terms.getEpoch();
  }

  void registering(NodeRegistration registration) {
    beingReported = registration.getContainersList();
  }

  void welcomed(long leadersEpoch) {
    world.require(
        leadersEpoch >= epoch,
        Invariant.NO_NODE_OBEYS_A_DEPOSED_LEADER,
        machine + " went from epoch " + epoch + " to " + leadersEpoch);
    epoch = leadersEpoch;
    reported = beingReported;
    welcomedAtMs = world.time.wallMs();
  }

  void check() {
    List<ContainerPlan> known =
        machine.running().stream().map(container -> container.plan).filter(this::isKnown).toList();
    long memoryMb = known.stream().mapToLong(plan -> plan.resources().memoryMb()).sum();
    world.require(
        memoryMb <= Machine.CAPACITY.memoryMb() || known.stream().noneMatch(this::isFresh),
        Invariant.NO_NODE_IS_OVERBOOKED,
        machine + " runs " + memoryMb + " MB");
  }

  private boolean isKnown(ContainerPlan plan) {
    return isFresh(plan) || reported.contains(plan.grant());
  }

  private boolean isFresh(ContainerPlan plan) {
    long grantedAtMs = plan.grant().getExpiresAtMs() - Cluster.GRANT_EXPIRY_MS;
    return plan.id().epoch() == epoch && grantedAtMs >= welcomedAtMs;
  }
}
