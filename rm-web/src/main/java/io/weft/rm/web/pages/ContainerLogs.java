package io.weft.rm.web.pages;

import com.google.common.collect.Streams;
import io.weft.common.containers.ContainerIndex.Entry;
import io.weft.common.containers.ContainerIndex.Status;
import io.weft.common.containers.RolledLog;
import io.weft.common.ids.ContainerId;
import io.weft.common.web.SearchTerms;
import io.weft.rm.web.files.RemoteLogs.Listing;
import io.weft.rm.web.files.RemoteLogs.Log;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One container on the Logs tab.
 *
 * @param entry what its master says of it, if anything
 * @param files none if it has not begun, or they are lost
 */
public record ContainerLogs(
    ContainerId id, boolean isMaster, Optional<Entry> entry, List<Log> files) {
  private static final Comparator<ContainerLogs> ORDER =
      Comparator.comparing((ContainerLogs each) -> !each.isMaster())
          .thenComparing(each -> each.entry().map(Entry::rank).orElse(Integer.MAX_VALUE))
          .thenComparing(ContainerLogs::id);

  static List<ContainerLogs> allIn(Listing listing, Set<ContainerId> masters) {
    Map<ContainerId, Entry> entries = listing.index().entries();
    Map<ContainerId, List<Log>> files = new HashMap<>();
    entries.keySet().forEach(id -> files.put(id, new ArrayList<>()));
    for (Log log : listing.logs()) {
      files.computeIfAbsent(log.container(), first -> new ArrayList<>()).add(log);
    }
    List<ContainerLogs> all = new ArrayList<>();
    files.forEach(
        (id, logs) ->
            all.add(
                new ContainerLogs(
                    id, masters.contains(id), Optional.ofNullable(entries.get(id)), logs)));
    all.sort(ORDER);
    return all;
  }

  /** The first with the worst status among those that have a name, or else the latest master. */
  static Optional<ContainerLogs> toOpen(List<ContainerLogs> all) {
    return all.stream()
        .filter(each -> each.entry().isPresent())
        .reduce((first, next) -> next.status().compareTo(first.status()) > 0 ? next : first)
        .or(() -> all.stream().reduce((first, next) -> next.isMaster() ? next : first));
  }

  public String name() {
    String name =
        entry.map(Entry::name).orElse(isMaster ? "ApplicationMaster" : "Container " + id.counter());
    int attempt = id.attempt().number();
    return attempt > 1 && (isMaster || entry.isEmpty()) ? name + ", attempt " + attempt : name;
  }

  public boolean hasFailed() {
    return status() != Status.OK;
  }

  public String detail() {
    return entry.map(Entry::detail).orElse("");
  }

  SearchTerms.Fields searchFields() {
    return new SearchTerms.Fields(
        hasFailed() ? List.of("failed") : List.of(), List.of(name()), List.of(id.toString()));
  }

  /**
   * The one that is named. Otherwise stderr after a failure, or the larger of stdout and stderr.
   */
  Optional<Log> file(String name) {
    long stderrBytes = named("stderr").map(Log::sizeBytes).orElse(0L);
    long stdoutBytes = named("stdout").map(Log::sizeBytes).orElse(0L);
    return named(name)
        .or(() -> lastRolled(name))
        .or(() -> named(stderrBytes > (hasFailed() ? 0 : stdoutBytes) ? "stderr" : "stdout"))
        .or(() -> files.stream().findFirst());
  }

  private Optional<Log> named(String name) {
    return files.stream().filter(log -> log.name().equals(name)).findFirst();
  }

  private Optional<Log> lastRolled(String name) {
    return Streams.findLast(
        files.stream().filter(log -> RolledLog.plainName(log.name()).equals(name)));
  }

  private Status status() {
    return entry.map(Entry::status).orElse(Status.OK);
  }
}
