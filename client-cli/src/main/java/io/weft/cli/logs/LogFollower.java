package io.weft.cli.logs;

import io.weft.cli.frame.FailureHandler;
import io.weft.cli.output.ContainerOutput;
import io.weft.common.containers.RolledLog;
import io.weft.common.ids.ContainerId;
import io.weft.common.text.PlainText;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.ApplicationLogs.Entry;
import io.weft.sdk.client.LogName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Prints lines as they are written, from each selected log that exists or comes to. */
final class LogFollower {
  /** A container may make a new log at any time, and nothing announces that. */
  private static final long LOOK_FOR_NEW_LOGS_MS = 1000;

  /** A log that its container may still write to, until it is rolled. */
  private record Growing(Entry entry, CompletableFuture<Void> rolled, CompletableFuture<?> done) {}

  private final ApplicationLogs logs;
  private final LogSelection selection;
  private final long offset;
  private final boolean tagged;
  private final Map<LogName, Growing> growing = new HashMap<>();
  private final Set<LogName> rolled = new HashSet<>();

  /** Completes once a container's rolled logs have been printed, one after the other. */
  private final Map<ContainerId, CompletableFuture<?>> backlogs = new HashMap<>();

  private final CompletableFuture<Boolean> stop = new CompletableFuture<>();
  private final AtomicBoolean complete = new AtomicBoolean(true);

  LogFollower(ApplicationLogs logs, LogSelection selection, long offset, boolean tagged) {
    this.logs = logs;
    this.selection = selection;
    this.offset = offset;
    this.tagged = tagged;
  }

  /** Returns whether there were logs, and all of them were printed. */
  boolean followUntil(CompletableFuture<?> applicationEnded) {
    var unused = applicationEnded.whenComplete((report, failure) -> settle(failure));
    boolean last = false;
    followNewLogs(offset);
    while (!last) {
      last =
          hasOnlyContainerEnded()
              || stop.copy()
                  .completeOnTimeout(false, LOOK_FOR_NEW_LOGS_MS, TimeUnit.MILLISECONDS)
                  .join();
      followNewLogs(0);
    }
    backlogs.values().forEach(CompletableFuture::join);
    growing.values().forEach(log -> log.done().join());
    return complete.get() && !(growing.isEmpty() && rolled.isEmpty());
  }

  private boolean hasOnlyContainerEnded() {
    return selection.isOneContainer()
        && !growing.isEmpty()
        && growing.values().stream().allMatch(log -> log.done().isDone());
  }

  private void settle(@Nullable Throwable failure) {
    if (failure == null) {
      stop.complete(true);
    } else {
      stop.completeExceptionally(failure);
    }
  }

  private void followNewLogs(long start) {
    for (Entry entry : selection.of(logs.list().entries())) {
      if (!RolledLog.isRolled(entry.name().file())) {
        growing.computeIfAbsent(entry.name(), name -> follow(entry, start));
      } else if (rolled.add(entry.name())) {
        backlogs.put(entry.name().container(), printRolled(entry, start));
      }
    }
  }

  private Growing follow(Entry entry, long start) {
    CompletableFuture<Void> isRolled = new CompletableFuture<>();
    return new Growing(
        entry, isRolled, print(entry, output -> logs.follow(entry, start, output, isRolled)));
  }

  private CompletableFuture<?> printRolled(Entry entry, long start) {
    Growing followed = growing.get(entry.name().plain());
    if (followed == null || !followed.entry().precedes(entry)) {
      return print(entry, output -> logs.read(entry, start, Long.MAX_VALUE, output));
    }
    // It is being printed under its old name, which the container's next file may take.
    growing.remove(entry.name().plain());
    followed.rolled().complete(null);
    return CompletableFuture.allOf(backlog(entry), followed.done());
  }

  private CompletableFuture<?> print(
      Entry entry, Function<ContainerOutput, CompletableFuture<Void>> transfer) {
    LogName log = entry.name().plain();
    String tag = tagged ? PlainText.oneLine(log.container() + "/" + log.file()) + ": " : "";
    ContainerOutput output = ContainerOutput.inLines(ContainerOutput.STDOUT, tag);
    return backlog(entry)
        .thenCompose(printed -> transfer.apply(output))
        .whenComplete((done, failure) -> output.end())
        .exceptionally(this::report);
  }

  private CompletableFuture<?> backlog(Entry entry) {
    return backlogs.getOrDefault(entry.name().container(), CompletableFuture.completedFuture(null));
  }

  private @Nullable Void report(Throwable failure) {
    complete.set(false);
    if (ContainerOutput.isClosed(failure)) {
      stop.completeExceptionally(failure);
    } else {
      FailureHandler.report(failure);
    }
    return null;
  }
}
