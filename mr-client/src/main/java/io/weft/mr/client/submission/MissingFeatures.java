package io.weft.mr.client.submission;

import io.weft.common.errors.WeftException;
import io.weft.mr.job.JobDefaults;
import io.weft.mr.records.EngineKeys;
import io.weft.proto.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** What a job can ask of Hadoop and weft cannot do. */
public final class MissingFeatures {
  /**
   * @param off the value that asks for nothing, as does an empty one
   * @param essential whether results or secrets depend on it
   */
  record Feature(String name, String key, String off, boolean essential) {
    boolean isWantedBy(Configuration job) {
      String value = job.getTrimmed(key, "");
      return !value.isEmpty() && !value.equalsIgnoreCase(off) && JobDefaults.isChosen(job, key);
    }
  }

  static final List<Feature> ALL =
      List.of(
          essential("skipping bad records", "mapreduce.map.skip.maxrecords", "0"),
          essential("skipping bad groups", "mapreduce.reduce.skip.maxgroups", "0"),
          essential("Pipes", "mapreduce.pipes.executable", ""),
          essential("the shared cache", "mapreduce.job.sharedcache.mode", "disabled"),
          essential("notice of a job's end by URL", "mapreduce.job.end-notification.url", ""),
          incidental(
              "map output collector plug-ins",
              "mapreduce.job.map.output.collector.class",
              "org.apache.hadoop.mapred.MapTask$MapOutputBuffer"),
          incidental(
              "shuffle plug-ins",
              "mapreduce.job.reduce.shuffle.consumer.plugin.class",
              "org.apache.hadoop.mapreduce.task.reduce.Shuffle"),
          incidental("sorter plug-ins", "map.sort.class", "org.apache.hadoop.util.QuickSort"),
          incidental("debug scripts for maps", "mapreduce.map.debug.script", ""),
          incidental("debug scripts for reducers", "mapreduce.reduce.debug.script", ""),
          incidental("task profiling", "mapreduce.task.profile", "false"),
          incidental(
              "keeping failed tasks' files", "mapreduce.task.files.preserve.failedtasks", "false"),
          incidental("keeping tasks' files", "mapreduce.task.files.preserve.filepattern", ""),
          incidental("a task's write limit", "mapreduce.task.local-fs.write-limit.bytes", "-1"),
          incidental("a job's disk limit", "mapreduce.job.local-fs.single-disk-limit.bytes", "-1"),
          incidental("keeping only the end of task logs", "mapreduce.task.userlog.limit.kb", "0"),
          incidental("a log4j file for tasks", "mapreduce.job.log4j-properties-file", ""),
          incidental("the timeline service", "mapreduce.job.emit-timeline-data", "false"),
          incidental("reservations", "mapreduce.job.reservation.id", ""));

  private MissingFeatures() {}

  /**
   * Refuses a job that wants any of them. Site files may be shared with a live YARN and speak for
   * every job, so something incidental there draws only a notice.
   *
   * @return those notices
   */
  public static List<String> refuse(Configuration job) {
    List<String> refusals = new ArrayList<>();
    List<String> notices = new ArrayList<>();
    for (Feature feature : ALL) {
      if (feature.isWantedBy(job)) {
        String lack =
            "weft does not support %s (%s is '%s')."
                .formatted(feature.name(), feature.key(), job.getTrimmed(feature.key()));
        if (feature.essential() || !JobDefaults.isFromSiteFile(job, feature.key())) {
          refusals.add(lack + " To run without, set -D " + feature.key() + "=" + feature.off());
        } else {
          notices.add(lack + " The job runs without.");
        }
      }
    }
    if (!refusals.isEmpty()) {
      refusals.add(
          "Or have Hadoop's own engine run the job, with -D "
              + EngineKeys.ENGINE.name()
              + "=hadoop");
      throw new WeftException(ErrorCode.NOT_SUPPORTED, String.join("\n", refusals));
    }
    return notices;
  }

  private static Feature essential(String name, String key, String off) {
    return new Feature(name, key, off, true);
  }

  private static Feature incidental(String name, String key, String off) {
    return new Feature(name, key, off, false);
  }
}
