package io.weft.mr.master.simulation;

import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.NodeAddress;
import java.util.HashSet;
import java.util.Set;

/** A machine, with the map output that it serves. */
final class SimulatedNode {
  static final int PROCESSORS = 2;

  final NodeId id;
  final Set<TaskAttemptId> mapOutputs = new HashSet<>();
  long memoryMb;
  long workerStartMs = 1_000;
  boolean isUp = true;
  boolean servesShuffle = true;
  boolean reachesOthers = true;
  boolean startsWorkers = true;

  SimulatedNode(int index, long memoryMb) {
    this.id = new NodeId("node" + index, 8041);
    this.memoryMb = memoryMb;
  }

  NodeAddress address() {
    return NodeAddress.newBuilder().setId(id.toProto()).setRack("/default-rack").build();
  }
}
