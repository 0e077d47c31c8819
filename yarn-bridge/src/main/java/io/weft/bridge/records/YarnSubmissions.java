package io.weft.bridge.records;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.math.LongMath;
import io.weft.common.loop.Clock;
import io.weft.proto.Submission;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** What a client submits. */
public final class YarnSubmissions {
  private YarnSubmissions() {}

  public static Submission fromYarn(ApplicationSubmissionContext context) {
    if (context.getReservationID() != null) {
      throw YarnExceptions.unsupported("Submitting to a reservation");
    }
    Submission.Builder submission =
        Submission.newBuilder()
            .setId(YarnIds.fromYarn(context.getApplicationId()))
            .setName(nullToEmpty(context.getApplicationName()))
            .setType(nullToEmpty(context.getApplicationType()))
            .addAllTags(context.getApplicationTags())
            .setQueue(nullToEmpty(context.getQueue()))
            .setPriority(context.getPriority() == null ? 0 : context.getPriority().getPriority())
            .setMaxAttempts(Math.max(0, context.getMaxAppAttempts()))
            .setAttemptFailuresValidityMs(Math.max(0, context.getAttemptFailuresValidityInterval()))
            .setKeepContainersAcrossAttempts(context.getKeepContainersAcrossApplicationAttempts())
            .setUnmanaged(context.getUnmanagedAM())
            .setLabel(nullToEmpty(context.getNodeLabelExpression()).strip());
    long lifeSeconds =
        context.getApplicationTimeouts().getOrDefault(ApplicationTimeoutType.LIFETIME, 0L);
    if (lifeSeconds > 0) {
      submission.setExpiresAtMs(
          LongMath.saturatedAdd(Clock.SYSTEM.wallMs(), TimeUnit.SECONDS.toMillis(lifeSeconds)));
    }
    if (context.getAMContainerSpec() != null) {
      Map<ApplicationAccessType, String> acls = context.getAMContainerSpec().getApplicationACLs();
      submission
          .setViewAcl(acls.getOrDefault(ApplicationAccessType.VIEW_APP, ""))
          .setModifyAcl(acls.getOrDefault(ApplicationAccessType.MODIFY_APP, ""));
    }
    if (!context.getUnmanagedAM()) {
      submission.setMaster(YarnLaunches.fromYarn(context.getAMContainerSpec()));
      sizeMaster(submission, context);
    }
    return submission.build();
  }

  /** A request for the container, where there is one, wins over the plain size and label. */
  private static void sizeMaster(
      Submission.Builder submission, ApplicationSubmissionContext context) {
    List<ResourceRequest> rows =
        Objects.requireNonNullElse(context.getAMContainerResourceRequests(), List.of());
    for (ResourceRequest row : rows) {
      if (ResourceRequest.isAnyLocation(row.getResourceName())) {
        if (!row.getRelaxLocality()) {
          throw YarnExceptions.unsupported("Confining an ApplicationMaster to hosts or racks");
        }
        submission.setMasterResources(YarnResources.fromYarn(row.getCapability()));
        if (row.getNodeLabelExpression() != null) {
          submission.setLabel(row.getNodeLabelExpression().strip());
        }
        return;
      }
    }
    submission.setMasterResources(YarnResources.fromYarn(context.getResource()));
  }
}
