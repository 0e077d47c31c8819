package io.weft.rm.apps;

import com.google.common.math.LongMath;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.loop.Timer;
import io.weft.common.metrics.LatencyHistogram;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LatenciesProto;
import io.weft.rm.containers.Container;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.nodes.Node;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.scheduler.Allocation;
import io.weft.rm.scheduler.Decisions;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.Optional;

/** Runs the scheduler whenever it may have work, and carries out what it decides. */
final class SchedulerDriver {
  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private final ApplicationRegistry registry;
  private final ContainerRegistry containers;
  private final NodeTracker nodes;
  private final ReportWatchers watchers;
  private final LatencyHistogram waits = new LatencyHistogram();
  private Timer wakeUp = Timer.NONE;

  SchedulerDriver(
      Term term,
      Scheduler scheduler,
      CoalescedEvent scheduling,
      ApplicationRegistry registry,
      ContainerRegistry containers,
      NodeTracker nodes,
      ReportWatchers watchers) {
    this.nodes = nodes;
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.registry = registry;
    this.containers = containers;
    this.watchers = watchers;
  }

  /** How long the containers so far had waited when they were granted. */
  LatenciesProto waits() {
    return waits.toProto();
  }

  void schedule() {
    Decisions decisions = scheduler.schedule(id -> attemptOf(id).nextContainerId());
    decisions.allocations().forEach(this::grant);
    for (Decisions.Increase increase : decisions.increases()) {
      containers
          .find(increase.container())
          .ifPresent(container -> container.resize(increase.size()));
    }
    for (ContainerId warned : decisions.warnings()) {
      containers
          .find(warned)
          .filter(container -> !container.isMaster())
          .flatMap(container -> outboxOf(warned.application()))
          .ifPresent(outbox -> outbox.warnOfPreemption(warned));
    }
    for (Decisions.Preemption preemption : decisions.preemptions()) {
      containers
          .find(preemption.container())
          .ifPresent(container -> container.stop(ExitReason.PREEMPTED, preemption.reason()));
    }
    for (Decisions.Refusal refusal : decisions.refusals()) {
      outboxOf(refusal.application())
          .ifPresent(
              outbox -> outbox.refuse(refusal.ask(), refusal.reason(), refusal.largestMemoryMb()));
    }
    for (ApplicationId id : decisions.surplusChanged()) {
      outboxOf(id).ifPresent(MasterOutbox::outlookChanged);
    }
    for (Decisions.Termination termination : decisions.terminations()) {
      Application application = registry.require(termination.application());
      if (termination.impossible()) {
        application.masterRefused(termination.reason());
      } else {
        application.requestKill(termination.reason());
      }
    }
    if (decisions.roomWanted()) {
      nodes.roomIsWanted();
    }
    wakeUp.cancel();
    decisions
        .wakeAfterMs()
        .ifPresent(
            delayMs -> wakeUp = term.loop().after(Duration.ofMillis(delayMs), scheduling::raise));
    watchers.reasonsMayHaveChanged();
  }

  private void grant(Allocation allocation) {
    Attempt attempt = attemptOf(allocation.container().application());
    Node node = nodes.expect(allocation.node());
    long nowMs = term.wallMs();
    GrantIdentifier.Builder grant =
        GrantIdentifier.newBuilder()
            .setContainer(attempt.grants().nameOf(allocation.container()))
            .setNode(node.address().getId())
            .setResources(attempt.grants().sizeOf(allocation.resources()))
            .setUser(attempt.application().user())
            .setGrantedAtMs(nowMs)
            .setExpiresAtMs(LongMath.saturatedAdd(nowMs, term.limits().grantExpiry().toMillis()))
            .setWithTokens(term.delegation().isPresent())
            .setBorrowed(allocation.borrowed())
            .setMaster(allocation.master());
    if (!allocation.master()) {
      grant.setPriority(allocation.ask().priority()).setRequestId(allocation.ask().requestId());
    }
    attempt.application().logPatterns().ifPresent(grant::setLogPatterns);
    Container container =
        containers.add(
            allocation.container(),
            node,
            grant.build(),
            allocation.resources(),
            attempt.application());
    container.granted(allocation.waitedMs());
    waits.recordMs(allocation.waitedMs());
    if (allocation.master()) {
      attempt.allocated(container);
    } else {
      attempt.outbox().post(attempt.grants().prepare(container));
    }
  }

  private Attempt attemptOf(ApplicationId id) {
    return registry.require(id).attempt().orElseThrow();
  }

  private Optional<MasterOutbox> outboxOf(ApplicationId id) {
    return registry.find(id).flatMap(Application::outbox);
  }
}
