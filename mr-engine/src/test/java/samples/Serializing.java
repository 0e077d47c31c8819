package samples;

import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapreduce.Job;

/** Apart from the other samples, since a task that loaded this class would need its own JVM. */
public final class Serializing {
  private Serializing() {}

  public static void javaSerialization(Job job) {
    job.getConfiguration()
        .setStrings(
            "io.serializations",
            WritableSerialization.class.getName(),
            JavaSerialization.class.getName());
    job.setMapperClass(Grouping.PlainObjects.class);
    job.setReducerClass(Grouping.SumLongs.class);
    job.setOutputKeyClass(String.class);
    job.setOutputValueClass(Long.class);
    job.setSortComparatorClass(JavaSerializationComparator.class);
  }
}
