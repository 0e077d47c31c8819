package io.weft.common.reports;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.base.Ascii;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageReport;
import io.weft.proto.UsageRow;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@link UsageReport} in the units that people read, for the command, the REST API and the page.
 */
public record UsageFigures(
    String by,
    long since,
    long until,
    boolean wholeCluster,
    Hours total,
    List<Row> rows,
    List<Day> days) {
  /**
   * What is wasted is what was allocated and not used.
   *
   * @param usedGpuHours null where no node has measured it
   */
  public record Hours(
      long applications,
      long containers,
      double allocatedGibHours,
      double usedGibHours,
      double wastedGibHours,
      double allocatedVcoreHours,
      double usedVcoreHours,
      double wastedVcoreHours,
      double allocatedGpuHours,
      @Nullable Double usedGpuHours,
      @Nullable Double wastedGpuHours,
      double meanApplicationWaitSeconds,
      double meanContainerWaitSeconds) {
    static Hours of(UsageAmounts amounts) {
      long memory = amounts.getAllocatedMemoryMbMs();
      long vcores = amounts.getAllocatedVcoreMs();
      long gpus = amounts.getAllocatedGpuMs();
      boolean knowsGpus = amounts.hasUsedGpuMs() || gpus == 0;
      return new Hours(
          amounts.getApplications(),
          amounts.getContainers(),
          hours(memory / MB_PER_GIB),
          hours(amounts.getUsedMemoryMbMs() / MB_PER_GIB),
          hours((memory - amounts.getUsedMemoryMbMs()) / MB_PER_GIB),
          hours((double) vcores),
          hours((double) amounts.getUsedCpuMs()),
          hours((double) (vcores - amounts.getUsedCpuMs())),
          hours((double) gpus),
          knowsGpus ? hours((double) amounts.getUsedGpuMs()) : null,
          knowsGpus ? hours((double) (gpus - amounts.getUsedGpuMs())) : null,
          meanSeconds(amounts.getApplicationWaitMs(), amounts.getApplications()),
          meanSeconds(amounts.getContainerWaitMs(), amounts.getContainers()));
    }
  }

  /** Its user, queue and name are empty where the report does not tell them apart. */
  public record Row(
      String user,
      String queue,
      String name,
      String latestApplication,
      @JsonUnwrapped Hours hours) {}

  /** The date is in UTC. */
  public record Day(String date, @JsonUnwrapped Hours hours) {}

  public static final String USUAL_PERIOD = "30d";

  /** Stands for the users, queues or names that have no row of their own. */
  public static final String OTHERS = "(others)";

  private static final double MB_PER_GIB = 1024;
  private static final double MS_PER_HOUR = 3_600_000;
  private static final Pattern PERIOD = Pattern.compile("(\\d{1,4})([hdw])");

  public static UsageFigures of(GetUsageRequest.Grouping by, UsageReport report) {
    return new UsageFigures(
        Ascii.toLowerCase(by.name()),
        report.getSinceMs(),
        report.getUntilMs(),
        report.getWholeCluster(),
        Hours.of(report.getTotal()),
        report.getRowsList().stream().map(row -> rowOf(by, row)).toList(),
        report.getDaysList().stream()
            .map(day -> new Day(dateOf(day.getStartsAtMs()).toString(), Hours.of(day.getAmounts())))
            .toList());
  }

  /** From what was typed. Each part may be empty. */
  public static GetUsageRequest request(
      String by, String since, String user, String queue, long nowMs) {
    GetUsageRequest.Grouping grouping =
        switch (Ascii.toLowerCase(by.strip())) {
          case "", "user" -> GetUsageRequest.Grouping.USER;
          case "queue" -> GetUsageRequest.Grouping.QUEUE;
          case "name" -> GetUsageRequest.Grouping.NAME;
          default ->
              throw WeftException.invalidRequest(
                  "Usage is shown by user, queue or name, not by '" + by + "'.");
        };
    return GetUsageRequest.newBuilder()
        .setBy(grouping)
        .setSinceMs(startOf(since.isEmpty() ? USUAL_PERIOD : since, nowMs))
        .setUser(user)
        .setQueue(queue)
        .build();
  }

  /** Of a period such as 12h, 30d or 4w that ends at that time, or of a date such as 2027-01-31. */
  public static long startOf(String period, long nowMs) {
    Matcher parts = PERIOD.matcher(Ascii.toLowerCase(period.strip()));
    if (parts.matches()) {
      Duration unit =
          Duration.ofHours(
              switch (parts.group(2)) {
                case "h" -> 1;
                case "d" -> 24;
                default -> 7 * 24;
              });
      return Math.max(0, nowMs - unit.toMillis() * Long.parseLong(parts.group(1)));
    }
    try {
      LocalDate date = LocalDate.parse(period.strip());
      if (date.isAfter(dateOf(nowMs))) {
        throw WeftException.invalidRequest(
            "%s has not begun in UTC. Give an earlier date.".formatted(date));
      }
      return Duration.ofDays(Math.max(0, date.toEpochDay())).toMillis();
    } catch (DateTimeParseException e) {
      throw WeftException.invalidRequest(
          "'%s' is neither a period such as 30d or 4w, nor a date such as 2027-01-31."
              .formatted(period));
    }
  }

  public static LocalDate dateOf(long atMs) {
    return LocalDate.ofInstant(Instant.ofEpochMilli(atMs), ZoneOffset.UTC);
  }

  /** With three figures, or all of those before the point. */
  public static String rounded(@Nullable Double hours) {
    if (hours == null) {
      return "?";
    }
    return hours >= 100
        ? DisplayFormats.count(Math.round(hours))
        : BigDecimal.valueOf(hours).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  private static Row rowOf(GetUsageRequest.Grouping by, UsageRow row) {
    boolean byQueue = by == GetUsageRequest.Grouping.QUEUE;
    return new Row(
        byQueue ? "" : orOthers(row.getUser()),
        byQueue ? orOthers(row.getQueue()) : "",
        by == GetUsageRequest.Grouping.NAME ? orOthers(row.getName()) : "",
        ApplicationId.from(row.getLatest()).toString(),
        Hours.of(row.getAmounts()));
  }

  private static String orOthers(String part) {
    return part.isEmpty() ? OTHERS : part;
  }

  /** To the millionth, and never below zero. */
  private static double hours(double ms) {
    return Math.rint(Math.max(0, ms) / MS_PER_HOUR * 1e6) / 1e6;
  }

  private static double meanSeconds(long totalMs, long count) {
    return Math.rint(DisplayFormats.fraction(totalMs, count)) / 1000;
  }
}
