package io.weft.nm.web;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * The tokens that may read a node's metrics. A node holds no key for users' tokens, so it asks the
 * ResourceManager. While none answers, the last verdict stands: an outage is when metrics matter.
 */
final class TokenCache {
  static final Duration RECHECK_AFTER = Duration.ofMinutes(1);

  private static final int MAX_TOKENS = 100;

  private final Cache<Token, Long> checkedAtMs =
      CacheBuilder.newBuilder().maximumSize(MAX_TOKENS).build();
  private final Consumer<Token> checkWithLeader;
  private final Clock clock;

  /** The check throws a {@link WeftException} unless the token is a user's, and in force. */
  TokenCache(Consumer<Token> checkWithLeader, Clock clock) {
    this.checkWithLeader = checkWithLeader;
    this.clock = clock;
  }

  void require(Token token) {
    long expiresAtMs = token.claims().getExpiresAtMs();
    if (expiresAtMs != 0 && expiresAtMs <= clock.wallMs()) {
      throw new WeftException(ErrorCode.UNAUTHENTICATED, "The token has expired.");
    }
    Long lastMs = checkedAtMs.getIfPresent(token);
    if (lastMs != null && clock.monotonicMs() - lastMs < RECHECK_AFTER.toMillis()) {
      return;
    }
    try {
      checkWithLeader.accept(token);
    } catch (WeftException refusal) {
      if (lastMs == null || !refusal.isRetryable()) {
        checkedAtMs.invalidate(token);
        throw refusal;
      }
    }
    checkedAtMs.put(token, clock.monotonicMs());
  }
}
