package io.weft.rm.queues;

import com.google.common.collect.Maps;
import io.weft.common.errors.WeftException;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.QueueEdit;
import io.weft.proto.StoredQueueEdits;
import io.weft.proto.StoredRecord;
import io.weft.rm.scheduler.policy.QueueChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The changes that administrators have made on top of the queue file. Later edits are folded into
 * earlier ones, so the list grows with the queues touched, not with time.
 *
 * @param requestIds of the latest requests, to recognize a retry whose first answer was lost
 */
public record QueueEdits(List<QueueEdit> edits, List<Long> requestIds) {
  private static final int REMEMBERED_REQUESTS = 1000;

  public QueueEdits {
    edits = List.copyOf(edits);
    requestIds = List.copyOf(requestIds);
  }

  static QueueEdits storedIn(List<StoredRecord> records) {
    List<StoredQueueEdits> stored = records.stream().map(StoredRecord::getQueueEdits).toList();
    return new QueueEdits(
        stored.stream().flatMap(each -> each.getEditsList().stream()).toList(),
        stored.stream().flatMap(each -> each.getRequestIdsList().stream()).toList());
  }

  boolean includes(ChangeQueuesRequest request) {
    return requestIds.contains(request.getRequestId());
  }

  QueueEdits remembering(ChangeQueuesRequest request) {
    if (request.getRequestId() == 0) {
      return this;
    }
    List<Long> ids = new ArrayList<>(requestIds);
    ids.add(request.getRequestId());
    return new QueueEdits(
        edits, ids.subList(Math.max(0, ids.size() - REMEMBERED_REQUESTS), ids.size()));
  }

  boolean isEmpty() {
    return edits.isEmpty();
  }

  String paths() {
    return edits.stream().map(QueueEdit::getPath).distinct().collect(Collectors.joining(", "));
  }

  List<QueueChange> changes() {
    return edits.stream().map(QueueEdits::changeOf).toList();
  }

  /** What the edits say of who may use the file's queues. One that they remove is stopped. */
  List<QueueChange> accessChanges() {
    return edits.stream()
        .map(edit -> new QueueChange(QueueChange.Kind.UPDATE, edit.getPath(), accessIn(edit)))
        .toList();
  }

  private static Map<String, String> accessIn(QueueEdit edit) {
    return edit.getKind() == QueueEdit.Kind.REMOVE
        ? Map.of("state", "STOPPED")
        : Maps.filterKeys(edit.getPropertiesMap(), name -> name.matches("state|acl.*"));
  }

  static QueueChange changeOf(QueueEdit edit) {
    QueueChange.Kind kind =
        switch (edit.getKind()) {
          case ADD -> QueueChange.Kind.ADD;
          case UPDATE, REVERT -> QueueChange.Kind.UPDATE;
          case REMOVE -> QueueChange.Kind.REMOVE;
          case UNRECOGNIZED -> throw WeftException.invalidRequest("That kind of edit is unknown.");
        };
    return new QueueChange(kind, edit.getPath(), edit.getPropertiesMap());
  }

  static boolean isWithin(QueueEdit edit, String top) {
    return (edit.getPath() + ".").startsWith(top + ".");
  }

  StoredRecord toRecord() {
    return StoredRecord.newBuilder()
        .setQueueEdits(
            StoredQueueEdits.newBuilder().addAllEdits(edits).addAllRequestIds(requestIds))
        .build();
  }

  QueueEdits followedBy(List<QueueEdit> later) {
    List<QueueEdit> folded = new ArrayList<>(edits);
    later.forEach(edit -> fold(folded, edit));
    return new QueueEdits(folded, requestIds);
  }

  private static void fold(List<QueueEdit> edits, QueueEdit edit) {
    String path = edit.getPath();
    List<QueueEdit> same = edits.stream().filter(each -> each.getPath().equals(path)).toList();
    Optional<QueueEdit> latest =
        same.stream().reduce((a, b) -> b).filter(each -> each.getKind() != QueueEdit.Kind.REMOVE);
    Predicate<QueueEdit> within = each -> isWithin(each, path);
    switch (edit.getKind()) {
      case UPDATE ->
          latest.ifPresentOrElse(
              earlier ->
                  edits.set(
                      edits.lastIndexOf(earlier),
                      earlier.toBuilder().putAllProperties(edit.getPropertiesMap()).build()),
              () -> edits.add(edit));
      case REMOVE -> {
        edits.removeIf(within);
        if (same.isEmpty() || same.get(0).getKind() != QueueEdit.Kind.ADD) {
          edits.add(edit);
        }
      }
      case REVERT -> edits.removeIf(within);
      default -> edits.add(edit);
    }
  }
}
