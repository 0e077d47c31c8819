package io.weft.cli.usage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.simulate.RecordedWork;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.reports.UsageCsv;
import io.weft.common.reports.UsageFigures;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.GetUsageRequest;
import io.weft.rm.scheduler.replay.TraceFile;
import io.weft.rm.scheduler.replay.WorkloadTrace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "usage",
    description = "Show what was allocated, used and wasted, and how long it was waited for.")
public final class UsageCommand extends SessionCommand {
  @Option(
      names = "--by",
      paramLabel = "user|queue|name",
      description = "What each row is of (default: user).")
  private String by = "";

  @Option(
      names = "--since",
      paramLabel = "PERIOD",
      description =
          "Such as 7d, or a date such as 2027-01-31 (default: ${DEFAULT-VALUE}). Whole days count, in UTC.")
  private String since = UsageFigures.USUAL_PERIOD;

  @Option(names = "--user", paramLabel = "USER", description = "Only this user's applications.")
  private String user = "";

  @Option(
      names = "--queue",
      paramLabel = "PATH",
      description = "Only this queue and those below it.")
  private String queue = "";

  @Option(names = "--csv", description = "Print CSV instead of text.")
  private boolean csv;

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description = "Write the period's applications to a file for 'weft simulate --trace'.")
  private @Nullable Path traceFile;

  @Override
  protected void run(ClusterSession session) {
    if (csv && format.isJson()) {
      throw WeftException.invalidRequest("Give either --csv or --json.");
    }
    GetUsageRequest request = UsageFigures.request(by, since, user, queue, Clock.SYSTEM.wallMs());
    if (traceFile != null) {
      export(request, session, traceFile);
      return;
    }
    UsageFigures usage = UsageFigures.of(request.getBy(), session.client().usage(request));
    if (csv) {
      System.out.writeBytes(UsageCsv.of(usage).getBytes(UTF_8));
      System.out.flush();
    } else {
      format.print(() -> UsageLayout.of(usage), () -> usage);
    }
  }

  private void export(GetUsageRequest request, ClusterSession session, Path file) {
    if (csv || !by.isEmpty() || !user.isEmpty() || !queue.isEmpty()) {
      throw WeftException.invalidRequest(
          "A trace has every application, so --trace takes none of --by, --user, --queue and --csv.");
    }
    WorkloadTrace trace = RecordedWork.since(request.getSinceMs(), session.client());
    try {
      TraceFile.write(trace, file);
    } catch (IOException e) {
      throw WeftException.invalidRequest("Cannot write %s: %s.".formatted(file, e));
    }
    int applications = trace.applications().size();
    format.print(
        () ->
            "Wrote %s with %s to %s."
                .formatted(
                    DisplayFormats.count(applications, "application"),
                    DisplayFormats.count(trace.tasks(), "task"),
                    file),
        () -> new TreeMap<>(Map.of("applications", applications, "tasks", trace.tasks())));
  }
}
