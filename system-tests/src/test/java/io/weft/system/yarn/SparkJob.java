package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.ids.ApplicationId;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One spark-submit of the tests' job, whose tasks wait until they are told to compute. */
final class SparkJob {
  /** What each of its containers takes. */
  static final int CONTAINER_MB = 1024;

  private static final String QUICK_JVM = String.join(" ", YarnShell.QUICK_JVM);
  private static final Map<String, String> SMALL =
      Map.ofEntries(
          Map.entry("spark.driver.memory", "512m"),
          Map.entry("spark.driver.memoryOverhead", "512m"),
          Map.entry("spark.yarn.am.memory", "512m"),
          Map.entry("spark.yarn.am.memoryOverhead", "512m"),
          Map.entry("spark.executor.memory", "512m"),
          Map.entry("spark.executor.memoryOverhead", "512m"),
          Map.entry("spark.driver.extraJavaOptions", QUICK_JVM),
          Map.entry("spark.yarn.am.extraJavaOptions", QUICK_JVM),
          Map.entry("spark.executor.extraJavaOptions", QUICK_JVM),
          Map.entry("spark.yarn.scheduler.heartbeat.interval-ms", "300ms"),
          Map.entry("spark.yarn.report.interval", "300ms"),
          Map.entry("spark.scheduler.minRegisteredResourcesRatio", "0"),
          Map.entry("spark.ui.enabled", "false"),
          Map.entry("spark.yarn.jars", "local:" + Spark.JARS));

  /** Spark would else use the machine's own name, whatever that resolves to. */
  private static final Map<String, String> ON_LOOPBACK =
      Map.of(
          "spark.driver.host", "127.0.0.1",
          "spark.yarn.appMasterEnv.SPARK_LOCAL_IP", "127.0.0.1",
          "spark.executorEnv.SPARK_LOCAL_IP", "127.0.0.1");

  private final YarnShell shell;
  private final Path folder;
  private RunningCommand submit;

  SparkJob(YarnShell shell) throws IOException {
    Spark.install();
    this.shell = shell;
    this.folder = shell.newFolder("spark");
    shell.createFolder(folder.resolve("executors"));
  }

  void submit(String deployMode, Map<String, String> settings) {
    Map<String, String> all = new TreeMap<>(ON_LOOPBACK);
    all.putAll(settings);
    submitAcrossHosts(deployMode, all);
  }

  void submitAcrossHosts(String deployMode, Map<String, String> settings) {
    Map<String, String> all = new TreeMap<>(SMALL);
    all.put("spark.yarn.stagingDir", folder.resolve("staging").toUri().toString());
    all.putAll(settings);
    List<Object> words = new ArrayList<>();
    for (String name :
        List.of("java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch")) {
      words.add("--add-opens=java.base/" + name + "=ALL-UNNAMED");
    }
    words.addAll(List.of("-Xmx512m", "org.apache.spark.deploy.SparkSubmit"));
    words.addAll(List.of("--master", "yarn", "--deploy-mode", deployMode));
    all.forEach((name, value) -> words.addAll(List.of("--conf", name + "=" + value)));
    words.addAll(List.of("--class", "Remainders", Spark.JOB, folder));
    submit = shell.java(Spark.JARS.toString(), words);
  }

  Path sums() {
    return folder.resolve("sums");
  }

  RunningCommand command() {
    return submit;
  }

  ApplicationId id() {
    return submit.awaitApplication();
  }

  /** One of the files that Remainders.java looks for. */
  void cue(String name) {
    shell.workspace().write(folder.resolve(name), "");
  }

  /** Returns once so many live executors have begun a task. */
  @CanIgnoreReturnValue
  List<ProcessHandle> awaitExecutors(int count) {
    return Patience.await()
        .failFast(() -> assertThat(submit.handle().isAlive()).as(submit::output).isTrue())
        .until(this::executors, executors -> executors.size() == count);
  }

  void awaitSums() {
    Patience.await().until(() -> Files.exists(folder.resolve("sums/_SUCCESS")));
  }

  /** Lets it run to its end, which must bring the right sums. */
  @CanIgnoreReturnValue
  Outcome finish() {
    cue("may-compute");
    cue("may-exit");
    Outcome outcome = submit.awaitExit().succeeded();
    // Remainder r has r, r + 7 and so on, 10,000 of them; remainder 0 begins with 7.
    assertThat(JobOutput.lines(sums()))
        .containsExactlyInAnyOrderElementsOf(
            LongStream.rangeClosed(1, 7)
                .mapToObj(first -> first % 7 + " " + (10_000 * first + 7 * 9_999L * 5_000))
                .toList());
    return outcome;
  }

  private List<ProcessHandle> executors() throws IOException {
    try (Stream<Path> marks = Files.list(folder.resolve("executors"))) {
      return marks
          .flatMap(mark -> ProcessHandle.of(Long.parseLong(mark.getFileName().toString())).stream())
          .toList();
    }
  }
}
