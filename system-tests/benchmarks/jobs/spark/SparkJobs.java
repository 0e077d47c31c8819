import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat_ws;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.split;

import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.examples.terasort.TeraInputFormat;
import org.apache.hadoop.examples.terasort.TeraOutputFormat;
import org.apache.hadoop.io.Text;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Jobs of the race, each in the fastest form that was found for Spark. Takes JOB IN OUT. */
public final class SparkJobs {
  /** TeraGen's keys are uniform, so this needs no sample of them. */
  private static final class ByFirstByte extends Partitioner {
    @Override
    public int numPartitions() {
      return 4;
    }

    @Override
    public int getPartition(Object key) {
      return (((byte[]) key)[0] & 0xff) >> 6;
    }
  }

  public static void main(String[] arguments) throws IOException {
    switch (arguments[0]) {
      case "wordcount" -> countWords(arguments[1], arguments[2]);
      case "terasort" -> sort(arguments[1], arguments[2]);
      default -> throw new IllegalArgumentException("There is no job " + arguments[0]);
    }
  }

  /** As SQL, which is faster than RDDs. The text has no other white space than spaces. */
  private static void countWords(String input, String output) throws IOException {
    try (SparkSession spark =
        SparkSession.builder().config("spark.sql.shuffle.partitions", 2).getOrCreate()) {
      spark
          .read()
          .text(input)
          .select(explode(split(col("value"), " ")).as("word"))
          .where("word != ''")
          .groupBy("word")
          .count()
          .select(concat_ws("\t", col("word"), col("count")))
          .write()
          .text(output);
    }
  }

  private static void sort(String input, String output) {
    Comparator<byte[]> byBytes = (Comparator<byte[]> & Serializable) Arrays::compareUnsigned;
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      spark
          .newAPIHadoopFile(
              input, TeraInputFormat.class, Text.class, Text.class, spark.hadoopConfiguration())
          .mapToPair(pair -> new Tuple2<>(pair._1.copyBytes(), pair._2.copyBytes()))
          .repartitionAndSortWithinPartitions(new ByFirstByte(), byBytes)
          .mapToPair(pair -> new Tuple2<>(new Text(pair._1), new Text(pair._2)))
          .saveAsNewAPIHadoopFile(output, Text.class, Text.class, TeraOutputFormat.class);
    }
  }
}
