package io.weft.mr.master.simulation;

import static io.weft.mr.master.simulation.Simulation.map;
import static io.weft.mr.master.simulation.Simulation.reducer;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.master.simulation.Script.Fate;
import io.weft.proto.mr.JobSummary;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TaskMemoryTest {
  @ParameterizedTest
  @CsvSource({
    "EXCEED_MEMORY, ANY_KIND, was killed for memory",
    "EXCEED_MEMORY, NOTHING, was killed for memory",
    "EXCEED_HEAP, ANY_KIND, ran out of heap",
    "EXCEED_HEAP, NOTHING, ran out of heap",
    "LOSE_CHILD_TO_MEMORY_LIMIT, SAME_KIND, was killed for memory",
    "LOSE_CHILD_TO_MEMORY_LIMIT, NOTHING, was killed for memory"
  })
  void aSkewedTaskGrowsAloneAndLosesNoAttempt(Fate fate, Reuse reuse, String what) {
    Simulation job = new Simulation(2, 30, 4);
    job.reuse = reuse;
    job.maxAttempts = 1;
    need(job, List.of(map(7), reducer(2))::contains, 3072, fate);

    JobSummary summary = job.succeed();

    assertThat(sizes(job, map(7)::equals)).containsExactly(1024L, 2048L, 4096L);
    assertThat(sizes(job, reducer(2)::equals)).containsSubsequence(1024L, 2048L, 4096L);
    assertThat(sizes(job, task -> !List.of(map(7), reducer(2)).contains(task))).containsOnly(1024L);
    assertThat(summary.getNoticesList())
        .hasSize(4)
        .contains(
            map(7)
                + " "
                + what
                + " in a container of 2 GiB. It runs again with 4 GiB. That costs no attempt. To"
                + " start with that size, set memory.mb=4096.");
  }

  @Test
  void aTaskInsideTheMasterGrowsFromTheSizeThatItAskedFor() {
    Simulation job = new Simulation(1, 1, 0);
    job.isSmall = true;
    job.maxAttempts = 1;
    need(job, task -> true, 3072, Fate.EXCEED_HEAP);

    job.succeed();

    assertThat(job.starts().get(0).getInMaster()).isTrue();
    assertThat(sizes(job, task -> true)).containsExactly(1536L, 2048L, 4096L);
  }

  @Test
  void reducersThatFillTheClusterMakeWayForAMapThatHasGrown() {
    Simulation job = new Simulation(1, 4, 8);
    job.author =
        (attempt, node) ->
            attempt.task().equals(map(3))
                ? Script.taking(30_000).withRecords(1L << 40).needing(4096, Fate.EXCEED_MEMORY)
                : Script.taking(1_000);

    assertThat(job.succeed().getReduces().getKilledAttempts()).isPositive();
  }

  @ParameterizedTest
  @CsvSource({
    "8192, '1024,2048,4096,4096', No container grows past four times the size asked for. Raise memory.mb",
    "3000, '1024,2048,3000,3000', Its queue and the nodes allow no larger container",
    "1024, '1024,1024,1024', Its queue and the nodes allow no larger container"
  })
  void atALimitTheFailuresCountAndSayWhatToChange(long largestMb, String sizes, String advice) {
    Simulation job = new Simulation(1, 1, 0);
    job.nodes.get(0).memoryMb = 16384;
    job.largestContainerMb = largestMb;
    job.maxAttempts = 2;
    need(job, task -> true, 5000, Fate.EXCEED_MEMORY);

    assertThat(job.fail()).contains("failed 2 times", "Over its memory limit", advice);
    assertThat(sizes(job, task -> true)).map(String::valueOf).containsExactly(sizes.split(","));
  }

  @Test
  void aHeapOfTheUsersOwnSizeGetsAdviceInPlaceOfALargerContainer() {
    Simulation job = new Simulation(1, 1, 0);
    job.memorySettings.setHeapSetting("java.opts");
    need(job, task -> true, 2048, Fate.EXCEED_HEAP);

    assertThat(job.fail()).contains("Java heap space", "since java.opts sets the heap's size");
    assertThat(sizes(job, task -> true)).containsOnly(1024L);
  }

  @Test
  void aLargerContainerStillHelpsSuchAHeapToFit() {
    Simulation job = new Simulation(1, 1, 0);
    job.memorySettings.setHeapSetting("java.opts");
    need(job, task -> true, 2048, Fate.EXCEED_MEMORY);

    assertThat(job.succeed().getMaps().getFailedAttempts()).isZero();
  }

  @ParameterizedTest
  @EnumSource(Reuse.class)
  void laterTasksStartLargerOnceItIsCommon(Reuse reuse) {
    Simulation job = new Simulation(2, 100, 2);
    job.reuse = reuse;
    need(job, task -> task.isMap() && task.index() % 2 == 0, 2048, Fate.EXCEED_HEAP);

    JobSummary summary = job.succeed();

    assertThat(summary.getMaps().getKilledAttempts()).isBetween(3, 10);
    assertThat(sizes(job, task -> task.isMap() && task.index() >= 20)).containsOnly(2048L);
    assertThat(sizes(job, task -> !task.isMap())).containsOnly(1024L);
    assertThat(summary.getNoticesList()).hasSize(2).last().asString().contains("is common");
  }

  @Test
  void aFewAmongManyDoNotMakeItCommon() {
    Simulation job = new Simulation(2, 100, 0);
    need(job, task -> task.index() % 10 == 0, 2048, Fate.EXCEED_HEAP);

    job.succeed();

    assertThat(sizes(job, task -> task.index() % 10 != 0)).containsOnly(1024L);
  }

  @ParameterizedTest
  @CsvSource({"true, ''", "false, java.opts"})
  void aSmallerStartIsGivenUpForTheSizeAskedForAtOnce(boolean grows, String heapSetting) {
    Simulation job = new Simulation(1, 100, 0);
    job.memorySettings.setGrows(grows).setHeapSetting(heapSetting);
    job.mapMemoryMb = 2048;
    job.startMemoryMb = 256;
    job.maxAttempts = 1;
    need(job, map(0)::equals, 600, Fate.EXCEED_HEAP);

    job.succeed();

    assertThat(sizes(job, map(0)::equals)).containsExactly(256L, 2048L);
    assertThat(sizes(job, task -> task.index() >= 50)).containsOnly(2048L);
  }

  @Test
  void theNextMasterGoesOnFromTheSameSizes() {
    Simulation job = new Simulation(2, 40, 0);
    job.author =
        (attempt, node) ->
            Script.taking(3_000)
                .needing(attempt.task().equals(map(0)) ? 4096 : 2048, Fate.EXCEED_MEMORY);
    job.runUntil(() -> job.now().getNoticesList().stream().anyMatch(it -> it.contains("4096")));
    int before = job.starts().size();

    job.crashAndReplaceMaster();
    job.succeed();

    assertThat(job.starts().subList(before, job.starts().size()))
        .isNotEmpty()
        .allSatisfy(
            start ->
                assertThat(start.getResources().getMemoryMb())
                    .isEqualTo(start.getAttempt().getTask().getIndex() == 0 ? 4096 : 2048));
  }

  @Test
  void aGrownTaskGoesRoundTheNodesThatAreLargeEnough() {
    Simulation job = new Simulation(3, 1, 0);
    job.nodes.get(0).memoryMb = 1024;
    job.nodes.get(1).memoryMb = 4096;
    job.nodes.get(2).memoryMb = 2048;
    NodeId faulty = job.nodes.get(1).id;
    job.author =
        (attempt, node) ->
            attempt.number() == 0
                ? Script.taking(1_000).then(Fate.EXCEED_MEMORY)
                : Script.taking(1_000)
                    .then(node.equals(faulty) || attempt.number() < 3 ? Fate.THROW : Fate.SUCCEED);

    assertThat(job.succeed().getMaps().getFailedAttempts()).isEqualTo(3);
  }

  private static void need(Simulation job, Predicate<TaskId> which, long memoryMb, Fate otherwise) {
    job.author =
        (attempt, node) ->
            Script.taking(3_000).needing(which.test(attempt.task()) ? memoryMb : 1, otherwise);
  }

  /** Of the containers in which those tasks' attempts ran, in order. */
  private static List<Long> sizes(Simulation job, Predicate<TaskId> which) {
    return job.starts().stream()
        .filter(start -> which.test(TaskId.from(start.getAttempt().getTask())))
        .map(start -> start.getResources().getMemoryMb())
        .toList();
  }
}
