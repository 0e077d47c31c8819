package io.weft.cli.run;

import io.weft.cli.output.AmountParsers;
import io.weft.common.errors.WeftException;
import io.weft.proto.Sizing;
import java.util.Locale;

/** The value of {@code --memory}: a size to ask for, and whether a right size may replace it. */
record MemoryOption(long memoryMb, Sizing.Mode mode) {
  /** For the first run under plain "auto". The ResourceManager lowers it to the queue's limit. */
  private static final long FIRST_GUESS_MB = 2048;

  static MemoryOption parse(String text) {
    String[] parts = text.strip().toLowerCase(Locale.ROOT).split(":", 2);
    if (parts.length == 1 && parts[0].equals("auto")) {
      return new MemoryOption(FIRST_GUESS_MB, Sizing.Mode.OPEN_ENDED);
    }
    Sizing.Mode mode =
        switch (parts.length == 1 ? "" : parts[0] + ":") {
          case "" -> Sizing.Mode.AS_QUEUE;
          case "auto:" -> Sizing.Mode.ALWAYS;
          case "exact:" -> Sizing.Mode.NEVER;
          default ->
              throw WeftException.invalidRequest(
                  "--memory takes SIZE, auto, auto:SIZE or exact:SIZE, not '" + text + "'.");
        };
    return new MemoryOption(AmountParsers.mebibytes("--memory", parts[parts.length - 1]), mode);
  }
}
