package io.weft.cli.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShortIdsTest {
  private static final ApplicationId OLD = ApplicationId.parse("application_1700000001123_0007");
  private static final ApplicationId NEW = ApplicationId.parse("application_1700000002123_0007");
  private static final ApplicationId NEXT = ApplicationId.parse("application_1700000002123_0008");

  @Test
  void underOneLeaderTheSequenceNumberIsEnough() {
    ShortIds ids = among(NEW, NEXT);

    assertThat(ids.shorten(NEW)).isEqualTo("0007");
    assertThat(Stream.of("0007", "7", "123_7", "job_1700000002123_0007").map(ids::application))
        .containsOnly(NEW);
    assertThat(ids.attempt(ids.shorten(NEW.attempt(2)))).isEqualTo(NEW.attempt(2));
  }

  @Test
  void afterAFailoverAnEndThatFitsTwoIsRefusedRatherThanGuessed() {
    ShortIds ids = among(OLD, NEW, NEXT);

    assertThatThrownBy(() -> ids.application("0007"))
        .hasMessageContainingAll(OLD.toString(), NEW.toString());
    assertThat(ids.application("0008")).isEqualTo(NEXT);
    assertThat(ids.shorten(OLD)).isEqualTo("1123_0007");
    assertThat(ids.application(ids.shorten(OLD))).isEqualTo(OLD);
  }

  @Test
  void containersThatDifferOnlyInTheirEpochStayWhole() {
    ShortIds ids = among(NEW);
    ContainerId first = ContainerId.of(NEW.attempt(1), 1, 1);
    ContainerId second = ContainerId.of(NEW.attempt(1), 1, 2);
    List<ContainerId> all = List.of(first, second, ContainerId.of(NEW.attempt(1), 2, 1));

    assertThat(Stream.of(first, second).map(ids.shortenerAmong(all.stream())))
        .containsExactly(first.toString(), "0007_01_000002");
    assertThat(ids.container("0007_01_000002", application -> all.stream())).isEqualTo(second);
    assertThatThrownBy(() -> ids.container("7_1_1", application -> all.stream()))
        .hasMessageContaining("could be any of");
  }

  @Test
  void theKindOfAnEndIsToldByItsShape() {
    List<String> ends =
        List.of("0007", "123_0007", "0007_000001", "123_0007_000001", "0007_01_000002");

    assertThat(ends.stream().filter(ShortIds::isAttempt))
        .containsExactly("0007_000001", "123_0007_000001");
    assertThat(ends.stream().filter(ShortIds::isContainer)).containsExactly("0007_01_000002");
  }

  private static ShortIds among(ApplicationId... known) {
    return new ShortIds(
        () -> Arrays.stream(known).map(ApplicationId::clusterTimestamp).distinct().toList(),
        Set.of(known)::contains);
  }
}
