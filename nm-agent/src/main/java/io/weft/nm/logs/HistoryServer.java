package io.weft.nm.logs;

import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rules;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.GrpcFutures;
import io.weft.nm.files.UserFiles;
import io.weft.nm.state.CurrentRegistration;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.ErrorCode;
import io.weft.proto.FileTask;
import io.weft.proto.FileTaskResult;
import io.weft.proto.HistoryFolder;
import io.weft.proto.HistoryListing;
import io.weft.proto.HistoryServiceGrpc;
import io.weft.proto.LogChunk;
import io.weft.proto.ReadHistoryRequest;
import io.weft.proto.Role;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** Reads one application's history for the ResourceManager's pages, as the application's owner. */
public final class HistoryServer extends HistoryServiceGrpc.HistoryServiceImplBase {
  /** Clients get no such token under a node's key, so none reads what the pages would mask. */
  public static final Rules RULES =
      Rules.DENY_ALL.reads(Set.of(Role.ADMINISTRATOR), "ListHistory", "ReadHistory");

  private static final int PIECE_BYTES = 1 << 20;
  private static final Pattern PLAIN_NAME = Pattern.compile("\\w[\\w.-]{0,254}");

  private final CurrentRegistration registration;
  private final UserFiles files;
  private final BlockingThreads workers;

  public HistoryServer(CurrentRegistration registration, UserFiles files, BlockingThreads workers) {
    this.registration = registration;
    this.files = files;
    this.workers = workers;
  }

  @Override
  public void listHistory(HistoryFolder folder, StreamObserver<HistoryListing> reply) {
    GrpcFutures.serve(
        reply,
        caller ->
            perform(caller, FileTask.newBuilder().setListFiles(locate(caller, folder)))
                .thenApply(
                    result ->
                        HistoryListing.newBuilder().addAllNames(result.getNamesList()).build()));
  }

  @Override
  public void readHistory(ReadHistoryRequest request, StreamObserver<LogChunk> reply) {
    GrpcFutures.serve(
        reply,
        caller -> {
          FileTask.ReadArchive.Builder read =
              FileTask.ReadArchive.newBuilder()
                  .setUri(locate(caller, request.getFolder()) + "/" + plain(request.getName()))
                  .setPosition(request.getOffset())
                  .setLength(PIECE_BYTES);
          return perform(caller, FileTask.newBuilder().setReadArchive(read))
              .thenApply(
                  result ->
                      LogChunk.newBuilder()
                          .setOffset(request.getOffset())
                          .setData(result.getData())
                          .build());
        });
  }

  private String locate(Caller caller, HistoryFolder folder) {
    ApplicationId application = ApplicationId.from(folder.getApplication());
    caller.requireTokenFor(application);
    String name = application.toString().replace("application", folder.getPrefix());
    return ClusterDirectory.of(registration.clusterDir())
            .history(caller.token().getSubject())
            .toUri()
        + "/"
        + plain(name);
  }

  private CompletableFuture<FileTaskResult> perform(Caller caller, FileTask.Builder task) {
    return workers.supply(
        () -> {
          try {
            return files.readFor(caller.token().getSubject(), task);
          } catch (IOException e) {
            throw new WeftException(ErrorCode.ACCESS_DENIED, FailureMessages.describe(e), e);
          }
        });
  }

  private static String plain(String name) {
    if (!PLAIN_NAME.matcher(name).matches()) {
      throw WeftException.invalidRequest("A history's names are of letters, digits, _, . and -.");
    }
    return name;
  }
}
