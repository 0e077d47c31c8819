package io.weft.mr.worker;

import io.weft.mr.job.JobDefaults;
import io.weft.mr.records.EngineKeys;
import io.weft.proto.MemorySettings;
import io.weft.proto.SizedKind;
import io.weft.proto.Sizing;
import io.weft.proto.mr.TaskKind;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** A job's kinds of container, as the ResourceManager needs to know them to choose right sizes. */
public final class WorkerSizes {
  /** Maps go first, since reducers can only wait for them. */
  private static final int MAP_PRIORITY = 10;

  private static final int REDUCE_PRIORITY = 20;

  private static final long LEAST_HEAP_MB = 200;
  private static final Pattern HEAP_OPTION =
      Pattern.compile("-Xm[xsn]|-XX:(?:Max|Min|Initial)?(?:Heap|New)Size=");

  private static final String FREE_THE_HEAP = ", and take the heap's size out of the JVM's options";

  private WorkerSizes() {}

  public static Sizing describe(Configuration job) {
    Sizing.Builder sizing =
        Sizing.newBuilder()
            .setMode(
                JobDefaults.get(job, EngineKeys.RIGHT_SIZE)
                    .map(wanted -> wanted ? Sizing.Mode.ALWAYS : Sizing.Mode.NEVER)
                    .orElse(Sizing.Mode.AS_QUEUE))
            .addKinds(
                SizedKind.newBuilder()
                    .setName("ApplicationMaster")
                    .setOption(masterOption(job))
                    // With less, a small job could not run inside it.
                    .setLeastMb(MRJobConfig.DEFAULT_MR_AM_VMEM_MB));
    if (job.getInt(MRJobConfig.NUM_REDUCES, 1) == 0) {
      return sizing.addKinds(kind(job, "maps", List.of(TaskKind.MAP))).build();
    }
    // One worker then runs both, and what each took cannot be told apart.
    if (JobDefaults.get(job, EngineKeys.WORKER_REUSE)
        && WorkerProfile.of(job, TaskKind.MAP).equals(WorkerProfile.of(job, TaskKind.REDUCE))) {
      return sizing
          .addKinds(kind(job, "maps and reducers", List.of(TaskKind.MAP, TaskKind.REDUCE)))
          .build();
    }
    return sizing
        .addKinds(kind(job, "maps", List.of(TaskKind.MAP)))
        .addKinds(kind(job, "reducers", List.of(TaskKind.REDUCE)))
        .build();
  }

  /** The right size that the ResourceManager chose, or else the size asked for. */
  public static long startMb(Sizing chosen, TaskKind tasks, long askedMb) {
    return chosen.getKindsList().stream()
        .filter(kind -> kind.getPrioritiesList().contains(priority(tasks)))
        .filter(kind -> kind.getGivenMb() < kind.getAskedMb())
        .mapToLong(SizedKind::getGivenMb)
        .reduce(askedMb, Math::min);
  }

  private static String masterOption(Configuration job) {
    MemorySettings keys = WorkerProfile.memorySettingsOfMaster(job);
    return keys.getSizeSetting() + "={}" + (keys.getHeapSetting().isEmpty() ? "" : FREE_THE_HEAP);
  }

  private static SizedKind kind(Configuration job, String name, List<TaskKind> tasks) {
    WorkerProfile profile = WorkerProfile.of(job, tasks.get(0));
    // The sort buffer takes at most half of the heap, and a smaller one would spill more.
    long sortHeapMb =
        tasks.contains(TaskKind.MAP) ? 2 * JobDefaults.get(job, EngineKeys.SORT_MB) : 0;
    SizedKind.Builder kind =
        SizedKind.newBuilder()
            .setName(name)
            .addAllPriorities(tasks.stream().map(WorkerSizes::priority).toList())
            .setAskedMb(profile.memoryMb())
            .setLeastMb(WorkerLaunch.memoryMbFor(Math.max(LEAST_HEAP_MB, sortHeapMb), profile));
    String option =
        String.join(
            " and ",
            tasks.stream()
                .map(each -> WorkerProfile.memorySettings(job, each).getSizeSetting() + "={}")
                .toList());
    if (!HEAP_OPTION.matcher(profile.jvmOptions()).find()) {
      return kind.setOption(option).build();
    }
    int heapMb = JobConf.parseMaximumHeapSizeMB(profile.jvmOptions());
    return kind.setOption(option + FREE_THE_HEAP)
        .setLeastGivenMb(
            heapMb > 0 ? WorkerLaunch.memoryMbFor(heapMb, profile) : profile.memoryMb())
        .build();
  }

  /** Of the asks for their workers. */
  public static int priority(TaskKind tasks) {
    return tasks == TaskKind.MAP ? MAP_PRIORITY : REDUCE_PRIORITY;
  }
}
