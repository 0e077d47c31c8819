package io.weft.nm.logs;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.nm.files.UserFiles;
import io.weft.nm.state.CurrentRegistration;
import io.weft.proto.ArchivedLog;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.FileTask;
import io.weft.proto.LocalApplicationRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Logs in the cluster's folder, which the node writes and reads as their owner. */
public final class LogAggregation {

  /** What a node may add to a user's logs before it counts them again, as other nodes add too. */
  private static final long MAX_KNOWN_ROOM_BYTES = 64 << 20;

  private static final long REMEMBERED_LISTING_BYTES = 16 << 20;

  private record LogId(String user, ContainerIdProto container, String name) {
    static LogId of(String user, ArchivedLog log) {
      return new LogId(user, log.getFile().getContainer(), log.getFile().getName());
    }
  }

  /** Whoever reads many logs would otherwise have them all listed again for each. */
  private final Cache<LogId, ArchivedLog> recentlyListed =
      CacheBuilder.newBuilder()
          .expireAfterWrite(Duration.ofSeconds(30))
          .maximumWeight(REMEMBERED_LISTING_BYTES)
          .weigher((LogId id, ArchivedLog log) -> log.getSerializedSize())
          .build();

  private final Map<String, Long> knownRoomBytes = new ConcurrentHashMap<>();
  private final boolean enabled;
  private final int maxRolledArchives;
  private final CurrentRegistration registration;
  private final UserFiles files;

  public LogAggregation(Settings settings, CurrentRegistration registration, UserFiles files) {
    this.enabled = settings.get(LogKeys.AGGREGATE);
    this.maxRolledArchives = settings.get(LogKeys.MAX_ROLLED_ARCHIVES);
    this.registration = registration;
    this.files = files;
  }

  boolean isEnabled() {
    return enabled;
  }

  void write(LocalApplicationRecord record, List<Path> containerFolders) throws IOException {
    write(record, containerFolders, FileTask.ArchiveLogs.newBuilder());
  }

  /** For an application that runs. What is written leaves the node. */
  void writeRolled(LocalApplicationRecord record, List<Path> ended, List<Path> running)
      throws IOException {
    write(
        record,
        ended,
        FileTask.ArchiveLogs.newBuilder()
            .setRolling(true)
            .addAllRunningFolders(running.stream().map(Path::toString).toList()));
  }

  private void write(
      LocalApplicationRecord record, List<Path> ended, FileTask.ArchiveLogs.Builder archive)
      throws IOException {
    String user = record.getUser();
    archive
        .setClusterDir(registration.clusterDir())
        .setApplication(record.getId())
        .setNode(registration.node().toProto())
        .addAllContainerFolders(ended.stream().map(Path::toString).toList())
        .addAllLeftOut(new LogChoice(record).leftOut(ended))
        .setMaxArchives(LogChoice.asksToRoll(record) ? maxRolledArchives : 0);
    archive.setKnownRoomBytes(knownRoomBytes.getOrDefault(user, 0L));
    long roomBytes =
        files.performFor(user, FileTask.newBuilder().setArchiveLogs(archive)).getSizeBytes();
    knownRoomBytes.put(user, Math.min(roomBytes, MAX_KNOWN_ROOM_BYTES));
  }

  /**
   * The page that follows the given one. An empty page comes before the first and after the last.
   */
  List<ArchivedLog> nextPage(ApplicationId application, String user, List<ArchivedLog> page)
      throws IOException {
    FileTask.ListArchivedLogs.Builder list =
        FileTask.ListArchivedLogs.newBuilder()
            .setClusterDir(registration.clusterDir())
            .setApplication(application.toProto())
            .setAfter(Iterables.getLast(page, ArchivedLog.getDefaultInstance()));
    return files.readFor(user, FileTask.newBuilder().setListArchivedLogs(list)).getLogsList();
  }

  Optional<ArchivedLog> find(ContainerId container, String name, String user) throws IOException {
    LogId wanted = new LogId(user, container.toProto(), name);
    Optional<ArchivedLog> found = Optional.ofNullable(recentlyListed.getIfPresent(wanted));
    List<ArchivedLog> page = List.of();
    while (found.isEmpty()) {
      page = nextPage(container.application(), user, page);
      if (page.isEmpty()) {
        break;
      }
      page.forEach(log -> recentlyListed.put(LogId.of(user, log), log));
      found = page.stream().filter(log -> LogId.of(user, log).equals(wanted)).findFirst();
    }
    return found;
  }

  ByteString read(ArchivedLog log, String user, long offset, int length) throws IOException {
    FileTask.ReadArchive.Builder read =
        FileTask.ReadArchive.newBuilder()
            .setUri(log.getUri())
            .setPosition(log.getPosition() + offset)
            .setLength(length);
    return files.readFor(user, FileTask.newBuilder().setReadArchive(read)).getData();
  }
}
