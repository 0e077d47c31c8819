package io.weft.mr.master.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.fs.Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;

import io.weft.common.errors.WeftException;
import io.weft.mr.history.JobFolder;
import io.weft.mr.job.Committers;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Keeps two jobs out of one output folder. A client checks the folder only as it submits, so each
 * job also puts its id there as it begins, in a file that only one can create. The job's format is
 * asked whether it minds only once another job has been seen, as its check may have side effects.
 */
final class OutputFolder {
  private static final String OWNER_FILE = "_weft-owner";
  private static final int MAX_ID_BYTES = 100;
  private static final Pattern TASK_OUTPUT = Pattern.compile("(part|[^_.].*-[mr])-\\d{5}.*");

  private final JobContext job;
  private final String jobId;
  private final int master;
  private final Path folder;
  private final Path pending;
  private final Path ownerFile;
  private final JobFolder history;

  /** Whether what the folder holds can be this job's own work. */
  private boolean hasBegun;

  private boolean isFirstToBegin;
  private boolean wroteOwnerFile;

  OutputFolder(JobContext job, int master, Path folder, JobFolder history, boolean hasBegun) {
    this.job = job;
    this.jobId = job.getJobID().toString();
    this.master = master;
    this.folder = folder;
    this.pending = new Path(folder, FileOutputCommitter.PENDING_DIR_NAME);
    this.ownerFile = new Path(pending, OWNER_FILE);
    this.history = history;
    this.hasBegun = hasBegun;
  }

  Path path() {
    return folder;
  }

  FileSystem fileSystem() throws IOException {
    return folder.getFileSystem(job.getJobConf());
  }

  /** Whether another job has the folder, so that this one must neither write nor remove there. */
  boolean isTaken() throws IOException {
    Optional<String> owner = owner();
    if (owner.filter(jobId::equals).isPresent()) {
      hasBegun = true;
      return false;
    }
    boolean isUsed = owner.isPresent() || (!hasBegun && holdsOutput());
    return isUsed && Committers.refusesOutputFolder(job);
  }

  /** For before the committer's {@code setupJob}. */
  void requireFree() throws IOException {
    if (isTaken()) {
      throw taken();
    }
    isFirstToBegin = !hasBegun;
    hasBegun = true;
  }

  /** For after {@code setupJob}, since some committers refuse a folder that exists. */
  void acquire() throws IOException {
    if (!files().exists(folder) && !Committers.writesFiles(job)) {
      return;
    }
    wroteOwnerFile = createOwnerFile();
    // Another job may have come and gone since the first look.
    boolean isLate = isFirstToBegin && isMarkedComplete();
    if ((!wroteOwnerFile || isLate) && Committers.refusesOutputFolder(job)) {
      hasBegun = false;
      release();
      throw taken();
    }
  }

  /** For before the commit. Somebody may have removed the folder, and given it to another job. */
  void requireUnshared() throws IOException {
    if (!wroteOwnerFile) {
      return;
    }
    boolean isLost = owner().map(owner -> !owner.equals(jobId)).orElse(isMarkedComplete());
    if ((isLost || holdsOthersTasks()) && Committers.refusesOutputFolder(job)) {
      hasBegun = false;
      throw WeftException.invalidRequest(
          "Another job has written to %s while this one ran. Give each job a folder of its own."
              .formatted(folder));
    }
  }

  /** For before an earlier master's commit is finished, which may have removed the owner file. */
  void requireStillOwned() throws IOException {
    Optional<String> owner = owner();
    boolean isLost = owner.isPresent() ? !owner.get().equals(jobId) : anotherJobHasRunHere();
    if (isLost && Committers.refusesOutputFolder(job)) {
      throw taken();
    }
  }

  /** For after the commit or the abort. Most committers have removed the file by then. */
  void release() throws IOException {
    if (owner().filter(jobId::equals).isPresent()) {
      files().delete(ownerFile, false);
      if (names(pending).isEmpty()) {
        files().delete(pending, false);
      }
    }
  }

  private boolean createOwnerFile() throws IOException {
    FSDataOutputStreamBuilder<?, ?> request = files().createFile(ownerFile);
    request.overwrite(false);
    request.recursive();
    request.opt(FS_OPTION_CREATE_CONDITIONAL_OVERWRITE, true);
    try (OutputStream out = request.build()) {
      out.write(jobId.getBytes(UTF_8));
    } catch (IOException refused) {
      // Each file system has an exception of its own for a file that is there already.
      return owner().orElseThrow(() -> refused).equals(jobId);
    }
    return true;
  }

  private Optional<String> owner() throws IOException {
    try (InputStream in = files().open(ownerFile)) {
      return Optional.of(new String(in.readNBytes(MAX_ID_BYTES), UTF_8));
    } catch (FileNotFoundException absent) {
      return Optional.empty();
    }
  }

  /** A driver may put files of its own there, as TeraSort does, so it takes a sign of a job. */
  private boolean holdsOutput() throws IOException {
    List<String> names = names(folder);
    if (names.contains(FileOutputCommitter.SUCCEEDED_FILE_NAME)
        || (master == 1 && names.contains(pending.getName()))
        || names.stream().anyMatch(TASK_OUTPUT.asMatchPredicate())) {
      return true;
    }
    List<FileStatus> visible =
        list(folder).stream().filter(file -> !file.getPath().getName().matches("[_.].*")).toList();
    // Another user's job is not in this user's history.
    String account = UserGroupInformation.getCurrentUser().getShortUserName();
    return visible.stream().anyMatch(file -> !file.getOwner().equals(account))
        || (!visible.isEmpty() && anotherJobHasRunHere());
  }

  private boolean anotherJobHasRunHere() throws IOException {
    return history.settingOfJobsSince(FileOutputFormat.OUTDIR).stream()
        .anyMatch(output -> new Path(output).equals(folder));
  }

  private boolean isMarkedComplete() throws IOException {
    return files().exists(new Path(folder, FileOutputCommitter.SUCCEEDED_FILE_NAME));
  }

  /** FileOutputCommitter would commit them with this job's own. */
  private boolean holdsOthersTasks() throws IOException {
    String ownPrefix = "task" + jobId.substring("job".length()) + "_";
    return names(new Path(pending, Integer.toString(master))).stream()
        .anyMatch(name -> name.startsWith("task_") && !name.startsWith(ownPrefix));
  }

  private List<String> names(Path parent) throws IOException {
    return list(parent).stream().map(each -> each.getPath().getName()).toList();
  }

  private List<FileStatus> list(Path parent) throws IOException {
    try {
      return List.of(files().listStatus(parent));
    } catch (FileNotFoundException absent) {
      return List.of();
    }
  }

  private FileSystem files() throws IOException {
    FileSystem files = fileSystem();
    return files instanceof ChecksumFileSystem checked ? checked.getRawFileSystem() : files;
  }

  private WeftException taken() throws IOException {
    return WeftException.invalidRequest(
        "Output directory %s already exists: %s has written to it since this job was submitted."
                .formatted(folder, owner().filter(id -> id.startsWith("job_")).orElse("something"))
            + " Give each job a folder of its own.");
  }
}
