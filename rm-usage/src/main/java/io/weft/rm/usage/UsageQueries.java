package io.weft.rm.usage;

import com.google.protobuf.ByteString;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.ListSummariesResponse;
import io.weft.proto.StoredSummaryBlock;
import io.weft.proto.StoredUsageDay;
import io.weft.proto.SummaryCursor;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageReport;
import io.weft.proto.UsageRow;
import io.weft.rm.scheduler.policy.QueuePaths;
import java.util.ArrayList;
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

  /** Larger, since each page has the loop sum up every application that has not ended. */
  private static final int LATEST_PAGE_BYTES = 8 << 20;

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
   * Closed blocks are sent whole. The last block and the incomplete summaries are sent by id, so
   * one that becomes complete between two pages is neither missed nor sent twice.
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
    SummaryCursor from = request.getPage();
    long firstOpen =
        from.hasAfter() || blocks.isEmpty()
            ? from.getBlock()
            : blocks.get(blocks.size() - 1).getNumber();
    List<ApplicationSummary> latest = new ArrayList<>(incomplete);
    int bytes = 0;
    for (StoredSummaryBlock block : blocks) {
      if (block.getNumber() < from.getBlock()
          || block.getLastFinishedAtMs() < request.getSinceMs()) {
        continue;
      }
      if (block.getNumber() >= firstOpen) {
        summariesIn(block).forEach(latest::add);
      } else if (bytes >= PAGE_BYTES) {
        return page.setNextPage(SummaryCursor.newBuilder().setBlock(block.getNumber())).build();
      } else {
        bytes += block.getSerializedSize();
        summariesIn(block).filter(wanted).forEach(page::addSummaries);
      }
    }
    ApplicationId after = ApplicationId.from(from.getAfter());
    latest.removeIf(wanted.negate().or(summary -> idOf(summary).compareTo(after) <= 0));
    latest.sort(Comparator.comparing(UsageQueries::idOf));
    for (ApplicationSummary summary : latest) {
      page.addSummaries(summary);
      bytes += summary.getSerializedSize();
      if (bytes >= LATEST_PAGE_BYTES) {
        return page.setNextPage(
                SummaryCursor.newBuilder().setBlock(firstOpen).setAfter(summary.getId()))
            .build();
      }
    }
    return page.build();
  }

  private static ApplicationId idOf(ApplicationSummary summary) {
    return ApplicationId.from(summary.getId());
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
