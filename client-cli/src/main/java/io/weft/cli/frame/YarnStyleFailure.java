package io.weft.cli.frame;

import io.weft.common.errors.WeftException;
import io.weft.common.reports.YarnNames;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A failure to which YARN's command has a set answer, which scripts may depend on. */
public final class YarnStyleFailure extends RuntimeException {
  /** YARN's commands return -1. */
  public static final int EXIT_CODE = 255;

  private final String answer;

  /** The answer goes to stdout if that is piped. The cause is reported as always. */
  public YarnStyleFailure(String answer, WeftException cause) {
    super(cause);
    this.answer = answer;
  }

  /** Runs a look-up, and gives YARN's answer if what it looks for does not exist. */
  public static <T> T ifMissing(String answer, Supplier<T> lookUp) {
    try {
      return lookUp.get();
    } catch (WeftException failure) {
      throw isMissing(failure) ? new YarnStyleFailure(answer, failure) : failure;
    }
  }

  public static boolean isMissing(WeftException failure) {
    return switch (failure.code()) {
      case APPLICATION_NOT_FOUND, ATTEMPT_NOT_FOUND, CONTAINER_NOT_FOUND, QUEUE_NOT_FOUND -> true;
      default -> false;
    };
  }

  public String answer() {
    return answer;
  }

  /** As {@link YarnNames#choose}, with the answer that YARN's commands give to a wrong name. */
  public static <T> Map<String, T> chooseStates(
      String option, String subject, List<String> words, Map<String, T> table) {
    String answer =
        "The %1$s state %2$s is invalid. The valid %1$s state can be one of the following: %3$s"
            .formatted(subject, String.join(",", words), String.join(",", table.keySet()));
    return chooseStates(option, words, table, answer);
  }

  public static <T> Map<String, T> chooseStates(
      String option, List<String> words, Map<String, T> table, String answer) {
    try {
      return YarnNames.choose(option, words, table);
    } catch (WeftException mistake) {
      throw new YarnStyleFailure(answer, mistake);
    }
  }
}
