package io.weft.mr.master.commit;

import io.weft.common.ids.AttemptId;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.job.Committers;
import io.weft.proto.mr.TaskKind;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.jspecify.annotations.Nullable;

/** The job's own {@link OutputCommitter}, which is made on first use. For one thread. */
public final class HadoopCommitter implements Committer {
  private final JobConf job;
  private final AttemptId master;
  private @Nullable OutputCommitter committer;

  /** Takes a copy of the configuration that nothing else uses. */
  public HadoopCommitter(JobConf job, AttemptId master) {
    this.job = job;
    this.master = master;
    job.setInt(MRJobConfig.APPLICATION_ATTEMPT_ID, master.number());
  }

  @Override
  public String setUpJob() throws IOException {
    committer().setupJob(jobContext());
    return Committers.localOutputFolder(job).map(Path::toString).orElse("");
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
  public void commitJob() throws IOException {
    committer().commitJob(jobContext());
  }

  @Override
  public void abortJob(boolean killed) throws IOException {
    committer().abortJob(jobContext(), killed ? JobStatus.State.KILLED : JobStatus.State.FAILED);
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
