package io.weft.system.mapreduce;

import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.streaming.HadoopStreaming;
import org.apache.hadoop.tools.DistCp;

/** The jars of Hadoop's own programs, as released. */
public final class HadoopPrograms {
  static final Path EXAMPLES = JobJar.sourceOf(WordCount.class);
  static final Path STREAMING = JobJar.sourceOf(HadoopStreaming.class);
  static final Path DISTCP = JobJar.sourceOf(DistCp.class);

  /** Hadoop's client and the libraries that it expects, with nothing of weft. */
  public static final String HADOOP_CLASS_PATH =
      Distribution.ROOT.resolve("lib/shared/*") + ":" + Distribution.ROOT.resolve("lib/borrowed/*");

  private HadoopPrograms() {}

  /** Plain {@code java}, in the workspace's folder and environment. */
  public static ProcessBuilder java(Workspace workspace, String classPath, Object... arguments) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath));
    words.add(
        "-Dlogback.configurationFile=" + HadoopPrograms.class.getResource("/hadoop-logback.xml"));
    Stream.of(arguments).map(String::valueOf).forEach(words::add);
    return workspace.command().command(words);
  }
}
