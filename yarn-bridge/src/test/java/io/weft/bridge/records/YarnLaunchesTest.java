package io.weft.bridge.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.proto.LogPatterns;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.util.Records;
import org.junit.jupiter.api.Test;

class YarnLaunchesTest {
  @Test
  void eachPatternForLogsKeepsItsMeaning() {
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(ApplicationId.newInstance(1, 1));
    context.setUnmanagedAM(true);
    context.setLogAggregationContext(LogAggregationContext.newInstance("a", "b", "c", "d"));

    assertThat(YarnLaunches.fromYarn(context).getLogPatterns())
        .isEqualTo(
            LogPatterns.newBuilder()
                .setInclude("a")
                .setExclude("b")
                .setRolledInclude("c")
                .setRolledExclude("d")
                .build());
  }
}
