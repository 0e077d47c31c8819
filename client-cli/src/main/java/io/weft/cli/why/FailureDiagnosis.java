package io.weft.cli.why;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.output.ContainerOutput;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.rpc.RpcErrors;
import io.weft.mr.client.ClusterConnection;
import io.weft.mr.client.ClusterJobs;
import io.weft.mr.client.RemoteJob;
import io.weft.mr.client.submission.JobSubmission;
import io.weft.mr.ids.TaskId;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.ApplicationLogs.Entry;
import io.weft.sdk.client.LogName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/**
 * What a failed application died of.
 *
 * @param excerpt from the container that failed; empty if that wrote nothing
 * @param problems why logs could not be looked at
 */
record FailureDiagnosis(String cause, Optional<LogExcerpt> excerpt, List<String> problems) {
  private static final int TAIL_BYTES = 256 << 10;
  private static final int MAX_LOGS = 8;
  private static final Pattern CONTAINER_ID =
      Pattern.compile("container_(?:e\\d+_)?\\d+_\\d+_\\d+_\\d+");

  /** The container to blame, and what is known of its end. */
  private record FailedContainer(Optional<ContainerId> container, String diagnostics) {}

  static FailureDiagnosis of(ClusterSession session, ApplicationReport report) throws IOException {
    FailedContainer failed = failedTask(session, report).orElseGet(() -> named(report));
    List<String> problems = new ArrayList<>();
    List<LogExcerpt> excerpts = new ArrayList<>();
    try (ApplicationLogs logs = session.client().logs(ApplicationId.from(report.getId()))) {
      ApplicationLogs.Listing listing = logs.list();
      listing
          .failures()
          .forEach((node, why) -> problems.add("The logs on " + node + " cannot be read: " + why));
      for (Entry entry : logsOf(failed, listing.entries())) {
        excerpts.add(LogExcerpt.of(entry.name(), tail(logs, entry)));
      }
    } catch (WeftException | CompletionException failure) {
      problems.add(RpcErrors.fromWire(failure).getMessage());
    }
    Optional<LogExcerpt> best = excerpts.stream().reduce(FailureDiagnosis::withStrongerError);
    return new FailureDiagnosis(
        cause(failed.diagnostics(), best.flatMap(LogExcerpt::error)), best, problems);
  }

  /**
   * The diagnostics are of the failure itself, while a log also has errors that were survived. So a
   * log only names the cause where it gets nearer to it.
   */
  static String cause(String diagnostics, Optional<ErrorLine> logged) {
    List<String> lines = diagnostics.lines().toList();
    return ErrorLine.in(lines)
        .map(stated -> logged.filter(stated::isWeakerThan).orElse(stated))
        .or(() -> logged.filter(error -> diagnostics.contains("exited with code")))
        .map(ErrorLine::text)
        .orElseGet(() -> lines.stream().findFirst().orElse("It gave no reason."));
  }

  /** Of a MapReduce job that ran to its end: the last attempt of the task that failed it. */
  private static Optional<FailedContainer> failedTask(
      ClusterSession session, ApplicationReport report) throws IOException {
    if (report.getState() != ApplicationState.FINISHED
        || !report.getType().equals(JobSubmission.APPLICATION_TYPE)) {
      return Optional.empty();
    }
    ClusterJobs jobs =
        new ClusterJobs(
            new ClusterConnection(session.client(), session.cluster()), new Configuration());
    try (RemoteJob job = jobs.require(ApplicationId.from(report.getId()))) {
      return job.completions(0, Integer.MAX_VALUE, true).stream()
          .filter(
              attempt ->
                  report
                      .getDiagnostics()
                      .contains(TaskId.from(attempt.getId().getTask()).toString()))
          .reduce((earlier, later) -> later)
          .map(
              attempt ->
                  new FailedContainer(
                      Optional.of(ContainerId.from(attempt.getContainer())),
                      attempt.getDiagnostics()));
    } catch (WeftException historyUnreadable) {
      return Optional.empty();
    }
  }

  /** The container that the diagnostics name, or else the ApplicationMaster's. */
  private static FailedContainer named(ApplicationReport report) {
    Optional<ContainerId> master =
        Optional.of(ContainerId.from(report.getMasterContainer()))
            .filter(unused -> report.hasMasterContainer());
    Matcher named = CONTAINER_ID.matcher(report.getDiagnostics());
    return new FailedContainer(
        named.find() ? Optional.of(ContainerId.parse(named.group())) : master,
        report.getDiagnostics());
  }

  /** With stderr first, which wins where no log says more than another. */
  private static List<Entry> logsOf(FailedContainer failed, List<Entry> all) {
    return all.stream()
        .filter(entry -> entry.sizeBytes() > 0)
        .filter(entry -> failed.container().equals(Optional.of(entry.name().container())))
        .sorted(Comparator.comparing(entry -> !entry.name().file().endsWith(LogName.STDERR)))
        .limit(MAX_LOGS)
        .toList();
  }

  private static List<String> tail(ApplicationLogs logs, Entry entry) {
    ByteString.Output bytes = ByteString.newOutput();
    logs.read(entry.name(), -TAIL_BYTES, TAIL_BYTES, ContainerOutput.direct(bytes)).join();
    return bytes.toByteString().toStringUtf8().lines().toList();
  }

  private static LogExcerpt withStrongerError(LogExcerpt first, LogExcerpt second) {
    boolean stronger =
        second.error().isPresent()
            && first.error().map(error -> error.isWeakerThan(second.error().get())).orElse(true);
    return stronger ? second : first;
  }

  /** The lines of a log around its error or, if it shows none, its last. */
  record LogExcerpt(LogName log, List<String> lines, Optional<ErrorLine> error) {
    private static final int LINES_BEFORE = 8;
    private static final int LINES_AFTER = 4;
    private static final int MAX_LINE_CHARS = 500;

    static LogExcerpt of(LogName log, List<String> all) {
      Optional<ErrorLine> error = ErrorLine.in(all);
      int centre = error.map(ErrorLine::line).orElse(all.size() - 1);
      List<String> lines =
          all.subList(
              Math.max(0, centre - LINES_BEFORE), Math.min(all.size(), centre + 1 + LINES_AFTER));
      return new LogExcerpt(
          log,
          lines.stream().map(line -> Ascii.truncate(line, MAX_LINE_CHARS, "...")).toList(),
          error);
    }

    /** Whether the line at this index of {@link #lines} is the error's. */
    boolean isError(int index) {
      return error.filter(found -> Math.min(found.line(), LINES_BEFORE) == index).isPresent();
    }
  }
}
