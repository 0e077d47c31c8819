package io.weft.mr.worker;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.resources.Resources;
import io.weft.proto.mr.TaskKind;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    String jvmOptions,
    Map<String, String> environment) {
  /** A value runs to the comma before the next name, so it may hold commas itself. */
  /** The names under which a job gives memory and vcores, for a task or for the master. */
  private static final Set<String> IN_PROFILE =
      Set.of("memory", "mb", "cpu-vcores", Resources.MEMORY, Resources.VCORES);

  private static final Pattern VARIABLE =
      Pattern.compile("(?:^|,)\\s*([A-Za-z_]\\w*)=(.*?)(?=,\\s*[A-Za-z_]\\w*=|,?$)");

  public static WorkerProfile of(Configuration job, TaskKind kind) {
    String side = kind == TaskKind.MAP ? "map" : "reduce";
    String prefix = "mapreduce." + side + ".";
    String options = jvmOptions(job, side);
    float heapRatio =
        job.getFloat(MRJobConfig.HEAP_MEMORY_MB_RATIO, MRJobConfig.DEFAULT_HEAP_MEMORY_MB_RATIO);
    long memoryMb = requestedMb(job, prefix);
    if (memoryMb <= 0) {
      int heapMb = JobConf.parseMaximumHeapSizeMB(options);
      memoryMb =
          heapMb > 0 ? (long) Math.ceil(heapMb / heapRatio) : MRJobConfig.DEFAULT_MAP_MEMORY_MB;
    }
    int vcores = job.getInt(prefix + "resource.vcores", job.getInt(prefix + "cpu.vcores", 1));
    Map<String, String> environment = variables(job, MRJobConfig.MAPRED_ADMIN_USER_ENV, "");
    environment.putAll(variables(job, prefix + "env", job.getTrimmed("mapred.child.env", "")));
    return new WorkerProfile(memoryMb, vcores, heapRatio, options, environment);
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

  /** Whether any JVM with enough memory will do, such as the master's own. */
  public boolean isPlain() {
    return jvmOptions.isEmpty() && environment.isEmpty();
  }

  /** Those that the key lists as {@code A=1,B=2}, and those set one by one below it. */
  public static Map<String, String> variables(Configuration job, String key, String unsetList) {
    Map<String, String> variables = new LinkedHashMap<>();
    Matcher listed = VARIABLE.matcher(job.getTrimmed(key, unsetList));
    while (listed.find()) {
      variables.put(listed.group(1), listed.group(2));
    }
    variables.putAll(job.getPropsWithPrefix(key + "."));
    return variables;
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

  /** The site's, and then the job's, since the last mention of an option wins. */
  private static String jvmOptions(Configuration job, String side) {
    String level = job.getTrimmed("mapreduce." + side + ".log.level", "INFO");
    String logging = level.equalsIgnoreCase("INFO") ? "" : "-Dweft.log.level=" + level;
    String site = job.getTrimmed("mapreduce.admin." + side + ".child.java.opts", "");
    String own =
        job.getTrimmed(
            "mapreduce." + side + ".java.opts", job.getTrimmed("mapred.child.java.opts", ""));
    return String.join(" ", logging, site, own).strip();
  }
}
