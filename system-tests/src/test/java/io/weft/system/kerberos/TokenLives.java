package io.weft.system.kerberos;

import java.time.Duration;

/** How soon a NameNode's delegation tokens need renewal, and when they die all the same. */
public record TokenLives(Duration renewal, Duration maximum) {
  public static final TokenLives HADOOPS = new TokenLives(Duration.ofDays(1), Duration.ofDays(7));
  public static final TokenLives SHORT =
      new TokenLives(Duration.ofSeconds(20), Duration.ofSeconds(60));
}
