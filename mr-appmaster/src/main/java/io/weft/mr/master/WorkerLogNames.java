package io.weft.mr.master;

import io.weft.common.containers.ContainerIndex.Entry;
import io.weft.common.containers.ContainerIndex.Status;
import io.weft.common.ids.ContainerId;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.RunState;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Names each container's logs for its first task, and marks those in which an attempt failed. */
final class WorkerLogNames implements Consumer<JournalRecord> {
  private static final String AND_LATER = " and later tasks";

  private final Consumer<Entry> index;
  private final Map<ContainerId, Entry> entries = new HashMap<>();
  private final Map<TaskAttemptId, ContainerId> running = new HashMap<>();

  WorkerLogNames(ContainerId master, Consumer<Entry> index) {
    this.index = index;
    write(master, "ApplicationMaster", Status.OK, "");
  }

  @Override
  public void accept(JournalRecord record) {
    if (record.hasAttemptStarted()) {
      started(record.getAttemptStarted());
    } else if (record.hasAttemptFinished()) {
      finished(record.getAttemptFinished());
    }
  }

  private void started(AttemptStarted start) {
    TaskAttemptId attempt = TaskAttemptId.from(start.getAttempt());
    ContainerId container = ContainerId.from(start.getContainer());
    running.put(attempt, container);
    Entry known = entries.get(container);
    if (known == null) {
      write(container, name(attempt), Status.OK, "");
    } else if (!start.getInMaster() && !known.name().endsWith(AND_LATER)) {
      write(container, known.name() + AND_LATER, known.status(), known.detail());
    }
  }

  private void finished(AttemptFinished end) {
    TaskAttemptId attempt = TaskAttemptId.from(end.getAttempt());
    Entry known = entries.get(running.remove(attempt));
    if (known != null && end.getState() == RunState.RUN_FAILED) {
      write(
          known.container(),
          known.name(),
          end.getLastChance() ? Status.FAILED : Status.RETRIED,
          name(attempt) + " failed: " + end.getDiagnostics().lines().findFirst().orElse(""));
    }
  }

  private void write(ContainerId container, String name, Status status, String detail) {
    Entry entry = new Entry(container, 0, name, status, detail);
    entries.put(container, entry);
    index.accept(entry);
  }

  private static String name(TaskAttemptId attempt) {
    return (attempt.task().isMap() ? "Map " : "Reducer ") + attempt.task().index();
  }
}
