package io.weft.bridge.ipc;

import com.google.common.base.Throwables;
import io.weft.bridge.records.YarnExceptions;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.VerifiedPrincipal;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.Keyring;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.UserNames;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import io.weft.proto.SignedProto;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says who makes the call that a handler thread is serving, and puts a refusal in Hadoop's terms.
 * What the caller may do is for the daemon's services to decide.
 *
 * @param signIn present if clients may show Kerberos tickets. It says whom one stands for.
 * @param tryAgain makes the exception at which this protocol's clients try again
 */
public record CallContext(
    Keyring keys,
    Optional<Function<VerifiedPrincipal, TokenIdentifier>> signIn,
    boolean trustsClaimedUsers,
    Function<String, IOException> tryAgain,
    Clock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(CallContext.class);
  static final String TRANSPORT = "hadoop-rpc";

  <Q> Object answer(CallTable.Handler<Q> handler, CallTable.AfterExpiry afterExpiry, Q request)
      throws YarnException, IOException {
    try {
      Caller caller = caller();
      presentedToken().ifPresent(token -> requireInForce(token, afterExpiry, caller, request));
      return handler.reply(caller, request);
    } catch (RuntimeException failure) {
      Exception refusal = refusal(failure);
      Throwables.throwIfInstanceOf(refusal, YarnException.class);
      throw (IOException) refusal;
    }
  }

  /** For one of several items in a call, each of which succeeds or fails by itself. */
  public Exception refusal(RuntimeException failure) {
    WeftException typed = RpcErrors.fromWire(failure);
    if (typed.code() == ErrorCode.INTERNAL) {
      LOG.error("A call failed unexpectedly", failure);
    }
    return YarnExceptions.inHadoopsTerms(typed, tryAgain);
  }

  /**
   * Hadoop's clients show a renewed token only on their next connection, and a busy one never makes
   * another. So this one, over which the token is being handed out, takes it on.
   */
  public void renewConnection(SignedProto renewed) {
    presentedToken().ifPresent(token -> token.replaceWith(renewed));
  }

  /** Of the token that the caller has shown, or zero if it has shown none. */
  public long tokenFingerprint() {
    return presentedToken().map(PresentedToken::fingerprint).orElse(0L);
  }

  /** When a token from {@code weft env} that the caller has shown expires, or else zero. */
  public long tokenExpiresAtMs() {
    return presentedToken().map(PresentedToken::expiresAtMs).orElse(0L);
  }

  private void requireInForce(
      PresentedToken token, CallTable.AfterExpiry afterExpiry, Caller caller, Object request) {
    long expiresAtMs = token.expiresAtMs();
    if (expiresAtMs != 0
        && expiresAtMs <= clock.wallMs()
        && !afterExpiry.allows(caller, token.fingerprint(), request)) {
      WeftException refusal =
          new WeftException(
              ErrorCode.UNAUTHENTICATED,
              "The token expired at %s. Run eval \"$(weft env)\" for a new one."
                  .formatted(Instant.ofEpochMilli(expiresAtMs)));
      AuditLog.LOG.refusedUnknown("YarnCall", TRANSPORT, caller.address(), refusal);
      throw refusal;
    }
  }

  private Caller caller() {
    String address =
        AuthenticatingRelay.peerBehind(Server.getRemoteAddress(), Server.getRemotePort())
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.UNAVAILABLE, "The call has no connection to the bridge's port."));
    Optional<PresentedToken> token = presentedToken();
    try {
      return token.isPresent()
          ? Caller.of(token.get().verify(keys), TRANSPORT, address)
              .actingFor(token.get().onBehalfOf())
          : named(Server.getRemoteUser(), address);
    } catch (WeftException refusal) {
      AuditLog.LOG.refusedUnknown("YarnCall", TRANSPORT, address, refusal);
      throw refusal;
    }
  }

  private static Optional<PresentedToken> presentedToken() {
    return Server.getRemoteUser().getTokenIdentifiers().stream()
        .map(PresentedToken.class::cast)
        .findFirst();
  }

  /** Without a token, Hadoop's client always names the user, be that itself or another. */
  private Caller named(UserGroupInformation user, String address) {
    UserGroupInformation peer = Objects.requireNonNullElse(user.getRealUser(), user);
    TokenIdentifier identity =
        signIn
            .flatMap(tickets -> GssapiServer.principalOf(peer).map(tickets))
            .orElseGet(() -> claimed(peer));
    String name = signIn.isPresent() ? user.getShortUserName() : user.getUserName();
    return Caller.of(identity, TRANSPORT, address).actingFor(name);
  }

  private TokenIdentifier claimed(UserGroupInformation peer) {
    if (!trustsClaimedUsers) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "weft takes no user's word for who they are, and this client has no token for this"
              + " address. Run eval \"$(weft env)\" first.");
    }
    return TokenIdentifier.newBuilder()
        .setRole(Role.USER)
        .setSubject(UserNames.requirePlain(peer.getUserName()))
        .build();
  }
}
