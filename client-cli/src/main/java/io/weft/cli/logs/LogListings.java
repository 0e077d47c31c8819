package io.weft.cli.logs;

import io.weft.cli.ids.ShortIds;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.YarnTable;
import io.weft.common.ids.ContainerId;
import io.weft.common.web.DisplayFormats;
import io.weft.sdk.client.ApplicationLogs.Entry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Which logs there are, in the layouts of {@code yarn logs}, for a terminal, and as JSON. */
final class LogListings {
  record FileJson(
      String containerId,
      String nodeId,
      String fileName,
      long fileSize,
      long lastModifiedTime,
      String logAggregationType) {}

  private static final int TABLE_RULE_WIDTH = 136;

  private LogListings() {}

  static String title(Entry entry) {
    return "Container: " + entry.name().container() + " on " + entry.name().node();
  }

  static String whereabouts(Entry entry) {
    return entry.aggregated() ? "AGGREGATED" : "LOCAL";
  }

  static String containers(List<Entry> entries, boolean applicationEnded) {
    return "Application State: "
        + (applicationEnded ? "Completed.\n" : "Running.\n")
        + entries.stream().map(LogListings::title).distinct().collect(Collectors.joining("\n"));
  }

  static String files(List<Entry> entries) {
    YarnTable<Entry> table =
        new YarnTable<Entry>()
            .column("LogFile", 30, entry -> entry.name().file())
            .column("LogLength", 30, Entry::sizeBytes)
            .column("LastModificationTime", 30, entry -> LocalTimes.yarn(entry.modifiedAtMs()))
            .column("LogAggregationType", 30, LogListings::whereabouts);
    List<String> lines = new ArrayList<>();
    entries.stream()
        .collect(Collectors.groupingBy(LogListings::title, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (title, files) ->
                Collections.addAll(
                    lines,
                    title,
                    "=".repeat(title.length()),
                    table
                        .of(files)
                        .replaceFirst("\n", "\n" + "=".repeat(TABLE_RULE_WIDTH) + "\n")));
    return String.join("\n", lines);
  }

  static String grid(List<Entry> entries, ShortIds ids) {
    Function<ContainerId, String> shortId =
        ids.shortenerAmong(entries.stream().map(entry -> entry.name().container()));
    return new TerminalTable<Entry>()
        .text("CONTAINER", entry -> shortId.apply(entry.name().container()))
        .text("NODE", entry -> entry.name().node())
        .name("FILE", entry -> entry.name().file())
        .number("SIZE", entry -> DisplayFormats.bytes(entry.sizeBytes()))
        .text("CHANGED", entry -> LocalTimes.readable(entry.modifiedAtMs()))
        .of(entries, "");
  }

  static FileJson json(Entry entry) {
    return new FileJson(
        entry.name().container().toString(),
        entry.name().node().toString(),
        entry.name().file(),
        entry.sizeBytes(),
        entry.modifiedAtMs(),
        whereabouts(entry));
  }
}
