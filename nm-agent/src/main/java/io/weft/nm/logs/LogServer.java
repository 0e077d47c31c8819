package io.weft.nm.logs;

import com.google.common.io.Closer;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rules;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcErrors;
import io.weft.nm.core.ContainerMilestones;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.LogChunk;
import io.weft.proto.LogListing;
import io.weft.proto.LogServiceGrpc;
import io.weft.proto.ReadLogRequest;
import io.weft.proto.Role;
import java.io.Closeable;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** Serves the logs that are on this node, and any application's aggregated logs. */
public final class LogServer extends LogServiceGrpc.LogServiceImplBase implements Closeable {
  public static final Rules RULES =
      Rules.DENY_ALL.reads(Set.of(Role.USER, Role.APPLICATION_MASTER), "ListLogs", "ReadLog");

  private static final int MAX_CALLS = 2_048;

  private final Semaphore calls = new Semaphore(MAX_CALLS);
  private final FolderChanges changes = new FolderChanges();
  private final LogCap cap;
  private final LogFinder finder;
  private final Function<ContainerId, CompletableFuture<ContainerMilestones>> milestones;
  private final BlockingThreads workers;

  public LogServer(
      Settings settings,
      LogFinder finder,
      Function<ContainerId, CompletableFuture<ContainerMilestones>> milestones,
      BlockingThreads workers) {
    this.cap = LogCap.from(settings);
    this.finder = finder;
    this.milestones = milestones;
    this.workers = workers;
  }

  @Override
  public void listLogs(ApplicationIdProto request, StreamObserver<LogListing> reply) {
    try {
      ApplicationId application = ApplicationId.from(request);
      String owner = requireOwner("ListLogs", application);
      ListingStream listing = new ListingStream((ServerCallStreamObserver<LogListing>) reply);
      Closeable permit = admit();
      workers.execute(
          () -> {
            try (permit) {
              listing.finish(finder.list(application, owner, listing::addAll));
            } catch (IOException | RuntimeException e) {
              reply.onError(RpcErrors.toWire(explain(e)));
            }
          });
    } catch (WeftException refusal) {
      reply.onError(RpcErrors.toWire(refusal));
    }
  }

  @Override
  public void readLog(ReadLogRequest request, StreamObserver<LogChunk> reply) {
    ContainerId container = ContainerId.from(request.getContainer());
    String owner;
    LogStream stream;
    try {
      owner = requireOwner("ReadLog", container.application());
      stream = new LogStream((ServerCallStreamObserver<LogChunk>) reply, cap, workers, admit());
    } catch (WeftException refusal) {
      reply.onError(RpcErrors.toWire(refusal));
      return;
    }
    LogStream.Opener opener = closer -> open(request, owner, stream, closer);
    if (!request.getFollow()) {
      stream.begin(opener, request.getOffset(), false);
      return;
    }
    var unused =
        CompletableFuture.completedFuture(container)
            .thenCompose(milestones)
            .thenCompose(
                progress ->
                    progress
                        .localized()
                        .thenRun(() -> stream.begin(opener, request.getOffset(), true))
                        .thenCompose(begun -> progress.ended()))
            .whenComplete(
                (ended, failure) -> {
                  if (failure == null) {
                    stream.stoppedGrowing();
                  } else {
                    stream.fail(failure);
                  }
                });
  }

  @Override
  public void close() throws IOException {
    changes.close();
  }

  static WeftException explain(Throwable failure) {
    return failure instanceof IOException
        ? new WeftException(
            ErrorCode.ACCESS_DENIED,
            "The logs cannot be read: " + FailureMessages.describe(failure))
        : FailureMessages.typed(failure);
  }

  /** The user for whose application the caller's token was made. */
  private String requireOwner(String operation, ApplicationId application) {
    Caller caller = GrpcFutures.caller();
    String owner = caller.token().getSubject();
    try {
      caller.requireTokenFor(application);
      finder.requireNotAnothers(application, owner);
    } catch (WeftException refusal) {
      AuditLog.LOG.failed(RULES.of(operation), caller, application, refusal);
      throw refusal;
    }
    return owner;
  }

  private Closeable admit() {
    if (!calls.tryAcquire()) {
      throw new WeftException(
          ErrorCode.OVERLOADED,
          "The node is serving " + MAX_CALLS + " logs already. Try again shortly.");
    }
    return calls::release;
  }

  private LogSource open(ReadLogRequest request, String owner, LogStream stream, Closer closer)
      throws IOException {
    LogSource log = finder.open(request, owner, closer);
    if (request.getFollow() && log instanceof LogSource.Local local) {
      closer.register(changes.watch(local.folderToWatch(), stream::wake));
    }
    return log;
  }
}
