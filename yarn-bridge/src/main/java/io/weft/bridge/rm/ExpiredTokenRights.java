package io.weft.bridge.rm;

import io.weft.bridge.ipc.CallTable;
import io.weft.bridge.records.YarnIds;
import io.weft.common.authority.Caller;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ApplicationIdProto;
import io.weft.rm.service.ResourceManagerService;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;

/**
 * What a token from {@code weft env} may still do once it has expired. A driver cannot be given a
 * new one, so it may follow and end the applications that it submitted. It may start nothing, so a
 * stolen token cannot keep itself alive.
 */
record ExpiredTokenRights(ResourceManagerService service) implements CallTable.AfterExpiry {
  /** Their answers hold no token. */
  private static final Set<Class<?>> ABOUT_THE_CLUSTER =
      Set.of(
          GetApplicationsRequest.class,
          GetClusterMetricsRequest.class,
          GetClusterNodesRequest.class,
          GetQueueInfoRequest.class,
          GetQueueUserAclsInfoRequest.class,
          GetAllResourceTypeInfoRequest.class);

  @Override
  public boolean allows(Caller caller, long token, Object request) {
    Optional<ApplicationId> id = followedBy(request).map(ApplicationId::from);
    if (id.isEmpty() && ABOUT_THE_CLUSTER.stream().noneMatch(kind -> kind.isInstance(request))) {
      return false;
    }
    return service.isFollowedWith(caller, token, id).join();
  }

  private static Optional<ApplicationIdProto> followedBy(Object request) {
    if (request instanceof GetApplicationReportRequest report) {
      return Optional.of(YarnIds.fromYarn(report.getApplicationId()));
    }
    if (request instanceof KillApplicationRequest kill) {
      return Optional.of(YarnIds.fromYarn(kill.getApplicationId()));
    }
    if (request instanceof GetApplicationAttemptsRequest attempts) {
      return Optional.of(YarnIds.fromYarn(attempts.getApplicationId()));
    }
    if (request instanceof GetApplicationAttemptReportRequest attempt) {
      return Optional.of(YarnIds.fromYarn(attempt.getApplicationAttemptId()).getApplication());
    }
    if (request instanceof GetContainersRequest containers) {
      return Optional.of(YarnIds.fromYarn(containers.getApplicationAttemptId()).getApplication());
    }
    if (request instanceof GetContainerReportRequest container) {
      return Optional.of(
          YarnIds.fromYarn(container.getContainerId()).getAttempt().getApplication());
    }
    return Optional.empty();
  }
}
