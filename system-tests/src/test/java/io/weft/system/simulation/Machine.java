package io.weft.system.simulation;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.nm.core.ContainerPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** A node's host: its disk, its containers, and one NodeManager after another. */
final class Machine {
  static final Resources CAPACITY = Resources.of(4096, 16);

  final NodeId id;
  final NodeDisk disk = new NodeDisk();

  private final Cluster cluster;
  private final List<SimulatedContainer> containers = new ArrayList<>();
  private SimulatedNodeManager daemon;
  private long leaseUntilMs = Long.MAX_VALUE;

  Machine(Cluster cluster, String host) {
    this.cluster = cluster;
    this.id = new NodeId(host, 8041);
    this.daemon = new SimulatedNodeManager(cluster, this);
  }

  /** The latest, which may be dead. */
  SimulatedNodeManager daemon() {
    return daemon;
  }

  List<SimulatedContainer> running() {
    containers.removeIf(container -> !container.process.isAlive());
    return List.copyOf(containers);
  }

  SimulatedContainer launch(ContainerPlan plan) {
    SimulatedContainer container = new SimulatedContainer(cluster.world, this, plan);
    containers.add(container);
    disk.launches.put(plan.id(), container);
    cluster.run(container);
    enforceLease();
    return container;
  }

  /** As the containers' parents do, whatever becomes of the NodeManager. */
  void renewLease(long untilMs) {
    leaseUntilMs = untilMs;
    cluster.world.time.after(
        Duration.ofMillis(Math.max(0, untilMs - cluster.world.nowMs())), this::enforceLease);
  }

  private void enforceLease() {
    if (cluster.world.nowMs() >= leaseUntilMs) {
      running().stream()
          .filter(container -> container.plan.spec().getLeased())
          .forEach(SimulatedContainer::vanishWithMachine);
    }
  }

  void restartDaemonAfter(Duration delay) {
    cluster.world.time.after(
        delay,
        () -> {
          if (!daemon.process.isAlive()) {
            daemon = new SimulatedNodeManager(cluster, this);
          }
        });
  }

  void reboot(Duration downtime) {
    cluster.network.cut(id.host(), other -> true, downtime);
    daemon.process.kill();
    running().forEach(SimulatedContainer::vanishWithMachine);
    restartDaemonAfter(downtime);
  }

  void fillDiskFor(Duration duration) {
    disk.isFull = true;
    cluster.world.time.after(duration, () -> disk.isFull = false);
  }

  /** As a hypervisor would: everything on it stands still, and then carries on. */
  void freeze(Duration duration) {
    daemon.process.pauseFor(duration);
    running().forEach(container -> container.process.pauseFor(duration));
  }

  /** The containers that run, and whatever has files on the disk. */
  List<Object> leftovers() {
    return Stream.of(running(), disk.applications, disk.launches.keySet())
        .<Object>flatMap(Collection::stream)
        .toList();
  }

  @Override
  public String toString() {
    return id.host();
  }
}
