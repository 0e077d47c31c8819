package io.weft.mr.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.mr.job.ClassPathEntries;
import io.weft.mr.job.JobDefaults;
import io.weft.mr.master.job.JobPlan;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.reuse.JobClasses;
import io.weft.proto.Grant;
import io.weft.proto.Sizing;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobPlannerTest {
  private final JobConf job = new JobConf();
  private final JobClasses noClasses =
      new JobClasses(ClassLoader.getSystemClassLoader(), ClassPathEntries.of(List.of()));

  JobPlannerTest() throws IOException {
    JobDefaults.apply(job);
  }

  @Test
  void aJobIsSmallByItsBytesAndNotByItsTasks() {
    assertThat(plan(100, 40_000, 1).insideMaster()).isPresent();
    assertThat(plan(1, 140_000_000, 1).insideMaster()).isEmpty();
  }

  @Test
  void aJobThatMakesUpItsInputIsNotKnownToBeSmall() {
    assertThat(plan(2, 0, 1).insideMaster()).isEmpty();
  }

  @Test
  void aLaterMasterRunsNoTaskItself() {
    assertThat(plan(1, 100, 2).insideMaster()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.job.ubertask.enable, FALSE",
    "mapreduce.job.ubertask.maxmaps, 2",
    "mapreduce.job.ubertask.maxreduces, 0",
    "mapreduce.job.ubertask.maxbytes, 299",
    "mapreduce.map.java.opts, -Dx=y",
    "mapreduce.reduce.env, A=b",
    "mapreduce.reduce.memory.mb, 2048",
    "mapreduce.map.resource.yarn.io/gpu, 1",
    "mapreduce.reduce.node-label-expression, ssd",
    "yarn.app.mapreduce.am.command-opts, -Xmx100m",
    "yarn.app.mapreduce.am.env, A=b",
    "mapreduce.job.inputformat.class, org.apache.hadoop.mapreduce.lib.db.DBInputFormat",
    "weft.mapreduce.worker.reuse, false"
  })
  void theseSettingsKeepTasksOutOfTheMaster(String key, String value) {
    job.set(key, value);

    assertThat(plan(3, 100, 1).insideMaster()).isEmpty();
  }

  @Test
  void workersRunBothKindsOnlyIfTheirSettingsAgree() {
    assertThat(plan(1, 1, 1).reuse()).isEqualTo(Reuse.ANY_KIND);

    job.set("mapreduce.reduce.java.opts", "-Xss2m");

    assertThat(plan(1, 1, 1).reuse()).isEqualTo(Reuse.SAME_KIND);
  }

  @Test
  void aBadValueIsNamed() {
    job.set("mapreduce.job.reduce.slowstart.completedmaps", "80");

    assertThatThrownBy(() -> plan(1, 1, 1))
        .hasMessageContainingAll("slowstart.completedmaps is '80'", "from 0 to 1");
  }

  private JobPlan plan(int maps, long bytesEach, int master) {
    Grant own =
        Grant.newBuilder()
            .setContainer(ContainerId.of(new ApplicationId(1, 1).attempt(master), 1, 1).toProto())
            .setResources(Resources.of(1536, 1).toProto())
            .build();
    return new JobPlanner(job, noClasses, Sizing.getDefaultInstance())
        .plan(Collections.nCopies(maps, new Split(0, bytesEach, List.of())), own);
  }
}
