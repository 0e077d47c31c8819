package io.weft.common.reports;

import io.weft.common.reports.UsageFigures.Hours;
import io.weft.common.reports.UsageFigures.Row;
import io.weft.common.text.PlainText;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rows of a report of usage, as RFC 4180 has them. The columns are named as in its JSON. */
public final class UsageCsv {
  /**
   * What a spreadsheet may take for the start of a formula: at the start of a cell, or after a
   * character at which one in another locale would start the next cell.
   */
  private static final Pattern FORMULA =
      Pattern.compile("(^|[;,])(?=[\\s\\p{Z}\\p{Cf}\"]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20])");

  private static final List<RecordComponent> FIGURES = List.of(Hours.class.getRecordComponents());

  private UsageCsv() {}

  public static String of(UsageFigures usage) {
    Map<String, Function<Row, String>> keys = new LinkedHashMap<>();
    if (usage.by().equals("queue")) {
      keys.put("queue", Row::queue);
    } else {
      keys.put("user", Row::user);
    }
    if (usage.by().equals("name")) {
      keys.put("name", Row::name);
    }
    StringBuilder csv =
        new StringBuilder(
            line(keys.keySet().stream(), FIGURES.stream().map(RecordComponent::getName)));
    for (Row row : usage.rows()) {
      csv.append(
          line(
              keys.values().stream().map(key -> text(key.apply(row))),
              FIGURES.stream().map(figure -> number(figure, row.hours()))));
    }
    return csv.toString();
  }

  private static String line(Stream<String> keys, Stream<String> figures) {
    return Stream.concat(keys, figures).collect(Collectors.joining(",", "", "\r\n"));
  }

  private static String text(String text) {
    String inert = FORMULA.matcher(PlainText.oneLine(text)).replaceAll("$1'");
    return '"' + inert.replace("\"", "\"\"") + '"';
  }

  private static String number(RecordComponent figure, Hours hours) {
    try {
      Object value = figure.getAccessor().invoke(hours);
      return value == null
          ? ""
          : new BigDecimal(value.toString()).stripTrailingZeros().toPlainString();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("A public record's accessors can be called", e);
    }
  }
}
