package io.weft.cli.driver;

import io.weft.cli.frame.Failures;
import java.io.PrintStream;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A driver's stderr. Many drivers, Hadoop's examples among them, catch every failure and print its
 * stack trace. For one of the {@link Mistakes} this prints the explanation instead.
 */
final class MistakeReporter extends PrintStream {
  private static final Pattern TRACE_LINE = Pattern.compile("\t|Caused by: ");

  private boolean inExplainedTrace;

  MistakeReporter(PrintStream stderr) {
    super(stderr, true);
  }

  /**
   * {@link Throwable#printStackTrace} passes the throwable itself here, then each line of its
   * trace.
   */
  @Override
  public synchronized void println(@Nullable Object line) {
    if (line instanceof Throwable failure) {
      Optional<String> explanation = Mistakes.explain(failure);
      inExplainedTrace = explanation.isPresent();
      explanation.ifPresentOrElse(Failures::say, () -> super.println(line));
      return;
    }
    inExplainedTrace &= TRACE_LINE.matcher(String.valueOf(line)).lookingAt();
    if (!inExplainedTrace) {
      super.println(line);
    }
  }
}
