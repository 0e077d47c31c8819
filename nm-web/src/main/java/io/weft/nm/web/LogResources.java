package io.weft.nm.web;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.weft.common.authority.ConcurrencyLimiter;
import io.weft.common.containers.RolledLog;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.reports.YarnLogFrame;
import io.weft.common.text.PlainText;
import io.weft.common.web.DisplayFormats;
import io.weft.common.web.RestFormat.Rooted;
import io.weft.nm.frontend.NodeFrontEndContext;
import io.weft.proto.ErrorCode;
import io.weft.proto.LocalApplicationRecord;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The routes that list and send a container's logs, from this node or the cluster's folder. */
final class LogResources {
  record ContainerLogsInfo(
      List<ContainerLogInfo> containerLogInfo,
      String logAggregationType,
      String containerId,
      String nodeId) {}

  record ContainerLogInfo(String fileName, String fileSize, String lastModifiedTime) {
    ContainerLogInfo(LogFile log) {
      this(
          RolledLog.plainName(log.getName()),
          Long.toString(log.getSizeBytes()),
          DisplayFormats.yarnTime(log.getModifiedAtMs()));
    }
  }

  /** The part of a log that is to be sent, with the lines around it. */
  private record Excerpt(LogFile log, ByteString head, long offset, long length, ByteString foot) {}

  /** Each holds a thread for as long as its reader takes, and the health checks need theirs. */
  private final ConcurrencyLimiter readers = new ConcurrencyLimiter("requests for logs", 16, 64);

  private final NodeFrontEndContext node;
  private final NodeAccess access;

  LogResources(NodeFrontEndContext node, NodeAccess access) {
    this.node = node;
    this.access = access;
  }

  Object list(NodeRequest request) throws IOException {
    ContainerId container = request.container();
    String owner = requireOwner(request);
    try (ConcurrencyLimiter.Permit permit = readers.take(NodeAccess.caller(request))) {
      List<ContainerLogsInfo> byPlace =
          logsOf(container, owner).stream()
              .collect(
                  Collectors.groupingBy(
                      LogFile::hasOrigin, LinkedHashMap::new, Collectors.toList()))
              .values()
              .stream()
              .map(logs -> describe(container, logs))
              .toList();
      // In JSON, YARN makes a list only if there are logs in both places.
      Object infos = byPlace.size() == 1 ? byPlace.get(0) : byPlace;
      return new Rooted("containerLogsInfoes", Map.of("containerLogsInfo", infos));
    }
  }

  /** A name that has been rolled means each log that had it, oldest first. */
  HttpReply read(NodeRequest request) throws IOException {
    String owner = requireOwner(request);
    String name = request.part("file");
    long size = size(request.parameter("size"));
    String type = contentType(request.parameter("format"));
    ConcurrencyLimiter.Permit permit = readers.take(NodeAccess.caller(request));
    try {
      List<Excerpt> excerpts =
          logsOf(request.container(), owner).stream()
              .filter(
                  log ->
                      log.getName().equals(name) || RolledLog.plainName(log.getName()).equals(name))
              .map(log -> excerpt(log, size))
              .toList();
      if (excerpts.isEmpty()) {
        throw new WeftException(
            ErrorCode.CONTAINER_NOT_FOUND,
            request.container() + " has no log named '" + PlainText.oneLine(name) + "'.");
      }
      return new HttpReply(
          200,
          Map.of("Content-Type", type),
          excerpts.stream()
              .mapToLong(each -> each.head().size() + each.length() + each.foot().size())
              .sum(),
          out -> {
            for (Excerpt each : excerpts) {
              each.head().writeTo(out);
              node.contents().logs().copy(each.log(), owner, each.offset(), each.length(), out);
              each.foot().writeTo(out);
            }
          },
          permit::close);
    } catch (IOException | RuntimeException e) {
      permit.close();
      throw e;
    }
  }

  private String requireOwner(NodeRequest request) {
    ContainerId container = request.container();
    String formerOwner =
        node.contents().applications().get().stream()
            .filter(record -> ApplicationId.from(record.getId()).equals(container.application()))
            .map(LocalApplicationRecord::getUser)
            .findFirst()
            .orElse(request.parameter("appOwner"));
    return access
        .ownerOfLogs(request, container.application(), formerOwner)
        .orElseThrow(() -> noLogs(container));
  }

  private List<LogFile> logsOf(ContainerId container, String owner) throws IOException {
    List<LogFile> logs = node.contents().logs().listOf(container, owner);
    if (logs.isEmpty()) {
      throw noLogs(container);
    }
    return logs;
  }

  private ContainerLogsInfo describe(ContainerId container, List<LogFile> logs) {
    return new ContainerLogsInfo(
        logs.stream().map(ContainerLogInfo::new).toList(),
        YarnLogFrame.aggregationType(logs.get(0).hasOrigin()),
        container.toString(),
        origin(logs.get(0)).toString());
  }

  private Excerpt excerpt(LogFile log, long size) {
    YarnLogFrame frame =
        new YarnLogFrame(ContainerId.from(log.getContainer()), origin(log), log.getName());
    long whole = log.getSizeBytes();
    long offset = size < 0 ? Math.max(0, whole + size) : 0;
    return new Excerpt(
        log,
        ByteString.copyFrom(frame.head(log.hasOrigin(), log.getModifiedAtMs(), whole)),
        offset,
        size < 0 ? whole - offset : Math.min(size, whole),
        ByteString.copyFrom(frame.foot()));
  }

  private NodeId origin(LogFile log) {
    return log.hasOrigin() ? NodeId.from(log.getOrigin()) : NodeResources.idOf(node);
  }

  private static long size(String text) {
    Long size = text.isEmpty() ? Long.valueOf(Long.MAX_VALUE) : Longs.tryParse(text);
    if (size == null) {
      throw WeftException.invalidRequest(
          "size must be a number of bytes, negative to count from the end, not '" + text + "'.");
    }
    return size;
  }

  private static String contentType(String format) {
    return switch (format) {
      case "", "text" -> HttpReply.TEXT;
      case "octet-stream" -> "application/octet-stream";
      default ->
          throw WeftException.invalidRequest(
              "format must be text or octet-stream, not '" + format + "'.");
    };
  }

  private static WeftException noLogs(ContainerId container) {
    return new WeftException(
        ErrorCode.CONTAINER_NOT_FOUND,
        container + " has no logs on this node, and none that are aggregated.");
  }
}
