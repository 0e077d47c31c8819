package io.weft.bridge.rm;

import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.records.YarnApplications;
import io.weft.common.reports.WebLinks;
import io.weft.rm.service.ResourceManagerService;
import java.io.IOException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsResponse;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Answers YARN's clients. */
final class ClientProtocol extends UnsupportedClientCalls {
  private final CallContext callContext;
  private final ApplicationChanges applications;
  private final ApplicationQueries reports;
  private final ClusterQueries cluster;

  ClientProtocol(
      CallContext callContext,
      ResourceManagerService service,
      Predicate<String> isGateway,
      Supplier<String> webUrl) {
    this.callContext = callContext;
    this.applications = new ApplicationChanges(service, isGateway);
    this.reports =
        new ApplicationQueries(service, () -> new YarnApplications(new WebLinks(webUrl.get())));
    this.cluster = new ClusterQueries(service, reports);
  }

  @Override
  public GetNewApplicationResponse getNewApplication(GetNewApplicationRequest request)
      throws YarnException, IOException {
    return callContext.answer(caller -> applications.create(caller));
  }

  @Override
  public SubmitApplicationResponse submitApplication(SubmitApplicationRequest request)
      throws YarnException, IOException {
    return callContext.answer(caller -> applications.submit(caller, request));
  }

  @Override
  public KillApplicationResponse forceKillApplication(KillApplicationRequest request)
      throws YarnException, IOException {
    return callContext.answer(caller -> applications.kill(caller, request));
  }

  @Override
  public FailApplicationAttemptResponse failApplicationAttempt(
      FailApplicationAttemptRequest request) throws YarnException, IOException {
    return callContext.answer(caller -> applications.failAttempt(caller, request));
  }

  @Override
  public MoveApplicationAcrossQueuesResponse moveApplicationAcrossQueues(
      MoveApplicationAcrossQueuesRequest request) throws YarnException, IOException {
    return callContext.answer(caller -> applications.move(caller, request));
  }

  @Override
  public UpdateApplicationPriorityResponse updateApplicationPriority(
      UpdateApplicationPriorityRequest request) throws YarnException, IOException {
    return callContext.answer(caller -> applications.setPriority(caller, request));
  }

  @Override
  public UpdateApplicationTimeoutsResponse updateApplicationTimeouts(
      UpdateApplicationTimeoutsRequest request) throws YarnException, IOException {
    return callContext.answer(caller -> applications.setExpiry(caller, request));
  }

  @Override
  public SignalContainerResponse signalToContainer(SignalContainerRequest request)
      throws YarnException, IOException {
    return callContext.answer(caller -> applications.signal(caller, request));
  }

  @Override
  public GetApplicationReportResponse getApplicationReport(GetApplicationReportRequest request)
      throws YarnException, IOException {
    return callContext.answer(
        caller ->
            GetApplicationReportResponse.newInstance(
                reports.application(caller, request.getApplicationId())));
  }

  @Override
  public GetApplicationsResponse getApplications(GetApplicationsRequest request)
      throws YarnException, IOException {
    return callContext.answer(
        caller -> GetApplicationsResponse.newInstance(reports.applications(caller, request)));
  }

  @Override
  public GetApplicationAttemptReportResponse getApplicationAttemptReport(
      GetApplicationAttemptReportRequest request) throws YarnException, IOException {
    return callContext.answer(
        caller ->
            GetApplicationAttemptReportResponse.newInstance(
                reports.attempt(caller, request.getApplicationAttemptId())));
  }

  @Override
  public GetApplicationAttemptsResponse getApplicationAttempts(
      GetApplicationAttemptsRequest request) throws YarnException, IOException {
    return callContext.answer(
        caller ->
            GetApplicationAttemptsResponse.newInstance(
                reports.attempts(caller, request.getApplicationId())));
  }

  @Override
  public GetContainerReportResponse getContainerReport(GetContainerReportRequest request)
      throws YarnException, IOException {
    return callContext.answer(
        caller ->
            GetContainerReportResponse.newInstance(
                reports.container(caller, request.getContainerId())));
  }

  @Override
  public GetContainersResponse getContainers(GetContainersRequest request)
      throws YarnException, IOException {
    return callContext.answer(
        caller ->
            GetContainersResponse.newInstance(
                reports.containers(caller, request.getApplicationAttemptId())));
  }

  @Override
  public GetClusterMetricsResponse getClusterMetrics(GetClusterMetricsRequest request)
      throws YarnException, IOException {
    return callContext.answer(
        caller -> GetClusterMetricsResponse.newInstance(cluster.metrics(caller)));
  }

  @Override
  public GetClusterNodesResponse getClusterNodes(GetClusterNodesRequest request)
      throws YarnException, IOException {
    return callContext.answer(
        caller ->
            GetClusterNodesResponse.newInstance(cluster.nodes(caller, request.getNodeStates())));
  }

  @Override
  public GetQueueInfoResponse getQueueInfo(GetQueueInfoRequest request)
      throws YarnException, IOException {
    return callContext.answer(
        caller -> GetQueueInfoResponse.newInstance(cluster.queue(caller, request).orElse(null)));
  }

  @Override
  public GetQueueUserAclsInfoResponse getQueueUserAcls(GetQueueUserAclsInfoRequest request)
      throws YarnException, IOException {
    return callContext.answer(
        caller -> GetQueueUserAclsInfoResponse.newInstance(cluster.rights(caller)));
  }

  @Override
  public GetAllResourceTypeInfoResponse getResourceTypeInfo(GetAllResourceTypeInfoRequest request)
      throws YarnException, IOException {
    return callContext.answer(caller -> cluster.resourceTypes());
  }
}
