package io.weft.cli.run;

import io.weft.cli.exec.InputSender;
import io.weft.cli.exec.StandardInput;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.Terminal;
import io.weft.cli.run.FileOptions.Attachment;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.proto.ErrorCode;
import io.weft.proto.Sizing;
import io.weft.proto.shell.ShellJob;
import io.weft.sdk.client.WeftClient;
import io.weft.shell.MemberIndexes;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives each run of member 0 the whole of this process's stdin. */
final class FirstMemberInput implements AutoCloseable {
  private StandardInput stdin;
  private @Nullable ContainerId reader;
  private @Nullable InputSender sender;

  /** Starts to read, so that it is known by the submission whether there is anything. */
  FirstMemberInput(ShellJob job, List<Attachment> files) {
    boolean hasInput =
        Terminal.hasRedirectedStdin() && files.stream().noneMatch(Attachment::isStdin);
    boolean hasReader = !job.getDetached() && MemberIndexes.of(job).get(0);
    this.stdin = hasInput && hasReader ? StandardInput.open() : StandardInput.NONE;
    if (hasInput && !hasReader) {
      FailureHandler.say(
          "stdin is not passed on "
              + (job.getDetached() ? "with --detach" : "when --only leaves out member 0")
              + ". Ship it with -f /dev/stdin#NAME, or add </dev/null.");
    }
  }

  /** Asks for a pipe, unless there is nothing to put in it. */
  void declareIn(ShellJob.Builder job) {
    if (stdin.isKnownToBeEmpty()) {
      stdin = StandardInput.NONE;
    } else {
      job.setLaunch(job.getLaunch().toBuilder().setStdin(true));
    }
  }

  /** A queue's right size must not cost a second run that cannot have its input. */
  Sizing.Mode allowing(Sizing.Mode wanted) {
    return wanted == Sizing.Mode.AS_QUEUE && stdin.isStreaming() ? Sizing.Mode.NEVER : wanted;
  }

  /** {@code onFailure} gets the reason why the member can never have all of its input. */
  synchronized void sendTo(WeftClient client, ContainerId container, Consumer<String> onFailure) {
    close();
    reader = container;
    if (!stdin.equals(StandardInput.NONE)) {
      sender =
          InputSender.start(
              stdin,
              client.enter(container),
              InputSender.CONTAINERS_OWN,
              failure -> onFailure.accept(explain(failure)));
    }
  }

  synchronized void ended(ContainerId container) {
    if (container.equals(reader)) {
      close();
    }
  }

  @Override
  public synchronized void close() {
    if (sender != null) {
      sender.close();
    }
  }

  private static String explain(WeftException failure) {
    return failure.code() == ErrorCode.NOT_SUPPORTED
        ? "The cluster is too old to take stdin. Upgrade it, or add </dev/null."
        : failure.getMessage();
  }
}
