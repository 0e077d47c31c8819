package io.weft.mr.job;

import io.weft.common.launch.YarnLaunch;
import io.weft.sdk.container.JavaCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * The class path of a job's JVMs. As on YARN it is flat: Hadoop's jars, the working folder, the
 * site's files and the job's jars are all the system class loader's.
 */
public final class JobClassPath {
  /** The entries that are not the installation's, which {@link #script} passes to the JVM. */
  private static final String VARIABLE = "WEFT_JOB_CLASSPATH";

  /**
   * Hadoop fails on a site file that it cannot read, so the node's are left out if they are
   * private. {@link LocalJob} then puts the submitter's in their place.
   */
  private static final String FIND_SITE_FILES =
      """
      weft_site=${WEFT_CONF_DIR:-}
      for weft_file in "$weft_site" "$weft_site"/*-site.xml; do
        [ -r "$weft_file" ] || [ "$weft_file" = "$weft_site/*-site.xml" ] || weft_site=
      done
      [ -z "$weft_site" ] || export HADOOP_CONF_DIR="$weft_site"
      """;

  /** A site lists the folders of its own Hadoop here too, which must not be mixed with ours. */
  private static final String ADD_SITE_LIBRARIES =
      """
      shopt -s extglob
      for weft_entry in %s; do
        [[ $weft_entry == "${WEFT_JAVA%%/libexec/*}"/lib/* ]] ||
          compgen -G "${weft_entry%%\\*}hadoop-@(auth|common|hdfs|mapreduce|yarn)-*.jar" >/dev/null ||
          weft_extra=$weft_extra:$weft_entry
      done
      """;

  /** What a shell acts on between double quotes, but for a reference to a variable. */
  private static final Pattern SPECIAL =
      Pattern.compile("[\"`\\\\]|\\$(?![A-Za-z_]|\\{[A-Za-z_]\\w*})");

  private final Configuration job;

  public JobClassPath(Configuration job) {
    this.job = job;
  }

  /** Shell commands that set the variables which {@code weft-java} makes the class path from. */
  public String script() {
    String own =
        "weft_own="
            + ownEntries().stream().map(JavaCommand::quoted).collect(Collectors.joining(":"));
    // A job that sets CLASSPATH among its variables adds to the class path.
    String extra = "weft_extra=${CLASSPATH:+:$CLASSPATH}";
    List<String> listed = listedLibraries();
    String placement;
    if (hasOwnLoader()) {
      placement = "APP_CLASSPATH=\"$PWD:$weft_own\" WEFT_EXTRA_CLASSPATH=\"$weft_site$weft_extra\"";
    } else if (job.getBoolean(MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST, false)) {
      placement =
          "WEFT_FIRST_CLASSPATH=\"$PWD:$weft_own\" WEFT_EXTRA_CLASSPATH=\"$weft_site$weft_extra\"";
    } else {
      placement = "WEFT_EXTRA_CLASSPATH=\"$PWD${weft_site:+:$weft_site}:$weft_own$weft_extra\"";
    }
    return String.join(
        "\n",
        FIND_SITE_FILES + own,
        extra,
        listed.isEmpty() ? "" : ADD_SITE_LIBRARIES.formatted(String.join(" ", listed)),
        "export " + placement,
        "export WEFT_EXPORT_CLASSPATH=1 " + VARIABLE + "=\"$PWD:$weft_own$weft_extra\"\n");
  }

  /** What is on the class path for this job's sake, in a container with that working folder. */
  ClassPathEntries entries(Path folder) throws IOException {
    String launched = System.getenv(VARIABLE);
    return ClassPathEntries.of(
        ClassPathEntries.parse(
            launched != null ? launched : ".:" + String.join(":", ownEntries()), folder));
  }

  /** The one loader that a task has on YARN. */
  ClassLoader loader(Path folder) throws IOException {
    ClassLoader system = JobClassPath.class.getClassLoader();
    if (hasOwnLoader()) {
      List<String> systemClasses =
          List.of(job.getTrimmedStrings(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER_SYSTEM_CLASSES));
      return new ApplicationClassLoader(entries(folder).urls(), system, systemClasses);
    }
    // A launch command that was stored with a submission need not have come from script().
    return System.getenv(VARIABLE) != null ? system : new JobJarLoader(entries(folder));
  }

  private boolean hasOwnLoader() {
    return job.getBoolean(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER, false);
  }

  /**
   * Relative to the working folder. Jars of the cache keep the order in which the job gave them.
   */
  private List<String> ownEntries() {
    List<String> entries = new ArrayList<>();
    Stream.of("/*", "/classes/", "/lib/*").forEach(inside -> entries.add(JobFiles.JAR + inside));
    List<CacheEntry> cache = CacheEntry.all(job);
    Stream.of(MRJobConfig.CLASSPATH_FILES, MRJobConfig.CLASSPATH_ARCHIVES)
        .flatMap(key -> job.getStringCollection(key).stream())
        .map(source -> linkName(source, cache))
        .distinct()
        .forEach(entries::add);
    entries.add("./*");
    return entries;
  }

  /** For the shell to expand, since they may name the node's variables. */
  private List<String> listedLibraries() {
    return Stream.of(
            YarnConfiguration.YARN_APPLICATION_CLASSPATH,
            MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH)
        .flatMap(key -> Stream.of(job.get(key, "").split("[,:]|<CPS>")))
        .map(String::strip)
        .filter(entry -> !entry.isEmpty())
        .distinct()
        .map(entry -> '"' + SPECIAL.matcher(YarnLaunch.expanded(entry)).replaceAll("\\\\$0") + '"')
        .toList();
  }

  private static String linkName(String source, List<CacheEntry> cache) {
    return cache.stream()
        .filter(entry -> entry.isSourceOf(source))
        .map(CacheEntry::linkName)
        .findFirst()
        .orElse(source.substring(source.lastIndexOf('/') + 1));
  }
}
