package io.weft.common.ids;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.errors.WeftException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.junit.jupiter.api.Test;

class IdsTest {
  @Property(tries = 200, seed = "1")
  void printAsYarnDoesAndSurviveTextAndTheWire(
      @ForAll @LongRange(min = 0, max = 9_999_999_999_999L) long timestamp,
      @ForAll @IntRange(min = 1, max = 999_999_999) int sequence,
      @ForAll @IntRange(min = 1, max = 1000) int attemptNumber,
      @ForAll @LongRange(min = 0, max = 8_000_000) long epoch,
      @ForAll @LongRange(min = 1, max = 999_999_999_999L) long counter) {
    ApplicationId application = new ApplicationId(timestamp, sequence);
    AttemptId attempt = application.attempt(attemptNumber);
    ContainerId container = ContainerId.of(attempt, epoch, counter);

    var yarnContainer =
        org.apache.hadoop.yarn.api.records.ContainerId.fromString(container.toString());
    ApplicationAttemptId yarnAttempt = yarnContainer.getApplicationAttemptId();
    assertThat(yarnContainer.getContainerId()).isEqualTo(container.number());
    assertThat(container).hasToString(yarnContainer.toString());
    assertThat(attempt).hasToString(yarnAttempt.toString());
    assertThat(application).hasToString(yarnAttempt.getApplicationId().toString());

    assertThat(ApplicationId.parse(application.toString())).isEqualTo(application);
    assertThat(AttemptId.parse(attempt.toString())).isEqualTo(attempt);
    assertThat(ContainerId.parse(container.toString())).isEqualTo(container);
    assertThat(ContainerId.from(container.toProto())).isEqualTo(container);
  }

  @Test
  void aMistypedIdIsAnsweredWithAnExample() {
    assertThatThrownBy(() -> ApplicationId.parse("job_17_0001"))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll("job_17_0001", "application_1700000000000_0001");
  }
}
