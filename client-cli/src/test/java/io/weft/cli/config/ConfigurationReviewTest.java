package io.weft.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.config.SettingsFiles;
import io.weft.common.testing.SiteFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigurationReviewTest {
  private static final String CAPACITY = "yarn.scheduler.capacity.root.";

  @TempDir Path folder;

  @Test
  void anEmptyFolderIsFine() {
    ConfigurationReview review = review();

    assertThat(review.queues()).anyMatch(line -> line.startsWith("root.default: "));
    assertThat(List.of(review.errors(), review.warnings(), review.ignored()))
        .allMatch(List::isEmpty);
  }

  @Test
  void everyErrorIsNamedByFileAndKey() throws IOException {
    write("core-site.xml", "hadoop.security.authentication=Kerebros");
    write("yarn-site.xml", "yarn.resourcemanager.am.max-attempts=two");
    write(
        "capacity-scheduler.xml",
        CAPACITY + "queues=a,b",
        CAPACITY + "a.capacity=60",
        CAPACITY + "b.capacity=60");

    assertThat(review().errors())
        .satisfiesExactly(
            error ->
                assertThat(error)
                    .contains("hadoop.security.authentication", "core-site.xml", "or kerberos"),
            error -> assertThat(error).contains("am.max-attempts", "yarn-site.xml", "'two'"),
            error -> assertThat(error).contains("capacity-scheduler.xml", "root", "120"));
  }

  @Test
  void slipsGetTheirSpellingAndUnusedYarnKeysAreListed() throws IOException {
    write(
        "yarn-site.xml",
        "yarn.nodemanager.aux-service=mapreduce_shuffle",
        "weft.cluster.dirs=/shared",
        "weft.nothing.like.it=1",
        "yarn.resourcemanager.hostname.a=rm.invalid",
        "yarn.timeline-service.enabled=true",
        "yarn.app.mapreduce.am.resource.mb=512",
        "mapreduce.input.fileinputformat.split.maxsize=1",
        "fs.s3a.endpoint=store.invalid");
    ConfigurationReview review = review();

    assertThat(review.errors()).isEmpty();
    assertThat(review.warnings())
        .satisfiesExactly(
            warning -> assertThat(warning).endsWith("Did you mean weft.cluster.dir?"),
            warning -> assertThat(warning).contains("weft.nothing.like.it", "unknown"),
            warning -> assertThat(warning).endsWith("Did you mean yarn.nodemanager.aux-services?"));
    assertThat(review.ignored())
        .extracting(line -> line.substring(0, line.indexOf(' ')))
        .containsExactly("yarn.resourcemanager.hostname.a", "yarn.timeline-service.enabled");
  }

  @Test
  void anAuxiliaryServiceThatCouldNotStartIsNamed() throws IOException {
    String services = "yarn.nodemanager.aux-services";
    write(
        "yarn-site.xml",
        "weft.bridge.enabled=true",
        services + "=spark_shuffle, unnamed, other",
        services + ".spark_shuffle.class=org.apache.spark.network.yarn.YarnShuffleService",
        services + ".other.class=java.lang.String");

    assertThat(review().errors())
        .satisfiesExactly(
            error ->
                assertThat(error)
                    .contains("YarnShuffleService is missing", ".spark_shuffle.classpath"),
            error -> assertThat(error).contains("Set " + services + ".unnamed.class"),
            error -> assertThat(error).contains("java.lang.String does not extend"));
  }

  @Test
  void whatDependsOnTheMachineIsOnlyAWarning() throws IOException {
    write(
        "yarn-site.xml",
        "yarn.resourcemanager.hostname=rm.invalid",
        "net.topology.script.file.name=racks.sh");

    assertThat(review().errors()).isEmpty();
    assertThat(review().warnings())
        .satisfiesExactly(warning -> assertThat(warning).contains("racks.sh"));
  }

  @Test
  void wrongSeparatorsAndInvisibleCharactersAreNamed() throws IOException {
    write("core-site.xml", "fs.s3a.secret.key=hush\u200B");
    write("yarn-site.xml", "yarn.resourcemanager.ha.rm-ids=a b", "yarn.acl.enable\u00A0=true");
    write(
        "capacity-scheduler.xml",
        CAPACITY + "queues=a",
        CAPACITY + "a.capacity=100\u00A0",
        CAPACITY + "a.acl_submit_applications=ann bob carl",
        CAPACITY + "a.accessible-node-labels=gpu;ssd",
        "yarn.scheduler.capacity.queue-mappings=u:ann\u200B:a");

    assertThat(review().errors())
        .satisfiesExactlyInAnyOrder(
            error -> assertThat(error).contains("rm-ids", "commas"),
            error -> assertThat(error).contains("gpu;ssd", "commas"),
            error -> assertThat(error).contains("u:ann<U+200B>:a"));
    assertThat(review().warnings())
        .satisfiesExactly(
            warning ->
                assertThat(warning).contains("secret.key", "<U+200B>").doesNotContain("hush"),
            warning -> assertThat(warning).contains("yarn.acl.enable<U+00A0>"),
            warning -> assertThat(warning).contains("acl_submit_applications", "'bob carl'"));
  }

  @Test
  void theServiceAclsAreCheckedOnceTheyApply() throws IOException {
    String clients = "security.applicationclient.protocol";
    write("core-site.xml", "hadoop.security.authorization=true");
    assertThat(review().warnings()).singleElement().asString().contains("no hadoop-policy.xml");

    write(
        "hadoop-policy.xml",
        "security.client.protocol.acl=*",
        clients + ".hosts=gateway.invalid, 10.0.0.0/24",
        clients + ".acl.bloked=eve");
    assertThat(review().errors()).isEmpty();
    assertThat(review().warnings()).singleElement().asString().endsWith(".acl.blocked?");

    write("hadoop-policy.xml", clients + ".hosts.blocked=one two");
    assertThat(review().errors()).singleElement().asString().contains(clients, "commas");

    write("core-site.xml");
    assertThat(review().errors()).isEmpty();
  }

  private ConfigurationReview review() {
    return ConfigurationReview.of(SettingsFiles.readFolder(folder));
  }

  private void write(String file, String... settings) throws IOException {
    SiteFiles.write(folder.resolve(file), settings);
  }
}
