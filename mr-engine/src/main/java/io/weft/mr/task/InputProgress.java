package io.weft.mr.task;

import io.weft.mr.counters.ConcurrentCounter;
import io.weft.mr.grouping.ReduceSource;
import io.weft.mr.records.SortedRecords;
import java.util.function.DoubleSupplier;
import org.apache.hadoop.io.RawComparator;

/**
 * How many records a reducer or a combiner has dealt with. It is worked out when asked, on any
 * thread, from counts that are kept anyway.
 */
final class InputProgress {
  private final ConcurrentCounter read;
  private final ConcurrentCounter unread = new ConcurrentCounter("unread");
  private volatile DoubleSupplier shareTaken = () -> 1;

  InputProgress(ConcurrentCounter read) {
    this.read = read;
  }

  ReduceSource source(SortedRecords records, RawComparator<?> grouping, ConcurrentCounter groups) {
    return new ReduceSource(records, TaskContext.untyped(grouping), groups, read, unread);
  }

  /** For code that only passes the records on to a script. */
  void passesOnTo(ScriptInput script) {
    shareTaken = script::shareTaken;
  }

  /** The records that have gone by, even if a script has yet to read them. */
  long passed() {
    return read.getValue() + unread.getValue();
  }

  double records() {
    return (double) passed() * shareTaken.getAsDouble();
  }
}
