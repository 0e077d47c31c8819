package io.weft.cli.top;

import com.google.common.collect.Comparators;
import io.weft.cli.frame.Arguments;
import io.weft.cli.frame.Exit;
import io.weft.cli.frame.Refusal;
import io.weft.cli.frame.Terminal;
import io.weft.cli.local.Session;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.output.Amounts;
import io.weft.proto.ApplicationState;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.QueueStatus;
import io.weft.rm.rest.json.ClusterJson;
import io.weft.rm.rest.json.QueueFigures;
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
    exitCodeOnInvalidInput = Refusal.EXIT_CODE)
public final class TopCommand extends SessionCommand {
  private static final Duration SHORTEST_DELAY = Duration.ofMillis(100);

  @Option(
      names = {"-delay", "--delay"},
      paramLabel = "TIME",
      description = "Between updates. The default is 2s.")
  private String delay = "2s";

  @Option(
      names = {"-queues", "--queues"},
      split = Arguments.BETWEEN_NAMES,
      splitSynopsisLabel = ",",
      paramLabel = "QUEUE",
      description = "Only these queues, and those below them.")
  private List<String> queues = new ArrayList<>();

  @Option(
      names = {"-users", "--users"},
      split = Arguments.BETWEEN_NAMES,
      splitSynopsisLabel = ",",
      paramLabel = "USER",
      description = "Only these users' applications.")
  private List<String> users = new ArrayList<>();

  @Option(
      names = {"-types", "--types"},
      split = Arguments.BETWEEN_SPACED_NAMES,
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
  protected void run(Session session) throws IOException {
    Duration interval = Comparators.max(SHORTEST_DELAY, Amounts.duration("-delay", delay));
    Snapshot first = take(session);
    if (format.isJson() || !Terminal.takesEscapes()) {
      format.print(() -> Screen.cropped(first.text(rows), rows, columns), first::json);
      return;
    }
    try (Screen screen = Exit.closing(Screen::new)) {
      for (Snapshot now = first; ; now = take(session.afresh())) {
        Screen.Size size = screen.size();
        int height = Math.min(rows, size.rows());
        screen.draw(Screen.cropped(now.text(height), height, Math.min(columns, size.columns())));
        if (screen.isDismissedWithin(interval)) {
          return;
        }
      }
    }
  }

  private Snapshot take(Session session) {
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
    return new Snapshot(
        session,
        ClusterJson.metrics(session.cluster(), session.client().statistics(), all.get(0)),
        all.stream().filter(queue -> isChosen.test(queue.getPath())).toList(),
        session.client().applications(live).stream()
            .filter(report -> isChosen.test(report.getQueue()))
            .filter(report -> users.isEmpty() || users.contains(report.getUser()))
            .sorted(Comparator.comparingLong(report -> -report.getAllocated().getMemoryMb()))
            .toList());
  }
}
