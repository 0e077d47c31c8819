package io.weft.nm.core;

import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.common.loop.EventLoop;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerStatus;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LocalContainerRecord;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The containers that have ended. Each is remembered, across restarts too, until the
 * ResourceManager has acknowledged its exit and its grant can no longer be presented.
 */
final class EndedContainers {
  /** Well past the life of a grant that the node has not seen. */
  static final Duration UNSEEN_GRANT_LIFE = Duration.ofHours(1);

  private final Map<ContainerId, LocalContainerRecord> records = new HashMap<>();
  private final Map<ContainerId, ContainerExit> unacknowledged = new LinkedHashMap<>();
  private final EventLoop loop;
  private final NodeStateStore stateStore;
  private final Consumer<ContainerExit> report;

  EndedContainers(EventLoop loop, NodeStateStore stateStore, Consumer<ContainerExit> report) {
    this.loop = loop;
    this.stateStore = stateStore;
    this.report = report;
  }

  /** It is kept for {@code memory} at least, for an ApplicationMaster that asks again. */
  static LocalContainerRecord record(
      GrantIdentifier grant, ContainerExit exit, Clock clock, Duration memory) {
    return LocalContainerRecord.newBuilder()
        .setGrant(grant)
        .setExit(exit)
        .setKeepUntilMs(Math.max(grant.getExpiresAtMs(), clock.wallMs() + memory.toMillis()))
        .build();
  }

  /** Takes a record that has been written, by this run of the node or an earlier one. */
  void add(LocalContainerRecord record) {
    ContainerId id = ContainerId.from(record.getGrant().getContainer());
    records.put(id, record);
    if (record.getExitAcknowledged()) {
      forgetInTime(id, record);
    } else {
      tell(id, record.getExit());
    }
  }

  /** Draws an exit for a container that the node has not seen. */
  void voidGrant(ContainerId id, ExitCause why) {
    GrantIdentifier unseen = GrantIdentifier.newBuilder().setContainer(id.toProto()).build();
    LocalContainerRecord record = record(unseen, why.asExitOf(id), loop.clock(), UNSEEN_GRANT_LIFE);
    records.put(id, record);
    loop.afterwards(stateStore.write(record), () -> add(record));
  }

  CompletableFuture<Void> writeAgain(ContainerId id) {
    LocalContainerRecord record = records.get(id);
    return record == null ? CompletableFuture.completedFuture(null) : stateStore.write(record);
  }

  Optional<ContainerStatus> status(ContainerId id) {
    return Optional.ofNullable(records.get(id))
        .map(
            record ->
                ContainerStatus.newBuilder()
                    .setResources(record.getGrant().getResources())
                    .setUsage(record.getExit().getUsage())
                    .setExit(record.getExit())
                    .build());
  }

  /** Empty for one that never came to the node, though its grant was withdrawn here. */
  Optional<ContainerSnapshot> snapshot(ContainerId id) {
    return Optional.ofNullable(records.get(id))
        .map(LocalContainerRecord::getGrant)
        .filter(grant -> !grant.getUser().isEmpty())
        .map(
            grant ->
                ContainerSnapshot.of(
                    grant, ContainerLifecycle.State.DONE, status(id).orElseThrow()));
  }

  boolean contains(ContainerId id) {
    return records.containsKey(id);
  }

  Collection<ContainerExit> unacknowledged() {
    return unacknowledged.values();
  }

  /** Of the unacknowledged exits, for those that the node had taken on. */
  List<GrantIdentifier> unacknowledgedGrants() {
    return unacknowledged.keySet().stream()
        .flatMap(id -> Stream.ofNullable(records.get(id)))
        .map(LocalContainerRecord::getGrant)
        .filter(grant -> !grant.getUser().isEmpty())
        .toList();
  }

  /** For an order that came after the exit was acknowledged. */
  void repeat(ContainerId id) {
    LocalContainerRecord record = records.get(id);
    if (record != null && record.getExitAcknowledged()) {
      tell(id, record.getExit());
    }
  }

  void acknowledged(ContainerId id) {
    LocalContainerRecord record = records.get(id);
    if (unacknowledged.remove(id) != null && record != null && !record.getExitAcknowledged()) {
      LocalContainerRecord settled = record.toBuilder().setExitAcknowledged(true).build();
      var unused = stateStore.write(settled);
      add(settled);
    }
  }

  private void tell(ContainerId id, ContainerExit exit) {
    if (unacknowledged.put(id, exit) == null) {
      report.accept(exit);
    }
  }

  private void forgetInTime(ContainerId id, LocalContainerRecord record) {
    loop.after(
        Duration.ofMillis(Math.max(0, record.getKeepUntilMs() - loop.clock().wallMs())),
        () -> {
          records.remove(id);
          stateStore.erase(id);
        });
  }
}
