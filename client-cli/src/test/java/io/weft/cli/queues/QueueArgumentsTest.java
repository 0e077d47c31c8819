package io.weft.cli.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.reports.QueueFigures;
import io.weft.proto.QueueEdit;
import io.weft.proto.QueueStatus;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueueArgumentsTest {
  private static final List<QueueStatus> QUEUES =
      Stream.of("root", "root.etl", "root.etl.nightly", "root.web", "root.web.nightly")
          .map(path -> QueueStatus.newBuilder().setPath(path).build())
          .toList();

  @Test
  void commasInsideValuesAreKept() {
    QueueEdit edit =
        QueueCommand.QueueEdits.parse(
            QueueEdit.Kind.UPDATE,
            "root.etl:capacity=[memory=1024,vcores=2],acl_submit_applications=ada,bob staff, state=");

    assertThat(edit.getPath()).isEqualTo("root.etl");
    assertThat(edit.getPropertiesMap())
        .isEqualTo(
            Map.of(
                "capacity",
                "[memory=1024,vcores=2]",
                "acl_submit_applications",
                "ada,bob staff",
                "state",
                ""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"root.etl", "root.etl:", "root.etl:capacity"})
  void anUpdateThatSetsNothingIsRefused(String text) {
    assertThatThrownBy(() -> QueueCommand.QueueEdits.parse(QueueEdit.Kind.UPDATE, text))
        .hasMessageContaining("is not a queue with properties");
  }

  @Test
  void aShortNameWorksUnlessItIsAmbiguous() {
    assertThat(QueueFigures.find(QUEUES, "etl").getPath()).isEqualTo("root.etl");
    assertThatThrownBy(() -> QueueFigures.find(QUEUES, "nightly"))
        .hasMessageContainingAll("root.etl.nightly", "root.web.nightly");
    assertThatThrownBy(() -> QueueFigures.find(QUEUES, "tl")).hasMessageContaining("no queue 'tl'");
  }
}
