package io.weft.nm.launch;

import com.google.common.io.BaseEncoding;
import com.google.common.io.MoreFiles;
import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.proto.LaunchDescription;
import io.weft.proto.SampledUsageRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One launch's folder in the node's state. The container's parent, parent.sh, writes most of it.
 */
record LaunchRecord(Path folder) {
  private static final Logger LOG = LoggerFactory.getLogger(LaunchRecord.class);
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int RANDOM_BYTES = 10;
  private static final String DESCRIPTION = "description";
  private static final String SAMPLED = "sampled";

  /** A link to the container's TMPDIR, so that a restarted node finds that. */
  private static final String TMP = "tmp";

  void create(LaunchDescription description) throws IOException {
    Files.write(Files.createDirectory(folder).resolve(DESCRIPTION), description.toByteArray());
  }

  /** Absent if the node died as it wrote this, and so before it started anything. */
  Optional<LaunchDescription> description() throws IOException {
    try {
      return Optional.of(
              LaunchDescription.parseFrom(Files.readAllBytes(folder.resolve(DESCRIPTION))))
          .filter(LaunchDescription::hasAccount);
    } catch (NoSuchFileException | InvalidProtocolBufferException cutShort) {
      return Optional.empty();
    }
  }

  /** Once the parent has ended, this cannot change. */
  boolean hasBegun() {
    return !KernelFiles.read(folder.resolve("begun")).isEmpty();
  }

  Optional<ProcessStatus> parent() {
    return process("parent");
  }

  /** The container's first process. */
  Optional<ProcessStatus> leader() {
    return process("leader");
  }

  /** What went wrong before the command could run, or nothing. */
  String errors() {
    return KernelFiles.read(folder.resolve("errors")).strip();
  }

  /** Absent if the parent was killed. */
  Optional<Integer> exitCode() {
    return KernelFiles.number(folder.resolve("exit")).map(Long::intValue);
  }

  /** When the exit code was written. */
  Optional<Long> endedAtMs() {
    return Optional.of(folder.resolve("exit").toFile().lastModified()).filter(atMs -> atMs > 0);
  }

  /** Of the parent and all that it had waited for, once the command has ended. */
  long waitedForCpuMs() {
    return process("ended").map(parent -> parent.cpuTicks() * ProcessStatus.MS_PER_TICK).orElse(0L);
  }

  /** In place, since some file systems flush a file that was truncated. */
  void writeSampled(SampledUsageRecord usage) {
    try {
      Files.write(
          folder.resolve(SAMPLED),
          usage.toByteArray(),
          StandardOpenOption.CREATE,
          StandardOpenOption.WRITE);
    } catch (IOException e) {
      LOG.debug("A successor would go on from an earlier sample", e);
    }
  }

  Optional<SampledUsageRecord> sampled() {
    try {
      return Optional.of(SampledUsageRecord.parseFrom(Files.readAllBytes(folder.resolve(SAMPLED))));
    } catch (IOException neverWrittenOrCutShort) {
      return Optional.empty();
    }
  }

  void bindToLease(Path leaseFile) throws IOException {
    Files.createSymbolicLink(folder.resolve("lease"), leaseFile.toAbsolutePath());
  }

  /** Whether the parent has killed the container because the node's lease ran out. */
  boolean hasOutlivedLease() {
    return Files.exists(folder.resolve("lapsed"));
  }

  /**
   * Makes the container's {@code TMPDIR}: a short link to {@code tmp} in its working folder. The
   * path of a Unix socket may have 107 bytes, which the working folder's path alone can use up.
   *
   * <p>Anyone may write in the links' folder, so the name is one that nobody can have taken first.
   * If it is full or read-only this returns the target, which serves every program but those with
   * sockets.
   */
  Path createTmpLink(Path links, Path target) throws IOException {
    byte[] name = new byte[RANDOM_BYTES];
    RANDOM.nextBytes(name);
    Path link = links.resolve("weft-" + BaseEncoding.base32().lowerCase().encode(name));
    Files.createSymbolicLink(folder.resolve(TMP), link);
    try {
      return Files.createSymbolicLink(link, target);
    } catch (IOException e) {
      LOG.warn(
          "A container's TMPDIR may be too long for sockets ({}). Set {} to a folder that the node"
              + " can write.",
          FailureMessages.describe(e),
          LaunchKeys.TMP_LINKS_FOLDER.name());
      return target;
    }
  }

  /** Systems remove from /tmp what has not changed for some days. */
  void touchTmpLink() throws IOException {
    Optional<Path> link = tmpLink();
    if (link.isPresent()) {
      Files.getFileAttributeView(
              link.get(), BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
          .setTimes(FileTime.from(Instant.now()), null, null);
    }
  }

  void removeTmpLink() throws IOException {
    Optional<Path> link = tmpLink();
    if (link.isPresent()) {
      Files.deleteIfExists(link.get());
    }
    Files.deleteIfExists(folder.resolve(TMP));
  }

  void delete() throws IOException {
    BlockingThreads.attempt("remove a container's TMPDIR", this::removeTmpLink);
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder);
    }
  }

  private Optional<ProcessStatus> process(String name) {
    return ProcessStatus.parse(KernelFiles.read(folder.resolve(name)));
  }

  private Optional<Path> tmpLink() throws IOException {
    Path note = folder.resolve(TMP);
    return Files.isSymbolicLink(note)
        ? Optional.of(Files.readSymbolicLink(note)).filter(Files::isSymbolicLink)
        : Optional.empty();
  }
}
