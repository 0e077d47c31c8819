package io.weft.bridge.rm;

import static io.weft.rm.service.Operations.ALLOCATE;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.weft.bridge.BridgeKeys;
import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.records.HadoopTokens;
import io.weft.bridge.records.YarnExceptions;
import io.weft.bridge.records.YarnExits;
import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnNodes;
import io.weft.bridge.records.YarnResources;
import io.weft.common.authority.Caller;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.Grant;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeIdProto;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.Renewal;
import io.weft.proto.ResourcesProto;
import io.weft.proto.SignedProto;
import io.weft.rm.service.ResourceManagerService;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.StrictPreemptionContract;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The allocate calls of one registered ApplicationMaster. News is acknowledged only by the call
 * after the one that delivered it, so none is lost with a reply.
 */
final class AllocateSession {
  private static final Logger LOG = LoggerFactory.getLogger(AllocateSession.class);

  private final CallContext callContext;
  private final ResourceManagerService service;
  private final AskTable asks;
  private final ResizeTable resizes = new ResizeTable();

  /** Grants on nodes that this master could not talk to, which are to be given back. */
  private final List<Grant> declined = new ArrayList<>();

  private final Set<ContainerIdProto> hiddenExits = new HashSet<>();
  // What the grants said, since YARN repeats that in later news and weft does not.
  private final Map<NodeId, NodeAddress> nodes = new HashMap<>();
  private final Map<ContainerId, ResourcesProto> sizes = new HashMap<>();
  private final Map<NodeId, SignedProto> unsentTokens = new HashMap<>();

  private long sequence;
  private long acknowledged;
  private int refusalsTold;
  private int responseId;
  private @Nullable AllocateResponse lastResponse;

  /** YARN's reply to a registration has no place for one, so it goes with the first allocation. */
  private Renewal renewal = Renewal.getDefaultInstance();

  AllocateSession(CallContext callContext, ResourceManagerService service, String workerLabel) {
    this.asks = new AskTable(workerLabel);
    this.callContext = callContext;
    this.service = service;
  }

  /** Returns YARN's form of the reply to the registration. */
  synchronized RegisterApplicationMasterResponse begin(RegisterMasterResponse registered) {
    renewal = registered.getRenewal();
    var response = Records.newRecord(RegisterApplicationMasterResponse.class);
    response.setQueue(registered.getQueue());
    if (!registered.getClientKey().isEmpty()) {
      response.setClientToAMTokenMasterKey(
          ByteBuffer.wrap(registered.getClientKey().toByteArray()));
    }
    response.setApplicationACLs(
        Maps.filterValues(
            Map.of(
                ApplicationAccessType.VIEW_APP, registered.getViewAcl(),
                ApplicationAccessType.MODIFY_APP, registered.getModifyAcl()),
            acl -> !acl.isEmpty()));
    response.setMaximumResourceCapability(YarnResources.toYarn(registered.getMaximumAllocation()));
    response.setSchedulerResourceTypes(EnumSet.allOf(SchedulerResourceTypes.class));
    response.setResourceTypes(ResourceUtils.getResourcesTypeInfo());
    response.setContainersFromPreviousAttempts(adopt(registered.getContainersList()));
    response.setNMTokensFromPreviousAttempts(takeNodeTokens());
    return response;
  }

  synchronized AllocateResponse allocate(Caller caller, AllocateRequest request)
      throws YarnException {
    AllocateResponse response = answer(caller, request);
    if (response.getAMRMToken() != null) {
      callContext.renewConnection(renewal.getToken());
    }
    return response;
  }

  private AllocateResponse answer(Caller caller, AllocateRequest request) throws YarnException {
    if (lastResponse != null && next(request.getResponseId()) == responseId) {
      return lastResponse;
    }
    if (request.getResponseId() != responseId) {
      throw YarnExceptions.bare(
          new InvalidApplicationMasterRequestException(
              "Invalid responseId %d: the last response had %d."
                  .formatted(request.getResponseId(), responseId)));
    }
    requireSupported(request);
    asks.update(request.getAskList());
    io.weft.proto.AllocateResponse news = service.call(ALLOCATE, caller, fromYarn(request)).join();
    asks.sent();
    declined.clear();
    tellOfRefusals(news.getRefusedList());

    acknowledged = news.getSequence();
    refusalsTold = 0;
    responseId = next(responseId);
    lastResponse = toYarn(news);
    lastResponse.setUpdateErrors(
        resizes.errors(request.getUpdateRequests(), news.getRefusedResizesList()));
    return lastResponse;
  }

  private io.weft.proto.AllocateRequest fromYarn(AllocateRequest request) {
    var translated =
        io.weft.proto.AllocateRequest.newBuilder()
            .setSequence(++sequence)
            .setAcknowledged(acknowledged)
            .addAllAsks(asks.unsent())
            .addAllResizes(resizes.fromYarn(request.getUpdateRequests()))
            .addAllReleases(request.getReleaseList().stream().map(YarnIds::fromYarn).toList())
            .setProgress(request.getProgress())
            .setTrackingUrl(Strings.nullToEmpty(request.getTrackingUrl()));
    ResourceBlacklistRequest blacklist = request.getResourceBlacklistRequest();
    if (blacklist != null) {
      translated
          .addAllBlacklistAdditions(blacklist.getBlacklistAdditions())
          .addAllBlacklistRemovals(blacklist.getBlacklistRemovals());
    }
    for (Grant grant : declined) {
      translated
          .addReleases(grant.getContainer())
          .addBlacklistAdditions(NodeId.from(grant.getNode().getId()).toString())
          .setBlacklistReason(whyDeclined(grant));
    }
    return translated.build();
  }

  /**
   * YARN fails the whole call. The news stays unacknowledged, and so comes again with the next,
   * these refusals included.
   */
  private void tellOfRefusals(List<RefusedAsk> refusals) {
    if (refusals.size() > refusalsTold) {
      List<RefusedAsk> fresh = refusals.subList(refusalsTold, refusals.size());
      fresh.forEach(asks::refused);
      refusalsTold = refusals.size();
      throw new WeftException(ErrorCode.INVALID_RESOURCE_REQUEST, fresh.get(0).getReason());
    }
  }

  private AllocateResponse toYarn(io.weft.proto.AllocateResponse news) {
    AllocateResponse response = Records.newRecord(AllocateResponse.class);
    response.setResponseId(responseId);
    response.setAllocatedContainers(accept(news.getGrantsList()));
    response.setContainersFromPreviousAttempts(adopt(news.getFoundList()));
    response.setUpdatedContainers(news.getResizedList().stream().map(this::resize).toList());
    response.setCompletedContainersStatuses(
        news.getExitsList().stream()
            .filter(exit -> !hiddenExits.remove(exit.getContainer()))
            .map(this::removeContainer)
            .toList());
    response.setUpdatedNodes(news.getNodeUpdatesList().stream().map(this::describe).toList());
    response.setAvailableResources(YarnResources.toYarn(news.getOutlook().getHeadroom()));
    response.setNumClusterNodes(news.getOutlook().getActiveNodes());
    response.setApplicationPriority(Priority.newInstance(news.getOutlook().getPriority()));
    if (news.getPreemptionWarningsCount() > 0) {
      response.setPreemptionMessage(preemption(news.getPreemptionWarningsList()));
    }
    if (news.hasRenewal()) {
      renewal = news.getRenewal();
    }
    if (renewal.hasToken() && (news.hasRenewal() || lastResponse == null)) {
      response.setAMRMToken(HadoopTokens.asRecord(HadoopTokens.forMaster(renewal.getToken())));
      renewal
          .getNodeTokensList()
          .forEach(each -> unsentTokens.put(NodeId.from(each.getNode()), each.getToken()));
    }
    response.setNMTokens(takeNodeTokens());
    return response;
  }

  private List<Container> accept(List<Grant> grants) {
    List<Container> accepted = new ArrayList<>();
    for (Grant grant : grants) {
      if (YarnNodes.isBridged(grant.getNode())) {
        asks.granted(grant);
        accepted.add(addContainer(grant));
      } else {
        LOG.warn("{}", whyDeclined(grant));
        asks.declined(grant);
        declined.add(grant);
        hiddenExits.add(grant.getContainer());
      }
    }
    return accepted;
  }

  private static String whyDeclined(Grant grant) {
    return "Node %s can run no containers for YARN's applications. Set %s there."
        .formatted(NodeId.from(grant.getNode().getId()), BridgeKeys.ENABLED.name());
  }

  private Container addContainer(Grant grant) {
    NodeAddress address = grant.getNode();
    nodes.put(NodeId.from(address.getId()), address);
    sizes.put(ContainerId.from(grant.getContainer()), grant.getResources());
    unsentTokens.put(NodeId.from(address.getId()), grant.getNodeToken());
    var node = YarnNodes.id(address);
    Container container =
        Container.newInstance(
            YarnIds.toYarn(grant.getContainer()),
            node,
            NodeEndpoints.httpAddress(address),
            YarnResources.toYarn(grant.getResources()),
            Priority.newInstance(grant.getPriority()),
            HadoopTokens.forContainer(node, grant.getSigned()));
    container.setAllocationRequestId(grant.getRequestId());
    container.setVersion(grant.getVersion());
    return container;
  }

  private UpdatedContainer resize(Grant grant) {
    ResourcesProto before =
        sizes.getOrDefault(ContainerId.from(grant.getContainer()), grant.getResources());
    return UpdatedContainer.newInstance(resizes.typeOf(grant, before), addContainer(grant));
  }

  /** Notes all of them, and returns those that earlier attempts left. */
  private List<Container> adopt(List<Grant> running) {
    running.stream().filter(grant -> !grant.getInherited()).forEach(this::addContainer);
    return running.stream().filter(Grant::getInherited).map(this::addContainer).toList();
  }

  private ContainerStatus removeContainer(ContainerExit exit) {
    resizes.forget(exit.getContainer());
    ResourcesProto size = sizes.remove(ContainerId.from(exit.getContainer()));
    return YarnExits.toYarn(
        exit, Objects.requireNonNullElse(size, ResourcesProto.getDefaultInstance()));
  }

  private NodeReport describe(NodeUpdate update) {
    return YarnNodes.toYarn(
        io.weft.proto.NodeReport.newBuilder()
            .setAddress(address(update.getNode()))
            .setState(update.getState())
            .build());
  }

  /** A token for each node that has been named since the last call. */
  private List<NMToken> takeNodeTokens() {
    List<NMToken> tokens =
        unsentTokens.entrySet().stream()
            .map(
                token ->
                    HadoopTokens.forNode(
                        YarnNodes.id(address(token.getKey().toProto())), token.getValue()))
            .toList();
    unsentTokens.clear();
    return tokens;
  }

  private NodeAddress address(NodeIdProto node) {
    return nodes.getOrDefault(NodeId.from(node), NodeAddress.newBuilder().setId(node).build());
  }

  private static PreemptionMessage preemption(List<ContainerIdProto> warned) {
    Set<PreemptionContainer> containers =
        warned.stream()
            .map(id -> PreemptionContainer.newInstance(YarnIds.toYarn(id)))
            .collect(Collectors.toSet());
    return PreemptionMessage.newInstance(StrictPreemptionContract.newInstance(containers), null);
  }

  private static void requireSupported(AllocateRequest request) {
    if (!request.getSchedulingRequests().isEmpty()) {
      throw YarnExceptions.unsupported("A SchedulingRequest");
    }
  }

  private static int next(int responseId) {
    return (responseId + 1) & Integer.MAX_VALUE;
  }
}
