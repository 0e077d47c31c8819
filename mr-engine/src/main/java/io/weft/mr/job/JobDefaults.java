package io.weft.mr.job;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.mr.fs.FastLocalFileSystem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;

/** weft's defaults for a job, which rank above Hadoop's and below anything that somebody chose. */
public final class JobDefaults {
  private static final Set<String> HADOOP_DEFAULT_FILES =
      Set.of("core-default.xml", "hdfs-default.xml", "mapred-default.xml", "yarn-default.xml");

  private JobDefaults() {}

  public static void apply(Configuration job) {
    // Version 2 moves a task's files into the output one by one, so a failure leaves some behind.
    offer(job, FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, "1");
    // The master's heap then follows from the size of its container, as a task's does.
    offer(job, MRJobConfig.MR_AM_COMMAND_OPTS, "");
    // The least that Hadoop allows. Its client does not spin, because its calls wait for news.
    offer(job, Job.COMPLETION_POLL_INTERVAL_KEY, "1");
    offer(job, Job.PROGRESS_MONITOR_POLL_INTERVAL_KEY, "1");
    // A machine that has died answers no connection, and Hadoop would wait three minutes for it.
    offer(job, MRJobConfig.SHUFFLE_CONNECT_TIMEOUT, "15000");
    // A site's archive of Hadoop's own engine, which every container would unpack and not use.
    job.set(MRJobConfig.MAPREDUCE_APPLICATION_FRAMEWORK_PATH, "");
    // A program that brings its own Hadoop cannot load weft's classes by name.
    if (job.getClassByNameOrNull(FastLocalFileSystem.class.getName()) != null) {
      FastLocalFileSystem.configure(job);
    }
  }

  /** Sets the key unless somebody has. */
  public static void offer(Configuration job, String key, String value) {
    if (!isChosen(job, key)) {
      job.set(key, value, "weft's defaults");
    }
  }

  /** The value that somebody chose, or else the key's own default. */
  public static <T> T get(Configuration job, Key<T> key) {
    return isChosen(job, key.name())
        ? Settings.of(Map.of(key.name(), job.get(key.name()))).get(key)
        : key.defaultValue();
  }

  /** Whether the value comes from the operator or the user, and not from Hadoop's defaults. */
  public static boolean isChosen(Configuration job, String key) {
    return source(job, key).filter(HADOOP_DEFAULT_FILES::contains).isEmpty()
        && job.getRaw(key) != null;
  }

  public static boolean isFromSiteFile(Configuration job, String key) {
    return source(job, key).filter(source -> source.endsWith("-site.xml")).isPresent();
  }

  /**
   * Restores the site's final values. Hadoop lets a driver replace one, and then has the tasks
   * silently use the site's after all.
   *
   * @return a sentence for each value that was restored
   */
  public static List<String> restoreFinalValues(Configuration job) {
    List<String> replaced =
        job.getFinalParameters().stream()
            .filter(key -> isChosen(job, key) && !isFromSiteFile(job, key))
            .sorted()
            .toList();
    List<String> notices = new ArrayList<>();
    // Parsed only if a value is looked up.
    Configuration site = new Configuration();
    site.setClassLoader(job.getClassLoader());
    for (String key : replaced) {
      String fixed = site.getRaw(key);
      if (fixed != null
          && site.getFinalParameters().contains(key)
          && !Objects.equals(fixed, job.getRaw(key))) {
        String file = source(site, key).orElse("the site's files");
        notices.add(
            "The job sets %s to '%s', but %s fixes it at '%s', which applies."
                .formatted(key, job.getRaw(key), file, fixed));
        job.set(key, fixed, file);
      }
    }
    return notices;
  }

  private static Optional<String> source(Configuration job, String key) {
    String[] sources = job.getPropertySources(key);
    return sources == null || sources.length == 0 ? Optional.empty() : Optional.of(sources[0]);
  }
}
