package io.weft.rm.queues;

import io.weft.common.errors.WeftException;
import io.weft.common.resources.Sizes;
import io.weft.common.text.PlainText;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.QueueEdit;
import io.weft.proto.StoredRecord;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queue files as they were read, with administrators' edits applied. It is slow to work out.
 */
public record EditedQueueFiles(SchedulerConfiguration configuration, QueueEdits edits) {
  private static final Logger LOG = LoggerFactory.getLogger(EditedQueueFiles.class);

  public static EditedQueueFiles of(SchedulerConfiguration files, QueueEdits edits) {
    try {
      return new EditedQueueFiles(
          edits.isEmpty() ? files : files.withChanges(edits.changes()), edits);
    } catch (WeftException e) {
      throw WeftException.invalidConfiguration(
          "The queue file does not fit the changes made with 'weft queue' to %s. Revert those, or mend the file. %s"
              .formatted(edits.paths(), e.getMessage()));
    }
  }

  /**
   * Edits that no longer fit the file must not stop a start, since reverting them takes a daemon.
   * Nor may that open a queue which they had closed.
   */
  public static EditedQueueFiles recovered(
      SchedulerConfiguration files, List<StoredRecord> records) {
    QueueEdits edits = QueueEdits.storedIn(records);
    try {
      return of(files, edits);
    } catch (WeftException e) {
      LOG.error(
          "Of the stored changes, only ACLs and states apply for now. {}",
          PlainText.indented(e.getMessage()));
    }
    try {
      return new EditedQueueFiles(files.withChanges(edits.accessChanges()), edits);
    } catch (WeftException e) {
      LOG.error("Those were made for another policy, so only the queue file applies.");
      return new EditedQueueFiles(files, edits);
    }
  }

  /** Unchanged by a request that it already includes. */
  public EditedQueueFiles edited(ChangeQueuesRequest request) {
    if (edits.includes(request)) {
      return this;
    }
    List<QueueEdit> later = request.getEditsList();
    checkTargets(later);
    QueueEdits all = edits.followedBy(later).remembering(request);
    if (all.toRecord().getSerializedSize() > StateStore.MAX_RECORD_BYTES) {
      throw WeftException.invalidRequest(
          "The stored queue edits would pass %s. Move some into the queue file, and revert them."
              .formatted(Sizes.ofBytes(StateStore.MAX_RECORD_BYTES)));
    }
    return new EditedQueueFiles(configuration.withChanges(all.changes()), all);
  }

  /** An edit may name a queue that an earlier one in the same batch brings about. */
  private void checkTargets(List<QueueEdit> batch) {
    List<String> reshaped = new ArrayList<>();
    for (QueueEdit edit : batch) {
      if (edit.getKind() != QueueEdit.Kind.REVERT
          && reshaped.stream().noneMatch(top -> QueueEdits.isWithin(edit, top))) {
        configuration.checkTarget(QueueEdits.changeOf(edit));
      }
      if (edit.getKind() != QueueEdit.Kind.UPDATE) {
        reshaped.add(edit.getPath());
      }
    }
  }
}
