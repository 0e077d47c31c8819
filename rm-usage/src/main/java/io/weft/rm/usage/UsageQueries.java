package io.weft.rm.usage;

import com.google.protobuf.ByteString;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.ListSummariesResponse;
import io.weft.proto.StoredSummaryBlock;
import io.weft.proto.StoredUsageDay;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageReport;
import io.weft.proto.UsageRow;
import io.weft.rm.scheduler.policy.QueuePaths;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Answers from a copy of the ledger's blocks and days. That takes long, so the loop does not do it.
 */
final class UsageQueries {
  static final int MAX_ROWS = 10_000;

  private static final int PAGE_BYTES = 1 << 20;
  private static final UsageKey THE_REST = new UsageKey("", "", "");

  private UsageQueries() {}

  static UsageReport report(
      UsageViewer viewer, GetUsageRequest request, List<StoredUsageDay> days, long nowMs) {
    UsageReport.Builder report =
        UsageReport.newBuilder()
            .setSinceMs(UsageFormat.dayOf(request.getSinceMs()) * UsageFormat.DAY_MS)
            .setUntilMs(nowMs)
            .setWholeCluster(viewer.seesWholeCluster());
    Map<UsageKey, UsageRow> groups = new LinkedHashMap<>();
    for (StoredUsageDay day : days) {
      UsageAmounts ofDay = UsageAmounts.getDefaultInstance();
      for (ByteString stored : day.getRowsList()) {
        UsageRow row = UsageFormat.parse(UsageRow.parser(), stored);
        if (viewer.sees(row.getUser(), row.getQueue()) && matches(request, row)) {
          UsageKey group = groupOf(request.getBy(), row);
          groups.merge(group, group.rowOf(row), UsageKey::sum);
          ofDay = AmountSums.plus(ofDay, row.getAmounts());
        }
      }
      if (ofDay.getSerializedSize() > 0) {
        report.addDays(
            UsageReport.Day.newBuilder()
                .setStartsAtMs(day.getDay() * UsageFormat.DAY_MS)
                .setAmounts(ofDay));
        report.setTotal(AmountSums.plus(report.getTotal(), ofDay));
      }
    }
    List<UsageRow> rows =
        groups.values().stream()
            .sorted(Comparator.comparingLong(row -> -row.getAmounts().getAllocatedMemoryMbMs()))
            .toList();
    rows.stream().limit(MAX_ROWS).forEach(report::addRows);
    rows.stream()
        .skip(MAX_ROWS)
        .map(THE_REST::rowOf)
        .reduce(UsageKey::sum)
        .ifPresent(report::addRows);
    return report.build();
  }

  /**
   * A page is of whole blocks. Only the last block grows, so no summary is missed or sent twice.
   */
  static ListSummariesResponse page(
      UsageViewer viewer,
      ListSummariesRequest request,
      List<StoredSummaryBlock> blocks,
      List<ApplicationSummary> incomplete) {
    ListSummariesResponse.Builder page =
        ListSummariesResponse.newBuilder().setWholeCluster(viewer.seesWholeCluster());
    if (!blocks.isEmpty() && blocks.get(0).getNumber() > 1) {
      page.setKeptSinceMs(blocks.get(0).getFirstFinishedAtMs());
    }
    Predicate<ApplicationSummary> wanted =
        summary ->
            viewer.sees(summary.getUser(), summary.getQueue())
                && summary.getSubmittedAtMs() >= request.getSinceMs()
                && (request.getUntilMs() == 0 || summary.getSubmittedAtMs() < request.getUntilMs());
    int bytes = 0;
    for (StoredSummaryBlock block : blocks) {
      if (block.getNumber() < request.getPage()
          || block.getLastFinishedAtMs() < request.getSinceMs()) {
        continue;
      }
      if (bytes >= PAGE_BYTES) {
        return page.setNextPage(block.getNumber()).build();
      }
      bytes += block.getSerializedSize();
      summariesIn(block).filter(wanted).forEach(page::addSummaries);
    }
    incomplete.stream().filter(wanted).forEach(page::addSummaries);
    return page.build();
  }

  static Stream<ApplicationSummary> summariesIn(StoredSummaryBlock block) {
    return block.getSummariesList().stream()
        .map(stored -> UsageFormat.parse(ApplicationSummary.parser(), stored));
  }

  private static boolean matches(GetUsageRequest request, UsageRow row) {
    return (request.getUser().isEmpty() || request.getUser().equals(row.getUser()))
        && (request.getQueue().isEmpty()
            || QueuePaths.isWithin(row.getQueue(), QueuePaths.rooted(request.getQueue())));
  }

  private static UsageKey groupOf(GetUsageRequest.Grouping by, UsageRow row) {
    return switch (by) {
      case USER, UNRECOGNIZED -> new UsageKey(row.getUser(), "", "");
      case QUEUE -> new UsageKey("", row.getQueue(), "");
      case NAME -> new UsageKey(row.getUser(), "", row.getName());
    };
  }
}
