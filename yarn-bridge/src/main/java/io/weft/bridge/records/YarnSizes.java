package io.weft.bridge.records;

import io.weft.proto.SizedKind;
import io.weft.proto.Sizing;
import java.util.List;

/** The options with which YARN's frameworks size their containers, for advice to name. */
final class YarnSizes {
  private static final long SPARK_LEAST_HEAP_MB = 512;
  private static final long SPARK_OVERHEAD_MB = 384;
  private static final int SPARK_OVERHEAD_PERCENT = 10;
  private static final long HADOOP_LEAST_TASK_MB = 512;
  private static final long HADOOP_LEAST_MASTER_MB = 1536;

  private YarnSizes() {}

  static Sizing of(String applicationType, List<String> masterCommand) {
    return Sizing.newBuilder().addAllKinds(kinds(applicationType, masterCommand)).build();
  }

  private static List<SizedKind> kinds(String applicationType, List<String> masterCommand) {
    return switch (applicationType) {
      case "SPARK" ->
          List.of(
              // In client mode the driver is no container.
              masterCommand.stream().anyMatch(word -> word.contains(".yarn.ExecutorLauncher"))
                  ? spark("ApplicationMaster", "spark.yarn.am.memory").build()
                  : spark("driver", "spark.driver.memory").build(),
              // The priority is the id of a resource profile, and this is the default one.
              spark("executors", "spark.executor.memory").addPriorities(0).build());
      case "MAPREDUCE" ->
          List.of(
              hadoop("ApplicationMaster", "yarn.app.mapreduce.am.resource.mb")
                  .setLeastMb(HADOOP_LEAST_MASTER_MB)
                  .build(),
              // Maps that have failed before go first.
              hadoop("maps", "mapreduce.map.memory.mb").addPriorities(20).addPriorities(5).build(),
              hadoop("reducers", "mapreduce.reduce.memory.mb").addPriorities(10).build());
      default -> List.of();
    };
  }

  private static SizedKind.Builder spark(String name, String key) {
    return SizedKind.newBuilder()
        .setName(name)
        .setOption(key + "={}m")
        .setLeastMb(SPARK_LEAST_HEAP_MB + SPARK_OVERHEAD_MB)
        .setOverheadMb(SPARK_OVERHEAD_MB)
        .setOverheadPercent(SPARK_OVERHEAD_PERCENT);
  }

  private static SizedKind.Builder hadoop(String name, String key) {
    return SizedKind.newBuilder()
        .setName(name)
        .setOption(key + "={}, without -Xmx")
        .setLeastMb(HADOOP_LEAST_TASK_MB);
  }
}
