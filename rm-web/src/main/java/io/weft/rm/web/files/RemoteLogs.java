package io.weft.rm.web.files;

import com.google.common.cache.Cache;
import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import io.weft.common.containers.ContainerIndex;
import io.weft.common.containers.RolledLog;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.LogChunk;
import io.weft.proto.LogFile;
import io.weft.proto.LogListing;
import io.weft.proto.LogLocations;
import io.weft.proto.LogServiceGrpc;
import io.weft.proto.ReadLogRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An application's logs, on whichever nodes have them, for the time of one request. */
public final class RemoteLogs implements AutoCloseable {
  /**
   * One file.
   *
   * @param server the node that listed it, which after aggregation may be any
   * @param origin where its container ran
   */
  public record Log(
      ContainerId container, String name, long sizeBytes, NodeId server, NodeId origin) {}

  /**
   * The files by container and name.
   *
   * @param failures a sentence for each node whose logs are missing
   */
  public record Listing(List<Log> logs, Index index, List<String> failures, long freshUntilMs) {}

  /**
   * What the masters say of their containers.
   *
   * @param sources the files that were read, at their sizes then
   */
  public record Index(List<Log> sources, Map<ContainerId, ContainerIndex.Entry> entries) {}

  /** Some of a file's bytes, and where they start. */
  public record Excerpt(long offset, ByteString data) {}

  private static final long LISTING_SECONDS = 5;
  private static final Duration PAGE_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration DOWNLOAD_TIMEOUT = Duration.ofMinutes(10);
  private static final int MAX_INDEX_BYTES = 8 << 20;

  /** A listing asks every node, so it is repeated less often the more there are. */
  private static final long FRESH_MS_PER_NODE = 100;

  private static final Comparator<Log> ORDER =
      Comparator.comparing(Log::container)
          .thenComparingLong(log -> RolledLog.order(log.name()))
          .thenComparing(Log::name);

  private final ApplicationId application;
  private final Trust trust;
  private final Cache<ApplicationId, Listing> listings;
  private final Map<NodeId, Token> tokens = new HashMap<>();
  private final Map<NodeId, RpcChannel> channels = new HashMap<>();

  RemoteLogs(
      ApplicationId application,
      LogLocations locations,
      Trust trust,
      Cache<ApplicationId, Listing> listings) {
    this.application = application;
    this.trust = trust;
    this.listings = listings;
    for (LogLocations.Location location : locations.getLocationsList()) {
      tokens.put(NodeId.from(location.getNode()), new Token(location.getToken()));
    }
  }

  public Listing list() {
    Listing listing = listings.getIfPresent(application);
    if (listing == null
        || listing.freshUntilMs() <= Clock.SYSTEM.monotonicMs()
        || !listing.logs().stream().allMatch(log -> tokens.containsKey(log.server()))) {
      listing = askEveryNode(listing);
      listings.put(application, listing);
    }
    return listing;
  }

  /** A negative offset counts from the end. */
  public Excerpt read(Log log, long offset, int length) {
    Iterator<LogChunk> chunks = chunks(log, offset);
    long start = Math.max(0, offset);
    ByteString data = ByteString.EMPTY;
    while (data.size() < length && chunks.hasNext()) {
      LogChunk chunk = chunks.next();
      start = data.isEmpty() ? chunk.getOffset() : start;
      data = data.concat(chunk.getData());
    }
    return new Excerpt(start, data.substring(0, Math.min(length, data.size())));
  }

  public void copy(Log log, OutputStream out) throws IOException {
    for (Iterator<LogChunk> chunks = chunks(log, 0, DOWNLOAD_TIMEOUT); chunks.hasNext(); ) {
      chunks.next().getData().writeTo(out);
    }
  }

  /** This also ends a reading that stopped short. */
  @Override
  public void close() {
    channels.values().forEach(RpcChannel::close);
  }

  private Listing askEveryNode(@Nullable Listing earlier) {
    Map<NodeId, CompletableFuture<List<LogListing>>> answers = new TreeMap<>();
    for (NodeId node : tokens.keySet()) {
      LogServiceGrpc.LogServiceStub stub =
          LogServiceGrpc.newStub(to(node)).withDeadlineAfter(LISTING_SECONDS, TimeUnit.SECONDS);
      answers.put(
          node, GrpcFutures.collect(answer -> stub.listLogs(application.toProto(), answer)));
    }
    Set<Log> logs = new TreeSet<>(ORDER);
    Map<NodeId, String> failures = new TreeMap<>();
    Set<String> problemsWithRolled = new TreeSet<>();
    answers.forEach(
        (node, answer) -> {
          try {
            for (LogListing page : answer.join()) {
              page.getFilesList().forEach(file -> logs.add(log(node, file)));
              if (!page.getProblem().isEmpty()) {
                problemsWithRolled.add(page.getProblem());
              }
            }
          } catch (CompletionException e) {
            failures.put(
                node, "Node " + node + " lists no logs: " + RpcErrors.fromWire(e).getMessage());
          }
        });
    logs.forEach(log -> failures.remove(log.origin()));
    List<String> problems = new ArrayList<>(failures.values());
    problems.addAll(problemsWithRolled);
    List<Log> sources =
        logs.stream().filter(log -> ContainerIndex.isIn(log.container(), log.name())).toList();
    Index index =
        earlier != null && earlier.index().sources().equals(sources)
            ? earlier.index()
            : readIndex(sources, problems);
    return new Listing(
        List.copyOf(logs),
        index,
        List.copyOf(problems),
        Clock.SYSTEM.monotonicMs() + FRESH_MS_PER_NODE * tokens.size());
  }

  /** The latest master's word counts. */
  private Index readIndex(List<Log> sources, List<String> problems) {
    List<Log> read = new ArrayList<>();
    Map<ContainerId, ContainerIndex.Entry> entries = new HashMap<>();
    int roomBytes = MAX_INDEX_BYTES;
    for (Log source : Lists.reverse(sources)) {
      try {
        ByteString text = read(source, 0, roomBytes).data();
        roomBytes -= text.size();
        for (ContainerIndex.Entry entry :
            Lists.reverse(ContainerIndex.parse(text.toStringUtf8()))) {
          if (entry.container().application().equals(application)) {
            entries.putIfAbsent(entry.container(), entry);
          }
        }
        read.add(0, source);
      } catch (IOException e) {
        problems.add(unreadable(source, String.valueOf(e.getMessage())));
      } catch (StatusRuntimeException e) {
        problems.add(unreadable(source, RpcErrors.fromWire(e).getMessage()));
      }
    }
    return new Index(read, entries);
  }

  private static String unreadable(Log index, String why) {
    return "The containers' names in %s of %s cannot be read: %s"
        .formatted(index.name(), index.container(), why);
  }

  private static Log log(NodeId server, LogFile file) {
    return new Log(
        ContainerId.from(file.getContainer()),
        file.getName(),
        file.getSizeBytes(),
        server,
        file.hasOrigin() ? NodeId.from(file.getOrigin()) : server);
  }

  Iterator<LogChunk> chunks(Log log, long offset) {
    return chunks(log, offset, PAGE_TIMEOUT);
  }

  private Iterator<LogChunk> chunks(Log log, long offset, Duration timeout) {
    return LogServiceGrpc.newBlockingStub(to(log.server()))
        .withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .readLog(
            ReadLogRequest.newBuilder()
                .setContainer(log.container().toProto())
                .setName(log.name())
                .setOffset(offset)
                .build());
  }

  private Channel to(NodeId node) {
    Token token = Objects.requireNonNull(tokens.get(node));
    return channels
        .computeIfAbsent(node, unused -> RpcChannel.toNode(node, token, trust))
        .as(token);
  }
}
