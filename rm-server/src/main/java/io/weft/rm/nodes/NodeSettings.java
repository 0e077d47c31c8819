package io.weft.rm.nodes;

import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.StoredDrain;
import io.weft.proto.StoredNodeSettings;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredSharedLabels;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.term.Term;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** What administrators have decided: who may be a node, and nodes' labels, sizes and drains. */
final class NodeSettings {
  private static final int MAX_ENTRIES = 200_000;
  private static final int SHARED_LABELS_VERSION = 1;

  /** Every ask without a label stands in line at each of them. */
  private static final int MAX_SHARED_LABELS = 32;

  private final Term term;
  private final Map<String, StoredNodeSettings> byName = new HashMap<>();
  private HostLists lists;
  private Set<String> sharedLabels;

  /** The wall-clock time until which those that the lists rule out may finish their work. */
  private long drainUntilMs;

  NodeSettings(Term term, HostLists lists, List<StoredRecord> records) {
    this.lists = lists;
    this.drainUntilMs =
        records.stream().mapToLong(record -> record.getDrain().getUntilMs()).max().orElse(0);
    this.term = term;
    this.sharedLabels =
        records.stream()
            .map(StoredRecord::getSharedLabels)
            .filter(stored -> stored.getVersion() == SHARED_LABELS_VERSION)
            .flatMap(stored -> stored.getLabelsList().stream())
            .collect(Collectors.toUnmodifiableSet());
    records.stream()
        .filter(StoredRecord::hasNodeSettings)
        .map(StoredRecord::getNodeSettings)
        .forEach(settings -> byName.put(settings.getName(), settings));
  }

  /** The node's own, else its host's. */
  String labelOf(NodeId node) {
    String own = of(node.toString()).getLabel();
    return own.isEmpty() ? of(node.host()).getLabel() : own;
  }

  Set<String> sharedLabels() {
    return sharedLabels;
  }

  boolean hasSharedLabel(NodeId node) {
    return sharedLabels.contains(labelOf(node));
  }

  /** Takes effect at once, and completes when it is durable. */
  CompletableFuture<Void> share(Map<String, Boolean> changes) {
    Set<String> next = new TreeSet<>(sharedLabels);
    next.removeAll(changes.keySet());
    next.addAll(Maps.filterValues(changes, shared -> shared).keySet());
    if (next.size() > MAX_SHARED_LABELS) {
      throw WeftException.invalidRequest("At most " + MAX_SHARED_LABELS + " labels can be shared.");
    }
    sharedLabels = Set.copyOf(next);
    return term.stored(
        StoredRecord.newBuilder()
            .setSharedLabels(
                StoredSharedLabels.newBuilder()
                    .setVersion(SHARED_LABELS_VERSION)
                    .addAllLabels(next))
            .build());
  }

  boolean isDrained(NodeId node) {
    return of(node.toString()).getDrained();
  }

  Resources capacityOf(NodeId node, Resources offered) {
    StoredNodeSettings settings = of(node.toString());
    if (!settings.hasCapacity()) {
      return offered;
    }
    Map<String, Long> others = new HashMap<>(offered.others());
    others.putAll(settings.getCapacity().getOthersMap());
    return new Resources(
        settings.getCapacity().getMemoryMb(), settings.getCapacity().getVcores(), others);
  }

  Optional<String> objectionTo(NodeId node, ResolvedHost place) {
    return lists.objectionTo(node, place);
  }

  long drainLeftMs() {
    return drainUntilMs - term.wallMs();
  }

  /** Completes when the deadline is durable. The lists stay in their files. */
  CompletableFuture<Void> changeLists(HostLists next, RefreshNodesRequest request) {
    lists = next;
    long limitMs =
        request.getTimeoutMs() == 0 ? term.limits().drain().toMillis() : request.getTimeoutMs();
    long deadlineMs = limitMs < 0 ? Long.MAX_VALUE : LongMath.saturatedAdd(term.wallMs(), limitMs);
    drainUntilMs = request.getGraceful() ? deadlineMs : 0;
    return term.stored(
        StoredRecord.newBuilder()
            .setDrain(StoredDrain.newBuilder().setUntilMs(drainUntilMs))
            .build());
  }

  void requireRoomFor(int entries) {
    if (byName.size() + entries > MAX_ENTRIES) {
      throw WeftException.invalidRequest(
          "At most " + MAX_ENTRIES + " hosts and nodes can have a label or a size set.");
    }
  }

  /** Takes effect at once, and completes when it is durable. */
  CompletableFuture<Void> change(String name, UnaryOperator<StoredNodeSettings.Builder> change) {
    StoredNodeSettings next = change.apply(of(name).toBuilder()).build();
    StoredRecord record = StoredRecord.newBuilder().setNodeSettings(next).build();
    if (next.hasCapacity() || next.getDrained() || !next.getLabel().isEmpty()) {
      byName.put(next.getName(), next);
      return term.stored(record);
    }
    byName.remove(next.getName());
    CompletableFuture<Void> removed = new CompletableFuture<>();
    term.store().remove(record, () -> removed.complete(null));
    return removed;
  }

  private StoredNodeSettings of(String name) {
    String folded = name.toLowerCase(Locale.ROOT);
    return byName.getOrDefault(folded, StoredNodeSettings.newBuilder().setName(folded).build());
  }
}
