package io.weft.system.yarn;

import static java.util.Map.entry;

import io.weft.system.cluster.RunningCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A released Hive and a Tez that fits it, fetched by Maven on first use. */
final class Hive {
  private Hive() {}

  /**
   * Runs a script on Tez as {@code hive -e} does, with a metastore that lasts as long as the
   * command.
   */
  static RunningCommand run(YarnShell shell, Path warehouse, String script) throws IOException {
    Path hive = Installations.fetchJars("hive");
    Path tez = Installations.fetchJars("tez-for-hive");
    Path scratch = shell.newFolder("hive");
    Map<String, String> settings = new TreeMap<>(Tez.deploy(shell, tez));
    settings.putAll(
        Map.ofEntries(
            entry("hive.execution.engine", "tez"),
            entry("hive.tez.container.size", Integer.toString(BridgedHosts.CONTAINER_MB)),
            entry("hive.tez.java.opts", "-Xmx700m"),
            entry("hive.metastore.warehouse.dir", warehouse.toString()),
            entry("hive.exec.scratchdir", scratch.resolve("shared").toString()),
            entry("hive.user.install.directory", scratch.toString()),
            entry("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true"),
            entry("datanucleus.connectionPoolingType", "HikariCP"),
            entry("datanucleus.schema.autoCreateAll", "true"),
            entry("hive.metastore.schema.verification", "false"),
            entry("hive.cbo.enable", "false"),
            entry("hive.async.log.enabled", "false")));

    List<Object> words = new ArrayList<>(List.of("jar", hive.resolve("hive-cli-2.3.10.jar")));
    words.add("org.apache.hadoop.hive.cli.CliDriver");
    settings.forEach((name, value) -> words.addAll(List.of("--hiveconf", name + "=" + value)));
    words.addAll(List.of("-e", script));
    return shell.hadoop(
        Map.of(
            "HADOOP_CLASSPATH", hive + "/*:" + tez + "/*",
            "HADOOP_OPTS", YarnShell.CONTAINER_JVM + " -Djava.io.tmpdir=" + scratch),
        words);
  }
}
