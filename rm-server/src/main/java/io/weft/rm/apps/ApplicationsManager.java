package io.weft.rm.apps;

import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.resources.Resources;
import io.weft.common.security.SigningKey;
import io.weft.common.text.PlainText;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.ErrorCode;
import io.weft.proto.Explanation;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.ListApplicationsResponse;
import io.weft.proto.ListAttemptsResponse;
import io.weft.proto.ListContainersResponse;
import io.weft.proto.LogLocations;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.SetExpiryRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.SignalContainerRequest;
import io.weft.proto.SignalContainerResponse;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredAttempt;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredToken;
import io.weft.proto.Submission;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.Node;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.scheduler.ApplicationSpec;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.scheduler.User;
import io.weft.rm.sizes.RightSizer;
import io.weft.rm.term.StreamSender;
import io.weft.rm.term.Term;
import io.weft.rm.usage.UsageLedger;
import io.weft.rm.users.DelegationTokenRegistry;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes applications in, shows them to anyone, and changes them for those who have the right. */
public final class ApplicationsManager {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationsManager.class);
  private static final Duration TIME_TO_READ_RESULT = Duration.ofHours(1);

  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private final KeyRegistry keys;
  private final DelegationTokenRegistry issuedTokens;
  private final ApplicationRegistry registry;
  private final ContainerRegistry containers;
  private final ApplicationReports reports;
  private final ReportWatchers watchers;
  private final MasterRequests masters;
  private final NodeTracker nodes;
  private final Optional<TokenDistributor> delegationTokens;
  private final StagingCleaner staging;
  private final UsageLedger usage;
  private final IssuedIds ids;
  private final PrerequisiteTracker prerequisites;
  private final SchedulerDriver driver;
  private final RightSizer sizes;

  private final Application.Listener listener =
      new Application.Listener() {
        @Override
        public void changed(Application application) {
          // Its client hears of the end, and may submit the next run, before its summary is
          // complete.
          if (application.isOver()) {
            usage.summaryOf(application.id()).ifPresent(sizes::learn);
          }
          watchers.changed(application);
        }

        @Override
        public void arrivedOn(Application application, Node node) {
          delegationTokens.ifPresent(tokens -> tokens.send(application.id(), node));
        }

        @Override
        public void outcomeStored(Application application) {
          prerequisites.outcomeStored(application);
        }

        @Override
        public void clearedAway(Application application) {
          if (!application.record().proto().getStagingRemoved()) {
            staging.discard(application);
          }
          delegationTokens.ifPresent(tokens -> tokens.clearedAway(application));
          issuedTokens.applicationEnded(application.record().submission());
          registry.retire(application);
        }
      };

  public ApplicationsManager(
      Term term,
      Scheduler scheduler,
      CoalescedEvent scheduling,
      KeyRegistry keys,
      DelegationTokenRegistry issuedTokens,
      NodeTracker nodes,
      UsageLedger usage) {
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.keys = keys;
    this.issuedTokens = issuedTokens;
    this.nodes = nodes;
    this.usage = usage;
    this.registry = new ApplicationRegistry(term.limits());
    this.containers = new ContainerRegistry(term, scheduler, scheduling, nodes, usage);
    this.delegationTokens =
        term.delegation().map(delegation -> new TokenDistributor(term, delegation));
    this.staging = new StagingCleaner(term.loop(), nodes, delegationTokens);
    this.ids = new IssuedIds(term, staging);
    this.prerequisites = new PrerequisiteTracker(registry);
    this.sizes = new RightSizer(term.loop().clock(), scheduler);
    this.reports = new ApplicationReports(sizes, scheduler, nodes);
    this.watchers = new ReportWatchers(term.loop(), reports);
    this.masters = new MasterRequests(term, scheduler, scheduling, registry, containers);
    nodes.reportTo(new NodeReportHandler(term, registry, containers, staging, delegationTokens));
    this.driver =
        new SchedulerDriver(term, scheduler, scheduling, registry, containers, nodes, watchers);
    scheduling.runs(driver::schedule);
    usage.subscribe(sizes::learn);
    keys.whenRenewalIsDue(masters::renewAll);
  }

  public LogLocator logLocator() {
    return new LogLocator(keys, registry, nodes);
  }

  public PageQueries pageQueries() {
    return new PageQueries(scheduler, registry, reports, containers, nodes);
  }

  public MasterRequests masters() {
    return masters;
  }

  /**
   * Live ones come back in the order they came, and then finished ones, which some may wait for, in
   * the order they ended. Those that have started go first, or others would take their places under
   * a limit on running ones.
   */
  public void recover(List<StoredRecord> records) {
    Comparator<StoredApplication> order =
        Comparator.comparingLong(
                (StoredApplication record) -> record.getOutcome().getFinishedAtMs())
            .thenComparing(record -> record.getAttemptsCount() == 0)
            .thenComparing(record -> ApplicationId.from(record.getSubmission().getId()));
    for (StoredApplication record :
        ApplicationRecord.allIn(records).stream().sorted(order).toList()) {
      if (record.hasIssuedAtMs()) {
        ids.recover(record);
        continue;
      }
      if (!record.hasOutcome()) {
        ApplicationId id = ApplicationId.from(record.getSubmission().getId());
        scheduler.readmit(specOf(record, User.named(record.getUser())));
        if (record.getAttemptsCount() > 0) {
          scheduler.resume(id);
        }
        scheduler.setExpiry(id, record.getSubmission().getExpiresAtMs());
      }
      register(record).recover();
    }
    prerequisites.failIfUnknown();
  }

  public CompletableFuture<ApplicationId> newId(User user) {
    return ids.issueTo(user.name());
  }

  public CompletableFuture<ApplicationReport> submit(User user, Submission submission) {
    ApplicationId id = ApplicationId.from(submission.getId());
    if (delegationTokens.isEmpty() || registry.find(id).isPresent()) {
      return submit(user, submission, List.of());
    }
    // What is refused anyway costs no call to a NameNode.
    SubmissionLimits.requireValid(submission);
    ids.require(user.name(), id);
    return delegationTokens
        .get()
        .admit(user.name(), submission)
        .thenCompose(tokens -> submit(user, submission, tokens));
  }

  private CompletableFuture<ApplicationReport> submit(
      User user, Submission submission, List<StoredToken> tokens) {
    Application application =
        registry
            .find(ApplicationId.from(submission.getId()))
            .orElseGet(() -> admit(user, submission, tokens));
    if (!application.user().equals(user.name())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED, application.id() + " is another user's. Ask for a new id.");
    }
    return application.whenStored().thenApply(done -> reports.full(application, user));
  }

  /** Whether any application so far has been shared with a group. Any thread may ask. */
  public boolean aclsNameGroups() {
    return registry.aclsNameGroups();
  }

  /**
   * Whether the user submitted it with that token, and it runs or has only just ended.
   *
   * @param id empty for any application
   */
  public boolean isFollowedWith(User user, long token, Optional<ApplicationId> id) {
    long endedSinceMs = term.wallMs() - TIME_TO_READ_RESULT.toMillis();
    return id.map(one -> registry.find(one).stream())
        .orElseGet(registry::all)
        .map(application -> application.record().proto())
        .filter(record -> record.getSubmission().getSubmittersToken() == token)
        .filter(record -> token != 0 && record.getUser().equals(user.name()))
        .anyMatch(
            record -> !record.hasOutcome() || record.getOutcome().getFinishedAtMs() > endedSinceMs);
  }

  public boolean isLive(ApplicationId id) {
    return registry.find(id).filter(application -> !application.isClearedAway()).isPresent();
  }

  public ApplicationReport get(User user, ApplicationId id) {
    return reports.full(registry.require(id), user);
  }

  public ListAttemptsResponse attempts(User user, ApplicationId id) {
    return ListAttemptsResponse.newBuilder()
        .addAllAttempts(reports.attempts(registry.require(id), user))
        .build();
  }

  public void describe(ClusterStatistics.Builder statistics) {
    statistics
        .putAllApplications(registry.countByState())
        .putAllResults(registry.countByResult())
        .addAllIdTimestamps(registry.idTimestamps())
        .setAllocations(driver.waits())
        .putAllExits(containers.exitsByReason());
  }

  /** Returns what ends the watch. */
  public Runnable watch(User user, ApplicationId id, StreamSender<ApplicationReport> sender) {
    return watchers.add(registry.require(id), user, sender);
  }

  public ListApplicationsResponse list(User user, ListApplicationsRequest filter) {
    Set<ApplicationState> states = Set.copyOf(filter.getStatesList());
    Set<String> types = folded(filter.getTypesList());
    Set<String> tags = folded(filter.getTagsList());
    Predicate<Submission> matches =
        submission ->
            (types.isEmpty() || types.contains(SubmissionLimits.folded(submission.getType())))
                && (tags.isEmpty() || submission.getTagsList().stream().anyMatch(tags::contains));
    Stream<Application> candidates =
        filter.getIdsCount() == 0
            ? registry.all()
            : filter.getIdsList().stream()
                .map(ApplicationId::from)
                .distinct()
                .flatMap(id -> registry.find(id).stream());
    return ListApplicationsResponse.newBuilder()
        .addAllApplications(
            candidates
                .filter(each -> states.isEmpty() || states.contains(each.announcedState()))
                .filter(each -> matches.test(each.record().submission()))
                .filter(each -> isInScope(each, user, filter.getScope()))
                .sorted(Comparator.comparing(Application::id))
                .map(each -> reports.listed(each, user))
                .toList())
        .build();
  }

  public CompletableFuture<ApplicationReport> kill(User user, KillApplicationRequest request) {
    Application application =
        registry.require(user, request.getId(), ApplicationRights.MODIFY, "kill");
    application.requestKill(("Killed by " + user.name() + ". " + request.getDiagnostics()).strip());
    return application.whenOutcomeStored().thenApply(done -> reports.full(application, user));
  }

  public CompletableFuture<ApplicationReport> failAttempt(User user, AttemptIdProto id) {
    Application application = requireLive(user, id.getApplication(), "fail an attempt of");
    AttemptId wanted = AttemptId.from(id);
    application
        .attempt()
        .filter(attempt -> attempt.id().equals(wanted) && attempt.takesCalls())
        .orElseThrow(
            () -> WeftException.invalidRequest(wanted + " has no running ApplicationMaster."))
        .giveUp("It was failed by " + user.name() + ".");
    CompletableFuture<ApplicationReport> reply = new CompletableFuture<>();
    application.store(() -> reply.complete(reports.full(application, user)));
    return reply;
  }

  public CompletableFuture<ApplicationReport> move(User user, MoveApplicationRequest request) {
    Application application = requireLive(user, request.getId(), "move");
    SubmissionLimits.requireQueueName(request.getQueue());
    String queue = scheduler.move(application.id(), request.getQueue(), user);
    application.placed(user, queue, application.record().submission().getPriority());
    return reschedule(user, application);
  }

  public CompletableFuture<ApplicationReport> setPriority(User user, SetPriorityRequest request) {
    Application application = requireLive(user, request.getId(), "set the priority of");
    int priority = scheduler.setPriority(application.id(), request.getPriority());
    application.placed(user, application.record().submission().getQueue(), priority);
    return reschedule(user, application);
  }

  public CompletableFuture<ApplicationReport> setExpiry(User user, SetExpiryRequest request) {
    Application application = requireLive(user, request.getId(), "set the lifetime of");
    if (request.getExpiresAtMs() <= term.wallMs()) {
      throw WeftException.invalidRequest(
          "That lifetime is over already. Kill the application instead.");
    }
    SubmissionLimits.requireExpiry(request.getExpiresAtMs());
    application.expireAt(request.getExpiresAtMs());
    return reschedule(user, application);
  }

  public SignalContainerResponse signal(User user, SignalContainerRequest request) {
    ContainerId id = ContainerId.from(request.getContainer());
    registry.require(
        user, id.application().toProto(), ApplicationRights.MODIFY, "signal a container of");
    nodeOf(id).orders().signal(request);
    return SignalContainerResponse.getDefaultInstance();
  }

  /** Whoever runs a command in a container is its owner, so no ACL and no role grants this. */
  public LogLocations.Location access(User user, ContainerId id) {
    String owner = registry.require(id.application()).user();
    if (!owner.equals(user.name())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "%s may not enter the containers of %s. Only %s, its owner, may."
              .formatted(user.name(), id.application(), owner));
    }
    return logLocator().locateContainer(owner, id, nodeOf(id).id());
  }

  private Node nodeOf(ContainerId id) {
    return containers
        .find(id)
        .orElseThrow(
            () ->
                new WeftException(ErrorCode.CONTAINER_NOT_FOUND, id + " has ended, or never was."))
        .node();
  }

  /** Empty without Kerberos, and for a user who may not call the attempt's master. */
  public ByteString clientKey(User user, AttemptIdProto attempt) {
    Application application =
        registry.require(
            user, attempt.getApplication(), ApplicationRights.VIEW, "call the master of");
    return user.readOnly()
        ? ByteString.EMPTY
        : application.record().clientKey(AttemptId.from(attempt));
  }

  public Explanation explain(User user, ApplicationIdProto id) {
    Application application =
        registry.require(user, id, ApplicationRights.VIEW, "see the reasons of");
    ApplicationReport report = reports.full(application, user);
    Explanation.Builder explanation =
        Explanation.newBuilder().setReport(report).addAllNodeProblems(application.nodeProblems());
    if (report.getState() != ApplicationState.RUNNING && !report.getDiagnostics().isEmpty()) {
      explanation.addReasons(report.getDiagnostics());
    } else if (!application.isOver()) {
      explanation.addAllReasons(application.schedulingReasons());
    }
    if (!application.isOver()) {
      for (Node node : application.suspectNodes()) {
        explanation.addReasons(node.describeSilence("Node " + node.id()));
      }
    }
    for (StoredAttempt attempt : application.record().proto().getAttemptsList()) {
      int number = attempt.getMaster().getContainer().getAttempt().getNumber();
      // The outcome has already said how the last one failed.
      if (!attempt.getFailure().isEmpty() && number < report.getAttempt().getNumber()) {
        explanation.addReasons("Attempt " + number + " failed. " + attempt.getFailure());
      }
    }
    return explanation.build();
  }

  public ListContainersResponse listContainers(User user, ApplicationIdProto id) {
    Application application =
        registry.require(user, id, ApplicationRights.VIEW, "list the containers of");
    return ListContainersResponse.newBuilder()
        .addAllContainers(application.held().reports())
        .addAllEnded(
            application.history().endings().stream().map(ApplicationEvents.Ending::report).toList())
        .build();
  }

  private Application admit(User user, Submission request, List<StoredToken> tokens) {
    Submission submission = SubmissionLimits.requireValid(request);
    ApplicationId id = ApplicationId.from(submission.getId());
    ids.require(user.name(), id);
    registry.requireRoom(user.name(), submission);
    issuedTokens.requireRenewable(user.name(), submission);
    StoredApplication.Builder stored =
        StoredApplication.newBuilder()
            .setSubmission(submission.toBuilder().clearTokens())
            .addAllTokens(tokens)
            .addAllAwaited(prerequisites.awaitedBy(submission))
            .setRequestedQueue(submission.getQueue())
            .setRequestedPriority(submission.getPriority())
            .setByAdministrator(user.administrator())
            .setUser(user.name())
            .setSubmittedAtMs(term.wallMs());
    if (term.delegation().isPresent()) {
      stored.setClientSecret(SigningKey.generate().toProto());
    }
    StoredApplication record = stored.build();
    String queue = scheduler.admit(specOf(record, user));
    scheduler.setExpiry(id, submission.getExpiresAtMs());
    ids.use(user.name(), id);
    Application application = register(record);
    application.record().placed(queue, scheduler.priorityOf(id));
    application.record().sized(sizes.choose(user.name(), submission));
    application.submit();
    if (!tokens.isEmpty()) {
      staging.hurry(user.name());
    }
    LOG.info("{} submitted {} to {}", user.name(), id, PlainText.oneLine(queue));
    return application;
  }

  private Application register(StoredApplication record) {
    Application application =
        new Application(
            term,
            scheduler,
            scheduling,
            keys,
            containers,
            nodes,
            listener,
            usage.meterOf(record),
            record);
    registry.add(application);
    delegationTokens.ifPresent(tokens -> tokens.hold(application));
    if (!record.hasOutcome()) {
      issuedTokens.applicationRuns(record.getSubmission());
      if (record.getSubmission().getMaster().hasImage()) {
        scheduler.requireImages(application.id(), true);
      }
      if (record.getSubmission().getWorkersUseImages()) {
        scheduler.requireImages(application.id(), false);
      }
      prerequisites.add(application);
    }
    return application;
  }

  private static ApplicationSpec specOf(StoredApplication record, User user) {
    Submission submission = record.getSubmission();
    return new ApplicationSpec(
        ApplicationId.from(submission.getId()),
        submission.getName(),
        user,
        submission.getQueue(),
        submission.getPriority(),
        submission.getUnmanaged() ? Resources.NONE : MasterMemory.sizeOf(record),
        submission.getLabel(),
        Math.max(record.getSubmittedAtMs(), record.getEligibleAtMs()),
        submission.getWaitsForCapacity());
  }

  private static boolean isInScope(
      Application application, User user, ListApplicationsRequest.Scope scope) {
    return switch (scope) {
      case OWN -> application.user().equals(user.name());
      case VIEWABLE -> application.rightsOf(user).include(ApplicationRights.VIEW);
      case ALL, UNRECOGNIZED -> true;
    };
  }

  private static Set<String> folded(List<String> words) {
    return words.stream().map(SubmissionLimits::folded).collect(Collectors.toSet());
  }

  /** Replies once what has changed is stored. */
  private CompletableFuture<ApplicationReport> reschedule(User user, Application application) {
    scheduling.raise();
    CompletableFuture<ApplicationReport> reply = new CompletableFuture<>();
    application.store(
        () -> {
          application.changed();
          reply.complete(reports.full(application, user));
        });
    return reply;
  }

  private Application requireLive(User user, ApplicationIdProto id, String verb) {
    Application application = registry.require(user, id, ApplicationRights.MODIFY, verb);
    if (application.isOver()) {
      throw WeftException.invalidRequest(application.id() + " has ended.");
    }
    return application;
  }
}
