package io.weft.rm.scheduler;

import static io.weft.rm.scheduler.Configurations.CAPACITY_PREEMPTION;
import static io.weft.rm.scheduler.Configurations.capacity;
import static io.weft.rm.scheduler.Configurations.fair;
import static io.weft.rm.scheduler.Configurations.fifo;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.weft.common.errors.WeftException;
import io.weft.proto.TraceHeader;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedNodes;
import io.weft.rm.scheduler.replay.ReplayResult;
import io.weft.rm.scheduler.replay.ReplayResult.Kind;
import io.weft.rm.scheduler.replay.ReplayResult.QueueResult;
import io.weft.rm.scheduler.replay.ReplayResult.Setback;
import io.weft.rm.scheduler.replay.ReplayResult.Times;
import io.weft.rm.scheduler.replay.TraceFile;
import io.weft.rm.scheduler.replay.WorkloadReplay;
import io.weft.rm.scheduler.replay.WorkloadTrace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small traces whose course can be worked out by hand, on one node of 4 GiB. */
class ReplayTest {
  private static final String HEADER =
      "{'format':'weft-trace','version':1,'nodes':[{'count':1,'resources':{'memoryMb':4096,'vcores':64}}]}";
  private static final String GIB = "'resources':{'memoryMb':1024,'vcores':1}";
  private static final String HALVES =
      "root.queues=a,b root.a.capacity=50 root.b.capacity=50 root.a.user-limit-factor=-1"
          + " root.b.user-limit-factor=-1 maximum-am-resource-percent=1 ";
  private static final long TWO_HOURS = 7_200_000;

  @TempDir Path folder;

  @Test
  void tasksRunInWavesBesideTheirMaster() throws IOException {
    ReplayResult result =
        replay(
            fifo(),
            job("", 0, "'master':{" + GIB + ",'endMs':500},", stage(6, 10_000, "'delayMs':2000,")));

    assertThat(result.elapsedMs()).isEqualTo(22_500);
    QueueResult queue = result.queues().get("root.default");
    assertThat(queue.waits()).isEqualTo(new Times(Math.round(30_000 / 7.0), 0, 10_000));
    assertThat(queue.peakMemoryMb()).isEqualTo(4096);
    assertThat(queue.meanMemoryMb()).isCloseTo(1024 * (60 + 22.5) / 22.5, within(0.01));
    assertThat(result.queues().get("root")).isEqualTo(queue);
    assertThat(result.setbacks()).isEmpty();
  }

  @Test
  void aMasterAsksForMoreOnlyAsItsTasksEnd() throws IOException {
    ReplayResult result = replay(fifo(), job("", 0, "", stage(6, 10_000, "'maxParallel':2,")));

    assertThat(result.elapsedMs()).isEqualTo(30_000);
    assertThat(waits(result, "root").meanMs()).isZero();
  }

  @Test
  void theRoomOfAnEndedTaskGoesToWhoeverAlreadyWaits() throws IOException {
    ReplayResult result =
        replay(
            capacity(HALVES),
            job("a", 0, "", stage(2, 10_000, "'maxParallel':1,")),
            job("b", 0, "", stage(4, 15_000, "")));

    assertThat(waits(result, "root.a").p95Ms()).isEqualTo(5000);
  }

  @Test
  void aCloseRaceBetweenMastersCountsForBoth() throws IOException {
    ReplayResult result =
        replay(
            capacity(HALVES),
            job("a", 0, "", stage(4, 100_000, "'delayMs':2000,")),
            job("b", 1, "", stage(4, 100_000, "'delayMs':2000,")));

    assertThat(waits(result, "root.a").meanMs()).isBetween(45_000L, 55_000L);
    assertThat(waits(result, "root.b").meanMs()).isBetween(45_000L, 55_000L);
  }

  @Test
  void aLaterStageMovesWithTheOneThatItFollows() throws IOException {
    String job = job("a", 0, "", stage(4, 10_000, ""), stage(1, 5000, "'after':1,'delayMs':1000,"));

    assertThat(replay(capacity(HALVES), job).elapsedMs()).isEqualTo(16_000);
    assertThat(replay(capacity(HALVES + "root.a.maximum-capacity=50"), job).elapsedMs())
        .isEqualTo(26_000);
  }

  @Test
  void aGangWaitsUntilAllOfItFits() throws IOException {
    ReplayResult result =
        replay(
            capacity(HALVES),
            job("a", 0, "", stage(2, 10_000, "")),
            job("b", 1000, "", stage(3, 5000, "'gang':true,")));

    assertThat(waits(result, "root.b")).isEqualTo(new Times(9000, 9000, 9000));
  }

  @Test
  void reusedContainersStartOnceAndGoOnToTheReducers() throws IOException {
    String worker = "'reusesContainers':true,'startMs':2000,'maxParallel':2,";
    ReplayResult result =
        replay(
            fifo(),
            job(
                "",
                0,
                "",
                stage(5, 10_000, worker),
                stage(2, 3000, worker + "'after':1,'afterTasks':1,'needsOutput':true,")));

    assertThat(result.queues().get("root").containers()).isEqualTo(2);
    assertThat(result.elapsedMs()).isEqualTo(2000 + 30_000 + 3000);
  }

  @Test
  void aReusedContainerIsGivenBackWhenAnotherQueueIsOwedRoom() throws IOException {
    ReplayResult result =
        replay(
            capacity(HALVES),
            job("a", 0, "", stage(400, 10_000, "'reusesContainers':true,")),
            job("b", 1000, "", stage(2, 5000, "")));

    assertThat(waits(result, "root.b").p95Ms()).isEqualTo(9000);
  }

  @Test
  void aMasterThatRunsTasksNeedsNoOtherContainer() throws IOException {
    String whole = "'master':{'resources':{'memoryMb':4096}},";
    ReplayResult result =
        replay(fifo(), job("", 0, whole, stage(3, 1000, "'runsInMaster':true,'maxParallel':1,")));

    assertThat(result.elapsedMs()).isEqualTo(3000);
    assertThat(result.queues().get("root").containers()).isOne();
  }

  @Test
  void aMasterWorksAloneDuringItsHeadStart() throws IOException {
    String job = job("", 0, "", stage(2, 10_000, "'runsInMaster':true,'headStartMs':1500,"));

    assertThat(replay(fifo(), job).elapsedMs()).isEqualTo(11_500);
  }

  @Test
  void preemptionEndsStarvationAndThePreemptedTasksRunAgain() throws IOException {
    String[] jobs = {
      job("a", 0, "", stage(4, TWO_HOURS, "")), job("b", 1000, "", stage(2, 5000, ""))
    };

    ReplayResult without = replay(capacity(HALVES), jobs);
    ReplayResult with = replay(capacity(HALVES + CAPACITY_PREEMPTION), jobs);

    assertThat(without.setbacks())
        .extracting(Setback::kind, Setback::queue)
        .containsExactly(tuple(Kind.STARVED, "root.b"));
    assertThat(without.setbacks().get(0).firstReason()).contains("2 containers", "held by line 2");
    assertThat(with.setbacks()).isEmpty();
    assertThat(with.queues().get("root.a").preemptions()).isEqualTo(2);
    assertThat(with.queues().get("root.a").containers()).isEqualTo(6);
    assertThat(with.elapsedMs()).isBetween(TWO_HOURS + 20_000, TWO_HOURS + 40_000);
  }

  @Test
  void aPreemptedMemberTakesItsGangWithIt() throws IOException {
    ReplayResult result =
        replay(
            capacity(HALVES + CAPACITY_PREEMPTION),
            job("a", 0, "", stage(4, 100_000, "'gang':true,")),
            job("b", 1000, "", stage(1, 5000, "")));

    assertThat(result.queues().get("root.a").preemptions()).isOne();
    assertThat(result.queues().get("root.a").containers()).isEqualTo(8);
  }

  @Test
  void placementRulesChooseTheQueueAndFullPathsKeepNamesakesApart() throws IOException {
    SchedulerConfiguration rules =
        fair(
            "<queue name='x' type='parent'/><queue name='y' type='parent'/><queuePlacementPolicy>"
                + "<rule name='nestedUserQueue'><rule name='primaryGroup' create='false'/></rule>"
                + "</queuePlacementPolicy>");

    ReplayResult result =
        replay(
            rules,
            job("", 0, "'groups':['x'],", stage(1, 1, "")),
            job("", 0, "'groups':['y'],", stage(1, 1, "")));

    assertThat(result.queues())
        .containsOnlyKeys("root", "root.x", "root.x.ada", "root.y", "root.y.ada");
  }

  @ParameterizedTest
  @CsvSource({
    "root.a.state=STOPPED, REFUSED, 3, is stopped",
    "root.acl_submit_applications=bob root.acl_administer_queue=bob, REFUSED, 3, may not submit",
    "root.a.maximum-applications=1, REFUSED, 2, maximum-applications",
    "weft.resourcemanager.max-live-applications-per-user=2, REFUSED, 1, max-live-applications",
    "yarn.scheduler.maximum-allocation-mb=512, REFUSED, 3, can never be met",
    "root.a.maximum-application-lifetime=5, KILLED, 3, outlived",
    "root.a.max-parallel-apps=1 weft.resourcemanager.pending-deadline-ms=15000, KILLED, 1, did not start"
  })
  void whoIsTurnedAwayIsNamedWithTheReason(String setting, Kind kind, int count, String reason)
      throws IOException {
    String job = job("a", 0, "'master':{'resources':{'memoryMb':128}},", stage(1, 10_000, ""));

    List<Setback> setbacks = replay(capacity(HALVES + setting), job, job, job).setbacks();

    assertThat(setbacks)
        .extracting(Setback::kind, Setback::user, Setback::applications)
        .containsExactly(tuple(kind, "ada", count));
    assertThat(setbacks.get(0).firstReason()).contains(reason);
  }

  @Test
  void aReplayEndsEvenIfAnApplicationWouldWaitForEver() throws IOException {
    String job = job("a", 0, "'waitsForCapacity':true,", stage(5, 1000, "'gang':true,"));

    assertThat(replay(capacity(HALVES + CAPACITY_PREEMPTION), job).setbacks())
        .extracting(Setback::kind)
        .containsExactly(Kind.UNFINISHED, Kind.STARVED);
  }

  @Test
  void rightSizesApplyFromTheSecondRunUnlessItWouldNotFit() throws IOException {
    WorkloadTrace trace =
        trace(
            job(
                "a",
                0,
                "'resizable':true,'name':'load 1',",
                stage(8, 10_000, "'peakMemoryMb':300,")),
            job(
                "a",
                100_000,
                "'resizable':true,'name':'load 2',",
                stage(8, 10_000, "'peakMemoryMb':300,")),
            job(
                "a",
                200_000,
                "'resizable':true,'name':'load 3',",
                stage(8, 10_000, "'peakMemoryMb':900,")));

    assertThat(turnaroundMs(trace, HALVES, false)).isEqualTo(20_000);
    assertThat(turnaroundMs(trace, HALVES, true)).isEqualTo(16_667);
    assertThat(turnaroundMs(trace, HALVES + "root.a.right-size=true", false)).isEqualTo(16_667);
  }

  @Test
  void aRecordedRightSizeHoldsOnlyUnderRightSizes() throws IOException {
    WorkloadTrace trace = trace(job("a", 0, "", stage(8, 10_000, "'rightSizeMb':512,")));

    assertThat(turnaroundMs(trace, HALVES, false)).isEqualTo(20_000);
    assertThat(turnaroundMs(trace, HALVES + "root.a.right-size=true", false)).isEqualTo(10_000);
  }

  @Test
  void fewerNodesKeepEveryKind() throws IOException {
    TraceHeader header = trace().header();
    TracedNodes plain = header.getNodes(0).toBuilder().setCount(98).build();
    TracedNodes rare = plain.toBuilder().setCount(2).setLabel("gpu").build();
    WorkloadTrace trace =
        new WorkloadTrace(
            header.toBuilder().clearNodes().addNodes(rare).addNodes(plain).build(), List.of());

    assertThat(trace.onNodes(10).header().getNodesList())
        .extracting(TracedNodes::getCount)
        .containsExactly(1, 9);
    assertThat(trace.onNodes(200).header().getNodesList())
        .extracting(TracedNodes::getCount)
        .containsExactly(4, 196);
  }

  @Test
  void aTraceOfVersion1IsReadAndWrittenAsItIs() throws Exception {
    Path fixture = Path.of(getClass().getResource("/formats/trace-1.jsonl").toURI());
    WorkloadTrace trace = TraceFile.read(fixture);

    TraceFile.write(trace, folder.resolve("copy"));
    TraceFile.write(trace, folder.resolve("copy.gz"));

    assertThat(folder.resolve("copy")).hasSameTextualContentAs(fixture, UTF_8);
    assertThat(TraceFile.read(folder.resolve("copy.gz"))).isEqualTo(trace);
    assertThat(trace.tasks()).isEqualTo(49);
  }

  @Test
  void anEmptyCompressedTraceIsRefusedAsCutShort() throws IOException {
    Path empty = Files.createFile(folder.resolve("empty.gz"));

    assertThatThrownBy(() -> TraceFile.read(empty)).hasMessageContaining("empty.gz is cut short");
  }

  @Test
  void aTraceMayComeFromWindowsAndInAnyOrder() throws IOException {
    WorkloadTrace trace =
        read(
            "\uFEFF"
                + HEADER
                + "\r\n\r\n{'user':'late','submittedAtMs':5e3}\r\n{'user':'early','queue':null}");

    assertThat(trace.applications())
        .extracting(TracedApplication::getId)
        .containsExactly("line 4", "line 3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'user':'a'|this is not one JSON object",
        "{'user':'a'}{'user':'b'}|this is not one JSON object",
        "{'user':'a','user':'b'}|Duplicate field",
        "[]|the line must be an object",
        "{}|user is missing",
        "{'usr':'a'}|usr is not a field. Those in its place are id, name",
        "{'user':'a','submittedAtMs':1.5}|submittedAtMs must be a whole number",
        "{'user':'a','master':{}}|master.resources.memoryMb is 0, but must be from 1",
        "{'user':'a','stages':[{" + GIB + ",'tasks':[{'ms':-1}]}]}|stages[0].tasks[0].ms is -1",
        "{'user':'a','stages':[{"
            + GIB
            + ",'after':1}]}|stages[0].after must be the number of an earlier",
        "{'user':'a','stages':[{"
            + GIB
            + "},{"
            + GIB
            + ",'after':1,'afterTasks':1}]}|afterTasks is 1"
      })
  void aMistakeInATraceIsNamedWithItsLine(String line, String problem) {
    assertThatThrownBy(() -> trace(line))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll("line 2: ", problem);
  }

  @Test
  void anotherFormatOrVersionIsRefused() {
    assertThatThrownBy(() -> read("")).hasMessageContaining("must begin with");
    assertThatThrownBy(() -> read("job0\t9\t9")).hasMessageContaining("must begin with");
    assertThatThrownBy(() -> read("{'format':'weft-trace','version':2,'more':1}"))
        .hasMessageContaining("has version 2, and this weft reads version 1");
  }

  private static Times waits(ReplayResult result, String queue) {
    return result.queues().get(queue).waits();
  }

  private static long turnaroundMs(WorkloadTrace trace, String queues, boolean rightSizes) {
    WorkloadReplay.Options options = new WorkloadReplay.Options(Duration.ofHours(1), rightSizes);
    return WorkloadReplay.of(trace, capacity(queues), options)
        .queues()
        .get("root")
        .turnarounds()
        .meanMs();
  }

  private static String stage(int tasks, long ms, String more) {
    return "{%s%s,'tasks':[{'count':%d,'ms':%d}]}".formatted(more, GIB, tasks, ms);
  }

  private static String job(String queue, long atMs, String more, String... stages) {
    return "{%s'user':'ada','queue':'%s','submittedAtMs':%d,'stages':[%s]}"
        .formatted(more, queue, atMs, String.join(",", stages));
  }

  private ReplayResult replay(SchedulerConfiguration configuration, String... jobs)
      throws IOException {
    return WorkloadReplay.of(
        trace(jobs), configuration, new WorkloadReplay.Options(Duration.ofHours(1), false));
  }

  private WorkloadTrace trace(String... jobs) throws IOException {
    return read(HEADER + "\n" + String.join("\n", jobs));
  }

  private WorkloadTrace read(String text) throws IOException {
    return TraceFile.read(Files.writeString(folder.resolve("trace"), text.replace('\'', '"')));
  }
}
