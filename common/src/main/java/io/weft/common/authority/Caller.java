package io.weft.common.authority;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;

/**
 * Who makes a call, and from where.
 *
 * @param token already verified
 * @param transport such as "grpc" or "http", for the audit log
 * @param address the peer's IP address, as its connection shows it and never as a header claims
 * @param onBehalfOf whom a gateway asks to act for, or empty. The service decides whether it may.
 */
public record Caller(TokenIdentifier token, String transport, String address, String onBehalfOf) {
  /** No token can bear this name, so no ACL can list it. */
  private static final String NOBODY = "(anonymous)";

  public static Caller of(TokenIdentifier verified, String transport, String address) {
    return new Caller(verified, transport, address, "");
  }

  /** For routes that the operator has opened. It owns nothing and can change nothing. */
  public static Caller anonymous(String transport, String address) {
    return of(
        TokenIdentifier.newBuilder()
            .setRole(Role.USER)
            .setSubject(NOBODY)
            .setReadOnly(true)
            .build(),
        transport,
        address);
  }

  public Caller actingFor(String user) {
    return new Caller(token, transport, address, user);
  }

  public boolean isAnonymous() {
    return token.getSubject().equals(NOBODY);
  }

  /** Every token that a node accepts is good for one application. */
  public void requireTokenFor(ApplicationId application) {
    ApplicationId named =
        ApplicationId.from(
            token.hasAttempt() ? token.getAttempt().getApplication() : token.getApplication());
    if (!named.equals(application)) {
      throw new WeftException(ErrorCode.ACCESS_DENIED, "The token is not for " + application + ".");
    }
  }

  /** Whom limits count the call against: an attempt, a node's host, a user, or else an address. */
  public String principal() {
    if (token.hasAttempt()) {
      return AttemptId.from(token.getAttempt()).toString();
    }
    if (token.getRole() == Role.NODE) {
      return "node " + token.getSubject();
    }
    return isAnonymous() ? "address " + address : "user " + token.getSubject();
  }
}
