package io.weft.rm.apps;

import io.weft.common.collect.HandleList;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.common.text.PlainText;
import io.weft.proto.ApplicationState;
import io.weft.proto.ClusterOutlook;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LogPatterns;
import io.weft.proto.RefusedLaunches;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredAttempt;
import io.weft.proto.StoredOutcome;
import io.weft.rm.apps.ApplicationLifecycle.Effect;
import io.weft.rm.apps.ApplicationLifecycle.Event;
import io.weft.rm.apps.ApplicationLifecycle.State;
import io.weft.rm.containers.Container;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.ActiveNodes;
import io.weft.rm.nodes.Node;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.scheduler.ApplicationOutlook;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.scheduler.User;
import io.weft.rm.term.Term;
import io.weft.rm.usage.ApplicationMeter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One submission, through its attempts to its outcome. */
final class Application implements Container.Owner {
  interface Listener {
    /** Its report may be different now. */
    void changed(Application application);

    /** It has been granted its first container on that node. */
    void arrivedOn(Application application, Node node);

    void outcomeStored(Application application);

    /** It has ended, and nothing of it runs. */
    void clearedAway(Application application);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Application.class);
  private static final String OUTCOME_LOST =
      "Its outcome is unknown. Its record was restored from an export or a spare copy in which it had"
          + " not ended, and it is not running now. It may have finished since, so it is not run"
          + " again. Check its output, and submit it again if need be.";

  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private final KeyRegistry keys;
  private final ContainerRegistry containers;
  private final NodeTracker nodes;
  private final Listener listener;
  private final ApplicationId id;
  private final ApplicationRecord record;
  private final ApplicationMeter meter;
  private final ApplicationContainers held = new ApplicationContainers();
  private final ApplicationEvents history = new ApplicationEvents();
  private final NodeProblems nodeProblems = new NodeProblems();
  private final StateMachine<State, Event, Effect> machine =
      new StateMachine<>(ApplicationLifecycle.TABLE);
  private final CompletableFuture<Void> stored = new CompletableFuture<>();
  private final CompletableFuture<Void> outcomeStored = new CompletableFuture<>();

  private @Nullable Attempt attempt;
  private ApplicationState announced = ApplicationState.SUBMITTED;
  private Timer pendingDeadline = Timer.NONE;
  private boolean clearedAway;

  Application(
      Term term,
      Scheduler scheduler,
      CoalescedEvent scheduling,
      KeyRegistry keys,
      ContainerRegistry containers,
      NodeTracker nodes,
      Listener listener,
      ApplicationMeter meter,
      StoredApplication record) {
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.keys = keys;
    this.containers = containers;
    this.nodes = nodes;
    this.listener = listener;
    this.id = ApplicationId.from(record.getSubmission().getId());
    this.record = new ApplicationRecord(term, record);
    this.meter = meter;
    meter.follow(this.record::proto, this.record::storeConsumption);
  }

  ApplicationId id() {
    return id;
  }

  String user() {
    return record.proto().getUser();
  }

  ApplicationRecord record() {
    return record;
  }

  ApplicationEvents history() {
    return history;
  }

  ApplicationContainers held() {
    return held;
  }

  ApplicationMeter meter() {
    return meter;
  }

  /** What clients are told, which is never ahead of the store. */
  ApplicationState announcedState() {
    return announced;
  }

  /** Whether the outcome is decided, stored or not. */
  boolean isOver() {
    return machine.isTerminal();
  }

  /** Whether the nodes have been told to remove what is left of it. */
  boolean isClearedAway() {
    return clearedAway;
  }

  CompletableFuture<Void> whenStored() {
    return stored;
  }

  CompletableFuture<Void> whenOutcomeStored() {
    return outcomeStored;
  }

  Optional<Attempt> attempt() {
    return Optional.ofNullable(attempt);
  }

  Optional<Attempt> attemptOf(ContainerId container) {
    return attempt().filter(current -> current.id().equals(container.attempt()));
  }

  Optional<MasterOutbox> outbox() {
    return attempt().filter(current -> !current.isOver()).map(Attempt::outbox);
  }

  /** Whether a container that is not an ApplicationMaster's may go on running. */
  boolean wants(ContainerId container) {
    return !isOver() && (keepsContainers() || attemptOf(container).isPresent());
  }

  /** The administrators of the cluster and of its queue have all the rights of its owner. */
  ApplicationRights rightsOf(User user) {
    ApplicationRights shared = record.rightsOf(user);
    boolean manages =
        shared == ApplicationRights.MODIFY
            || user.administrator()
            || scheduler.mayAdminister(user, record.submission().getQueue());
    if (!manages) {
      return shared;
    }
    return user.readOnly() ? ApplicationRights.VIEW : ApplicationRights.MODIFY;
  }

  /** Those that may have its files or logs. */
  Stream<Node> knownNodes() {
    return held.nodes().stream().flatMap(node -> nodes.find(node).stream());
  }

  List<Node> suspectNodes() {
    return knownNodes().filter(Node::isSuspect).toList();
  }

  /** What stands between the application and a registered ApplicationMaster. */
  String waitingReason() {
    if (machine.state() == State.DEFERRED) {
      return PrerequisiteTracker.describe(record.awaited());
    }
    Optional<Attempt> current = attempt().filter(unused -> !isOver());
    if (current.isEmpty()) {
      return "";
    }
    if (current.get().isWaitingForContainer()) {
      return String.join(" ", schedulingReasons());
    }
    return current
        .get()
        .master()
        .map(master -> "Its ApplicationMaster on " + master.node().id() + " has yet to register.")
        .orElse("Its client has yet to register an ApplicationMaster.");
  }

  List<String> schedulingReasons() {
    if (machine.state() == State.DEFERRED) {
      return List.of(waitingReason());
    }
    if (attempt().filter(Attempt::isWaitingForContainer).isPresent()
        && !record.backoffLeft().isZero()) {
      return List.of("Its ApplicationMaster has failed, and the next one starts after a pause.");
    }
    List<String> reasons = new ArrayList<>(scheduler.why(id));
    if (!reasons.isEmpty()) {
      nodes.whyNoneIsActive().ifPresent(reasons::add);
      attempt().flatMap(Attempt::blacklistReason).ifPresent(reasons::add);
    }
    return reasons;
  }

  /** What goes wrong with its containers now or, unless it succeeded, did as it ended. */
  List<String> nodeProblems() {
    StoredOutcome outcome = record.proto().getOutcome();
    if (outcome.getFinalStatus() == FinalStatus.FINAL_SUCCEEDED) {
      return List.of();
    }
    return nodeProblems.describe(isOver() ? outcome.getFinishedAtMs() : term.wallMs());
  }

  void launchesRefused(NodeId node, RefusedLaunches refused) {
    if (!isOver()) {
      nodeProblems.refused(term.wallMs(), node, refused);
    }
  }

  /** Empty once it has left the scheduler. */
  Optional<ClusterOutlook> outlook() {
    if (isOver()) {
      return Optional.empty();
    }
    ApplicationOutlook standing = scheduler.outlook(id);
    ActiveNodes active = nodes.active();
    return Optional.of(
        ClusterOutlook.newBuilder()
            .setHeadroom(standing.headroom().toProto())
            .setSurplus(standing.surplus().toProto())
            .setActiveNodes(active.nodes())
            .setProcessors(active.processors())
            .setPriority(record.submission().getPriority())
            .build());
  }

  void submit() {
    store(
        () -> {
          fireStored();
          // After the scheduling pass, so that the reply says what the application then waits for.
          term.loop().execute(() -> stored.complete(null));
        });
  }

  void recover() {
    stored.complete(null);
    Optional<GrantIdentifier> master =
        record
            .lastAttempt()
            .filter(last -> last.getFailure().isEmpty())
            .map(StoredAttempt::getMaster);
    if (record.proto().hasOutcome()) {
      recoverOutcome(record.proto().getOutcome(), master);
    } else if (master.isPresent()) {
      adopt(master.get());
      fire(Event.RECOVERED);
    } else if (record.proto().getRestored()) {
      fail(OUTCOME_LOST);
    } else {
      fireStored();
    }
  }

  void prerequisiteSucceeded(ApplicationId prerequisite) {
    record.stopAwaiting(prerequisite);
    if (record.awaited().isEmpty()) {
      fire(Event.PREREQUISITES_MET);
    }
    record.storeFirstCopy(this::changed);
  }

  /** The scheduler has it there already. */
  void placed(User user, String queue, int priority) {
    record.placed(queue, priority);
    history.note(
        term.wallMs(), "%s put it in %s with priority %d".formatted(user.name(), queue, priority));
  }

  void expireAt(long atMs) {
    scheduler.setExpiry(id, atMs);
    record.expiresAt(atMs);
  }

  void ranOn(Node node) {
    held.ranOn(node.id());
  }

  /** Kills it: at once, or as soon as an ApplicationMaster that has offered to has cleaned up. */
  void requestKill(String diagnostics) {
    if (attempt == null || isOver() || !attempt.askToStop(diagnostics)) {
      kill(diagnostics);
    }
  }

  void kill(String diagnostics) {
    end(ApplicationState.KILLED, FinalStatus.FINAL_KILLED, diagnostics);
  }

  void masterFinished(FinalStatus status, String diagnostics) {
    end(ApplicationState.FINISHED, status, diagnostics);
  }

  /** Away from the nodes of earlier attempts, in case those were at fault. */
  void askForMaster() {
    List<NodeId> tried =
        record.proto().getAttemptsList().stream()
            .map(earlier -> NodeId.from(earlier.getMaster().getNode()))
            .toList();
    scheduler.askForMaster(id, tried);
    scheduling.raise();
  }

  /** The scheduler has dropped the ask for its ApplicationMaster, which can never be met. */
  void masterRefused(String reason) {
    if (!isOver() && new MasterMemory(id, record, scheduler).shrinkToFit()) {
      store(this::changed);
      askForMaster();
    } else {
      fail(reason);
    }
  }

  void masterAllocated(GrantIdentifier master, Runnable whenDurable) {
    pendingDeadline.cancel();
    record.allocated(master, attempt().orElseThrow().startedAtMs());
    store(whenDurable);
  }

  void masterRegistered() {
    history.note(term.wallMs(), "Its ApplicationMaster registered");
    if (record.proto().getRestored()) {
      record.foundRunning();
      store(() -> {});
    }
    fire(Event.MASTER_REGISTERED);
  }

  void attemptFailed(Attempt failed, AttemptFailure cause) {
    AttemptFailure failure = new MasterMemory(id, record, scheduler).growAfter(cause);
    LOG.info("{} failed. {}", failed.id(), PlainText.indented(failure.diagnostics()));
    record.failed(failure);
    if (record.proto().getRestored()) {
      fail(OUTCOME_LOST);
      return;
    }
    // Nobody would start another unmanaged ApplicationMaster, whatever is forgiven.
    if (record.attemptsLeft() <= 0 || record.submission().getUnmanaged()) {
      fail(
          "Attempt %d failed, and the limit is %d. %s"
              .formatted(failed.id().number(), record.maxAttempts(), failure.diagnostics()));
      return;
    }
    scheduler.clearAsks(id);
    for (Container worker : held.workers()) {
      if (keepsContainers()) {
        worker.withdrawIfUnstarted();
      } else {
        worker.stop(ExitReason.STOPPED_BY_RESOURCE_MANAGER, failed.id() + " failed.");
      }
    }
    store(() -> {});
    fire(Event.RETRY);
  }

  @Override
  public boolean leasesContainers() {
    return record.submission().getLeasesContainers();
  }

  @Override
  public HandleList.Handle<Container> containerAdded(Container container) {
    if (container.node().host(id)) {
      held.ranOn(container.node().id());
      listener.arrivedOn(this, container.node());
    }
    return held.add(container);
  }

  @Override
  public void containerRebooked(Container container, Resources before) {
    held.rebooked(container, before);
  }

  @Override
  public void containerResized(Container container) {
    attempt()
        .filter(attempt -> !attempt.isOver() && wants(container.id()))
        .ifPresent(attempt -> attempt.outbox().postResized(attempt.grants().sign(container)));
  }

  @Override
  public void containerNotStarted(Container container) {
    Optional<Attempt> its = attemptOf(container.id());
    if (container.isMaster()) {
      its.ifPresent(Attempt::orderLost);
    } else if (its.isEmpty()) {
      container.withdrawIfUnstarted();
    }
  }

  @Override
  public void containerExited(Container container, ContainerExit exit) {
    held.exited(container);
    history.ended(term.wallMs(), container, exit);
    if (container.isMaster()) {
      containers.acknowledgeExit(exit.getContainer());
      attemptOf(container.id()).ifPresent(its -> its.masterExited(exit, container.node().id()));
    } else {
      nodeProblems.exited(term.wallMs(), container.node().id(), exit);
      if (exit.getNeededImage()) {
        // The requests of YARN's applications do not tell, so this is the first sign of it.
        scheduler.requireImages(id, false);
      }
      deliver(exit);
    }
  }

  void deliver(ContainerExit exit) {
    ContainerId container = ContainerId.from(exit.getContainer());
    outbox()
        .filter(unused -> wants(container))
        .ifPresentOrElse(
            outbox -> outbox.post(exit), () -> containers.acknowledgeExit(exit.getContainer()));
  }

  void changed() {
    listener.changed(this);
  }

  void store(Runnable whenDurable) {
    record.store(whenDurable);
  }

  /**
   * Once the outcome is stored and the ApplicationMaster is done, the nodes may remove its files.
   */
  void clearAwayIfDone() {
    if (!clearedAway && outcomeStored.isDone() && (attempt == null || attempt.isOver())) {
      clearedAway = true;
      attempt = null;
      knownNodes().forEach(node -> node.finish(id));
      meter.clearedAway();
      listener.clearedAway(this);
    }
  }

  private void recoverOutcome(StoredOutcome outcome, Optional<GrantIdentifier> master) {
    // Its effects took place before the restart.
    machine.fire(eventFor(outcome.getState()));
    announced = outcome.getState();
    outcome.getNodesList().forEach(node -> held.ranOn(NodeId.from(node)));
    outcomeStored.complete(null);
    listener.outcomeStored(this);
    long agoMs = term.wallMs() - outcome.getFinishedAtMs();
    if (machine.state() == State.FINISHED && agoMs < term.limits().masterGrace().toMillis()) {
      master.map(this::adopt).ifPresent(Attempt::unregistered);
    }
    clearAwayIfDone();
  }

  private Attempt adopt(GrantIdentifier master) {
    attempt =
        new Attempt(term, keys, containers, nodes, this, record.lastAttemptId().orElseThrow());
    attempt.adopt(master);
    return attempt;
  }

  void fail(String diagnostics) {
    end(ApplicationState.FAILED, FinalStatus.FINAL_FAILED, diagnostics);
  }

  private void end(ApplicationState state, FinalStatus status, String diagnostics) {
    if (!isOver()) {
      record.ended(
          StoredOutcome.newBuilder()
              .setState(state)
              .setFinalStatus(status)
              .setDiagnostics(diagnostics)
              .setTrackingUrl(attempt().map(Attempt::trackingUrl).orElse(""))
              .setProgress(
                  status == FinalStatus.FINAL_SUCCEEDED
                      ? 1
                      : attempt().map(Attempt::progress).orElse(0f)),
          held.nodes());
      record.consumed(meter.ended());
      fire(eventFor(state));
    }
  }

  private void fireStored() {
    fire(record.awaited().isEmpty() ? Event.STORED : Event.STORED_WITH_PREREQUISITES);
  }

  private void fire(Event event) {
    machine.fire(event).forEach(effect -> action(effect).run());
  }

  private Runnable action(Effect effect) {
    return switch (effect) {
      case DEFER -> this::defer;
      case MAKE_ELIGIBLE -> this::makeEligible;
      case START_ATTEMPT -> this::startAttempt;
      case KILL_ATTEMPT -> () -> attempt().ifPresent(Attempt::kill);
      case ANNOUNCE -> this::announce;
      case LEAVE_SCHEDULER -> this::leaveScheduler;
      case STORE_OUTCOME -> () -> record.store(this::announceOutcome);
    };
  }

  private void defer() {
    scheduler.defer(id);
    scheduler.setExpiry(id, record.submission().getExpiresAtMs());
    scheduling.raise();
  }

  private void makeEligible() {
    record.becameEligible();
    history.note(term.wallMs(), "The applications that it comes after had all succeeded");
    scheduler.makeEligible(id, record.proto().getEligibleAtMs());
    scheduler.setExpiry(id, record.submission().getExpiresAtMs());
  }

  private void startAttempt() {
    int previous = record.lastAttemptId().map(AttemptId::number).orElse(0);
    attempt = new Attempt(term, keys, containers, nodes, this, id.attempt(previous + 1));
    attempt.start();
    if (previous == 0 && !record.submission().getUnmanaged()) {
      term.limits().admission().pendingDeadline().ifPresent(this::startPendingDeadline);
    }
  }

  private void startPendingDeadline(Duration limit) {
    Runnable giveUp = () -> fail(term.limits().admission().missedDeadline(waitingReason()));
    pendingDeadline = term.loop().after(limit, giveUp);
  }

  private void announce() {
    announced =
        switch (machine.state()) {
          case SUBMITTED -> ApplicationState.SUBMITTED;
          case DEFERRED, ACCEPTED -> ApplicationState.ACCEPTED;
          case RUNNING -> ApplicationState.RUNNING;
          case FINISHED, FAILED, KILLED -> record.proto().getOutcome().getState();
        };
    changed();
  }

  private void leaveScheduler() {
    pendingDeadline.cancel();
    for (Container worker : held.workers()) {
      worker.stop(ExitReason.APPLICATION_FINISHED, id + " has ended.");
    }
    scheduler.remove(id);
    scheduling.raise();
  }

  private void announceOutcome() {
    LOG.info("{} is {}: {}", id, machine.state(), record.proto().getOutcome().getFinalStatus());
    announce();
    outcomeStored.complete(null);
    listener.outcomeStored(this);
    clearAwayIfDone();
  }

  private boolean keepsContainers() {
    return record.submission().getKeepContainersAcrossAttempts();
  }

  Optional<LogPatterns> logPatterns() {
    return Optional.of(record.submission().getLogPatterns())
        .filter(patterns -> !patterns.equals(LogPatterns.getDefaultInstance()));
  }

  private static Event eventFor(ApplicationState outcome) {
    return switch (outcome) {
      case FINISHED -> Event.MASTER_FINISHED;
      case KILLED -> Event.KILL;
      default -> Event.FAIL;
    };
  }
}
