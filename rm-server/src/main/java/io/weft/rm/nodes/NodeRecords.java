package io.weft.rm.nodes;

import com.google.common.collect.Sets;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.text.PlainText;
import io.weft.common.text.TextLimits;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.StoredDeparture;
import io.weft.proto.StoredNode;
import io.weft.proto.StoredRecord;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The stored list of nodes, which describes those that have left or have not registered with this
 * leader. A record may be out of date, so no container's fate rests on it.
 */
final class NodeRecords {
  private static final int VERSION = 1;
  private static final int DEPARTED_KEPT = 10_000;
  private static final Duration DEPARTED_KEPT_FOR = Duration.ofDays(7);
  private static final Duration SWEEP_INTERVAL = Duration.ofHours(1);
  private static final int MAX_RACK_CHARS = 1024;

  private final Term term;
  private final NodeSettings settings;
  private final Consumer<NodeId> onForgotten;
  private final long tookOverAtMs;
  private final Map<NodeId, StoredNode> byId = new HashMap<>();

  /** The first to leave come first. */
  private final Set<NodeId> departed = new LinkedHashSet<>();

  NodeRecords(
      Term term, NodeSettings settings, List<StoredRecord> records, Consumer<NodeId> onForgotten) {
    this.term = term;
    this.settings = settings;
    this.onForgotten = onForgotten;
    this.tookOverAtMs = term.monotonicMs();
    records.stream()
        .map(StoredRecord::getNode)
        .filter(node -> node.getVersion() == VERSION)
        .sorted(Comparator.comparingLong(node -> node.getDeparture().getAtMs()))
        .forEach(this::index);
    sweep();
  }

  Set<NodeId> ids() {
    return Set.copyOf(byId.keySet());
  }

  Set<NodeId> present() {
    return Sets.difference(byId.keySet(), departed);
  }

  /** A whole cluster registers with each new leader, and that writes nothing. */
  void registered(NodeAddress address, Resources offered) {
    StoredNode node =
        blank(NodeId.from(address.getId()))
            .setRack(PlainText.shortened(address.getRack(), MAX_RACK_CHARS))
            .setProcessors(address.getProcessors())
            .setOffered(offered.toProto())
            .build();
    if (!node.equals(byId.get(NodeId.from(address.getId())))) {
      store(node);
    }
  }

  void left(NodeId id, NodeState state, String reason, long heardAtMs) {
    StoredDeparture.Builder departure =
        StoredDeparture.newBuilder()
            .setState(state)
            .setReason(reason)
            .setAtMs(term.wallMs())
            .setLastHeartbeatAtMs(heardAtMs);
    store(byId.getOrDefault(id, blank(id).build()).toBuilder().setDeparture(departure).build());
    while (departed.size() > DEPARTED_KEPT) {
      forget(departed.iterator().next());
    }
  }

  /** For a node that has not registered with this leader by its expiry. */
  void neverCame(NodeId id) {
    if (!departed.contains(id)) {
      left(
          id,
          NodeState.NODE_LOST_CONTACT,
          "It did not register within %s of a ResourceManager's taking over."
              .formatted(TextLimits.seconds(term.limits().nodeExpiry())),
          0);
    }
  }

  /** Lets an operator say that a lost node is not coming back. */
  void decommissionLost() {
    for (NodeId id : List.copyOf(departed)) {
      StoredDeparture departure = departureOf(id);
      if (departure.getState() == NodeState.NODE_LOST_CONTACT) {
        settings
            .objectionTo(id, ResolvedHost.unknown(id.host()))
            .ifPresent(
                why ->
                    left(id, NodeState.NODE_DECOMMISSIONED, why, departure.getLastHeartbeatAtMs()));
      }
    }
  }

  /** For a node that is not registered now. */
  Optional<NodeReport> report(NodeId id) {
    return Optional.ofNullable(byId.get(id)).map(node -> describe(id, node));
  }

  private NodeReport describe(NodeId id, StoredNode node) {
    NodeReport.Builder report =
        NodeReport.newBuilder()
            .setAddress(
                NodeAddress.newBuilder()
                    .setId(node.getId())
                    .setRack(node.getRack())
                    .setProcessors(node.getProcessors()))
            .setLabel(settings.labelOf(id))
            .setLabelShared(settings.hasSharedLabel(id))
            .setCapacity(settings.capacityOf(id, Resources.from(node.getOffered())).toProto())
            .setDrained(settings.isDrained(id));
    if (node.hasDeparture()) {
      return report
          .setState(node.getDeparture().getState())
          .setHealthReport(node.getDeparture().getReason())
          .setLastHeartbeatAtMs(node.getDeparture().getLastHeartbeatAtMs())
          .build();
    }
    long silenceMs = term.monotonicMs() - tookOverAtMs;
    if (silenceMs >= term.limits().nodeSuspicion().toMillis()) {
      report
          .setState(report.getDrained() ? NodeState.NODE_DECOMMISSIONING : NodeState.NODE_UNHEALTHY)
          .setTrouble(NodeReport.Trouble.SILENT)
          .setSilentMs(silenceMs);
    }
    return report
        .setHealthReport(
            "It has not registered since this ResourceManager took over, %d s ago. It is lost after %s."
                .formatted(
                    Duration.ofMillis(silenceMs).toSeconds(),
                    TextLimits.seconds(term.limits().nodeExpiry())))
        .build();
  }

  private StoredDeparture departureOf(NodeId id) {
    return byId.getOrDefault(id, StoredNode.getDefaultInstance()).getDeparture();
  }

  private void sweep() {
    long keptSinceMs = term.wallMs() - DEPARTED_KEPT_FOR.toMillis();
    departed.stream()
        .filter(id -> departureOf(id).getAtMs() < keptSinceMs)
        .toList()
        .forEach(this::forget);
    term.loop().after(SWEEP_INTERVAL, this::sweep);
  }

  private void index(StoredNode node) {
    NodeId id = NodeId.from(node.getId());
    byId.put(id, node);
    departed.remove(id);
    if (node.hasDeparture()) {
      departed.add(id);
    }
  }

  private void store(StoredNode node) {
    index(node);
    term.store().put(StoredRecord.newBuilder().setNode(node).build(), () -> {});
  }

  private void forget(NodeId id) {
    byId.remove(id);
    departed.remove(id);
    term.store().remove(StoredRecord.newBuilder().setNode(blank(id)).build(), () -> {});
    onForgotten.accept(id);
  }

  private static StoredNode.Builder blank(NodeId id) {
    return StoredNode.newBuilder().setVersion(VERSION).setId(id.toProto());
  }
}
