package io.weft.mr.job;

import com.google.common.xml.XmlEscapers;
import com.google.protobuf.ByteString;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.mr.fs.FastLocalFileSystem;
import io.weft.sdk.container.ContainerContext;
import io.weft.sdk.container.TokenFile;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.statistics.IOStatisticsContext;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;

/** A job as one container sees it: its configuration, parsed once, its files and its classes. */
public final class LocalJob {
  /** In Hadoop's order. */
  private static final List<String> SITE_FILES =
      List.of("core-site.xml", "mapred-site.xml", "yarn-site.xml", "hdfs-site.xml");

  private static final String SUBSTITUTE_SITE_FILE = "submitter-site.xml";

  /** Those that may still be in use, and so must learn of new tokens. */
  private final Set<UserGroupInformation> submitters =
      Collections.newSetFromMap(new WeakHashMap<>());

  private final Path folder;
  private final ContainerContext container;
  private final JobConf template;
  private volatile byte[] credentials;
  private final ClassPathEntries ownEntries;
  private final ClassLoader classLoader;

  private LocalJob(Path folder, ContainerContext container) throws IOException {
    this.folder = folder;
    this.container = container;
    // job.xml is complete, so Hadoop's default files need not be parsed.
    this.template = new JobConf(false);
    // These still have their say through their final values, and keys that the submitter lacked.
    SITE_FILES.forEach(template::addResource);
    localize(template);
    this.credentials = container.secret(JobFiles.CREDENTIALS_SECRET);
    JobClassPath classPath = new JobClassPath(template);
    this.ownEntries = classPath.entries(folder);
    this.classLoader = classPath.loader(folder);
  }

  /** Reads the job of this process's container, and makes its submitter Hadoop's login user. */
  public static LocalJob load() throws IOException {
    // The first use of each parses all default files, of which a JobConf registers several more.
    IOStatisticsContext.enabled();
    SecurityUtil.setTokenServiceUseIp(true);
    LocalJob job = load(Path.of("").toAbsolutePath(), ContainerContext.current());
    // Hadoop looks for file systems once, through the loader of the first thread that wants one.
    Thread.currentThread().setContextClassLoader(job.classLoader);
    job.substituteMissingSiteFiles();
    Limits.init(job.template);
    UserGroupInformation.setConfiguration(job.template);
    SecurityUtil.setConfiguration(job.template);
    UserGroupInformation.setLoginUser(job.newSubmitter());
    if (UserGroupInformation.isSecurityEnabled()) {
      TokenFile.follow(
          job.container.secretFile(JobFiles.CREDENTIALS_SECRET), job::replaceCredentials);
    }
    FileSystem.getLocal(job.newConfiguration());
    return job;
  }

  /**
   * Reads the job of a container.
   *
   * @param folder holds the {@link JobFiles}
   */
  public static LocalJob load(Path folder, ContainerContext container) throws IOException {
    return new LocalJob(folder, container);
  }

  public Path folder() {
    return folder;
  }

  public ContainerContext container() {
    return container;
  }

  /** The loader that a task has on YARN, which is usually the system's. */
  public ClassLoader classLoader() {
    return classLoader;
  }

  /** The part of the class path that is this job's, and not the installation's. */
  public ClassPathEntries ownEntries() {
    return ownEntries;
  }

  /** A copy that uses {@link #classLoader()}. */
  public JobConf newConfiguration() throws IOException {
    return newConfiguration(classLoader);
  }

  /** A copy with credentials of its own. It costs no parsing. */
  public JobConf newConfiguration(ClassLoader loader) throws IOException {
    JobConf copy = new JobConf((Configuration) template);
    copy.setClassLoader(loader);
    copy.setCredentials(newCredentials());
    return copy;
  }

  /** As a task has it on YARN, where it also takes in the default files that the task registers. */
  public JobConf parseConfiguration() throws IOException {
    JobConf job = new JobConf();
    job.setClassLoader(classLoader);
    job.setCredentials(newCredentials());
    localize(job);
    return job;
  }

  /** The job's user with its credentials. Hadoop caches file systems for each such object. */
  public synchronized UserGroupInformation newSubmitter() throws IOException {
    UserGroupInformation submitter =
        UserGroupInformation.createRemoteUser(
            template.get(MRJobConfig.USER_NAME, container.user()));
    submitter.addCredentials(newCredentials());
    submitters.add(submitter);
    return submitter;
  }

  /** The content of {@link JobFiles#CREDENTIALS_SECRET}, to pass on. */
  public byte[] credentials() {
    return credentials.clone();
  }

  private synchronized void replaceCredentials(ByteString file) {
    credentials = file.toByteArray();
    submitters.forEach(submitter -> submitter.addCredentials(CredentialsFormat.read(file)));
  }

  private Credentials newCredentials() throws IOException {
    Credentials copy = new Credentials();
    if (credentials.length > 0) {
      copy.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(credentials)));
    }
    return copy;
  }

  private void localize(JobConf job) throws IOException {
    // A task may replace the link with a file of its own.
    job.addResource(folder.resolve(JobFiles.CONFIGURATION).toRealPath().toUri().toURL());
    FastLocalFileSystem.configure(job);
    job.setStrings(
        MRConfig.LOCAL_DIR,
        container.localDirs().stream().map(Path::toString).toArray(String[]::new));
    describeLinks(job, MRJobConfig.CACHE_LOCALARCHIVES, true);
    describeLinks(job, MRJobConfig.CACHE_LOCALFILES, false);
  }

  private void describeLinks(JobConf job, String key, boolean archives) {
    String[] links =
        CacheEntry.all(job).stream()
            .filter(entry -> entry.isArchive() == archives)
            .map(entry -> folder.resolve(entry.linkName()).toString())
            .toArray(String[]::new);
    if (links.length > 0) {
      job.setStrings(key, links);
    }
  }

  /**
   * Gives a node that has no core-site.xml, or keeps it private, what the job's submitter had in
   * its site files. A task would otherwise take {@code file://} for the cluster's file system.
   */
  private void substituteMissingSiteFiles() throws IOException {
    if (template.getResource(SITE_FILES.get(0)) != null) {
      return;
    }
    Set<String> fixed = template.getFinalParameters();
    StringBuilder properties = new StringBuilder();
    for (Map.Entry<String, String> setting : template) {
      String[] sources = template.getPropertySources(setting.getKey());
      if (sources != null && sources.length > 0 && SITE_FILES.contains(sources[0])) {
        properties.append(
            "<property><name>%s</name><value>%s</value><final>%b</final></property>\n"
                .formatted(
                    XmlEscapers.xmlContentEscaper().escape(setting.getKey()),
                    XmlEscapers.xmlContentEscaper().escape(setting.getValue()),
                    fixed.contains(setting.getKey())));
      }
    }
    if (!properties.isEmpty()) {
      // The working folder is on the class path.
      Files.writeString(
          folder.resolve(SUBSTITUTE_SITE_FILE),
          "<configuration>\n" + properties + "</configuration>\n");
      Configuration.addDefaultResource(SUBSTITUTE_SITE_FILE);
    }
  }
}
