package io.weft.mr.master;

import io.weft.common.config.Key;
import io.weft.common.resources.Sizes;
import java.time.Duration;
import java.util.Optional;

/** The keys of a job that its ApplicationMaster reads. */
public final class JobKeys {
  public static final Key<Integer> MAP_ATTEMPTS =
      Key.count("mapreduce.map.maxattempts", 4, 1, "How many failures it takes to give a map up.");
  public static final Key<Integer> REDUCE_ATTEMPTS =
      Key.count(
          "mapreduce.reduce.maxattempts", 4, 1, "How many failures it takes to give a reducer up.");
  public static final Key<Integer> MAP_FAILURE_PERCENT =
      percent(
          "mapreduce.map.failures.maxpercent",
          0,
          "The percentage of maps that may be given up without failing the job.");
  public static final Key<Integer> REDUCE_FAILURE_PERCENT =
      percent(
          "mapreduce.reduce.failures.maxpercent",
          0,
          "The percentage of reducers that may be given up without failing the job.");
  public static final Key<Integer> RUNNING_MAPS =
      Key.count(
          "mapreduce.job.running.map.limit",
          0,
          Integer.MIN_VALUE,
          "The most maps that run at once. Zero or less means no limit.");
  public static final Key<Integer> RUNNING_REDUCERS =
      Key.count(
          "mapreduce.job.running.reduce.limit",
          0,
          Integer.MIN_VALUE,
          "The most reducers that run at once. Zero or less means no limit.");
  public static final Key<Boolean> SPECULATIVE_MAPS =
      Key.flag(
          "mapreduce.map.speculative", true, "Whether a slow map gets a backup on another node.");
  public static final Key<Boolean> SPECULATIVE_REDUCERS =
      Key.flag(
          "mapreduce.reduce.speculative",
          true,
          "Whether a slow reducer gets a backup on another node.");
  public static final Key<Float> SLOW_START =
      Key.of(
          "mapreduce.job.reduce.slowstart.completedmaps",
          "0.05",
          JobKeys::parseFraction,
          "The share of the maps that must be done before a reducer starts. Reducers also wait"
              + " until no map needs a worker.");
  public static final Key<Boolean> END_WITH_REDUCERS =
      Key.flag(
          "mapreduce.job.finish-when-all-reducers-done",
          false,
          "Whether a job whose reducers have all succeeded gives up the maps that are running again."
              + " It then lacks their counters, and may lack their side files.");

  public static final Key<Long> TASK_TIMEOUT_MS =
      Key.amount(
          "mapreduce.task.timeout",
          600_000,
          Long.MIN_VALUE,
          "Milliseconds without progress after which an attempt fails. Zero or less means never.");
  public static final Key<Long> WORKER_START_TIMEOUT_MS =
      Key.amount(
          "mapreduce.task.stuck.timeout-ms",
          600_000,
          Long.MIN_VALUE,
          "Milliseconds that a worker has to fetch its files and start. Zero or less means no limit.");
  public static final Key<Duration> EXIT_TIMEOUT =
      Key.millis(
          "mapreduce.task.exit.timeout",
          60_000,
          "How long the shutdown hooks of a task with a JVM of its own may run.");

  public static final Key<Duration> COMMIT_WINDOW =
      Key.millis(
          "yarn.app.mapreduce.am.job.committer.commit-window",
          10_000,
          "Nothing commits unless the ResourceManager has answered within so many milliseconds.");
  public static final Key<Boolean> BLACKLISTING =
      Key.flag(
          "yarn.app.mapreduce.am.job.node-blacklisting.enable",
          true,
          "Whether a job avoids a node on which several of its tasks have failed.");
  public static final Key<Integer> FAILURES_PER_NODE =
      Key.count(
          "mapreduce.job.maxtaskfailures.per.tracker",
          3,
          1,
          "How many different tasks must fail on a node for the job to avoid it.");
  public static final Key<Integer> BLACKLIST_PERCENT =
      Key.count(
          "yarn.app.mapreduce.am.job.node-blacklisting.ignore-threshold-node-percent",
          33,
          -1,
          "The largest percentage of the nodes that a job avoids, or -1 for all but one. It may"
              + " always avoid one node of several.");
  public static final Key<Boolean> RUN_IN_MASTER =
      Key.flag(
          "mapreduce.job.ubertask.enable",
          true,
          "Whether a small job's tasks begin inside its ApplicationMaster.");
  public static final Key<Long> SMALL_JOB_BYTES =
      Key.amount(
          "mapreduce.job.ubertask.maxbytes",
          128 * Sizes.MEBIBYTE,
          0,
          "The most input that a small job has.");
  public static final Key<Optional<Long>> SMALL_JOB_MAPS =
      Key.optional(
          "mapreduce.job.ubertask.maxmaps",
          "no limit",
          Key.between(0, Integer.MAX_VALUE),
          "The most maps that a small job has.");
  public static final Key<Optional<Long>> SMALL_JOB_REDUCERS =
      Key.optional(
          "mapreduce.job.ubertask.maxreduces",
          "no limit",
          Key.between(0, Integer.MAX_VALUE),
          "The most reducers that a small job has.");

  private JobKeys() {}

  private static Key<Integer> percent(String name, int defaultValue, String description) {
    return Key.of(
        name,
        Integer.toString(defaultValue),
        Key.between(0, 100).andThen(Long::intValue),
        description);
  }

  private static float parseFraction(String text) {
    String expected = "a number from 0 to 1";
    try {
      float fraction = Float.parseFloat(text);
      if (fraction >= 0 && fraction <= 1) {
        return fraction;
      }
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(expected, e);
    }
    throw new IllegalArgumentException(expected);
  }
}
