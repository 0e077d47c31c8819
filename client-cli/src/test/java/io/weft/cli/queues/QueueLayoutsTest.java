package io.weft.cli.queues;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import io.weft.proto.LabelShare;
import io.weft.proto.QueueStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueueLayoutsTest {
  @Test
  void eachLabelHasALineUnderItsQueueAndAnEntryInTheJson() {
    QueueStatus queue =
        QueueStatus.newBuilder()
            .setPath("root.etl")
            .addLabelShares(
                LabelShare.newBuilder()
                    .setLabel("gpu")
                    .setUsed(Resources.of(4096, 2).toProto())
                    .setPending(Resources.of(2048, 1).toProto()))
            .build();

    assertThat(QueueLayouts.terminalTable(List.of(queue)))
        .containsPattern("etl +RUNNING.*\n +\\[gpu].* 4 GiB +2 GiB");
    assertThat(QueueJson.of(queue).labelShares().get(0).pending()).containsEntry("memory", 2048L);
  }
}
