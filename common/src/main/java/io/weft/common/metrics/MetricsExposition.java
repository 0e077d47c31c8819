package io.weft.common.metrics;

import com.google.common.base.Ascii;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.weft.common.config.WeftVersion;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.proto.ExitReason;
import io.weft.proto.LatenciesProto;
import io.weft.proto.ResourcesProto;
import io.weft.proto.TokenIdentifier;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The answer to one scrape, with this process's own metrics. It is built afresh from what a daemon
 * has counted, so nothing stale lingers.
 */
public final class MetricsExposition {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private static final PrometheusRegistry PROCESS = new PrometheusRegistry();

  static {
    JvmMemoryMetrics.builder().register(PROCESS);
    JvmGarbageCollectorMetrics.builder().register(PROCESS);
    ProcessMetrics.builder().register(PROCESS);
  }

  private final MetricSnapshots.Builder metrics = MetricSnapshots.builder();

  public MetricsExposition() {
    PROCESS.scrape().forEach(metrics::metricSnapshot);
    gauges("weft_build", "Always 1.", "version", Map.of(WeftVersion.version(), 1L));
    counters("weft_log_messages", "Warnings and errors in its log.", "level", LogCounter.byLevel());
  }

  public void gauge(String name, String help, long value) {
    addGauge(name, help, Map.of(Labels.EMPTY, value));
  }

  public void gauges(String name, String help, String label, Map<String, Long> values) {
    addGauge(name, help, labelled(label, values));
  }

  /** Each key has a value for each of the labels, in their order. An empty one is left out. */
  public void gauges(
      String name, String help, List<String> labels, Map<List<String>, Long> values) {
    addGauge(
        name,
        help,
        values.entrySet().stream()
            .collect(
                Collectors.toMap(entry -> nonEmpty(labels, entry.getKey()), Map.Entry::getValue)));
  }

  /** Three gauges, whose names end in the unit. */
  public void amounts(String name, String help, ResourcesProto amount) {
    gauge(name + "_memory_bytes", help, amount.getMemoryMb() * Sizes.MEBIBYTE);
    gauge(name + "_vcores", help, amount.getVcores());
    gauge(name + "_gpus", help, amount.getOthersOrDefault(Resources.GPU, 0));
  }

  /** Of the daemon's certificate if it has one, and of those of these tokens that ever expire. */
  public void expiries(Optional<Instant> certificate, Map<String, TokenIdentifier> tokensByKind) {
    Map<String, Long> seconds = new HashMap<>();
    certificate.ifPresent(expiry -> seconds.put("certificate", expiry.getEpochSecond()));
    tokensByKind.forEach((kind, token) -> seconds.put(kind, token.getExpiresAtMs() / 1000));
    seconds.values().removeIf(time -> time == 0);
    gauges("weft_credentials_expiry_timestamp_seconds", "When it expires.", "kind", seconds);
  }

  /** Its name gains {@code _total}. */
  public void counter(String name, String help, long value) {
    addCounter(name, help, Map.of(Labels.EMPTY, value));
  }

  /** Every reason is there from the start, since a rate cannot see a series' first value. */
  public void exits(String name, String help, Map<String, Long> byReason) {
    Map<String, Long> all = new HashMap<>();
    for (ExitReason reason : EnumSet.complementOf(EnumSet.of(ExitReason.UNRECOGNIZED))) {
      all.put(Ascii.toLowerCase(reason.name()), byReason.getOrDefault(reason.name(), 0L));
    }
    counters(name, help, "reason", all);
  }

  public void counters(String name, String help, String label, Map<String, Long> values) {
    addCounter(name, help, labelled(label, values));
  }

  public void histogram(String name, String help, LatenciesProto latencies) {
    ClassicHistogramBuckets buckets =
        ClassicHistogramBuckets.of(
            Doubles.concat(
                LatencyHistogram.BOUNDS_SECONDS, new double[] {Double.POSITIVE_INFINITY}),
            Longs.toArray(latencies.getCountsList()));
    var point =
        HistogramDataPointSnapshot.builder()
            .classicHistogramBuckets(buckets)
            .sum(latencies.getSumSeconds());
    metrics.metricSnapshot(
        HistogramSnapshot.builder().name(name).help(help).dataPoint(point.build()).build());
  }

  public byte[] toBytes() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, metrics.build());
    return text.toByteArray();
  }

  private void addGauge(String name, String help, Map<Labels, Long> values) {
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
    values.forEach(
        (labels, value) ->
            gauge.dataPoint(new GaugeDataPointSnapshot(value.doubleValue(), labels, null)));
    metrics.metricSnapshot(gauge.build());
  }

  private void addCounter(String name, String help, Map<Labels, Long> values) {
    CounterSnapshot.Builder counter = CounterSnapshot.builder().name(name).help(help);
    values.forEach(
        (labels, value) ->
            counter.dataPoint(new CounterDataPointSnapshot(value.doubleValue(), labels, null, 0)));
    metrics.metricSnapshot(counter.build());
  }

  private static Labels nonEmpty(List<String> names, List<String> values) {
    Labels labels = Labels.EMPTY;
    for (int i = 0; i < names.size(); i++) {
      labels = values.get(i).isEmpty() ? labels : labels.add(names.get(i), values.get(i));
    }
    return labels;
  }

  private static Map<Labels, Long> labelled(String label, Map<String, Long> values) {
    return values.entrySet().stream()
        .collect(Collectors.toMap(entry -> Labels.of(label, entry.getKey()), Map.Entry::getValue));
  }
}
