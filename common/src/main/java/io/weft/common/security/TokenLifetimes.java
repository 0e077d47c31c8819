package io.weft.common.security;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;

/** How long tokens last, and what their holders are told when one no longer does. */
public final class TokenLifetimes {
  public static final Duration DEFAULT_LIFE = Duration.ofDays(365);

  public static final Duration LONGEST_LIFE = Duration.ofDays(3650);

  /** How long before a token or certificate expires its holder is warned. */
  public static final Duration NOTICE = Duration.ofDays(30);

  private TokenLifetimes() {}

  /** For a user or a node to keep. It has a serial of its own, by which it can be revoked. */
  public static TokenIdentifier personal(Role role, String subject, long nowMs, Duration life) {
    return TokenIdentifier.newBuilder()
        .setRole(role)
        .setSubject(subject)
        .setIssuedAtMs(nowMs)
        .setExpiresAtMs(nowMs + life.toMillis())
        .setSerial(HexFormat.of().toHexDigits(new SecureRandom().nextLong()))
        .build();
  }

  /** Within the notice, or for a short-lived token within the last third of its life. */
  public static boolean isRunningOut(TokenIdentifier token, long nowMs) {
    long lifeMs = token.getExpiresAtMs() - token.getIssuedAtMs();
    return token.getExpiresAtMs() != 0
        && token.getExpiresAtMs() - nowMs < Math.min(NOTICE.toMillis(), lifeMs / 3);
  }

  /** How its holder gets another, as a sentence. */
  public static String remedy(TokenIdentifier token) {
    if (token.hasApplication()) {
      return "The ResourceManager hands out new ones.";
    }
    if (token.hasDelegation()) {
      return "It is a delegation token, so submit the application again with a new one.";
    }
    if (token.getFromTicket()) {
      return "It counts as old as the Kerberos ticket that it was traded for, so run kinit again.";
    }
    return token.getRole() == Role.NODE
        ? "Make another with 'weft credentials node', and install it on the node."
        : "Ask the cluster's administrator for another (weft credentials user).";
  }

  /** To the second, for messages. */
  public static Instant time(long wallMs) {
    return Instant.ofEpochMilli(wallMs).truncatedTo(ChronoUnit.SECONDS);
  }

  static WeftException expired(TokenIdentifier token) {
    return refusal(token, "expired", token.getExpiresAtMs());
  }

  static WeftException revoked(TokenIdentifier token, long atMs) {
    return refusal(token, "was revoked", atMs);
  }

  private static WeftException refusal(TokenIdentifier token, String what, long atMs) {
    return new WeftException(
        ErrorCode.UNAUTHENTICATED,
        "The token %s at %s. %s".formatted(what, time(atMs), remedy(token)));
  }
}
