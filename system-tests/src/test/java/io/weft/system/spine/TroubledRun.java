package io.weft.system.spine;

import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import io.weft.system.spine.jobs.Troubled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One run of the {@link Troubled} job on two lines of input. */
final class TroubledRun {
  static final List<String> EXPECTED_LINES = List.of("0\tone", "4\ttwo");

  private final Workspace workspace;
  private final Path output;
  private final Path pidFile;

  TroubledRun(Workspace workspace) {
    this.workspace = workspace;
    this.output = workspace.newPath("output");
    this.pidFile = workspace.newPath("pid");
  }

  Path output() {
    return output;
  }

  RunningCommand start(String... properties) {
    List<Object> arguments =
        new ArrayList<>(List.of("jar", JobJar.build(workspace, Troubled.class)));
    for (String property : properties) {
      arguments.add("-D" + property);
    }
    arguments.add(workspace.write(workspace.newPath("input"), "one\ntwo\n"));
    arguments.add(output);
    return workspace.start(arguments.toArray());
  }

  /** Its first attempt hangs in a worker. */
  RunningCommand startHanging() {
    return start(Troubled.HANG_FIRST + "=" + pidFile, "mapreduce.job.ubertask.enable=false");
  }

  ProcessHandle awaitHangingWorker() throws IOException {
    Patience.await().until(() -> Files.exists(pidFile));
    return ProcessHandle.of(Long.parseLong(Files.readString(pidFile))).orElseThrow();
  }
}
