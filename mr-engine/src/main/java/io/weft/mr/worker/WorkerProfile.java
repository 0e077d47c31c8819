package io.weft.mr.worker;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.launch.VariableList;
import io.weft.common.launch.YarnImages;
import io.weft.common.resources.MemoryShortage;
import io.weft.common.resources.Resources;
import io.weft.mr.records.EngineKeys;
import io.weft.proto.Image;
import io.weft.proto.MemorySettings;
import io.weft.proto.mr.TaskKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * What a job asks of the process that runs its maps, or its reducers. A worker may run both kinds
 * of task when the two profiles are equal.
 *
 * @param heapRatio the share of the memory for the heap, unless the options set its size
 * @param jvmOptions as the job wrote them, for a shell to split
 * @param environment values may refer to other variables as {@code $NAME}
 */
public record WorkerProfile(
    long memoryMb,
    int vcores,
    float heapRatio,
    String logLevel,
    String jvmOptions,
    Map<String, String> environment) {
  static final String DEFAULT_LOG_LEVEL = "INFO";

  /** The names under which a job gives memory and vcores, for a task or for the master. */
  private static final Set<String> IN_PROFILE =
      Set.of("memory", "mb", "cpu-vcores", Resources.MEMORY, Resources.VCORES);

  public static WorkerProfile of(Configuration job, TaskKind kind) {
    String side = kind == TaskKind.MAP ? "map" : "reduce";
    String prefix = "mapreduce." + side + ".";
    String options =
        jvmOptions(
            job,
            "mapreduce.admin." + side + ".child.java.opts",
            job.getTrimmed(prefix + "java.opts", job.getTrimmed("mapred.child.java.opts", "")));
    float heapRatio = heapRatio(job);
    long memoryMb = requestedMb(job, prefix);
    if (memoryMb <= 0) {
      int heapMb = JobConf.parseMaximumHeapSizeMB(options);
      memoryMb =
          heapMb > 0 ? (long) Math.ceil(heapMb / heapRatio) : MRJobConfig.DEFAULT_MAP_MEMORY_MB;
    }
    int vcores = job.getInt(prefix + "resource.vcores", job.getInt(prefix + "cpu.vcores", 1));
    return new WorkerProfile(
        memoryMb,
        vcores,
        heapRatio,
        logLevel(job, prefix + "log.level"),
        options,
        joined(
            variables(job, MRJobConfig.MAPRED_ADMIN_USER_ENV, ""),
            variables(job, prefix + "env", job.getTrimmed("mapred.child.env", ""))));
  }

  /** That of the ApplicationMaster, whose memory also depends on the cluster. */
  public static WorkerProfile ofMaster(Configuration job, long memoryMb) {
    return new WorkerProfile(
        memoryMb,
        job.getInt(
            MRJobConfig.MR_AM_RESOURCE_PREFIX + "vcores",
            job.getInt(MRJobConfig.MR_AM_CPU_VCORES, MRJobConfig.DEFAULT_MR_AM_CPU_VCORES)),
        heapRatio(job),
        logLevel(job, MRJobConfig.MR_AM_LOG_LEVEL),
        jvmOptions(
            job,
            MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS,
            job.getTrimmed(MRJobConfig.MR_AM_COMMAND_OPTS, "")),
        joined(
            variables(job, MRJobConfig.MR_AM_ADMIN_USER_ENV, ""),
            variables(job, MRJobConfig.MR_AM_ENV, "")));
  }

  /** Its memory and vcores, with the further resources that the job names below the prefix. */
  public Resources resources(Configuration job, String prefix) {
    Resources resources = Resources.of(memoryMb, vcores);
    for (String name : job.getPropsWithPrefix(prefix).keySet()) {
      if (!IN_PROFILE.contains(name)) {
        Key<Long> amount = Key.amount(prefix + name, 0, 0, "");
        Settings set = Settings.of(Map.of(amount.name(), job.get(amount.name())));
        resources = resources.with(name, set.get(amount));
      }
    }
    return resources;
  }

  /** Names the keys that a user would have to change, among the several that may be set. */
  public static MemorySettings memorySettings(Configuration job, TaskKind kind) {
    String side = kind == TaskKind.MAP ? "map" : "reduce";
    String prefix = "mapreduce." + side + ".";
    return memorySettings(
        job,
        List.of(prefix + "resource.memory-mb", prefix + "resource.memory"),
        prefix + "memory.mb",
        List.of(
            job.get(prefix + "java.opts") == null ? "mapred.child.java.opts" : prefix + "java.opts",
            "mapreduce.admin." + side + ".child.java.opts"));
  }

  public static MemorySettings memorySettingsOfMaster(Configuration job) {
    String prefix = MRJobConfig.MR_AM_RESOURCE_PREFIX;
    return memorySettings(
        job,
        List.of(prefix + "memory-mb", prefix + "memory"),
        MRJobConfig.MR_AM_VMEM_MB,
        List.of(MRJobConfig.MR_AM_COMMAND_OPTS, MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS));
  }

  private static MemorySettings memorySettings(
      Configuration job, List<String> typedKeys, String sizeKey, List<String> optionKeys) {
    Key<Boolean> grows = EngineKeys.MEMORY_GROWS;
    return MemorySettings.newBuilder()
        .setGrows(Settings.of(Map.of(grows.name(), job.get(grows.name(), "true"))).get(grows))
        .setSizeSetting(
            typedKeys.stream().filter(key -> job.get(key) != null).findFirst().orElse(sizeKey))
        .setHeapSetting(
            optionKeys.stream()
                .filter(key -> MemoryShortage.fixesHeap(job.get(key, "")))
                .findFirst()
                .orElse(""))
        .build();
  }

  /** The one that its variables ask for. */
  public Optional<Image> image() {
    return YarnImages.from(environment);
  }

  /** Whether it asks for nothing but room, so that any other plain JVM will do. */
  public boolean isPlain() {
    return jvmOptions.isEmpty() && environment.isEmpty() && logLevel.equals(DEFAULT_LOG_LEVEL);
  }

  /** The keys that YARN added with resource types win, and may have a unit, as in "2Gi". */
  public static long requestedMb(Configuration job, String prefix) {
    String typed = job.get(prefix + "resource.memory-mb", job.get(prefix + "resource.memory"));
    if (typed == null) {
      return job.getLong(prefix + "memory.mb", -1);
    }
    String[] unitAndValue = ResourceUtils.parseResourceValue(typed.strip());
    String unit = unitAndValue[0].isEmpty() ? "Mi" : unitAndValue[0];
    return UnitsConversionUtil.convert(unit, "Mi", Long.parseLong(unitAndValue[1]));
  }

  private static float heapRatio(Configuration job) {
    return job.getFloat(MRJobConfig.HEAP_MEMORY_MB_RATIO, MRJobConfig.DEFAULT_HEAP_MEMORY_MB_RATIO);
  }

  private static String logLevel(Configuration job, String key) {
    return job.getTrimmed(key, DEFAULT_LOG_LEVEL).toUpperCase(Locale.ROOT);
  }

  /** The site's, and then the job's, since the last mention of an option wins. */
  private static String jvmOptions(Configuration job, String sitesKey, String own) {
    return (job.getTrimmed(sitesKey, "") + " " + own).strip();
  }

  /** Those that the key lists as {@code A=1,B=2}, and those set one by one below it. */
  private static Map<String, String> variables(Configuration job, String key, String unsetList) {
    Map<String, String> variables =
        Settings.of(Map.of(key, job.get(key, unsetList)))
            .get(Key.of(key, "", VariableList::parse, ""));
    variables.putAll(job.getPropsWithPrefix(key + "."));
    return variables;
  }

  /** Hadoop takes a variable that both set for a search path. */
  private static Map<String, String> joined(Map<String, String> sites, Map<String, String> own) {
    Map<String, String> both = new LinkedHashMap<>(sites);
    own.forEach((name, value) -> both.merge(name, value, (first, last) -> first + ":" + last));
    return both;
  }
}
