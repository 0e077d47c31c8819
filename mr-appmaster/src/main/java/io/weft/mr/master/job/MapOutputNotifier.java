package io.weft.mr.master.job;

import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.mr.MapOutputChange;
import io.weft.proto.mr.MapOutputs;
import io.weft.proto.mr.MasterMessage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps reducers informed of where map output is. Each reads one shared list at its own pace. */
final class MapOutputNotifier {
  private static final int CHANGES_PER_MESSAGE = 2_000;

  private final List<MapOutputChange> changes = new ArrayList<>();
  private final Map<TaskAttempt, Integer> changesSent = new LinkedHashMap<>();
  private final Set<TaskAttempt> behind = new LinkedHashSet<>();
  private final Set<TaskAttempt> toldOfRevocations = new HashSet<>();
  private Map<String, Long> nodesRevokedAtMs = Map.of();

  void offer(Task.Success output) {
    add(
        change(MapOutputChange.Kind.AVAILABLE, output.attempt())
            .setNode(output.node().toProto())
            .setShufflePort(output.shufflePort()));
  }

  void withdraw(TaskAttemptId map) {
    add(change(MapOutputChange.Kind.LOST, map));
  }

  void abandon(TaskAttemptId map) {
    add(change(MapOutputChange.Kind.ABANDONED, map));
  }

  void nodesRevoked(Map<String, Long> atMsByHost) {
    nodesRevokedAtMs = atMsByHost;
    toldOfRevocations.clear();
    behind.addAll(changesSent.keySet());
  }

  void subscribe(TaskAttempt reducer) {
    changesSent.put(reducer, 0);
    behind.add(reducer);
  }

  void unsubscribe(TaskAttempt reducer) {
    behind.remove(reducer);
    changesSent.remove(reducer);
    toldOfRevocations.remove(reducer);
  }

  void deliver() {
    for (Iterator<TaskAttempt> reducers = behind.iterator(); reducers.hasNext(); ) {
      TaskAttempt reducer = reducers.next();
      if (!nodesRevokedAtMs.isEmpty() && toldOfRevocations.add(reducer)) {
        send(reducer, MapOutputs.newBuilder().putAllNodesRevokedAtMs(nodesRevokedAtMs));
      }
      int sent = changesSent.getOrDefault(reducer, 0);
      while (sent < changes.size() && reducer.worker.hasRoom()) {
        int end = Math.min(changes.size(), sent + CHANGES_PER_MESSAGE);
        send(reducer, MapOutputs.newBuilder().addAllChanges(changes.subList(sent, end)));
        sent = end;
      }
      changesSent.put(reducer, sent);
      if (sent == changes.size()) {
        reducers.remove();
      }
    }
  }

  private static void send(TaskAttempt reducer, MapOutputs.Builder news) {
    reducer.worker.send(
        MasterMessage.newBuilder().setMapOutputs(news.setReducer(reducer.id.toProto())));
  }

  private void add(MapOutputChange.Builder change) {
    changes.add(change.build());
    behind.addAll(changesSent.keySet());
  }

  private static MapOutputChange.Builder change(MapOutputChange.Kind kind, TaskAttemptId map) {
    return MapOutputChange.newBuilder().setKind(kind).setMap(map.toProto());
  }
}
