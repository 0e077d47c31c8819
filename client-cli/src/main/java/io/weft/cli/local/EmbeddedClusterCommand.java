package io.weft.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.PassThroughCommand;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.SettingsFiles;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.PrivateFiles;
import io.weft.nm.NodeShutdown;
import io.weft.proto.ApplicationReport;
import io.weft.proto.FinalStatus;
import io.weft.proto.ListApplicationsRequest;
import io.weft.sdk.client.WeftClient;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/**
 * The process behind an {@link EmbeddedCluster}. Its one argument is a folder to use as its home.
 * Given {@value #CLEAR} and the folder of all such homes, it clears away the abandoned ones
 * instead.
 */
@Command(name = "embedded-cluster", hidden = true)
public final class EmbeddedClusterCommand implements PassThroughCommand {
  static final String CLEAR = "clear";

  private volatile boolean anythingFailed;

  @Override
  public void run(List<String> arguments) throws IOException {
    if (arguments.get(0).equals(CLEAR)) {
      clearAbandoned(Path.of(arguments.get(1)));
      System.exit(0);
    }
    WeftHome home = new WeftHome(Path.of(arguments.get(0)));
    ExitHooks.onExit(() -> ExitHooks.removeFolder(home.root()));
    ExitHooks.onExit(() -> keepLogs(home));
    LocalCluster cluster =
        LocalCluster.start(
            home,
            SettingsFiles.current(),
            LocalCluster.LOGS_STAY_ON_THE_NODE,
            1,
            List.of(),
            List.of());
    var unused = cluster.stopped().exceptionallyAsync(EmbeddedClusterCommand::exitOnFault);
    System.out.println(cluster.access().resourceManagers().get(0));

    if (new String(System.in.readAllBytes(), UTF_8).equals(EmbeddedCluster.FINISH_FIRST)) {
      try (WeftClient client = WeftClient.connect(cluster.access())) {
        for (ApplicationReport report :
            client.applications(ListApplicationsRequest.getDefaultInstance())) {
          if (client.awaitEnd(ApplicationId.from(report.getId())).getFinalStatus()
              == FinalStatus.FINAL_FAILED) {
            anythingFailed = true;
          }
        }
      }
    }
    System.exit(0);
  }

  private static Object exitOnFault(Throwable fault) {
    System.exit(FailureHandler.report(fault));
    return fault;
  }

  /** They replace those of the run before, since nobody is left to expire them. */
  private void keepLogs(WeftHome home) {
    if (!Files.exists(home.logs())) {
      return;
    }
    Path kept = WeftHome.current().logs().resolve("last-embedded-cluster");
    try {
      PrivateFiles.createFolders(WeftHome.current().logs());
      if (Files.exists(kept)) {
        Files.move(kept, home.root().resolve("outdated-logs"));
      }
      Files.move(home.logs(), kept);
    } catch (IOException anotherClusterEndedToo) {
      return;
    }
    if (anythingFailed) {
      FailureHandler.say("the containers' logs are in " + kept);
    }
  }

  /**
   * Those of killed clusters, which leave containers and cgroups too. The folder has every embedded
   * cluster's home.
   */
  static List<Path> abandonedHomes(Path folder) throws IOException {
    try (Stream<Path> homes = Files.list(folder)) {
      return homes
          .filter(Files::isDirectory)
          .filter(home -> NodeShutdown.isAbandoned(new WeftHome(home)))
          .toList();
    }
  }

  /** One process at a time, since each becomes the node of the home that it clears. */
  private static void clearAbandoned(Path folder) throws IOException {
    Path lock = folder.resolveSibling(folder.getFileName() + ".lock");
    try (FileChannel channel = FileChannel.open(lock, CREATE, WRITE)) {
      var unused = channel.lock();
      for (Path home : abandonedHomes(folder)) {
        LocalCluster.retire(new WeftHome(home), SettingsFiles.current());
        ExitHooks.removeFolder(home);
      }
    }
  }
}
