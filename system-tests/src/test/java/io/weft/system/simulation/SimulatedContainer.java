package io.weft.system.simulation;

import io.weft.nm.core.ContainerPlan;
import io.weft.nm.core.Launcher;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.Usage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A container's processes, which outlive the NodeManager that started them. */
final class SimulatedContainer implements Launcher.LaunchedContainer {
  private static final int KILLED = 137;
  private static final int TERMINATED = 143;
  private static final int LONGEST_SHUTDOWN_MS = 100;

  final Machine machine;
  final ContainerPlan plan;
  final SimulatedProcess process;
  boolean isPreempted;

  private final World world;
  private final CompletableFuture<ContainerExit> exit = new CompletableFuture<>();

  SimulatedContainer(World world, Machine machine, ContainerPlan plan) {
    this.world = world;
    this.machine = machine;
    this.plan = plan;
    this.process = new SimulatedProcess(world, machine.id.host(), plan.id().toString());
  }

  boolean isMaster() {
    return plan.grant().getMaster();
  }

  void exitWith(int code) {
    end(ContainerExit.newBuilder().setReason(ExitReason.EXITED).setExitCode(code));
  }

  void vanishWithMachine() {
    end(ContainerExit.newBuilder().setReason(ExitReason.NODE_LOST));
  }

  @Override
  public CompletableFuture<ContainerExit> exit() {
    return exit;
  }

  @Override
  public CompletableFuture<Launcher.Inspection> inspect() {
    return CompletableFuture.completedFuture(
        new Launcher.Inspection(Usage.getDefaultInstance(), Optional.empty()));
  }

  @Override
  public void terminate() {
    process.after(world.upToMs(LONGEST_SHUTDOWN_MS), () -> exitWith(TERMINATED));
  }

  @Override
  public void kill() {
    exitWith(KILLED);
  }

  @Override
  public String toString() {
    return process + " on " + machine;
  }

  private Occurrence preemption() {
    if (isMaster()) {
      return Occurrence.A_MASTER_IS_PREEMPTED;
    }
    return plan.spec().containsEnvironment("WEFT_INDEX")
        ? Occurrence.A_COMMAND_IS_PREEMPTED
        : Occurrence.A_MAPREDUCE_TASK_IS_PREEMPTED;
  }

  private void end(ContainerExit.Builder how) {
    if (process.isAlive()) {
      world.note(process + " ends: " + how.getReason().name() + " " + how.getExitCode());
      if (isPreempted) {
        world.occurred(preemption());
      }
      process.kill();
      exit.complete(how.setUsage(world.usage.containerEnded()).build());
    }
  }
}
