package io.weft.rm.web.proxy;

import io.grpc.StatusRuntimeException;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.ApplicationReport;
import io.weft.proto.DescribePortRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.LogLocations;
import io.weft.proto.PortDescription;
import io.weft.proto.PortServiceGrpc;
import io.weft.rm.web.http.WebRequest;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Settles whether what listens at an address is an application's own UI. An application can name
 * any port, and a server takes the proxy's requests as the ResourceManager's, so the node is asked
 * whose account listens.
 */
record UiOwnership(Trust trust) {
  private static final long TIMEOUT_SECONDS = 5;

  void requireOwn(WebRequest call, ApplicationReport report, ProxyTarget target) {
    int port = target.address().port();
    settle(
        report,
        target,
        call.ask((pages, caller) -> pages.tracked(caller, port)),
        describe(call, report, port));
  }

  /** Throws unless the application's claim stands against those of the others. */
  static void settle(
      ApplicationReport report,
      ProxyTarget target,
      List<ApplicationReport> claimants,
      PortDescription port) {
    if (!port.getHeldByUser() && !port.getHeldBySharedAccount()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "The application gives %s as its UI, but %s does not listen there, or another account does too."
              .formatted(target.address(), report.getUser()));
    }
    List<ApplicationReport> others =
        claimants.stream().filter(other -> !other.getId().equals(report.getId())).toList();
    for (ApplicationReport other : others) {
      // Tested first, so that no name that a stranger chose is looked up on the owner's time.
      boolean refuted = port.getHeldByUser() && !other.getUser().equals(report.getUser());
      if (!refuted && ProxyTarget.of(other).filter(target::collidesWith).isPresent()) {
        throw new WeftException(
            ErrorCode.ACCESS_DENIED,
            "%s, of %s, also gives %s as its UI, and what listens there is not known to be this application's."
                .formatted(ApplicationId.from(other.getId()), other.getUser(), target.address()));
      }
    }
  }

  private PortDescription describe(WebRequest call, ApplicationReport report, int port) {
    NodeId node = NodeId.from(report.getMasterNode());
    LogLocations.Location location =
        call.ask(
            (pages, caller) -> pages.locatePorts(caller, ApplicationId.from(report.getId()), node));
    Token token = new Token(location.getToken());
    try (RpcChannel channel = RpcChannel.toNode(node, token, trust)) {
      return PortServiceGrpc.newBlockingStub(channel.as(token))
          .withDeadlineAfter(TIMEOUT_SECONDS, TimeUnit.SECONDS)
          .describePort(DescribePortRequest.newBuilder().setPort(port).build());
    } catch (StatusRuntimeException e) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE,
          "The node %s cannot say who listens on port %d. %s"
              .formatted(node, port, RpcErrors.fromWire(e).getMessage()),
          e);
    }
  }
}
