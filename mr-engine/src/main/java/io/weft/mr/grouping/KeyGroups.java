package io.weft.mr.grouping;

import io.weft.mr.counters.ConcurrentCounter;
import io.weft.mr.records.KeyOrder;
import io.weft.mr.records.RecordTypes;
import io.weft.mr.records.SortedRecords;
import java.io.IOException;
import org.apache.hadoop.io.RawComparator;

/**
 * Walks sorted records group by group. It looks ahead only when asked what comes next, so the
 * record that was taken last can be decoded where it lies.
 */
final class KeyGroups {
  private final SortedRecords records;
  private final GroupBoundary boundary;
  private final RecordDecoder keys;
  private final RecordDecoder values;
  private final ConcurrentCounter groupCount;
  private final ConcurrentCounter recordCount;

  /** Users write comparators that never return 0, to make each record a group. */
  private final boolean equalBytesAreEqualKeys;

  private boolean lookedAhead;
  private boolean hasNext;
  private boolean nextIsInGroup;

  /** Further copies of the record that was looked ahead to, which need no looking ahead. */
  private int copiesLeft;

  KeyGroups(ReduceSource source, GroupBoundary boundary, RecordTypes types) throws IOException {
    this.records = source.records();
    this.boundary = boundary;
    this.keys = new RecordDecoder(types.key());
    this.values = new RecordDecoder(types.value());
    this.groupCount = source.groupCount();
    this.recordCount = source.recordCount();
    RawComparator<Object> comparator = source.grouping();
    this.equalBytesAreEqualKeys = KeyOrder.isBuiltIn(comparator);
  }

  /** Skips what is left of this group, and says whether another follows. Takes nothing of that. */
  boolean nextGroup() throws IOException {
    while (hasNextInGroup()) {
      take();
    }
    if (hasNext) {
      groupCount.increment(1);
    }
    return hasNext;
  }

  boolean hasNextInGroup() throws IOException {
    if (!lookedAhead) {
      lookAhead();
    }
    return nextIsInGroup;
  }

  boolean hasNext() throws IOException {
    return hasNextInGroup() || hasNext;
  }

  /** Takes the record that is known to come next. It can be decoded until the next question. */
  void take() {
    takeUncounted();
    count();
  }

  void takeUncounted() {
    if (copiesLeft > 0) {
      copiesLeft--;
      nextIsInGroup = true;
    } else {
      lookedAhead = false;
    }
  }

  /** Counts one record as input. */
  void count() {
    recordCount.increment(1);
  }

  Object key() throws IOException {
    return keys.decode(records.key());
  }

  Object value() throws IOException {
    return values.decode(records.value());
  }

  private void lookAhead() throws IOException {
    lookedAhead = true;
    hasNext = records.next();
    nextIsInGroup =
        hasNext
            && ((equalBytesAreEqualKeys && records.repeatsKey())
                || !boundary.startsGroup(records.key()));
    copiesLeft = hasNext && equalBytesAreEqualKeys ? records.skipCopies() : 0;
  }
}
