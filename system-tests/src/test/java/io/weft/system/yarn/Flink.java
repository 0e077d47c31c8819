package io.weft.system.yarn;

import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import io.weft.system.mapreduce.HadoopPrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A released Flink, fetched from conda-forge on first use, and the tests' job built against it. */
final class Flink {
  private static final String RELEASE = "apache-flink-libraries=1.20.1";
  private static final Path JOB = Installations.HOMES.resolve("flink/job.jar");

  /** The release's other jars are for SQL and Scala, and would be shipped to the nodes too. */
  private static final String NEEDED_JARS = "(flink-dist|flink-connector-files|log4j)-.*";

  private static final Map<String, String> SMALL =
      Map.of(
          "jobmanager.memory.process.size",
          BridgedHosts.CONTAINER_MB + "m",
          "taskmanager.memory.process.size",
          BridgedHosts.CONTAINER_MB + "m",
          "taskmanager.memory.managed.size",
          "0",
          "env.java.opts.all",
          YarnShell.CONTAINER_JVM,
          "pekko.ask.timeout",
          "2 min");

  private static final String LOGGING =
      """
      rootLogger.level = INFO
      rootLogger.appenderRef.console.ref = Console
      appender.console.name = Console
      appender.console.type = Console
      appender.console.layout.type = PatternLayout
      appender.console.layout.pattern = %d %p %c{1}: %m%n
      """;

  private Flink() {}

  /** As {@code flink run-application} does. The command ends once the JobManager runs. */
  static RunningCommand runApplication(YarnShell shell, Map<String, String> settings, Path folder)
      throws IOException {
    Path lib = Installations.fetchFromConda(RELEASE, "pyflink/lib", NEEDED_JARS);
    Installations.buildJob(Installations.SOURCES.resolve("flink/Numbering.java"), lib, JOB);
    Workspace workspace = shell.workspace();
    Path conf = workspace.newPath("flink-conf");
    Map<String, String> all = new TreeMap<>(SMALL);
    all.putAll(settings);
    workspace.write(
        conf.resolve("config.yaml"),
        all.entrySet().stream()
            .map(entry -> entry.getKey() + ": " + entry.getValue() + "\n")
            .collect(Collectors.joining()));
    Path logging = workspace.write(conf.resolve("log4j.properties"), LOGGING);

    List<Object> words = new ArrayList<>(YarnShell.OPENS);
    words.add("-Dlog4j.configurationFile=" + logging.toUri());
    words.addAll(List.of("org.apache.flink.client.cli.CliFrontend", "run-application"));
    words.addAll(List.of("-t", "yarn-application", "-c", "Numbering", JOB, folder));
    return shell.java(
        Map.of("FLINK_CONF_DIR", conf.toString(), "FLINK_LIB_DIR", lib.toString()),
        lib + "/*:" + HadoopPrograms.HADOOP_CLASS_PATH,
        words);
  }
}
