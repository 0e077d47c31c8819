package io.weft.cli.run;

import io.weft.cli.frame.FailureHandler;
import io.weft.cli.output.ContainerOutput;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ErrorCode;
import io.weft.proto.shell.ShellResult;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.LogName;
import io.weft.shell.ExitCodes;
import io.weft.shell.client.ShellFollower;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows the members' stdout on ours, and their stderr on ours. */
final class MemberOutput implements ShellFollower.Listener {
  private final ApplicationLogs logs;
  private final int members;
  private final boolean tagged;
  private final Consumer<Throwable> onClosed;

  /** By member. A run that failed before its command began has none, which its setback explains. */
  private final Map<Integer, String> missingLogs = new ConcurrentSkipListMap<>();

  private volatile boolean shownSetback;
  private volatile boolean incomplete;

  /** {@code onClosed} runs if our output can no longer be written. */
  MemberOutput(ApplicationLogs logs, int members, boolean tagged, Consumer<Throwable> onClosed) {
    this.logs = logs;
    this.members = members;
    this.tagged = tagged;
    this.onClosed = onClosed;
  }

  @Override
  public CompletableFuture<?> show(int member, LogName log) {
    OutputStream out =
        log.file().equals(LogName.STDOUT) ? ContainerOutput.STDOUT : ContainerOutput.STDERR;
    ContainerOutput output =
        members == 1 && !tagged
            ? ContainerOutput.direct(out)
            : ContainerOutput.inLines(out, tagged ? "[" + member + "] " : "");
    return logs.follow(log, 0, output)
        .thenRun(() -> noteCut(log, output))
        .whenComplete((done, failure) -> output.end())
        .whenComplete((done, failure) -> noteFailure(member, failure))
        .handle((done, failure) -> member);
  }

  @Override
  public void setback(int member, String what) {
    shownSetback = true;
    missingLogs.remove(member);
    FailureHandler.say((members == 1 ? "the command " : "member " + member + " ") + what);
  }

  /** Says what the setbacks have not said already, and returns the exit code. */
  int conclude(ShellResult result) {
    missingLogs.values().forEach(FailureHandler::say);
    if (result.getExitCode() == 0) {
      return incomplete || !missingLogs.isEmpty() ? ExitCodes.NOT_THE_COMMANDS_FAULT : 0;
    }
    if (members > 1 || !shownSetback) {
      FailureHandler.say(result.getSummary());
    }
    return result.getExitCode();
  }

  private void noteCut(LogName log, ContainerOutput output) {
    if (output.wasCut()) {
      incomplete = true;
      FailureHandler.say(
          log.file()
              + " is incomplete: it passed the node's cap on logs. Have the command write that much to a file.");
    }
  }

  private void noteFailure(int member, @Nullable Throwable failure) {
    if (failure == null) {
      return;
    }
    WeftException cause = RpcErrors.fromWire(failure);
    if (ContainerOutput.isClosed(failure)) {
      incomplete = true;
      onClosed.accept(failure);
    } else if (cause.code() == ErrorCode.CONTAINER_NOT_FOUND) {
      missingLogs.put(member, cause.getMessage());
    } else {
      incomplete = true;
      FailureHandler.say(cause.getMessage());
    }
  }
}
