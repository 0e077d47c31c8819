package io.weft.rm.apps;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.lifecycle.StateMachine;
import io.weft.common.loop.LivenessMonitor;
import io.weft.common.loop.Timer;
import io.weft.common.text.PlainText;
import io.weft.proto.AllocateRequest;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.MasterEndpoint;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.Renewal;
import io.weft.rm.apps.AttemptLifecycle.Effect;
import io.weft.rm.apps.AttemptLifecycle.Event;
import io.weft.rm.apps.AttemptLifecycle.State;
import io.weft.rm.containers.Container;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.Node;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Launches one ApplicationMaster, and watches it to its end. */
final class Attempt {
  private static final int MAX_URL_CHARS = 2048;
  private static final Duration NODE_REVIEW_INTERVAL = Duration.ofSeconds(1);
  private static final Duration GRACEFUL_KILL_TIMEOUT = Duration.ofSeconds(10);

  private final Term term;
  private final NodeTracker nodes;
  private final ContainerRegistry containers;
  private final Application application;
  private final AttemptId id;
  private final long startedAtMs;
  private final TokenIssuer tokens;
  private final MasterOutbox outbox;
  private final GrantSigner grants;
  private final LivenessMonitor liveness;
  private final Deque<ContainerExit> undelivered = new ArrayDeque<>();
  private final StateMachine<State, Event, Effect> machine =
      new StateMachine<>(AttemptLifecycle.TABLE);

  private @Nullable Container master;
  private AttemptFailure failure = new AttemptFailure(AttemptFailure.Blame.APPLICATION, "");
  private AttemptFailure.Blame ownFault = AttemptFailure.Blame.APPLICATION;
  private Timer grace = Timer.NONE;
  private Timer backoff = Timer.NONE;
  private Timer nodeReview = Timer.NONE;
  private MasterEndpoint endpoint = MasterEndpoint.getDefaultInstance();
  private String trackingUrl = "";
  private float progress;
  private String blacklistReason = "";
  private long containersGranted;
  private boolean stopsGracefully;

  /** Why the application is to be killed, while that waits for the ApplicationMaster. */
  private Optional<String> pendingKill = Optional.empty();

  Attempt(
      Term term,
      KeyRegistry keys,
      ContainerRegistry containers,
      NodeTracker nodes,
      Application application,
      AttemptId id) {
    this.term = term;
    this.containers = containers;
    this.nodes = nodes;
    this.application = application;
    this.id = id;
    this.startedAtMs = term.wallMs();
    this.tokens = new TokenIssuer(term, keys, id, application.user());
    this.outbox = new MasterOutbox(term, containers, id, application::outlook, this::giveUp);
    this.grants = new GrantSigner(keys, id, tokens);
    this.liveness = new LivenessMonitor(term.loop(), term.limits().masterExpiry(), this::expired);
  }

  AttemptId id() {
    return id;
  }

  Application application() {
    return application;
  }

  long startedAtMs() {
    return startedAtMs;
  }

  Renewal renewal() {
    return tokens.renewal(application.held().workers());
  }

  TokenIssuer tokens() {
    return tokens;
  }

  MasterOutbox outbox() {
    return outbox;
  }

  GrantSigner grants() {
    return grants;
  }

  boolean isOver() {
    return machine.isTerminal();
  }

  boolean isWaitingForContainer() {
    return machine.state() == State.SCHEDULED;
  }

  /** Whether its ApplicationMaster may be running, and so calling. */
  boolean takesCalls() {
    return EnumSet.of(State.LAUNCHED, State.RUNNING, State.FINISHING).contains(machine.state());
  }

  Optional<Container> master() {
    return Optional.ofNullable(master);
  }

  MasterEndpoint endpoint() {
    return endpoint;
  }

  String trackingUrl() {
    return trackingUrl;
  }

  Optional<String> blacklistReason() {
    return Optional.of(blacklistReason).filter(reason -> !reason.isEmpty());
  }

  float progress() {
    return progress;
  }

  ContainerId nextContainerId() {
    return ContainerId.of(id, term.epoch(), ++containersGranted);
  }

  void start() {
    fire(application.record().submission().getUnmanaged() ? Event.ADOPT : Event.START);
  }

  void adopt(GrantIdentifier storedMaster) {
    fire(Event.ADOPT);
    master = containers.expect(storedMaster, application);
  }

  void allocated(Container container) {
    master = container;
    fire(Event.CONTAINER_ALLOCATED);
  }

  void orderLost() {
    fire(Event.ORDER_LOST);
  }

  void registered(RegisterMasterRequest request) {
    stopsGracefully = request.getWindsUp();
    // Registering has dropped the news that it had yet to see.
    pendingKill.ifPresent(outbox::askToStop);
    MasterEndpoint at = request.getEndpoint();
    // Unknown fields would have no bound, and go into everyone's listings.
    endpoint =
        MasterEndpoint.newBuilder()
            .setHost(at.getHost())
            .setPort(at.getPort())
            .setFingerprint(at.getFingerprint())
            .setUserId(at.getUserId())
            .build();
    trackAt(request.getTrackingUrl());
    liveness.heard();
    fire(Event.REGISTERED);
    application.masterRegistered();
  }

  void heard() {
    liveness.heard();
  }

  void reported(AllocateRequest request) {
    if (!request.getBlacklistReason().isEmpty()) {
      blacklistReason =
          PlainText.shortened(request.getBlacklistReason(), NodeProblems.MAX_REASON_CHARS);
    }
    ownFault =
        request.getForgiveLoss()
            ? AttemptFailure.Blame.FORGIVABLE
            : AttemptFailure.Blame.APPLICATION;
    if (!Float.isNaN(request.getProgress())) {
      progress = Math.max(0, Math.min(1, request.getProgress()));
    }
    trackAt(request.getTrackingUrl());
    master().ifPresent(container -> container.peaked(request.getPeakMemoryBytes()));
    application.changed();
  }

  void gaveResult(FinishMasterRequest request) {
    trackAt(request.getTrackingUrl());
    master().ifPresent(container -> container.peaked(request.getPeakMemoryBytes()));
    unregistered();
  }

  /** An empty URL, or one too long to be real, leaves it as it is. */
  private void trackAt(String url) {
    if (!url.isEmpty() && url.length() <= MAX_URL_CHARS) {
      trackingUrl = url;
    }
  }

  void unregistered() {
    fire(Event.UNREGISTERED);
  }

  void masterExited(ContainerExit exit, NodeId node) {
    fail(Event.MASTER_EXITED, AttemptFailure.ofExit(exit, node, ownFault));
  }

  void giveUp(String reason) {
    fail(Event.EXPIRED, new AttemptFailure(AttemptFailure.Blame.APPLICATION, reason));
  }

  void kill() {
    fire(Event.KILL);
  }

  /**
   * Has a kill wait for the ApplicationMaster, if that has offered to end by itself, and returns
   * whether it has. Only it can discard its partial output, and whoever killed it may want to run
   * the work again at once.
   */
  boolean askToStop(String reason) {
    if (stopsGracefully && pendingKill.isEmpty()) {
      pendingKill =
          Optional.of(PlainText.shortened(reason, ApplicationRecord.MAX_DIAGNOSTICS_CHARS));
      outbox.askToStop(pendingKill.get());
      term.loop().after(GRACEFUL_KILL_TIMEOUT, this::completePendingKill);
    }
    return stopsGracefully;
  }

  /** Returns whether there was one. */
  @CanIgnoreReturnValue
  boolean completePendingKill() {
    pendingKill.ifPresent(application::kill);
    return pendingKill.isPresent();
  }

  /** While its node is suspect, looks whether the next attempt should take over on another. */
  void reviewNode() {
    nodeReview.cancel();
    if (master == null || !master.node().isSuspect() || isOver() || application.isOver()) {
      return;
    }
    if (isWorthReplacing(master) && nodes.active().nodes() > 0 && !nodes.areMostSuspect()) {
      fail(Event.EXPIRED, AttemptFailure.ofSilentNode(master.node().id()));
    } else {
      nodeReview = term.loop().after(NODE_REVIEW_INTERVAL, this::reviewNode);
    }
  }

  /** One that still calls has lost only its NodeManager, and works on. */
  private boolean isWorthReplacing(Container container) {
    boolean neverBegan = container.isUnstarted() && machine.state() != State.RUNNING;
    return neverBegan
        || (application.record().submission().getReplaceSilentMaster()
            && liveness.silenceMs() >= 2 * term.limits().nodeSuspicion().toMillis());
  }

  private void expired() {
    if (!(nodes.areMostSilent() && liveness.extendOnce())) {
      boolean nodeLost = master().map(Container::node).filter(Node::isLongSilent).isPresent();
      fail(
          Event.EXPIRED,
          AttemptFailure.ofSilence(
              term.limits().masterExpiry(), nodeLost ? AttemptFailure.Blame.CLUSTER : ownFault));
    }
  }

  private void fail(Event event, AttemptFailure cause) {
    failure = cause;
    fire(event);
  }

  private void fire(Event event) {
    machine.fire(event).forEach(effect -> action(effect).run());
    // Only now is there a next attempt, which hears of them if it keeps this one's containers.
    while (!undelivered.isEmpty()) {
      application.deliver(undelivered.remove());
    }
  }

  private Runnable action(Effect effect) {
    return switch (effect) {
      case ASK_FOR_MASTER -> this::askAfterBackoff;
      case STORE ->
          () ->
              application.masterAllocated(master().orElseThrow().grant(), () -> fire(Event.STORED));
      case LAUNCH_MASTER -> this::launchMaster;
      case WATCH_MASTER -> liveness::start;
      case START_GRACE -> this::startGrace;
      case DISMISS_MASTER -> this::dismissMaster;
      case REPORT_FAILURE -> this::reportFailure;
      case REPORT_END -> application::clearAwayIfDone;
    };
  }

  private void askAfterBackoff() {
    Duration left = application.record().backoffLeft();
    if (left.isZero()) {
      application.askForMaster();
    } else {
      backoff = term.loop().after(left, application::askForMaster);
    }
  }

  private void reportFailure() {
    if (!completePendingKill()) {
      application.attemptFailed(this, failure);
    }
  }

  private void launchMaster() {
    Container container = master().orElseThrow();
    container.node().orders().start(tokens.launch(container, application.record()));
    application.changed();
  }

  private void startGrace() {
    liveness.stop();
    Duration period = master == null ? Duration.ZERO : term.limits().masterGrace();
    grace = term.loop().after(period, () -> fire(Event.EXPIRED));
  }

  private void dismissMaster() {
    liveness.stop();
    grace.cancel();
    backoff.cancel();
    String reason =
        switch (machine.state()) {
          case FAILED -> id + " has failed. " + failure.diagnostics();
          case KILLED -> application.id() + " was killed.";
          default -> id + " has finished, and its time to exit is up.";
        };
    undelivered.addAll(outbox.close(new WeftException(ErrorCode.ATTEMPT_NOT_FOUND, reason)));
    master().ifPresent(container -> container.stop(ExitReason.STOPPED_BY_RESOURCE_MANAGER, reason));
  }
}
