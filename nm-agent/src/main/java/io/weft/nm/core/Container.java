package io.weft.nm.core;

import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.RpcErrors;
import io.weft.nm.core.ContainerLifecycle.Effect;
import io.weft.nm.core.ContainerLifecycle.Event;
import io.weft.nm.core.ContainerLifecycle.State;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.core.Launcher.Inspection;
import io.weft.nm.core.Launcher.LaunchedContainer;
import io.weft.nm.images.NoRuntimeException;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerStatus;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LocalContainerRecord;
import io.weft.proto.SignalContainerRequest;
import io.weft.proto.StartContainerResponse;
import io.weft.proto.Usage;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Drives one container through its {@link ContainerLifecycle}. */
final class Container {
  /** How long a state folder that hangs can hold up a signal. */
  private static final Duration RECORD_PATIENCE = Duration.ofSeconds(1);

  private final StateMachine<State, Event, Effect> machine =
      new StateMachine<>(ContainerLifecycle.TABLE);
  private final ContainerMilestones milestones =
      new ContainerMilestones(
          new CompletableFuture<>(), new CompletableFuture<>(), new CompletableFuture<>());
  private final EventLoop loop;
  private final NodeCore.NodeServices services;
  private final NodeTimeouts timing;
  private final Consumer<LocalContainerRecord> onExit;
  private ContainerPlan plan;
  private CompletableFuture<Void> recorded = CompletableFuture.completedFuture(null);
  private CompletableFuture<Void> accepted = recorded;
  private @Nullable ContainerFolders workspace;
  private @Nullable LaunchedContainer processes;
  private @Nullable ExitCause exitCause;
  private boolean neededImage;
  private ContainerExit ending = ContainerExit.getDefaultInstance();
  private Usage usage = Usage.getDefaultInstance();
  private Timer nextInspection = Timer.NONE;
  private Timer endOfGrace = Timer.NONE;

  /** {@code onExit} gets the container's last record, once that is written. */
  Container(
      ContainerPlan plan,
      EventLoop loop,
      NodeCore.NodeServices services,
      NodeTimeouts timing,
      Consumer<LocalContainerRecord> onExit) {
    this.plan = plan;
    this.loop = loop;
    this.services = services;
    this.timing = timing;
    this.onExit = onExit;
  }

  GrantIdentifier grant() {
    return plan.grant();
  }

  ContainerMilestones milestones() {
    return milestones;
  }

  ContainerStatus status() {
    return ContainerStatus.newBuilder()
        .setResources(plan.grant().getResources())
        .setUsage(usage)
        .build();
  }

  ContainerSnapshot snapshot() {
    return ContainerSnapshot.of(grant(), machine.state(), status());
  }

  /** Completes once a successor would know all that has been decided so far, or never can. */
  CompletableFuture<Void> whenRecorded() {
    return recorded.exceptionally(unwritten -> null);
  }

  /**
   * A successor may know nothing of one that is turned away, so its master must not count on it.
   */
  CompletableFuture<StartContainerResponse> whenTakenOn() {
    return accepted.handle(
        (written, failure) ->
            StartContainerResponse.newBuilder().setTurnedAway(failure != null).build());
  }

  boolean failedToRecord() {
    return recorded.isCompletedExceptionally();
  }

  /** Nothing is done or told before the container is recorded. */
  void accept(Runnable announce) {
    recorded = services.stateStore().write(record().setSpec(plan.spec()).build());
    accepted = recorded;
    loop.whenDone(
        recorded,
        written -> {
          announce.run();
          begin();
        },
        failure -> fail(ExitReason.DISKS_FAILED, failure));
  }

  /** Takes the container up where an earlier run of the node left it. */
  void inherit(LocalContainerRecord record) {
    Optional<LaunchedContainer> adopted = services.launcher().adopt(plan.id());
    if (adopted.isPresent()) {
      milestones.localized().complete(null);
      watch(adopted.get(), Event.ADOPTED);
    }
    if (record.hasVerdict()) {
      stop(new ExitCause(record.getVerdict().getReason(), record.getVerdict().getDiagnostics()));
    } else if (adopted.isEmpty() && !record.hasSpec()) {
      stop(new ExitCause(ExitReason.NODE_LOST, "Its node restarted, and found no trace of it."));
    }
  }

  void begin() {
    fire(Event.BEGIN);
  }

  void stop(ExitCause why) {
    end(why, Event.STOP);
  }

  /** The lifecycle hears only of the exit, if one follows. */
  void signal(SignalContainerRequest.Signal signal) {
    if (processes != null) {
      switch (signal) {
        case DUMP_THREADS -> processes.dumpThreads();
        case TERMINATE -> processes.terminate();
        case KILL -> processes.kill();
        case UNRECOGNIZED -> {}
      }
    }
  }

  /** Takes on a later version of its grant, and announces it once that is recorded and in force. */
  void resize(GrantIdentifier next, Runnable announce) {
    if (isEnding()) {
      return;
    }
    if (next.getVersion() > plan.grant().getVersion()) {
      plan = new ContainerPlan(next, plan.spec());
      recorded =
          services
              .stateStore()
              .write((processes == null ? record().setSpec(plan.spec()) : record()).build());
    }
    // First on disk, or a successor could report one size while the kernel enforces another.
    loop.afterwards(recorded, () -> applySize(announce));
  }

  /** The kernel may refuse a limit below what the processes hold. They are then over it. */
  private void applySize(Runnable onceInForce) {
    Resources size = plan.resources();
    loop.whenDone(
        processes == null ? CompletableFuture.<Void>completedFuture(null) : processes.resize(size),
        applied -> {
          if (!isEnding()) {
            onceInForce.run();
          }
        },
        failure ->
            kill(
                new ExitCause(
                    ExitReason.MEMORY_LIMIT,
                    "The container was killed, since it could not be held to its new size of %s: %s"
                        .formatted(size, RpcErrors.fromWire(failure).getMessage()))));
  }

  private boolean isEnding() {
    return exitCause != null || machine.isTerminal();
  }

  void kill(ExitCause why) {
    end(why, Event.KILL);
  }

  private void fail(ExitReason reason, Throwable failure) {
    WeftException error = RpcErrors.fromWire(failure);
    neededImage =
        Throwables.getCausalChain(failure).stream().anyMatch(NoRuntimeException.class::isInstance);
    ExitReason cause =
        switch (error.code()) {
          // An account is first looked at for its files, but the files are not what is wrong.
          case ACCESS_DENIED -> ExitReason.LAUNCH_FAILED;
          // The node has become unfit for any container.
          case UNAVAILABLE -> ExitReason.DISKS_FAILED;
          // YARN has no other status by which a node takes the blame.
          default -> neededImage ? ExitReason.DISKS_FAILED : reason;
        };
    end(new ExitCause(cause, error.getMessage()), Event.FAILED);
  }

  private void end(ExitCause why, Event event) {
    if (exitCause == null) {
      exitCause = why;
    }
    fire(event);
  }

  private void fire(Event event) {
    for (Effect effect : machine.fire(event)) {
      switch (effect) {
        case LOCALIZE -> localize();
        case LAUNCH -> launch();
        case RECORD -> recorded = services.stateStore().write(record().build());
        case INSPECT_LATER ->
            nextInspection = loop.after(timing.inspectionInterval(), this::inspect);
        case TERMINATE_PROCESSES -> terminate();
        case KILL_PROCESSES -> onceRecorded(Objects.requireNonNull(processes)::kill);
        case REPORT_EXIT -> reportExit();
      }
    }
  }

  private LocalContainerRecord.Builder record() {
    LocalContainerRecord.Builder record =
        LocalContainerRecord.newBuilder()
            .setGrant(plan.grant())
            .setGraceMs(plan.spec().getGraceMs());
    return exitCause == null ? record : record.setVerdict(exitCause.asExitOf(plan.id()));
  }

  private void localize() {
    loop.whenDone(
        services.localizer().localize(plan),
        ready -> {
          workspace = ready;
          milestones.localized().complete(null);
          fire(Event.LOCALIZED);
        },
        failure -> fail(ExitReason.LOCALIZATION_FAILED, failure));
  }

  private void launch() {
    loop.whenDone(
        services.launcher().launch(plan, Objects.requireNonNull(workspace)),
        started -> watch(started, Event.LAUNCHED),
        failure -> fail(ExitReason.LAUNCH_FAILED, failure));
  }

  private void watch(LaunchedContainer started, Event how) {
    processes = started;
    fire(how);
    milestones.launched().complete(null);
    if (plan.grant().getVersion() > 0) {
      // It may have been launched with an earlier size.
      applySize(() -> {});
    }
    loop.whenDone(
        started.exit(),
        exit -> {
          ending = exit;
          fire(Event.EXITED);
        },
        failure -> fail(ExitReason.LAUNCH_FAILED, failure));
  }

  private void inspect() {
    loop.whenDone(
        Objects.requireNonNull(processes).inspect(),
        this::inspected,
        missed -> fire(Event.INSPECTED));
  }

  private void inspected(Inspection inspection) {
    usage = inspection.usage();
    inspection.breach().ifPresentOrElse(this::kill, () -> fire(Event.INSPECTED));
  }

  private void terminate() {
    onceRecorded(Objects.requireNonNull(processes)::terminate);
    long graceMs = Math.max(timing.grace().toMillis(), plan.spec().getGraceMs());
    endOfGrace = loop.after(Duration.ofMillis(graceMs), () -> fire(Event.KILL));
  }

  /** Or a successor could take the death that a signal caused for the command's own failure. */
  private void onceRecorded(Runnable signal) {
    CompletableFuture<Void> due = whenRecorded();
    loop.after(RECORD_PATIENCE, () -> due.complete(null));
    loop.afterwards(due, signal);
  }

  private void reportExit() {
    nextInspection.cancel();
    endOfGrace.cancel();
    ContainerExit.Builder exit = ending.toBuilder().setContainer(plan.grant().getContainer());
    if (exitCause != null) {
      exit.setReason(exitCause.reason())
          .setDiagnostics(exitCause.diagnostics())
          .setNeededImage(neededImage);
    }
    LocalContainerRecord last =
        EndedContainers.record(plan.grant(), exit.build(), loop.clock(), timing.memory());
    // First on disk, or a successor could launch what has been reported as ended.
    recorded = services.stateStore().write(last);
    loop.afterwards(
        recorded,
        () -> {
          onExit.accept(last);
          milestones.localized().complete(null);
          milestones.launched().complete(null);
          milestones.ended().complete(null);
        });
  }
}
