package io.weft.mr.records;

import io.weft.common.errors.WeftException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.serializer.Serialization;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The classes of a job's map output, how they are serialized, and how its keys are ordered. */
public record RecordTypes(Type key, Type value, KeyOrder order) {
  /** The class of the keys or of the values. */
  public record Type(String role, Class<Object> javaClass, Serialization<Object> serialization) {
    /** Whether it is serialized in exactly Hadoop's way. */
    public boolean isWritable() {
      return WritableSerialization.class.equals(serialization.getClass());
    }
  }

  public static RecordTypes of(JobConf job) {
    SerializationFactory serializations = new SerializationFactory(job);
    Type key = type("key", job.getMapOutputKeyClass(), serializations);
    Type value = type("value", job.getMapOutputValueClass(), serializations);
    return new RecordTypes(key, value, new KeyOrder(key, sortComparator(job, key.javaClass())));
  }

  private static RawComparator<?> sortComparator(JobConf job, Class<?> keyClass) {
    if (job.get(MRJobConfig.KEY_COMPARATOR) == null
        && !WritableComparable.class.isAssignableFrom(keyClass)) {
      throw WeftException.invalidConfiguration(
          ("Map output cannot be sorted, because its key class %s is not a WritableComparable. Make"
                  + " it one, or name a comparator with Job.setSortComparatorClass.")
              .formatted(keyClass.getName()));
    }
    return job.getOutputKeyComparator();
  }

  @SuppressWarnings("unchecked") // RecordSerializer checks the class of each object that it writes.
  private static Type type(String role, Class<?> named, SerializationFactory serializations) {
    Class<Object> javaClass = (Class<Object>) named;
    Serialization<Object> serialization = serializations.getSerialization(javaClass);
    if (serialization == null) {
      throw WeftException.invalidConfiguration(
          ("The map output %s class %s cannot be serialized. Make it a Writable, or add its"
                  + " serialization to io.serializations.")
              .formatted(role, named.getName()));
    }
    return new Type(role, javaClass, serialization);
  }
}
