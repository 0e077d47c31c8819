package io.weft.bridge.rm;

import static io.weft.rm.service.Operations.FAIL_ATTEMPT;
import static io.weft.rm.service.Operations.KILL_APPLICATION;
import static io.weft.rm.service.Operations.MOVE_APPLICATION;
import static io.weft.rm.service.Operations.NEW_APPLICATION;
import static io.weft.rm.service.Operations.SET_EXPIRY;
import static io.weft.rm.service.Operations.SET_PRIORITY;
import static io.weft.rm.service.Operations.SIGNAL_CONTAINER;
import static io.weft.rm.service.Operations.SUBMIT_APPLICATION;

import com.google.common.base.Strings;
import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnResources;
import io.weft.bridge.records.YarnSubmissions;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.SetExpiryRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.SignalContainerRequest.Signal;
import io.weft.rm.service.ResourceManagerService;
import java.text.ParseException;
import java.time.DateTimeException;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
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
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.Times;
import org.jspecify.annotations.Nullable;

/** What YARN's clients do to applications. Each returns once the change is stored. */
record ApplicationChanges(ResourceManagerService service) {
  /** In its master's environment, Spark names the user as whom it submits. */
  private static final String SPARK_USER = "SPARK_USER";

  GetNewApplicationResponse create(Caller caller) {
    NewApplicationResponse issued = service.call(NEW_APPLICATION, caller).join();
    return GetNewApplicationResponse.newInstance(
        YarnIds.toYarn(issued.getId()),
        YarnResources.toYarn(issued.getCluster().getMinimumAllocation()),
        YarnResources.toYarn(issued.getCluster().getMaximumAllocation()));
  }

  SubmitApplicationResponse submit(Caller caller, SubmitApplicationRequest request) {
    var context = YarnIds.required(request.getApplicationSubmissionContext(), "a submission");
    requireIntendedUser(caller, context.getAMContainerSpec());
    service.call(SUBMIT_APPLICATION, caller, YarnSubmissions.fromYarn(context)).join();
    return SubmitApplicationResponse.newInstance();
  }

  KillApplicationResponse kill(Caller caller, KillApplicationRequest request) {
    var order =
        io.weft.proto.KillApplicationRequest.newBuilder()
            .setId(YarnIds.fromYarn(request.getApplicationId()))
            .setDiagnostics(Strings.nullToEmpty(request.getDiagnostics()));
    service.call(KILL_APPLICATION, caller, order.build()).join();
    return KillApplicationResponse.newInstance(true);
  }

  FailApplicationAttemptResponse failAttempt(Caller caller, FailApplicationAttemptRequest request) {
    service.call(FAIL_ATTEMPT, caller, YarnIds.fromYarn(request.getApplicationAttemptId())).join();
    return Records.newRecord(FailApplicationAttemptResponse.class);
  }

  MoveApplicationAcrossQueuesResponse move(
      Caller caller, MoveApplicationAcrossQueuesRequest request) {
    MoveApplicationRequest.Builder move =
        MoveApplicationRequest.newBuilder()
            .setId(YarnIds.fromYarn(request.getApplicationId()))
            .setQueue(YarnIds.required(request.getTargetQueue(), "a queue"));
    service.call(MOVE_APPLICATION, caller, move.build()).join();
    return Records.newRecord(MoveApplicationAcrossQueuesResponse.class);
  }

  UpdateApplicationPriorityResponse setPriority(
      Caller caller, UpdateApplicationPriorityRequest request) {
    SetPriorityRequest.Builder change =
        SetPriorityRequest.newBuilder()
            .setId(YarnIds.fromYarn(request.getApplicationId()))
            .setPriority(
                YarnIds.required(request.getApplicationPriority(), "a priority").getPriority());
    int inForce = service.call(SET_PRIORITY, caller, change.build()).join().getPriority();
    return UpdateApplicationPriorityResponse.newInstance(Priority.newInstance(inForce));
  }

  UpdateApplicationTimeoutsResponse setExpiry(
      Caller caller, UpdateApplicationTimeoutsRequest request) {
    String wanted = request.getApplicationTimeouts().get(ApplicationTimeoutType.LIFETIME);
    SetExpiryRequest.Builder change =
        SetExpiryRequest.newBuilder()
            .setId(YarnIds.fromYarn(request.getApplicationId()))
            .setExpiresAtMs(parseTime(YarnIds.required(wanted, "a time")));
    long inForceMs = service.call(SET_EXPIRY, caller, change.build()).join().getExpiresAtMs();
    // The client compares the texts, which are in the time zone of their writer.
    String inForce = inForceMs == change.getExpiresAtMs() ? wanted : Times.formatISO8601(inForceMs);
    UpdateApplicationTimeoutsResponse response = UpdateApplicationTimeoutsResponse.newInstance();
    response.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, inForce));
    return response;
  }

  SignalContainerResponse signal(Caller caller, SignalContainerRequest request) {
    var order =
        io.weft.proto.SignalContainerRequest.newBuilder()
            .setContainer(YarnIds.fromYarn(request.getContainerId()))
            .setSignal(
                switch (YarnIds.required(request.getCommand(), "a signal")) {
                  case OUTPUT_THREAD_DUMP -> Signal.DUMP_THREADS;
                  case GRACEFUL_SHUTDOWN -> Signal.TERMINATE;
                  case FORCEFUL_SHUTDOWN -> Signal.KILL;
                });
    service.call(SIGNAL_CONTAINER, caller, order.build()).join();
    return Records.newRecord(SignalContainerResponse.class);
  }

  private static long parseTime(String text) {
    try {
      return Times.parseISO8601ToLocalTimeInMillis(text);
    } catch (ParseException | DateTimeException | ArithmeticException e) {
      throw WeftException.invalidRequest("The time must be like 2030-01-31T12:00:00.000+0000.");
    }
  }

  /**
   * Hadoop's client sends no name along with a token. So a gateway that submits for another user
   * with its own token looks like the gateway itself, and that user's code would get its rights.
   */
  private void requireIntendedUser(Caller caller, @Nullable ContainerLaunchContext master) {
    String name = caller.token().getSubject();
    boolean namesItself = master != null && name.equals(master.getEnvironment().get(SPARK_USER));
    if (caller.onBehalfOf().isEmpty() && !namesItself && service.isGateway(name)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          ("%1$s is a gateway, and this token does not say for whom it submits, so the application"
                  + " would run as %1$s. Run eval \"$(HADOOP_PROXY_USER=NAME weft env)\" first, with"
                  + " the user's name, or with %1$s for the gateway's own work.")
              .formatted(name));
    }
  }
}
