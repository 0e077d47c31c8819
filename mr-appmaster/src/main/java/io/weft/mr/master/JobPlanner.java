package io.weft.mr.master;

import com.google.common.collect.Streams;
import com.google.common.net.InetAddresses;
import io.weft.common.config.Key;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.mr.job.JobDefaults;
import io.weft.mr.master.job.JobPlan;
import io.weft.mr.master.job.JobPlan.Blacklisting;
import io.weft.mr.master.job.JobPlan.Reuse;
import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.master.job.JobPlan.TaskRules;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.reuse.JobClasses;
import io.weft.mr.worker.WorkerLaunch;
import io.weft.mr.worker.WorkerProcess;
import io.weft.mr.worker.WorkerProfile;
import io.weft.mr.worker.WorkerSizes;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.Sizing;
import io.weft.proto.mr.TaskKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;

/** Reads a job's configuration into its {@link JobPlan}. */
final class JobPlanner {
  private static final Pattern CLASS_NAME = Pattern.compile("(?:[\\w$]++\\.)*+[A-Z][\\w$]*+");
  private static final Pattern BETWEEN_NAMES = Pattern.compile("[,;\\s]");

  private final JobConf job;
  private final Sizing sizing;
  private final WorkerProfile mapProfile;
  private final WorkerProfile reduceProfile;
  private final Optional<String> reuseHazard;

  JobPlanner(JobConf job, JobClasses classes, Sizing sizing) {
    this.job = job;
    this.sizing = sizing;
    this.mapProfile = WorkerProfile.of(job, TaskKind.MAP);
    this.reduceProfile = WorkerProfile.of(job, TaskKind.REDUCE);
    this.reuseHazard =
        get(EngineKeys.WORKER_REUSE) ? classes.findHazard(namedClasses()) : Optional.empty();
  }

  /** Why the tasks cannot share JVMs, although the job allows it. */
  Optional<String> reuseHazard() {
    return reuseHazard;
  }

  /** What starts a worker for that kind of task. */
  String command(TaskKind kind) {
    return WorkerLaunch.command(job, profile(kind), WorkerProcess.class.getName());
  }

  Optional<Image> image(TaskKind kind) {
    return profile(kind).image();
  }

  private WorkerProfile profile(TaskKind kind) {
    return kind == TaskKind.MAP ? mapProfile : reduceProfile;
  }

  /**
   * From the index in which Hadoop's client says how large each split is, and where.
   *
   * @param ownHost shows whether this cluster's nodes go by name or by address
   */
  static List<Split> readSplits(Path folder, String ownHost) throws IOException {
    Configuration anySize = new Configuration(false);
    anySize.setLong(MRJobConfig.SPLIT_METAINFO_MAXSIZE, -1);
    FileSystem files = new RawLocalFileSystem();
    files.initialize(files.getUri(), anySize);
    boolean byAddress = InetAddresses.isInetAddress(ownHost);
    Map<String, String> hosts = new HashMap<>();
    List<Split> splits = new ArrayList<>();
    for (var split : SplitMetaInfoReader.readSplitMetaInfo(new JobID(), files, anySize, folder)) {
      List<String> locations =
          Stream.of(split.getLocations())
              .map(name -> hosts.computeIfAbsent(name, host -> byAddress ? address(host) : host))
              .distinct()
              .toList();
      splits.add(
          new Split(split.getStartOffset(), Math.max(0, split.getInputDataLength()), locations));
    }
    return splits;
  }

  /**
   * @param own the master's container
   */
  JobPlan plan(List<Split> splits, Grant own) {
    return new JobPlan(
        ContainerId.from(own.getContainer()).attempt(),
        splits,
        job.getNumReduceTasks(),
        new TaskRules(
            resources(TaskKind.MAP),
            startMemoryMb(TaskKind.MAP),
            WorkerProfile.memorySettings(job, TaskKind.MAP),
            nodeLabel(TaskKind.MAP),
            get(JobKeys.MAP_ATTEMPTS),
            get(JobKeys.MAP_FAILURE_PERCENT),
            limit(get(JobKeys.RUNNING_MAPS)),
            get(JobKeys.SPECULATIVE_MAPS)),
        new TaskRules(
            resources(TaskKind.REDUCE),
            startMemoryMb(TaskKind.REDUCE),
            WorkerProfile.memorySettings(job, TaskKind.REDUCE),
            nodeLabel(TaskKind.REDUCE),
            get(JobKeys.REDUCE_ATTEMPTS),
            get(JobKeys.REDUCE_FAILURE_PERCENT),
            limit(get(JobKeys.RUNNING_REDUCERS)),
            get(JobKeys.SPECULATIVE_REDUCERS)),
        reuse(),
        get(JobKeys.SLOW_START),
        get(JobKeys.END_WITH_REDUCERS),
        get(EngineKeys.ENCRYPTION),
        Duration.ofMillis(Math.max(0, get(JobKeys.TASK_TIMEOUT_MS))),
        Duration.ofMillis(Math.max(0, get(JobKeys.WORKER_START_TIMEOUT_MS))),
        get(JobKeys.EXIT_TIMEOUT),
        get(JobKeys.COMMIT_WINDOW),
        blacklisting(),
        Optional.of(own).filter(master -> isSmall(splits) && mayRunIn(master)));
  }

  /** Whatever the user or the site has set that may be a class. */
  private List<String> namedClasses() {
    return Streams.stream(job)
        .filter(setting -> JobDefaults.isChosen(job, setting.getKey()))
        .flatMap(setting -> BETWEEN_NAMES.splitAsStream(setting.getValue()))
        .filter(CLASS_NAME.asMatchPredicate())
        .distinct()
        .sorted()
        .toList();
  }

  private Reuse reuse() {
    if (!get(EngineKeys.WORKER_REUSE) || reuseHazard.isPresent()) {
      return Reuse.NOTHING;
    }
    boolean alike =
        mapProfile.equals(reduceProfile)
            && resources(TaskKind.MAP).equals(resources(TaskKind.REDUCE))
            && nodeLabel(TaskKind.MAP).equals(nodeLabel(TaskKind.REDUCE));
    return alike ? Reuse.ANY_KIND : Reuse.SAME_KIND;
  }

  private Blacklisting blacklisting() {
    int percent = get(JobKeys.BLACKLIST_PERCENT);
    return new Blacklisting(
        get(JobKeys.BLACKLISTING) ? get(JobKeys.FAILURES_PER_NODE) : Integer.MAX_VALUE,
        percent < 0 ? 100 : Math.min(100, percent));
  }

  /** Several splits with no size at all belong to a job that makes up its input, of any size. */
  private boolean isSmall(List<Split> splits) {
    long bytes = splits.stream().mapToLong(Split::bytes).sum();
    return bytes <= get(JobKeys.SMALL_JOB_BYTES)
        && (bytes > 0 || splits.size() <= 1)
        && get(JobKeys.SMALL_JOB_MAPS).filter(most -> splits.size() > most).isEmpty()
        && get(JobKeys.SMALL_JOB_REDUCERS).filter(most -> job.getNumReduceTasks() > most).isEmpty();
  }

  /** A later master runs no task, in case a task is what brought the last one down. */
  private boolean mayRunIn(Grant master) {
    Resources room = Resources.from(master.getResources());
    return get(JobKeys.RUN_IN_MASTER)
        && reuse() != Reuse.NOTHING
        && master.getContainer().getAttempt().getNumber() == 1
        && WorkerProfile.ofMaster(job, room.memoryMb()).isPlain()
        && fits(TaskKind.MAP, room)
        && (job.getNumReduceTasks() == 0 || fits(TaskKind.REDUCE, room));
  }

  private boolean fits(TaskKind kind, Resources room) {
    return profile(kind).isPlain()
        && resources(kind).fitsIn(room)
        && nodeLabel(kind).equals(nodeLabel(MRJobConfig.AM_NODE_LABEL_EXP));
  }

  private Resources resources(TaskKind kind) {
    String prefix =
        kind == TaskKind.MAP
            ? MRJobConfig.MAP_RESOURCE_TYPE_PREFIX
            : MRJobConfig.REDUCE_RESOURCE_TYPE_PREFIX;
    return profile(kind).resources(job, prefix);
  }

  private long startMemoryMb(TaskKind kind) {
    return WorkerSizes.startMb(sizing, kind, profile(kind).memoryMb());
  }

  private String nodeLabel(TaskKind kind) {
    return nodeLabel(
        kind == TaskKind.MAP ? MRJobConfig.MAP_NODE_LABEL_EXP : MRJobConfig.REDUCE_NODE_LABEL_EXP);
  }

  private String nodeLabel(String key) {
    return job.getTrimmed(key, job.getTrimmed(MRJobConfig.JOB_NODE_LABEL_EXP, ""));
  }

  private static int limit(int setting) {
    return setting > 0 ? setting : Integer.MAX_VALUE;
  }

  /** job.xml also holds Hadoop's defaults, which give way to ours. */
  private <T> T get(Key<T> key) {
    return JobDefaults.get(job, key);
  }

  private static String address(String host) {
    try {
      return InetAddress.getByName(host).getHostAddress();
    } catch (UnknownHostException e) {
      return host;
    }
  }
}
