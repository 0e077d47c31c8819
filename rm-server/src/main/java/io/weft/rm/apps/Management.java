package io.weft.rm.apps;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.security.UserNames;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.Explanation;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.ListContainersResponse;
import io.weft.proto.LogLocations;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.NodeState;
import io.weft.proto.Role;
import io.weft.proto.SetExpiryRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.SignalContainerRequest;
import io.weft.proto.SignalContainerResponse;
import io.weft.proto.StoredAttempt;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.context.Context;
import io.weft.rm.nodes.Node;
import io.weft.rm.nodes.Nodes;
import io.weft.rm.scheduler.User;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What users may do with an application once it is submitted, each with the rights it takes. */
public final class Management {

  private final Context context;
  private final Roster roster;
  private final Reports reports;
  private final Containers containers;
  private final Nodes nodes;

  Management(Context context, Roster roster, Reports reports, Containers containers) {
    this.context = context;
    this.roster = roster;
    this.reports = reports;
    this.containers = containers;
    this.nodes = containers.nodes();
  }

  public CompletableFuture<ApplicationReport> kill(User user, KillApplicationRequest request) {
    Application application = require(user, request.getId(), Rights.MODIFY, "kill");
    WindUp.kill(
        application, ("Killed by " + user.name() + ". " + request.getDiagnostics()).strip());
    return application.whenOutcomeStored().thenApply(done -> reports.full(application, user));
  }

  public CompletableFuture<ApplicationReport> failAttempt(User user, AttemptIdProto id) {
    Application application =
        requireLive(require(user, id.getApplication(), Rights.MODIFY, "fail an attempt of"));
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
    Application application = requireLive(require(user, request.getId(), Rights.MODIFY, "move"));
    Submissions.requireQueueName(request.getQueue());
    String queue = context.scheduler().move(application.id(), request.getQueue(), user);
    return place(user, application, queue, application.dossier().submission().getPriority());
  }

  public CompletableFuture<ApplicationReport> setPriority(User user, SetPriorityRequest request) {
    Application application =
        requireLive(require(user, request.getId(), Rights.MODIFY, "set the priority of"));
    int priority = context.scheduler().setPriority(application.id(), request.getPriority());
    return place(user, application, application.dossier().submission().getQueue(), priority);
  }

  public CompletableFuture<ApplicationReport> setExpiry(User user, SetExpiryRequest request) {
    Application application =
        requireLive(require(user, request.getId(), Rights.MODIFY, "set the lifetime of"));
    if (request.getExpiresAtMs() <= context.wallMs()) {
      throw WeftException.invalidRequest(
          "That lifetime is over already. Kill the application instead.");
    }
    Submissions.requireExpiry(request.getExpiresAtMs());
    context.scheduler().setExpiry(application.id(), request.getExpiresAtMs());
    application.dossier().expiresAt(request.getExpiresAtMs());
    return reschedule(user, application);
  }

  public SignalContainerResponse signal(User user, SignalContainerRequest request) {
    ContainerId id = ContainerId.from(request.getContainer());
    require(user, id.application().toProto(), Rights.MODIFY, "signal a container of");
    containers
        .find(id)
        .orElseThrow(
            () ->
                new WeftException(ErrorCode.CONTAINER_NOT_FOUND, id + " has ended, or never was."))
        .node()
        .orders()
        .signal(request);
    return SignalContainerResponse.getDefaultInstance();
  }

  public Explanation explain(User user, ApplicationIdProto id) {
    Application application = require(user, id, Rights.VIEW, "see the reasons of");
    ApplicationReport report = reports.full(application, user);
    Explanation.Builder explanation = Explanation.newBuilder().setReport(report);
    if (!report.getDiagnostics().isEmpty()) {
      explanation.addReasons(report.getDiagnostics());
    } else if (!application.isOver()) {
      explanation.addAllReasons(reports.schedulingReasons(application));
    }
    if (!application.isOver()) {
      for (Node node : containers.suspectNodesOf(application)) {
        explanation.addReasons(node.describeSilence("Node " + node.id()));
      }
    }
    for (StoredAttempt attempt : application.dossier().record().getAttemptsList()) {
      int number = attempt.getMaster().getContainer().getAttempt().getNumber();
      // The outcome has already said how the last one failed.
      if (!attempt.getFailure().isEmpty() && number < report.getAttempt().getNumber()) {
        explanation.addReasons("Attempt " + number + " failed. " + attempt.getFailure());
      }
    }
    return explanation.build();
  }

  public ListContainersResponse listContainers(User user, ApplicationIdProto id) {
    return ListContainersResponse.newBuilder()
        .addAllContainers(
            require(user, id, Rights.VIEW, "list the containers of").holdings().reports())
        .build();
  }

  public LogLocations locateLogs(User user, ApplicationIdProto id, String formerOwner) {
    Optional<Node> anyNode =
        roster.find(ApplicationId.from(id)).isEmpty() ? nodes.anyRunning() : Optional.empty();
    if (anyNode.isPresent()) {
      // Its logs may outlast its record, which alone said who else may read them.
      String owner = formerOwner.isEmpty() ? user.name() : UserNames.requirePlain(formerOwner);
      if (!owner.equals(user.name()) && !user.administrator()) {
        throw new WeftException(
            ErrorCode.ACCESS_DENIED,
            "%s has been forgotten, so only its owner and administrators may read its logs."
                .formatted(ApplicationId.from(id)));
      }
      return locate(id, owner, Set.of(anyNode.get().id()));
    }
    Application application = require(user, id, Rights.VIEW, "read the logs of");
    return locate(id, application.user(), logServers(application));
  }

  private LogLocations locate(ApplicationIdProto id, String owner, Set<NodeId> servers) {
    TokenIdentifier reader =
        context
            .keys()
            .derived(
                TokenIdentifier.newBuilder()
                    .setRole(Role.USER)
                    .setSubject(owner)
                    .setApplication(id));
    LogLocations.Builder locations = LogLocations.newBuilder();
    for (NodeId node : servers) {
      locations.addLocations(
          LogLocations.Location.newBuilder()
              .setNode(node.toProto())
              .setToken(context.keys().issueForCalling(node, reader)));
    }
    return locations.build();
  }

  /** Aggregated logs outlast their node, and any other can serve them. */
  private Set<NodeId> logServers(Application application) {
    Set<NodeId> servers = new LinkedHashSet<>(application.holdings().nodes());
    if (!servers.stream().allMatch(this::isRunning)) {
      nodes.anyRunning().map(Node::id).ifPresent(servers::add);
    }
    return servers;
  }

  private boolean isRunning(NodeId id) {
    return nodes.find(id).filter(node -> node.state() == NodeState.NODE_RUNNING).isPresent();
  }

  private CompletableFuture<ApplicationReport> place(
      User user, Application application, String queue, int priority) {
    application.dossier().placed(queue, priority);
    application
        .chronicle()
        .note(
            context.wallMs(),
            "%s put it in %s with priority %d".formatted(user.name(), queue, priority));
    return reschedule(user, application);
  }

  /** Replies once what has changed is stored. */
  private CompletableFuture<ApplicationReport> reschedule(User user, Application application) {
    context.scheduling().raise();
    CompletableFuture<ApplicationReport> reply = new CompletableFuture<>();
    application.store(
        () -> {
          application.changed();
          reply.complete(reports.full(application, user));
        });
    return reply;
  }

  Application require(User user, ApplicationIdProto id, Rights needed, String verb) {
    Application application = roster.require(ApplicationId.from(id));
    if (!reports.rightsOf(user, application).include(needed)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "%s may not %s %s. Only %s, administrators and those in its %s ACL may."
              .formatted(
                  user.name(),
                  verb,
                  application.id(),
                  application.user(),
                  needed.name().toLowerCase(Locale.ROOT)));
    }
    return application;
  }

  private static Application requireLive(Application application) {
    if (application.isOver()) {
      throw WeftException.invalidRequest(application.id() + " has ended.");
    }
    return application;
  }
}
