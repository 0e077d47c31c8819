package io.weft.nm.core;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.EventLoop;
import io.weft.common.resources.Resources;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerStatus;
import io.weft.proto.ContainerUsage;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LocalContainerRecord;
import io.weft.proto.SignalContainerRequest;
import io.weft.proto.StartContainerResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's containers and their applications, and the rule that a grant is used once. */
public final class ContainerRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerRegistry.class);
  private static final Duration RECORD_RETRY = Duration.ofSeconds(5);

  private final Map<String, Long> exitsByReason = new HashMap<>();
  private final Map<ContainerId, Container> live = new LinkedHashMap<>();
  private final Map<ApplicationId, Set<ContainerId>> liveByApplication = new LinkedHashMap<>();
  private final Set<ApplicationId> finished = new HashSet<>();
  private final List<Container> inherited = new ArrayList<>();
  private final LaunchRefusals refusals = new LaunchRefusals();
  private final EventLoop loop;
  private final NodeCore.NodeServices services;
  private final NodeTimeouts timing;
  private final Consumer<GrantIdentifier> onStart;
  private final EndedContainers exits;
  private long startCount;
  private long leadersEpoch;
  private boolean closed;

  /** The callbacks get each change that the ResourceManager must hear of. */
  ContainerRegistry(
      EventLoop loop,
      NodeCore.NodeServices services,
      NodeTimeouts timing,
      Consumer<GrantIdentifier> onStart,
      Consumer<ContainerExit> onExit) {
    this.loop = loop;
    this.services = services;
    this.timing = timing;
    this.onStart = onStart;
    this.exits = new EndedContainers(loop, services.stateStore(), onExit);
  }

  /**
   * For an ApplicationMaster. It may repeat a start whose answer it never got, and that holds even
   * once the grant has expired.
   */
  public CompletableFuture<StartContainerResponse> startUnlessExpired(ContainerPlan plan) {
    long expiresAtMs = plan.grant().getExpiresAtMs();
    if (expiresAtMs <= loop.clock().wallMs() && !isLive(plan.id())) {
      throw new WeftException(
          ErrorCode.INVALID_GRANT,
          "The grant expired at %s. If it is new, the node's clock and the ResourceManager's disagree."
              .formatted(Instant.ofEpochMilli(expiresAtMs)));
    }
    return start(plan);
  }

  /**
   * Takes on a container whose grant has been verified. For a live one it does nothing.
   *
   * @return completes once a restart of the node would not lose the container
   */
  @CanIgnoreReturnValue
  CompletableFuture<StartContainerResponse> start(ContainerPlan plan) {
    ContainerId id = plan.id();
    Container known = live.get(id);
    if (known != null) {
      return known.whenTakenOn();
    }
    if (closed) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "The node is shutting down.");
    }
    if (id.epoch() < leadersEpoch && !exits.contains(id)) {
      // The leader has not heard of it, and may have given its room to another.
      exits.voidGrant(
          id,
          new ExitCause(
              ExitReason.GRANT_EXPIRED, "The ResourceManager changed before it started."));
    }
    if (exits.contains(id) || finished.contains(id.application())) {
      throw new WeftException(
          ErrorCode.INVALID_GRANT,
          "The grant for " + id + " has been used or withdrawn. Ask for another container.");
    }
    LaunchRules.check(plan.spec());
    long longestGraceMs = Comparators.max(timing.grace(), timing.longestGrace()).toMillis();
    if (plan.spec().getGraceMs() > longestGraceMs) {
      throw WeftException.invalidRequest(
          ("A container may have at most %d s between SIGTERM and SIGKILL here. Ask for a shorter"
                  + " grace, or have weft.nodemanager.max-grace-ms raised.")
              .formatted(longestGraceMs / 1000));
    }
    LOG.info("Starting {} for {} with {}", id, plan.user(), plan.resources());
    Container container = add(plan);
    startCount++;
    container.accept(() -> onStart.accept(plan.grant()));
    return container.whenTakenOn();
  }

  /**
   * For an ApplicationMaster, which gives a grant that it never used back to the ResourceManager.
   *
   * @return completes once a restart of the node would not undo the stop
   */
  @CanIgnoreReturnValue
  public CompletableFuture<Void> stopKnown(ContainerId id, ExitCause why) {
    if (status(id).hasExit()) {
      return CompletableFuture.completedFuture(null);
    }
    Container container = Objects.requireNonNull(live.get(id));
    container.stop(why);
    return container.whenRecorded();
  }

  /** Draws an exit even for a container that the node has not seen, whose grant is then void. */
  void stop(ContainerId id, ExitCause why) {
    Container container = live.get(id);
    if (container != null) {
      container.stop(why);
    } else if (exits.contains(id)) {
      exits.repeat(id);
    } else {
      exits.voidGrant(id, why);
    }
  }

  public ContainerStatus status(ContainerId id) {
    return Optional.ofNullable(live.get(id))
        .map(Container::status)
        .or(() -> exits.status(id))
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.CONTAINER_NOT_FOUND, id + " is not known on this node."));
  }

  /** Of those that have not ended. */
  public List<ContainerSnapshot> snapshots() {
    return live.values().stream().map(Container::snapshot).toList();
  }

  public Optional<ContainerSnapshot> snapshot(ContainerId id) {
    return Optional.ofNullable(live.get(id)).map(Container::snapshot).or(() -> exits.snapshot(id));
  }

  public ContainerMilestones milestones(ContainerId id) {
    Container container = live.get(id);
    return container == null ? ContainerMilestones.PASSED : container.milestones();
  }

  /** Turns further containers away, so that their ApplicationMasters try the successor. */
  void refuseNew() {
    closed = true;
  }

  public boolean isEmpty() {
    return live.isEmpty();
  }

  public boolean isLive(ContainerId id) {
    return live.containsKey(id);
  }

  void resize(GrantIdentifier grant) {
    Container container = live.get(ContainerId.from(grant.getContainer()));
    if (container != null) {
      container.resize(grant, () -> onStart.accept(grant));
    }
  }

  void signal(SignalContainerRequest request) {
    Container container = live.get(ContainerId.from(request.getContainer()));
    if (container != null) {
      container.signal(request.getSignal());
    }
  }

  /** With the parts that only the node as a whole knows. */
  NodeStatistics statistics(boolean registered, boolean healthy, Resources capacity) {
    return new NodeStatistics(
        registered,
        healthy,
        capacity,
        grants().stream()
            .map(grant -> Resources.from(grant.getResources()))
            .reduce(Resources.NONE, Resources::plus),
        usage().stream().mapToLong(each -> each.getUsage().getMemoryBytes()).sum(),
        live.size(),
        startCount,
        Map.copyOf(exitsByReason));
  }

  public LaunchRefusals refusals() {
    return refusals;
  }

  EndedContainers exits() {
    return exits;
  }

  void reportedTo(long epoch) {
    leadersEpoch = epoch;
  }

  void inherit(RecoveredState recovered) {
    leadersEpoch = recovered.terms().getEpoch();
    recovered.applications().forEach(id -> liveByApplication.put(id, new LinkedHashSet<>()));
    for (LocalContainerRecord record : recovered.containers()) {
      if (record.hasExit()) {
        exits.add(record);
      } else {
        LaunchSpec spec = record.getSpec().toBuilder().setGraceMs(record.getGraceMs()).build();
        ContainerPlan plan = new ContainerPlan(record.getGrant(), spec);
        LOG.info("Taking over {} from an earlier run of the node", plan.id());
        Container container = add(plan);
        inherited.add(container);
        container.inherit(record);
      }
    }
  }

  /** Those that were not yet launched have waited, in case the node was written off meanwhile. */
  void resumeInherited() {
    inherited.forEach(Container::begin);
    inherited.clear();
  }

  void killInherited(ExitCause why) {
    inherited.forEach(container -> container.kill(why));
  }

  void finishApplication(ApplicationId application) {
    if (!finished.add(application)) {
      return;
    }
    ExitCause why = new ExitCause(ExitReason.APPLICATION_FINISHED, "The application has finished.");
    List.copyOf(liveByApplication.getOrDefault(application, Set.of())).forEach(id -> stop(id, why));
    removeIfOver(application);
  }

  /** Takes no more containers, and completes once the present ones are gone. */
  CompletableFuture<Void> close(Duration grace) {
    closed = true;
    ExitCause why = new ExitCause(ExitReason.NODE_LOST, "The NodeManager was shut down.");
    List<Container> remaining = List.copyOf(live.values());
    remaining.forEach(container -> container.stop(why));
    loop.after(grace, () -> remaining.forEach(container -> container.kill(why)));
    return CompletableFuture.allOf(
        remaining.stream()
            .map(container -> container.milestones().ended())
            .toArray(CompletableFuture<?>[]::new));
  }

  List<GrantIdentifier> grants() {
    return live.values().stream().map(Container::grant).toList();
  }

  List<ApplicationId> runningApplications() {
    return liveByApplication.keySet().stream().filter(id -> !finished.contains(id)).toList();
  }

  List<ContainerUsage> usage() {
    return live.values().stream()
        .map(
            container ->
                ContainerUsage.newBuilder()
                    .setContainer(container.grant().getContainer())
                    .setUsage(container.status().getUsage())
                    .build())
        .toList();
  }

  private Container add(ContainerPlan plan) {
    ContainerId id = plan.id();
    Container container = new Container(plan, loop, services, timing, this::exited);
    live.put(id, container);
    liveByApplication.computeIfAbsent(id.application(), first -> new LinkedHashSet<>()).add(id);
    return container;
  }

  private void exited(LocalContainerRecord record) {
    ContainerExit exit = record.getExit();
    ContainerId id = ContainerId.from(exit.getContainer());
    Container container = Objects.requireNonNull(live.remove(id));
    exitsByReason.merge(exit.getReason().name(), 1L, Long::sum);
    liveByApplication.getOrDefault(id.application(), new HashSet<>()).remove(id);
    LOG.info(
        "{} ended: {}{}",
        id,
        exit.getReason(),
        exit.hasExitCode() ? ", exit code " + exit.getExitCode() : "");
    exits.add(record);
    if (container.failedToRecord()) {
      forgetLaunchOnceRecorded(id);
    } else {
      services.launcher().forget(id);
    }
    services.localizer().release(id);
    removeIfOver(id.application());
  }

  /** Until its exit is on disk, only the launch's traces tell a successor that it has run. */
  private void forgetLaunchOnceRecorded(ContainerId id) {
    loop.after(
        RECORD_RETRY,
        () ->
            loop.whenDone(
                exits.writeAgain(id),
                written -> services.launcher().forget(id),
                failure -> forgetLaunchOnceRecorded(id)));
  }

  private void removeIfOver(ApplicationId application) {
    if (!finished.contains(application)
        || !liveByApplication.getOrDefault(application, Set.of()).isEmpty()) {
      return;
    }
    if (liveByApplication.remove(application) != null) {
      services.localizer().applicationFinished(application);
    }
    // A grant that comes later still is started, and the ResourceManager then has it stopped.
    loop.after(timing.memory(), () -> finished.remove(application));
  }
}
