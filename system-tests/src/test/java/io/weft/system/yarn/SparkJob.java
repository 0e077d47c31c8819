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
public final class SparkJob {
  /** What each of its containers takes. */
  static final int CONTAINER_MB = 1024;

  /** Remainder r has r, r + 7 and so on, 10,000 of them; remainder 0 begins with 7. */
  public static final List<String> SUMS =
      LongStream.rangeClosed(1, 7)
          .mapToObj(first -> first % 7 + " " + (10_000 * first + 7 * 9_999L * 5_000))
          .toList();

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
          Map.entry("spark.ui.enabled", "false"));

  /** Spark would else use the machine's own name, whatever that resolves to. */
  private static final Map<String, String> ON_LOOPBACK =
      Map.of(
          "spark.driver.host", "127.0.0.1",
          "spark.yarn.appMasterEnv.SPARK_LOCAL_IP", "127.0.0.1",
          "spark.executorEnv.SPARK_LOCAL_IP", "127.0.0.1");

  private final List<String> options = new ArrayList<>();
  private final YarnShell shell;
  private final Path folder;
  private final Path home;
  private final Map<String, String> defaults = new TreeMap<>(SMALL);
  private String output;
  private RunningCommand submit;

  SparkJob(YarnShell shell) throws IOException {
    this(shell, Spark.home(), Map.of());
  }

  /**
   * @param home a copy of {@link Spark#home}
   * @param siteDefaults as in spark-defaults.conf
   */
  public SparkJob(YarnShell shell, Path home, Map<String, String> siteDefaults) throws IOException {
    this.shell = shell;
    this.home = home;
    this.folder = shell.newFolder("spark");
    this.output = sums().toUri().toString();
    shell.createFolder(folder.resolve("executors"));
    defaults.put("spark.yarn.jars", "local:" + home.resolve("jars/*"));
    defaults.put("spark.yarn.stagingDir", folder.resolve("staging").toUri().toString());
    defaults.putAll(siteDefaults);
  }

  /** For spark-submit itself, before it is run. */
  void addOptions(String... words) {
    options.addAll(List.of(words));
  }

  /** Has the sums written to the default file system, or wherever that path leads. */
  public void writeTo(String path) {
    output = path;
  }

  public void submit(String deployMode, Map<String, String> settings) {
    Map<String, String> all = new TreeMap<>(ON_LOOPBACK);
    all.putAll(settings);
    submitAcrossHosts(deployMode, all);
  }

  void submitAcrossHosts(String deployMode, Map<String, String> settings) {
    Map<String, String> all = new TreeMap<>(defaults);
    all.putAll(settings);
    List<Object> words = new ArrayList<>();
    for (String name :
        List.of("java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch")) {
      words.add("--add-opens=java.base/" + name + "=ALL-UNNAMED");
    }
    words.addAll(List.of("-Xmx512m", "org.apache.spark.deploy.SparkSubmit"));
    words.addAll(List.of("--master", "yarn", "--deploy-mode", deployMode));
    words.addAll(options);
    all.forEach((name, value) -> words.addAll(List.of("--conf", name + "=" + value)));
    words.addAll(List.of("--class", "Remainders", home.resolve("job.jar"), folder, output));
    submit = shell.java(home.resolve("jars/*").toString(), words);
  }

  Path sums() {
    return folder.resolve("sums");
  }

  public RunningCommand command() {
    return submit;
  }

  public ApplicationId id() {
    return submit.awaitApplication();
  }

  /** One of the files that Remainders.java looks for. */
  void cue(String name) {
    shell.workspace().write(folder.resolve(name), "");
  }

  /** Returns once so many live executors have begun a task. */
  @CanIgnoreReturnValue
  public List<ProcessHandle> awaitExecutors(int count) {
    return Patience.await()
        .failFast(() -> assertThat(submit.handle().isAlive()).as(submit::output).isTrue())
        .until(this::executors, executors -> executors.size() == count);
  }

  void awaitSums() {
    Patience.await().until(() -> Files.exists(folder.resolve("sums/_SUCCESS")));
  }

  /** Lets it run to its end, without waiting for that. */
  public void release() {
    cue("may-compute");
    cue("may-exit");
  }

  /** Lets it run to its end, which must bring the right sums. */
  @CanIgnoreReturnValue
  Outcome finish() {
    release();
    Outcome outcome = submit.awaitExit().succeeded();
    assertThat(JobOutput.lines(sums())).containsExactlyInAnyOrderElementsOf(SUMS);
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
