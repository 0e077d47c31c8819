package io.weft.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import io.weft.system.faults.puppet.Puppet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One run of the {@link Puppet} job. Every map has a line of its own, and one that all share. */
final class PuppetShow {
  static final String IN_WORKERS = "mapreduce.job.ubertask.enable=false";
  static final String ONE_MAP_AT_A_TIME = "mapreduce.job.running.map.limit=1";

  /** Where the job reached a point. */
  record Place(ProcessHandle process, int nodePort, Path localFolder) {}

  final Path output;
  final RunningCommand client;

  private final Path stage;
  private final int maps;

  PuppetShow(Workspace workspace, int maps, String... properties) throws IOException {
    this.maps = maps;
    this.output = workspace.newPath("output");
    this.stage = Files.createDirectory(workspace.newPath("stage"));
    Path input = workspace.newPath("input");
    for (int map = 0; map < maps; map++) {
      workspace.write(input.resolve("part" + map), "all\nonly" + map + "\n");
    }
    List<Object> arguments = new ArrayList<>(List.of("jar", JobJar.build(workspace, Puppet.class)));
    arguments.add("-D" + Puppet.STAGE + "=" + stage);
    for (String property : properties) {
      arguments.add("-D" + property);
    }
    arguments.addAll(List.of(input, output));
    this.client = workspace.start(arguments.toArray());
  }

  static String holdAt(String points) {
    return Puppet.HOLD + "=" + points;
  }

  @CanIgnoreReturnValue
  Place await(String point) throws IOException {
    Path file = stage.resolve(point);
    Patience.await().until(() -> Files.exists(file) || !client.handle().isAlive());
    assertThat(file).as(client::output).exists();
    List<String> lines = Files.readAllLines(file);
    return new Place(
        ProcessHandle.of(Long.parseLong(lines.get(0))).orElse(null),
        Integer.parseInt(lines.get(1)),
        Path.of(lines.get(2)));
  }

  void release(String point) throws IOException {
    await(point);
    Files.delete(stage.resolve(point));
  }

  /** The points that have been reached and not released, of those that match. */
  List<String> reached(String pattern) {
    return List.of(stage.toFile().list((folder, name) -> name.matches(pattern)));
  }

  String attemptId(String point) {
    return client.awaitApplication().toString().replace("application", "attempt") + "_" + point;
  }

  /** For a job with reducers. */
  @CanIgnoreReturnValue
  Outcome awaitRightCounts() {
    Outcome outcome = client.awaitExit().succeeded();
    List<String> expected = new ArrayList<>(List.of("all\t" + maps));
    IntStream.range(0, maps).forEach(map -> expected.add("only" + map + "\t1"));
    assertThat(JobOutput.lines(output)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(outcome.counter("Map input records")).isEqualTo(2L * maps);
    return outcome;
  }
}
