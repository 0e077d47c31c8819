package io.weft.rm.web.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.metrics.LatencyHistogram;
import io.weft.common.metrics.MetricsExposition;
import io.weft.proto.ClusterReport;
import io.weft.proto.ClusterStatistics;
import io.weft.proto.QueueStatus;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClusterMetricsTest {
  private final MetricsExposition metrics = new MetricsExposition();

  @Test
  void queuesThatAreMadeOnDemandCannotAddSeriesWithoutEnd() throws IOException {
    List<QueueStatus> queues =
        Stream.concat(
                IntStream.range(0, 2000).mapToObj(user -> "root.users.u" + user),
                Stream.of("root", "root.say\"\n"))
            .map(path -> QueueStatus.newBuilder().setPath(path).build())
            .toList();

    List<String> lines = scrape(new LatencyHistogram(), queues);

    assertThat(lines)
        .filteredOn(line -> line.startsWith("weft_queue_used_vcores{"))
        .hasSize(ClusterMetrics.MAX_QUEUES)
        .contains(
            "weft_queue_used_vcores{queue=\"root\"} 0.0",
            "weft_queue_used_vcores{queue=\"root.say\\\"\\n\"} 0.0");
    assertThat(lines).contains("weft_rm_queues_left_out 1502.0");
  }

  @Test
  void bucketsAreCumulativeAndIncludeTheirBound() throws IOException {
    LatencyHistogram waits = new LatencyHistogram();
    LongStream.of(1, 2, 1000, 3_600_000).forEach(waits::recordMs);

    assertThat(scrape(waits, List.of()))
        .contains(
            "weft_rm_allocation_latency_seconds_bucket{le=\"0.001\"} 1",
            "weft_rm_allocation_latency_seconds_bucket{le=\"1.0\"} 3",
            "weft_rm_allocation_latency_seconds_bucket{le=\"600.0\"} 3",
            "weft_rm_allocation_latency_seconds_count 4",
            "weft_rm_allocation_latency_seconds_sum 3601.003");
  }

  private List<String> scrape(LatencyHistogram waits, List<QueueStatus> queues) throws IOException {
    ClusterStatistics statistics =
        ClusterStatistics.newBuilder()
            .setAllocations(waits.toProto())
            .setStoreWrites(new LatencyHistogram().toProto())
            .build();
    new ClusterMetrics(metrics).add(ClusterReport.getDefaultInstance(), statistics, queues);
    return new String(metrics.toBytes(), UTF_8).lines().toList();
  }
}
