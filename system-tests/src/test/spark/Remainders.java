import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.unsafe.Platform;
import scala.Tuple2;

/**
 * A Spark job with a shuffle: sums 1 to 70,000 by their remainders on division by 7. A test steers
 * it by files in the folder that is its first argument. The second is where the sums go.
 */
public class Remainders {
  public static void main(String[] arguments) throws Exception {
    String folder = arguments[0];
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("remainders"))) {
      spark
          .parallelize(LongStream.rangeClosed(1, 70_000).boxed().toList(), 6)
          .mapPartitions(
              numbers -> {
                takeCues(Path.of(folder));
                return numbers;
              })
          .mapToPair(number -> new Tuple2<>(number % 7, number))
          .reduceByKey(Long::sum, 2)
          .map(sum -> sum._1() + " " + sum._2())
          .saveAsTextFile(arguments[1]);
      await(Path.of(folder, "may-exit"));
    }
  }

  private static void takeCues(Path folder) throws Exception {
    if (Files.deleteIfExists(folder.resolve("hoard-memory"))) {
      while (true) {
        Platform.setMemory(Platform.allocateMemory(64 << 20), (byte) 1, 64 << 20);
      }
    }
    Files.writeString(folder.resolve("executors/" + ProcessHandle.current().pid()), "");
    await(folder.resolve("may-compute"));
  }

  private static void await(Path cue) throws InterruptedException {
    while (!Files.exists(cue)) {
      Thread.sleep(50);
    }
  }
}
