package io.weft.mr.master.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Enums;
import com.google.common.base.Splitter;
import io.weft.common.cluster.ObjectStores;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.sdk.files.WriteRetries;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Claims as files, each of which appears whole or not at all, and is never replaced.
 *
 * @param folder must outlast the job's staging folder, since a paused master can wake at any time
 * @param self the number of the master that makes the claims
 */
public record ClaimFiles(FileSystem files, Path folder, int self) implements CommitClaims {
  private static final String FORMAT = "weft claim 1";

  @Override
  public CommitClaim claim(String name, CommitClaim wanted) throws IOException {
    Path marker = new Path(folder, name + ".claim");
    if (!files.exists(folder)) {
      throw new IOException("The job's history folder " + folder + " has been removed.");
    }
    byte[] content =
        String.join("\n", FORMAT, wanted.purpose().name(), wanted.text()).getBytes(UTF_8);
    boolean created;
    try {
      created = WriteRetries.STANDARD.call(() -> create(marker, content));
    } catch (IOException e) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE,
          "Cannot write %s (%s). Check that weft.cluster.dir has room."
              .formatted(marker, e.getMessage()),
          e);
    }
    return created ? wanted : read(marker);
  }

  private boolean create(Path marker, byte[] content) throws IOException {
    return ObjectStores.holds(files, marker)
        ? ObjectStores.createIfAbsent(files, marker, content)
        : createByWayOfDraft(marker, content);
  }

  private boolean createByWayOfDraft(Path marker, byte[] content) throws IOException {
    Path draft = new Path(folder, marker.getName() + ".draft-" + self);
    try (OutputStream out = files.create(draft, true)) {
      out.write(content);
    }
    try {
      return publish(draft, marker);
    } finally {
      files.delete(draft, false);
    }
  }

  /** HDFS refuses to rename onto a file. POSIX does not, but it refuses to link onto one. */
  private boolean publish(Path draft, Path marker) throws IOException {
    if (!(files instanceof RawLocalFileSystem local)) {
      return files.rename(draft, marker);
    }
    try {
      Files.createLink(local.pathToFile(marker).toPath(), local.pathToFile(draft).toPath());
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
  }

  private CommitClaim read(Path marker) throws IOException {
    List<String> lines;
    try (InputStream in = files.open(marker)) {
      lines = Splitter.on('\n').limit(3).splitToList(new String(in.readAllBytes(), UTF_8));
    }
    if (lines.size() < 3) {
      // A machine that lost power kept the name alone. A commit is the cautious guess.
      return CommitClaim.TO_COMMIT;
    }
    CommitClaim.Purpose purpose =
        Enums.getIfPresent(CommitClaim.Purpose.class, lines.get(1)).orNull();
    if (!lines.get(0).equals(FORMAT) || purpose == null) {
      throw new IOException(marker + " is not in the format '" + FORMAT + "'. Is it a newer one?");
    }
    return new CommitClaim(purpose, lines.get(2));
  }
}
