package io.weft.sdk.client;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.weft.common.containers.RolledLog;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.tls.Trust;
import io.weft.proto.ErrorCode;
import io.weft.proto.LogChunk;
import io.weft.proto.LogFile;
import io.weft.proto.LogListing;
import io.weft.proto.LogLocations;
import io.weft.proto.LogServiceGrpc;
import io.weft.proto.LogServiceGrpc.LogServiceStub;
import io.weft.proto.ReadLogRequest;
import io.weft.proto.SignedProto;
import io.weft.sdk.connection.Backoff;
import io.weft.sdk.connection.NodeChannels;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The logs of one application's containers. Any number can be read at once. Their bytes are all
 * handed over on one thread, and a reader that blocks it slows the nodes that send them.
 */
public final class ApplicationLogs implements AutoCloseable {
  private static final long LISTING_SECONDS = 30;

  /**
   * One log.
   *
   * @param afterRollMs present if it may yet be rolled: the latest roll before it was listed
   */
  public record Entry(
      LogName name,
      long sizeBytes,
      long modifiedAtMs,
      boolean aggregated,
      OptionalLong afterRollMs) {
    /** Whether the other is this log, or a later one of its name, after a roll. */
    public boolean precedes(Entry other) {
      return afterRollMs.isPresent()
          && other.name().plain().equals(name)
          && RolledLog.parse(other.name().file())
              .filter(rolled -> rolled.rolledAtMs() > afterRollMs.getAsLong())
              .isPresent();
    }
  }

  /** A container's rolled logs come first, in the order in which they were written. */
  private static final Comparator<Entry> ORDER =
      Comparator.comparing((Entry entry) -> entry.name().container())
          .thenComparingLong(entry -> RolledLog.order(entry.name().file()))
          .thenComparingLong(
              entry -> RolledLog.isRolled(entry.name().file()) ? entry.modifiedAtMs() : 0)
          .thenComparing(entry -> entry.name().file());

  /** The logs by container and file, and why any node's are missing. */
  public record Listing(List<Entry> entries, Map<NodeId, String> failures) {}

  private final ApplicationId application;
  private final Function<Boolean, LogLocations> locator;
  private final Map<NodeId, SignedProto> tokens = new ConcurrentHashMap<>();

  /** Who serves the aggregated logs of a node that cannot be reached, or is not known. */
  private final Map<NodeId, NodeId> standIns = new ConcurrentHashMap<>();

  private final NodeChannels nodes;
  private final ScheduledExecutorService reader =
      new ScheduledThreadPoolExecutor(
          1, DaemonThreads.named("log reader"), new ThreadPoolExecutor.DiscardPolicy());

  private volatile boolean asksEveryNode;

  /** The locator is told whether to name every node, if the application has been forgotten. */
  ApplicationLogs(ApplicationId application, Trust trust, Function<Boolean, LogLocations> locator) {
    this.nodes = new NodeChannels(trust);
    this.application = application;
    this.locator = locator;
  }

  public Listing list() {
    boolean isForgotten = locate().getForgotten();
    Listing listing = askNodes();
    if (isForgotten && listing.entries().isEmpty() && !asksEveryNode) {
      // Logs that were never aggregated are still on their nodes.
      asksEveryNode = true;
      return list();
    }
    return listing;
  }

  private Listing askNodes() {
    Map<NodeId, CompletableFuture<List<LogListing>>> answers = new TreeMap<>();
    for (NodeId node : tokens.keySet()) {
      LogServiceStub stub = stub(node).withDeadlineAfter(LISTING_SECONDS, TimeUnit.SECONDS);
      answers.put(
          node, GrpcFutures.collect(answer -> stub.listLogs(application.toProto(), answer)));
    }
    Map<LogName, Entry> entries =
        new TreeMap<>(Comparator.comparing(LogName::container).thenComparing(LogName::file));
    Map<NodeId, NodeId> servers = new HashMap<>();
    Map<NodeId, String> failures = new TreeMap<>();
    Map<NodeId, String> problems = new HashMap<>();
    answers.forEach(
        (node, answer) -> {
          try {
            answer.join().stream()
                .filter(page -> !page.getProblem().isEmpty())
                .forEach(page -> problems.put(node, page.getProblem()));
            for (LogFile file :
                Iterables.concat(Lists.transform(answer.join(), LogListing::getFilesList))) {
              Entry entry = entry(node, file);
              entries.putIfAbsent(entry.name(), entry);
              servers.put(entry.name().node(), node);
            }
          } catch (CompletionException failure) {
            failures.put(node, RpcErrors.fromWire(failure).getMessage());
          }
        });
    servers
        .keySet()
        .removeIf(origin -> answers.containsKey(origin) && !failures.containsKey(origin));
    standIns.putAll(servers);
    failures.keySet().removeAll(servers.keySet());
    failures.putAll(problems);
    return new Listing(inOrder(entries), failures);
  }

  /** A log that was rolled while the nodes were asked may have been listed under both names. */
  private static List<Entry> inOrder(Map<LogName, Entry> entries) {
    return entries.values().stream()
        .filter(entry -> !entries.getOrDefault(entry.name().plain(), entry).precedes(entry))
        .sorted(ORDER)
        .toList();
  }

  /**
   * Hands over up to {@code length} bytes of what the log holds now.
   *
   * @param offset negative counts from the end
   */
  public CompletableFuture<Void> read(
      LogName log, long offset, long length, Consumer<ByteString> sink) {
    return new Transfer(log, OptionalLong.empty(), offset, length, false, sink).start();
  }

  /** Reads the very file that was listed, even if it has been rolled since. */
  public CompletableFuture<Void> read(
      Entry log, long offset, long length, Consumer<ByteString> sink) {
    return new Transfer(log.name(), log.afterRollMs(), offset, length, false, sink).start();
  }

  /** Hands over all from the offset on, until the container ends. The log need not exist yet. */
  public CompletableFuture<Void> follow(LogName log, long offset, Consumer<ByteString> sink) {
    return new Transfer(log, OptionalLong.empty(), offset, Long.MAX_VALUE, true, sink).start();
  }

  /**
   * Follows the very file that was listed.
   *
   * @param rolled once this completes, it waits for no more than the file holds
   */
  public CompletableFuture<Void> follow(
      Entry log, long offset, Consumer<ByteString> sink, CompletableFuture<?> rolled) {
    Transfer transfer =
        new Transfer(log.name(), log.afterRollMs(), offset, Long.MAX_VALUE, true, sink);
    var unused = rolled.thenRunAsync(transfer::stopFollowing, reader);
    return transfer.start();
  }

  @Override
  public void close() {
    nodes.close();
    reader.shutdown();
  }

  private static Entry entry(NodeId node, LogFile file) {
    NodeId origin = file.hasOrigin() ? NodeId.from(file.getOrigin()) : node;
    LogName name = new LogName(origin, ContainerId.from(file.getContainer()), file.getName());
    return new Entry(
        name,
        file.getSizeBytes(),
        file.getModifiedAtMs(),
        file.hasOrigin(),
        file.hasAfterRollMs() ? OptionalLong.of(file.getAfterRollMs()) : OptionalLong.empty());
  }

  @CanIgnoreReturnValue
  private LogLocations locate() {
    LogLocations locations = locator.apply(asksEveryNode);
    for (LogLocations.Location location : locations.getLocationsList()) {
      tokens.put(NodeId.from(location.getNode()), location.getToken());
    }
    return locations;
  }

  private LogServiceStub stub(NodeId node) {
    if (!tokens.containsKey(node)) {
      locate();
    }
    SignedProto token = tokens.get(node);
    if (token == null) {
      // A restarted ResourceManager knows the node again once it has registered.
      throw new WeftException(
          ErrorCode.UNAVAILABLE, "The ResourceManager lists no logs of " + application + " there.");
    }
    return LogServiceGrpc.newStub(nodes.to(node, token));
  }

  /** One log on its way. After a break it goes on from the last byte that it handed over. */
  private final class Transfer implements ClientResponseObserver<ReadLogRequest, LogChunk> {
    private final LogName log;
    private final OptionalLong afterRollMs;
    private final Consumer<ByteString> sink;
    private final Backoff backoff = new Backoff(Clock.SYSTEM);
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private boolean follow;
    private boolean callFollows;
    private long offset;
    private long wantedBytes;
    private Optional<SignedProto> lastToken = Optional.empty();
    private Runnable cancel = () -> {};

    Transfer(
        LogName log,
        OptionalLong afterRollMs,
        long offset,
        long length,
        boolean follow,
        Consumer<ByteString> sink) {
      this.afterRollMs = afterRollMs;
      this.wantedBytes = length;
      this.log = log;
      this.offset = offset;
      this.follow = follow;
      this.sink = sink;
    }

    CompletableFuture<Void> start() {
      reader.execute(this::open);
      return done;
    }

    /** A new call then fetches the rest. */
    void stopFollowing() {
      follow = false;
      cancel.run();
    }

    private NodeId server() {
      return standIns.getOrDefault(log.node(), log.node());
    }

    private void open() {
      ReadLogRequest.Builder request =
          ReadLogRequest.newBuilder()
              .setContainer(log.container().toProto())
              .setName(log.file())
              .setOffset(offset)
              .setFollow(follow);
      afterRollMs.ifPresent(request::setAfterRollMs);
      callFollows = follow;
      try {
        LogServiceStub stub = stub(server());
        Optional<SignedProto> token = Optional.ofNullable(tokens.get(server()));
        if (!token.equals(lastToken)) {
          // A quiet log may outlast many tokens, and the end of one is no outage.
          backoff.succeeded();
          lastToken = token;
        }
        stub.withExecutor(reader).readLog(request.build(), this);
      } catch (WeftException failure) {
        // Only the ResourceManager has been called, so a token that it refuses is the user's own.
        retryOrFail(failure, failure.isRetryable());
      } catch (RuntimeException | Error fault) {
        done.completeExceptionally(fault);
      }
    }

    @Override
    public void beforeStart(ClientCallStreamObserver<ReadLogRequest> call) {
      cancel = () -> call.cancel("No more is wanted", null);
    }

    @Override
    public void onNext(LogChunk chunk) {
      if (done.isDone()) {
        return;
      }
      backoff.succeeded();
      ByteString data = chunk.getData();
      int length = (int) Math.min(wantedBytes, data.size());
      offset = chunk.getOffset() + length;
      wantedBytes -= length;
      try {
        if (length > 0) {
          sink.accept(data.substring(0, length));
        }
        if (wantedBytes == 0) {
          done.complete(null);
        }
      } catch (RuntimeException failure) {
        done.completeExceptionally(failure);
      }
      if (done.isDone()) {
        cancel.run();
      }
    }

    @Override
    public void onError(Throwable failure) {
      if (callFollows && !follow && !done.isDone()) {
        open();
        return;
      }
      WeftException error = RpcErrors.fromWire(failure);
      boolean tokenExpired = error.code() == ErrorCode.UNAUTHENTICATED;
      if (tokenExpired) {
        tokens.remove(server());
      }
      retryOrFail(error, error.isRetryable() || tokenExpired);
    }

    private void retryOrFail(WeftException error, boolean mayPass) {
      if (mayPass && !done.isDone() && !backoff.hasFailedFor(Backoff.NODE_PATIENCE)) {
        var unused =
            reader.schedule(this::open, backoff.failed().toMillis(), TimeUnit.MILLISECONDS);
      } else {
        String message =
            "Cannot read %s of %s on %s: %s"
                .formatted(log.file(), log.container(), log.node(), error.getMessage());
        done.completeExceptionally(new WeftException(error.code(), message, error));
      }
    }

    @Override
    public void onCompleted() {
      done.complete(null);
    }
  }
}
