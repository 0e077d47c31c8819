package io.weft.mr.master.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.ids.ApplicationId;
import io.weft.common.testing.Prerequisites;
import io.weft.mr.fs.FastLocalFileSystem;
import io.weft.mr.history.JobFolder;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContext;
import org.apache.hadoop.mapred.TextOutputFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutputFolderTest {
  private static final long SUBMITTED_AT_MS = 1_700_000_000_000L;

  private final JobConf settings = new JobConf();
  private Path out;
  private Path histories;

  @BeforeEach
  void nameOutput(@TempDir Path folder) {
    out = folder.resolve("out");
    histories = folder.resolve("history");
    FastLocalFileSystem.configure(settings);
    settings.setInt("mapreduce.fileoutputcommitter.algorithm.version", 1);
    FileOutputFormat.setOutputPath(settings, new org.apache.hadoop.fs.Path(out.toUri()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theSecondJobIsRefusedAndItsAbortRemovesNothing(boolean newApi) throws IOException {
    settings.setUseNewReducer(newApi);
    HadoopCommitter first = started(1);
    commitTask(1);

    for (int master = 1; master <= 2; master++) {
      HadoopCommitter second = committer(2, master, false);
      assertThatThrownBy(second::setUpJob).hasMessageContainingAll("already exists", "job_7_0001");
      second.abortJob(false);
    }
    commit(first);

    assertThat(out.toFile().list()).contains("part-1", "_SUCCESS").doesNotContain("_temporary");
    assertThatThrownBy(() -> started(3)).hasMessageContaining("already exists");
  }

  @Test
  void ofTwoThatBothFoundTheFolderFreeOnlyOneGetsIt() throws IOException {
    settings.setOutputCommitter(Overtaken.class);

    HadoopCommitter slow = committer(2, 1, false);

    assertThatThrownBy(slow::setUpJob).hasMessageContaining("job_7_0001");
    slow.abortJob(false);
    assertThat(out.resolve("_temporary/_weft-owner")).hasContent("job_7_0001");
  }

  @Test
  void aLaterMasterKeepsItsJobsFolder() throws IOException {
    started(1);
    Files.createFile(out.resolve("part-by-algorithm-2"));

    HadoopCommitter successor = committer(1, 2, false);
    successor.abortJob(false);
    successor.setUpJob();
    commit(successor);
    HadoopCommitter repeater = committer(1, 3, true);
    repeater.setUpJob();
    commit(repeater);

    assertThat(out.resolve("_SUCCESS")).exists();
  }

  @Test
  void neitherJobCommitsTheOthersTasksIfTheFolderChangesHands() throws IOException {
    HadoopCommitter first = started(1);
    MoreFiles.deleteRecursively(out);
    HadoopCommitter second = started(2);
    commitTask(1);
    commitTask(2);

    assertThatThrownBy(() -> commit(first)).hasMessageContaining("Another job has written");
    assertThatThrownBy(() -> commit(second)).hasMessageContaining("Another job has written");
  }

  @Test
  void aFormatThatAcceptsAnExistingFolderSharesIt() throws IOException {
    settings.setOutputFormat(Appending.class);
    started(1);
    HadoopCommitter second = started(2);
    commitTask(2);

    commit(second);

    assertThat(out.resolve("part-2")).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"_schema", "README.txt"})
  void aDriversFilesAreNoOtherJobsOutput(String name) throws IOException {
    ranAt(1, SUBMITTED_AT_MS - 1_000);
    Files.createFile(Files.createDirectories(out).resolve(name));

    commit(started(2));

    assertThat(out.toFile().list()).contains(name, "_SUCCESS");
  }

  @ParameterizedTest
  @CsvSource({"part-00000, false", "errors-r-00003.gz, false", "by-key.txt, true"})
  void outputWithNoMarkOfSuccessIsKnownByItsNamesOrByTheHistory(String name, boolean isInHistory)
      throws IOException {
    if (isInHistory) {
      ranAt(1, SUBMITTED_AT_MS + 1_000);
    }
    Files.createFile(Files.createDirectories(out).resolve(name));

    assertThatThrownBy(() -> started(2)).hasMessageContaining("already exists");
  }

  @Test
  void anotherAccountsFileIsAnotherJobsOutputWhateverItsName() throws IOException {
    Prerequisites.requireRoot();
    Files.setOwner(
        Files.createFile(Files.createDirectories(out).resolve("by-key.txt")),
        out.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));

    assertThatThrownBy(() -> started(2)).hasMessageContaining("already exists");
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "true, 1", "false, 2", "true, 3"})
  void aCommitIsFinishedFromAnyPointAndItsMasterMayWakeLater(boolean newApi, int moved)
      throws IOException {
    settings.setUseNewReducer(newApi);
    HadoopCommitter first = started(1);
    CommitFiles files = interruptedCommit(first, moved);

    HadoopCommitter successor = committer(1, 2, true);
    assertThat(successor.canFinishCommit()).isTrue();
    successor.finishCommit(CommitFiles.from(1, files.toClaim()));
    committer(1, 3, true).finishCommit(files);
    assertThatThrownBy(() -> first.commitJob(files)).isInstanceOf(FileNotFoundException.class);

    assertThat(visibleFiles()).containsExactly("_SUCCESS", "day=1/a\nb", "day=1/c", "part-0");
    assertThat(out.resolve("empty")).isDirectory();
  }

  @Test
  void aCommitIsNotFinishedWithAnotherJobsFiles() throws IOException {
    CommitFiles files = interruptedCommit(started(1), 3);
    MoreFiles.deleteRecursively(out.resolve("_temporary"));
    ranAt(2, SUBMITTED_AT_MS + 1_000);

    assertThatThrownBy(() -> committer(1, 2, true).finishCommit(files))
        .hasMessageContaining("already exists");
  }

  @Test
  void anUndoneCommitLeavesOnlyWhatWasThereBeforeAndCannotGoOn() throws IOException {
    HadoopCommitter first = started(1);
    Files.createFile(out.resolve("README.txt"));
    CommitFiles files = interruptedCommit(first, 2);

    HadoopCommitter successor = committer(1, 2, true);
    assertThat(successor.undoCommit(files)).isTrue();
    assertThatThrownBy(() -> first.commitJob(files)).isInstanceOf(IOException.class);
    successor.abortJob(false);

    assertThat(visibleFiles()).containsExactly("README.txt");
  }

  @Test
  void aCommitThatHasMovedEveryFileIsNotUndone() throws IOException {
    CommitFiles files = interruptedCommit(started(1), 3);

    assertThat(committer(1, 2, true).undoCommit(files)).isFalse();

    assertThat(visibleFiles()).contains("day=1/a\nb", "day=1/c", "part-0");
  }

  private CommitFiles interruptedCommit(HadoopCommitter committer, int moved) throws IOException {
    for (String path : List.of("0/part-0", "0/day=1/a\nb", "1/day=1/c")) {
      Path file = out.resolve("_temporary/1/task_7_0001_r_00000" + path);
      Files.createDirectories(file.getParent());
      Files.createFile(file);
    }
    Files.createDirectory(out.resolve("_temporary/1/task_7_0001_r_000001/empty"));
    CommitFiles files = committer.prepareCommit();
    new CommitFiles(1, files.paths().subList(0, moved))
        .move(FileSystem.getLocal(settings), FileOutputFormat.getOutputPath(settings));
    return files;
  }

  private List<String> visibleFiles() throws IOException {
    try (Stream<Path> all = Files.walk(out)) {
      return all.filter(Files::isRegularFile)
          .map(file -> out.relativize(file).toString())
          .filter(name -> !name.endsWith(".crc"))
          .sorted()
          .toList();
    }
  }

  private static void commit(HadoopCommitter committer) throws IOException {
    committer.commitJob(committer.prepareCommit());
  }

  private void ranAt(int job, long atMs) throws IOException {
    Path journal = Path.of(submitted(job).path().toUri()).resolve("master-1.journal");
    Files.setLastModifiedTime(Files.createFile(journal), FileTime.fromMillis(atMs));
  }

  private JobFolder submitted(int job) throws IOException {
    JobFolder history =
        new JobFolder(
            FileSystem.getLocal(settings).getRawFileSystem(),
            new org.apache.hadoop.fs.Path(histories.toUri() + "/job_7_000" + job),
            new ApplicationId(7, job));
    history.create(settings);
    history.files().setTimes(history.configurationFile(), SUBMITTED_AT_MS, -1);
    return history;
  }

  private HadoopCommitter started(int job) throws IOException {
    HadoopCommitter committer = committer(job, 1, false);
    committer.setUpJob();
    return committer;
  }

  private HadoopCommitter committer(int job, int master, boolean hasBegun) throws IOException {
    return new HadoopCommitter(
        new JobConf(settings), new ApplicationId(7, job).attempt(master), submitted(job), hasBegun);
  }

  private void commitTask(int job) throws IOException {
    Path task = out.resolve("_temporary/1/task_7_000" + job + "_r_000000");
    Files.createFile(Files.createDirectories(task).resolve("part-" + job));
  }

  static final class Appending extends TextOutputFormat<Object, Object> {
    @Override
    public void checkOutputSpecs(FileSystem files, JobConf job) {}
  }

  /** Lets job 1 begin in the middle of another job's set-up. */
  static final class Overtaken extends org.apache.hadoop.mapred.FileOutputCommitter {
    @Override
    public void setupJob(JobContext context) throws IOException {
      if (context.getJobID().getId() != 1) {
        JobConf same = new JobConf(context.getJobConf());
        ApplicationId first = new ApplicationId(7, 1);
        JobFolder history = JobFolder.of(ClusterDirectory.of("file:///unread"), "ada", first, same);
        new HadoopCommitter(same, first.attempt(1), history, false).setUpJob();
      }
      super.setupJob(context);
    }
  }
}
