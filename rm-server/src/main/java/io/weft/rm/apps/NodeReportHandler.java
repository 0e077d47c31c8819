package io.weft.rm.apps;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.reports.ContainerReports;
import io.weft.common.resources.Resources;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ContainerUsage;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefusedLaunches;
import io.weft.rm.containers.Container;
import io.weft.rm.containers.ContainerLifecycle.Event;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.nodes.Node;
import io.weft.rm.term.Term;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Squares what nodes say with the books. Containers are never stored, so after a restart this is
 * what rebuilds them.
 */
record NodeReportHandler(
    Term term,
    ApplicationRegistry registry,
    ContainerRegistry containers,
    StagingCleaner staging,
    Optional<TokenDistributor> tokens)
    implements Node.Listener {
  @Override
  public void registered(Node node, NodeRegistration registration, boolean writtenOff) {
    Set<Container> unmentioned = new LinkedHashSet<>(containers.on(node));
    for (GrantIdentifier grant : registration.getContainersList()) {
      containers.find(ContainerId.from(grant.getContainer())).ifPresent(unmentioned::remove);
      present(node, grant, !writtenOff);
    }
    Map<ContainerIdProto, GrantIdentifier> ended = new HashMap<>();
    registration.getEndedGrantsList().forEach(grant -> ended.put(grant.getContainer(), grant));
    for (ContainerExit exit : registration.getExitsList()) {
      ContainerId id = ContainerId.from(exit.getContainer());
      long agoMs = exit.getEndedAtMs() <= 0 ? 0 : Math.max(0, term.wallMs() - exit.getEndedAtMs());
      if (ContainerReports.ran(exit) && !containers.knows(id)) {
        // A node of the first release sends no grant.
        GrantIdentifier grant =
            ended.getOrDefault(exit.getContainer(), GrantIdentifier.getDefaultInstance());
        containers.countUnknown(id, grant, exit, agoMs);
      }
      exited(node, exit, agoMs, !writtenOff);
    }
    unmentioned.forEach(container -> container.fire(Event.ABSENT));

    registration.getApplicationsList().forEach(id -> hosts(node, ApplicationId.from(id)));
  }

  @Override
  public void reported(Node node, NodeHeartbeat heartbeat) {
    for (GrantIdentifier grant : heartbeat.getStartedList()) {
      // An earlier ResourceManager's grant may arrive after its room has gone to another.
      present(node, grant, node.hasRoomFor(Resources.from(grant.getResources())));
      hosts(node, ContainerId.from(grant.getContainer()).application());
    }
    for (ContainerUsage usage : heartbeat.getUsageList()) {
      findOn(node, ContainerId.from(usage.getContainer()))
          .ifPresent(container -> container.measured(usage.getUsage()));
    }
    for (RefusedLaunches refused : heartbeat.getRefusedLaunchesList()) {
      registry
          .find(ApplicationId.from(refused.getApplication()))
          .ifPresent(application -> application.launchesRefused(node.id(), refused));
    }
    heartbeat
        .getExitsList()
        .forEach(exit -> exited(node, exit, /* agoMs= */ 0, /* mayDeliver= */ true));
    heartbeat.getDiscardedStagingList().forEach(id -> staging.settle(ApplicationId.from(id)));
    if (heartbeat.hasTokensInUse()) {
      tokens.ifPresent(held -> held.reported(node, heartbeat.getTokensInUse()));
    }
  }

  @Override
  public void stateChanged(Node node) {
    NodeUpdate update = node.update();
    for (ApplicationId id : node.applications()) {
      registry.find(id).flatMap(Application::outbox).ifPresent(outbox -> outbox.post(update));
      registry.find(id).flatMap(Application::attempt).ifPresent(Attempt::reviewNode);
    }
  }

  @Override
  public boolean stopLeased(Node node, String reason) {
    List<Container> leased = containers.on(node).stream().filter(Container::mayBeLeased).toList();
    leased.forEach(container -> container.stop(ExitReason.NODE_LOST, reason));
    return leased.isEmpty();
  }

  @Override
  public void gone(Node node, String reason) {
    containers.lose(node, reason);
  }

  /** The node has files of the application, which must go if that has been cleared away. */
  private void hosts(Node node, ApplicationId id) {
    Optional<Application> application = registry.find(id);
    application.ifPresent(known -> known.ranOn(node));
    if (application.map(Application::isClearedAway).orElse(true)) {
      node.finish(id);
    } else {
      node.host(id);
    }
  }

  private void present(Node node, GrantIdentifier grant, boolean mayAdopt) {
    ContainerId id = ContainerId.from(grant.getContainer());
    if (containers.find(id).isPresent()) {
      findOn(node, id).ifPresent(container -> container.present(grant));
      return;
    }
    // An ApplicationMaster that may run on is in the store, and so was expected.
    Optional<Application> owner =
        formerOwner(id).filter(unused -> mayAdopt && !grant.getMaster() && !containers.knows(id));
    Container container =
        containers.add(grant.toBuilder().setNode(node.id().toProto()).build(), owner.orElse(null));
    container.fire(Event.PRESENT);
    if (owner.isEmpty()) {
      container.stop(
          ExitReason.STOPPED_BY_RESOURCE_MANAGER, "The ResourceManager no longer counts on it.");
    }
    // Its ApplicationMaster may not know of it, or may have been told that it was lost.
    owner
        .flatMap(Application::attempt)
        .filter(attempt -> !attempt.isOver())
        .ifPresent(attempt -> attempt.outbox().postFound(attempt.grants().sign(container)));
  }

  private void exited(Node node, ContainerExit exit, long agoMs, boolean mayDeliver) {
    ContainerId id = ContainerId.from(exit.getContainer());
    if (id.counter() == 1) {
      // An ApplicationMaster that was killed as it started may have made the folder again.
      registry
          .find(id.application())
          .filter(Application::isClearedAway)
          .ifPresent(staging::discard);
    }
    if (containers.knows(id)) {
      findOn(node, id).ifPresent(container -> container.exited(exit, agoMs));
      return;
    }
    Optional<Application> owner = formerOwner(id).filter(unused -> mayDeliver);
    containers.keepExit(id, node, exit);
    if (owner.isPresent()) {
      owner.get().deliver(exit);
    } else {
      containers.acknowledgeExit(exit.getContainer());
    }
  }

  /** The application that still wants this container of an earlier ResourceManager. */
  private Optional<Application> formerOwner(ContainerId id) {
    return registry
        .find(id.application())
        .filter(application -> id.epoch() < term.epoch() && application.wants(id));
  }

  private Optional<Container> findOn(Node node, ContainerId id) {
    return containers.find(id).filter(container -> container.node().equals(node));
  }
}
