package io.weft.rm.apps;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.resources.Resources;
import io.weft.common.text.PlainText;
import io.weft.common.text.TextLimits;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationState;
import io.weft.proto.ClusterOutlook;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.FinishMasterResponse;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.Submission;
import io.weft.rm.containers.Container;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.term.StreamReceiver;
import io.weft.rm.term.StreamSender;
import io.weft.rm.term.Term;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Answers ApplicationMasters. */
public final class MasterRequests {
  private static final int MAX_HOST_CHARS = 253;
  private static final int FINGERPRINT_CHARS = 64;
  private static final int MAX_REASON_CHARS = 1024;

  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private final ApplicationRegistry registry;
  private final ContainerRegistry containers;
  private final ResizeRequests resizes;

  MasterRequests(
      Term term,
      Scheduler scheduler,
      CoalescedEvent scheduling,
      ApplicationRegistry registry,
      ContainerRegistry containers) {
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.registry = registry;
    this.containers = containers;
    this.resizes = new ResizeRequests(term, scheduler, scheduling, containers);
  }

  public RegisterMasterResponse register(AttemptId caller, RegisterMasterRequest request) {
    Attempt attempt = require(caller);
    Application application = attempt.application();
    TextLimits.requireAtMost(MAX_HOST_CHARS, "The host", request.getEndpoint().getHost());
    TextLimits.requireAtMost(
        FINGERPRINT_CHARS, "The fingerprint", request.getEndpoint().getFingerprint());
    List<GrantSigner.ShownGrant> held =
        request.getHeldList().stream()
            .map(signed -> attempt.grants().verify(signed, application.user()))
            .toList();

    Resources maximum = scheduler.maximumAllocation();
    if (!application.isOver()) {
      maximum = scheduler.maximumAllocation(application.id());
      scheduler.clearAsks(application.id());
    }
    ClusterOutlook outlook = attempt.outbox().register();
    for (GrantSigner.ShownGrant shown : held) {
      ContainerId id = ContainerId.from(shown.grant().getContainer());
      if (containers.knows(id) || !application.wants(id)) {
        continue;
      }
      if (shown.isProved()) {
        containers.expect(shown.grant(), application);
      } else {
        containers.exitOfUnknown(shown.grant()).ifPresent(attempt.outbox()::post);
      }
    }
    application.suspectNodes().forEach(node -> attempt.outbox().post(node.update()));
    attempt.registered(request);
    application.meter().stages().masterRegistered();
    Submission submission = application.record().submission();
    return RegisterMasterResponse.newBuilder()
        .setEpoch(term.epoch())
        .setRegistration(attempt.outbox().registration())
        .setQueue(submission.getQueue())
        .setWorkerLabel(submission.getWorkerLabel())
        .setViewAcl(submission.getViewAcl())
        .setModifyAcl(submission.getModifyAcl())
        .setMasterSecret(submission.getMasterSecret())
        .setClientKey(application.record().clientKey(attempt.id()))
        .setMinimumAllocation(scheduler.minimumAllocation().toProto())
        .setMaximumAllocation(maximum.toProto())
        .setMemoryIncrementMb(scheduler.allocationIncrement().memoryMb())
        .setHeartbeatIntervalMs(term.limits().masterHeartbeatMs())
        .addAllContainers(
            application.held().workers().stream()
                .filter(container -> application.wants(container.id()))
                .map(attempt.grants()::sign)
                .toList())
        .setOutlook(outlook)
        .setRenewal(attempt.renewal())
        .build();
  }

  public StreamReceiver<AllocateRequest> negotiate(
      AttemptId caller, StreamSender<AllocateResponse> sender) {
    return new StreamReceiver<>() {
      private @Nullable MasterOutbox attached;

      @Override
      public void receive(AllocateRequest request) {
        Attempt attempt = require(caller);
        apply(attempt, request);
        if (attached == null) {
          attached = attempt.outbox();
          attached.streamTo(sender, request.getAcknowledged());
        }
      }

      @Override
      public void closed() {
        if (attached != null) {
          attached.streamClosed(sender);
        }
      }
    };
  }

  public CompletableFuture<AllocateResponse> allocate(AttemptId caller, AllocateRequest request) {
    Attempt attempt = require(caller);
    apply(attempt, request);
    return attempt.outbox().poll();
  }

  public CompletableFuture<FinishMasterResponse> finish(
      AttemptId caller, FinishMasterRequest request) {
    FinalStatus status = request.getStatus();
    if (status == FinalStatus.UNRECOGNIZED) {
      throw WeftException.invalidRequest("This ResourceManager does not know that final status.");
    }
    Optional<Application> repeated =
        registry.find(caller.application()).filter(it -> gaveResult(caller, it));
    Application application = repeated.orElseGet(() -> require(caller).application());
    if (repeated.isEmpty()) {
      Attempt attempt = require(caller);
      attempt.gaveResult(request);
      application.meter().stages().reported(request.getWork());
      if (status == FinalStatus.FINAL_SUCCEEDED || !attempt.completePendingKill()) {
        application.masterFinished(status, request.getDiagnostics());
      }
    }
    return application
        .whenOutcomeStored()
        .thenApply(done -> FinishMasterResponse.getDefaultInstance());
  }

  private static boolean gaveResult(AttemptId caller, Application application) {
    return application.record().proto().getOutcome().getState() == ApplicationState.FINISHED
        && application.record().lastAttemptId().orElse(caller).equals(caller);
  }

  /** The applications whose ApplicationMasters have yet to confirm their latest tokens. */
  public List<ApplicationId> awaitingRenewal() {
    return registry
        .all()
        .flatMap(application -> application.attempt().stream())
        .filter(attempt -> attempt.takesCalls() && attempt.outbox().awaitsRenewal())
        .map(attempt -> attempt.id().application())
        .sorted()
        .toList();
  }

  void renewAll() {
    registry
        .all()
        .flatMap(application -> application.attempt().stream())
        .forEach(attempt -> attempt.outbox().renew(attempt::renewal));
  }

  private Attempt require(AttemptId caller) {
    return registry
        .find(caller.application())
        .flatMap(Application::attempt)
        .filter(attempt -> attempt.id().equals(caller) && attempt.takesCalls())
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.ATTEMPT_NOT_FOUND,
                    caller + " is over: it was killed, replaced or given up for lost."));
  }

  private void apply(Attempt attempt, AllocateRequest request) {
    // First, so that the reply carries what the scheduler makes of the request.
    scheduling.raise();
    boolean fresh = attempt.outbox().receive(request);
    attempt.heard();
    Application application = attempt.application();
    if (!fresh || application.isOver()) {
      return;
    }
    attempt.reported(request);
    for (ContainerIdProto released : request.getReleasesList()) {
      containers
          .find(ContainerId.from(released))
          .filter(container -> container.id().application().equals(application.id()))
          .filter(container -> !container.isMaster())
          .ifPresent(Container::returned);
    }
    request.getResizesList().forEach(resize -> resizes.handle(attempt, resize));
    if (request.getAsksCount() > 0) {
      ask(attempt, request.getAsksList());
    }
    scheduler.updateBlacklist(
        application.id(), request.getBlacklistAdditionsList(), request.getBlacklistRemovalsList());
  }

  // The scheduler's Ask and the wire's share a name, so one must be spelt out.
  private void ask(Attempt attempt, List<io.weft.proto.Ask> asks) {
    Map<Ask.Key, List<UnsignedGrant>> unseen =
        attempt.outbox().unseenGrants().stream()
            .collect(
                Collectors.groupingBy(
                    grant ->
                        new Ask.Key(
                            grant.identifier().getPriority(), grant.identifier().getRequestId())));
    for (var ask : asks) {
      Ask.Key key = new Ask.Key(ask.getPriority(), ask.getRequestId());
      ApplicationId id = attempt.id().application();
      Ask wanted = null;
      try {
        wanted = stillWanted(key, ask, unseen.getOrDefault(key, List.of()));
        scheduler.ask(id, wanted);
        Resources size = scheduler.normalize(wanted.resources());
        attempt.application().meter().stages().asked(ask, wanted.count(), size);
        if (wanted.count() > 0) {
          attempt.application().meter().asked(ask, size);
        }
      } catch (WeftException refusal) {
        attempt
            .outbox()
            .refuse(
                key,
                PlainText.shortened(refusal.getMessage(), MAX_REASON_CHARS),
                wanted == null || wanted.count() <= 0 ? 0 : scheduler.largestMemoryMb(id, wanted));
      }
    }
  }

  /** An ApplicationMaster still counts as due the grants that it had not seen when it asked. */
  private static Ask stillWanted(
      Ask.Key key, io.weft.proto.Ask wanted, List<UnsignedGrant> unseen) {
    Map<String, Integer> hosts = new HashMap<>(wanted.getHostsMap());
    Map<String, Integer> racks = new HashMap<>(wanted.getRacksMap());
    for (UnsignedGrant grant : unseen) {
      hosts.computeIfPresent(grant.node().getId().getHost(), MasterRequests::oneFewer);
      racks.computeIfPresent(grant.node().getRack(), MasterRequests::oneFewer);
    }
    // A negative count is left for the scheduler to refuse.
    int count = wanted.getCount() - Math.max(0, Math.min(wanted.getCount(), unseen.size()));
    return new Ask(
        key,
        SubmissionLimits.requireSize(wanted.getResources()),
        count,
        hosts,
        racks,
        wanted.getStrictLocality(),
        wanted.getLabel(),
        wanted.getGang());
  }

  private static @Nullable Integer oneFewer(String place, int count) {
    return count > 1 ? count - 1 : null;
  }
}
