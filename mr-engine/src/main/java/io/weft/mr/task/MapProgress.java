package io.weft.mr.task;

import io.weft.mr.counters.ConcurrentCounter;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** How far a map has come. Any thread may ask. */
final class MapProgress {
  private volatile boolean sampleWanted;
  private volatile float readShare;
  private volatile DoubleSupplier shareTaken = () -> 1;

  /** The combiner's current call, which the job's counters do not show until it returns. */
  private volatile @Nullable InputProgress combining;

  /** Record readers are not thread-safe, so a map asks its own, at least once a report. */
  void askForSample() {
    sampleWanted = true;
  }

  boolean wantsSample() {
    return sampleWanted;
  }

  void sampled(float share) {
    sampleWanted = false;
    readShare = share;
  }

  /** For a mapper that only passes the records on to a script. */
  void passesOnTo(ScriptInput script) {
    shareTaken = script::shareTaken;
  }

  void combining(@Nullable InputProgress call) {
    combining = call;
  }

  /** How many records the combiner's current call has taken. */
  long beingCombined() {
    InputProgress call = combining;
    return call == null ? 0 : call.passed();
  }

  /** The share of the input that the mapper has dealt with. */
  double mapped() {
    return readShare * shareTaken.getAsDouble();
  }

  /** Mapping a record counts as two thirds of its work, and combining its output as the rest. */
  double mappedAndCombined(ConcurrentCounter output, ConcurrentCounter combinedBefore) {
    double combined = (double) combinedBefore.getValue();
    InputProgress call = combining;
    combined += call == null ? 0 : call.records();
    long records = output.getValue();
    return mapped() * (2 + (records == 0 ? 0 : Math.min(1, combined / records))) / 3;
  }
}
