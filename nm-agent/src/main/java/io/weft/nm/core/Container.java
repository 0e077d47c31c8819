package io.weft.nm.core;

import io.weft.common.errors.WeftException;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.rpc.RpcErrors;
import io.weft.nm.core.ContainerLifecycle.Effect;
import io.weft.nm.core.ContainerLifecycle.Event;
import io.weft.nm.core.ContainerLifecycle.State;
import io.weft.nm.core.Launcher.Inspection;
import io.weft.nm.core.Launcher.Launched;
import io.weft.nm.core.Launcher.Verdict;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerStatus;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.Usage;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Drives one container through its {@link ContainerLifecycle}. */
final class Container {
  private final StateMachine<State, Event, Effect> machine =
      new StateMachine<>(ContainerLifecycle.TABLE);
  private final Milestones milestones =
      new Milestones(new CompletableFuture<>(), new CompletableFuture<>());
  private final ContainerPlan plan;
  private final EventLoop loop;
  private final Launcher launcher;
  private final Timing timing;
  private final Consumer<ContainerExit> onExit;
  private @Nullable Workspace workspace;
  private @Nullable Launched processes;
  private @Nullable Verdict verdict;
  private ContainerExit ending = ContainerExit.getDefaultInstance();
  private Usage usage = Usage.getDefaultInstance();
  private Timer timer = Timer.NONE;

  Container(
      ContainerPlan plan,
      EventLoop loop,
      Launcher launcher,
      Timing timing,
      Consumer<ContainerExit> onExit) {
    this.plan = plan;
    this.loop = loop;
    this.launcher = launcher;
    this.timing = timing;
    this.onExit = onExit;
  }

  GrantIdentifier grant() {
    return plan.grant();
  }

  Milestones milestones() {
    return milestones;
  }

  ContainerStatus status() {
    return ContainerStatus.newBuilder()
        .setResources(plan.grant().getResources())
        .setUsage(usage)
        .build();
  }

  void begin(Localizer localizer) {
    Outcomes.deliver(
        localizer.localize(plan),
        loop,
        ready -> {
          workspace = ready;
          milestones.localized().complete(null);
          fire(Event.LOCALIZED);
        },
        failure -> fail(ExitReason.LOCALIZATION_FAILED, failure));
  }

  void stop(Verdict why) {
    end(why, Event.STOP);
  }

  void kill(Verdict why) {
    end(why, Event.KILL);
  }

  private void fail(ExitReason reason, Throwable failure) {
    WeftException error = RpcErrors.fromWire(failure);
    // An account is first looked at for its files, but the files are not what is wrong.
    boolean accountRefused = error.code() == ErrorCode.ACCESS_DENIED;
    end(
        new Verdict(accountRefused ? ExitReason.LAUNCH_FAILED : reason, error.getMessage()),
        Event.FAILED);
  }

  private void end(Verdict why, Event event) {
    if (verdict == null) {
      verdict = why;
    }
    fire(event);
  }

  private void fire(Event event) {
    for (Effect effect : machine.fire(event)) {
      switch (effect) {
        case LAUNCH -> launch();
        case INSPECT_LATER -> timer = loop.after(timing.inspectionInterval(), this::inspect);
        case TERMINATE_PROCESSES -> terminate();
        case KILL_PROCESSES -> Objects.requireNonNull(processes).kill();
        case REPORT_EXIT -> reportExit();
      }
    }
  }

  private void launch() {
    Outcomes.deliver(
        launcher.launch(plan, Objects.requireNonNull(workspace)),
        loop,
        this::launched,
        failure -> fail(ExitReason.LAUNCH_FAILED, failure));
  }

  private void launched(Launched started) {
    processes = started;
    fire(Event.LAUNCHED);
    Outcomes.deliver(
        started.exit(),
        loop,
        exit -> {
          ending = exit;
          fire(Event.EXITED);
        },
        failure -> fail(ExitReason.LAUNCH_FAILED, failure));
  }

  private void inspect() {
    Outcomes.deliver(
        Objects.requireNonNull(processes).inspect(),
        loop,
        this::inspected,
        missed -> fire(Event.INSPECTED));
  }

  private void inspected(Inspection inspection) {
    usage = inspection.usage();
    inspection.breach().ifPresentOrElse(this::kill, () -> fire(Event.INSPECTED));
  }

  private void terminate() {
    Objects.requireNonNull(processes).terminate();
    timer.cancel();
    timer = loop.after(timing.grace(), () -> fire(Event.KILL));
  }

  private void reportExit() {
    timer.cancel();
    ContainerExit.Builder exit = ending.toBuilder().setContainer(plan.grant().getContainer());
    if (verdict != null) {
      exit.setReason(verdict.reason()).setDiagnostics(verdict.diagnostics());
    }
    onExit.accept(exit.build());
    milestones.localized().complete(null);
    milestones.ended().complete(null);
  }
}
