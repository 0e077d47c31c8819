package io.weft.mr.history;

import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.JournalRecord.AttemptFinished;
import io.weft.proto.mr.JournalRecord.AttemptStarted;
import io.weft.proto.mr.Locality;
import io.weft.proto.mr.PhaseStart;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.TaskPhase;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;

/** What is known of one attempt. A job can have a million, so it is kept in few bytes. */
public final class AttemptHistory {
  /** What many of a job's attempts have in common, and so share. */
  public record Placement(
      ApplicationId application,
      TaskKind kind,
      AttemptId master,
      NodeId node,
      int shufflePort,
      long memoryMb,
      long vcores,
      Locality locality,
      boolean inMaster,
      boolean speculative) {

    static Placement of(AttemptStarted start) {
      return new Placement(
          TaskId.from(start.getAttempt().getTask()).application(),
          start.getAttempt().getTask().getKind() == TaskKind.MAP ? TaskKind.MAP : TaskKind.REDUCE,
          ContainerId.from(start.getContainer()).attempt(),
          NodeId.from(start.getNode()),
          start.getShufflePort(),
          start.getResources().getMemoryMb(),
          start.getResources().getVcores(),
          start.getLocality(),
          start.getInMaster(),
          start.getSpeculative());
    }
  }

  /** The most progress that is told of anything still at work, so that none rounds to 100%. */
  public static final float ALMOST_DONE = 0.99f;

  /** The part of a reducer's progress that its shuffle makes. Its records make the rest. */
  static final float SHUFFLE_WEIGHT = 0.1f;

  /** This object, its task's, the headers of its arrays and its places in lists. */
  private static final int FIXED_BYTES = 176;

  private static final int MAX_DIAGNOSTICS_CHARS = 16_384;
  private static final int MAX_STATUS_CHARS = 512;
  private static final byte[] NOTHING = {};
  private static final Map<String, TaskCounter> TASK_COUNTERS =
      Stream.of(TaskCounter.values()).collect(Collectors.toMap(TaskCounter::name, key -> key));

  private final @Nullable AttemptHistory earlier;
  private final Placement placement;
  private final int taskIndex;
  private final int number;
  private final long containerNumber;
  private final long startedAtMs;

  /** Null if nothing is kept but the attempt's state and times. */
  private final @Nullable CounterPacker packer;

  private long finishedAtMs;
  private RunState state = RunState.RUN_RUNNING;
  private float fraction;
  private long shuffledRecords;
  private byte[] counters = NOTHING;

  /** An {@link AttemptReport} with its status, diagnostics and phases. */
  private byte[] notes = NOTHING;

  AttemptHistory(
      AttemptStarted start,
      long atMs,
      Placement placement,
      @Nullable AttemptHistory earlier,
      @Nullable CounterPacker packer) {
    this.placement = placement;
    this.taskIndex = start.getAttempt().getTask().getIndex();
    this.number = start.getAttempt().getNumber();
    this.containerNumber = ContainerId.from(start.getContainer()).number();
    this.startedAtMs = atMs;
    this.earlier = earlier;
    this.packer = packer;
  }

  void advance(AttemptProgress report) {
    fraction = report.getFraction() > 0 ? Math.min(1, report.getFraction()) : 0;
    count(report.getCounters(), report.getInputRecords());
    keep(AttemptReport.newBuilder().setStatus(shortened(report.getStatus(), MAX_STATUS_CHARS)));
  }

  void finish(AttemptFinished end, long atMs) {
    AttemptReport.Builder latest = notes().toBuilder();
    if (isRunning()) {
      finishedAtMs = atMs;
      // Field by field, since unknown fields swell as they are parsed.
      for (PhaseStart start : end.getPhasesList()) {
        if (latest.getPhasesCount() < TaskPhase.values().length) {
          latest.addPhases(
              PhaseStart.newBuilder()
                  .setPhaseValue(start.getPhaseValue())
                  .setAgoMs(start.getAgoMs()));
        }
      }
      if (end.hasCounters()) {
        // The first release's journals have only the counter.
        long read =
            end.getState() == RunState.RUN_SUCCEEDED && placement.kind() != TaskKind.MAP
                ? CounterTotals.valueOf(end.getCounters(), TaskCounter.REDUCE_INPUT_RECORDS)
                : 0;
        count(end.getCounters(), Math.max(read, end.getInputRecords()));
      }
    }
    state = end.getState();
    fraction = state == RunState.RUN_SUCCEEDED ? 1 : fraction;
    if (!end.getStatus().isEmpty()) {
      latest.setStatus(shortened(end.getStatus(), MAX_STATUS_CHARS));
    }
    keep(latest.setDiagnostics(shortened(end.getDiagnostics(), MAX_DIAGNOSTICS_CHARS)));
  }

  public TaskAttemptId id() {
    return new TaskId(placement.application(), placement.kind(), taskIndex).attempt(number);
  }

  public Placement placement() {
    return placement;
  }

  public ContainerId container() {
    return new ContainerId(placement.master(), containerNumber);
  }

  public RunState state() {
    return state;
  }

  public long startedAtMs() {
    return startedAtMs;
  }

  /** Zero while it runs. */
  public long finishedAtMs() {
    return finishedAtMs;
  }

  /** From 0 to 1, which only a success reaches. */
  public float progress() {
    if (state == RunState.RUN_SUCCEEDED) {
      return 1;
    }
    return Math.min(
        ALMOST_DONE,
        placement.kind() == TaskKind.MAP
            ? fraction
            : SHUFFLE_WEIGHT * shareFetched() + (1 - SHUFFLE_WEIGHT) * shareReduced());
  }

  /** What a map has handed on after combining, or all that a reducer has to read, if known. */
  public long shuffledRecords() {
    return shuffledRecords;
  }

  /** Has only the status, the diagnostics and the phases. */
  public AttemptReport notes() {
    try {
      return AttemptReport.parseFrom(notes);
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("An attempt's notes no longer parse", e);
    }
  }

  /** Far cheaper than all of its counters. */
  public Map<TaskCounter, Long> taskCounters() {
    Map<TaskCounter, Long> values = new EnumMap<>(TaskCounter.class);
    readCounters(
        (group, name, value) -> {
          TaskCounter key = TASK_COUNTERS.get(name);
          if (key != null && group.equals(TaskCounter.class.getName())) {
            values.put(key, value);
          }
        });
    return values;
  }

  /** Its diagnostics may be held once more, as text. */
  long costBytes() {
    return FIXED_BYTES
        + counters.length
        + (state == RunState.RUN_SUCCEEDED ? 1L : 3L) * notes.length;
  }

  /** The task's attempt before this one. */
  @Nullable AttemptHistory earlier() {
    return earlier;
  }

  int number() {
    return number;
  }

  boolean isRunning() {
    return state == RunState.RUN_RUNNING;
  }

  /** Of a reducer, whose own fraction has Hadoop's thirds: shuffle, sort and reduce. */
  float shareFetched() {
    return Math.min(1, 3 * fraction);
  }

  float shareReduced() {
    return Math.max(0, 3 * fraction - 2);
  }

  /** Zero while it runs. */
  long elapsedMs() {
    return Math.max(0, finishedAtMs - startedAtMs);
  }

  void readCounters(CounterPacker.Reader reader) {
    if (packer != null) {
      packer.unpack(counters, reader);
    }
  }

  AttemptStarted start() {
    return AttemptStarted.newBuilder()
        .setAttempt(id().toProto())
        .setContainer(container().toProto())
        .setNode(placement.node().toProto())
        .setShufflePort(placement.shufflePort())
        .setInMaster(placement.inMaster())
        .setSpeculative(placement.speculative())
        .build();
  }

  AttemptReport report(boolean withCounters) {
    AttemptReport.Builder report =
        notes().toBuilder()
            .setId(id().toProto())
            .setState(state)
            .setProgress(progress())
            .setStartedAtMs(startedAtMs)
            .setFinishedAtMs(finishedAtMs)
            .setContainer(container().toProto())
            .setNode(placement.node().toProto())
            .setSpeculative(placement.speculative());
    return (withCounters ? report.setCounters(counters()) : report).build();
  }

  /** Enough for another history to {@link #advance} to this one's figures. */
  AttemptProgress latestReport() {
    return AttemptProgress.newBuilder()
        .setAttempt(id().toProto())
        .setFraction(fraction)
        .setInputRecords(shuffledRecords)
        .setCounters(counters())
        .build();
  }

  private CountersProto counters() {
    CounterTotals all = new CounterTotals();
    readCounters(all::add);
    return all.toProto();
  }

  private void count(CountersProto latest, long inputRecords) {
    if (placement.kind() == TaskKind.MAP) {
      shuffledRecords =
          CounterTotals.valueOf(latest, TaskCounter.MAP_OUTPUT_RECORDS)
              + CounterTotals.valueOf(latest, TaskCounter.COMBINE_OUTPUT_RECORDS)
              - CounterTotals.valueOf(latest, TaskCounter.COMBINE_INPUT_RECORDS);
    } else {
      shuffledRecords = inputRecords;
    }
    if (packer != null) {
      counters = packer.pack(latest);
    }
  }

  private void keep(AttemptReport.Builder latest) {
    if (packer != null) {
      notes = latest.build().toByteArray();
    }
  }

  private static String shortened(String text, int maxChars) {
    return text.length() <= maxChars ? text : text.substring(0, maxChars) + "...";
  }
}
