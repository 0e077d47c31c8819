package io.weft.mr.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.proto.SizedKind;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

class WorkerSizesTest {
  @Test
  void mapsAndReducersAreOneKindIfOneWorkerMayRunBoth() {
    assertThat(tasks())
        .singleElement()
        .extracting(SizedKind::getOption)
        .isEqualTo("mapreduce.map.memory.mb={} and mapreduce.reduce.memory.mb={}");
    assertThat(tasks("mapreduce.reduce.resource.memory-mb=4Gi"))
        .extracting(SizedKind::getOption)
        .containsExactly("mapreduce.map.memory.mb={}", "mapreduce.reduce.resource.memory-mb={}");
  }

  @Test
  void onlyMapsKeepRoomForTheSortBuffer() {
    assertThat(tasks("mapreduce.task.io.sort.mb=400", "weft.mapreduce.worker.reuse=false"))
        .extracting(SizedKind::getLeastMb)
        .containsExactly(1000L, 360L);
  }

  @Test
  void aHeapThatTheOptionsSizeKeepsItsRoom() {
    assertThat(
            tasks(
                "mapreduce.map.memory.mb=8192",
                "mapreduce.map.java.opts=-Xmx2g",
                "mapreduce.reduce.memory.mb=8192",
                "mapreduce.reduce.java.opts=-Xms1g"))
        .extracting(SizedKind::getLeastGivenMb)
        .containsExactly(2560L, 8192L);
  }

  private static List<SizedKind> tasks(String... settings) {
    Configuration job = new Configuration(false);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      job.set(parts[0], parts[1]);
    }
    return WorkerSizes.describe(job).getKindsList().stream()
        .filter(kind -> kind.getPrioritiesCount() > 0)
        .toList();
  }
}
