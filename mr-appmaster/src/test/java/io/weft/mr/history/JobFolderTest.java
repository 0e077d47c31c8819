package io.weft.mr.history;

import static io.weft.mr.history.Records.JOB;
import static io.weft.mr.history.Records.ended;
import static io.weft.mr.history.Records.finished;
import static io.weft.mr.history.Records.map;
import static io.weft.mr.history.Records.masterStarted;
import static io.weft.mr.history.Records.started;
import static io.weft.proto.mr.RunState.RUN_SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.errors.WeftException;
import io.weft.mr.counters.CounterTotals;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.RunState;
import io.weft.sdk.journal.JournalFormat;
import io.weft.sdk.journal.JournalWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobFolderTest {
  private static final int HEADER_BYTES = 16;

  @TempDir Path cluster;
  private JobFolder folder;

  @BeforeEach
  void nameFolder() throws IOException {
    folder =
        JobFolder.of(
            ClusterDirectory.of(cluster.toUri().toString()), "ada", JOB, new Configuration());
  }

  @Test
  void aJobWithNoJournalIsWaiting() throws IOException {
    assertThat(folder.read().summary().getState()).isEqualTo(JobState.JOB_WAITING);
  }

  @Test
  void recordsCanBeReadWhileTheJournalIsOpen() throws IOException {
    JournalWriter journal = folder.startJournal(1);
    journal.append(masterStarted(1));

    await().until(() -> folder.read().summary().getState() == JobState.JOB_RUNNING);
    journal.finish().join();
    assertThat(journal.sync()).isCompletedExceptionally();
  }

  @Test
  void journalsAreReplayedInTheOrderOfTheirNumbers() throws IOException {
    write(10, masterStarted(10));
    write(9, masterStarted(9));

    assertThat(folder.read().summary().getMasterAttempt()).isEqualTo(10);
  }

  @Test
  void aJournalCutAnywhereYieldsTheRecordsBeforeTheCut() throws IOException {
    Path file = writeTwoSuccesses();
    byte[] whole = Files.readAllBytes(file);
    List<Integer> successes = new ArrayList<>();
    for (int length = 0; length <= whole.length; length++) {
      Files.write(file, Arrays.copyOf(whole, length));
      successes.add(folder.read().successes().size());
      assertThat(folder.read().hasEnded()).isEqualTo(length == whole.length);
    }

    assertThat(successes).isSorted().contains(0, 1, 2);
  }

  @Test
  void nothingIsReadFromADamagedRecordOnwards() throws IOException {
    Path file = writeTwoSuccesses();
    byte[] whole = Files.readAllBytes(file);
    for (int position = HEADER_BYTES; position < whole.length; position++) {
      byte[] damaged = whole.clone();
      damaged[position] ^= 0x40;
      Files.write(file, damaged);

      assertThat(folder.read().hasEnded()).as("damage at %d", position).isFalse();
    }
    assertThat(folder.recoverHistory().isWhole()).isFalse();
  }

  @Test
  void totalsLeaveOutASuccessThatWasTakenBack() throws IOException {
    write(
        1,
        masterStarted(1),
        started(map(0, 0)),
        finished(map(0, 0), RUN_SUCCEEDED),
        started(map(1, 0)),
        finished(map(1, 0), RUN_SUCCEEDED),
        finished(map(0, 0), RunState.RUN_KILLED));

    JobTotals totals = JobTotals.read(folder, List.of(ended(JobState.JOB_KILLED)));

    assertThat(CounterTotals.valueOf(totals.counters(), TaskCounter.MAP_INPUT_RECORDS))
        .isEqualTo(10);
    assertThat(totals.summary().getCounters()).isEqualTo(folder.read().counters());
  }

  @Test
  void aNewerVersionIsRefusedByName() throws IOException {
    Path file = writeTwoSuccesses();
    byte[] bytes = Files.readAllBytes(file);
    bytes[HEADER_BYTES - 1] = JournalFormat.VERSION + 1;
    Files.write(file, bytes);

    assertThatThrownBy(folder::read)
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll("master-1.journal", "version 2");
  }

  @Test
  void aMasterSetsAnUnreadableJournalAsideAndItsSuccessorsKnow() throws IOException {
    Path file = writeTwoSuccesses();
    assertThat(folder.recoverHistory().isWhole()).isTrue();
    Files.writeString(file, "These bytes are from some other file.");

    JobFolder.RecoveredHistory recovered = folder.recoverHistory();
    write(2, masterStarted(2), ended(JobState.JOB_SUCCEEDED));

    assertThat(recovered.isWhole()).isFalse();
    assertThat(recovered.history().successes()).isEmpty();
    assertThat(folder.recoverHistory().isWhole()).isFalse();
    assertThat(folder.read().summary().getState()).isEqualTo(JobState.JOB_SUCCEEDED);
    assertThat(file.resolveSibling("master-1.journal.unreadable")).content().contains("other file");
  }

  @Test
  void aKeptConfigurationCannotIncludeOtherFiles() throws IOException {
    Path other =
        Files.writeString(
            cluster.resolve("other.xml"),
            "<configuration><property><name>a</name><value>b</value></property></configuration>");
    folder.create(new org.apache.hadoop.fs.Path(other.toUri()));
    assertThat(folder.readConfiguration()).containsEntry("a", "b").hasSize(1);

    Files.writeString(
        Path.of(folder.configurationFile().toUri()),
        "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'><xi:include href='%s'/></configuration>"
            .formatted(other));
    assertThatThrownBy(folder::readConfiguration).hasMessageContaining("job.xml is damaged");
  }

  private Path writeTwoSuccesses() throws IOException {
    write(
        1,
        masterStarted(1),
        started(map(0, 0)),
        finished(map(0, 0), RUN_SUCCEEDED),
        started(map(1, 0)),
        finished(map(1, 0), RUN_SUCCEEDED),
        ended(JobState.JOB_KILLED));
    return Path.of(folder.path().toUri()).resolve("master-1.journal");
  }

  private void write(int master, JournalRecord... records) throws IOException {
    JournalWriter journal = folder.startJournal(master);
    Stream.of(records).forEach(journal::append);
    journal.finish().join();
  }
}
