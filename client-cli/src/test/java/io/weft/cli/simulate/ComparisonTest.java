package io.weft.cli.simulate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.resources.Resources;
import io.weft.proto.ResourcesProto;
import io.weft.proto.TraceHeader;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedNodes;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.replay.ReplayResult;
import io.weft.rm.scheduler.replay.WorkloadReplay;
import io.weft.rm.scheduler.replay.WorkloadTrace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComparisonTest {
  @TempDir Path today;
  @TempDir Path proposed;

  @Test
  void aFolderWithOnlyAQueueFileKeepsTodaysSiteSettings() throws IOException {
    Files.writeString(today.resolve("yarn-site.xml"), fairSite(today));
    Files.writeString(today.resolve("queues.xml"), allocations("old"));
    Files.writeString(proposed.resolve("queues.xml"), allocations("new"));

    assertThat(proposedQueues()).contains("root.new").doesNotContain("root.old");
  }

  @Test
  void aCopiedSiteFileDoesNotLeadBackToTodaysQueueFile() throws IOException {
    Files.writeString(today.resolve("queues.xml"), allocations("old"));
    Files.writeString(proposed.resolve("yarn-site.xml"), fairSite(today));
    assertThatThrownBy(this::proposedQueues).hasMessageContaining("has no queues.xml");

    Files.writeString(proposed.resolve("queues.xml"), allocations("new"));
    assertThat(proposedQueues()).contains("root.new").doesNotContain("root.old");
  }

  @Test
  void aQueueFileOfAnotherPolicyIsNotSilentlyIgnored() throws IOException {
    Files.writeString(proposed.resolve("fair-scheduler.xml"), allocations("new"));

    assertThatThrownBy(this::proposedQueues).hasMessageContaining("has no capacity-scheduler.xml");
  }

  @Test
  void usersTextStaysTextOnThePageAndOnATerminal() {
    String hostile = "<script>\u001b[2J";
    ResourcesProto size = Resources.of(1024, 1).toProto();
    WorkloadTrace trace =
        new WorkloadTrace(
            TraceHeader.newBuilder()
                .addNodes(TracedNodes.newBuilder().setCount(1).setResources(size))
                .build(),
            List.of(
                TracedApplication.newBuilder()
                    .setUser(hostile)
                    .setName(hostile)
                    .setQueue(hostile)
                    .build()));
    ReplayResult result =
        WorkloadReplay.of(
            trace,
            SchedulerConfiguration.load(Settings.NONE, List.of()),
            new WorkloadReplay.Options(Duration.ofHours(1), false));
    ReplayComparison.Side side = new ReplayComparison.Side(hostile, result);
    ReplayComparison comparison = new ReplayComparison(1, 0, 0, 0, 1, side, side);

    assertThat(ComparisonText.of(comparison)).contains("would be refused").doesNotContain("\u001b");
    assertThat(ComparisonPage.html(comparison))
        .contains("&lt;script&gt;")
        .doesNotContain("<script>");
  }

  private List<String> proposedQueues() {
    Settings settings =
        ComparedConfigurations.settingsIn(proposed, SettingsFiles.readFolder(today), Map.of());
    return ComparedConfigurations.load(settings)
        .layout()
        .root()
        .subtree()
        .map(QueueDefinition::path)
        .toList();
  }

  private static String allocations(String queue) {
    return "<allocations><queue name='" + queue + "'/></allocations>";
  }

  private static String fairSite(Path folder) {
    return """
        <configuration>
          <property><name>yarn.resourcemanager.scheduler.class</name><value>fair</value></property>
          <property><name>yarn.scheduler.fair.allocation.file</name><value>%s</value></property>
        </configuration>
        """
        .formatted(folder.resolve("queues.xml"));
  }
}
