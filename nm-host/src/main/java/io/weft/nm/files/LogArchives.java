package io.weft.nm.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.proto.ArchivedLog;
import io.weft.proto.FileTask;
import io.weft.proto.LogFile;
import io.weft.proto.LogListing;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One user's logs on the cluster's file system, in a file for each application, node and roll. A
 * file has a line with its format, the length of a {@link LogListing}, that listing, and then each
 * log.
 */
record LogArchives(Settings settings, StorageClients stores, String user) {
  private static final String KIND = "weft-logs ";
  private static final String FORMAT = KIND + "1\n";
  private static final String SUFFIX = ".logs";
  private static final String ROLLED_SUFFIX = ".rolled" + SUFFIX;
  private static final int PAGE_BYTES = 4 << 20;
  private static final long BYTES_BETWEEN_CHECKS = 16 << 20;

  /** An application that rolls has many archives, which its followers list again and again. */
  private static final Cache<StorageClient.Entry, List<ArchivedLog>> CONTENTS =
      CacheBuilder.newBuilder()
          .expireAfterAccess(Duration.ofMinutes(10))
          .maximumWeight(PAGE_BYTES)
          .weigher((StorageClient.Entry archive, List<ArchivedLog> logs) -> 1 + bytes(logs))
          .build();

  /** Writes nothing unless all of it fits. Returns the room that the user has left. */
  long write(FileTask.ArchiveLogs task, String reader) throws IOException {
    Map<LogFile, Path> folders = choose(task);
    if (folders.isEmpty()) {
      return task.getKnownRoomBytes();
    }
    NodeId node = NodeId.from(task.getNode());
    URI folder = folder(task.getClusterDir(), ApplicationId.from(task.getApplication()));
    StorageClient store = stores.of(folder, user);
    // The cluster's own folder must be there. On a mount that is away, nothing is made in its
    // place.
    ClusterDirectory cluster = ClusterDirectory.of(task.getClusterDir());
    store.describe(cluster.users().toUri());
    store.claimFolder(cluster.home(user).toUri());
    LogListing.Builder contents = LogListing.newBuilder();
    folders.keySet().forEach(log -> contents.addFiles(log.toBuilder().setOrigin(task.getNode())));
    byte[] listing = contents.build().toByteArray();
    long bytes = listing.length + folders.keySet().stream().mapToLong(LogFile::getSizeBytes).sum();
    LogQuota quota = new LogQuota(settings, store, cluster, user);
    quota.requireFree(bytes);
    long roomBytes =
        bytes <= task.getKnownRoomBytes()
            ? task.getKnownRoomBytes() - bytes
            : quota.makeRoom(ApplicationId.from(task.getApplication()).toString(), bytes);
    store.claimFolder(folder);
    new FolderSharing(store, cluster, user, reader).shareLogs(folder);
    String prefix = node.host().replace(':', '-') + "_" + node.port() + "_";
    // The time keeps this apart from what the node has archived for the application before.
    String name =
        prefix + System.currentTimeMillis() + (task.getRolling() ? ROLLED_SUFFIX : SUFFIX);
    store.write(child(folder, name), output -> pack(listing, folders, quota, output));
    if (task.getRolling()) {
      for (Map.Entry<LogFile, Path> log : folders.entrySet()) {
        RolledLogFiles.delete(log.getKey(), log.getValue());
      }
    }
    if (task.getMaxArchives() > 0) {
      keepLatest(task.getMaxArchives(), prefix, store, folder);
    }
    return roomBytes;
  }

  /** One page. Only the page after the last is empty. */
  List<ArchivedLog> list(FileTask.ListArchivedLogs task) throws IOException {
    URI folder = folder(task.getClusterDir(), ApplicationId.from(task.getApplication()));
    List<StorageClient.Entry> archives =
        stores.of(folder, user).list(folder).stream()
            .filter(archive -> archive.name().endsWith(SUFFIX) && !archive.name().startsWith("."))
            .filter(archive -> archive.uri().toString().compareTo(task.getAfter().getUri()) >= 0)
            .sorted(Comparator.comparing(archive -> archive.uri().toString()))
            .toList();
    List<ArchivedLog> page = new ArrayList<>();
    int roomBytes = PAGE_BYTES;
    for (StorageClient.Entry archive : archives) {
      if (roomBytes <= 0) {
        break;
      }
      roomBytes =
          archive.uri().toString().equals(task.getAfter().getUri())
              ? addContents(archive.uri(), task.getAfter().getIndex() + 1, roomBytes, page)
              : addFromTheStart(archive, roomBytes, page);
    }
    return page;
  }

  ByteString read(FileTask.ReadArchive task) throws IOException {
    URI archive = URI.create(task.getUri());
    try (InputStream input = stores.of(archive, user).open(archive, task.getPosition())) {
      return ByteString.copyFrom(input.readNBytes(task.getLength()));
    }
  }

  void expire(FileTask.ExpireArchivedLogs task) throws IOException {
    URI logs = ClusterDirectory.of(task.getClusterDir()).logs(user).toUri();
    StorageClient store = stores.of(logs, user);
    for (StorageClient.Entry application : store.list(logs)) {
      if (application.isFolder() && application.name().startsWith("application_")) {
        expire(application, task.getBeforeMs(), store);
      }
    }
    new LogQuota(settings, store, ClusterDirectory.of(task.getClusterDir()), user).enforce();
  }

  private static void expire(StorageClient.Entry application, long beforeMs, StorageClient store)
      throws IOException {
    if (store.isFolderOlderThan(application, beforeMs)) {
      store.deleteTree(application.uri());
      return;
    }
    // The folder of an application that keeps rolling never gets old.
    for (StorageClient.Entry archive : store.list(application.uri())) {
      if (archive.name().endsWith(ROLLED_SUFFIX) && archive.modifiedAtMs() < beforeMs) {
        store.deleteTree(archive.uri());
      }
    }
  }

  private static void keepLatest(int count, String prefix, StorageClient store, URI folder)
      throws IOException {
    List<StorageClient.Entry> latestFirst =
        store.list(folder).stream()
            .filter(archive -> archive.name().startsWith(prefix))
            .sorted(Comparator.comparing(StorageClient.Entry::name).reversed())
            .toList();
    for (StorageClient.Entry archive : Iterables.skip(latestFirst, count)) {
      store.deleteTree(archive.uri());
    }
  }

  /** Each log to write, with its container's folder. */
  private static Map<LogFile, Path> choose(FileTask.ArchiveLogs task) throws IOException {
    Map<LogFile, Path> folders = new LinkedHashMap<>();
    Set<String> leftOut = Set.copyOf(task.getLeftOutList());
    for (String name : task.getContainerFoldersList()) {
      Path folder = Path.of(name);
      for (LogFile file : LogFiles.list(folder)) {
        if (!leftOut.contains(file.getName())) {
          folders.put(file, folder);
        }
      }
    }
    RolledLogFiles.addClosed(task.getRunningFoldersList(), folders);
    return folders;
  }

  private static void pack(
      byte[] listing, Map<LogFile, Path> folders, LogQuota quota, OutputStream output)
      throws IOException {
    DataOutputStream archive = new DataOutputStream(new BufferedOutputStream(output));
    archive.writeBytes(FORMAT);
    archive.writeInt(listing.length);
    archive.write(listing);
    long uncheckedBytes = 0;
    for (Map.Entry<LogFile, Path> log : folders.entrySet()) {
      LogFile file = log.getKey();
      try (InputStream content =
          Channels.newInputStream(
              OwnedFiles.openToRead(log.getValue(), LogFiles.pathOf(file.getName())))) {
        for (long left = file.getSizeBytes(); left > 0; left -= BYTES_BETWEEN_CHECKS) {
          long piece = Math.min(left, BYTES_BETWEEN_CHECKS);
          uncheckedBytes += piece;
          if (uncheckedBytes >= BYTES_BETWEEN_CHECKS) {
            // Other nodes have counted on the same free space.
            quota.requireFree(piece);
            uncheckedBytes = 0;
          }
          if (ByteStreams.limit(content, piece).transferTo(archive) != piece) {
            throw new IOException(file.getName() + " shrank while it was read");
          }
        }
      }
    }
    archive.flush();
  }

  private int addFromTheStart(StorageClient.Entry archive, int roomBytes, List<ArchivedLog> page)
      throws IOException {
    List<ArchivedLog> known = CONTENTS.getIfPresent(archive);
    if (known != null) {
      page.addAll(known);
      return roomBytes - bytes(known);
    }
    int start = page.size();
    int room = addContents(archive.uri(), 0, roomBytes, page);
    if (room > 0 && archive.name().endsWith(ROLLED_SUFFIX)) {
      CONTENTS.put(archive, List.copyOf(page.subList(start, page.size())));
    }
    return room;
  }

  private static int bytes(List<ArchivedLog> logs) {
    return logs.stream().mapToInt(ArchivedLog::getSerializedSize).sum();
  }

  /** Adds the archive's logs from the first on, until the page is full. Returns its room then. */
  private int addContents(URI archive, int first, int roomBytes, List<ArchivedLog> page)
      throws IOException {
    try (DataInputStream input = new DataInputStream(stores.of(archive, user).open(archive, 0))) {
      int length = readListingLength(input, archive);
      long position = (long) FORMAT.length() + Integer.BYTES + length;
      // A listing has one repeated field, and so can be read a file at a time.
      CodedInputStream listing = CodedInputStream.newInstance(ByteStreams.limit(input, length));
      int room = roomBytes;
      for (int index = 0; room > 0 && listing.readTag() != 0; index++) {
        LogFile file = LogFile.parseFrom(listing.readBytes());
        if (index >= first) {
          ArchivedLog log =
              ArchivedLog.newBuilder()
                  .setFile(file)
                  .setUri(archive.toString())
                  .setPosition(position)
                  .setIndex(index)
                  .build();
          page.add(log);
          room -= log.getSerializedSize();
        }
        position += file.getSizeBytes();
      }
      return room;
    } catch (NoSuchFileException justExpired) {
      return roomBytes;
    }
  }

  private static int readListingLength(DataInputStream input, URI archive) throws IOException {
    String format = new String(input.readNBytes(FORMAT.length()), US_ASCII);
    if (!format.equals(FORMAT)) {
      throw new IOException(
          archive
              + (format.startsWith(KIND) && format.length() == FORMAT.length()
                  ? " is from a newer weft. Upgrade this node"
                  : " is damaged"));
    }
    int length = input.readInt();
    if (length < 0) {
      throw new IOException(archive + " is damaged");
    }
    return length;
  }

  private URI folder(String clusterDir, ApplicationId application) {
    return child(ClusterDirectory.of(clusterDir).logs(user).toUri(), application.toString());
  }

  private static URI child(URI folder, String name) {
    return URI.create(folder + "/" + name);
  }
}
