package io.weft.common.security;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import java.util.function.Function;

/**
 * Hadoop's settings that ask for a protection which weft lacks. To run on without it would leave an
 * operator believing in it, so each of them stops a daemon.
 */
public final class ProtectionKeys {
  public static final Key<String> SPILL_ENCRYPTION =
      only(
          "mapreduce.job.encrypted-intermediate-data", "false", "encryption of intermediate files");

  private ProtectionKeys() {}

  public static void requireNoneAskedFor(Settings settings) {
    settings.get(SPILL_ENCRYPTION);
  }

  private static Key<String> only(String name, String harmless, String protection) {
    Function<String, String> parser =
        text -> {
          if (!text.equalsIgnoreCase(harmless)) {
            throw new IllegalArgumentException(
                "%s: weft does not support %s. To run without, override it in weft-site.xml"
                    .formatted(harmless, protection));
          }
          return harmless;
        };
    return Key.of(
        name,
        harmless,
        parser,
        "Any other value stops a daemon, since weft does not support " + protection + ".");
  }
}
