package io.weft.cli.logs;

import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.Terminal;
import io.weft.cli.local.ShortIds;
import io.weft.cli.output.ContainerOutput;
import io.weft.cli.output.LocalTimes;
import io.weft.cli.output.TerminalColours;
import io.weft.cli.output.TerminalTable;
import io.weft.cli.output.YarnTable;
import io.weft.common.ids.ContainerId;
import io.weft.common.reports.YarnLogFrame;
import io.weft.common.text.PlainText;
import io.weft.common.web.DisplayFormats;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.ApplicationLogs.Entry;
import io.weft.sdk.client.LogName;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Prints whole logs, one after the other, or lists of them, as {@code yarn logs} does or for a
 * terminal.
 *
 * @param size how many bytes of each; negative counts from the end
 * @param named whether each comes with its name, or only what it holds is printed
 */
public record LogPrinter(ApplicationLogs logs, long size, boolean named) {
  record FileJson(
      String containerId,
      String nodeId,
      String fileName,
      long fileSize,
      long lastModifiedTime,
      String logAggregationType) {}

  /** On a terminal each has one line above it, and those that are empty are left out. */
  public void show(List<Entry> entries) throws IOException {
    boolean headed = named && Terminal.showsStdout();
    for (Entry entry : entries) {
      if (!headed) {
        print(entry, ContainerOutput.STDOUT);
      } else if (entry.sizeBytes() > 0) {
        LogName log = entry.name();
        String heading = "==> %s of %s on %s".formatted(log.file(), log.container(), log.node());
        System.out.println(TerminalColours.BOLD.on(PlainText.oneLine(heading)));
        copy(entry, ContainerOutput.STDOUT);
        System.out.println();
      }
    }
    if (headed && entries.stream().allMatch(entry -> entry.sizeBytes() == 0)) {
      FailureHandler.say("those logs are empty.");
    }
  }

  /** Between the lines that {@code yarn logs} puts around it. */
  void print(Entry entry, OutputStream out) throws IOException {
    LogName log = entry.name();
    YarnLogFrame frame = new YarnLogFrame(log.container(), log.node(), log.file());
    if (named) {
      out.write(frame.head(entry.aggregated(), entry.modifiedAtMs(), entry.sizeBytes()));
    }
    copy(entry, out);
    if (named) {
      out.write(frame.foot());
    }
  }

  /** What is added after the listing is left out, so that LogLength is true. */
  private void copy(Entry entry, OutputStream out) {
    long offset = size < 0 ? Math.max(0, entry.sizeBytes() + size) : 0;
    long length = size < 0 ? entry.sizeBytes() - offset : Math.min(size, entry.sizeBytes());
    if (length > 0) {
      logs.read(entry, offset, length, ContainerOutput.direct(out)).join();
    }
  }

  private static String title(Entry entry) {
    return YarnLogFrame.title(entry.name().container(), entry.name().node());
  }

  private static String aggregationType(Entry entry) {
    return YarnLogFrame.aggregationType(entry.aggregated());
  }

  static String listContainers(List<Entry> entries, boolean applicationEnded) {
    return "Application State: "
        + (applicationEnded ? "Completed.\n" : "Running.\n")
        + entries.stream().map(LogPrinter::title).distinct().collect(Collectors.joining("\n"));
  }

  static String listFiles(List<Entry> entries) {
    YarnTable<Entry> table =
        new YarnTable<Entry>()
            .column("LogFile", 30, entry -> entry.name().plain().file())
            .column("LogLength", 30, Entry::sizeBytes)
            .column("LastModificationTime", 30, entry -> LocalTimes.yarn(entry.modifiedAtMs()))
            .column("LogAggregationType", 30, LogPrinter::aggregationType);
    List<String> lines = new ArrayList<>();
    entries.stream()
        .collect(Collectors.groupingBy(LogPrinter::title, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (title, files) ->
                Collections.addAll(
                    lines,
                    title,
                    "=".repeat(title.length()),
                    table
                        .of(files)
                        .replaceFirst("\n", "\n" + "=".repeat(2 * title.length()) + "\n")));
    return String.join("\n", lines);
  }

  static String terminalTable(List<Entry> entries, ShortIds ids) {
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
        aggregationType(entry));
  }
}
