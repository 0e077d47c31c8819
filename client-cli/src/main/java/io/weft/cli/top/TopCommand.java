package io.weft.cli.top;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.weft.cli.applications.ApplicationLayouts;
import io.weft.cli.frame.CommonArguments;
import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.Terminal;
import io.weft.cli.frame.TerminalMode;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.output.AmountParsers;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalColours;
import io.weft.cli.output.UsageBars;
import io.weft.cli.queues.QueueJson;
import io.weft.cli.queues.QueueLayouts;
import io.weft.common.reports.ClusterJson;
import io.weft.common.reports.QueueFigures;
import io.weft.common.resources.Sizes;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.QueueStatus;
import io.weft.proto.ResourcesProto;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
        TerminalMode.Size size = TerminalMode.size();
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

  /**
   * The cluster at one moment.
   *
   * @param totals as the REST API gives them
   * @param applications those that have not ended, the largest first
   */
  private record ClusterSnapshot(
      ClusterSession session,
      ClusterJson totals,
      List<QueueStatus> queues,
      List<ApplicationReport> applications) {
    record SnapshotJson(ClusterJson clusterMetrics, List<?> queues, List<?> applications) {}

    /** Queues may take a third of the lines. If they need more, idle ones are left out. */
    String text(int lines) {
      int room = Math.max(1, lines / 3);
      List<QueueStatus> shown =
          queues.stream()
              .filter(
                  queue ->
                      queues.size() <= room
                          || queue.getRunningApplications() + queue.getWaitingApplications() > 0)
              .limit(room)
              .toList();
      return Stream.of(heading(), QueueLayouts.terminalTable(shown), applications(lines))
          .filter(section -> !section.isEmpty())
          .collect(Collectors.joining("\n\n"));
    }

    SnapshotJson json() {
      return new SnapshotJson(
          totals,
          Lists.transform(queues, QueueJson::of),
          Lists.transform(applications, session.json()::application));
    }

    private String heading() {
      ResourcesProto allocated = session.cluster().getAllocated();
      ResourcesProto total = session.cluster().getTotal();
      ClusterJson.Nodes nodes = totals.nodes();
      ClusterJson.Applications apps = totals.applications();
      long unreachable = nodes.unreachableNodes();
      return String.join(
          "\n",
          TerminalColours.BOLD.on("weft top")
              + "  "
              + LocalTimes.readable(System.currentTimeMillis()),
          "Nodes       %s active, %s unhealthy, %s draining, %s lost"
                  .formatted(
                      counts(
                          nodes.activeNodes(),
                          nodes.unhealthyNodes(),
                          nodes.decommissioningNodes(),
                          nodes.lostNodes()))
              + (unreachable == 0 ? "" : "; no contact with " + DisplayFormats.count(unreachable)),
          "Apps        %s running, %s waiting, %s finished, %s failed, %s killed"
              .formatted(
                  counts(
                      apps.appsRunning(),
                      apps.appsPending(),
                      apps.appsCompleted(),
                      apps.appsFailed(),
                      apps.appsKilled())),
          "Containers  %s running, %s wanted"
              .formatted(counts(totals.containersAllocated(), totals.containersPending())),
          "Memory      %s %s"
              .formatted(
                  UsageBars.bar(allocated.getMemoryMb(), total.getMemoryMb()),
                  UsageBars.memory(allocated, total)),
          "Vcores      %s %s"
              .formatted(
                  UsageBars.bar(allocated.getVcores(), total.getVcores()),
                  UsageBars.vcores(allocated, total)));
    }

    private static Object[] counts(long... numbers) {
      return Arrays.stream(numbers).mapToObj(DisplayFormats::count).toArray();
    }

    private String applications(int lines) {
      return new ApplicationLayouts(session)
          .terminalTable()
          .number("HOLDS", ApplicationReport::getRunningContainers)
          .number("WANTS", report -> report.getBacklog().getContainers())
          .number("MEMORY", report -> Sizes.ofMebibytes(report.getAllocated().getMemoryMb()))
          .number("IN USE", report -> DisplayFormats.bytes(report.getUsage().getMemoryBytes()))
          .of(
              applications.stream().limit(Math.max(0, lines)).toList(),
              "No application is running or waiting.");
    }
  }
}
