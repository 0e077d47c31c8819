package io.weft.sdk.master;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.text.PlainText;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.Ask;
import io.weft.proto.ClusterOutlook;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.Renewal;
import io.weft.proto.WorkReport;
import io.weft.sdk.connection.Backoff;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The real {@link MasterSession}. It registers, holds a stream open, numbers the messages, and
 * starts over after a break, so that each response is applied once and in order. It has no thread
 * or socket of its own, so it can be simulated.
 */
public final class Negotiator implements MasterSession {
  /** More than the ResourceManager keeps, and far less than would have the result refused. */
  private static final int MAX_DIAGNOSTICS_CHARS = 1 << 20;

  /** For a ResourceManager that keeps its connections alive, but has stopped answering. */
  static final Duration ANSWER_PATIENCE = Duration.ofMinutes(1);

  private record PendingFinish(FinishMasterRequest request, Runnable whenStored) {}

  private final EventLoop loop;
  private final MasterTransport transport;
  private final PendingAsks asks = new PendingAsks();
  private final HeldContainers containers;
  private final Backoff backoff;
  private final long beganAtMs;
  private final NavigableMap<Long, Long> unansweredSentAtMs = new TreeMap<>();

  /** Waits for the current event to end, so that a request never splits a response's grants. */
  private final CoalescedEvent sendSoon;

  private @Nullable MasterListener listener;
  private RegisterMasterRequest registrationRequest = RegisterMasterRequest.getDefaultInstance();
  private ClusterOutlook outlook = ClusterOutlook.getDefaultInstance();
  private float progress;
  private long peakMemoryBytes;
  private WorkReport work = WorkReport.getDefaultInstance();
  private boolean forgiveLoss;
  private boolean requestOwed;
  private boolean everRegistered;
  private boolean ended;

  private @Nullable RegisterMasterResponse registration;
  private MasterTransport.@Nullable Negotiation stream;
  private @Nullable PendingFinish pendingFinish;
  private Timer heartbeat = Timer.NONE;
  private @Nullable Timer idleRetry;
  private @Nullable Timer urgentRetry;
  private OptionalLong contactAtMs = OptionalLong.empty();
  private long lastSent;
  private long lastApplied;
  private long highestEpoch;

  /** Rises with each break, so that late news of an abandoned try is ignored. */
  private long generation;

  public Negotiator(EventLoop loop, MasterTransport transport) {
    this.loop = loop;
    this.transport = transport;
    this.containers = new HeldContainers(loop, transport, this::tell, this::giveBack);
    this.backoff = new Backoff(loop.clock());
    this.beganAtMs = loop.clock().wallMs();
    this.sendSoon = new CoalescedEvent(loop).runs(this::sendIfOwed);
    transport.onNewTerm(() -> loop.execute(this::retryIfUrgent));
  }

  @Override
  public void inherit(Grant grant) {
    containers.inherit(grant);
  }

  @Override
  public void register(RegisterMasterRequest request, MasterListener listener) {
    this.listener = listener;
    this.registrationRequest = request;
    proceed();
  }

  @Override
  public void ask(Ask ask) {
    asks.ask(ask);
    sendSoon.raise();
  }

  @Override
  public void launch(Grant grant, LaunchSpec spec) {
    containers.launch(ContainerId.from(grant.getContainer()), spec);
  }

  @Override
  public void findFreePort(Grant grant, Consumer<OptionalInt> onAnswer) {
    containers.findFreePort(ContainerId.from(grant.getContainer()), onAnswer);
  }

  @Override
  public void resolveImage(Grant grant, Image image, Consumer<String> onAnswer) {
    containers.resolveImage(ContainerId.from(grant.getContainer()), image, onAnswer);
  }

  @Override
  public void stop(ContainerId container, String reason) {
    containers.stop(container, reason);
  }

  @Override
  public void release(ContainerId container) {
    containers.release(container);
  }

  @Override
  public void blacklist(String place) {
    asks.setBlacklisted(place, true);
    sendSoon.raise();
  }

  @Override
  public void removeFromBlacklist(String place) {
    asks.setBlacklisted(place, false);
    sendSoon.raise();
  }

  @Override
  public void setProgress(float progress) {
    this.progress = progress;
  }

  @Override
  public void notePeakMemory(long bytes) {
    peakMemoryBytes = Math.max(peakMemoryBytes, bytes);
  }

  @Override
  public void reportWork(WorkReport work) {
    this.work = work;
  }

  @Override
  public void setForgiveLoss(boolean forgive) {
    requestOwed |= forgive != forgiveLoss;
    forgiveLoss = forgive;
    sendSoon.raise();
  }

  @Override
  public Duration sinceContact() {
    return contactAtMs.isEmpty()
        ? ChronoUnit.MILLENNIA.getDuration()
        : Duration.ofMillis(loop.clock().monotonicMs() - contactAtMs.getAsLong());
  }

  @Override
  public void finish(FinalStatus status, String diagnostics, Runnable whenStored) {
    if (ended) {
      return;
    }
    end();
    FinishMasterRequest request =
        FinishMasterRequest.newBuilder()
            .setWork(work)
            .setStatus(status)
            .setPeakMemoryBytes(peakMemoryBytes)
            .setDiagnostics(PlainText.shortened(diagnostics, MAX_DIAGNOSTICS_CHARS))
            .build();
    pendingFinish = new PendingFinish(request, whenStored);
    if (stream != null) {
      closeStream();
      proceed();
    } else {
      retryIfIdle();
    }
  }

  private void end() {
    ended = true;
    containers.forgetAll();
  }

  private void sendIfOwed() {
    if (asks.hasUnsent() || requestOwed) {
      send();
    }
  }

  private void giveBack(ContainerId container) {
    asks.release(container);
    sendSoon.raise();
  }

  private void tell(Consumer<MasterListener> news) {
    if (!ended) {
      news.accept(Objects.requireNonNull(listener));
    }
  }

  /**
   * During a break it only makes the next try come sooner, since a new stream starts with a
   * request.
   */
  private void send() {
    if (stream == null || registration == null) {
      retryIfIdle();
      return;
    }
    if (isAnswerOverdue()) {
      onBreak(new WeftException(ErrorCode.UNAVAILABLE, "it has stopped answering"));
      return;
    }
    AllocateRequest.Builder request =
        AllocateRequest.newBuilder()
            .setRegistration(registration.getRegistration())
            .setSequence(++lastSent)
            .setAcknowledged(lastApplied)
            .setProgress(progress)
            .setForgiveLoss(forgiveLoss)
            .setPeakMemoryBytes(peakMemoryBytes);
    asks.moveUnsentTo(request);
    requestOwed = false;
    unansweredSentAtMs.put(lastSent, loop.clock().monotonicMs());
    stream.send(request.build());
    heartbeat.cancel();
    heartbeat = loop.after(Duration.ofMillis(registration.getHeartbeatIntervalMs()), this::send);
  }

  /** Takes the next step: registering, negotiating or finishing. */
  private void proceed() {
    if (registration == null) {
      long sentAtMs = loop.clock().monotonicMs();
      RegisterMasterRequest request =
          registrationRequest.toBuilder().addAllHeld(containers.signedGrants()).build();
      await(transport.register(request), answer -> onRegistered(answer, sentAtMs));
    } else if (pendingFinish != null) {
      Runnable whenStored = pendingFinish.whenStored();
      await(transport.finish(pendingFinish.request()), stored -> whenStored.run());
    } else {
      openStream();
    }
  }

  private boolean isAnswerOverdue() {
    return !unansweredSentAtMs.isEmpty()
        && loop.clock().monotonicMs() - unansweredSentAtMs.firstEntry().getValue()
            > ANSWER_PATIENCE.toMillis();
  }

  private <T> void await(CompletableFuture<T> call, Consumer<T> onAnswer) {
    loop.whenDone(call, onAnswer, failure -> onBreak(RpcErrors.fromWire(failure)));
  }

  /** Comes again whenever the ResourceManager has forgotten the attempt. */
  private void onRegistered(RegisterMasterResponse answer, long sentAtMs) {
    if (answer.getEpoch() < highestEpoch) {
      onBreak(new WeftException(ErrorCode.NOT_LEADER, "it has been replaced"));
      return;
    }
    highestEpoch = answer.getEpoch();
    registration = answer;
    lastSent = 0;
    lastApplied = 0;
    contactAtMs = OptionalLong.of(sentAtMs);
    if (everRegistered) {
      containers.reconcile(answer.getContainersList());
    } else {
      everRegistered = true;
      answer.getContainersList().forEach(containers::inherit);
      tell(master -> master.registered(answer));
    }
    updateOutlook(answer.getOutlook());
    tellOfRevokedNodes(answer.getRenewal());
    containers.renewSignatures(answer.getRenewal());
    proceed();
  }

  private void openStream() {
    long opened = generation;
    stream =
        transport.negotiate(
            response -> whileCurrent(opened, () -> onResponse(response)),
            failure -> whileCurrent(opened, () -> onBreak(failure)));
    // Requests that were sent before this may have been lost.
    asks.markAllUnsent();
    send();
  }

  private void whileCurrent(long opened, Runnable event) {
    loop.execute(
        () -> {
          if (generation == opened) {
            event.run();
          }
        });
  }

  private void onResponse(AllocateResponse response) {
    backoff.succeeded();
    // The time of sending counts, since a paused process may read an answer long after it came.
    Long sentAtMs = unansweredSentAtMs.get(response.getAcknowledged());
    if (sentAtMs != null) {
      contactAtMs = OptionalLong.of(sentAtMs);
    }
    unansweredSentAtMs.headMap(response.getAcknowledged(), true).clear();
    if (unansweredSentAtMs.isEmpty()) {
      asks.forgetSentWithdrawals();
    }
    if (response.getSequence() > lastApplied) {
      lastApplied = response.getSequence();
      apply(response);
    }
  }

  private void apply(AllocateResponse news) {
    if (news.hasOutlook()) {
      updateOutlook(news.getOutlook());
    }
    tellOfRevokedNodes(news.getRenewal());
    news.getNodeUpdatesList().forEach(update -> tell(master -> master.nodeUpdated(update)));
    news.getGrantsList().forEach(this::onGrant);
    news.getFoundList().forEach(containers::found);
    containers.renewSignatures(news.getRenewal());
    news.getExitsList().forEach(containers::onExit);
    suspectNodes(news).forEach(containers::withdrawFrom);
    news.getRefusedList().forEach(this::onRefusal);
    news.getPreemptionWarningsList().stream()
        .map(ContainerId::from)
        .forEach(this::onPreemptionWarning);
    if (news.hasWindUp()) {
      tell(master -> master.windUp(news.getWindUp()));
    }
    // Nodes keep an exit until it has been acknowledged.
    requestOwed |= news.getExitsCount() > 0;
    sendSoon.raise();
  }

  private void endAttempt(String reason) {
    end();
    Objects.requireNonNull(listener).attemptOver(reason);
  }

  /** Of several updates on one node, the last counts. */
  private static Set<NodeId> suspectNodes(AllocateResponse news) {
    Set<NodeId> suspects = new LinkedHashSet<>();
    for (NodeUpdate update : news.getNodeUpdatesList()) {
      if (update.getSilentMs() > 0) {
        suspects.add(NodeId.from(update.getNode()));
      } else {
        suspects.remove(NodeId.from(update.getNode()));
      }
    }
    return suspects;
  }

  private void updateOutlook(ClusterOutlook latest) {
    if (!latest.equals(outlook)) {
      outlook = latest;
      tell(master -> master.outlookChanged(latest));
    }
  }

  private void tellOfRevokedNodes(Renewal renewal) {
    if (renewal.getNodesRevokedAtMsCount() > 0) {
      tell(master -> master.nodesRevoked(renewal.getNodesRevokedAtMsMap()));
    }
  }

  private void onGrant(Grant grant) {
    if (asks.take(grant)) {
      containers.add(grant);
      tell(master -> master.granted(grant));
    } else {
      giveBack(ContainerId.from(grant.getContainer()));
    }
  }

  private void onRefusal(RefusedAsk refusal) {
    asks.drop(refusal);
    tell(master -> master.refused(refusal));
  }

  private void onPreemptionWarning(ContainerId container) {
    if (containers.holds(container)) {
      tell(master -> master.preemptionWarned(container));
    }
  }

  private void onBreak(WeftException failure) {
    closeStream();
    if (failure.code() == ErrorCode.NOT_LEADER) {
      // However long ZooKeeper is away, the work goes on while a standby is there to resume it.
      backoff.renewPatience();
    }
    if (failure.code() == ErrorCode.MASTER_NOT_REGISTERED) {
      registration = null;
      // The leader has been found, so the long pauses of the search are over.
      backoff.succeeded();
      loop.after(backoff.failed(), this::proceed);
    } else if (!failure.isRetryable()) {
      endAttempt(failure.getMessage());
    } else if (backoff.hasFailedFor(Backoff.RESOURCE_MANAGER_PATIENCE)) {
      endAttempt("The ResourceManager cannot be reached: " + failure.getMessage());
    } else {
      if (!backoff.isFailing()) {
        LoggerFactory.getLogger(MasterSession.class)
            .warn("Waiting for the ResourceManager: {}", failure.getMessage());
      }
      transport.tryNextResourceManager();
      tryAgainAfter(backoff.failed());
    }
  }

  /**
   * A new leader first serves those that wait for something. The others come back after one to
   * three heartbeats, spread out by when each began, so that they do not all arrive at once.
   */
  private void tryAgainAfter(Duration delay) {
    if (registration == null || pendingFinish != null || !asks.isEmpty()) {
      urgentRetry = loop.after(delay, this::retryIfUrgent);
    } else {
      long heartbeatMs = registration.getHeartbeatIntervalMs();
      long spreadMs = Math.floorMod(beganAtMs, 2 * heartbeatMs + 1);
      idleRetry = loop.after(Duration.ofMillis(heartbeatMs + spreadMs), this::retryIfIdle);
    }
  }

  private void retryIfUrgent() {
    if (urgentRetry != null) {
      urgentRetry.cancel();
      urgentRetry = null;
      proceed();
    }
  }

  private void retryIfIdle() {
    if (idleRetry != null) {
      idleRetry.cancel();
      idleRetry = null;
      proceed();
    }
  }

  private void closeStream() {
    generation++;
    heartbeat.cancel();
    unansweredSentAtMs.clear();
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }
}
