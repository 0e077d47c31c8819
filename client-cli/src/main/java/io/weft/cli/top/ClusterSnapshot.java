package io.weft.cli.top;

import com.google.common.collect.Lists;
import io.weft.cli.applications.ApplicationViews;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalColours;
import io.weft.cli.output.UsageBars;
import io.weft.cli.queues.QueueJson;
import io.weft.cli.queues.QueueViews;
import io.weft.common.reports.ClusterJson;
import io.weft.common.resources.Sizes;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.ApplicationReport;
import io.weft.proto.QueueStatus;
import io.weft.proto.ResourcesProto;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The cluster at one moment.
 *
 * @param totals as the REST API gives them
 * @param applications those that have not ended, the largest first
 */
record ClusterSnapshot(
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
    return Stream.of(heading(), QueueViews.grid(shown), applications(lines))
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
    return new ApplicationViews(session)
        .grid()
        .number("HOLDS", ApplicationReport::getRunningContainers)
        .number("WANTS", report -> report.getBacklog().getContainers())
        .number("MEMORY", report -> Sizes.ofMebibytes(report.getAllocated().getMemoryMb()))
        .number("IN USE", report -> DisplayFormats.bytes(report.getUsage().getMemoryBytes()))
        .of(
            applications.stream().limit(Math.max(0, lines)).toList(),
            "No application is running or waiting.");
  }
}
