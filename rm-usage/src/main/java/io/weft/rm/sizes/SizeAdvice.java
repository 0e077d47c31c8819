package io.weft.rm.sizes;

import static io.weft.common.resources.Sizes.ofMebibytes;

import io.weft.common.resources.RightSize;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.SizedKind;
import java.util.Optional;

/** What a user is told of the size of one kind of container. */
final class SizeAdvice {
  private static final int LEAST_RUNS = 2;
  private static final long LEAST_SAVING_MB = 1024;

  private SizeAdvice() {}

  static String given(SizedKind kind, RightSize.Run run, Optional<RightSize> need) {
    return "Its %s started with the right size of %s, in place of %s.%s"
        .formatted(
            kind.getName(),
            ofMebibytes(run.givenMb()),
            ofMebibytes(run.askedMb()),
            run.result() == RightSize.Result.OUTGREW
                ? " That was too little, so the next run starts with more."
                : need.map(its -> " They " + evidence(its) + ".").orElse(""));
  }

  /** Empty unless the work has recurred, and a third or more would be saved. */
  static Optional<String> oversized(
      SizedKind kind, RightSize.Run run, long enoughMb, RightSize need) {
    if (need.runs() < LEAST_RUNS
        || run.givenMb() - enoughMb < Math.max(LEAST_SAVING_MB, run.givenMb() / 3)) {
      return Optional.empty();
    }
    long optionMb =
        Math.min(
            enoughMb - kind.getOverheadMb(), enoughMb * 100 / (100 + kind.getOverheadPercent()));
    return Optional.of(
        "Its %s asked for %s, and %s. %s."
            .formatted(
                kind.getName(),
                ofMebibytes(run.askedMb()),
                evidence(need),
                kind.getOption().isEmpty()
                    ? "Ask for " + ofMebibytes(enoughMb)
                    : "Set " + kind.getOption().replace("{}", Long.toString(optionMb))));
  }

  private static String evidence(RightSize need) {
    return "never used over %s in %s"
        .formatted(ofMebibytes(need.peakMb()), DisplayFormats.count(need.runs(), "run"));
  }
}
