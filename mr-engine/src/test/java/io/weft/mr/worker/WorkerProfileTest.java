package io.weft.mr.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.proto.MemorySettings;
import io.weft.proto.mr.TaskKind;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

class WorkerProfileTest {
  private final Configuration job = new Configuration(false);

  @Test
  void byDefaultOneWorkerServesMapsAndReducers() {
    WorkerProfile maps = WorkerProfile.of(job, TaskKind.MAP);

    assertThat(maps).isEqualTo(WorkerProfile.of(job, TaskKind.REDUCE));
    assertThat(maps.memoryMb()).isEqualTo(1024);
    assertThat(maps.isPlain()).isTrue();
  }

  @Test
  void memoryFollowsTheHeapUnlessItIsSet() {
    job.set("mapred.child.java.opts", "-Xmx1600m");
    job.set("mapreduce.reduce.memory.mb", "3000");

    assertThat(WorkerProfile.of(job, TaskKind.MAP).memoryMb()).isEqualTo(2000);
    assertThat(WorkerProfile.of(job, TaskKind.REDUCE).memoryMb()).isEqualTo(3000);
  }

  @Test
  void adviceNamesTheKeysThatAreInForce() {
    job.set("mapred.child.java.opts", "-Xmx1600m");
    job.set("mapreduce.map.java.opts", "-Xms1g");
    job.set("mapreduce.map.resource.memory", "2Gi");
    job.set("yarn.app.mapreduce.am.admin-command-opts", "-XX:MaxHeapSize=1g");

    assertThat(WorkerProfile.memorySettings(job, TaskKind.MAP))
        .returns("mapreduce.map.resource.memory", MemorySettings::getSizeSetting)
        .returns("", MemorySettings::getHeapSetting);
    assertThat(WorkerProfile.memorySettings(job, TaskKind.REDUCE))
        .returns("mapreduce.reduce.memory.mb", MemorySettings::getSizeSetting)
        .returns("mapred.child.java.opts", MemorySettings::getHeapSetting);
    assertThat(WorkerProfile.memorySettingsOfMaster(job).getHeapSetting())
        .isEqualTo("yarn.app.mapreduce.am.admin-command-opts");
  }

  @Test
  void resourceTypeKeysWinAndMayHaveAUnit() {
    job.set("mapreduce.map.memory.mb", "100");
    job.set("mapreduce.map.resource.memory", "2Gi");
    job.set("mapreduce.map.resource.vcores", "3");

    assertThat(WorkerProfile.of(job, TaskKind.MAP))
        .returns(2048L, WorkerProfile::memoryMb)
        .returns(3, WorkerProfile::vcores);
  }

  @Test
  void theSitesOptionsAndVariablesComeBeforeTheJobs() {
    job.set("mapreduce.admin.map.child.java.opts", "-Dwho=site");
    job.set("mapreduce.map.java.opts", "-Dwho=job");
    job.set("mapreduce.map.log.level", "DEBUG");
    job.set("mapreduce.admin.user.env", "A=site,B=site");
    job.set("mapreduce.map.env", "B=job");

    assertThat(WorkerProfile.of(job, TaskKind.MAP))
        .returns("DEBUG", WorkerProfile::logLevel)
        .returns("-Dwho=site -Dwho=job", WorkerProfile::jvmOptions)
        .returns(Map.of("A", "site", "B", "site:job"), WorkerProfile::environment);
  }

  @Test
  void variablesMayStandOnLinesOrAmongInvisibleCharactersButNothingIsPassedOver() {
    job.set("mapreduce.map.env", "\u00a0A=1\r\n  B = 2,\u200bC=3\u00a0,");
    job.set("mapreduce.reduce.env", "export A=1");

    assertThat(WorkerProfile.of(job, TaskKind.MAP).environment())
        .isEqualTo(Map.of("A", "1", "B", "2", "C", "3"));
    assertThatThrownBy(() -> WorkerProfile.of(job, TaskKind.REDUCE))
        .hasMessageContainingAll("mapreduce.reduce.env", "A=1,B=2");
  }

  @Test
  void variablesComeFromAListAndFromKeysOfTheirOwn() {
    job.set("mapreduce.map.env", "A=1, PATH=$PATH:/x,LIST=a,b,EMPTY=,B=old");
    job.set("mapreduce.map.env.B", "new");

    assertThat(WorkerProfile.of(job, TaskKind.MAP).environment())
        .isEqualTo(Map.of("A", "1", "PATH", "$PATH:/x", "LIST", "a,b", "EMPTY", "", "B", "new"));
    assertThat(WorkerProfile.of(job, TaskKind.REDUCE).isPlain()).isTrue();
  }
}
