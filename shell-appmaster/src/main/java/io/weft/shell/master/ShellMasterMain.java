package io.weft.shell.master;

import io.weft.common.loop.EventLoop;
import io.weft.common.loop.ThreadEventLoop;
import io.weft.common.loop.ThreadFailures;
import io.weft.common.rpc.RpcServer;
import io.weft.proto.FinalStatus;
import io.weft.proto.shell.ShellJob;
import io.weft.proto.shell.ShellResult;
import io.weft.sdk.master.ContainerIndexWriter;
import io.weft.sdk.master.MasterContext;
import io.weft.sdk.master.MasterSession;
import io.weft.shell.journal.JournalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The process of the ApplicationMaster. */
public final class ShellMasterMain {
  public static final String JOB_SECRET = "job";

  private static final int MAX_WAITING_CALLS = 1000;

  private ShellMasterMain() {}

  /** Any failure ends up here as an exception, and so as the application's diagnostics. */
  public static void main(String[] args) {
    ThreadFailures.haltOnAny();
    MasterContext context = MasterContext.current();
    ShellJob job =
        MemberMemory.sized(
            context.container().secret(JOB_SECRET, ShellJob.parser()),
            context.bootstrap().getSizing());
    CompletableFuture<Void> finished = new CompletableFuture<>();
    ThreadEventLoop loop =
        new ThreadEventLoop("shell master", MAX_WAITING_CALLS, finished::completeExceptionally);
    MasterSession cluster = context.connect(loop);
    ProgressFeed feed =
        new ProgressFeed(
            loop,
            job.getDetached(),
            result -> finish(cluster, result, () -> finished.complete(null)));
    ShellMaster master = recover(context, job, loop, cluster, feed);
    RpcServer server =
        RpcServer.on(context.newBinding())
            .serve(feed, context.clientVerifier(), ProgressFeed.RULES)
            .start();
    loop.execute(() -> master.start(MasterContext.servingAt(server)));
    finished.join();
    System.exit(0);
  }

  private static ShellMaster recover(
      MasterContext context,
      ShellJob job,
      EventLoop loop,
      MasterSession cluster,
      ProgressFeed feed) {
    try {
      JournalFiles journal = JournalFiles.of(context.bootstrap(), job.getFileSystemSettingsMap());
      ShellMaster master =
          new ShellMaster(
              job,
              loop,
              cluster,
              feed,
              journal,
              ContainerIndexWriter.open(context.container()),
              ShellMasterMain::abandon);
      journal.open(master::replay);
      return master;
    } catch (IOException e) {
      abandon(
          "Cannot keep the job's journal in "
              + context.bootstrap().getClusterDir()
              + ": "
              + (e instanceof FileSystemException ? e : e.getMessage()));
      throw new UncheckedIOException(e);
    }
  }

  private static void finish(MasterSession cluster, ShellResult result, Runnable whenStored) {
    FinalStatus status =
        result.getExitCode() == 0 ? FinalStatus.FINAL_SUCCEEDED : FinalStatus.FINAL_FAILED;
    String diagnostics =
        Stream.of(result.getSummary(), result.getDetail(), result.getAdvice())
            .filter(part -> !part.isBlank())
            .collect(Collectors.joining("\n"))
            .strip();
    cluster.finish(status, diagnostics, whenStored);
  }

  private static void abandon(String reason) {
    System.err.println(reason);
    System.exit(1);
  }
}
