package io.weft.nm.exec;

import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.nm.launch.ContainerAccess;
import io.weft.nm.launch.ExecProcess;
import io.weft.nm.launch.ResumableInput;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.TerminalSize;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One command of {@code weft exec}, for as long as its client keeps calling. */
final class ExecSession {
  private static final Duration SILENCE_LIMIT = Duration.ofMinutes(1);

  /** A client whose connection has closed is dead, unless it comes straight back. */
  private static final Duration TIME_TO_RECONNECT = Duration.ofSeconds(5);

  private static final Duration GRACE = Duration.ofSeconds(2);

  private final OutputBuffer output = new OutputBuffer();
  private final ContainerId container;
  private final ExecProcess process;
  private final ResumableInput input;
  private final BlockingThreads workers;
  private final CompletableFuture<Void> ended;
  private volatile long lapsesAtMs;
  private volatile TerminalSize size = TerminalSize.getDefaultInstance();

  ExecSession(
      ContainerId container, ContainerAccess access, ExecProcess process, BlockingThreads workers) {
    this.container = container;
    this.process = process;
    this.input = process.stdin(workers);
    this.workers = workers;
    heardFromClient();
    CompletableFuture<Void> collected =
        CompletableFuture.allOf(
            workers.supply(() -> output.collect(process.stdout(), false)),
            workers.supply(() -> output.collect(process.stderr(), true)));
    this.ended =
        workers
            .supply(process::awaitEnd)
            .thenAcceptBoth(collected, (code, all) -> output.end(code, access.isEnding()));
  }

  ContainerId container() {
    return container;
  }

  ResumableInput input() {
    return input;
  }

  OutputBuffer output() {
    return output;
  }

  boolean isRunning() {
    return !ended.isDone();
  }

  void heardFromClient() {
    lapsesAtMs = Clock.SYSTEM.monotonicMs() + SILENCE_LIMIT.toMillis();
  }

  void lostConnection() {
    lapsesAtMs = Clock.SYSTEM.monotonicMs() + TIME_TO_RECONNECT.toMillis();
  }

  boolean hasLapsed() {
    return Clock.SYSTEM.monotonicMs() > lapsesAtMs;
  }

  void resize(TerminalSize wanted) {
    size = wanted;
    workers.start(
        "resize a terminal",
        () -> {
          // Workers may overtake each other, so each applies the latest size.
          synchronized (process) {
            process.resize(size);
          }
        });
  }

  void hangUp() {
    output.discard();
    if (isRunning()) {
      workers.start("signal a command", process::terminate);
      var unused =
          workers.after(
              ended.copy().orTimeout(GRACE.toMillis(), TimeUnit.MILLISECONDS),
              "kill a command",
              this::kill);
    }
  }

  /** Blocks. */
  void kill() throws IOException {
    if (isRunning()) {
      process.kill();
    }
  }
}
