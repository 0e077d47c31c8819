package io.weft.nm.logs;

import com.google.common.io.Closer;
import com.google.protobuf.ByteString;
import io.weft.common.containers.RolledLog;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.text.PlainText;
import io.weft.nm.files.LogFiles;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.ArchivedLog;
import io.weft.proto.ErrorCode;
import io.weft.proto.LogFile;
import io.weft.proto.ReadLogRequest;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Finds logs on this node and in the cluster's folder, for a caller who may read those of their
 * owner. It looks on the node first, so that a log that moves meanwhile is found where it went.
 * Every method blocks.
 */
public record LogFinder(LocalLogs localLogs, LogAggregation aggregation) {
  /** Takes a list of any length, a part at a time. */
  interface Parts {
    void add(List<LogFile> logs) throws IOException;
  }

  private static final int CHUNK_BYTES = 64 << 10;

  /** The names of a container's logs that are on this node, as it gave them. */
  public List<String> localNames(ContainerId container) throws IOException {
    Optional<Path> folder = localLogs.find(container);
    return folder.isEmpty()
        ? List.of()
        : LogFiles.list(folder.get()).stream()
            .map(log -> RolledLog.plainName(log.getName()))
            .distinct()
            .toList();
  }

  /**
   * Each of a container's logs once, with the rolled ones first. It fails if any may be missing.
   */
  public List<LogFile> listOf(ContainerId container, String owner) throws IOException {
    requireNotAnothers(container.application(), owner);
    Map<String, LogFile> byName =
        new TreeMap<>(
            Comparator.comparingLong(RolledLog::order).thenComparing(Comparator.naturalOrder()));
    String problem =
        list(
            container.application(),
            owner,
            logs ->
                logs.stream()
                    .filter(log -> ContainerId.from(log.getContainer()).equals(container))
                    .forEach(log -> byName.put(log.getName(), log)));
    if (!problem.isEmpty()) {
      throw new WeftException(ErrorCode.UNAVAILABLE, problem);
    }
    // One that was rolled meanwhile has been listed under both names.
    for (RolledLog rolled :
        byName.keySet().stream().flatMap(name -> RolledLog.parse(name).stream()).toList()) {
      LogFile plain = byName.get(rolled.file());
      if (plain != null && plain.hasAfterRollMs() && plain.getAfterRollMs() < rolled.rolledAtMs()) {
        byName.remove(rolled.file());
      }
    }
    return List.copyOf(byName.values());
  }

  /** Writes exactly that many bytes of a log that was listed, or fails. */
  public void copy(LogFile log, String owner, long offset, long length, OutputStream out)
      throws IOException {
    ReadLogRequest.Builder request =
        ReadLogRequest.newBuilder().setContainer(log.getContainer()).setName(log.getName());
    if (log.hasAfterRollMs()) {
      request.setAfterRollMs(log.getAfterRollMs());
    }
    try (Closer closer = Closer.create()) {
      LogSource source = open(request.build(), owner, closer);
      for (long done = 0; done < length; ) {
        ByteString data = source.read(offset + done, (int) Math.min(CHUNK_BYTES, length - done));
        if (data.isEmpty()) {
          throw new EOFException("the log was shortened while it was read");
        }
        data.writeTo(out);
        done += data.size();
      }
    }
  }

  void requireNotAnothers(ApplicationId application, String owner) {
    if (localLogs.isAnothers(application, owner)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "The logs of " + application + " on this node are another user's.");
    }
  }

  /** Returns why rolled logs may be missing, or nothing. */
  String list(ApplicationId application, String owner, Parts listing) throws IOException {
    List<Path> folders = localLogs.containerFolders(application);
    for (Path folder : folders) {
      listing.add(localLogs.rolling().list(application, folder));
    }
    List<ArchivedLog> page = List.of();
    try {
      page = aggregation.nextPage(application, owner, page);
    } catch (IOException e) {
      // While the cluster's folder is away, logs stay on their nodes and must be readable there.
      if (folders.isEmpty()) {
        throw e;
      }
      return rolls(application) ? "Rolled logs are missing: " + FailureMessages.describe(e) : "";
    }
    while (!page.isEmpty()) {
      listing.add(page.stream().map(ArchivedLog::getFile).toList());
      page = aggregation.nextPage(application, owner, page);
    }
    return "";
  }

  /** The closer gets whatever must be released. A log that is to be followed need not exist yet. */
  LogSource open(ReadLogRequest request, String owner, Closer closer) throws IOException {
    ContainerId container = ContainerId.from(request.getContainer());
    Optional<LogSource.Local> local =
        localLogs.find(container).map(folder -> new LogSource.Local(folder, request.getName()));
    local.ifPresent(closer::register);
    // The application may have reached this node only since the call began.
    requireNotAnothers(container.application(), owner);
    // Opened first, so that a roll from here on cannot put another file in its place.
    boolean isHere = local.isPresent() && local.get().exists();
    Optional<RolledLog> rolled = rolledSinceListed(request, owner);
    if (rolled.isPresent()) {
      return open(
          request.toBuilder().setName(rolled.get().name()).clearAfterRollMs().build(),
          owner,
          closer);
    }
    boolean mayCome = request.getFollow() && local.isPresent();
    if (isHere || (mayCome && !rolls(container.application()))) {
      return local.get();
    }
    Optional<ArchivedLog> archived = aggregation.find(container, request.getName(), owner);
    if (archived.isPresent()) {
      return new LogSource.Archived(aggregation, archived.get(), owner);
    }
    if (mayCome) {
      return local.get();
    }
    throw new WeftException(
        ErrorCode.CONTAINER_NOT_FOUND,
        container + " has no log named '" + PlainText.oneLine(request.getName()) + "'.");
  }

  private boolean rolls(ApplicationId application) {
    return localLogs.rolling().latestRollMs(application).isPresent();
  }

  /** The first roll that took a file of that name after the caller listed it. */
  private Optional<RolledLog> rolledSinceListed(ReadLogRequest request, String owner)
      throws IOException {
    ApplicationId application = ContainerId.from(request.getContainer()).application();
    long listedMs = request.getAfterRollMs();
    if (!request.hasAfterRollMs()
        || localLogs.rolling().latestRollMs(application).equals(Optional.of(listedMs))) {
      return Optional.empty();
    }
    List<RolledLog> later = new ArrayList<>();
    list(
        application,
        owner,
        logs ->
            logs.stream()
                .filter(log -> log.getContainer().equals(request.getContainer()))
                .flatMap(log -> RolledLog.parse(log.getName()).stream())
                .filter(log -> log.file().equals(request.getName()) && log.rolledAtMs() > listedMs)
                .forEach(later::add));
    return later.stream().min(Comparator.comparingLong(RolledLog::rolledAtMs));
  }
}
