package io.weft.cli.logs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Throwables;
import com.google.common.io.MoreFiles;
import io.weft.cli.frame.Failures;
import io.weft.cli.local.Clusters;
import io.weft.cli.output.ContainerOutput;
import io.weft.cli.output.Format;
import io.weft.cli.output.Json;
import io.weft.cli.output.Table;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.ApplicationLogs.Entry;
import io.weft.sdk.client.Reports;
import io.weft.sdk.client.WeftClient;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "logs",
    description = "Print the logs of an application's containers, running or ended.",
    sortOptions = false)
public final class LogsCommand implements Callable<Integer> {
  @Mixin private LogSelection selection = new LogSelection();

  @Option(
      names = {"-f", "--follow"},
      description = "Keep printing until the application ends.")
  private boolean follow;

  @Option(
      names = {"-size", "--size"},
      paramLabel = "BYTES",
      description = "Only the first BYTES of each file or, if negative, the last.")
  private long size = Long.MAX_VALUE;

  @Option(names = "--raw", description = "Print only what the files hold, with no names.")
  private boolean raw;

  @Option(
      names = {"-out", "--out"},
      paramLabel = "DIR",
      description = "Save them as DIR/NODE/CONTAINER instead.")
  private @Nullable Path folder;

  @Option(
      names = {
        "-show_container_log_info",
        "--show_container_log_info",
        "-show_application_log_info"
      },
      description = "List the files instead. So does --json.")
  private boolean listFiles;

  @Option(
      names = {"-list_nodes", "--list_nodes"},
      description = "List their nodes instead.")
  private boolean listNodes;

  @Mixin private Format format = new Format();

  @Override
  public Integer call() {
    ApplicationId id = selection.application();
    if (follow && (folder != null || listFiles || listNodes || format.isJson() || isHeadOnly())) {
      throw WeftException.invalidRequest(
          "-f goes with neither -out, a listing, --json nor a positive -size.");
    }
    try (WeftClient client = WeftClient.connect(Clusters.existing());
        ApplicationLogs logs = client.logs(id)) {
      if (follow) {
        LogFollower follower = new LogFollower(logs, selection, Math.min(0, size), !raw);
        if (follower.followUntil(CompletableFuture.supplyAsync(() -> client.awaitEnd(id)))) {
          return 0;
        }
        select(logs.list(), client, id);
        return 1;
      }
      ApplicationLogs.Listing listing = logs.list();
      show(select(listing, client, id), logs);
      return listing.failures().isEmpty() ? 0 : 1;
    } catch (IOException | CompletionException failure) {
      return ContainerOutput.isClosed(failure) ? cannotWrite(failure) : Failures.report(failure);
    }
  }

  private boolean isHeadOnly() {
    return size >= 0 && size != Long.MAX_VALUE;
  }

  private List<Entry> select(ApplicationLogs.Listing listing, WeftClient client, ApplicationId id) {
    listing
        .failures()
        .forEach((node, why) -> Failures.say("the logs on " + node + " cannot be read: " + why));
    List<Entry> selected = selection.of(listing.entries());
    if (!selected.isEmpty()) {
      return selected;
    }
    if (!listing.entries().isEmpty()) {
      throw WeftException.invalidRequest(
          "No log matches. 'weft logs " + id + " -show_container_log_info' lists them all.");
    }
    throw WeftException.invalidRequest(
        Reports.isFinal(client.report(id))
            ? id + " has no logs. It never ran, or they are no longer kept."
            : id + " has no logs yet. 'weft why " + id + "' says what it waits for.");
  }

  private void show(List<Entry> entries, ApplicationLogs logs) throws IOException {
    if (listNodes) {
      List<String> nodes =
          entries.stream().map(entry -> entry.name().node().toString()).distinct().toList();
      format.print(() -> String.join("\n", nodes), () -> Json.array(nodes, TextNode::new));
    } else if (listFiles || format.isJson()) {
      format.print(() -> table(entries), () -> Json.array(entries, LogsCommand::json));
    } else {
      LogPrinter printer = new LogPrinter(logs, size, !raw);
      if (folder == null) {
        for (Entry entry : entries) {
          printer.print(entry, ContainerOutput.STDOUT);
        }
      } else {
        save(entries, printer, folder);
      }
    }
  }

  private static void save(List<Entry> entries, LogPrinter printer, Path folder)
      throws IOException {
    Map<Path, List<Entry>> byFile =
        entries.stream().collect(Collectors.groupingBy(entry -> fileFor(entry, folder)));
    for (Map.Entry<Path, List<Entry>> file : byFile.entrySet()) {
      MoreFiles.createParentDirectories(file.getKey());
      try (OutputStream out = Files.newOutputStream(file.getKey())) {
        for (Entry entry : file.getValue()) {
          printer.print(entry, out);
        }
      }
    }
  }

  private static Path fileFor(Entry entry, Path folder) {
    String node = entry.name().node().toString().replaceAll("[^\\w.-]", "_");
    return folder.resolve(node).resolve(entry.name().container().toString());
  }

  private int cannotWrite(Exception failure) {
    if (folder == null) {
      return ContainerOutput.exitCodeFor(failure);
    }
    throw WeftException.invalidRequest(
        "Cannot write in " + folder + " (" + Throwables.getRootCause(failure) + ").");
  }

  private static String table(List<Entry> entries) {
    return new Table<Entry>()
        .column("Container", 42, entry -> entry.name().container())
        .column("Node", 16, entry -> entry.name().node())
        .column("LogFile", 16, entry -> entry.name().file())
        .column("LogLength", 12, Entry::sizeBytes)
        .column("LastModificationTime", 24, entry -> Instant.ofEpochMilli(entry.modifiedAtMs()))
        .of(entries);
  }

  private static ObjectNode json(Entry entry) {
    return Json.object()
        .put("containerId", entry.name().container().toString())
        .put("nodeId", entry.name().node().toString())
        .put("fileName", entry.name().file())
        .put("fileSize", entry.sizeBytes())
        .put("lastModifiedTime", entry.modifiedAtMs());
  }
}
