package io.weft.common.containers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.weft.proto.TaskGroup;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TaskDurationsTest {
  @Test
  void aFewAreKeptExactlyInTheOrderTheyBegan() {
    TaskDurations durations = new TaskDurations();
    durations.add(20, 5);
    durations.add(10, 700);
    durations.add(30, 40);

    assertThat(durations.toProto()).extracting(TaskGroup::getMs).containsExactly(700L, 5L, 40L);
    assertThat(new TaskDurations(durations.toProto()).toProto()).isEqualTo(durations.toProto());
  }

  @Test
  void manyKeepTheirNumberTheirTotalAndTheStraggler() {
    TaskDurations durations = new TaskDurations();
    Random random = new Random(1);
    long totalMs = 0;
    for (int task = 0; task < 20_000; task++) {
      long ms = task == 77 ? 3_600_000 : 1000 + random.nextInt(60_000);
      durations.add(task, ms);
      totalMs += ms;
    }

    List<TaskGroup> groups = durations.toProto();
    assertThat(groups)
        .hasSize(TaskDurations.MAX_GROUPS)
        .contains(TaskGroup.newBuilder().setMs(3_600_000).build());
    assertThat(TaskDurations.countOf(groups)).isEqualTo(20_000);
    assertThat(
            groups.stream().mapToLong(group -> group.getMs() * TaskDurations.countOf(group)).sum())
        .isCloseTo(totalMs, withinPercentage(0.01));
  }
}
