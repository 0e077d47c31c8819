package io.weft.system.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A stream of jobs in a storm of faults. Once it has passed, all must end and leave nothing. */
final class Simulation {
  private static final int JOBS_OF_EACH_KIND = 2;
  private static final int MOST_FAULTS = 12;
  private static final int SUBMISSIONS_MS = 8_000;
  private static final int STORM_MS = 16_000;
  private static final Duration TIME_TO_FINISH = Duration.ofMinutes(15);
  private static final Duration STEP = Duration.ofMillis(500);

  private final World world;
  private final List<SimulatedClient> clients = new ArrayList<>();

  Simulation(long seed) {
    this.world = new World(seed);
  }

  World world() {
    return world;
  }

  /** Throws at the first broken invariant, or exception in a core. */
  void run() {
    Cluster cluster = new Cluster(world);
    Faults faults = new Faults(cluster, clients);
    for (int job = 0; job < JOBS_OF_EACH_KIND; job++) {
      submit(cluster, new ShellWorkload(cluster, faults, false), SUBMISSIONS_MS);
      submit(cluster, new MapReduceWorkload(cluster, faults, false), SUBMISSIONS_MS);
    }
    if (cluster.preempts) {
      // It comes early and wants the whole cluster, so that the others must take their share.
      submit(
          cluster,
          world.oneIn(3)
              ? new ShellWorkload(cluster, faults, true)
              : new MapReduceWorkload(cluster, faults, true),
          0);
    }
    for (int left = world.between(MOST_FAULTS / 3, MOST_FAULTS); left > 0; left--) {
      world.time.after(world.upToMs(STORM_MS), faults::strike);
    }
    world.time.checkAfterEveryEvent(
        () -> {
          cluster.ledger.check();
          world.failOnBreach();
        });

    world.time.advance(Duration.ofMillis(STORM_MS));
    world.calmDown();
    world.note("The storm is over");

    await(
        () -> clients.stream().allMatch(SimulatedClient::isDone),
        Invariant.ALL_WORK_FINISHES,
        clients::toString);
    await(
        () -> cluster.machines.stream().allMatch(machine -> machine.leftovers().isEmpty()),
        Invariant.NOTHING_IS_LEFT_BEHIND,
        () -> cluster.machines.stream().map(Machine::leftovers).toList());
    await(
        () ->
            cluster.resourceManagers.stream().anyMatch(SimulatedResourceManager::leadsIdleCluster),
        Invariant.NOTHING_IS_LEFT_BEHIND,
        () -> "no leader has every node, with nothing allocated");
    await(
        () -> cluster.staging.leftovers().isEmpty(),
        Invariant.NOTHING_IS_LEFT_BEHIND,
        cluster.staging::leftovers);
    if (cluster.faultSet != FaultSet.ANYTHING_FAILS) {
      await(world.usage::allHasBeenCounted, Invariant.EVERY_CONTAINER_COUNTS, () -> world.usage);
    }
    cluster.ledger.checkAtTheEnd();
    world.failOnBreach();
  }

  private void submit(Cluster cluster, Workload workload, int withinMs) {
    clients.add(new SimulatedClient(cluster, workload, world.upToMs(withinMs)));
  }

  private void await(BooleanSupplier condition, Invariant invariant, Supplier<Object> evidence) {
    long deadlineMs = world.nowMs() + TIME_TO_FINISH.toMillis();
    while (!condition.getAsBoolean() && world.nowMs() < deadlineMs) {
      world.time.advance(STEP);
    }
    world.require(condition.getAsBoolean(), invariant, evidence.get());
    world.failOnBreach();
  }
}
