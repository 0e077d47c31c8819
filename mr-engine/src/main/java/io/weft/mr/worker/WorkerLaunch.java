package io.weft.mr.worker;

import com.google.protobuf.ByteString;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.launch.YarnLaunch;
import io.weft.mr.job.JobClassPath;
import io.weft.mr.job.JobFiles;
import io.weft.mr.job.LocalJob;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LocalResource;
import io.weft.proto.mr.WorkerBootstrap;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** How a worker process is started. */
public final class WorkerLaunch {
  /** The secret that holds the {@link WorkerBootstrap}. */
  static final String BOOTSTRAP_SECRET = "worker";

  /** What the JVM needs beside its heap, which a small container's ratio would not leave it. */
  private static final long NON_HEAP_MB = 160;

  /**
   * Hadoop's streams take several locks for each record, always on the same thread. Java 17 is the
   * last that can make those free, and would warn that it is.
   */
  private static final String CHEAP_LOCKS =
      "$(grep -qs '^JAVA_VERSION=\"17' \"$JAVA_HOME/release\""
          + " && echo -XX:-PrintWarnings -XX:+UseBiasedLocking)";

  /**
   * Most of a task's heap is buffers that last, and growing it from nothing takes full collections.
   */
  private static final String SERIAL_COLLECTOR =
      "-XX:+UseSerialGC -XX:NewRatio=7 -XX:InitialRAMPercentage=50";

  /** Twenty times the defaults. Loops over records pass these at once, and start-up code never. */
  private static final String LATE_OPTIMIZER =
      "-XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=12000"
          + " -XX:Tier4CompileThreshold=300000 -XX:Tier4BackEdgeThreshold=800000";

  /**
   * Only optimized code uses the processor's AES instructions, and is ninety times as fast. A
   * cipher is called once for 16 KiB of TLS, so it would take the thresholds above far too long.
   */
  private static final String EARLY_CIPHERS =
      "-XX:CompileCommand=quiet"
          + " '-XX:CompileCommand=CompileThresholdScaling,com.sun.crypto.provider.*::*,0.005'";

  /**
   * The optimizer would copy these into their callers. It compiles those anew for each task, whose
   * classes are new, and that takes longer than the calls ever will.
   */
  static final List<String> COMPILED_APART =
      List.of(
          "io.weft.mr.fs.ChecksummedStream::drain",
          "io.weft.mr.fs.ReadAheadStream::fill",
          "io.weft.mr.grouping.KeyGroups::lookAhead",
          "io.weft.mr.merge.LoserTree::precedesWithSameDigit",
          "io.weft.mr.runs.RunReader::nextBlock",
          "io.weft.mr.runs.RunWriter::endBlock",
          "io.weft.mr.sort.KeyTable::prepare",
          "io.weft.mr.sort.MapOutputCollector::admitArrivals",
          "io.weft.mr.sort.MapOutputCollector::collect",
          "io.weft.mr.sort.RadixSort::distribute",
          "io.weft.mr.sort.RadixSort::sort",
          "io.weft.mr.sort.SpillBuffer::addUnderKey");

  /**
   * A sort reads all over its buffer. Where the kernel has no huge pages, Java would remark on it.
   */
  private static final String HUGE_PAGES = "-XX:+UseTransparentHugePages -Xlog:pagesize=off:stderr";

  /** What YARN gives a task, and so the programs that a task starts. */
  private static final String YARNS_VARIABLES =
      """
      export SHELL="%s" JVM_PID=$$ NM_HTTP_PORT=0 LOCAL_USER_DIRS="$LOCAL_DIRS"
      export STDOUT_LOGFILE_ENV="$LOG_DIRS/stdout" STDERR_LOGFILE_ENV="$LOG_DIRS/stderr"
      export HADOOP_ROOT_LOGGER="%s,console" HADOOP_CLIENT_OPTS=
      export HADOOP_TOKEN_FILE_LOCATION="$%s/%s"
      """;

  private static final String YARNS_PROPERTIES =
      "-Djava.io.tmpdir=\"$PWD/tmp\" -Dlog4j.configuration=container-log4j.properties"
          + " -Dyarn.app.container.log.dir=\"$LOG_DIRS\" -Dyarn.app.container.log.filesize=0"
          + " -Dhadoop.root.logfile=syslog -Dhadoop.metrics.log.level=WARN"
          + " $([[ $NM_HOST == *:* ]] || echo -Djava.net.preferIPv4Stack=true)";

  private static final Pattern COLLECTOR = Pattern.compile("-XX:\\+Use\\w+GC\\b");

  private WorkerLaunch() {}

  /**
   * Everything but the shuffle's service data.
   *
   * @param command a {@link #command} for {@link WorkerProcess}
   * @param resources from {@link JobFiles#resources}
   */
  public static LaunchSpec.Builder spec(
      LocalJob job, String command, List<LocalResource> resources, WorkerBootstrap bootstrap) {
    return LaunchSpec.newBuilder()
        .setShell(command)
        .addAllResources(resources)
        .putSecrets(BOOTSTRAP_SECRET, bootstrap.toByteString())
        .putSecrets(JobFiles.CREDENTIALS_SECRET, ByteString.copyFrom(job.credentials()))
        .setCredentialsSecret(JobFiles.CREDENTIALS_SECRET);
  }

  /** The job's variables and options reach the shell as written, as they do on Hadoop. */
  public static String command(Configuration job, WorkerProfile profile, String mainClass) {
    StringBuilder script =
        new StringBuilder(
            YARNS_VARIABLES.formatted(
                job.get(MRJobConfig.MAPRED_ADMIN_USER_SHELL, MRJobConfig.DEFAULT_SHELL),
                profile.logLevel(),
                ContainerVariables.SECRETS_DIR,
                JobFiles.CREDENTIALS_SECRET));
    profile
        .environment()
        .forEach(
            (name, value) -> script.append("export " + name + "=\"" + expanded(value) + "\"\n"));
    return script
        .append("export LD_LIBRARY_PATH=\"$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\n")
        .append(new JobClassPath(job).script())
        .append(java(job, profile, mainClass))
        .toString();
  }

  private static String java(Configuration job, WorkerProfile profile, String mainClass) {
    List<String> words = new ArrayList<>();
    words.add("exec \"$" + ContainerVariables.JAVA + "\"");
    words.add("-Xmx$((" + heapMb(profile) + "))m");
    if (!COLLECTOR.matcher(profile.jvmOptions()).find()) {
      words.add(SERIAL_COLLECTOR);
    }
    words.add(LATE_OPTIMIZER);
    words.add(EARLY_CIPHERS);
    COMPILED_APART.forEach(method -> words.add("-XX:CompileCommand=dontinline," + method));
    words.add(CHEAP_LOCKS);
    if (mainClass.equals(WorkerProcess.class.getName())) {
      words.add(HUGE_PAGES);
    }
    // Two threads start logging at once, on which SLF4J would remark.
    words.add("-Dslf4j.internal.verbosity=ERROR");
    words.add(YARNS_PROPERTIES);
    words.add("-Dhadoop.root.logger=\"" + profile.logLevel() + ",CLA\"");
    words.add("-Dweft.log.level=\"" + profile.logLevel() + "\"");
    if (job.getBoolean(
        MRJobConfig.MAPREDUCE_JVM_ADD_OPENS_JAVA_OPT,
        MRJobConfig.MAPREDUCE_JVM_ADD_OPENS_JAVA_OPT_DEFAULT)) {
      words.add(YarnLaunch.OPENS);
    }
    words.add(
        expanded(profile.jvmOptions())
            .replaceAll("\\s*\\R\\s*", " ")
            .replace("@taskid@", "${" + ContainerVariables.CONTAINER_ID + "}"));
    words.add(mainClass);
    return String.join(" ", words);
  }

  /** The smallest container whose heap is at least so large. */
  static long memoryMbFor(long heapMb, WorkerProfile profile) {
    return Math.max((long) Math.ceil(heapMb / profile.heapRatio()), heapMb + NON_HEAP_MB);
  }

  private static String expanded(String text) {
    return YarnLaunch.expanded(text).replace("<LOG_DIR>", "${" + ContainerVariables.LOG_DIRS + "}");
  }

  /**
   * The shell works it out, so that one command suits a container of any size. It is the ratio's
   * share, but leaves {@link #NON_HEAP_MB} unless that is more than half.
   */
  private static String heapMb(WorkerProfile profile) {
    return String.format(
        Locale.ROOT,
        "weft_share = (%1$s * %2$d + 999999) / 1000000, weft_most = %1$s > 2 * %3$d ? %1$s - %3$d : %1$s / 2,"
            + " weft_share < weft_most ? weft_share : weft_most",
        ContainerVariables.MEMORY_MB,
        Math.round(profile.heapRatio() * 1e6),
        NON_HEAP_MB);
  }
}
