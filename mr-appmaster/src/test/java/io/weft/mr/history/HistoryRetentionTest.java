package io.weft.mr.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.ClusterDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryRetentionTest {
  private final Instant now = Instant.now();
  private final Configuration configuration = new Configuration(false);
  @TempDir Path cluster;

  @Test
  void removesOnlyTheFoldersOfJobsThatEndedLongAgo() throws IOException {
    Path old = folder("history/job_1_0001", 9, 8);
    Path abandoned = folder("staging/job_1_0001", 9, 9);
    Path recent = folder("history/job_1_0002", 6, 6);
    Path endedLately = folder("history/job_1_0003", 30, 1);
    Path stillWaiting = folder("staging/job_1_0004", 30, 30);
    Path foreign = folder("staging/_distcp123", 30, 30);

    sweep(now, "job_1_0004");

    assertThat(Set.of(old, abandoned)).noneMatch(Files::exists);
    assertThat(Set.of(recent, endedLately, stillWaiting, foreign)).allMatch(Files::exists);
  }

  @Test
  void keepsTheNewestWhenThereAreTooMany() throws IOException {
    configuration.setInt(HistoryKeys.MAX_JOBS.name(), 1);
    Path older = folder("history/job_1_0001", 3, 3);
    Path newer = folder("history/job_1_0002", 2, 2);
    Path running = folder("history/job_1_0003", 1, 1);

    sweep(now, "job_1_0003");

    assertThat(older).doesNotExist();
    assertThat(Set.of(newer, running)).allMatch(Files::exists);
  }

  @Test
  void sweepsOnceInAnInterval() throws IOException {
    sweep(now);
    Path old = folder("history/job_1_0001", 9, 9);

    sweep(now.plus(Duration.ofHours(23)));
    assertThat(old).exists();
    sweep(now.plus(Duration.ofHours(25)));
    assertThat(old).doesNotExist();
  }

  private Path folder(String name, int madeDaysAgo, int writtenDaysAgo) throws IOException {
    Path folder = Files.createDirectories(cluster.resolve("users/ada").resolve(name));
    Files.setLastModifiedTime(Files.createFile(folder.resolve("file")), daysAgo(writtenDaysAgo));
    return Files.setLastModifiedTime(folder, daysAgo(madeDaysAgo));
  }

  private FileTime daysAgo(int days) {
    return FileTime.from(now.minus(Duration.ofDays(days)));
  }

  private void sweep(Instant at, String... unfinished) throws IOException {
    new HistoryRetention(ClusterDirectory.of(cluster.toUri().toString()), "ada", configuration)
        .sweepIfDue(at.toEpochMilli(), () -> Set.of(unfinished));
  }
}
