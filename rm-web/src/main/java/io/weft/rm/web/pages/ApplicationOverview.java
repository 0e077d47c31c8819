package io.weft.rm.web.pages;

import io.weft.common.ids.ContainerId;
import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Sizes;
import io.weft.common.web.DisplayFormats;
import io.weft.common.web.Paging;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ContainerReport;
import io.weft.proto.Explanation;
import io.weft.rm.apps.ApplicationEvents;
import io.weft.rm.apps.PageQueries;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** All that the ResourceManager knows of one application, arranged for its overview. */
public record ApplicationOverview(
    Explanation explanation,
    List<ApplicationAttemptReport> attempts,
    List<ContainerReport> running,
    PageQueries.Past past,
    Map<String, String> query) {

  /** One line of the timeline. */
  public record TimelineEntry(long atMs, String style, String text) {}

  private static final int CONTAINERS_PER_PAGE = 50;

  public ApplicationReport report() {
    return explanation.getReport();
  }

  /** Those that run, then the latest that ended. */
  public List<ContainerRow> containers() {
    return Stream.concat(
            running.stream().map(ContainerRow::of),
            past.endings().stream()
                .map(ContainerRow::of)
                .sorted(Comparator.comparing(ContainerRow::id)))
        .toList();
  }

  public Paging paging() {
    return new Paging(query, CONTAINERS_PER_PAGE, running.size() + past.endings().size());
  }

  /** The containers whose memory is compared: those that run or, with none, those that ended. */
  public List<ContainerRow> measured() {
    return containers().stream()
        .filter(row -> row.memoryBytes() > 0 && (running.isEmpty() || row.isLive()))
        .toList();
  }

  public long usedBytes() {
    return measured().stream().mapToLong(ContainerRow::memoryBytes).sum();
  }

  public long askedBytes() {
    return measured().stream().mapToLong(row -> row.report().getResources().getMemoryMb()).sum()
        * Sizes.MEBIBYTE;
  }

  public List<TimelineEntry> timeline() {
    ApplicationReport report = report();
    List<TimelineEntry> entries = new ArrayList<>();
    entries.add(
        new TimelineEntry(report.getSubmittedAtMs(), "", "Submitted by " + report.getUser()));
    entries.add(new TimelineEntry(report.getLaunchedAtMs(), "", "Got its first container"));
    attempts.forEach(attempt -> entries.addAll(entriesOf(attempt)));
    past.events()
        .forEach(event -> entries.add(new TimelineEntry(event.atMs(), "running", event.text())));
    past.endings().stream()
        .filter(ending -> ending.isTrouble() && !ending.container().getMaster())
        .forEach(ending -> entries.add(entryOf(ending)));
    PageQueries.Status status = PageQueries.Status.of(report);
    if (!status.isLive()) {
      String text =
          status == PageQueries.Status.FINISHED
              ? "Ended with the final status " + YarnNames.of(report.getFinalStatus())
              : "Ended: " + status.word();
      entries.add(new TimelineEntry(report.getFinishedAtMs(), status.word(), text));
    }
    entries.removeIf(entry -> entry.atMs() == 0);
    entries.sort(Comparator.comparingLong(TimelineEntry::atMs));
    return entries;
  }

  private static List<TimelineEntry> entriesOf(ApplicationAttemptReport attempt) {
    String name = "Attempt " + attempt.getId().getNumber();
    List<TimelineEntry> entries = new ArrayList<>();
    if (attempt.getId().getNumber() > 1) {
      entries.add(new TimelineEntry(attempt.getStartedAtMs(), "", name + " began"));
    }
    if (attempt.getState() == ApplicationAttemptReport.State.FAILED) {
      entries.add(new TimelineEntry(attempt.getFinishedAtMs(), "failed", name + " failed"));
    }
    return entries;
  }

  private static TimelineEntry entryOf(ApplicationEvents.Ending ending) {
    ContainerId id = ContainerId.from(ending.container().getId());
    return new TimelineEntry(
        ending.atMs(),
        "failed",
        "Container %s ended: %s"
            .formatted(DisplayFormats.count(id.counter()), StateLabels.of(ending.exit())));
  }
}
