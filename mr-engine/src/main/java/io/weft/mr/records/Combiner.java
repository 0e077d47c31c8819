package io.weft.mr.records;

import java.io.IOException;
import org.apache.hadoop.mapred.OutputCollector;

/** Runs the job's combiner. Calls come from various threads, but never two at once. */
public interface Combiner {
  /**
   * Combines the records of one partition, of which there is at least one, with a new instance of
   * the user's class. It counts the records that it takes. The caller closes the input, and counts
   * the output.
   */
  void combine(SortedRecords input, OutputCollector<Object, Object> output)
      throws IOException, InterruptedException;
}
