package io.weft.bridge.records;

import com.google.common.base.Enums;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.reports.ApplicationView;
import io.weft.common.reports.WebLinks;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Resources;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationState;
import io.weft.proto.FinalStatus;
import io.weft.proto.MasterEndpoint;
import io.weft.proto.NodeAddress;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptReport;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationResourceUsageReport;
import org.apache.hadoop.yarn.api.records.ApplicationTimeout;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.util.Records;

/** Reports of applications, their attempts and their containers. */
public record YarnApplications(WebLinks links) {
  private static final int NO_PORT = -1;

  public ApplicationReport toYarn(io.weft.proto.ApplicationReport application) {
    ApplicationView view = new ApplicationView(application);
    ApplicationReport report = Records.newRecord(ApplicationReport.class);
    report.setApplicationId(YarnIds.toYarn(application.getId()));
    report.setName(application.getName());
    report.setApplicationType(application.getType());
    report.setApplicationTags(new HashSet<>(application.getTagsList()));
    report.setUser(application.getUser());
    report.setQueue(application.getQueue());
    report.setPriority(Priority.newInstance(application.getPriority()));
    report.setUnmanagedApp(application.getUnmanaged());
    report.setAppNodeLabelExpression(
        application.getWorkerLabel().isEmpty() ? "<Not set>" : application.getWorkerLabel());
    report.setAmNodeLabelExpression(YarnNames.label(application.getLabel()));

    report.setYarnApplicationState(toYarn(application.getState()));
    report.setFinalApplicationStatus(toYarn(application.getFinalStatus()));
    report.setProgress(view.progress());
    report.setDiagnostics(application.getDiagnostics());
    report.setSubmitTime(application.getSubmittedAtMs());
    report.setStartTime(application.getSubmittedAtMs());
    report.setLaunchTime(application.getLaunchedAtMs());
    report.setFinishTime(application.getFinishedAtMs());
    report.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, toYarn(view.lifetime())));
    report.setApplicationResourceUsageReport(usage(application));

    report.setHost(YarnNames.orNotAvailable(application.getMaster().getHost()));
    report.setRpcPort(port(application.getMaster()));
    report.setOriginalTrackingUrl(YarnNames.orNotAvailable(application.getTrackingUrl()));
    report.setTrackingUrl(proxied(application.getId(), application.getTrackingUrl()));
    if (application.hasAttempt()) {
      report.setCurrentApplicationAttemptId(YarnIds.toYarn(application.getAttempt()));
    }
    if (application.hasUnmanagedToken()) {
      report.setAMRMToken(
          HadoopTokens.asRecord(HadoopTokens.forMaster(application.getUnmanagedToken())));
    }
    return report;
  }

  public ApplicationAttemptReport toYarn(io.weft.proto.ApplicationAttemptReport attempt) {
    return ApplicationAttemptReport.newInstance(
        YarnIds.toYarn(attempt.getId()),
        YarnNames.orNotAvailable(attempt.getMaster().getHost()),
        port(attempt.getMaster()),
        proxied(attempt.getId().getApplication(), attempt.getTrackingUrl()),
        YarnNames.orNotAvailable(attempt.getTrackingUrl()),
        attempt.getDiagnostics(),
        // Each of weft's states has a namesake.
        YarnApplicationAttemptState.valueOf(attempt.getState().name()),
        attempt.hasMasterContainer() ? YarnIds.toYarn(attempt.getMasterContainer()) : null,
        attempt.getStartedAtMs(),
        attempt.getFinishedAtMs());
  }

  public ContainerReport toYarn(
      io.weft.proto.ContainerReport container, NodeAddress node, String user) {
    String logs = "/node/containerlogs/%s/%s".formatted(ContainerId.from(container.getId()), user);
    return ContainerReport.newInstance(
        YarnIds.toYarn(container.getId()),
        YarnResources.toYarn(container.getResources()),
        YarnNodes.id(node),
        Priority.newInstance(container.getPriority()),
        container.getGrantedAtMs(),
        container.getEndedAtMs(),
        container.getExit().getDiagnostics(),
        YarnNames.orNotAvailable(links.to(logs)),
        YarnNames.exitStatus(container.getExit()),
        ContainerState.valueOf(YarnNames.of(container.getState())),
        YarnNames.orNotAvailable(links.node(container.getNodeHttpAddress())));
  }

  public static YarnApplicationState toYarn(ApplicationState state) {
    return Enums.getIfPresent(YarnApplicationState.class, state.name())
        .or(YarnApplicationState.NEW);
  }

  public static FinalStatus fromYarn(FinalApplicationStatus status) {
    return Objects.requireNonNull(YarnNames.FINAL_STATUSES.get(status.name()));
  }

  private static FinalApplicationStatus toYarn(FinalStatus status) {
    return Enums.getIfPresent(FinalApplicationStatus.class, YarnNames.of(status))
        .or(FinalApplicationStatus.UNDEFINED);
  }

  private static ApplicationResourceUsageReport usage(io.weft.proto.ApplicationReport application) {
    Resources used = Resources.from(application.getAllocated());
    Resources reserved = Resources.from(application.getBacklog().getReserved());
    return ApplicationResourceUsageReport.newInstance(
        application.getRunningContainers(),
        application.getBacklog().getReservedContainers(),
        YarnResources.toYarn(used.toProto()),
        YarnResources.toYarn(reserved.toProto()),
        YarnResources.toYarn(used.plus(reserved).toProto()),
        Map.of(
            Resources.MEMORY, application.getMemoryMbSeconds(),
            Resources.VCORES, application.getVcoreSeconds()),
        0,
        0,
        Map.of(
            Resources.MEMORY,
            application.getPreemptions().getMemoryMbSeconds(),
            Resources.VCORES,
            application.getPreemptions().getVcoreSeconds()));
  }

  private static ApplicationTimeout toYarn(ApplicationView.Timeout lifetime) {
    return ApplicationTimeout.newInstance(
        ApplicationTimeoutType.LIFETIME, lifetime.expiryTime(), lifetime.remainingTimeInSeconds());
  }

  private String proxied(ApplicationIdProto id, String own) {
    return links.webUrl().isEmpty()
        ? YarnNames.orNotAvailable(own)
        : links.tracking(ApplicationId.from(id));
  }

  private static int port(MasterEndpoint master) {
    return master.getPort() == 0 ? NO_PORT : master.getPort();
  }
}
