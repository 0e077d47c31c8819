package io.weft.nm.web;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.errors.WeftException;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TokenCacheTest {
  private final SimulatedLoop time = new SimulatedLoop();
  private final SigningKey key = SigningKey.generate();
  private final Token known = token("prometheus");
  private Optional<ErrorCode> verdict = Optional.empty();
  private final TokenCache readers =
      new TokenCache(
          token ->
              verdict.ifPresent(
                  code -> {
                    throw new WeftException(code, code.name());
                  }),
          time);

  @Test
  void aRevokedTokenStopsWorkingWithinAMinuteAndNoOutageBringsItBack() {
    readers.require(known);
    verdict = Optional.of(ErrorCode.UNAUTHENTICATED);
    time.advance(TokenCache.RECHECK_AFTER);

    assertThatThrownBy(() -> readers.require(known)).hasMessage("UNAUTHENTICATED");
    verdict = Optional.of(ErrorCode.UNAVAILABLE);
    assertThatThrownBy(() -> readers.require(known)).hasMessage("UNAVAILABLE");
  }

  @Test
  void duringAnOutageOnlyATokenThatHasPassedIsGoodUntilItExpires() {
    readers.require(known);
    verdict = Optional.of(ErrorCode.UNAVAILABLE);
    time.advance(Duration.ofMinutes(30));

    readers.require(known);
    assertThatThrownBy(() -> readers.require(token("stranger"))).hasMessage("UNAVAILABLE");
    time.advance(Duration.ofMinutes(30));
    assertThatThrownBy(() -> readers.require(known)).hasMessageContaining("expired");
  }

  private Token token(String user) {
    return key.issue(TokenLifetimes.personal(Role.USER, user, time.wallMs(), Duration.ofHours(1)));
  }
}
