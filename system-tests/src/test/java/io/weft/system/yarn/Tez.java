package io.weft.system.yarn;

import io.weft.system.cluster.RunningCommand;
import io.weft.system.mapreduce.HadoopPrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A released Tez, fetched by Maven on first use. It runs on the nodes' own Hadoop jars. */
final class Tez {
  private Tez() {}

  /** Runs Tez's own example, with a task for each input file and two shuffles. */
  static RunningCommand orderedWordCount(YarnShell shell, Path input, Path output)
      throws IOException {
    return orderedWordCount(shell, Map.of(), input, output);
  }

  /** With settings that take the place of the usual ones. */
  static RunningCommand orderedWordCount(
      YarnShell shell, Map<String, String> settings, Path input, Path output) throws IOException {
    Path jars = Installations.fetchJars("tez");
    List<Object> words = new ArrayList<>(YarnShell.OPENS);
    words.addAll(List.of("org.apache.tez.examples.ExampleDriver", "orderedwordcount"));
    Map<String, String> all = new TreeMap<>(deploy(shell, jars));
    all.putAll(settings);
    all.forEach((name, value) -> words.add("-D" + name + "=" + value));
    words.addAll(List.of("-disableSplitGrouping", input, output, 2));
    return shell.java(jars + "/*:" + HadoopPrograms.HADOOP_CLASS_PATH, words);
  }

  /** Puts the jars where the nodes can fetch them, and returns the settings for a small job. */
  static Map<String, String> deploy(YarnShell shell, Path jars) throws IOException {
    Path folder = shell.newFolder("tez");
    Path archive = folder.resolve("tez.zip");
    Installations.runTool("jar", "-c0Mf", archive, "-C", jars, ".");
    String memory = Integer.toString(BridgedHosts.CONTAINER_MB);
    return Map.of(
        "tez.lib.uris",
        archive.toUri().toString(),
        "tez.use.cluster.hadoop-libs",
        "true",
        "tez.staging-dir",
        folder.resolve("staging").toString(),
        "tez.am.resource.memory.mb",
        memory,
        "tez.task.resource.memory.mb",
        memory,
        "tez.am.launch.cmd-opts",
        YarnShell.CONTAINER_JVM,
        "tez.task.launch.cmd-opts",
        YarnShell.CONTAINER_JVM,
        "tez.runtime.io.sort.mb",
        "16",
        "tez.am.tez-ui.webservice.enable",
        "false");
  }
}
