package io.weft.nm.launch;

import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.isolation.ContainerProcesses;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.InputPosition;
import io.weft.proto.LaunchDescription;
import io.weft.proto.StartCommandRequest;
import io.weft.proto.WriteInputRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What an application's owner can do with a running container: feed it, and run more in it. */
public final class ContainerAccess {
  private final LaunchRecord record;
  private final LaunchDescription launch;
  private final ContainerProcesses processes;
  private final ContainerRuntime runtime;
  private final StdinRelay relay;
  private final ResumableInput stdin;
  private volatile boolean ending;

  ContainerAccess(
      LaunchRecord record,
      LaunchDescription launch,
      ContainerProcesses processes,
      ContainerRuntime runtime,
      Duration stdinTimeout,
      BlockingThreads workers) {
    this.record = record;
    this.launch = launch;
    this.processes = processes;
    this.runtime = runtime;
    this.relay = new StdinRelay(record, stdinTimeout);
    this.stdin = new ResumableInput(relay, workers);
  }

  public CompletableFuture<InputPosition> writeStdin(WriteInputRequest request) {
    relay.heardFromClient();
    return launch.getStdin()
        ? stdin.write(request)
        : CompletableFuture.completedFuture(ResumableInput.CLOSED);
  }

  /** Blocks. */
  public ExecProcess exec(StartCommandRequest request) throws IOException {
    return processes.admit(
        joinFiles -> ExecProcess.start(request, runtime, record, launch, joinFiles));
  }

  public boolean isEnding() {
    return ending;
  }

  void markEnding() {
    ending = true;
  }

  Optional<ExitCause> breach() {
    return launch.getStdin() ? relay.abandonment() : Optional.empty();
  }

  void close() {
    if (launch.getStdin()) {
      BlockingThreads.attempt("close a container's stdin", relay::close);
    }
  }
}
