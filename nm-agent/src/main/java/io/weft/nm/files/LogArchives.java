package io.weft.nm.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One user's logs on the cluster's file system, in a file for each application and node. A file has
 * a line with its format, the length of a {@link LogListing}, that listing, and then each log.
 */
record LogArchives(Settings settings, StorageClients stores, String user) {
  private static final String KIND = "weft-logs ";
  private static final String FORMAT = KIND + "1\n";
  private static final String SUFFIX = ".logs";
  private static final int PAGE_BYTES = 4 << 20;
  private static final long BYTES_BETWEEN_CHECKS = 16 << 20;

  /** Writes nothing unless all of it fits. Returns the room that the user has left. */
  long write(FileTask.ArchiveLogs task, String reader) throws IOException {
    Map<LogFile, Path> folders = new LinkedHashMap<>();
    for (String name : task.getContainerFoldersList()) {
      Path folder = Path.of(name);

      for (LogFile file : LogFiles.list(folder)) {
        folders.put(file.toBuilder().setOrigin(task.getNode()).build(), folder);
      }
    }
    NodeId node = NodeId.from(task.getNode());
    URI folder = folder(task.getClusterDir(), ApplicationId.from(task.getApplication()));
    StorageClient store = stores.of(folder, user);
    // The cluster's own folder must be there. On a mount that is away, nothing is made in its
    // place.
    ClusterDirectory cluster = ClusterDirectory.of(task.getClusterDir());
    store.describe(cluster.users().toUri());
    store.claimFolder(cluster.home(user).toUri());
    byte[] listing = LogListing.newBuilder().addAllFiles(folders.keySet()).build().toByteArray();
    long bytes = listing.length + folders.keySet().stream().mapToLong(LogFile::getSizeBytes).sum();
    LogQuota quota = new LogQuota(settings, store, cluster, user);
    quota.requireFree(bytes);
    long roomBytes =
        bytes <= task.getKnownRoomBytes()
            ? task.getKnownRoomBytes() - bytes
            : quota.makeRoom(ApplicationId.from(task.getApplication()).toString(), bytes);
    store.claimFolder(folder);
    new FolderSharing(store, cluster, user, reader).shareLogs(folder);
    // The time keeps this apart from what the node archived for the application before a restart.
    String name =
        node.host().replace(':', '-') + "_" + node.port() + "_" + System.currentTimeMillis();
    store.write(child(folder, name + SUFFIX), output -> pack(listing, folders, quota, output));
    return roomBytes;
  }

  /** One page. Only the page after the last is empty. */
  List<ArchivedLog> list(FileTask.ListArchivedLogs task) throws IOException {
    URI folder = folder(task.getClusterDir(), ApplicationId.from(task.getApplication()));
    List<String> archives =
        stores.of(folder, user).list(folder).stream()
            .filter(archive -> archive.name().endsWith(SUFFIX) && !archive.name().startsWith("."))
            .map(archive -> archive.uri().toString())
            .filter(archive -> archive.compareTo(task.getAfter().getUri()) >= 0)
            .sorted()
            .toList();
    List<ArchivedLog> page = new ArrayList<>();
    int roomBytes = PAGE_BYTES;
    for (String archive : archives) {
      if (roomBytes > 0) {
        int first = archive.equals(task.getAfter().getUri()) ? task.getAfter().getIndex() + 1 : 0;
        roomBytes = addContents(URI.create(archive), first, roomBytes, page);
      }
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
      if (application.name().startsWith("application_")
          && store.isFolderOlderThan(application, task.getBeforeMs())) {
        store.deleteTree(application.uri());
      }
    }
    new LogQuota(settings, store, ClusterDirectory.of(task.getClusterDir()), user).enforce();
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
