package io.weft.system.simulation;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.job.WorkerLink;
import io.weft.mr.master.simulation.Script;
import io.weft.mr.master.simulation.ScriptedWorker;
import io.weft.mr.master.simulation.ScriptedWorker.Fetch;
import io.weft.mr.master.simulation.ScriptedWorker.JobSetting;
import io.weft.proto.ExitReason;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.WorkerMessage;
import io.weft.rm.term.StreamReceiver;
import io.weft.rm.term.StreamSender;
import java.util.HashMap;
import java.util.Map;

/** A {@link ScriptedWorker} in a container, which reaches its master and the nodes by network. */
final class SimulatedWorker implements ScriptedWorker.Environment {
  private static final int FETCH_PATIENCE_MS = 10_000;

  private final Cluster cluster;
  private final MapReduceWorkload job;
  private final MapReduceWorkload.Master master;
  private final SimulatedContainer container;
  private final ScriptedWorker actor;
  private final Map<NodeId, Long> unreachableSinceMs = new HashMap<>();
  private SimulatedNetwork.Stream<WorkerMessage> stream;

  SimulatedWorker(
      Cluster cluster,
      MapReduceWorkload job,
      MapReduceWorkload.Master master,
      SimulatedContainer container) {
    this.cluster = cluster;
    this.job = job;
    this.master = master;
    this.container = container;
    int number = container.plan.id().attempt().number();
    this.actor =
        new ScriptedWorker(
            container.process.loop, new JobSetting(number, job.maps, job.reducers, job.disk), this);
  }

  /** A worker exits when its stream ends, so only a real fault may end it where none may rerun. */
  void start() {
    stream =
        cluster.network.open(
            container.process,
            master.process(),
            cluster.faultSet == FaultSet.ANYTHING_FAILS,
            MastersEnd::new,
            actor::obey,
            reason -> container.exitWith(0));
    actor.reportReady();
  }

  @Override
  public Script scriptFor(TaskAttemptId attempt) {
    return job.scriptFor(attempt, container.machine);
  }

  @Override
  public void tellMaster(WorkerMessage message) {
    stream.send(message);
  }

  @Override
  public void keepMapOutput(TaskAttemptId map) {
    container.machine.disk.mapOutputs.add(map);
  }

  @Override
  public Fetch fetch(TaskAttemptId map, NodeId from) {
    Machine source = cluster.machine(from);
    SimulatedProcess server = source.daemon().process;
    if (server.isAlive()
        && !server.loop.isPaused()
        && cluster.network.joins(container.process.host, server.host)) {
      unreachableSinceMs.remove(from);
      return source.disk.mapOutputs.contains(map) ? Fetch.DONE : Fetch.MISSING;
    }
    long nowMs = cluster.world.nowMs();
    long failingMs = nowMs - unreachableSinceMs.computeIfAbsent(from, unused -> nowMs);
    return failingMs < FETCH_PATIENCE_MS ? Fetch.TO_BE_RETRIED : Fetch.UNREACHABLE;
  }

  @Override
  public void die(ExitReason reason, String diagnostics) {
    container.kill();
  }

  private final class MastersEnd implements WorkerLink, StreamReceiver<WorkerMessage> {
    private final StreamSender<MasterMessage> worker;
    private boolean isClosedByMaster;

    MastersEnd(StreamSender<MasterMessage> worker) {
      this.worker = worker;
    }

    @Override
    public void receive(WorkerMessage message) {
      master.job().received(this, message);
    }

    @Override
    public void closed() {
      if (!isClosedByMaster) {
        master.job().disconnected(this);
      }
    }

    @Override
    public ContainerId container() {
      return container.plan.id();
    }

    @Override
    public void send(MasterMessage message) {
      worker.send(message);
    }

    @Override
    public boolean hasRoom() {
      return true;
    }

    @Override
    public void close() {
      isClosedByMaster = true;
      worker.complete();
    }
  }
}
