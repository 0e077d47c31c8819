package io.weft.nm.files;

import com.google.common.io.ByteStreams;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.loop.DaemonThreads;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.system.ProcessStatus;
import io.weft.proto.FileHelperSetup;
import io.weft.proto.FileTask;
import io.weft.proto.FileTaskResult;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A running {@link FileHelper}. Its user can tamper with it, so nothing it says is trusted. */
final class HelperProcess {
  private static final int MAX_RESULT_BYTES = 32 << 20;
  private static final long EXIT_WAIT_MS = 1_000;
  private static final long STALL_CHECK_MS = 1_000;
  private static final Set<String> INHERITED = Set.of("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ");

  private final Map<Long, CompletableFuture<FileTaskResult>> pending = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();
  private final UnixAccount account;
  private final Process process;
  private final OutputStream tasks;
  private volatile boolean ended;

  HelperProcess(UnixAccount account, FileHelperSetup setup) throws IOException {
    this.account = account;
    List<String> command = new ArrayList<>(List.of("setsid"));
    command.addAll(account.commandPrefix());
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx256m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable"));
    KerberosKeys.configFile()
        .ifPresent(file -> command.add("-D" + KerberosKeys.CONFIG_PROPERTY + "=" + file));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), FileHelper.class.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).directory(new File("/"));
    builder.environment().keySet().retainAll(INHERITED);
    // Our own stderr is the daemon's log, which the account must not be able to write.
    this.process = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    this.tasks = process.getOutputStream();
    setup.writeDelimitedTo(tasks);
    DaemonThreads.named("file helper " + account.name()).newThread(this::readResults).start();
  }

  boolean hasEnded() {
    return ended;
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  /** Blocks until the task is done, or the helper has ended. */
  FileTaskResult perform(FileTask task) {
    long id = lastId.incrementAndGet();
    CompletableFuture<FileTaskResult> result = new CompletableFuture<>();
    pending.put(id, result);
    watch(result);
    try {
      synchronized (tasks) {
        task.toBuilder().setId(id).build().writeDelimitedTo(tasks);
        tasks.flush();
      }
    } catch (IOException broken) {
      end();
    }
    if (ended) {
      failPending();
    }
    return result.join();
  }

  void end() {
    ended = true;
    process.toHandle().destroyForcibly();
    process.onExit().completeOnTimeout(process, EXIT_WAIT_MS, TimeUnit.MILLISECONDS).join();
    failPending();
  }

  /** Its user can stop it, and all that waits for it would wait for ever. */
  private void watch(CompletableFuture<?> result) {
    CompletableFuture.delayedExecutor(STALL_CHECK_MS, TimeUnit.MILLISECONDS, Runnable::run)
        .execute(
            () -> {
              if (result.isDone()) {
                return;
              }
              if (ProcessStatus.isStopped(process.pid())) {
                process.toHandle().destroyForcibly();
              } else {
                watch(result);
              }
            });
  }

  private void readResults() {
    try (InputStream results = process.getInputStream()) {
      for (FileTaskResult result = read(results); result != null; result = read(results)) {
        CompletableFuture<FileTaskResult> waiting = pending.remove(result.getId());
        if (waiting != null) {
          waiting.complete(result);
        }
      }
    } catch (IOException garbled) {
      // It is ended below, like one that has exited.
    } finally {
      end();
    }
  }

  private static FileTaskResult read(InputStream results) throws IOException {
    return FileTaskResult.parseDelimitedFrom(ByteStreams.limit(results, MAX_RESULT_BYTES));
  }

  private void failPending() {
    FileTaskResult failure =
        FileTaskResult.newBuilder()
            .setFailure(
                "the process that handles the files of '"
                    + account.name()
                    + "' has ended or was stopped. That account must be able to read Java's and weft's"
                    + " installations")
            .build();
    pending.values().forEach(waiting -> waiting.complete(failure));
  }
}
