package io.weft.cli.top;

import com.google.common.collect.Comparators;
import io.weft.cli.frame.CommonArguments;
import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.Terminal;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.output.AmountParsers;
import io.weft.common.reports.ClusterJson;
import io.weft.common.reports.QueueFigures;
import io.weft.proto.ApplicationState;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.QueueStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "top",
    description = "Show the cluster, its queues and its busiest applications, live.",
    footer = "%nPress q to leave. Piped, or with --json, it prints once.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE)
public final class TopCommand extends SessionCommand {
  private static final Duration SHORTEST_DELAY = Duration.ofMillis(100);

  @Option(
      names = {"-delay", "--delay"},
      paramLabel = "TIME",
      description = "Between updates. The default is 2s.")
  private String delay = "2s";

  @Option(
      names = {"-queues", "--queues"},
      split = CommonArguments.BETWEEN_NAMES,
      splitSynopsisLabel = ",",
      paramLabel = "QUEUE",
      description = "Only these queues, and those below them.")
  private List<String> queues = new ArrayList<>();

  @Option(
      names = {"-users", "--users"},
      split = CommonArguments.BETWEEN_NAMES,
      splitSynopsisLabel = ",",
      paramLabel = "USER",
      description = "Only these users' applications.")
  private List<String> users = new ArrayList<>();

  @Option(
      names = {"-types", "--types"},
      split = CommonArguments.BETWEEN_SPACED_NAMES,
      splitSynopsisLabel = ",",
      paramLabel = "TYPE",
      description = "Only applications of these types.")
  private List<String> types = new ArrayList<>();

  @Option(
      names = {"-rows", "--rows"},
      paramLabel = "N",
      description = "Draw at most so many lines.")
  private int rows = Integer.MAX_VALUE;

  @Option(
      names = {"-cols", "--cols"},
      paramLabel = "N",
      description = "Draw at most so many characters of each line.")
  private int columns = Integer.MAX_VALUE;

  @Override
  protected void run(ClusterSession session) throws IOException {
    Duration interval = Comparators.max(SHORTEST_DELAY, AmountParsers.duration("-delay", delay));
    ClusterSnapshot first = take(session);
    if (format.isJson() || !Terminal.takesEscapes()) {
      format.print(() -> FullScreen.cropped(first.text(rows), rows, columns), first::json);
      return;
    }
    try (FullScreen screen = ExitHooks.closing(FullScreen::new)) {
      for (ClusterSnapshot now = first; ; now = take(session.afresh())) {
        FullScreen.Size size = screen.size();
        int height = Math.min(rows, size.rows());
        screen.draw(
            FullScreen.cropped(now.text(height), height, Math.min(columns, size.columns())));
        if (screen.isDismissedWithin(interval)) {
          return;
        }
      }
    }
  }

  private ClusterSnapshot take(ClusterSession session) {
    List<QueueStatus> all = session.client().queues();
    List<QueueFigures> chosen =
        queues.stream().map(name -> new QueueFigures(QueueFigures.find(all, name))).toList();
    Predicate<String> isChosen =
        path -> chosen.isEmpty() || chosen.stream().anyMatch(queue -> queue.covers(path));
    ListApplicationsRequest live =
        ListApplicationsRequest.newBuilder()
            .addStates(ApplicationState.SUBMITTED)
            .addStates(ApplicationState.ACCEPTED)
            .addStates(ApplicationState.RUNNING)
            .addAllTypes(types)
            .build();
    return new ClusterSnapshot(
        session,
        ClusterJson.of(session.cluster(), session.client().statistics(), all.get(0)),
        all.stream().filter(queue -> isChosen.test(queue.getPath())).toList(),
        session.client().applications(live).stream()
            .filter(report -> isChosen.test(report.getQueue()))
            .filter(report -> users.isEmpty() || users.contains(report.getUser()))
            .sorted(Comparator.comparingLong(report -> -report.getAllocated().getMemoryMb()))
            .toList());
  }
}
