package io.weft.sdk.client;

import io.grpc.Channel;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.MasterEndpoint;
import java.util.List;

/**
 * A connection to the ApplicationMaster of one attempt. When calls on it fail, the application's
 * next report says whether there is another attempt to turn to.
 */
public final class MasterChannel implements AutoCloseable {
  private final AttemptId attempt;
  private final RpcChannel channel;
  private volatile Token token;

  private MasterChannel(AttemptId attempt, RpcChannel channel, Token token) {
    this.attempt = attempt;
    this.channel = channel;
    this.token = token;
  }

  /** Needs a report for which {@link Reports#hasReachableMaster} holds. */
  public static MasterChannel to(ApplicationReport report) {
    if (!Reports.hasReachableMaster(report)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          ApplicationId.from(report.getId())
              + " has no ApplicationMaster that you may call. It must be running, and be yours or shared with you.");
    }
    MasterEndpoint master = report.getMaster();
    // A node that shares its account does not run the master as the application's user.
    List<String> accounts = List.of(report.getUser(), Long.toString(master.getUserId()));
    return new MasterChannel(
        AttemptId.from(report.getAttempt()),
        new RpcChannel(
            new Endpoint(master.getHost(), master.getPort()),
            Trust.pinned(master.getFingerprint()).withAccounts(accounts)),
        new Token(report.getMasterToken()));
  }

  public AttemptId attempt() {
    return attempt;
  }

  /** For making stubs of the framework's own service. */
  public Channel channel() {
    channel.connect();
    return channel.as(token);
  }

  /** A token lasts an hour at most, and a report of the same attempt has the current one. */
  boolean takeNewerToken(ApplicationReport report) {
    boolean newer = report.hasMasterToken() && !report.getMasterToken().equals(token.signed());
    if (newer) {
      token = new Token(report.getMasterToken());
    }
    return newer;
  }

  @Override
  public void close() {
    channel.close();
  }
}
