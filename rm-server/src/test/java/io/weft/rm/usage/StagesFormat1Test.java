package io.weft.rm.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.containers.TaskDurations;
import io.weft.common.loop.Clock;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredStages;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedStage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StagesFormat1Test {
  @Test
  void storedStagesAreCarriedOn(@TempDir Path folder) throws IOException {
    StoredStages stored =
        StoredStages.parseFrom(
            Files.readAllBytes(StoredFormats.copy("stages-1", folder).resolve("stages")));

    StageRecorder recorder = new StageRecorder(Clock.SYSTEM, stored);

    assertThat(recorder.toStored()).isEqualTo(stored);
    TracedApplication application = recorder.describe(StoredApplication.getDefaultInstance());
    assertThat(application.getMaster().getEndMs()).isEqualTo(500);
    TracedStage maps = application.getStages(0);
    assertThat(TaskDurations.countOf(maps.getTasksList())).isEqualTo(30);
    assertThat(maps.getDelayMs()).isEqualTo(1500);
    assertThat(maps.getPeakMemoryMb()).isEqualTo(300);
  }
}
