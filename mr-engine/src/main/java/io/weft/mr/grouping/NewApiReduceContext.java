package io.weft.mr.grouping;

import io.weft.mr.records.EngineKeys;
import io.weft.mr.records.RecordTypes;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.mapreduce.task.TaskInputOutputContextImpl;
import org.jspecify.annotations.Nullable;

/**
 * The context of a reducer or combiner of the new API. The key object is filled anew with each
 * value, which secondary sorts rely on, as do reducers that write into their key.
 */
public final class NewApiReduceContext
    extends TaskInputOutputContextImpl<Object, Object, Object, Object>
    implements ReduceContext<Object, Object, Object, Object>, Closeable {
  private final RecordTypes types;
  private final KeyGroups groups;
  private final Values values = new Values();

  private @Nullable Object key;
  private @Nullable Object value;

  /** The group's first value is current, and the iterator has not yet returned it. */
  private boolean atFirst;

  /** Made when the reducer first marks its iterator. */
  private @Nullable MarkedValues marked;

  public NewApiReduceContext(
      JobConf job,
      TaskAttemptID attempt,
      ReduceSource source,
      RecordWriter<Object, Object> output,
      @Nullable OutputCommitter committer,
      StatusReporter reporter)
      throws IOException {
    super(job, attempt, output, committer, reporter);
    types = RecordTypes.of(job);
    groups = new KeyGroups(source, new GroupBoundary.BetweenNeighbors(source.grouping()), types);
  }

  public void run(Reducer<Object, Object, Object, Object> reducer)
      throws IOException, InterruptedException {
    reducer.run(new WrappedReducer<Object, Object, Object, Object>().getReducerContext(this));
  }

  @Override
  public boolean nextKey() throws IOException {
    values.resetBackupStore();
    return groups.nextGroup() && nextKeyValue();
  }

  @Override
  public boolean nextKeyValue() throws IOException {
    if (!groups.hasNext()) {
      key = null;
      value = null;
      return false;
    }
    atFirst = !groups.hasNextInGroup();
    take();
    return true;
  }

  @Override
  public @Nullable Object getCurrentKey() {
    return key;
  }

  @Override
  public @Nullable Object getCurrentValue() {
    return value;
  }

  @Override
  public Iterable<Object> getValues() {
    return () -> values;
  }

  @Override
  public void close() throws IOException {
    if (marked != null) {
      marked.close();
    }
  }

  private void take() throws IOException {
    groups.take();
    Object nextKey = groups.key();
    Object nextValue = groups.value();
    // They are nearly always the same objects, and storing a reference costs a write barrier.
    if (key != nextKey || value != nextValue) {
      key = nextKey;
      value = nextValue;
    }
  }

  private final class Values implements ValueIterator<Object>, Iterator<Object> {
    @Override
    public boolean hasNext() {
      try {
        return atFirst || (marked != null && marked.isReplaying()) || groups.hasNextInGroup();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public @Nullable Object next() {
      if (!hasNext()) {
        throw new NoSuchElementException("The key has no more values.");
      }
      try {
        if (marked != null && marked.isReplaying()) {
          atFirst = false;
          value = marked.replay();
        } else if (atFirst) {
          atFirst = false;
        } else {
          take();
          if (marked != null) {
            marked.passed(value);
          }
        }
        return value;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void mark() throws IOException {
      if (marked == null) {
        marked =
            new MarkedValues(
                types, getConfiguration().getBoolean(EngineKeys.ENCRYPTION.name(), false));
      }
      marked.mark(value);
    }

    @Override
    public void reset() throws IOException {
      if (marked == null || !marked.hasMark()) {
        throw new IOException("Reset called without a previous mark");
      }
      marked.rewind();
    }

    @Override
    public void clearMark() {
      if (marked != null) {
        marked.clearMark();
      }
    }

    @Override
    public void resetBackupStore() throws IOException {
      if (marked != null) {
        marked.clear();
      }
    }
  }
}
