package io.weft.cli.run;

import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.output.ContainerOutput;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.proto.shell.ShellResult;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.LogName;
import io.weft.sdk.client.WaitReasons;
import io.weft.sdk.client.WeftClient;
import io.weft.shell.ExitCodes;
import io.weft.shell.client.ShellFollower;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Stays with a submitted job, as a shell stays with a command in the foreground. It shows the
 * members' stdout on ours, and their stderr on ours.
 */
final class ForegroundJob implements ShellFollower.Listener {
  private static final Duration KILL_TIMEOUT = Duration.ofSeconds(5);

  private final ClusterAccess access;
  private final WeftClient client;
  private final ApplicationId id;
  private final FirstMemberInput input;
  private final ApplicationLogs logs;
  private final int members;
  private final boolean tagged;

  /** By member. A run that failed before its command began has none, which its setback explains. */
  private final Map<Integer, String> missingLogs = new ConcurrentSkipListMap<>();

  private volatile boolean shownSetback;
  private volatile boolean incomplete;

  ForegroundJob(
      ClusterAccess access,
      WeftClient client,
      ApplicationId id,
      FirstMemberInput input,
      ApplicationLogs logs,
      int members,
      boolean tagged) {
    this.access = access;
    this.client = client;
    this.input = input;
    this.id = id;
    this.logs = logs;
    this.members = members;
    this.tagged = tagged;
  }

  /** Returns the exit code. */
  int follow() {
    try (input;
        WaitReasons unused = WaitReasons.watch(client, id, FailureHandler::say)) {
      ShellFollower.Outcome outcome = ShellFollower.follow(client, id, this);
      outcome.report().getSizeAdviceList().forEach(FailureHandler::say);
      return outcome
          .result()
          .map(this::conclude)
          .orElseGet(() -> endWithoutResult(outcome.report()));
    }
  }

  /** On a connection of its own, since the one that follows the job may be waiting patiently. */
  static void kill(ClusterAccess access, ApplicationId id, String reason) {
    try (WeftClient client = WeftClient.connect(access, KILL_TIMEOUT)) {
      if (client.kill(id, reason).getState() == ApplicationState.KILLED) {
        FailureHandler.say("killed " + id);
      }
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.APPLICATION_NOT_FOUND) {
        FailureHandler.say(id + " may still be running. " + failure.getMessage());
      }
    }
  }

  @Override
  public void launched(int member, ContainerId container) {
    if (member == 0) {
      input.sendTo(client, container, this::failForInput);
    }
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
        .thenRun(() -> input.ended(log.container()))
        .thenRun(() -> noteCut(log, output))
        .whenComplete((done, failure) -> output.end())
        .whenComplete((done, failure) -> noteFailure(member, log, failure))
        .handle((done, failure) -> member);
  }

  @Override
  public void setback(int member, String what) {
    shownSetback = true;
    missingLogs.remove(member);
    FailureHandler.say((members == 1 ? "the command " : "member " + member + " ") + what);
  }

  @Override
  public void noticed(String text) {
    FailureHandler.say(text);
  }

  /** Says what the setbacks have not said already, and returns the exit code. */
  private int conclude(ShellResult result) {
    missingLogs.values().forEach(FailureHandler::say);
    boolean succeeded = result.getExitCode() == 0;
    if (!succeeded && (members > 1 || !shownSetback)) {
      FailureHandler.say(result.getSummary());
    }
    result.getAdvice().lines().forEach(FailureHandler::say);
    return succeeded && (incomplete || !missingLogs.isEmpty())
        ? ExitCodes.NOT_THE_COMMANDS_FAULT
        : result.getExitCode();
  }

  private void failForInput(String reason) {
    incomplete = true;
    FailureHandler.say(reason);
    kill(access, id, "Its input could not be passed on.");
  }

  private void noteCut(LogName log, ContainerOutput output) {
    if (output.wasCut()) {
      incomplete = true;
      FailureHandler.say(
          log.file()
              + " is incomplete: it passed the node's cap on logs. Have the command write that much to a file.");
    }
  }

  private void noteFailure(int member, LogName log, @Nullable Throwable failure) {
    if (failure == null) {
      return;
    }
    WeftException cause = RpcErrors.fromWire(failure);
    if (ContainerOutput.isClosed(failure)) {
      incomplete = true;
      kill(access, id, "Its output was no longer being read.");
      System.exit(ContainerOutput.exitCodeFor(failure));
    } else if (cause.code() == ErrorCode.CONTAINER_NOT_FOUND) {
      input.ended(log.container());
      missingLogs.put(member, cause.getMessage());
    } else {
      incomplete = true;
      FailureHandler.say(cause.getMessage());
    }
  }

  private int endWithoutResult(ApplicationReport report) {
    if (report.getState() == ApplicationState.FINISHED) {
      FailureHandler.say(
          id + " finished before its output was read. See 'weft why' and 'weft logs'.");
    } else if (!ExitHooks.isBySignal()) {
      FailureHandler.say(
          id + " ended as " + report.getState().name() + ". " + report.getDiagnostics());
    }
    return ExitCodes.NOT_THE_COMMANDS_FAULT;
  }
}
