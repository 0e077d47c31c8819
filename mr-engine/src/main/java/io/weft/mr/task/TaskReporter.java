package io.weft.mr.task;

import io.weft.common.loop.Clock;
import io.weft.mr.counters.AttemptCounters;
import io.weft.mr.counters.ConcurrentCounter;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.counters.ProcessUsage;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.records.DataPathListener;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.PhaseStart;
import io.weft.proto.mr.TaskPhase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.jspecify.annotations.Nullable;

/**
 * Hears from the job's code, in both APIs, and from the data path, on any thread. Nothing here is
 * done for each record: whether the attempt advances is read off its counters when it reports.
 */
final class TaskReporter extends StatusReporter implements Reporter, DataPathListener {
  private final TaskAttemptId attempt;
  private final AttemptCounters counters;
  private final ProcessUsage usage;
  private final int statusLimit;
  private final MapProgress mapProgress = new MapProgress();
  private final Map<TaskPhase, Long> enteredAtMs = new ConcurrentSkipListMap<>();
  private volatile TaskPhase phase = TaskPhase.PHASE_STARTING;
  private volatile DoubleSupplier fraction = () -> 0;
  private volatile DoubleSupplier reportedFraction = () -> 0;
  private volatile BooleanSupplier waiting = () -> false;
  private volatile String status = "";
  private volatile boolean advanced;
  private volatile LongSupplier inputRecords = () -> 0;
  private volatile @Nullable Object split;
  private long countedBefore;
  private float furthest;

  TaskReporter(TaskAttemptId attempt, Configuration job) {
    this.attempt = attempt;
    this.counters = new AttemptCounters(job);
    this.usage = new ProcessUsage(attempt.task().isMap());
    this.statusLimit =
        job.getInt(
            MRConfig.PROGRESS_STATUS_LEN_LIMIT_KEY, MRConfig.PROGRESS_STATUS_LEN_LIMIT_DEFAULT);
  }

  /** For one thread only. */
  AttemptProgress report() {
    long counted = counters.sum() + mapProgress.beingCombined();
    boolean active = advanced || counted != countedBefore || waiting.getAsBoolean();
    advanced = false;
    countedBefore = counted;
    mapProgress.askForSample();
    // The parts of a measure are read at different moments, so it can dip.
    furthest = Math.max(furthest, bounded(reportedFraction.getAsDouble()));
    CounterTotals totals = counters.snapshot();
    usage.addTo(totals);
    return AttemptProgress.newBuilder()
        .setAttempt(attempt.toProto())
        .setPhase(phase)
        .addAllPhases(phasesSoFar())
        .setFraction(furthest)
        .setInputRecords(inputRecords.getAsLong())
        .setStatus(status)
        .setCounters(totals.toProto())
        .setAdvanced(active)
        .build();
  }

  void enter(TaskPhase next) {
    phase = next;
    enteredAtMs.put(next, Clock.SYSTEM.monotonicMs());
    progress();
  }

  /** From now on the attempt's fraction comes from here, asked on any thread. */
  void measureBy(DoubleSupplier source) {
    fraction = source;
    reportedFraction = source;
  }

  /** The job's code goes on seeing the earlier measure, and the master gets this one. */
  void reportBy(DoubleSupplier source) {
    reportedFraction = source;
  }

  /** While this holds, standing still is no fault of the attempt. */
  void excuseWhile(BooleanSupplier condition) {
    waiting = condition;
  }

  MapProgress mapProgress() {
    return mapProgress;
  }

  /** From now on the number of records that a reducer has to read comes from here. */
  void countInputBy(LongSupplier source) {
    inputRecords = source;
  }

  void reading(Object inputSplit) {
    split = inputSplit;
    setStatus(String.valueOf(inputSplit));
  }

  String describeSplit() {
    return split == null ? "" : shortened(String.valueOf(split));
  }

  @Override
  public InputSplit getInputSplit() {
    if (split instanceof InputSplit oldApiSplit) {
      return oldApiSplit;
    }
    throw new UnsupportedOperationException("Only a map has an input split.");
  }

  @Override
  public ConcurrentCounter getCounter(Enum<?> key) {
    return counters.find(key);
  }

  @Override
  public ConcurrentCounter getCounter(String group, String name) {
    return counters.find(group, name);
  }

  @Override
  public void incrCounter(Enum<?> key, long amount) {
    count(key, amount);
    progress();
  }

  @Override
  public void incrCounter(String group, String name, long amount) {
    getCounter(group, name).increment(amount);
    progress();
  }

  @Override
  public void count(Enum<?> key, long amount) {
    getCounter(key).increment(amount);
  }

  @Override
  public void progress() {
    if (!advanced) {
      advanced = true;
    }
  }

  @Override
  public float getProgress() {
    return bounded(fraction.getAsDouble());
  }

  @Override
  public void setStatus(String text) {
    status = shortened(text);
    progress();
  }

  private List<PhaseStart> phasesSoFar() {
    long nowMs = Clock.SYSTEM.monotonicMs();
    List<PhaseStart> starts = new ArrayList<>();
    for (Map.Entry<TaskPhase, Long> entered : enteredAtMs.entrySet()) {
      starts.add(
          PhaseStart.newBuilder()
              .setPhase(entered.getKey())
              .setAgoMs(nowMs - entered.getValue())
              .build());
    }
    return starts;
  }

  private static float bounded(double fraction) {
    return fraction > 0 ? (float) Math.min(1, fraction) : 0;
  }

  private String shortened(String text) {
    return text.length() > statusLimit ? text.substring(0, statusLimit) : text;
  }
}
