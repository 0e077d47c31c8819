package io.weft.bridge.rm;

import static io.weft.rm.service.Operations.ALLOCATE;

import com.google.common.base.Strings;
import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.records.HadoopTokens;
import io.weft.bridge.records.YarnExceptions;
import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnNodes;
import io.weft.bridge.records.YarnResources;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.Grant;
import io.weft.proto.RefusedAsk;
import io.weft.proto.Renewal;
import io.weft.rm.service.ResourceManagerService;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.StrictPreemptionContract;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;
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
  private final AllocationReports allocationReports;
  private final AskTable asks = new AskTable();

  /** Grants on nodes that this master could not talk to, which are to be given back. */
  private final List<Grant> declined = new ArrayList<>();

  private final Set<ContainerIdProto> hiddenExits = new HashSet<>();
  private long sequence;
  private long acknowledged;
  private int refusalsTold;
  private int responseId;
  private @Nullable AllocateResponse lastResponse;

  /** YARN's reply to a registration has no place for one, so it goes with the first allocation. */
  private Renewal renewal;

  AllocateSession(
      CallContext callContext,
      ResourceManagerService service,
      AllocationReports allocationReports,
      Renewal renewal) {
    this.callContext = callContext;
    this.service = service;
    this.allocationReports = allocationReports;
    this.renewal = renewal;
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
    return lastResponse;
  }

  private io.weft.proto.AllocateRequest fromYarn(AllocateRequest request) {
    var translated =
        io.weft.proto.AllocateRequest.newBuilder()
            .setSequence(++sequence)
            .setAcknowledged(acknowledged)
            .addAllAsks(asks.unsent())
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
          .addBlacklistAdditions(NodeId.from(grant.getNode().getId()).toString());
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
    response.setContainersFromPreviousAttempts(allocationReports.adopt(news.getFoundList()));
    response.setCompletedContainersStatuses(
        news.getExitsList().stream()
            .filter(exit -> !hiddenExits.remove(exit.getContainer()))
            .map(allocationReports::remove)
            .toList());
    response.setUpdatedNodes(
        news.getNodeUpdatesList().stream().map(allocationReports::describe).toList());
    response.setAvailableResources(YarnResources.toYarn(news.getOutlook().getHeadroom()));
    response.setNumClusterNodes(news.getOutlook().getActiveNodes());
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
          .forEach(each -> allocationReports.renew(each.getNode(), each.getToken()));
    }
    response.setNMTokens(allocationReports.takeNodeTokens());
    return response;
  }

  private List<Container> accept(List<Grant> grants) {
    List<Container> accepted = new ArrayList<>();
    for (Grant grant : grants) {
      if (YarnNodes.isBridged(grant.getNode())) {
        asks.granted(grant);
        accepted.add(allocationReports.add(grant));
      } else {
        LOG.warn(
            "Node {} can run no containers for YARN's applications. Set weft.bridge.enabled there.",
            NodeId.from(grant.getNode().getId()));
        asks.declined(grant);
        declined.add(grant);
        hiddenExits.add(grant.getContainer());
      }
    }
    return accepted;
  }

  private static PreemptionMessage preemption(List<ContainerIdProto> warned) {
    Set<PreemptionContainer> containers =
        warned.stream()
            .map(id -> PreemptionContainer.newInstance(YarnIds.toYarn(id)))
            .collect(Collectors.toSet());
    return PreemptionMessage.newInstance(StrictPreemptionContract.newInstance(containers), null);
  }

  private static void requireSupported(AllocateRequest request) {
    if (!request.getUpdateRequests().isEmpty()) {
      throw YarnExceptions.unsupported("Resizing a container");
    }
    if (!request.getSchedulingRequests().isEmpty()) {
      throw YarnExceptions.unsupported("A SchedulingRequest");
    }
  }

  private static int next(int responseId) {
    return (responseId + 1) & Integer.MAX_VALUE;
  }
}
