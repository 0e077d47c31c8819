package io.weft.bridge.rm;

import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.ipc.CallTable;
import io.weft.bridge.records.YarnApplications;
import io.weft.common.reports.WebLinks;
import io.weft.rm.service.ResourceManagerService;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;

/** The calls of YARN's clients. */
final class ClientProtocol {
  private ClientProtocol() {}

  static ApplicationClientProtocol of(
      CallContext context, ResourceManagerService service, Supplier<String> webUrl) {
    var changes = new ApplicationChanges(service);
    var reports =
        new ApplicationQueries(service, () -> new YarnApplications(new WebLinks(webUrl.get())));
    var cluster = new ClusterQueries(service, reports);
    return new CallTable(context)
        .answer(GetNewApplicationRequest.class, (caller, unused) -> changes.create(caller))
        .answer(SubmitApplicationRequest.class, changes::submit)
        .answer(KillApplicationRequest.class, changes::kill)
        .answer(FailApplicationAttemptRequest.class, changes::failAttempt)
        .answer(MoveApplicationAcrossQueuesRequest.class, changes::move)
        .answer(UpdateApplicationPriorityRequest.class, changes::setPriority)
        .answer(UpdateApplicationTimeoutsRequest.class, changes::setExpiry)
        .answer(SignalContainerRequest.class, changes::signal)
        .answer(GetApplicationReportRequest.class, reports::application)
        .answer(GetApplicationsRequest.class, reports::applications)
        .answer(GetApplicationAttemptReportRequest.class, reports::attempt)
        .answer(GetApplicationAttemptsRequest.class, reports::attempts)
        .answer(GetContainerReportRequest.class, reports::container)
        .answer(GetContainersRequest.class, reports::containers)
        .answer(GetClusterMetricsRequest.class, (caller, unused) -> cluster.metrics(caller))
        .answer(GetClusterNodesRequest.class, cluster::nodes)
        .answer(GetQueueInfoRequest.class, cluster::queue)
        .answer(GetQueueUserAclsInfoRequest.class, (caller, unused) -> cluster.rights(caller))
        .answer(GetAllResourceTypeInfoRequest.class, (caller, unused) -> cluster.resourceTypes())
        .refuse(
            "A reservation",
            "getNewReservation",
            "submitReservation",
            "updateReservation",
            "deleteReservation",
            "listReservations")
        .refuse(
            "Listing labels apart from nodes",
            "getNodeToLabels",
            "getLabelsToNodes",
            "getClusterNodeLabels")
        .refuse("A resource profile", "getResourceProfiles", "getResourceProfile")
        .refuse(
            "A node attribute",
            "getAttributesToNodes",
            "getClusterNodeAttributes",
            "getNodesToAttributes")
        .refuse("Getting a token other than from weft env", "getDelegationToken")
        .refuse("Renewing a delegation token", "renewDelegationToken")
        .refuse("Cancelling a delegation token", "cancelDelegationToken")
        .implement(ApplicationClientProtocol.class);
  }
}
