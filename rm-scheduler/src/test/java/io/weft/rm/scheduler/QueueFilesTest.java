package io.weft.rm.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.AccessList;
import io.weft.rm.scheduler.policy.QuotaText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files with the oddities that operators' files have. */
class QueueFilesTest {
  private static final String YARN_FAIR =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";

  @TempDir Path folder;

  @Test
  void noFileMeansOneQueue() {
    assertThat(SchedulerConfiguration.check(SettingsFiles.readFolder(folder)))
        .isEqualTo(
            new SchedulerConfiguration.Check(
                List.of(
                    "root: capacity 100%, maximum 100%",
                    "root.default: capacity 100%, maximum 100%"),
                List.of(),
                List.of()));
  }

  @Test
  void aCapacityFileLoadsAsPeopleSaveItAndSlipsAreNamed() throws IOException {
    SchedulerConfiguration.Check check =
        SchedulerConfiguration.check(
            capacityFile(
                "root.queues= dev,\r\n  Prod ",
                "root.ordering-policy=fair",
                "root.default-node-label-expression= ",
                "root.dev.capacity=33.334",
                "root.dev.maximum-capactiy=75",
                "root.dev.state=stopped",
                "root.Prod.capacity= 66.666 ",
                "root.Prod.maximum-capacity=-1",
                "root.old.capacity=10",
                "queue-mappings=",
                "node-locality-delay=40"));
    assertThat(check.errors()).isEmpty();
    assertThat(check.queues())
        .contains(
            "root.dev: capacity 33.334%, maximum 100%, stopped",
            "root.Prod: capacity 66.666%, maximum 100%");
    assertThat(check.warnings())
        .hasSize(4)
        .anyMatch(line -> line.contains("'fair' orders the applications of a leaf queue"))
        .anyMatch(
            line ->
                line.endsWith("Did you mean yarn.scheduler.capacity.root.dev.maximum-capacity?"))
        .anyMatch(line -> line.contains("root.old.capacity") && line.contains("no listed queue"));
  }

  @Test
  void everyErrorIsNamedByKeyAndFile() throws IOException {
    SchedulerConfiguration.Check check =
        SchedulerConfiguration.check(
            capacityFile(
                "root.queues=a,b,a",
                "root.a.capacity=lots",
                "root.a.state=paused",
                "root.b.capacity=[memory=8Gi]",
                "root.b.maximum-capacity=[memory=4096]",
                "queue-mappings=u:ann:nowhere"));
    assertThat(check.errors())
        .hasSize(5)
        .allMatch(
            line ->
                line.startsWith("yarn.scheduler.capacity.")
                    && line.contains(folder + "/capacity-scheduler.xml"));
  }

  @Test
  void aFragmentWithoutItsRootElementIsRefusedByName() throws IOException {
    Files.writeString(
        folder.resolve("capacity-scheduler.xml"), "<property></property><property></property>");
    assertThat(SchedulerConfiguration.check(SettingsFiles.readFolder(folder)).errors())
        .singleElement()
        .asString()
        .contains("capacity-scheduler.xml", "multiple roots");
  }

  @Test
  void anAclThatStartsWithASpaceNamesGroups() throws IOException {
    SchedulerConfiguration configuration =
        SchedulerConfiguration.load(capacityFile("root.acl_submit_applications= staff"), List.of());
    assertThat(configuration.layout().usesGroups()).isTrue();
    assertThat(configuration.layout().root().access().submitters())
        .isEqualTo(new AccessList(Set.of(), Set.of("staff")));
    assertThat(AccessList.parse("\n    ann, bob staff\n  "))
        .isEqualTo(new AccessList(Set.of("ann", "bob"), Set.of("staff")));
  }

  @Test
  void mappingRulesMayBeInAFileOfTheirOwn() throws IOException {
    Settings settings =
        capacityFile("mapping-rule-format=json", "mapping-rule-json-file=rules.json");
    assertThat(SchedulerConfiguration.check(settings).errors())
        .singleElement()
        .asString()
        .endsWith("must be a file that exists.");
    Files.writeString(
        folder.resolve("rules.json"),
        """
        \uFEFF{"rules": [{"type": "application", "matches": "job", "policy": "reject"}]}
        """);
    Rig rig = new Rig(SchedulerConfiguration.load(settings, List.of()));
    assertThatThrownBy(() -> rig.submit("ann", "")).hasMessageContaining("Queue mapping 1 rejects");
  }

  @Test
  void aChangeAppliesToTheFileAsItWasRead() throws IOException {
    SchedulerConfiguration loaded =
        SchedulerConfiguration.load(
            capacityFile("root.queues=a", "root.a.capacity=100"), List.of());
    Files.writeString(folder.resolve("capacity-scheduler.xml"), "<half-edited");
    assertThat(new Rig(loaded.withChanges(List.of())).queuePaths())
        .containsExactly("root", "root.a");
  }

  @Test
  void aFairFileLoadsWithOldNamesStrayTextAndMisplacedSettings() throws IOException {
    SchedulerConfiguration.Check check =
        checkFair(
            """
            \uFEFF<?xml version="1.0"?>
            <allocations>
              <defaultQueueSchedulingPolicy>FIFO</defaultQueueSchedulingPolicy>
              <user name="root"><maxRunningApps> 5 </maxRunningApps> # a remark outside a comment</user>
              <queue name="root">
                <pool name=" etl "><schedulingMode>fair</schedulingMode><wieght>2</wieght>
                  <minResources>2048 mb,50vcores</minResources><maxResources>55.0%</maxResources>
                </pool>
                <queuePlacementPolicy><rule name="reject"/></queuePlacementPolicy>
              </queue>
            </allocations>
            """);
    assertThat(check.errors()).isEmpty();
    assertThat(check.queues())
        .containsExactly(
            "root: weight 1", "root.etl: weight 1, minimum [2 GiB, 50 vcores], maximum 55%");
    assertThat(check.warnings())
        .hasSize(3)
        .anyMatch(line -> line.endsWith("Did you mean <weight>?"))
        .anyMatch(line -> line.startsWith("<queuePlacementPolicy> of queue root"));
  }

  @Test
  void aBrokenFairFileIsRefusedWithTheCause() throws IOException {
    assertThat(checkFair("<allocations>\n<queue></allocations>").errors())
        .singleElement()
        .asString()
        .contains("fair-scheduler.xml, line 2");
    assertThat(checkFair("<configuration/>").errors())
        .singleElement()
        .asString()
        .contains("must start with <allocations>");
    assertThat(
            checkFair(
                    "<allocations><queue name='a'><maxResources>big</maxResources></queue><queue name='b.c'/></allocations>")
                .errors())
        .hasSize(2)
        .anyMatch(line -> line.startsWith("<maxResources> of queue root.a"));
  }

  @Test
  void aFairFileCannotPullInOtherFilesAsEntities() throws IOException {
    Path other = Files.writeString(folder.resolve("other"), "<queue name='smuggled'/>");
    SchedulerConfiguration.Check check =
        checkFair(
            "<!DOCTYPE allocations [<!ENTITY e SYSTEM '%s'>]><allocations>&e;</allocations>"
                .formatted(other.toUri()));
    assertThat(check.errors()).hasSize(1);
    assertThat(check.queues()).isEmpty();
  }

  @Test
  void includesAreRelativeToTheirFileAndAreReadAgainByARefreshButNotByAChange() throws IOException {
    Path teams = Files.createDirectory(folder.resolve("our teams"));
    Files.writeString(
        teams.resolve("all.xml"),
        "<allocations><queue name='a'/><xi:include href='b.xml'/></allocations>");
    Files.writeString(
        teams.resolve("b.xml"),
        "<queue name='b'><wieght/><weight><xi:include href='weight' parse='text'/></weight></queue>");
    Files.writeString(teams.resolve("weight"), "3\n");
    SchedulerConfiguration.Check check =
        checkFair(
            """
            <allocations xmlns:xi="http://www.w3.org/2001/XInclude">
              <queue name="teams"><xi:include href="our%20teams/all.xml"/></queue>
              <xi:include href="absent.xml"><xi:fallback><queue name="spare"/></xi:fallback></xi:include>
              <xi:include href="absent.xml"><xi:fallback/></xi:include>
            </allocations>
            """);
    assertThat(check.errors()).isEmpty();
    assertThat(check.queues())
        .containsExactly(
            "root: weight 1",
            "root.teams: weight 1",
            "root.teams.a: weight 1",
            "root.teams.b: weight 3",
            "root.spare: weight 1");
    assertThat(check.warnings()).singleElement().asString().contains("<wieght>", teams + "/b.xml");

    Settings settings =
        SettingsFiles.readFolder(folder).with(Map.of(SchedulerKeys.POLICY.name(), "fair"));
    SchedulerConfiguration loaded = SchedulerConfiguration.load(settings, List.of());
    Files.writeString(teams.resolve("weight"), "5");
    Rig rig = new Rig(loaded.withChanges(List.of()));
    assertThat(rig.queue("root.teams.b").getShares()).isEqualTo("weight 3");
    rig.scheduler.refresh(SchedulerConfiguration.load(settings, List.of()));
    assertThat(rig.queue("root.teams.b").getShares()).isEqualTo("weight 5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          href='absent.xml'                 | absent.xml does not exist
          href='loop.xml'                   | these files include each other
          href='broken.xml'                 | broken.xml, line 1
          href='.'                          | is not an ordinary file
          href='deep0.xml'                  | includes may nest 10 deep
          href='wide.xml'                   | 10000 files
          href='http://127.0.0.1:1/a.xml'   | only a whole file on this machine
          href='//127.0.0.1/a.xml'          | only a whole file on this machine
          href='loop.xml' xpointer='a'      | without xpointer
          href='%zz'                        | that is not a path
          """)
  void aBadIncludeIsRefusedWithItsFileAndTheCause(String attributes, String cause)
      throws IOException {
    Files.writeString(folder.resolve("loop.xml"), "<xi:include href='fair-scheduler.xml'/>");
    Files.writeString(folder.resolve("broken.xml"), "<queue>");
    Files.writeString(folder.resolve("empty"), "");
    Files.writeString(
        folder.resolve("wide.xml"),
        "<a>" + "<xi:include href='empty' parse='text'/>".repeat(10_000) + "</a>");
    for (int i = 0; i < 11; i++) {
      Files.writeString(
          folder.resolve("deep" + i + ".xml"), "<xi:include href='deep" + (i + 1) + ".xml'/>");
    }

    assertThat(checkFair("<allocations><xi:include " + attributes + "/></allocations>").errors())
        .singleElement()
        .asString()
        .contains(folder.toString(), cause);
  }

  @Test
  void preemptionWithinQueuesIsCheckedForItsOrderAndItsSwitch() {
    assertThat(
            SchedulerConfiguration.check(Configurations.settings(Configurations.WITHIN_QUEUES))
                .warnings())
        .singleElement()
        .asString()
        .contains("has no effect unless yarn.resourcemanager.scheduler.monitor.enable is true");
    String wrong = Configurations.PRIORITY_FIRST.replace("priority_first", "priority");
    assertThat(SchedulerConfiguration.check(Configurations.settings(wrong)).errors())
        .singleElement()
        .asString()
        .contains("userlimit_first or priority_first");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2048 mb, 2 vcores",
        "2vcores,2048MB",
        "2 gb 2 vcores",
        "memory-mb=2048, vcores=2",
        "[memory=2Gi,vcores=2]",
        "25% memory, 50.0% cpu",
        "vcores=50%, memory-mb=25%"
      })
  void everyWayOfWritingResourcesGivesTheSame(String text) {
    Resources cluster = Resources.of(8192, 4);
    assertThat(QuotaText.LIMIT.parse(text).limitWithin(cluster, cluster))
        .isEqualTo(Resources.of(2048, 2));
  }

  @Test
  void resourceTypesSetTheSizesOfRequests() {
    ContainerSizes sizes =
        Configurations.capacity(
                """
                yarn.resource-types=memory-mb,disk-mb yarn.resource-types.disk-mb.increment-allocation=100
                yarn.scheduler.minimum-allocation-mb=1024 yarn.scheduler.increment-allocation-mb=512
                """)
            .sizes();
    assertThat(sizes.normalize(Resources.of(1100, 1).with("disk-mb", 101)))
        .isEqualTo(Resources.of(1536, 1).with("disk-mb", 200));
  }

  private Settings capacityFile(String... properties) throws IOException {
    StringBuilder xml = new StringBuilder("\uFEFF<?xml version=\"1.0\"?>\r\n<configuration>\r\n");
    for (String property : properties) {
      String[] pair = property.split("=", 2);
      xml.append(
          "<property><name>yarn.scheduler.capacity.%s</name><value>%s</value></property>\r\n"
              .formatted(pair[0], pair[1]));
    }
    Files.writeString(folder.resolve("capacity-scheduler.xml"), xml + "</configuration>");
    return SettingsFiles.readFolder(folder);
  }

  private SchedulerConfiguration.Check checkFair(String xml) throws IOException {
    Files.writeString(folder.resolve("fair-scheduler.xml"), xml);
    return SchedulerConfiguration.check(
        SettingsFiles.readFolder(folder).with(Map.of(SchedulerKeys.POLICY.name(), YARN_FAIR)));
  }
}
