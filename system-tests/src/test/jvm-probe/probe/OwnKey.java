package probe;

import java.io.Serializable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.WritableComparator;

/** A type that only the job has, with a comparator that it registers. */
public final class OwnKey extends IntWritable implements Serializable {
  private static final long serialVersionUID = 1;

  static {
    WritableComparator.define(OwnKey.class, new IntWritable.Comparator());
  }
}
