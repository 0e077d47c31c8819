package io.weft.system.mapreduce;

import static io.weft.system.mapreduce.HadoopPrograms.EXAMPLES;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.mapreduce.tape.TapeFileSystem;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class AddedFileSystemTest {
  @Test
  void aJobBringsTheFileSystemOfItsInputAndOutput() {
    Workspace workspace = TestCluster.shared().workspace();
    Path connector = JobJar.build(workspace, TapeFileSystem.class);
    Path input = workspace.write(workspace.newPath("input"), "warp weft warp\n");
    Path output = workspace.newPath("output");
    ProcessBuilder command =
        workspace.command(
            "jar",
            EXAMPLES,
            "wordcount",
            "-libjars",
            connector,
            "-Dfs.tape.impl=" + TapeFileSystem.class.getName(),
            "tape:" + input,
            "tape:" + output);
    command.environment().put("HADOOP_CLASSPATH", connector.toString());

    Outcome job = workspace.start(command).awaitExit().succeeded();

    assertThat(JobOutput.lines(output)).containsExactly("warp\t2", "weft\t1");
    assertThat(job.counter("TAPE: Number of bytes read")).isPositive();
  }
}
