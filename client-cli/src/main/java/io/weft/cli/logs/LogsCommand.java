package io.weft.cli.logs;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.math.LongMath;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.SettingOptions;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.ShortIds;
import io.weft.cli.output.ContainerOutput;
import io.weft.cli.output.JsonOption;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Sizes;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ErrorCode;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.ApplicationLogs.Entry;
import io.weft.sdk.client.Reports;
import io.weft.sdk.client.WeftClient;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "logs",
    description = "Print the logs of an application's containers, running or ended.",
    sortOptions = false,
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE,
    exitCodeOnExecutionException = YarnStyleFailure.EXIT_CODE)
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

  @Option(
      names = {"-size_limit_mb", "--size_limit_mb"},
      paramLabel = "MB",
      description = "Print nothing if that would be more than this. Negative is no limit.")
  private long limitMb = -1;

  @Option(names = "--raw", description = "Print only what the files hold, with no names.")
  private boolean raw;

  @Option(
      names = {"-out", "--out"},
      paramLabel = "DIR",
      description = "Save them as DIR/NODE/CONTAINER instead.")
  private @Nullable Path folder;

  @Option(
      names = {"-show_container_log_info", "--show_container_log_info"},
      description = "List the files instead. So does --json.")
  private boolean listFiles;

  @Option(
      names = {"-show_application_log_info", "--show_application_log_info"},
      description = "List their containers instead.")
  private boolean listContainers;

  @Option(
      names = {"-list_nodes", "--list_nodes"},
      description = "List their nodes instead.")
  private boolean listNodes;

  @Mixin private JsonOption format = new JsonOption();

  @Mixin private SettingOptions overrides = new SettingOptions();

  @Override
  public Integer call() {
    boolean lists = listFiles || listContainers || listNodes || format.isJson();
    if (follow && (folder != null || lists || isHeadOnly())) {
      throw WeftException.invalidRequest(
          "-f goes with neither -out, a listing, --json nor a positive -size.");
    }
    try (ClusterSession session = ClusterSession.open(overrides)) {
      selection.completeIds(id -> whole(id, session));
      return print(session, selection.application()) ? 0 : YarnStyleFailure.EXIT_CODE;
    } catch (IOException | CompletionException failure) {
      if (ContainerOutput.isClosed(failure)) {
        return cannotWrite(failure);
      }
      throw RpcErrors.fromWire(failure);
    }
  }

  /** Returns whether all that was asked for could be read. */
  private boolean print(ClusterSession session, ApplicationId id) throws IOException {
    WeftClient client = session.client();
    try (ApplicationLogs logs = client.logs(id, selection.formerOwner())) {
      if (follow) {
        LogFollower follower = new LogFollower(logs, selection, Math.min(0, size), !raw);
        if (follower.followUntil(
            CompletableFuture.supplyAsync(() -> unlessForgotten(() -> client.awaitEnd(id))))) {
          return true;
        }
        select(logs.list(), client, id);
        return false;
      }
      ApplicationLogs.Listing listing = logs.list();
      show(select(listing, client, id), logs, session);
      return listing.failures().isEmpty();
    }
  }

  private static String whole(String id, ClusterSession session) {
    if (ShortIds.isContainer(id)) {
      return session.ids().container(id, application -> withLogs(application, session)).toString();
    }
    return ShortIds.isAttempt(id)
        ? session.ids().attempt(id).toString()
        : session.ids().application(id).toString();
  }

  private static Stream<ContainerId> withLogs(ApplicationId application, ClusterSession session) {
    try (ApplicationLogs logs = session.client().logs(application)) {
      return logs.list().entries().stream().map(entry -> entry.name().container());
    }
  }

  private boolean isHeadOnly() {
    return size >= 0 && size != Long.MAX_VALUE;
  }

  private List<Entry> select(ApplicationLogs.Listing listing, WeftClient client, ApplicationId id) {
    listing
        .failures()
        .forEach(
            (node, why) -> FailureHandler.say("the logs on " + node + " cannot be read: " + why));
    List<Entry> selected = selection.of(listing.entries());
    if (!selected.isEmpty()) {
      return selected;
    }
    if (!listing.entries().isEmpty()) {
      throw WeftException.invalidRequest(
          "No log matches. 'weft logs " + id + " -show_container_log_info' lists them all.");
    }
    Optional<ApplicationReport> report = unlessForgotten(() -> client.report(id));
    if (report.isEmpty()) {
      throw new WeftException(
          ErrorCode.APPLICATION_NOT_FOUND,
          ("There is no %s, and %s no logs under that id. An administrator can read another"
                  + " user's forgotten application with -appOwner USER.")
              .formatted(
                  id,
                  selection.formerOwner().isEmpty()
                      ? "you have"
                      : "'" + selection.formerOwner() + "' has"));
    }
    throw WeftException.invalidRequest(
        Reports.isFinal(report.get())
            ? id + " has no logs. It never ran, or they are no longer kept."
            : id + " has no logs yet. 'weft why " + id + "' says what it waits for.");
  }

  private void show(List<Entry> entries, ApplicationLogs logs, ClusterSession session)
      throws IOException {
    if (listNodes) {
      List<String> nodes =
          entries.stream().map(entry -> entry.name().node().toString()).distinct().toList();
      format.print(() -> String.join("\n", nodes), () -> nodes);
    } else if (listFiles || listContainers || format.isJson()) {
      format.print(
          () ->
              listFiles
                  ? LogPrinter.listFiles(entries)
                  : LogPrinter.listContainers(entries, hasEnded(session.client())),
          () -> LogPrinter.terminalTable(entries, session.ids()),
          () -> Lists.transform(entries, LogPrinter::json));
    } else if (folder == null) {
      requireWithinLimit(entries);
      new LogPrinter(logs, size, !raw).show(entries);
    } else {
      requireWithinLimit(entries);
      save(entries, new LogPrinter(logs, size, !raw), folder);
    }
  }

  private boolean hasEnded(WeftClient client) {
    return unlessForgotten(() -> client.report(selection.application()))
        .map(Reports::isFinal)
        .orElse(true);
  }

  private static Optional<ApplicationReport> unlessForgotten(Supplier<ApplicationReport> report) {
    try {
      return Optional.of(report.get());
    } catch (WeftException failure) {
      if (failure.code() == ErrorCode.APPLICATION_NOT_FOUND) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private void requireWithinLimit(List<Entry> entries) {
    long eachBytes = size < 0 ? LongMath.saturatedSubtract(0, size) : size;
    long bytes = entries.stream().mapToLong(entry -> Math.min(entry.sizeBytes(), eachBytes)).sum();
    if (limitMb >= 0 && bytes > LongMath.saturatedMultiply(limitMb, Sizes.MEBIBYTE)) {
      throw WeftException.invalidRequest(
          "Those logs hold %s. Choose fewer, cut them with -size, or raise -size_limit_mb."
              .formatted(Sizes.ofBytes(bytes)));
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
}
