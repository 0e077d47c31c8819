package io.weft.bridge.nm;

import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.ipc.CallTable;
import io.weft.bridge.records.HadoopTokens;
import io.weft.bridge.records.YarnExits;
import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnLaunches;
import io.weft.bridge.records.YarnResources;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.RpcErrors;
import io.weft.nm.auxiliary.AuxiliaryServices;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.nm.services.ContainerService;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeAddress;
import io.weft.proto.SignedProto;
import io.weft.proto.StopContainerRequest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceRequest;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersResponse;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.Token;

/** Starts, stops and describes containers for YARN's ApplicationMasters. */
final class ContainerProtocol {
  private final CallContext callContext;
  private final ContainerService containers;
  private final AuxiliaryServices services;
  private final Supplier<NodeAddress> node;

  private ContainerProtocol(CallContext callContext, NodeFrontEndContext daemon) {
    this.callContext = callContext;
    this.containers = daemon.containers();
    this.services = daemon.services();
    this.node = daemon.address()::join;
  }

  static ContainerManagementProtocol of(CallContext callContext, NodeFrontEndContext daemon) {
    ContainerProtocol calls = new ContainerProtocol(callContext, daemon);
    return new CallTable(callContext)
        .answer(StartContainersRequest.class, calls::startAll)
        .answer(StopContainersRequest.class, calls::stopAll)
        .answer(GetContainerStatusesRequest.class, calls::statuses)
        .answer(ContainerUpdateRequest.class, calls::updateAll)
        .answer(IncreaseContainersResourceRequest.class, calls::increaseAll)
        .refuse("Signalling a container at its node", "signalToContainer")
        .refuse("Adding files to a running container", "localize", "getLocalizationStatuses")
        .refuse("Restarting a container on its node", "restartContainer")
        .refuse(
            "Upgrading a container in place",
            "reInitializeContainer",
            "rollbackLastReInitialization",
            "commitLastReInitialization")
        .implement(ContainerManagementProtocol.class);
  }

  private StartContainersResponse startAll(Caller caller, StartContainersRequest request) {
    Batch<ContainerId> batch = new Batch<>();
    for (StartContainerRequest launch : request.getStartContainerRequests()) {
      SignedProto grant = HadoopTokens.grantIn(launch.getContainerToken());
      ContainerId id = YarnIds.toYarn(claimsOf(grant).getContainer());
      batch.attempt(id, () -> start(caller, id, grant, launch));
    }
    Map<String, ByteBuffer> metadata = new HashMap<>();
    services
        .running()
        .forEach(
            (name, answer) ->
                metadata.put(name, ByteBuffer.wrap(answer.getMetadata().toByteArray())));
    return StartContainersResponse.newInstance(metadata, batch.done, batch.failed);
  }

  private StopContainersResponse stopAll(Caller caller, StopContainersRequest request) {
    Batch<ContainerId> batch = new Batch<>();
    request.getContainerIds().forEach(id -> batch.attempt(id, () -> stop(caller, id)));
    return StopContainersResponse.newInstance(batch.done, batch.failed);
  }

  private GetContainerStatusesResponse statuses(
      Caller caller, GetContainerStatusesRequest request) {
    Batch<ContainerStatus> batch = new Batch<>();
    request.getContainerIds().forEach(id -> batch.attempt(id, () -> status(caller, id)));
    return GetContainerStatusesResponse.newInstance(batch.done, batch.failed);
  }

  private ContainerId start(
      Caller caller, ContainerId id, SignedProto grant, StartContainerRequest launch) {
    containers.startContainer(caller, grant, () -> specOf(launch)).join();
    return id;
  }

  private LaunchSpec specOf(StartContainerRequest launch) {
    LaunchSpec spec = YarnLaunches.fromYarn(launch.getContainerLaunchContext());
    // The answer has their metadata, so they must be running by then.
    services.require(spec.getServiceDataMap().keySet());
    return spec.toBuilder().putAllEnvironment(YarnConvention.portsOf(node.get())).build();
  }

  private ContainerUpdateResponse updateAll(Caller caller, ContainerUpdateRequest request) {
    Batch<ContainerId> batch = confirmSizes(caller, request.getContainersToUpdate());
    return ContainerUpdateResponse.newInstance(batch.done, batch.failed);
  }

  private IncreaseContainersResourceResponse increaseAll(
      Caller caller, IncreaseContainersResourceRequest request) {
    Batch<ContainerId> batch = confirmSizes(caller, request.getContainersToIncrease());
    return IncreaseContainersResourceResponse.newInstance(batch.done, batch.failed);
  }

  /** An ApplicationMaster hears of a new size only once it is in force here, so nothing changes. */
  private Batch<ContainerId> confirmSizes(Caller caller, List<Token> tokens) {
    Batch<ContainerId> batch = new Batch<>();
    for (Token token : tokens) {
      GrantIdentifier grant = claimsOf(HadoopTokens.grantIn(token));
      ContainerId id = YarnIds.toYarn(grant.getContainer());
      batch.attempt(
          id, () -> confirm(status(caller, id), YarnResources.toYarn(grant.getResources())));
    }
    return batch;
  }

  private static ContainerId confirm(ContainerStatus status, Resource size) {
    if (status.getState() != ContainerState.RUNNING || !status.getCapability().equals(size)) {
      throw new WeftException(
          ErrorCode.INVALID_GRANT,
          status.getContainerId() + " has ended, or has been resized since that token was issued.");
    }
    return status.getContainerId();
  }

  private ContainerId stop(Caller caller, ContainerId id) {
    StopContainerRequest request =
        StopContainerRequest.newBuilder().setContainer(YarnIds.fromYarn(id)).build();
    containers.stopContainer(caller, request).join();
    return id;
  }

  private ContainerStatus status(Caller caller, ContainerId id) {
    var known =
        containers
            .getContainer(caller, io.weft.common.ids.ContainerId.from(YarnIds.fromYarn(id)))
            .join();
    ContainerStatus status =
        known.hasExit()
            ? YarnExits.toYarn(known.getExit(), known.getResources())
            : ContainerStatus.newInstance(
                id, ContainerState.RUNNING, "", ContainerExitStatus.INVALID);
    status.setCapability(YarnResources.toYarn(known.getResources()));
    status.setHost(node.get().getId().getHost());
    return status;
  }

  /** For the reply only. The node verifies the grant. */
  private static GrantIdentifier claimsOf(SignedProto grant) {
    try {
      return GrantIdentifier.parseFrom(grant.getIdentifier());
    } catch (InvalidProtocolBufferException e) {
      throw new WeftException(ErrorCode.INVALID_GRANT, "The container token cannot be read.", e);
    }
  }

  /** The containers of one call, each of which succeeds or fails by itself. */
  private final class Batch<T> {
    private final List<T> done = new ArrayList<>();
    private final Map<ContainerId, SerializedException> failed = new HashMap<>();

    void attempt(ContainerId id, Supplier<T> work) {
      try {
        done.add(work.get());
      } catch (RuntimeException failure) {
        // Clients retry only whole calls, and repeating what has succeeded changes nothing.
        if (RpcErrors.fromWire(failure).isRetryable()) {
          throw failure;
        }
        failed.put(id, SerializedException.newInstance(callContext.refusal(failure)));
      }
    }
  }
}
