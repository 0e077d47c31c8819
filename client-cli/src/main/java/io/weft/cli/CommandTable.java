package io.weft.cli;

import io.weft.cli.admin.RmAdminCommand;
import io.weft.cli.admin.StoreCommand;
import io.weft.cli.applications.ApplicationCommand;
import io.weft.cli.applications.AttemptCommand;
import io.weft.cli.applications.ContainerCommand;
import io.weft.cli.config.ConfigCommand;
import io.weft.cli.daemons.DaemonCommands;
import io.weft.cli.demo.DemoCommand;
import io.weft.cli.driver.HadoopCommands;
import io.weft.cli.exec.ExecCommand;
import io.weft.cli.jobs.JobCommand;
import io.weft.cli.local.DevCommand;
import io.weft.cli.local.EmbeddedClusterCommand;
import io.weft.cli.logs.LogsCommand;
import io.weft.cli.nodes.NodeCommand;
import io.weft.cli.queues.QueueCommand;
import io.weft.cli.run.RunCommand;
import io.weft.cli.setup.CredentialsCommand;
import io.weft.cli.setup.EnvCommand;
import io.weft.cli.setup.InitCommand;
import io.weft.cli.setup.TokenCommand;
import io.weft.cli.setup.UiCommand;
import io.weft.cli.simulate.SimulateCommand;
import io.weft.cli.top.TopCommand;
import io.weft.cli.usage.UsageCommand;
import io.weft.cli.why.WhyCommand;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Every command, in the order that the help lists them. */
final class CommandTable {
  /** The names must be those in the command's annotation, which is slow to read. */
  private record Entry(Supplier<Object> command, List<String> names) {
    Entry(Supplier<Object> command, String... names) {
      this(command, List.of(names));
    }
  }

  private static final List<Entry> ALL =
      List.of(
          new Entry(DemoCommand::new, "demo"),
          new Entry(DevCommand::new, "dev"),
          new Entry(HadoopCommands.Jar::new, "jar"),
          new Entry(HadoopCommands.Streaming::new, "streaming"),
          new Entry(HadoopCommands.DistCp::new, "distcp"),
          new Entry(HadoopCommands.MainClass::new, "class"),
          new Entry(RunCommand::new, "run"),
          new Entry(ExecCommand::new, "exec"),
          new Entry(HadoopCommands.Fs::new, "fs"),
          new Entry(ApplicationCommand::new, "application", "app"),
          new Entry(AttemptCommand::new, "applicationattempt", "attempt"),
          new Entry(ContainerCommand::new, "container"),
          new Entry(JobCommand::new, "job"),
          new Entry(WhyCommand::new, "why"),
          new Entry(LogsCommand::new, "logs"),
          new Entry(NodeCommand::new, "node"),
          new Entry(QueueCommand::new, "queue"),
          new Entry(TopCommand::new, "top"),
          new Entry(UsageCommand::new, "usage"),
          new Entry(SimulateCommand::new, "simulate"),
          new Entry(UiCommand::new, "ui"),
          new Entry(RmAdminCommand::new, "rmadmin"),
          new Entry(StoreCommand::new, "store"),
          new Entry(DaemonCommands.ResourceManagerCommand::new, "resourcemanager"),
          new Entry(DaemonCommands.NodeManagerCommand::new, "nodemanager"),
          new Entry(DaemonCommands.ZooKeeperCommand::new, "zookeeper"),
          new Entry(EmbeddedClusterCommand::new, "embedded-cluster"),
          new Entry(ConfigCommand::new, "config"),
          new Entry(CompletionCommand::new, "completion"),
          new Entry(EnvCommand::new, "env"),
          new Entry(InitCommand::new, "init"),
          new Entry(CredentialsCommand::new, "credentials"),
          new Entry(TokenCommand::new, "token"));

  private CommandTable() {}

  static Optional<Object> commandNamed(String name) {
    return ALL.stream()
        .filter(entry -> entry.names().contains(name))
        .findFirst()
        .map(entry -> entry.command().get());
  }

  static List<Object> allCommands() {
    return ALL.stream().map(entry -> entry.command().get()).toList();
  }

  @Command(
      name = "completion",
      description = "Print the script that completes weft's commands in bash and zsh.",
      footer = {"", "Example:", "  source <(weft completion)"})
  static final class CompletionCommand implements Runnable {
    @Spec private CommandSpec spec = CommandSpec.create();

    @Override
    public void run() {
      // The parser was given only the command that was named.
      CommandLine weft = spec.root().commandLine();
      allCommands().stream()
          .filter(command -> !(command instanceof CompletionCommand))
          .forEach(weft::addSubcommand);
      System.out.print(AutoComplete.bash("weft", weft));
    }
  }
}
