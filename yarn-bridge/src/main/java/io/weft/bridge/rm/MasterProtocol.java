package io.weft.bridge.rm;

import static com.google.common.base.Strings.nullToEmpty;
import static io.weft.rm.service.Operations.FINISH_MASTER;
import static io.weft.rm.service.Operations.REGISTER_MASTER;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.ipc.CallTable;
import io.weft.bridge.records.YarnApplications;
import io.weft.bridge.records.YarnExceptions;
import io.weft.bridge.records.YarnIds;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.MasterEndpoint;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.rm.service.ResourceManagerService;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Answers YARN's ApplicationMasters. */
final class MasterProtocol {
  /** To forget a session is harmless: its master registers again, as after a failover. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(10);

  private final CallContext callContext;
  private final ResourceManagerService service;

  /** By the principal, which for an ApplicationMaster is its attempt. */
  private final Cache<String, AllocateSession> sessions =
      CacheBuilder.newBuilder().expireAfterAccess(LONGEST_SILENCE).build();

  private MasterProtocol(CallContext callContext, ResourceManagerService service) {
    this.callContext = callContext;
    this.service = service;
  }

  static ApplicationMasterProtocol of(CallContext callContext, ResourceManagerService service) {
    MasterProtocol masters = new MasterProtocol(callContext, service);
    return new CallTable(callContext)
        .answer(RegisterApplicationMasterRequest.class, masters::register)
        .answer(AllocateRequest.class, masters::allocate)
        .answer(FinishApplicationMasterRequest.class, masters::finish)
        .implement(ApplicationMasterProtocol.class);
  }

  private AllocateResponse allocate(Caller caller, AllocateRequest request) throws YarnException {
    AllocateSession session = sessions.getIfPresent(caller.principal());
    if (session == null) {
      throw new WeftException(
          ErrorCode.MASTER_NOT_REGISTERED,
          caller.principal() + " has not registered with this ResourceManager.");
    }
    try {
      return session.allocate(caller, request);
    } catch (CompletionException failure) {
      if (RpcErrors.fromWire(failure).code() == ErrorCode.ATTEMPT_NOT_FOUND) {
        sessions.invalidate(caller.principal());
      }
      throw failure;
    }
  }

  private FinishApplicationMasterResponse finish(
      Caller caller, FinishApplicationMasterRequest request) {
    var status = YarnIds.required(request.getFinalApplicationStatus(), "a final status");
    FinishMasterRequest result =
        FinishMasterRequest.newBuilder()
            .setStatus(YarnApplications.fromYarn(status))
            .setDiagnostics(nullToEmpty(request.getDiagnostics()))
            .setTrackingUrl(nullToEmpty(request.getTrackingUrl()))
            .build();
    service.call(FINISH_MASTER, caller, result).join();
    return FinishApplicationMasterResponse.newInstance(true);
  }

  private RegisterApplicationMasterResponse register(
      Caller caller, RegisterApplicationMasterRequest request) {
    if (!request.getPlacementConstraints().isEmpty()) {
      throw YarnExceptions.unsupported("A placement constraint");
    }
    RegisterMasterRequest registration =
        RegisterMasterRequest.newBuilder()
            .setEndpoint(
                MasterEndpoint.newBuilder()
                    .setHost(nullToEmpty(request.getHost()))
                    .setPort(Math.max(0, request.getRpcPort())))
            .setTrackingUrl(nullToEmpty(request.getTrackingUrl()))
            .build();
    RegisterMasterResponse registered = service.call(REGISTER_MASTER, caller, registration).join();

    AllocateSession session =
        new AllocateSession(callContext, service, registered.getWorkerLabel());
    RegisterApplicationMasterResponse response = session.begin(registered);
    sessions.put(caller.principal(), session);
    return response;
  }
}
