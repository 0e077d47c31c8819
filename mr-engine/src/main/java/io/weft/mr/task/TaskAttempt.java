package io.weft.mr.task;

import static io.weft.mr.task.TaskContext.untyped;

import com.google.common.io.CountingInputStream;
import io.weft.mr.counters.ConcurrentCounter;
import io.weft.mr.counters.FileTraffic;
import io.weft.mr.fs.FastLocalFileSystem;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.job.JobFiles;
import io.weft.mr.job.LocalJob;
import io.weft.mr.records.Combiner;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.shuffle.ReduceInput;
import io.weft.mr.shuffle.ShuffleSecret;
import io.weft.mr.sort.MapOutputCollector;
import io.weft.proto.mr.AttemptProgress;
import io.weft.proto.mr.MapOutputs;
import io.weft.proto.mr.RunAttempt;
import io.weft.proto.mr.TaskPhase;
import io.weft.proto.mr.WorkerMessage;
import io.weft.sdk.container.ContainerContext;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.crypto.SecretKey;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.mapred.FileOutputCommitter;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter;
import org.jspecify.annotations.Nullable;

/** One run of a map or a reducer, from setting it up to committing its output. */
public final class TaskAttempt {
  /**
   * What a worker gives to all of its attempts.
   *
   * @param key encrypts the intermediate files, if the master has sent one
   * @param master takes requests and reports for the ApplicationMaster, from any thread
   */
  public record Host(
      LocalJob job,
      ShuffleSecret shuffleSecret,
      Optional<SecretKey> key,
      Consumer<WorkerMessage.Builder> master) {
    public Host encryptingWith(SecretKey key) {
      return new Host(job, shuffleSecret, Optional.of(key), master);
    }
  }

  private final Host host;
  private final RunAttempt order;
  private final TaskAttemptId id;
  private final JobConf job;
  private final TaskReporter reporter;
  private final CompletableFuture<Boolean> mayCommit = new CompletableFuture<>();
  private final List<MapOutputs> newsBeforeShuffle = new ArrayList<>();
  private @Nullable ReduceInput shuffle;
  private boolean outputKept;
  private volatile boolean outputAborted;

  /**
   * Runs none of the job's code.
   *
   * @param job a copy for this attempt alone
   */
  public TaskAttempt(Host host, RunAttempt order, JobConf job) {
    this.host = host;
    this.order = order;
    this.id = TaskAttemptId.from(order.getAttempt());
    this.job = job;
    this.reporter = new TaskReporter(id, job);
  }

  public TaskAttemptId id() {
    return id;
  }

  /** Returns false if it was not allowed to commit. */
  public boolean run() throws IOException, InterruptedException, ClassNotFoundException {
    describeAttempt();
    prepareFileSystems();
    if (order.getJvm() == RunAttempt.Jvm.OWN) {
      writeConfiguration();
    }
    requireSharedOutput();
    TaskContext task = new TaskContext(job, HadoopIds.of(id), reporter);
    boolean newApi = id.task().isMap() ? job.getUseNewMapper() : job.getUseNewReducer();
    TaskRunner api = newApi ? new NewApiRunner(task) : new OldApiRunner(task);
    describeOutput(task, api.committer());
    // As a resource, so that a failure to abort does not hide the one that led there.
    try (Closeable output = () -> abortUnlessKept(api.committer(), task)) {
      api.committer().setupTask(task);
      if (id.task().isMap()) {
        map(api, task);
      } else {
        reduce(api);
      }
      reporter.measureBy(() -> 1);
      outputKept = commit(api.committer(), task);
      return outputKept;
    }
  }

  /** Whether it has cleaned up after itself. */
  public boolean hasAbortedOutput() {
    return outputAborted;
  }

  /** For one thread only. */
  public AttemptProgress report() {
    return reporter.report();
  }

  /** Empty for a reducer. */
  public String describeSplit() {
    return reporter.describeSplit();
  }

  public synchronized void mapOutputsChanged(MapOutputs changes) {
    if (shuffle == null) {
      newsBeforeShuffle.add(changes);
    } else {
      shuffle.update(changes);
    }
  }

  /** The first decision stands. Returns that one. */
  public boolean decideCommit(boolean granted) {
    mayCommit.complete(granted);
    return mayCommit.join();
  }

  private void describeAttempt() {
    job.set(MRJobConfig.ID, HadoopIds.of(id.task().application()).toString());
    job.set(MRJobConfig.TASK_ID, id.task().toString());
    job.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
    job.setBoolean(MRJobConfig.TASK_ISMAP, id.task().isMap());
    job.setInt(MRJobConfig.TASK_PARTITION, id.task().index());
    job.setInt(MRJobConfig.APPLICATION_ATTEMPT_ID, order.getMasterAttempt());
    job.setBoolean(MRJobConfig.SKIP_RECORDS, false);
    if (host.key().isPresent()) {
      // Whatever this node's own files say.
      job.setBoolean(EngineKeys.ENCRYPTION.name(), true);
    }
  }

  private void prepareFileSystems() throws IOException {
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
  private void writeConfiguration() throws IOException {
    java.nio.file.Path file = host.job().folder().resolve(JobFiles.CONFIGURATION);
    Files.delete(file);
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      job.writeXml(out);
    }
  }

  /** Comes before the task makes any folder, which would hide the fault from the next task. */
  private void requireSharedOutput() throws IOException {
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
  private void describeOutput(TaskContext task, OutputCommitter committer) throws IOException {
    Path output = FileOutputFormat.getOutputPath(job);
    if (output != null) {
      FileOutputFormat.setWorkOutputPath(
          job,
          committer instanceof FileOutputCommitter files ? files.getTaskAttemptPath(task) : output);
    }
  }

  /** In job.split, each split follows the name of its class. */
  private Object readSplit() throws IOException, ClassNotFoundException {
    File file = host.job().folder().resolve(JobFiles.SPLITS).toFile();
    try (FileInputStream raw = new FileInputStream(file)) {
      raw.skipNBytes(order.getSplitOffset());
      CountingInputStream counted = new CountingInputStream(new BufferedInputStream(raw));
      DataInputStream in = new DataInputStream(counted);
      Class<Object> type = untyped(job.getClassByName(Text.readString(in)));
      Deserializer<Object> deserializer = new SerializationFactory(job).getDeserializer(type);
      deserializer.open(in);
      Object split = deserializer.deserialize(null);
      reporter.count(TaskCounter.SPLIT_RAW_BYTES, counted.getCount());
      return split;
    }
  }

  private void map(TaskRunner api, TaskContext task)
      throws IOException, InterruptedException, ClassNotFoundException {
    Object split = readSplit();
    reporter.reading(split);
    reporter.enter(TaskPhase.PHASE_MAP);
    MapProgress progress = reporter.mapProgress();
    reporter.measureBy(progress::mapped);
    int partitions = job.getNumReduceTasks();
    if (partitions == 0) {
      FileTraffic traffic = new FileTraffic();
      api.map(split, null);
      countOutputBytes(traffic);
      return;
    }
    Combiner combiner = JobCombiner.of(task);
    if (combiner != null) {
      ConcurrentCounter output = reporter.getCounter(TaskCounter.MAP_OUTPUT_RECORDS);
      ConcurrentCounter combined = reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
      reporter.reportBy(() -> progress.mappedAndCombined(output, combined));
    }
    try (MapOutputCollector collector = new MapOutputCollector(context(), partitions, combiner)) {
      api.map(split, collector);
      reporter.enter(TaskPhase.PHASE_SORT);
      collector.finish();
    }
  }

  private void reduce(TaskRunner api)
      throws IOException, InterruptedException, ClassNotFoundException {
    try (ReduceInput input =
        new ReduceInput(
            context(),
            job.getNumMapTasks(),
            host.shuffleSecret(),
            host.job().container().trust(),
            failure -> host.master().accept(WorkerMessage.newBuilder().setFetchFailure(failure)))) {
      reporter.enter(TaskPhase.PHASE_SHUFFLE);
      reporter.measureBy(() -> input.fetchedFraction() / 3);
      reporter.excuseWhile(input::isWaitingForMaps);
      reporter.countInputBy(input::recordCount);
      deliverNewsTo(input);
      SortedRecords records = input.awaitRecords();
      reporter.enter(TaskPhase.PHASE_REDUCE);
      InputProgress progress =
          new InputProgress(reporter.getCounter(TaskCounter.REDUCE_INPUT_RECORDS));
      long total = Math.max(1, input.recordCount());
      reporter.measureBy(() -> (2 + progress.records() / total) / 3);
      FileTraffic traffic = new FileTraffic();
      ConcurrentCounter groups = reporter.getCounter(TaskCounter.REDUCE_INPUT_GROUPS);
      api.reduce(
          progress.source(records, job.getOutputValueGroupingComparator(), groups), progress);
      countOutputBytes(traffic);
    }
  }

  private boolean commit(OutputCommitter committer, TaskContext task) throws IOException {
    if (!committer.needsTaskCommit(task)) {
      return true;
    }
    reporter.enter(TaskPhase.PHASE_COMMIT);
    reporter.excuseWhile(() -> !mayCommit.isDone());
    host.master().accept(WorkerMessage.newBuilder().setCommitRequest(id.toProto()));
    boolean granted = mayCommit.join();
    if (granted) {
      committer.commitTask(task);
    }
    return granted;
  }

  private synchronized void deliverNewsTo(ReduceInput input) {
    shuffle = input;
    newsBeforeShuffle.forEach(input::update);
    newsBeforeShuffle.clear();
  }

  private DataPathContext context() {
    ContainerContext container = host.job().container();
    long heapBytes = Runtime.getRuntime().maxMemory();
    return new DataPathContext(
        job, id, container.node(), container.localDirs(), heapBytes, host.key(), reporter);
  }

  private void countOutputBytes(FileTraffic traffic) {
    reporter.count(
        FileOutputFormatCounter.BYTES_WRITTEN, traffic.total(FileSystemCounter.BYTES_WRITTEN));
  }

  private void abortUnlessKept(OutputCommitter committer, TaskContext task) throws IOException {
    if (!outputKept) {
      committer.abortTask(task);
      outputAborted = true;
    }
  }
}
