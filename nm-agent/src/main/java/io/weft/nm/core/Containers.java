package io.weft.nm.core;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.EventLoop;
import io.weft.nm.core.Launcher.Verdict;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerStatus;
import io.weft.proto.ContainerUsage;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's containers and their applications, and the rule that a grant is used once. */
public final class Containers {
  private static final Logger LOG = LoggerFactory.getLogger(Containers.class);

  /** How long what has ended is remembered: well past the life of any grant issued before. */
  private static final Duration MEMORY = Duration.ofHours(1);

  /** Told of each change that the ResourceManager must hear of. */
  interface Observer {
    void started(GrantIdentifier grant);

    void exited(ContainerExit exit);
  }

  private final Map<ContainerId, Container> live = new LinkedHashMap<>();
  private final Map<ContainerId, ContainerStatus> ended = new HashMap<>();
  private final Map<ApplicationId, Set<ContainerId>> liveByApplication = new LinkedHashMap<>();
  private final Set<ApplicationId> finished = new HashSet<>();
  private final EventLoop loop;
  private final Localizer localizer;
  private final Launcher launcher;
  private final Timing timing;
  private final Observer observer;
  private boolean closed;

  Containers(
      EventLoop loop, Localizer localizer, Launcher launcher, Timing timing, Observer observer) {
    this.loop = loop;
    this.localizer = localizer;
    this.launcher = launcher;
    this.timing = timing;
    this.observer = observer;
  }

  /** Takes on a container whose grant has been verified. For a live one it does nothing. */
  public void start(ContainerPlan plan) {
    ContainerId id = plan.id();
    if (live.containsKey(id)) {
      return;
    }
    if (closed) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "The node is shutting down.");
    }
    if (ended.containsKey(id) || finished.contains(id.application())) {
      throw new WeftException(
          ErrorCode.INVALID_GRANT,
          "The grant for " + id + " has been used or withdrawn. Ask for another container.");
    }
    LaunchRules.check(plan.spec());
    Container container = new Container(plan, loop, launcher, timing, this::exited);
    live.put(id, container);
    liveByApplication.computeIfAbsent(id.application(), first -> new LinkedHashSet<>()).add(id);
    LOG.info("Starting {} for {} with {}", id, plan.user(), plan.resources());
    observer.started(plan.grant());
    container.begin(localizer);
  }

  /**
   * For an ApplicationMaster, which gives a grant that it never used back to the ResourceManager.
   */
  public void stopKnown(ContainerId id, Verdict why) {
    if (!status(id).hasExit()) {
      stop(id, why);
    }
  }

  /** Draws an exit even for a container that the node has not seen, whose grant is then void. */
  void stop(ContainerId id, Verdict why) {
    Container container = live.get(id);
    if (container != null) {
      container.stop(why);
    } else if (!ended.containsKey(id)) {
      ContainerExit exit =
          ContainerExit.newBuilder()
              .setContainer(id.toProto())
              .setReason(why.reason())
              .setDiagnostics(why.diagnostics())
              .build();
      remember(id, ContainerStatus.newBuilder().setExit(exit).build(), MEMORY);
    }
  }

  public ContainerStatus status(ContainerId id) {
    Container container = live.get(id);
    ContainerStatus status = container == null ? ended.get(id) : container.status();
    if (status == null) {
      throw new WeftException(ErrorCode.CONTAINER_NOT_FOUND, id + " is not known on this node.");
    }
    return status;
  }

  public Milestones milestones(ContainerId id) {
    Container container = live.get(id);
    return container == null ? Milestones.PASSED : container.milestones();
  }

  /** For an order that crossed the container's exit, or came after the exit was acknowledged. */
  void repeatExit(ContainerId id) {
    ContainerStatus status = ended.get(id);
    if (status != null) {
      observer.exited(status.getExit());
    }
  }

  void finishApplication(ApplicationId application) {
    if (!finished.add(application)) {
      return;
    }
    loop.after(MEMORY, () -> finished.remove(application));
    Verdict why = new Verdict(ExitReason.APPLICATION_FINISHED, "The application has finished.");
    List.copyOf(liveByApplication.getOrDefault(application, Set.of())).forEach(id -> stop(id, why));
    removeIfOver(application);
  }

  /** Takes no more containers, and completes once the present ones are gone. */
  CompletableFuture<Void> close(Duration grace) {
    closed = true;
    Verdict why = new Verdict(ExitReason.NODE_LOST, "The NodeManager was shut down.");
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

  private void exited(ContainerExit exit) {
    ContainerId id = ContainerId.from(exit.getContainer());
    GrantIdentifier grant = Objects.requireNonNull(live.remove(id)).grant();
    liveByApplication.getOrDefault(id.application(), new HashSet<>()).remove(id);
    LOG.info(
        "{} ended: {}{}",
        id,
        exit.getReason(),
        exit.hasExitCode() ? ", exit code " + exit.getExitCode() : "");
    ContainerStatus status =
        ContainerStatus.newBuilder()
            .setResources(grant.getResources())
            .setUsage(exit.getUsage())
            .setExit(exit)
            .build();
    long grantLifeMs = grant.getExpiresAtMs() - loop.clock().wallMs();
    remember(id, status, Duration.ofMillis(Math.max(MEMORY.toMillis(), grantLifeMs)));
    localizer.release(id);
    removeIfOver(id.application());
  }

  private void remember(ContainerId id, ContainerStatus status, Duration howLong) {
    ended.put(id, status);
    loop.after(howLong, () -> ended.remove(id));
    observer.exited(status.getExit());
  }

  private void removeIfOver(ApplicationId application) {
    if (finished.contains(application) && liveByApplication.remove(application, Set.of())) {
      localizer.applicationFinished(application);
    }
  }
}
