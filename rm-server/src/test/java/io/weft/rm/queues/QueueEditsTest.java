package io.weft.rm.queues;

import static io.weft.proto.QueueEdit.Kind.ADD;
import static io.weft.proto.QueueEdit.Kind.REMOVE;
import static io.weft.proto.QueueEdit.Kind.REVERT;
import static io.weft.proto.QueueEdit.Kind.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.Settings;
import io.weft.proto.QueueEdit;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.scheduler.policy.QueueDefinition;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QueueEditsTest {
  @Test
  void updatesFoldIntoTheEditBeforeThem() {
    assertThat(
            folded(
                edit(ADD, "root.a", Map.of("x", "1", "y", "1")),
                edit(UPDATE, "root.a", Map.of("x", "2"))))
        .containsExactly(edit(ADD, "root.a", Map.of("x", "2", "y", "1")));
  }

  @Test
  void aQueueThatWasAddedAndRemovedLeavesNoTrace() {
    assertThat(
            folded(
                edit(ADD, "root.a"),
                edit(ADD, "root.a.b"),
                edit(ADD, "root.ab"),
                edit(REMOVE, "root.a")))
        .containsExactly(edit(ADD, "root.ab"));
  }

  @Test
  void aQueueOfTheFileStaysRemovedUntilThatIsReverted() {
    assertThat(folded(edit(REMOVE, "root.a"), edit(ADD, "root.a"), edit(REMOVE, "root.a")))
        .containsExactly(edit(REMOVE, "root.a"));
    assertThat(folded(edit(REMOVE, "root.a"), edit(REVERT, "root"))).isEmpty();
  }

  @Test
  void editsThatNoLongerFitTheFileOpenNoQueue() {
    Settings file =
        Settings.of(
            Map.of(
                "yarn.scheduler.capacity.root.queues", "a,b,c",
                "yarn.scheduler.capacity.root.a.capacity", "50",
                "yarn.scheduler.capacity.root.b.capacity", "50"));
    QueueEdits stored =
        new QueueEdits(
            List.of(
                edit(UPDATE, "root", Map.of("acl_submit_applications", "ada")),
                edit(UPDATE, "root.a", Map.of("capacity", "70", "state", "STOPPED")),
                edit(REMOVE, "root.c")),
            List.of());
    QueueDefinition root =
        EditedQueueFiles.recovered(
                SchedulerConfiguration.load(file, List.of()), List.of(stored.toRecord()))
            .configuration()
            .layout()
            .root();

    assertThat(root.access().submitters().users()).containsExactly("ada");
    assertThat(root.children())
        .extracting(queue -> queue.shares().description() + " " + queue.access().stopped())
        .containsExactly(
            "capacity 50%, maximum 100% true",
            "capacity 50%, maximum 100% false", "capacity 0%, maximum 100% true");
  }

  private static List<QueueEdit> folded(QueueEdit... edits) {
    return new QueueEdits(List.of(), List.of()).followedBy(List.of(edits)).edits();
  }

  private static QueueEdit edit(QueueEdit.Kind kind, String path) {
    return edit(kind, path, Map.of());
  }

  private static QueueEdit edit(QueueEdit.Kind kind, String path, Map<String, String> properties) {
    return QueueEdit.newBuilder().setKind(kind).setPath(path).putAllProperties(properties).build();
  }
}
