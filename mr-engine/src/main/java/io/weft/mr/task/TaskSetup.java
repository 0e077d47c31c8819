package io.weft.mr.task;

import io.weft.mr.fs.FastLocalFileSystem;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.job.JobFiles;
import io.weft.proto.mr.RunAttempt;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileOutputCommitter;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;

/** What the job's code expects to find in its configuration and its file systems. */
final class TaskSetup {
  private TaskSetup() {}

  static void describeAttempt(JobConf job, RunAttempt order) {
    TaskAttemptId attempt = TaskAttemptId.from(order.getAttempt());
    job.set(MRJobConfig.ID, HadoopIds.of(attempt.task().application()).toString());
    job.set(MRJobConfig.TASK_ID, attempt.task().toString());
    job.set(MRJobConfig.TASK_ATTEMPT_ID, attempt.toString());
    job.setBoolean(MRJobConfig.TASK_ISMAP, attempt.task().isMap());
    job.setInt(MRJobConfig.TASK_PARTITION, attempt.task().index());
    job.setInt(MRJobConfig.APPLICATION_ATTEMPT_ID, order.getMasterAttempt());
    job.setBoolean(MRJobConfig.SKIP_RECORDS, false);
  }

  static void prepareFileSystems(JobConf job, TaskHost host) throws IOException {
    job.set(
        MRJobConfig.JOB_LOCAL_DIR,
        Files.createDirectories(host.job().container().localDirs().get(0).resolve("work"))
            .toString());
    if (FileSystem.getLocal(job) instanceof FastLocalFileSystem local) {
      local.preferLinksIn(host.job().folder().toString());
    }
    FileSystem.get(job).setWorkingDirectory(job.getWorkingDirectory());
  }

  /** In the place of the link to the job's file, as on YARN. */
  static void writeConfiguration(JobConf job, TaskHost host) throws IOException {
    java.nio.file.Path file = host.job().folder().resolve(JobFiles.CONFIGURATION);
    Files.delete(file);
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      job.writeXml(out);
    }
  }

  /** Comes before the task makes any folder, which would hide the fault from the next task. */
  static void requireSharedOutput(JobConf job, RunAttempt order, TaskHost host) throws IOException {
    if (order.getOutputFolder().isEmpty()) {
      return;
    }
    Path folder = new Path(order.getOutputFolder());
    if (!folder.getFileSystem(job).exists(folder)) {
      throw new IOException(
          "Node %s cannot see the job's output folder %s, so what it wrote there would be lost. Put the output on HDFS, or on a mount that all nodes share."
              .formatted(host.job().container().node(), folder.getParent()));
    }
  }

  /** Says where side files go. The new API's formats ask their committer instead. */
  static void describeOutput(TaskContext task, OutputCommitter committer) throws IOException {
    JobConf job = task.getJobConf();
    Path output = FileOutputFormat.getOutputPath(job);
    if (output != null) {
      FileOutputFormat.setWorkOutputPath(
          job,
          committer instanceof FileOutputCommitter files ? files.getTaskAttemptPath(task) : output);
    }
  }
}
