package io.weft.nm.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.security.PrivateFiles;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.nm.system.Processes;
import io.weft.proto.NodeRecord;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one node keeps across restarts. Each node of a home takes the first unlocked folder. */
public final class StateFolder implements AutoCloseable {
  private static final int FORMAT = 1;
  private static final String HOLDER = "holder";
  private static final String HANDING_OVER = "handing-over";

  /** Twice what the steps of a hand-over may take. */
  private static final Duration HAND_OVER_PATIENCE = Duration.ofSeconds(30);

  /** Closing any channel to a file drops the process's lock on it, so a held one is not opened. */
  private static final Set<Path> HELD_BY_THIS_PROCESS = new HashSet<>();

  /** A process that has claimed a folder. */
  public record Holder(String boot, ProcessStatus process) {
    static Optional<Holder> parse(String note) {
      int end = note.indexOf('\n');
      return ProcessStatus.parse(note.substring(end + 1))
          .map(process -> new Holder(note.substring(0, Math.max(0, end)), process));
    }

    public boolean isAlive() {
      return boot.equals(KernelFiles.BOOT_ID) && process.isAlive();
    }
  }

  private final Set<Path> subfolders = new ConcurrentSkipListSet<>();
  private final Path root;
  private final int number;
  private final FileChannel lock;

  private StateFolder(Path root, int number, FileChannel lock) {
    this.root = root;
    this.number = number;
    this.lock = lock;
  }

  /** Waits for a node that is handing over, or it would take the next folder and adopt nothing. */
  public static StateFolder claim(WeftHome home) throws IOException {
    long giveUpAtMs = Clock.SYSTEM.monotonicMs() + HAND_OVER_PATIENCE.toMillis();
    Processes.await(
        () ->
            stateFolders(home).noneMatch(StateFolder::isBeingHandedOver)
                || Clock.SYSTEM.monotonicMs() > giveUpAtMs);
    synchronized (HELD_BY_THIS_PROCESS) {
      for (int number = 1; ; number++) {
        Path root = Folders.createTraversable(rootOf(home, number)).toRealPath();
        if (HELD_BY_THIS_PROCESS.contains(root)) {
          continue;
        }
        Path lockFile = PrivateFiles.createFolders(root.resolve("state")).resolve("lock");
        FileChannel lock =
            FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() != null) {
          requireReadable(root, lock);
          HELD_BY_THIS_PROCESS.add(root);
          BlockingThreads.attempt("note which process holds " + root, () -> noteHolder(lockFile));
          return new StateFolder(root, number, lock);
        }
        lock.close();
      }
    }
  }

  /**
   * For each folder of the home, in order, its latest holder. There is none once its node has been
   * stopped for good.
   */
  public static List<Optional<Holder>> holders(WeftHome home) {
    return stateFolders(home).map(StateFolder::holderOf).toList();
  }

  private static Stream<Path> stateFolders(WeftHome home) {
    return IntStream.iterate(1, number -> Files.isDirectory(rootOf(home, number)), n -> n + 1)
        .mapToObj(number -> rootOf(home, number).resolve("state"));
  }

  private static Optional<Holder> holderOf(Path state) {
    return Holder.parse(KernelFiles.read(state.resolve(HOLDER)));
  }

  private static boolean isBeingHandedOver(Path state) {
    return Files.exists(state.resolve(HANDING_OVER))
        && holderOf(state).filter(Holder::isAlive).isPresent();
  }

  /** Before anything in it is changed. A folder that is refused is unlocked again. */
  private static void requireReadable(Path root, FileChannel lock) throws IOException {
    try {
      read(root);
    } catch (IOException | WeftException refusal) {
      lock.close();
      throw refusal;
    }
  }

  private static void noteHolder(Path lockFile) throws IOException {
    Files.deleteIfExists(lockFile.resolveSibling(HANDING_OVER));
    Files.writeString(
        lockFile.resolveSibling(HOLDER),
        KernelFiles.BOOT_ID + "\n" + KernelFiles.read(Path.of("/proc/self/stat")));
  }

  private static Path rootOf(WeftHome home, int number) {
    return home.state("nodemanager-" + number);
  }

  /** Others may pass through this folder, to the default local folder in it. */
  public Path root() {
    return root;
  }

  public boolean isFirst() {
    return number == 1;
  }

  /** Names what is this node's in places that all nodes on the machine share. */
  public String uniqueName() {
    return "weft-" + Hashing.farmHashFingerprint64().hashString(root.toString(), UTF_8);
  }

  /** A file that only the node's account can reach. */
  public Path file(String name) {
    return root.resolve("state").resolve(name);
  }

  public Path folder(String name) throws IOException {
    Path folder = Files.createDirectories(file(name));
    subfolders.add(folder);
    return folder;
  }

  /** Fails while the state cannot be written, or a part of it has been removed. */
  public void probe() throws IOException {
    for (Path folder : subfolders) {
      if (!Files.isDirectory(folder)) {
        throw new IOException(folder + " is gone, and is made again when the node restarts");
      }
    }
    Folders.probe(root.resolve("state"));
  }

  public <T extends MessageLite> RecordFolder<T> records(String name, Parser<T> parser)
      throws IOException {
    return new RecordFolder<>(folder(name), parser);
  }

  /** Empty for a new node. */
  public NodeRecord read() throws IOException {
    return read(root);
  }

  private static NodeRecord read(Path root) throws IOException {
    Path file = root.resolve("state").resolve("node");
    NodeRecord record;
    try {
      record = NodeRecord.parseFrom(Files.readAllBytes(file));
    } catch (NoSuchFileException first) {
      return NodeRecord.getDefaultInstance();
    } catch (InvalidProtocolBufferException e) {
      throw WeftException.invalidConfiguration(
          file + " is damaged. Delete it, and the node starts under a new id.");
    }
    if (record.getFormat() > FORMAT) {
      throw WeftException.invalidConfiguration(
          "%s has format %d, from a newer weft; this one reads format %d. Run the newer weft."
              .formatted(root, record.getFormat(), FORMAT));
    }
    return record;
  }

  public void write(NodeRecord.Builder record) throws IOException {
    replace(file("node"), record.setFormat(FORMAT).build());
  }

  /** Has a node that starts from now on wait until this folder is free. */
  public void beginHandOver() throws IOException {
    Files.write(file(HANDING_OVER), new byte[0]);
  }

  /** Notes that nothing is left for a successor. */
  public void vacate() throws IOException {
    Files.deleteIfExists(file(HOLDER));
  }

  static void replace(Path file, MessageLite content) throws IOException {
    Path draft = file.resolveSibling("." + file.getFileName());
    Files.move(Files.write(draft, content.toByteArray()), file, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    synchronized (HELD_BY_THIS_PROCESS) {
      HELD_BY_THIS_PROCESS.remove(root);
      lock.close();
      Files.deleteIfExists(file(HANDING_OVER));
    }
  }
}
