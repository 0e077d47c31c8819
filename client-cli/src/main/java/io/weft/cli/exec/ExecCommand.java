package io.weft.cli.exec;

import io.weft.cli.frame.CommonArguments;
import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.SettingOptions;
import io.weft.cli.frame.Terminal;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.output.ContainerOutput;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.proto.CommandOutput;
import io.weft.sdk.client.ContainerChannel;
import io.weft.shell.ExitCodes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "exec",
    description = "Run a command, or a shell, in a running container of yours.",
    customSynopsis = {
      "weft exec APP [MEMBER] [-- CMD [ARG...]]",
      "       weft exec CONTAINER [-- CMD [ARG...]]"
    },
    footer =
        "%nMEMBER is an index of 'weft run', or 'am' for the ApplicationMaster. The default is the"
            + " first member that runs. The command gets a terminal if stdin and stdout are one.")
public final class ExecCommand implements Callable<Integer> {
  private static final List<String> SHELL =
      List.of("sh", "-c", "command -v bash >/dev/null && exec bash; exec sh");

  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private SettingOptions overrides = new SettingOptions();

  @Parameters(arity = "1..*", paramLabel = "APP", hidden = true)
  private List<String> words = new ArrayList<>();

  @Override
  public Integer call() {
    List<String> all = spec.root().commandLine().getParseResult().originalArgs();
    List<String> command =
        all.contains("--") ? all.subList(all.indexOf("--") + 1, all.size()) : List.of();
    List<String> target = words.subList(0, words.size() - command.size());
    if (target.isEmpty() || target.size() > 2) {
      throw WeftException.invalidRequest("Write 'weft exec APP [MEMBER] -- CMD'.");
    }
    command.forEach(CommonArguments::requireText);
    try (ClusterSession session = ClusterSession.open(overrides)) {
      ContainerId id =
          new ContainerChooser(session).choose(target.get(0), target.stream().skip(1).findFirst());
      try (ContainerChannel container = session.client().enter(id)) {
        boolean onTerminal = Terminal.isStdin() && Terminal.isStdout();
        return attend(
            id, new RemoteCommand(container, command.isEmpty() ? SHELL : command, onTerminal));
      }
    }
  }

  private static int attend(ContainerId id, RemoteCommand command) {
    try {
      CommandOutput last = command.attend();
      if (last.getContainerEnded() && last.getExitCode() != 0) {
        FailureHandler.say(id + " has ended, and the command with it.");
      }
      return last.getExitCode();
    } catch (IOException e) {
      return ContainerOutput.exitCodeFor(e);
    } catch (WeftException lost) {
      if (!ExitHooks.isBySignal()) {
        FailureHandler.say(lost.getMessage());
      }
      return ExitCodes.NOT_THE_COMMANDS_FAULT;
    }
  }
}
