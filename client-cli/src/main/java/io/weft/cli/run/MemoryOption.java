package io.weft.cli.run;

import io.weft.cli.output.AmountParsers;
import io.weft.common.errors.WeftException;
import io.weft.proto.Sizing;
import java.util.Locale;
import java.util.Map;

/** The value of {@code --memory}: a size to ask for, and whether a right size may replace it. */
record MemoryOption(long memoryMb, Sizing.Mode mode) {
  /** For the first run under plain "auto". The ResourceManager lowers it to the queue's limit. */
  private static final long FIRST_GUESS_MB = 2048;

  private static final Map<String, Sizing.Mode> PREFIXES =
      Map.of("", Sizing.Mode.AS_QUEUE, "auto:", Sizing.Mode.ALWAYS, "exact:", Sizing.Mode.NEVER);

  static MemoryOption parse(String text) {
    String value = text.strip().toLowerCase(Locale.ROOT);
    if (value.equals("auto")) {
      return new MemoryOption(FIRST_GUESS_MB, Sizing.Mode.OPEN_ENDED);
    }
    int sizeStart = value.indexOf(':') + 1;
    Sizing.Mode mode = PREFIXES.get(value.substring(0, sizeStart));
    String size = value.substring(sizeStart);
    if (mode == null || size.isEmpty() || Character.isLetter(size.charAt(0))) {
      throw WeftException.invalidRequest(
          "--memory takes a size such as 512m or 2g, auto, auto:SIZE or exact:SIZE, not '"
              + text
              + "'.");
    }
    return new MemoryOption(AmountParsers.mebibytes("--memory", size), mode);
  }
}
