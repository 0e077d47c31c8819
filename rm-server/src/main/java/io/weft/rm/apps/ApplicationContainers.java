package io.weft.rm.apps;

import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.common.resources.UsageTotals;
import io.weft.proto.ContainerReport;
import io.weft.proto.Preemptions;
import io.weft.proto.StoredConsumption;
import io.weft.proto.Usage;
import io.weft.rm.containers.Container;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The containers that one application holds, and what it has consumed with them so far. */
final class ApplicationContainers {
  private final Clock clock;
  private final long storedUntilMs;
  private final Set<Container> containers = new LinkedHashSet<>();
  private final Set<NodeId> nodes = new LinkedHashSet<>();
  private Resources allocated = Resources.NONE;
  private long memoryMbMs;
  private long vcoreMs;
  private long chargedUntilMs;
  private Usage settledUsage;
  private Usage usageOfAll;
  private Preemptions preemptions;

  ApplicationContainers(Clock clock, StoredConsumption soFar) {
    this.clock = clock;
    this.storedUntilMs = soFar.getChargedUntilMs();
    this.memoryMbMs = soFar.getMemoryMbMs();
    this.vcoreMs = soFar.getVcoreMs();
    this.settledUsage = soFar.getUsage();
    this.usageOfAll = settledUsage;
    this.preemptions = soFar.getPreemptions();
  }

  void add(Container container) {
    charge();
    // An earlier leader's container was also held from that leader's last write until now.
    long unchargedMs = clock.wallMs() - Math.max(container.grantedAtMs(), storedUntilMs);
    charge(container.resources(), Math.max(0, unchargedMs));
    containers.add(container);
    allocated = allocated.plus(container.resources());
  }

  void remove(Container container) {
    charge();
    containers.remove(container);
    allocated = allocated.minus(container.resources());
  }

  void rebooked(Container container, Resources before) {
    charge();
    allocated = allocated.minus(before).plus(container.resources());
  }

  /** Counts what an ended container used among what is stored. */
  void settle(Usage usage) {
    settledUsage = UsageTotals.sum(settledUsage, usage);
  }

  Usage usage() {
    return usageOfAll;
  }

  void preempted(Container container) {
    Resources size = container.resources();
    long seconds =
        TimeUnit.MILLISECONDS.toSeconds(Math.max(0, clock.wallMs() - container.grantedAtMs()));
    preemptions =
        Preemptions.newBuilder()
            .setResources(Resources.from(preemptions.getResources()).plus(size).toProto())
            .setWorkers(preemptions.getWorkers() + (container.isMaster() ? 0 : 1))
            .setMasters(preemptions.getMasters() + (container.isMaster() ? 1 : 0))
            .setMemoryMbSeconds(preemptions.getMemoryMbSeconds() + size.memoryMb() * seconds)
            .setVcoreSeconds(preemptions.getVcoreSeconds() + size.vcores() * seconds)
            .build();
  }

  void remeasured(Usage earlier, Usage later) {
    usageOfAll = UsageTotals.replace(usageOfAll, earlier, later);
  }

  void ranOn(NodeId node) {
    nodes.add(node);
  }

  /** Those that may have its files or logs. */
  Set<NodeId> nodes() {
    return Collections.unmodifiableSet(nodes);
  }

  /** All its containers but the ApplicationMasters'. */
  List<Container> workers() {
    return containers.stream().filter(container -> !container.isMaster()).toList();
  }

  List<ContainerReport> reports() {
    return containers.stream().map(Container::report).toList();
  }

  int count() {
    return containers.size();
  }

  Resources allocated() {
    return allocated;
  }

  /** Leaves out the usage that nodes would report to a new leader. */
  StoredConsumption settledConsumption() {
    charge();
    return StoredConsumption.newBuilder()
        .setMemoryMbMs(memoryMbMs)
        .setVcoreMs(vcoreMs)
        .setChargedUntilMs(clock.wallMs())
        .setUsage(settledUsage)
        .setPreemptions(preemptions)
        .build();
  }

  StoredConsumption consumption() {
    return settledConsumption().toBuilder().setUsage(usageOfAll).build();
  }

  private void charge() {
    long nowMs = clock.monotonicMs();
    charge(allocated, nowMs - chargedUntilMs);
    chargedUntilMs = nowMs;
  }

  private void charge(Resources held, long forMs) {
    memoryMbMs += held.memoryMb() * forMs;
    vcoreMs += held.vcores() * forMs;
  }
}
