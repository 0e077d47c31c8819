package io.weft.system.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** All that can strike a cluster. Each fault ends by itself. */
final class Faults {
  /** Long enough, at times, for the victim to be written off. */
  private static final int LONG_MS = 2 * Cluster.EXPIRY_MS;

  private static final int MIDDLING_MS = 3 * SimulatedZooKeeper.SESSION_MS;
  private static final int BRIEF_MS = 2_500;

  private final Cluster cluster;
  private final World world;
  private final List<Runnable> possible = new ArrayList<>();
  private final Map<Machine, Long> sparedUntilMs = new HashMap<>();

  Faults(Cluster cluster, List<SimulatedClient> clients) {
    this.cluster = cluster;
    this.world = cluster.world;
    addFaultsOfResourceManagers();
    addBriefFaultsOfNodeManagers();
    addFullFolder(ClusterFolder.PATIENCE_MS / 2);
    if (cluster.faultSet != FaultSet.DAEMONS_FAIL) {
      addFaultsOfContainers(SimulatedContainer::isMaster);
    }
    if (cluster.faultSet == FaultSet.ANYTHING_FAILS) {
      addFaultsOfContainers(container -> true);
      addFaultsOfMachines();
      addFullFolder(LONG_MS);
      addFullFolder(LONG_MS);
      add("stop the clock of", this::mostlyTheLeader, MIDDLING_MS, this::stopClock);
      add("kill the application of", () -> anyOf(clients), 0, (client, unused) -> client.kill());
    }
  }

  void strike() {
    world.anyOf(possible).run();
  }

  /** This and the next two are for moments so short that random times would hardly hit them. */
  void asAMasterDecidesToCommit(Machine machine) {
    if (cluster.faultSet == FaultSet.ANYTHING_FAILS && world.isStormy() && world.oneIn(4)) {
      world.note("FAULT: freeze " + machine + " as its master commits");
      machine.freeze(world.upToMs(2 * LONG_MS));
    }
  }

  void duringACommit() {
    if (cluster.faultSet == FaultSet.ANYTHING_FAILS && world.isStormy() && world.oneIn(10)) {
      world.note("FAULT: fill the cluster's folder during a commit");
      cluster.folder.fillFor(world.upToMs(LONG_MS));
    }
  }

  void asAGangIsGranted(Machine machine) {
    if (!world.isStormy() || !world.oneIn(4)) {
      return;
    }
    if (world.oneIn(2)) {
      world.note("FAULT: fill the disk of " + machine + " as a gang starts");
      machine.fillDiskFor(world.upToMs(BRIEF_MS));
    } else {
      world.note("FAULT: demote a ResourceManager as a gang starts");
      mostlyTheLeader().ifPresent(SimulatedResourceManager::handOver);
    }
  }

  /** A node must look for a leader twice meanwhile, to come to the old one after the new one. */
  private void stopClock(SimulatedResourceManager daemon, Duration time) {
    daemon.loseSessionUnawares(time);
    Machine machine = world.anyOf(cluster.machines);
    for (int restarts = world.between(0, 4); restarts > 0; restarts--) {
      world.time.after(
          world.upToMs((int) time.toMillis()), () -> crashDaemon(machine, Duration.ZERO));
    }
  }

  private void addFullFolder(int longestMs) {
    add(
        "fill",
        () -> Optional.of("the cluster's folder"),
        longestMs,
        (unused, time) -> cluster.folder.fillFor(time));
  }

  private void addFaultsOfResourceManagers() {
    Supplier<Optional<SimulatedResourceManager>> victim = this::mostlyTheLeader;
    add("kill", victim, MIDDLING_MS, SimulatedResourceManager::crashFor);
    add("pause", victim, MIDDLING_MS, SimulatedResourceManager::pauseFor);
    add("pause", victim, LONG_MS, SimulatedResourceManager::pauseFor);
    add("demote", victim, 0, (daemon, unused) -> daemon.handOver());
    add("isolate", victim, MIDDLING_MS, (daemon, time) -> cut(daemon.host, other -> true, time));
    add(
        "part ZooKeeper from",
        victim,
        MIDDLING_MS,
        (daemon, time) -> cut(daemon.host, SimulatedZooKeeper.HOST::equals, time));
    add(
        "take the quorum of",
        () -> Optional.of(SimulatedZooKeeper.HOST),
        Cluster.EXPIRY_MS + MIDDLING_MS,
        (unused, time) -> cluster.zooKeeper.loseQuorum(time));
  }

  private void addBriefFaultsOfNodeManagers() {
    add("fill the disk of", this::restedMachine, BRIEF_MS, Machine::fillDiskFor);
    add("kill the NodeManager of", this::restedMachine, BRIEF_MS, Faults::crashDaemon);
    add("kill the NodeManager of", this::restedMachine, BRIEF_MS / 10, Faults::crashDaemon);
    add(
        "upgrade the NodeManager of",
        this::restedMachine,
        BRIEF_MS,
        (machine, time) -> machine.daemon().stop(() -> machine.restartDaemonAfter(time)));
    add(
        "pause the NodeManager of",
        this::restedMachine,
        BRIEF_MS,
        (machine, time) -> machine.daemon().process.pauseFor(time));
  }

  private void addFaultsOfContainers(Predicate<SimulatedContainer> kind) {
    Supplier<Optional<SimulatedContainer>> victim =
        () -> anyOf(cluster.running().stream().filter(kind).toList());
    add("kill", victim, 0, (container, unused) -> container.kill());
    add("kill", victim, 0, (container, unused) -> container.kill());
    add("pause", victim, LONG_MS, (container, time) -> container.process.pauseFor(time));
  }

  private void addFaultsOfMachines() {
    Supplier<Optional<Machine>> victim = () -> anyOf(cluster.machines);
    add("kill the NodeManager of", victim, LONG_MS, Faults::crashDaemon);
    add("reboot", victim, LONG_MS, Machine::reboot);
    add("freeze", victim, LONG_MS, Machine::freeze);
    add(
        "pause the NodeManager of",
        victim,
        LONG_MS,
        (machine, time) -> machine.daemon().process.pauseFor(time));
    add("isolate", victim, LONG_MS, (machine, time) -> cut(machine.id.host(), other -> true, time));
    add(
        "part the ResourceManagers from",
        victim,
        LONG_MS,
        (machine, time) -> cut(machine.id.host(), other -> other.startsWith("rm"), time));
    add(
        "part the nodes from",
        this::mostlyTheLeader,
        LONG_MS,
        (daemon, time) -> cut(daemon.host, other -> other.startsWith("node"), time));
    add("fill the disk of", victim, MIDDLING_MS, Machine::fillDiskFor);
  }

  private <T> void add(
      String verb, Supplier<Optional<T>> chooser, int longestMs, BiConsumer<T, Duration> fault) {
    possible.add(
        () ->
            chooser
                .get()
                .ifPresent(
                    victim -> {
                      Duration time = world.upToMs(longestMs);
                      world.note("FAULT: " + verb + " " + victim + " (" + time.toMillis() + " ms)");
                      fault.accept(victim, time);
                    }));
  }

  private Optional<SimulatedResourceManager> mostlyTheLeader() {
    return cluster.resourceManagers.stream()
        .filter(daemon -> daemon.leads() && !world.oneIn(4))
        .findFirst()
        .or(() -> anyOf(cluster.resourceManagers));
  }

  /** So that brief faults do not add up to a long one. */
  private Optional<Machine> restedMachine() {
    Machine machine = world.anyOf(cluster.machines);
    if (world.nowMs() < sparedUntilMs.getOrDefault(machine, 0L)) {
      return Optional.empty();
    }
    sparedUntilMs.put(machine, world.nowMs() + 2L * BRIEF_MS);
    return Optional.of(machine);
  }

  private <T> Optional<T> anyOf(List<T> choices) {
    return choices.isEmpty() ? Optional.empty() : Optional.of(world.anyOf(choices));
  }

  private void cut(String host, Predicate<String> from, Duration time) {
    cluster.network.cut(host, from, time);
  }

  private static void crashDaemon(Machine machine, Duration time) {
    machine.daemon().process.kill();
    machine.restartDaemonAfter(time);
  }
}
