package io.weft.mr.client;

import io.weft.common.errors.WeftException;
import io.weft.mr.fs.FastLocalFileSystem;
import io.weft.mr.job.JobDefaults;
import io.weft.mr.records.EngineKeys;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.mapred.YARNRunner;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** Hands a job to Hadoop's own master and tasks, which run through the bridge as Spark's do. */
public final class HadoopEngine {
  /** True in the files of {@code weft env} if they lead to a bridge. */
  public static final String AVAILABLE_PROPERTY = "weft.mapreduce.hadoop-engine.available";

  private static final String LOCAL_FILES = "fs.file.impl";

  private HadoopEngine() {}

  /** Empty also if the choice cannot be honoured, since Hadoop would hide a failure here. */
  static Optional<ClientProtocol> ifChosen(Configuration job) {
    if (!job.getTrimmed(EngineKeys.ENGINE.name(), "")
            .equalsIgnoreCase(EngineKeys.Engine.HADOOP.name())
        || !job.getBoolean(AVAILABLE_PROPERTY, false)) {
      return Optional.empty();
    }
    job.set(MRConfig.FRAMEWORK_NAME, MRConfig.YARN_FRAMEWORK_NAME);
    // The site's class path for containers may lack weft's classes.
    if (FastLocalFileSystem.class.getName().equals(job.get(LOCAL_FILES))) {
      job.set(LOCAL_FILES, LocalFileSystem.class.getName());
    }
    // The master stays five seconds after its job, and then only a history server has the result.
    JobDefaults.offer(job, Job.COMPLETION_POLL_INTERVAL_KEY, "500");
    return Optional.of(new YARNRunner(job));
  }

  /** For a job that has come to weft's engine. */
  static void requireNotChosen(Configuration job) {
    if (JobDefaults.get(job, EngineKeys.ENGINE) == EngineKeys.Engine.HADOOP) {
      throw WeftException.invalidConfiguration(
          ("Hadoop's own engine (%s is 'hadoop') needs the bridge. Set weft.bridge.enabled to true on"
                  + " the cluster, run eval \"$(weft env)\", and start the job with 'hadoop jar' or 'mapred streaming'.")
              .formatted(EngineKeys.ENGINE.name()));
    }
  }
}
