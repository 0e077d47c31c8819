package io.weft.bridge.services;

import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnResources;
import io.weft.common.ids.ApplicationId;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.ServiceEvents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.apache.hadoop.yarn.server.api.ContainerInitializationContext;
import org.apache.hadoop.yarn.server.api.ContainerTerminationContext;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a node's events into the calls that YARN makes, with those that a restart would skip. */
final class ServiceNotifier {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceNotifier.class);

  private final Map<ContainerIdProto, GrantIdentifier> containers = new HashMap<>();
  private final Map<ApplicationId, String> users;
  private final AuxiliaryService service;
  private final YarnLocalFolders folders;

  ServiceNotifier(AuxiliaryService service, YarnLocalFolders folders) throws IOException {
    this.service = service;
    this.folders = folders;
    // The service may have recovered these, and some may have finished while no process ran.
    this.users = new HashMap<>(folders.linkedApplications());
  }

  void tell(ServiceEvents events) {
    if (events.getComplete()) {
      Set<ContainerIdProto> ended = new HashSet<>(containers.keySet());
      events.getStartedList().forEach(grant -> ended.remove(grant.getContainer()));
      ended.forEach(this::containerEnded);
      Set<ApplicationId> finished = new HashSet<>(users.keySet());
      events.getApplicationsList().forEach(it -> finished.remove(ApplicationId.from(it.getId())));
      finished.forEach(this::applicationFinished);
    }
    events.getApplicationsList().forEach(this::applicationArrived);
    events.getStartedList().forEach(this::containerStarted);
    events.getEndedList().forEach(this::containerEnded);
    events.getFinishedList().forEach(id -> applicationFinished(ApplicationId.from(id)));
  }

  private void applicationArrived(ServiceEvents.Application application) {
    ApplicationId id = ApplicationId.from(application.getId());
    String user = application.getUser();
    users.put(id, user);
    attempt(id, () -> folders.link(user, id));
    if (application.hasData()) {
      ByteBuffer data = ByteBuffer.wrap(application.getData().toByteArray());
      var context =
          new ApplicationInitializationContext(user, YarnIds.toYarn(application.getId()), data);
      attempt(id, () -> service.initializeApplication(context));
    }
  }

  private void containerStarted(GrantIdentifier grant) {
    if (containers.put(grant.getContainer(), grant) == null) {
      var context =
          new ContainerInitializationContext(
              grant.getUser(),
              YarnIds.toYarn(grant.getContainer()),
              YarnResources.toYarn(grant.getResources()),
              typeOf(grant));
      attempt(context.getContainerId(), () -> service.initializeContainer(context));
    }
  }

  private void containerEnded(ContainerIdProto id) {
    GrantIdentifier grant = containers.remove(id);
    if (grant != null) {
      var context =
          new ContainerTerminationContext(
              grant.getUser(),
              YarnIds.toYarn(id),
              YarnResources.toYarn(grant.getResources()),
              typeOf(grant));
      attempt(context.getContainerId(), () -> service.stopContainer(context));
    }
  }

  private void applicationFinished(ApplicationId id) {
    String user = users.remove(id);
    if (user != null) {
      var context = new ApplicationTerminationContext(YarnIds.toYarn(id.toProto()));
      attempt(id, () -> service.stopApplication(context));
      attempt(id, () -> folders.unlink(user, id));
    }
  }

  private static ContainerType typeOf(GrantIdentifier grant) {
    return grant.getMaster() ? ContainerType.APPLICATION_MASTER : ContainerType.TASK;
  }

  /** One application's data must not end the service for all. */
  private static void attempt(Object subject, BlockingThreads.Task call) {
    try {
      call.run();
    } catch (Exception | LinkageError | StackOverflowError | OutOfMemoryError e) {
      LOG.warn("The service failed at an event of {}", subject, e);
    }
  }
}
