package io.weft.cli.exec;

import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.TerminalMode;
import io.weft.cli.output.ContainerOutput;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.DaemonThreads;
import io.weft.proto.AwaitOutputRequest;
import io.weft.proto.CommandOutput;
import io.weft.proto.ControlCommandRequest;
import io.weft.proto.StartCommandRequest;
import io.weft.proto.TerminalSize;
import io.weft.sdk.client.ContainerChannel;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A command that runs in a container, joined to this process's streams. */
final class RemoteCommand {
  private static final long HEARTBEAT_SECONDS = 10;
  private static final long HANG_UP_SECONDS = 3;

  private final CompletableFuture<WeftException> inputFailure = new CompletableFuture<>();
  private final ContainerChannel container;
  private final boolean onTerminal;
  private final long id;
  private boolean hungUp;

  RemoteCommand(ContainerChannel container, List<String> command, boolean onTerminal) {
    this.container = container;
    this.onTerminal = onTerminal;
    StartCommandRequest.Builder request = StartCommandRequest.newBuilder().addAllArguments(command);
    if (onTerminal) {
      request.setTerminal(size()).setTerminalType(System.getenv().getOrDefault("TERM", "dumb"));
    }
    this.id = container.callOnce(node -> node.startCommand(request.build())).getCommand();
  }

  /** Returns the last of its output, which says how it ended. An exception is of writing ours. */
  CommandOutput attend() throws IOException {
    ExitHooks.onSignal(this::hangUp);
    ScheduledExecutorService heartbeats =
        Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("exec heartbeat"));
    // The node must hear of us even while a pager holds up our output.
    var unused =
        heartbeats.scheduleWithFixedDelay(this::beat, 1, HEARTBEAT_SECONDS, TimeUnit.SECONDS);
    if (!onTerminal) {
      return relay(StandardInput.ifRedirected(), ContainerOutput.STDOUT);
    }
    TerminalMode.onResize(() -> heartbeats.execute(this::beat));
    try (TerminalMode raw = ExitHooks.closing(() -> new TerminalMode("raw", "-echo", "-iexten"))) {
      return relay(StandardInput.open(), new FileOutputStream(FileDescriptor.out));
    }
  }

  private CommandOutput relay(StandardInput stdin, OutputStream stdout) throws IOException {
    InputSender sender = InputSender.start(stdin, container, id, this::giveUp);
    try {
      CommandOutput output = CommandOutput.getDefaultInstance();
      while (!output.hasExitCode()) {
        AwaitOutputRequest request =
            AwaitOutputRequest.newBuilder().setCommand(id).setSeen(output.getSequence()).build();
        output = container.call(node -> node.awaitOutput(request));
        stdout.write(output.getStdout().toByteArray());
        ContainerOutput.STDERR.write(output.getStderr().toByteArray());
        if (inputFailure.isDone()) {
          throw inputFailure.join();
        }
      }
      return output;
    } catch (WeftException lost) {
      throw inputFailure.getNow(lost);
    } finally {
      hangUp();
      sender.close();
    }
  }

  private void giveUp(WeftException failure) {
    inputFailure.complete(failure);
    hangUp();
  }

  private void beat() {
    ControlCommandRequest.Builder request = ControlCommandRequest.newBuilder();
    control(onTerminal ? request.setTerminal(size()) : request);
  }

  private synchronized void hangUp() {
    if (!hungUp) {
      hungUp = true;
      // The call may be waiting for a token from a ResourceManager that is down.
      CompletableFuture.runAsync(() -> control(ControlCommandRequest.newBuilder().setHangUp(true)))
          .completeOnTimeout(null, HANG_UP_SECONDS, TimeUnit.SECONDS)
          .join();
    }
  }

  private void control(ControlCommandRequest.Builder request) {
    try {
      container.callOnce(node -> node.controlCommand(request.setCommand(id).build()));
    } catch (WeftException unheard) {
      // The next heartbeat makes up for it, or else the node ends the command by itself.
    }
  }

  private static TerminalSize size() {
    TerminalMode.Size size = TerminalMode.size();
    return TerminalSize.newBuilder().setRows(size.rows()).setColumns(size.columns()).build();
  }
}
