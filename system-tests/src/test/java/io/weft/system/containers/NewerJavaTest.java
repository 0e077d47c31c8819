package io.weft.system.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.NewerJava;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.examples.ExampleDriver;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class NewerJavaTest {
  @Test
  @Tag("slow")
  void daemonsMasterAndTasksRunOnJava25WithNoOpenedModules() throws IOException {
    try (Workspace workspace = new Workspace()) {
      Path output = workspace.newPath("counts");
      ProcessBuilder job =
          workspace.command(
              "jar",
              JobJar.sourceOf(ExampleDriver.class),
              "wordcount",
              "-Dmapreduce.job.ubertask.enable=false",
              workspace.write(workspace.newPath("input"), "to be or not to be\n"),
              output);
      job.environment().put("JAVA_HOME", NewerJava.home());
      job.environment().put("WEFT_CLASS_ARCHIVE", "");

      Outcome outcome = workspace.start(job).awaitExit().succeeded();

      assertThat(outcome.stderr()).doesNotContain("WARNING");
      assertThat(JobOutput.lines(output)).containsExactly("be\t2", "not\t1", "or\t1", "to\t2");
    }
  }
}
