package io.weft.mr.client.submission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.errors.WeftException;
import io.weft.mr.job.JobDefaults;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobDefaultsTest {
  private static final String COMMITTER = "mapreduce.fileoutputcommitter.algorithm.version";
  private static final String SPECULATIVE = "mapreduce.map.speculative";

  @TempDir Path site;

  @Test
  void weftsDefaultsRankAboveHadoops() {
    JobConf job = new JobConf();
    assertThat(job.get(COMMITTER)).isEqualTo("2");

    JobDefaults.apply(job);

    assertThat(job.get(COMMITTER)).isEqualTo("1");
  }

  @Test
  void theSiteAndTheUserRankAboveWeftsDefaults() throws IOException {
    JobConf bySite = withSiteValue(COMMITTER, "2", false);
    JobConf byUser = new JobConf();
    byUser.set(COMMITTER, "2");

    JobDefaults.apply(bySite);
    JobDefaults.apply(byUser);

    assertThat(bySite.get(COMMITTER)).isEqualTo("2");
    assertThat(byUser.get(COMMITTER)).isEqualTo("2");
  }

  @Test
  void aFinalSiteValueOverridesTheJobsAndSaysSo() throws IOException {
    JobConf job = withSiteValue(SPECULATIVE, "true", true);
    assertThat(JobDefaults.restoreFinalValues(job)).isEmpty();
    job.setMapSpeculativeExecution(false);

    assertThat(JobDefaults.restoreFinalValues(job))
        .singleElement()
        .asString()
        .contains(SPECULATIVE, "'false'", "mapred-site.xml");
    assertThat(job.getMapSpeculativeExecution()).isTrue();
  }

  @Test
  void hadoopsDefaultsAskForNoMissingFeature() {
    assertThat(MissingFeatures.refuse(new JobConf())).isEmpty();
  }

  @Test
  void everyMissingFeatureIsRefusedByNameWithARemedyThatWorks() {
    for (MissingFeatures.Feature feature : MissingFeatures.ALL) {
      JobConf job = new JobConf(false);
      job.set(feature.key(), "wanted");
      assertThatThrownBy(() -> MissingFeatures.refuse(job))
          .isInstanceOf(WeftException.class)
          .hasMessageContainingAll(feature.name(), feature.key() + "=" + feature.off());

      job.set(feature.key(), feature.off());
      assertThat(MissingFeatures.refuse(job)).isEmpty();
    }
  }

  @Test
  void aSiteWideWishStopsAJobOnlyIfItIsEssential() throws IOException {
    assertThat(MissingFeatures.refuse(withSiteValue("mapreduce.task.profile", "true", false)))
        .singleElement()
        .asString()
        .contains("task profiling");
    JobConf skipping = withSiteValue("mapreduce.map.skip.maxrecords", "1", false);
    assertThatThrownBy(() -> MissingFeatures.refuse(skipping))
        .hasMessageContaining("skipping bad records");
  }

  private JobConf withSiteValue(String key, String value, boolean isFinal) throws IOException {
    Files.writeString(
        site.resolve("mapred-site.xml"),
        "<configuration><property><name>%s</name><value>%s</value><final>%s</final></property></configuration>"
            .formatted(key, value, isFinal));
    JobConf job = new JobConf();
    job.setClassLoader(new URLClassLoader(new URL[] {site.toUri().toURL()}));
    job.reloadConfiguration();
    return job;
  }
}
