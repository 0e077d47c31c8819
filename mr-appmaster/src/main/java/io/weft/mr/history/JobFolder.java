package io.weft.mr.history;

import com.google.common.io.ByteStreams;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.SecretRedaction;
import io.weft.mr.ids.HadoopIds;
import io.weft.proto.mr.JournalRecord;
import io.weft.sdk.journal.DamagedJournalException;
import io.weft.sdk.journal.HadoopJournalFile;
import io.weft.sdk.journal.JournalReader;
import io.weft.sdk.journal.JournalWriter;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.util.MRJobConfUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job's folder in its user's history: its job.xml, and a journal for each of its masters. */
public record JobFolder(FileSystem files, Path path, ApplicationId application) {
  public static final String CONFIGURATION_NAME = "job.xml";

  /**
   * What a master can learn from those before it.
   *
   * @param isWhole false if a journal is missing from the history because it could not be read
   */
  public record RecoveredHistory(JobHistory history, boolean isWhole) {}

  private static final Logger LOG = LoggerFactory.getLogger(JobFolder.class);
  private static final String UNREADABLE = ".unreadable";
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
    return new Path(path, CONFIGURATION_NAME);
  }

  /** Makes the folder, with a copy of the staged job.xml. */
  public void create(Path stagedConfiguration) throws IOException {
    FileUtil.copy(files, stagedConfiguration, files, configurationFile(), false, files.getConf());
  }

  /** Makes the folder, with this as its job.xml. */
  public void create(Configuration job) throws IOException {
    try (OutputStream out = files.create(configurationFile())) {
      job.writeXml(out);
    }
  }

  /** The values in job.xml, less those that the job marks as secret. Includes are not followed. */
  public SortedMap<String, String> readConfiguration() throws IOException {
    return readConfiguration(path);
  }

  private SortedMap<String, String> readConfiguration(Path job) throws IOException {
    SortedMap<String, String> values = new TreeMap<>();
    try (InputStream in = files.open(new Path(job, CONFIGURATION_NAME))) {
      parseConfiguration(ByteStreams.limit(in, MAX_CONFIGURATION_BYTES))
          .forEach(
              entry ->
                  values.put(
                      entry.getKey(), SecretRedaction.hide(entry.getKey(), entry.getValue())));
    }
    return values;
  }

  /** As {@link #readConfiguration}, from a copy of the file. */
  public static Configuration parseConfiguration(InputStream in) throws IOException {
    Configuration job = new Configuration(false);
    try {
      job.addResource(in, /* restrictedParser= */ true);
      MRJobConfUtil.redact(job);
    } catch (RuntimeException e) {
      throw new IOException("job.xml is damaged or too large: " + e.getMessage(), e);
    }
    return job;
  }

  /** That key's value in each of the user's other jobs that has run since this was submitted. */
  public List<String> settingOfJobsSince(String key) throws IOException {
    long submittedAtMs = files.getFileStatus(configurationFile()).getModificationTime();
    List<String> values = new ArrayList<>();
    for (FileStatus job :
        files.listStatus(path.getParent(), it -> !it.getName().equals(path.getName()))) {
      try {
        FileStatus[] journals =
            files.listStatus(job.getPath(), file -> JOURNAL_NAME.matcher(file.getName()).matches());
        if (Stream.of(journals).anyMatch(file -> file.getModificationTime() > submittedAtMs)) {
          values.add(readConfiguration(job.getPath()).getOrDefault(key, ""));
        }
      } catch (FileNotFoundException expired) {
        // It is far older.
      }
    }
    values.removeIf(String::isEmpty);
    return values;
  }

  /** Those of a folder's files that are journals, in the order of their masters. */
  public static List<String> journalsAmong(List<String> names) {
    return names.stream()
        .filter(name -> JOURNAL_NAME.matcher(name).matches())
        .sorted(Comparator.comparingInt(name -> Integer.parseInt(name.replaceAll("\\D", ""))))
        .toList();
  }

  public JournalWriter startJournal(int masterAttempt) throws IOException {
    Path journal = new Path(path, "master-" + masterAttempt + ".journal");
    return JournalWriter.start(HadoopJournalFile.create(files, journal));
  }

  /** Replays every journal up to any damage. With none, the job has yet to start. */
  public JobHistory read() throws IOException {
    HeapBudget budget = HeapBudget.ofClient();
    JobHistory history = new JobHistory(application);
    replayAll(
        budget,
        record -> {
          history.apply(record);
          budget.require(history.costBytes() <= budget.bytes());
        });
    return history;
  }

  void replayAll(HeapBudget budget, Consumer<JournalRecord> reader) throws IOException {
    for (String journal : journalsAmong(fileNames())) {
      try {
        replay(new Path(path, journal), budget::admit, reader);
      } catch (DamagedJournalException e) {
        LOG.warn("The job's history is incomplete: {}", e.getMessage());
      }
    }
  }

  /** As {@link #read}, but renames a journal that cannot be read, so no later reader meets it. */
  public RecoveredHistory recoverHistory() throws IOException {
    List<String> names = fileNames();
    JobHistory history = new JobHistory(application);
    for (String name : journalsAmong(names)) {
      Path journal = new Path(path, name);
      try {
        replay(journal, length -> {}, history::apply);
      } catch (IOException | RuntimeException e) {
        LOG.warn("Cannot read {}, so no finished task is kept", journal, e);
        if (!files.rename(journal, journal.suffix(UNREADABLE))) {
          throw new IOException("Cannot read or rename " + journal, e);
        }
        return recoverHistory();
      }
    }
    return new RecoveredHistory(
        history, names.stream().noneMatch(name -> name.endsWith(UNREADABLE)));
  }

  private void replay(Path journal, IntConsumer admission, Consumer<JournalRecord> reader)
      throws IOException {
    try (InputStream in = files.open(journal)) {
      readJournal(new JournalReader(in, journal.toString()), admission, reader);
    }
  }

  /**
   * Gives the reader each record of one journal.
   *
   * @param admission is given each record's length before it is parsed, and throws to refuse it
   */
  public static void readJournal(
      JournalReader journal, IntConsumer admission, Consumer<JournalRecord> reader)
      throws IOException {
    for (Optional<byte[]> body = journal.next(); body.isPresent(); body = journal.next()) {
      admission.accept(body.get().length);
      reader.accept(journal.parse(body.get(), JournalRecord.parser()));
    }
  }

  private List<String> fileNames() throws IOException {
    try {
      return Stream.of(files.listStatus(path))
          .filter(FileStatus::isFile)
          .map(file -> file.getPath().getName())
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }
}
