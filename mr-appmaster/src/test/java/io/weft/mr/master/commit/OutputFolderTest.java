package io.weft.mr.master.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import io.weft.common.ids.ApplicationId;
import io.weft.mr.fs.FastLocalFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContext;
import org.apache.hadoop.mapred.TextOutputFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputFolderTest {
  private final JobConf settings = new JobConf();
  private Path out;

  @BeforeEach
  void nameOutput(@TempDir Path folder) {
    out = folder.resolve("out");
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
    first.commitJob();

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
    successor.commitJob();
    HadoopCommitter repeater = committer(1, 3, true);
    repeater.setUpJob();
    repeater.commitJob();

    assertThat(out.resolve("_SUCCESS")).exists();
  }

  @Test
  void neitherJobCommitsTheOthersTasksIfTheFolderChangesHands() throws IOException {
    HadoopCommitter first = started(1);
    MoreFiles.deleteRecursively(out);
    HadoopCommitter second = started(2);
    commitTask(1);
    commitTask(2);

    assertThatThrownBy(first::commitJob).hasMessageContaining("Another job has written");
    assertThatThrownBy(second::commitJob).hasMessageContaining("Another job has written");
  }

  @Test
  void aFormatThatAcceptsAnExistingFolderSharesIt() throws IOException {
    settings.setOutputFormat(Appending.class);
    started(1);
    HadoopCommitter second = started(2);
    commitTask(2);

    second.commitJob();

    assertThat(out.resolve("part-2")).exists();
  }

  @Test
  void aDriversHiddenFilesAreNoOtherJobsOutput() throws IOException {
    Files.createFile(Files.createDirectories(out).resolve("_schema"));

    started(1).commitJob();

    assertThat(out.resolve("_SUCCESS")).exists();
  }

  private HadoopCommitter started(int job) throws IOException {
    HadoopCommitter committer = committer(job, 1, false);
    committer.setUpJob();
    return committer;
  }

  private HadoopCommitter committer(int job, int master, boolean hasBegun) {
    return new HadoopCommitter(
        new JobConf(settings), new ApplicationId(7, job).attempt(master), hasBegun);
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
        new HadoopCommitter(same, new ApplicationId(7, 1).attempt(1), false).setUpJob();
      }
      super.setupJob(context);
    }
  }
}
