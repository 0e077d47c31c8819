package io.weft.mr.job;

import io.weft.mr.fs.FastLocalFileSystem;
import io.weft.sdk.container.ContainerContext;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/** A job as one container sees it: its configuration, parsed once, its files and its classes. */
public final class LocalJob {
  private final Path folder;
  private final ContainerContext container;
  private final JobConf template;
  private final byte[] credentials;
  private final JobClassPath classPath;
  private final ClassLoader classLoader;

  private LocalJob(Path folder, ContainerContext container) throws IOException {
    this.folder = folder;
    this.container = container;
    // job.xml is complete, so Hadoop's default files need not be parsed.
    this.template = new JobConf(false);
    template.addResource(folder.resolve(JobFiles.CONFIGURATION).toUri().toURL());
    this.credentials = container.secret(JobFiles.CREDENTIALS_SECRET);
    this.classPath = JobClassPath.in(folder, template);
    this.classLoader = classPath.newLoader();
    FastLocalFileSystem.configure(template);
    describeLocalFiles();
  }

  /** Reads the job of this process's container, and makes its submitter Hadoop's login user. */
  public static LocalJob load() throws IOException {
    LocalJob job = load(Path.of("").toAbsolutePath(), ContainerContext.current());
    UserGroupInformation.setConfiguration(job.template);
    UserGroupInformation.setLoginUser(job.newSubmitter());
    // Hadoop looks for file systems once, through the loader of the first thread that wants one.
    Thread.currentThread().setContextClassLoader(job.classLoader);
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

  /** The job's classes for work that lasts as long as the process, such as the job's committer. */
  public ClassLoader classLoader() {
    return classLoader;
  }

  /**
   * The job's classes with static state of their own, for one task. It is never closed, because a
   * shutdown hook or a codec that Hadoop has cached may yet need it.
   */
  public ClassLoader newClassLoader() {
    return classPath.newLoader();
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

  /** The job's user with its credentials. Hadoop caches file systems for each such object. */
  public UserGroupInformation newSubmitter() throws IOException {
    UserGroupInformation submitter =
        UserGroupInformation.createRemoteUser(
            template.get(MRJobConfig.USER_NAME, container.user()));
    submitter.addCredentials(newCredentials());
    return submitter;
  }

  /** The content of {@link JobFiles#CREDENTIALS_SECRET}, to pass on. */
  public byte[] credentials() {
    return credentials.clone();
  }

  private Credentials newCredentials() throws IOException {
    Credentials copy = new Credentials();
    if (credentials.length > 0) {
      copy.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(credentials)));
    }
    return copy;
  }

  private void describeLocalFiles() {
    template.setStrings(
        MRConfig.LOCAL_DIR,
        container.localDirs().stream().map(Path::toString).toArray(String[]::new));
    List<CacheEntry> cache = CacheEntry.all(template);
    describeLinks(MRJobConfig.CACHE_LOCALARCHIVES, cache, true);
    describeLinks(MRJobConfig.CACHE_LOCALFILES, cache, false);
  }

  private void describeLinks(String key, List<CacheEntry> cache, boolean archives) {
    String[] links =
        cache.stream()
            .filter(entry -> entry.isArchive() == archives)
            .map(entry -> folder.resolve(entry.linkName()).toString())
            .toArray(String[]::new);
    if (links.length > 0) {
      template.setStrings(key, links);
    }
  }
}
