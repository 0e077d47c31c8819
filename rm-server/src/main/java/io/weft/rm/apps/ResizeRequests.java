package io.weft.rm.apps;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.resources.Resources;
import io.weft.common.text.PlainText;
import io.weft.proto.RefusedResize;
import io.weft.proto.RefusedResize.Cause;
import io.weft.proto.Resize;
import io.weft.rm.containers.Container;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks ApplicationMasters' wishes to resize containers, and passes them to the scheduler. */
final class ResizeRequests {
  private record Deferred(Attempt attempt, long registration, Resize request) {}

  private static final Duration RETRY = Duration.ofMillis(200);
  private static final int MAX_DEFERRED = 10_000;
  private static final int MAX_REASON_CHARS = 1024;

  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private final ContainerRegistry containers;
  private final long nodesAwaitedUntilMs;

  /** For an earlier leader's containers, whose nodes may have yet to report them. */
  private final Map<ContainerId, Deferred> deferred = new LinkedHashMap<>();

  private boolean retryDue;

  ResizeRequests(
      Term term, Scheduler scheduler, CoalescedEvent scheduling, ContainerRegistry containers) {
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.containers = containers;
    this.nodesAwaitedUntilMs = term.monotonicMs() + term.limits().nodeSuspicion().toMillis();
  }

  void handle(Attempt attempt, Resize request) {
    ContainerId id = ContainerId.from(request.getContainer());
    if (!id.application().equals(attempt.id().application())) {
      refuse(attempt, request, Cause.CONTAINER, id + " is another application's.");
      return;
    }
    deferred.remove(id);
    Optional<Container> container = containers.find(id).filter(Container::isResizable);
    if (container.isPresent()) {
      resize(attempt, container.get(), request);
    } else if (id.epoch() < term.epoch()
        && term.monotonicMs() < nodesAwaitedUntilMs
        && deferred.size() < MAX_DEFERRED) {
      if (!retryDue) {
        retryDue = true;
        term.loop().after(RETRY, this::retryDeferred);
      }
      deferred.put(id, new Deferred(attempt, attempt.outbox().registration(), request));
    } else {
      refuse(attempt, request, Cause.CONTAINER, id + " is not running.");
    }
  }

  private void resize(Attempt attempt, Container container, Resize request) {
    Resources present = Resources.from(container.grant().getResources());
    try {
      Resources wanted = SubmissionLimits.requireSize(request.getResources());
      Resources rounded = scheduler.normalize(wanted);
      Resources size = new Resources(rounded.memoryMb(), rounded.vcores(), present.others());
      if (container.isMaster()) {
        refuse(attempt, request, Cause.CONTAINER, "An ApplicationMaster cannot be resized.");
      } else if (request.getVersion() != container.grant().getVersion()) {
        answerOutdated(attempt, container, request, size.equals(present));
      } else if (wanted.hasNegative()
          || !(wanted.others().isEmpty() || wanted.others().equals(present.others()))) {
        refuse(
            attempt,
            request,
            Cause.SIZE,
            "Only memory and vcores can change, and not to less than nothing. It has %s."
                .formatted(present));
      } else if (scheduler.askToResize(container.id(), size)) {
        container.resize(size);
      }
    } catch (WeftException refusal) {
      refuse(attempt, request, Cause.SIZE, refusal.getMessage());
    }
  }

  /** One that has been met is repeated if its answer was lost with a ResourceManager. */
  private static void answerOutdated(
      Attempt attempt, Container container, Resize request, boolean met) {
    int version = container.grant().getVersion();
    if (met) {
      attempt.outbox().postResized(attempt.grants().sign(container));
    } else {
      String reason = "%s is at version %d.".formatted(container.id(), version);
      attempt.outbox().post(refusal(request, Cause.VERSION, reason).setVersion(version).build());
    }
  }

  private void retryDeferred() {
    List<Deferred> due = List.copyOf(deferred.values());
    deferred.clear();
    retryDue = false;
    for (Deferred each : due) {
      if (!each.attempt.isOver() && each.attempt.outbox().registration() == each.registration) {
        handle(each.attempt, each.request);
      }
    }
    scheduling.raise();
  }

  private static void refuse(Attempt attempt, Resize request, Cause cause, String reason) {
    attempt.outbox().post(refusal(request, cause, reason).build());
  }

  /** It waits in memory until it is acknowledged, so it repeats only what has a bound. */
  private static RefusedResize.Builder refusal(Resize request, Cause cause, String reason) {
    Resources size =
        Resources.of(request.getResources().getMemoryMb(), request.getResources().getVcores());
    return RefusedResize.newBuilder()
        .setRequest(
            Resize.newBuilder()
                .setContainer(ContainerId.from(request.getContainer()).toProto())
                .setVersion(request.getVersion())
                .setResources(size.toProto()))
        .setCause(cause)
        .setReason(PlainText.shortened(reason, MAX_REASON_CHARS));
  }
}
