package io.weft.rm.apps;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.rm.scheduler.User;
import io.weft.rm.term.StreamSender;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Pushes an application's report to the clients that watch it, whenever it has changed. */
final class ReportWatchers {
  private static final int MAX_PER_VIEWER = 256;

  /** Reasons are worked out on demand, which is too dear to do after every scheduling pass. */
  private static final Duration REASON_DELAY = Duration.ofMillis(250);

  private static final int REASONS_AT_ONCE = 25;

  private static final class Watcher {
    private final User viewer;
    private final StreamSender<ApplicationReport> sender;
    private @Nullable ApplicationReport lastSeen;

    Watcher(User viewer, StreamSender<ApplicationReport> sender) {
      this.viewer = viewer;
      this.sender = sender;
    }
  }

  private final EventLoop loop;
  private final ApplicationReports reports;
  private final Multimap<Application, Watcher> byApplication = LinkedHashMultimap.create();
  private final Deque<Application> awaitingReasons = new ArrayDeque<>();
  private boolean reasonsStale;
  private boolean refreshDue;

  ReportWatchers(EventLoop loop, ApplicationReports reports) {
    this.loop = loop;
    this.reports = reports;
  }

  /** Returns what ends the watch. */
  Runnable add(Application application, User viewer, StreamSender<ApplicationReport> sender) {
    Collection<Watcher> watchers = byApplication.get(application);
    if (watchers.stream().filter(each -> each.viewer.name().equals(viewer.name())).count()
        >= MAX_PER_VIEWER) {
      throw new WeftException(
          ErrorCode.OVERLOADED,
          "%s has %d watches on %s, which is the limit."
              .formatted(viewer.name(), MAX_PER_VIEWER, application.id()));
    }
    Watcher watcher = new Watcher(viewer, sender);
    watchers.add(watcher);
    changed(application);
    return () -> byApplication.remove(application, watcher);
  }

  void changed(Application application) {
    for (Watcher watcher : byApplication.get(application)) {
      ApplicationReport report = reports.full(application, watcher.viewer);
      ApplicationReport essence = withoutMeters(report);
      if (!essence.equals(watcher.lastSeen)) {
        watcher.lastSeen = essence;
        watcher.sender.send(report);
      }
      if (report.getFinishedAtMs() != 0) {
        watcher.sender.complete();
      }
    }
  }

  void reasonsMayHaveChanged() {
    reasonsStale = true;
    refreshLater();
  }

  private void refreshLater() {
    if (!refreshDue && !byApplication.isEmpty()) {
      refreshDue = true;
      loop.after(REASON_DELAY, this::refreshReasons);
    }
  }

  /**
   * Goes round the waiting applications a few at a time, so that a crowd cannot hold up the loop.
   */
  private void refreshReasons() {
    refreshDue = false;
    if (awaitingReasons.isEmpty()) {
      reasonsStale = false;
      byApplication.keySet().stream()
          .filter(application -> application.announcedState() == ApplicationState.ACCEPTED)
          .forEach(awaitingReasons::add);
    }
    for (int done = 0; done < REASONS_AT_ONCE && !awaitingReasons.isEmpty(); done++) {
      changed(awaitingReasons.remove());
    }
    if (reasonsStale || !awaitingReasons.isEmpty()) {
      refreshLater();
    }
  }

  /** These rise all the time, so they are no news in themselves. */
  private static ApplicationReport withoutMeters(ApplicationReport report) {
    return report.toBuilder().clearMemoryMbSeconds().clearVcoreSeconds().clearUsage().build();
  }
}
