package io.weft.nm.logs;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.config.Settings;
import io.weft.common.loop.Clock;
import io.weft.common.text.PlainText;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.files.UserFiles;
import io.weft.nm.state.CurrentRegistration;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.FileTask;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Removes expired logs and history from the cluster's folder. Every node goes round all the users
 * who have a folder there, so it does not matter who is idle, or which nodes have left.
 */
public final class ExpiredFileCleaner {
  private static final long FIRST_TURN_MS = 30_000;

  private final long logRetentionMs;
  private final long historyRetentionMs;
  private final long intervalMs;
  private final CurrentRegistration registration;
  private final UserFiles files;
  private final BlockingThreads workers;
  private final AtomicBoolean isBusy = new AtomicBoolean();
  private volatile long dueAtMs;

  public ExpiredFileCleaner(
      Settings settings,
      CurrentRegistration registration,
      UserFiles files,
      BlockingThreads workers) {
    long intervalSeconds = settings.get(LogKeys.EXPIRY_INTERVAL_SECONDS);
    this.logRetentionMs =
        TimeUnit.SECONDS.toMillis(settings.get(LogKeys.AGGREGATED_RETENTION_SECONDS));
    this.historyRetentionMs = settings.get(ClusterKeys.HISTORY_MAX_AGE).toMillis();
    this.intervalMs =
        TimeUnit.SECONDS.toMillis(
            intervalSeconds < 1 ? LogKeys.EXPIRY_INTERVAL_SECONDS.defaultValue() : intervalSeconds);
    this.dueAtMs = Clock.SYSTEM.monotonicMs() + Math.min(FIRST_TURN_MS, intervalMs);
    this.registration = registration;
    this.files = files;
    this.workers = workers;
  }

  /** One user in each interval, since each needs a helper process. It does not block. */
  public void beginTurnIfDue() {
    if (Clock.SYSTEM.monotonicMs() >= dueAtMs && isBusy.compareAndSet(false, true)) {
      dueAtMs = Clock.SYSTEM.monotonicMs() + intervalMs;
      workers.start(
          "list the users in the cluster's folder",
          () -> {
            try {
              takeTurn();
            } finally {
              isBusy.set(false);
            }
          });
    }
  }

  private void takeTurn() throws IOException {
    FileTask.Builder list =
        FileTask.newBuilder()
            .setUser(UnixAccount.OWN.name())
            .setListUsers(registration.clusterDir());
    List<String> users = files.perform(UnixAccount.OWN, list).getNamesList();
    if (users.isEmpty()) {
      return;
    }
    // The clock picks, so that a node that restarts often still gets round to everyone.
    long turn = Clock.SYSTEM.wallMs() / intervalMs + registration.node().hashCode();
    String user = users.get(Math.floorMod(turn, users.size()));
    FileTask.ExpireArchivedLogs.Builder logs =
        FileTask.ExpireArchivedLogs.newBuilder()
            .setClusterDir(registration.clusterDir())
            .setBeforeMs(logRetentionMs < 0 ? 0 : Clock.SYSTEM.wallMs() - logRetentionMs);
    BlockingThreads.attempt(
        "remove the expired logs of " + PlainText.oneLine(user),
        () -> files.performFor(user, FileTask.newBuilder().setExpireArchivedLogs(logs)));

    FileTask.ExpireHistory.Builder history =
        FileTask.ExpireHistory.newBuilder()
            .setClusterDir(registration.clusterDir())
            .setBeforeMs(Clock.SYSTEM.wallMs() - historyRetentionMs);
    BlockingThreads.attempt(
        "remove the expired history of " + PlainText.oneLine(user),
        () -> files.performFor(user, FileTask.newBuilder().setExpireHistory(history)));
  }
}
