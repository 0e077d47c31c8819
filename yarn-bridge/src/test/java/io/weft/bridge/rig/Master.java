package io.weft.bridge.rig;

import static io.weft.bridge.rig.Applications.await;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.client.api.YarnClient;

/** A registered ApplicationMaster in the test's JVM, made of Hadoop's own clients. */
public final class Master {
  public final AMRMClient<ContainerRequest> scheduler = AMRMClient.createAMRMClient();
  public final NMClient nodes = NMClient.createNMClient();
  public final RegisterApplicationMasterResponse welcome;
  public final Deque<Container> granted = new ArrayDeque<>();

  public final Deque<UpdatedContainer> updated = new ArrayDeque<>();
  public final Deque<UpdateContainerError> updateErrors = new ArrayDeque<>();

  private final Peer peer;
  private final Map<ContainerId, ContainerStatus> exits = new HashMap<>();

  public Master(BridgedCluster cluster, Credentials credentials) throws Exception {
    this(cluster.peer("master", credentials));
  }

  public Master(Peer peer) throws Exception {
    this.peer = peer;
    NMTokenCache tokens = new NMTokenCache();
    scheduler.setNMTokenCache(tokens);
    nodes.setNMTokenCache(tokens);
    nodes.cleanupRunningContainersOnStop(false);
    peer.start(scheduler);
    peer.start(nodes);
    welcome = scheduler.registerApplicationMaster("driver.example", 7077, "http://ui.example:4040");
  }

  /** The tokens of an unmanaged application's master, as its client gets them. */
  public static Credentials credentialsOf(YarnClient client, ApplicationId id) throws Exception {
    Credentials credentials = new Credentials();
    credentials.addToken(new Text(), client.getAMRMToken(id));
    return credentials;
  }

  public AllocateResponse allocate() throws Exception {
    AllocateResponse response = peer.call(() -> scheduler.allocate(0.5f));
    granted.addAll(response.getAllocatedContainers());
    updated.addAll(response.getUpdatedContainers());
    updateErrors.addAll(response.getUpdateErrors());
    response
        .getCompletedContainersStatuses()
        .forEach(exit -> exits.put(exit.getContainerId(), exit));
    return response;
  }

  public Container obtain() {
    return obtain(new ContainerRequest(Applications.small(), null, null, Priority.newInstance(1)));
  }

  public Container obtain(ContainerRequest request) {
    scheduler.addContainerRequest(request);
    await().until(() -> allocate() != null && !granted.isEmpty());
    scheduler.removeContainerRequest(request);
    return granted.remove();
  }

  public Container run(String command) throws Exception {
    Container container = obtain();
    nodes.startContainer(container, Applications.launch(command));
    return container;
  }

  public void askToResize(Container container, ContainerUpdateType type, Resource size) {
    scheduler.requestContainerUpdate(
        container,
        UpdateContainerRequest.newInstance(
            container.getVersion(), container.getId(), type, size, null));
  }

  public UpdatedContainer nextUpdate() {
    await().until(() -> allocate() != null && !updated.isEmpty());
    return updated.remove();
  }

  public ContainerStatus exitOf(Container container) {
    await().until(() -> allocate() != null && exits.containsKey(container.getId()));
    return exits.get(container.getId());
  }
}
