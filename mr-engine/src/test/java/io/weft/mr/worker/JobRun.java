package io.weft.mr.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.job.Committers;
import io.weft.mr.job.JobFiles;
import io.weft.mr.job.LocalJob;
import io.weft.proto.LocalResource;
import io.weft.proto.mr.AttemptEnded;
import io.weft.proto.mr.CommitDecision;
import io.weft.proto.mr.CountersProto;
import io.weft.proto.mr.MapOutputChange;
import io.weft.proto.mr.MapOutputs;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.RunAttempt;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.WorkerMessage;
import io.weft.sdk.container.ContainerContext;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.split.JobSplitWriter;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;
import org.apache.hadoop.util.ReflectionUtils;

/** Stages a job, lays out a container for it, and plays the master to a worker in this JVM. */
public final class JobRun implements AutoCloseable {
  private static final ApplicationId APPLICATION = new ApplicationId(1700000000000L, 1);
  private static final NodeId NODE = new NodeId("127.0.0.1", 1);

  private final BlockingQueue<WorkerMessage> inbox = new LinkedBlockingQueue<>();
  private final List<AttemptEnded> ends = new ArrayList<>();
  private final TaskSplitMetaInfo[] splits;
  private final LocalJob job;
  private final JobConf configuration;
  private final OutputCommitter committer;
  private final String outputFolder;
  private Worker worker;
  private long sent;
  private RunAttempt.Jvm jvm = RunAttempt.Jvm.SHARED_IF_SAFE;

  public JobRun(Job submitted, Path root) throws Exception {
    JobConf staged = new JobConf(submitted.getConfiguration());
    Path staging = Files.createDirectories(root.resolve("staging"));
    splits = stage(staged, staging);
    job = localize(staged, staging, root);
    configuration = job.newConfiguration();
    configuration.setInt(MRJobConfig.APPLICATION_ATTEMPT_ID, 1);
    committer = Committers.create(new TaskAttemptContextImpl(configuration, HadoopIds.of(map(0))));
    committer.setupJob(new JobContextImpl(configuration, HadoopIds.of(APPLICATION)));
    outputFolder = Committers.localOutputFolder(configuration).map(Object::toString).orElse("");
  }

  public static TaskAttemptId map(int index) {
    return new TaskId(APPLICATION, TaskKind.MAP, index).attempt(0);
  }

  JobRun in(RunAttempt.Jvm kind) {
    jvm = kind;
    return this;
  }

  /** Runs every task, which must succeed, and commits the job. Returns the counters. */
  public CountersProto complete() throws Exception {
    CounterTotals totals = new CounterTotals();
    List<TaskAttemptId> attempts = new ArrayList<>();
    for (int i = 0; i < splits.length; i++) {
      attempts.add(map(i));
    }
    for (int i = 0; i < configuration.getNumReduceTasks(); i++) {
      attempts.add(new TaskId(APPLICATION, TaskKind.REDUCE, i).attempt(0));
    }
    for (TaskAttemptId attempt : attempts) {
      AttemptEnded ended = run(attempt);
      assertThat(ended.getOutcome())
          .as("%s", ended.getFailure().getSummary() + ended.getFailure().getStackTrace())
          .isEqualTo(AttemptEnded.Outcome.SUCCEEDED);
      totals.add(ended.getLast().getCounters());
    }
    committer.commitJob(new JobContextImpl(configuration, HadoopIds.of(APPLICATION)));
    return totals.toProto();
  }

  /** Why workers retired so far. */
  public List<String> retirements() {
    return ends.stream().map(AttemptEnded::getRetirement).filter(why -> !why.isEmpty()).toList();
  }

  public Path workingFolder() {
    return job.folder();
  }

  public AttemptEnded run(TaskAttemptId attempt) throws InterruptedException {
    start(attempt);
    return awaitEnd(true);
  }

  public void start(TaskAttemptId attempt) {
    if (worker == null) {
      worker = Worker.start(job, new byte[32], inbox::add);
      sent = 0;
    }
    RunAttempt.Builder order =
        RunAttempt.newBuilder()
            .setAttempt(attempt.toProto())
            .setMasterAttempt(1)
            .setOutputFolder(outputFolder)
            .setJvm(jvm);
    if (attempt.task().isMap()) {
      order.setSplitOffset(splits[attempt.task().index()].getStartOffset());
    }
    send(MasterMessage.newBuilder().setRun(order));
    MapOutputs.Builder outputs = MapOutputs.newBuilder().setReducer(attempt.toProto());
    for (int i = 0; i < splits.length && !attempt.task().isMap(); i++) {
      outputs.addChanges(
          MapOutputChange.newBuilder().setMap(map(i).toProto()).setNode(NODE.toProto()));
    }
    send(MasterMessage.newBuilder().setMapOutputs(outputs));
  }

  public void send(MasterMessage.Builder message) {
    worker.deliver(message.setSequence(++sent).build());
  }

  public WorkerMessage next() throws InterruptedException {
    WorkerMessage message = inbox.poll(1, TimeUnit.MINUTES);
    assertThat(message).as("a message from the worker").isNotNull();
    return message;
  }

  public AttemptEnded awaitEnd(boolean mayCommit) throws InterruptedException {
    WorkerMessage message = next();
    for (; !message.hasEnded(); message = next()) {
      if (message.hasCommitRequest()) {
        CommitDecision.Builder decision =
            CommitDecision.newBuilder().setAttempt(message.getCommitRequest());
        send(MasterMessage.newBuilder().setCommit(decision.setGranted(mayCommit)));
      }
    }
    ends.add(message.getEnded());
    if (!message.getEnded().getRetirement().isEmpty()) {
      worker = null;
    }
    return message.getEnded();
  }

  @Override
  public void close() {
    if (worker != null) {
      worker.close();
    }
  }

  private static TaskSplitMetaInfo[] stage(JobConf job, Path staging) throws Exception {
    job.setBooleanIfUnset("mapred.mapper.new-api", job.get("mapred.mapper.class") == null);
    job.setBooleanIfUnset("mapred.reducer.new-api", job.get("mapred.reducer.class") == null);
    FileSystem files = FileSystem.getLocal(job);
    if (job.getUseNewMapper()) {
      Job context = Job.getInstance(job);
      JobSplitWriter.createSplitFiles(
          HadoopPaths.of(staging.toFile()),
          job,
          files,
          ReflectionUtils.newInstance(context.getInputFormatClass(), job).getSplits(context));
    } else {
      JobSplitWriter.createSplitFiles(
          HadoopPaths.of(staging.toFile()), job, files, job.getInputFormat().getSplits(job, 1));
    }
    TaskSplitMetaInfo[] splits =
        SplitMetaInfoReader.readSplitMetaInfo(
            HadoopIds.of(APPLICATION), files, job, HadoopPaths.of(staging.toFile()));
    job.setNumMapTasks(splits.length);
    try (OutputStream out = Files.newOutputStream(staging.resolve(JobFiles.CONFIGURATION))) {
      job.writeXml(out);
    }
    return splits;
  }

  private static LocalJob localize(JobConf job, Path staging, Path root) throws Exception {
    Path folder = Files.createDirectories(root.resolve("container"));
    for (LocalResource resource : JobFiles.resources(job, HadoopPaths.of(staging.toFile()))) {
      Files.createSymbolicLink(
          folder.resolve(resource.getLinkName()), Path.of(URI.create(resource.getUri())));
    }
    Files.createSymbolicLink(
        Files.createDirectory(folder.resolve(JobFiles.JAR)).resolve("classes"),
        Path.of(JobRun.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
    Path secrets = Files.createDirectory(root.resolve("secrets"));
    Files.createFile(secrets.resolve(JobFiles.CREDENTIALS_SECRET));
    return LocalJob.load(
        folder,
        new ContainerContext(
            Map.of(
                "USER", "alice",
                "NM_HOST", NODE.host(),
                "NM_PORT", Integer.toString(NODE.port()),
                "LOCAL_DIRS", Files.createDirectory(root.resolve("local")).toString(),
                "WEFT_SECRETS_DIR", secrets.toString())));
  }
}
