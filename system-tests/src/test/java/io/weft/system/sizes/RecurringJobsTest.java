package io.weft.system.sizes;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.sizes.holder.Holder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class RecurringJobsTest {
  private final Workspace workspace = TestCluster.shared().workspace();

  @Test
  @Tag("slow")
  void aCommandIsAdvisedThenGivenItsSizeAndFallsBackWithoutRetries() {
    assertThat(run(1, "2g", 150).stderr()).doesNotContain("never used");
    Outcome advised = run(2, "2g", 150);
    assertThat(advised.stderr())
        .containsPattern(
            "Its members asked for 2 GiB, and never used over 15\\d MiB in 2 runs. Set --memory 256m");
    assertThat(workspace.weft("application", "-status", advised.application()).stdout())
        .contains("Set --memory 256m");

    Outcome sized = run(3, "auto", 150);
    assertThat(sized.stdout()).isEqualTo("256\n");
    assertThat(sized.stderr()).contains("right size of 256 MiB, in place of 2 GiB");

    Outcome outgrown = run(4, "auto:2g", 300);
    assertThat(outgrown.stdout()).isEqualTo("2048\n");
    assertThat(outgrown.stderr()).contains("killed for memory", "the next run starts with more");
  }

  @Test
  @Tag("sizing")
  void aJobsTasksGetAHeapToMatchAndFallBackAtNoAttempt() {
    // One worker runs all five, whose garbage must not add up.
    assertThat(job(1, "200 0\n".repeat(5), false)).hasSize(5).containsOnly("2048\t200");
    assertThat(job(2, "200 0\n", true)).singleElement().asString().matches("(512|640|768)\t200");
    assertThat(job(3, "800 0\n", true)).containsExactly("2048\t800");
    assertThat(job(4, "800 0\n", true)).singleElement().asString().matches("1[2-6]\\d\\d\t800");
    assertThat(job(5, "100 0\n", true, "-Dmapreduce.map.java.opts=-Xmx1400m"))
        .containsExactly("1792\t100");
  }

  private Outcome run(int day, String memory, int usesMb) {
    String script = "dd if=/dev/zero of=/dev/null bs=%dM count=1 && echo $WEFT_MEMORY_MB";
    return workspace
        .weft(
            "run",
            "--name",
            "report 2027-01-0" + day,
            "--memory",
            memory,
            "--",
            "sh",
            "-c",
            script.formatted(usesMb))
        .succeeded();
  }

  private List<String> job(int day, String maps, boolean rightSize, String... options) {
    Path output = workspace.newPath("output");
    List<Object> words = new ArrayList<>(List.of("jar", JobJar.build(workspace, Holder.class)));
    words.addAll(List.of(options));
    words.addAll(
        List.of(
            "-Dweft.mapreduce.right-size=" + rightSize,
            "-Dmapreduce.map.memory.mb=2048",
            "-Dmapreduce.map.maxattempts=1",
            "-Dmapreduce.job.running.map.limit=1",
            "-Dmapreduce.job.reduces=0",
            "holder " + day,
            workspace.write(workspace.newPath("input"), maps),
            output));
    Outcome outcome = workspace.weft(words.toArray()).succeeded();
    assertThat(outcome.stderr().contains("Its maps started with the right size"))
        .as(outcome.stderr())
        .isEqualTo(rightSize);
    return JobOutput.lines(output);
  }
}
