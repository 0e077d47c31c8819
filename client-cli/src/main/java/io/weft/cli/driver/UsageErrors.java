package io.weft.cli.driver;

import com.google.common.base.Throwables;
import io.weft.cli.frame.FailureHandler;
import java.io.PrintStream;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.mapred.FileAlreadyExistsException;
import org.apache.hadoop.mapred.InvalidJobConfException;
import org.apache.hadoop.mapreduce.lib.input.InvalidInputException;
import org.jspecify.annotations.Nullable;

/**
 * The failures of a job's driver that come from how it was called, where a stack trace is no help.
 */
public final class UsageErrors {
  private UsageErrors() {}

  public static Optional<String> explain(Throwable failure) {
    return FailureHandler.explanation(failure)
        .or(
            () ->
                Throwables.getCausalChain(failure).stream()
                    .flatMap(
                        cause -> remedy(cause).map(remedy -> sentence(cause) + remedy).stream())
                    .findFirst());
  }

  private static Optional<String> remedy(Throwable cause) {
    if (cause instanceof InvalidInputException
        || cause instanceof org.apache.hadoop.mapred.InvalidInputException) {
      return Optional.of("Check the job's input path.");
    }
    if (cause instanceof FileAlreadyExistsException) {
      return Optional.of("A job never overwrites: name a new folder, or remove that one first.");
    }
    if (cause instanceof InvalidJobConfException) {
      return Optional.of("Check the job's arguments.");
    }
    if (cause instanceof UnsupportedFileSystemException) {
      return Optional.of(
          "Check the path, or add that file system's jar as docs/mapreduce.md shows.");
    }
    if (cause instanceof URISyntaxException syntax
        && syntax.getReason().equals("Relative path in absolute URI")) {
      return Optional.of("If that is a file with a colon in its name, write ./ before it.");
    }
    if (cause instanceof NoClassDefFoundError
        && cause.getCause() instanceof ClassNotFoundException) {
      return Optional.of(
          "The job needs that class. Bundle its jar in lib/ of the job's jar, or name it in both HADOOP_CLASSPATH and -libjars.");
    }
    return Optional.empty();
  }

  private static String sentence(Throwable cause) {
    String message = String.valueOf(cause.getMessage()).strip();
    if (cause instanceof NoClassDefFoundError) {
      return "There is no class " + message.replace('/', '.') + ". ";
    }
    return message + (message.endsWith(".") ? " " : ". ");
  }

  /**
   * A driver's stderr. Many drivers, Hadoop's examples among them, catch every failure and print
   * its stack trace. For a usage error this prints the explanation instead.
   */
  static final class ExplainingStream extends PrintStream {
    private static final Pattern TRACE_LINE = Pattern.compile("\t|Caused by: ");

    private boolean inExplainedTrace;

    ExplainingStream(PrintStream stderr) {
      super(stderr, true);
    }

    /**
     * {@link Throwable#printStackTrace} passes the throwable itself here, then each line of its
     * trace.
     */
    @Override
    public synchronized void println(@Nullable Object line) {
      if (line instanceof Throwable failure) {
        Optional<String> explanation = explain(failure);
        inExplainedTrace = explanation.isPresent();
        explanation.ifPresentOrElse(FailureHandler::say, () -> super.println(line));
        return;
      }
      inExplainedTrace &= TRACE_LINE.matcher(String.valueOf(line)).lookingAt();
      if (!inExplainedTrace) {
        super.println(line);
      }
    }

    /** Hadoop's file shell prints only a failure's message. */
    @Override
    public void println(@Nullable String line) {
      FailureHandler.ticketProblem(String.valueOf(line))
          .ifPresentOrElse(FailureHandler::say, () -> super.println(line));
    }
  }
}
