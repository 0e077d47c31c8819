package io.weft.rm.web.pages;

import com.google.common.collect.Comparators;
import io.weft.common.reports.UsageFigures;
import io.weft.common.reports.UsageFigures.Hours;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/**
 * One resource by the day, as bars of what was allocated and of what was used.
 *
 * @param top the hours at the upper edge
 */
public record DailyChart(
    String title, double top, LocalDate first, LocalDate last, List<Bar> bars) {
  /** One day. Its place and its heights are shares of the chart's width and height. */
  public record Bar(double left, double allocated, double used, String description) {}

  /** So that a few days do not make a few wide blocks. */
  private static final int LEAST_DAYS = 7;

  static List<DailyChart> allOf(UsageFigures usage) {
    List<DailyChart> charts = new ArrayList<>();
    charts.add(of("GiB-hours", usage, Hours::allocatedGibHours, Hours::usedGibHours));
    charts.add(of("Vcore-hours", usage, Hours::allocatedVcoreHours, Hours::usedVcoreHours));
    if (usage.total().allocatedGpuHours() > 0) {
      charts.add(
          of(
              "GPU-hours",
              usage,
              Hours::allocatedGpuHours,
              hours -> Objects.requireNonNullElse(hours.usedGpuHours(), 0.0)));
    }
    return charts;
  }

  /** The share of the chart's width that one day has. */
  public double step() {
    return stepOf(first, last);
  }

  private static double stepOf(LocalDate first, LocalDate last) {
    return 1.0 / (ChronoUnit.DAYS.between(first, last) + 1);
  }

  private static DailyChart of(
      String title,
      UsageFigures usage,
      ToDoubleFunction<Hours> allocated,
      ToDoubleFunction<Hours> used) {
    LocalDate last = UsageFigures.dateOf(usage.until());
    LocalDate first =
        Comparators.min(UsageFigures.dateOf(usage.since()), last.minusDays(LEAST_DAYS - 1));
    double most =
        usage.days().stream()
            .mapToDouble(
                day ->
                    Math.max(allocated.applyAsDouble(day.hours()), used.applyAsDouble(day.hours())))
            .max()
            .orElse(0);
    double top =
        most > 0
            ? BigDecimal.valueOf(most).round(new MathContext(2, RoundingMode.UP)).doubleValue()
            : 1;
    List<Bar> bars = new ArrayList<>();
    for (UsageFigures.Day day : usage.days()) {
      double whole = allocated.applyAsDouble(day.hours());
      double part = used.applyAsDouble(day.hours());
      bars.add(
          new Bar(
              ChronoUnit.DAYS.between(first, LocalDate.parse(day.date())) * stepOf(first, last),
              whole / top,
              part / top,
              "%s: %s allocated, %s used"
                  .formatted(day.date(), UsageFigures.rounded(whole), UsageFigures.rounded(part))));
    }
    return new DailyChart(title, top, first, last, bars);
  }
}
