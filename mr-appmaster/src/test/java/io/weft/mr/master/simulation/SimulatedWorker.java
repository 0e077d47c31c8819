package io.weft.mr.master.simulation;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.testing.ProcessLoop;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.job.WorkerLink;
import io.weft.mr.master.simulation.ScriptedWorker.Fetch;
import io.weft.mr.master.simulation.ScriptedWorker.JobSetting;
import io.weft.proto.ExitReason;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.WorkerMessage;

/** A {@link ScriptedWorker} on a node, a millisecond away from its master. */
final class SimulatedWorker implements WorkerLink, ScriptedWorker.Environment {
  final ProcessLoop loop;
  final SimulatedNode node;

  private final Simulation world;
  private final SimulatedMaster master;
  private final ContainerId container;
  private final ScriptedWorker actor;

  SimulatedWorker(
      Simulation world, SimulatedMaster master, ContainerId container, SimulatedNode node) {
    this.world = world;
    this.master = master;
    this.container = container;
    this.node = node;
    this.loop = new ProcessLoop(world.loop);
    this.actor =
        new ScriptedWorker(
            loop, new JobSetting(master.number, world.maps, world.reducers, world.disk), this);
  }

  void startAfter(long delayMs) {
    loop.afterMs(delayMs, actor::reportReady);
  }

  TaskAttemptId committing() {
    return actor.committing();
  }

  @Override
  public ContainerId container() {
    return container;
  }

  @Override
  public void send(MasterMessage message) {
    if (message.getMapOutputs().getNodesRevokedAtMsCount() > 0) {
      world.toldOfRevokedNodes.add(TaskAttemptId.from(message.getMapOutputs().getReducer()).task());
    }
    loop.afterMs(1, () -> actor.obey(message));
  }

  @Override
  public boolean hasRoom() {
    return true;
  }

  @Override
  public void close() {
    loop.afterMs(1, loop::kill);
    if (actor.hasLostChild()) {
      master.loop.afterMs(300, () -> die(ExitReason.MEMORY_LIMIT, "Over its memory limit"));
    } else if (actor.isOwnJvm() || actor.hasFailed()) {
      master.loop.afterMs(world.shutdownHooksMs, () -> die(ExitReason.EXITED, ""));
    }
  }

  @Override
  public Script scriptFor(TaskAttemptId attempt) {
    Script script = world.author.write(attempt, node.id);
    boolean hasEnough = script.needsMb() > 0 && script.needsMb() <= master.memoryMbOf(container);
    return hasEnough ? script.then(Script.Fate.SUCCEED) : script;
  }

  @Override
  public void tellMaster(WorkerMessage message) {
    master.loop.afterMs(1, () -> master.job.received(this, message));
  }

  @Override
  public void keepMapOutput(TaskAttemptId map) {
    node.mapOutputs.add(map);
  }

  @Override
  public Fetch fetch(TaskAttemptId map, NodeId from) {
    SimulatedNode source = world.node(from);
    if (!source.isUp || !source.servesShuffle || !(node.reachesOthers || source.equals(node))) {
      return Fetch.UNREACHABLE;
    }
    return source.mapOutputs.contains(map) ? Fetch.DONE : Fetch.MISSING;
  }

  @Override
  public void die(ExitReason reason, String diagnostics) {
    master.containerEnded(container, reason, diagnostics);
  }
}
