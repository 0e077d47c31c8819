package io.weft.mr.sort;

import io.weft.mr.records.ByteSink;
import io.weft.mr.records.ByteSlice;
import io.weft.mr.records.Combiner;
import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.RecordSerializer;
import io.weft.mr.records.RecordTypes;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.runs.RunWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Passes sorted records through the combiner on their way to a run, and counts its output. */
final class CombiningWriter {
  private final Combiner combiner;
  private final DataPathListener listener;
  private final ByteSink record = new ByteSink(256);
  private final RecordSerializer serializer;

  CombiningWriter(Combiner combiner, RecordTypes types, DataPathListener listener)
      throws IOException {
    this.combiner = combiner;
    this.listener = listener;
    this.serializer = new RecordSerializer(types, record);
  }

  void run(SortedRecords records, RunWriter writer) throws IOException {
    Output output = new Output(writer);
    try {
      combiner.combine(records, output);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while running the combiner.");
    }
    listener.count(TaskCounter.COMBINE_OUTPUT_RECORDS, output.count);
  }

  /** Locked, because a streaming combiner writes from a thread of its own. */
  private final class Output implements OutputCollector<Object, Object> {
    private final RunWriter writer;
    private final ByteSlice keyBytes = new ByteSlice();
    private final ByteSlice valueBytes = new ByteSlice();
    private long count;

    Output(RunWriter writer) {
      this.writer = writer;
    }

    @Override
    public synchronized void collect(Object key, Object value) throws IOException {
      record.rewind(0);
      int keyLength = serializer.write(key, value);
      keyBytes.set(record.bytes(), 0, keyLength);
      valueBytes.set(record.bytes(), keyLength, record.length() - keyLength);
      writer.append(keyBytes, valueBytes, false);
      count++;
    }
  }
}
