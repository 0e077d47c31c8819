package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import io.weft.common.security.Token;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.RestCaller;
import io.weft.system.cluster.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shipped alerts and dashboard name only what running daemons export. */
@Tag("slow")
class MonitoringFilesTest {
  private static final Path FILES = Distribution.ROOT.resolve("conf/monitoring");
  private static final String METRIC =
      "(?<![\\w\"])((?:weft|jvm|process)_\\w+|up\\b)(?:\\{([^}]*)})?";
  private static final String LABEL = "(\\w+)=(~?)\"([^\"]*)\"";
  private static final String GROUPING = "\\b(?:by|on|without|ignoring) \\(([^)]*)\\)";
  private static final String IN_TEXT = "(?:\\$labels\\.|\\{\\{)(\\w+)";

  /** With the labels that Prometheus adds, the metric's "__name__" and its "__value__". */
  private static final List<Map<String, String>> SERIES = new ArrayList<>();

  @BeforeAll
  static void scrape() {
    Map<String, String> settings =
        Map.of(
            "yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices", "0:200,1:201",
            "yarn.nodemanager.resource-plugins.gpu.path-to-discovery-executables", "false",
            "yarn.scheduler.capacity.root.default.accessible-node-labels", "gpu",
            "yarn.scheduler.capacity.root.accessible-node-labels.gpu.capacity", "100",
            "yarn.scheduler.capacity.root.default.accessible-node-labels.gpu.capacity", "100");
    try (TestCluster cluster = TestCluster.start(1, settings);
        WeftClient client = WeftClient.connect(cluster.access())) {
      cluster
          .workspace()
          .weft("rmadmin", "-replaceLabelsOnNode", cluster.nodeId(0) + "=gpu")
          .succeeded();
      Token token = cluster.access().token();
      RestCaller leader = new RestCaller(client.cluster().getWebUrl(), token);
      JsonNode node = leader.json("/metrics/nodes").get(0);
      Map<String, String> discovered = new HashMap<>(Map.of("job", "weft-nodes"));
      node.get("labels")
          .properties()
          .forEach(label -> discovered.put(label.getKey(), label.getValue().asText()));
      scrape(leader, Map.of("job", "weft-resourcemanagers"));
      scrape(new RestCaller("http://" + node.at("/targets/0").asText(), token), discovered);
    }
  }

  @Test
  void eachAlertCanFire() throws IOException {
    List<MatchResult> rules =
        find("(?s)- alert: .*?summary: [^\n]*", Files.readString(FILES.resolve("alerts.yml")));

    assertThat(rules).isNotEmpty().allSatisfy(rule -> assertExported(rule.group()));
  }

  @Test
  void eachQueryOfTheDashboardCanShowSomething() throws IOException {
    JsonNode dashboard = new ObjectMapper().readTree(FILES.resolve("dashboard.json").toFile());

    assertThat(dashboard.findParents("expr"))
        .isNotEmpty()
        .allSatisfy(
            query ->
                assertExported(query.get("expr").asText() + query.path("legendFormat").asText()));
    assertThat(
            find(
                "label_values\\((.*), (\\w+)\\)",
                String.join("\n", dashboard.findValuesAsText("query"))))
        .isNotEmpty()
        .allSatisfy(
            variable -> assertExported(variable.group(1) + " by (" + variable.group(2) + ")"));
  }

  @Test
  void gpusWarningsAndExpiriesHaveTheirValues() {
    assertThat(value("weft_nm_capacity_gpus", "")).isEqualTo(2);
    assertThat(value("weft_queue_guaranteed_gpus", "queue=\"root.default\", label=\"gpu\""))
        .isEqualTo(2);
    // Its nvidia-smi fails.
    assertThat(value("weft_log_messages_total", "job=\"weft-nodes\", level=\"warn\"")).isPositive();
    assertThat(value("weft_log_messages_total", "job=\"weft-nodes\", level=\"error\"")).isZero();
    for (String kind : List.of("node_token", "scraper_token")) {
      double seconds =
          value("weft_credentials_expiry_timestamp_seconds", "kind=\"" + kind + "\"")
              - value("process_start_time_seconds", "job=\"weft-nodes\"");
      assertThat(Math.round(seconds / 86400)).isEqualTo(365);
    }
  }

  private static void assertExported(String text) {
    Set<String> labels = new HashSet<>();
    List<MatchResult> selectors = find(METRIC, text);
    assertThat(selectors).as("metrics in %s", text).isNotEmpty();
    for (MatchResult selector : selectors) {
      String matchers = Strings.nullToEmpty(selector.group(2));
      List<Map<String, String>> selected = select(selector.group(1), matchers);
      assertThat(selected).as("series of %s", selector.group()).isNotEmpty();
      selected.forEach(series -> labels.addAll(series.keySet()));
      for (MatchResult matcher : find(LABEL, matchers)) {
        for (String choice : Splitter.on('|').split(matcher.group(3))) {
          String narrowed = "%s=~\"%s\"".formatted(matcher.group(1), choice);
          assertThat(select(selector.group(1), narrowed))
              .as("%s in %s", narrowed, text)
              .isNotEmpty();
        }
      }
    }
    for (MatchResult named : Iterables.concat(find(GROUPING, text), find(IN_TEXT, text))) {
      assertThat(labels).as("labels of %s", text).contains(named.group(1).split(", "));
    }
  }

  private static List<Map<String, String>> select(String metric, String matchers) {
    List<MatchResult> all = find(LABEL, matchers + " __name__=\"" + metric + "\"");
    return SERIES.stream()
        .filter(series -> all.stream().allMatch(matcher -> matches(series, matcher)))
        .toList();
  }

  /** A variable of the dashboard stands for any value. */
  private static boolean matches(Map<String, String> series, MatchResult matcher) {
    String wanted = matcher.group(2).isEmpty() ? Pattern.quote(matcher.group(3)) : matcher.group(3);
    return series
        .getOrDefault(matcher.group(1), "")
        .matches(matcher.group(3).startsWith("$") ? ".+" : wanted);
  }

  private static double value(String metric, String matchers) {
    return Double.parseDouble(Iterables.getOnlyElement(select(metric, matchers)).get("__value__"));
  }

  private static void scrape(RestCaller daemon, Map<String, String> targetLabels) {
    String text = daemon.get("/metrics").body() + "up 1\n";
    for (MatchResult line : find("(?m)^(\\w+)(.*) (\\S+)$", text)) {
      Map<String, String> series = new HashMap<>(targetLabels);
      series.putAll(Map.of("cluster", "weft", "instance", daemon.root()));
      series.putAll(Map.of("__name__", line.group(1), "__value__", line.group(3)));
      find(LABEL, line.group(2)).forEach(label -> series.put(label.group(1), label.group(3)));
      SERIES.add(series);
    }
  }

  private static List<MatchResult> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().toList();
  }
}
