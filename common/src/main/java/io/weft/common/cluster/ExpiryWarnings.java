package io.weft.common.cluster;

import io.weft.common.loop.Clock;
import io.weft.common.loop.ThreadFailures;
import io.weft.common.rpc.NetworkThreads;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.tls.ServerIdentity;
import io.weft.proto.TokenIdentifier;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Warns in a daemon's log, at its start and every day, of credentials that will soon expire. */
public final class ExpiryWarnings implements AutoCloseable {
  private final Future<?> daily;

  public ExpiryWarnings(Optional<ServerIdentity> identity, Optional<Token> token) {
    Runnable review =
        () -> {
          long nowMs = Clock.SYSTEM.wallMs();
          identity.flatMap(own -> warning(own, nowMs)).ifPresent(ExpiryWarnings::log);
          token.flatMap(own -> warning(own, nowMs)).ifPresent(ExpiryWarnings::log);
        };
    this.daily =
        NetworkThreads.threads()
            .scheduleAtFixedRate(ThreadFailures.reported(review), 0, 1, TimeUnit.DAYS);
  }

  /** Empty once it has expired, since the refusal then says so. */
  public static Optional<String> warning(Token token, long nowMs) {
    TokenIdentifier claims = token.claims();
    return TokenLifetimes.isRunningOut(claims, nowMs) && nowMs < claims.getExpiresAtMs()
        ? Optional.of(
            "The token expires at %s. %s"
                .formatted(
                    TokenLifetimes.time(claims.getExpiresAtMs()), TokenLifetimes.remedy(claims)))
        : Optional.empty();
  }

  static Optional<String> warning(ServerIdentity identity, long nowMs) {
    return identity.expiry().isBefore(Instant.ofEpochMilli(nowMs).plus(TokenLifetimes.NOTICE))
        ? Optional.of(
            "This daemon's certificate is good only until %s. Install a new one, and restart."
                .formatted(identity.expiry()))
        : Optional.empty();
  }

  @Override
  public void close() {
    daily.cancel(false);
  }

  private static void log(String warning) {
    LoggerFactory.getLogger(ExpiryWarnings.class).warn(warning);
  }
}
