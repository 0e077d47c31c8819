package io.weft.mr.history;

import com.google.common.io.ByteStreams;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.ids.ApplicationId;
import io.weft.mr.ids.HadoopIds;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.util.MRJobConfUtil;

/** One job's folder in its user's history: its job.xml, and a journal for each of its masters. */
public record JobFolder(FileSystem files, Path path, ApplicationId application) {
  private static final long MAX_CONFIGURATION_BYTES = 64 << 20;
  private static final Pattern JOURNAL_NAME = Pattern.compile("master-\\d{1,9}\\.journal");

  public static JobFolder of(
      ClusterDirectory cluster, String user, ApplicationId application, Configuration configuration)
      throws IOException {
    Path path = new Path(cluster.history(user), HadoopIds.of(application).toString());
    FileSystem files = path.getFileSystem(configuration);
    // A side file of checksums would hold back writes, and refuse a journal with a torn end.
    return new JobFolder(
        files instanceof ChecksumFileSystem checked ? checked.getRawFileSystem() : files,
        path,
        application);
  }

  public Path configurationFile() {
    return new Path(path, "job.xml");
  }

  /** Makes the folder, with a copy of the staged job.xml. */
  public void create(Path stagedConfiguration) throws IOException {
    FileUtil.copy(files, stagedConfiguration, files, configurationFile(), false, files.getConf());
  }

  /** The values in job.xml, less those that the job marks as secret. Includes are not followed. */
  public SortedMap<String, String> readConfiguration() throws IOException {
    Configuration job = new Configuration(false);
    SortedMap<String, String> values = new TreeMap<>();
    try (InputStream in = files.open(configurationFile())) {
      job.addResource(ByteStreams.limit(in, MAX_CONFIGURATION_BYTES), /* restrictedParser= */ true);
      MRJobConfUtil.redact(job);
      job.forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    } catch (RuntimeException e) {
      throw new IOException("job.xml is damaged or too large: " + e.getMessage(), e);
    }
    return values;
  }

  public JournalWriter startJournal(int masterAttempt) throws IOException {
    return new JournalWriter(
        files.create(new Path(path, "master-" + masterAttempt + ".journal"), false));
  }

  /** Replays every journal there is. With none, the history is that of a job yet to start. */
  public JobHistory read() throws IOException {
    JobHistory history = new JobHistory(application);
    for (Path journal : journals()) {
      try (DataInputStream in = new DataInputStream(new BufferedInputStream(files.open(journal)))) {
        JournalFormat.read(in, journal.toString(), history::apply);
      }
    }
    return history;
  }

  private List<Path> journals() throws IOException {
    try {
      return Stream.of(files.listStatus(path))
          .filter(FileStatus::isFile)
          .map(FileStatus::getPath)
          .filter(file -> JOURNAL_NAME.matcher(file.getName()).matches())
          .sorted(Comparator.comparingInt(JobFolder::masterAttempt))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  private static int masterAttempt(Path journal) {
    return Integer.parseInt(journal.getName().replaceAll("\\D", ""));
  }
}
