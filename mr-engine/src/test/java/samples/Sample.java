package samples;

import org.apache.hadoop.mapreduce.Job;

/**
 * A job over lines of a word and a number. These classes are outside weft's packages so that a
 * worker loads them as it would a user's.
 */
public interface Sample {
  void configure(Job job) throws Exception;
}
