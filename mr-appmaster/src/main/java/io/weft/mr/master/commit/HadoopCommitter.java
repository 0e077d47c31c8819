package io.weft.mr.master.commit;

import io.weft.common.ids.AttemptId;
import io.weft.mr.history.JobFolder;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.job.Committers;
import io.weft.proto.mr.TaskKind;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContext;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.jspecify.annotations.Nullable;

/** The job's own {@link OutputCommitter}, which is made on first use. For one thread. */
public final class HadoopCommitter implements Committer {
  private final JobConf job;
  private final AttemptId master;
  private final @Nullable OutputFolder folder;
  private @Nullable OutputCommitter committer;

  /**
   * Takes a copy of the configuration that nothing else uses.
   *
   * @param hasBegun whether an earlier master may have written output
   */
  public HadoopCommitter(JobConf job, AttemptId master, JobFolder history, boolean hasBegun) {
    this.job = job;
    this.master = master;
    job.setInt(MRJobConfig.APPLICATION_ATTEMPT_ID, master.number());
    Path output = FileOutputFormat.getOutputPath(job);
    this.folder =
        output == null
            ? null
            : new OutputFolder(jobContext(), master.number(), output, history, hasBegun);
  }

  @Override
  public String setUpJob() throws IOException {
    if (folder != null) {
      folder.requireFree();
    }
    committer().setupJob(jobContext());
    String visibleToTasks = Committers.localOutputFolder(job).map(Path::toString).orElse("");
    if (folder != null) {
      folder.acquire();
    }
    return visibleToTasks;
  }

  @Override
  public boolean canRecoverTasks() throws IOException {
    return job.getBoolean(MRJobConfig.MR_AM_JOB_RECOVERY_ENABLE, true)
        && committer().isRecoverySupported(jobContext());
  }

  @Override
  public void recoverTask(TaskAttemptId attempt) throws IOException {
    committer().recoverTask(taskContext(attempt));
  }

  @Override
  public void abortTask(TaskAttemptId attempt) throws IOException {
    // A committer may have taken its working folder from the attempt that it was made for.
    TaskAttemptContextImpl context = taskContext(attempt);
    Committers.create(context).abortTask(context);
  }

  @Override
  public boolean isCommitRepeatable() throws IOException {
    return committer().isCommitJobRepeatable(jobContext());
  }

  @Override
  public CommitFiles prepareCommit() throws IOException {
    if (folder == null) {
      return new CommitFiles(master.number(), List.of());
    }
    folder.requireUnshared();
    return CommitFiles.list(folder.fileSystem(), folder.path(), master.number());
  }

  @Override
  public void commitJob(CommitFiles files) throws IOException {
    if (folder != null && canFinishCommit()) {
      files.move(folder.fileSystem(), folder.path());
    }
    committer().commitJob(jobContext());
    releaseFolder();
  }

  @Override
  public boolean canFinishCommit() throws IOException {
    if (committer().getClass() != FileOutputCommitter.class) {
      return committer().getClass() == org.apache.hadoop.mapred.FileOutputCommitter.class;
    }
    // A format may give its committer another folder than the job's.
    Path committed = ((FileOutputCommitter) committer()).getOutputPath();
    return Objects.equals(
        committed, folder == null ? null : folder.fileSystem().makeQualified(folder.path()));
  }

  @Override
  public void finishCommit(CommitFiles earlier) throws IOException {
    if (folder != null) {
      folder.requireStillOwned();
      earlier.move(folder.fileSystem(), folder.path());
    }
    // The committer does the rest in that master's folder, which it may have removed already.
    job.setInt(MRJobConfig.APPLICATION_ATTEMPT_ID, earlier.master());
    committer().setupJob(jobContext());
    committer().commitJob(jobContext());
    releaseFolder();
  }

  @Override
  public boolean undoCommit(CommitFiles files) throws IOException {
    return folder != null && !folder.isTaken() && files.undo(folder.fileSystem(), folder.path());
  }

  @Override
  public void abortJob(boolean killed) throws IOException {
    if (folder == null || !folder.isTaken()) {
      committer().abortJob(jobContext(), killed ? JobStatus.State.KILLED : JobStatus.State.FAILED);
      releaseFolder();
    }
  }

  private void releaseFolder() throws IOException {
    if (folder != null) {
      folder.release();
    }
  }

  private OutputCommitter committer() throws IOException {
    if (committer == null) {
      TaskId first = new TaskId(master.application(), TaskKind.MAP, 0);
      committer = Committers.create(taskContext(first.attempt(0)));
    }
    return committer;
  }

  private JobContext jobContext() {
    return new JobContextImpl(job, HadoopIds.of(master.application()));
  }

  private TaskAttemptContextImpl taskContext(TaskAttemptId attempt) {
    return new TaskAttemptContextImpl(job, HadoopIds.of(attempt));
  }
}
