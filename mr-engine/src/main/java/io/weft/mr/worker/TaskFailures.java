package io.weft.mr.worker;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import io.weft.common.text.UrlTokens;
import io.weft.proto.mr.TaskFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Puts a task's failure into words, within a bounded size. */
final class TaskFailures {
  private static final int MAX_MESSAGE_CHARS = 2_000;
  private static final int MAX_TRACE_CHARS = 16_000;

  private static final int STDERR_LINES_SHOWN = 20;

  /** Streaming's words. */
  private static final Pattern SCRIPT_FAILED =
      Pattern.compile("subprocess failed with code (\\d+)");

  /** An error's message may have further lines, but after so many the script had survived it. */
  private static final int MAX_SCRIPT_ERROR_LINES = 4;

  private static final String PYTHON_TRACE = "Traceback (most recent call last)";

  /** How Ruby, Go, JavaScript, Java, R and PHP announce an error that nothing caught. */
  private static final Pattern UNCAUGHT =
      Pattern.compile(
          "\\S+:\\d+:in [`']|panic: |\\w*Error\\b|Exception in thread |(?:PHP )?Fatal error:");

  /** Frames and source lines, which are mostly indented, and what runtimes add after them. */
  private static final Pattern TRACE =
      Pattern.compile(
          "\\s|$|[}^]|#\\d+ |Node\\.js v|Execution (?:halted|of .* aborted)|BEGIN failed--|Calls: "
              + "|Did you mean\\?|goroutine \\d+ |[\\w/]+\\.\\S+\\(.*\\)$|exit status \\d+$"
              + "|(?i:stack trace(?:back)?:)|note: run with ");

  private static final Pattern WARNING =
      Pattern.compile("(?i:^\\W*warn|warning:)|\\bWARN(?:ING)?\\b");

  private TaskFailures() {}

  static TaskFailure.Builder describe(Throwable failure, List<String> stderr) {
    if (failure instanceof WeftException explained) {
      return TaskFailure.newBuilder().setSummary(explained.getMessage());
    }
    Matcher script = SCRIPT_FAILED.matcher(brief(Throwables.getRootCause(failure)));
    List<String> tail =
        stderr.subList(Math.max(0, stderr.size() - STDERR_LINES_SHOWN), stderr.size());
    String summary = script.find() ? ofScript(script.group(1), stderr) : ofException(failure);
    String trace = UrlTokens.hide(Throwables.getStackTraceAsString(failure));
    return TaskFailure.newBuilder()
        .setSummary(UrlTokens.hide(summary))
        .setStderrTail(UrlTokens.hide(String.join("\n", tail)))
        .setStackTrace(Ascii.truncate(trace, MAX_TRACE_CHARS, "..."));
  }

  private static String ofScript(String exitCode, List<String> stderr) {
    String error = scriptErrorIn(stderr);
    return "The script exited with code " + exitCode + (error.isEmpty() ? "." : ": " + error);
  }

  /**
   * What a script died of, among the warnings and stack traces at the end of its stderr. Empty if
   * it printed nothing but warnings.
   */
  static String scriptErrorIn(List<String> stderr) {
    List<String> error = new ArrayList<>();
    boolean isAnnounced = false;
    boolean inPythonTrace = false;
    for (String line : stderr) {
      if (TRACE.matcher(line).lookingAt()) {
        continue;
      }
      if (line.startsWith(PYTHON_TRACE)) {
        inPythonTrace = true;
      } else if (inPythonTrace || (UNCAUGHT.matcher(line).lookingAt() && !isWarning(line))) {
        inPythonTrace = false;
        isAnnounced = true;
        error = new ArrayList<>(List.of(line));
      } else if (isWarning(line)) {
        isAnnounced = false;
      } else if (isAnnounced && error.size() < MAX_SCRIPT_ERROR_LINES) {
        error.add(line);
      } else {
        // Perl, awk and shell scripts die with a plain message, which is their last.
        isAnnounced = false;
        error = new ArrayList<>(List.of(line));
      }
    }
    return String.join("\n", error);
  }

  private static boolean isWarning(String line) {
    return WARNING.matcher(line).find();
  }

  private static String ofException(Throwable failure) {
    StringBuilder summary = new StringBuilder(brief(failure));
    // Hadoop wraps what a job's configure() throws in layers that say nothing.
    Throwable root = Throwables.getRootCause(failure);
    if (summary.indexOf(brief(root)) < 0) {
      summary.append("\nCaused by: ").append(brief(root));
    }
    if (root instanceof IncompatibleClassChangeError) {
      summary
          .append("\nIf the job brings its own version of a library that Hadoop has too, set ")
          .append(MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST + "=true.");
    }
    return summary.toString();
  }

  private static String brief(Throwable failure) {
    return Ascii.truncate(failure.toString(), MAX_MESSAGE_CHARS, "...");
  }
}
