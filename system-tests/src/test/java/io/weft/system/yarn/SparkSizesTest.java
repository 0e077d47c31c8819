package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.TestCluster;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("sizing")
@Timeout(900)
class SparkSizesTest {
  private static final Pattern SETTING = Pattern.compile("Set (spark\\.[a-z.]+)=(\\d+m)");

  @Test
  void sparkRunsWithTheSizesThatItIsAdvised() throws IOException {
    Map<String, String> node =
        Map.of("weft.bridge.enabled", "true", "yarn.nodemanager.resource.memory-mb", "16384");
    try (TestCluster cluster = TestCluster.start(1, node);
        WeftClient client = WeftClient.connect(cluster.access())) {
      YarnShell shell = new YarnShell(cluster.workspace());
      Map<String, String> generous =
          Map.of("spark.driver.memory", "3g", "spark.executor.memory", "4g");
      assertThat(client.awaitEnd(run(shell, 1, generous)).getSizeAdviceList()).isEmpty();

      String advice =
          String.join("\n", client.awaitEnd(run(shell, 2, generous)).getSizeAdviceList());
      System.out.println(advice);
      assertThat(advice)
          .containsPattern("Its driver asked for 3.38 GiB, and never used over .* in 2 runs")
          .containsPattern("Its executors asked for 4.38 GiB, and never used over .* in 2 runs");

      Map<String, String> advised =
          SETTING
              .matcher(advice)
              .results()
              .collect(Collectors.toMap(set -> set.group(1), set -> set.group(2)));
      assertThat(advised.keySet()).isEqualTo(generous.keySet());
      ApplicationId last = run(shell, 3, advised);
      assertThat(client.awaitEnd(last).getSizeAdviceList()).isEmpty();
    }
  }

  private static ApplicationId run(YarnShell shell, int day, Map<String, String> sizes)
      throws IOException {
    Map<String, String> settings = new HashMap<>(sizes);
    settings.put("spark.driver.memoryOverhead", "384m");
    settings.put("spark.executor.memoryOverhead", "384m");
    settings.put("spark.executor.instances", "1");
    SparkJob job = new SparkJob(shell);
    job.addOptions("--name", "remainders 2027-01-0" + day);
    job.submit("cluster", settings);
    job.finish();
    return job.id();
  }
}
