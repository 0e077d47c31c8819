package io.weft.bridge.rm;

import static io.weft.rm.service.Operations.CANCEL_DELEGATION_TOKEN;
import static io.weft.rm.service.Operations.ISSUE_DELEGATION_TOKEN;
import static io.weft.rm.service.Operations.RENEW_DELEGATION_TOKEN;

import com.google.common.base.Strings;
import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.records.HadoopTokens;
import io.weft.bridge.records.YarnIds;
import io.weft.common.authority.Caller;
import io.weft.common.delegation.YarnDelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import io.weft.proto.IssueDelegationTokenRequest;
import io.weft.proto.SignedProto;
import io.weft.rm.service.ResourceManagerService;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.yarn.api.protocolrecords.CancelDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.CancelDelegationTokenResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RenewDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RenewDelegationTokenResponse;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.jspecify.annotations.Nullable;

/** Answers YARN's clients' calls about the ResourceManager's delegation tokens. */
record DelegationTokenCalls(CallContext callContext, ResourceManagerService service) {
  /**
   * Hadoop's client sends no name along with a token. So a gateway that calls for another user with
   * its own token from {@code weft env} looks like the gateway itself.
   */
  static boolean isGatewayForNobody(Caller caller, ResourceManagerService service) {
    return caller.onBehalfOf().isEmpty()
        && !caller.token().hasDelegation()
        && service.isGateway(caller.token().getSubject());
  }

  /** As on YARN, the client fills in the token's service. */
  GetDelegationTokenResponse issue(Caller caller, GetDelegationTokenRequest request) {
    if (isGatewayForNobody(caller, service)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          ("%1$s is a gateway, and its token does not say for whom it asks, so the delegation token"
                  + " would be %1$s's. Run eval \"$(HADOOP_PROXY_USER=NAME weft env)\" first.")
              .formatted(caller.token().getSubject()));
    }
    IssueDelegationTokenRequest wanted =
        IssueDelegationTokenRequest.newBuilder()
            .setRenewer(
                YarnDelegationTokens.renewerNamed(Strings.nullToEmpty(request.getRenewer())))
            .setNotAfterMs(callContext.tokenExpiresAtMs())
            .build();
    Token token = new Token(service.call(ISSUE_DELEGATION_TOKEN, caller, wanted).join());
    return GetDelegationTokenResponse.newInstance(
        HadoopTokens.asRecord(YarnDelegationTokens.toHadoop(token, new Text())));
  }

  RenewDelegationTokenResponse renew(Caller caller, RenewDelegationTokenRequest request) {
    SignedProto token = fromYarn(request.getDelegationToken());
    return RenewDelegationTokenResponse.newInstance(
        service.call(RENEW_DELEGATION_TOKEN, caller, token).join().getExpiresAtMs());
  }

  CancelDelegationTokenResponse cancel(Caller caller, CancelDelegationTokenRequest request) {
    service.call(CANCEL_DELEGATION_TOKEN, caller, fromYarn(request.getDelegationToken())).join();
    return CancelDelegationTokenResponse.newInstance();
  }

  private static SignedProto fromYarn(org.apache.hadoop.yarn.api.records.@Nullable Token token) {
    return YarnDelegationTokens.require(
            ConverterUtils.convertFromYarn(YarnIds.required(token, "a token"), new Text()))
        .signed();
  }
}
