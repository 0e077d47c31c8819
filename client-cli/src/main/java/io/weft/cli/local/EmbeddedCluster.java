package io.weft.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.cli.frame.DistributionFiles;
import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.FailureHandler;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.logging.Logging;
import io.weft.common.security.PrivateFiles;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A cluster for one command. It runs in a process of its own, which stops when its stdin closes, so
 * that it cleans up even after this one is killed, and shares no static state with a job's driver.
 */
public final class EmbeddedCluster {
  /** Asks the cluster to let running applications finish before it stops. */
  static final String FINISH_FIRST = "finish";

  private static final Duration SIGNAL_CHECK_INTERVAL = Duration.ofMillis(250);
  private static final Duration SILENT_WAIT = SIGNAL_CHECK_INTERVAL.multipliedBy(12);

  private static final Duration CLEANUP_TIMEOUT = Duration.ofMinutes(1);

  private EmbeddedCluster() {}

  public static ClusterAccess start(WeftHome home) {
    try {
      Path homes = PrivateFiles.createFolders(home.state("embedded")).toAbsolutePath();
      Path folder = Files.createTempDirectory(homes, "");
      Process cluster =
          command(folder.toString()).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      Process watcher = clearIfKilled(homes);
      AtomicBoolean leaving = new AtomicBoolean();
      ExitHooks.onExit(
          () -> {
            leaving.set(true);
            stop(cluster);
            clearAbandoned(homes);
            watcher.destroyForcibly().onExit().join();
          });
      // Whoever interrupts us need not hear that we miss the cluster that we are stopping.
      ExitHooks.onSignal(() -> Logging.showOnlyErrorsOf("io.weft"));
      String address = cluster.inputReader(UTF_8).readLine();
      if (address == null) {
        throw new WeftException(ErrorCode.INTERNAL, "The embedded cluster did not start.");
      }
      var unused = cluster.onExit().thenRun(() -> leaveWith(cluster, leaving));
      return new ClusterAccess(
          List.of(Endpoint.parse(address)), new WeftHome(folder).credentials().ownToken());
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot start an embedded cluster in "
              + home.root()
              + " ("
              + e
              + "). Set WEFT_HOME to a folder that you can write.");
    }
  }

  /** In its own session, so that Ctrl-C reaches it through us, after our own clean-up. */
  private static ProcessBuilder command(String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(
            "setsid", DistributionFiles.file("bin/weft").toString(), "embedded-cluster");
    command.command().addAll(List.of(arguments));
    command.environment().put("WEFT_CONF_DIR", System.getProperty("weft.conf.dir"));
    command.environment().put("WEFT_OPTS", "-Dweft.log.level=WARN");
    return command;
  }

  /**
   * For when this process and the cluster are killed together. A shell runs a line that has no
   * newline only once its input ends, which is when this process does.
   */
  private static Process clearIfKilled(Path homes) throws IOException {
    ProcessBuilder shell =
        command()
            .command("setsid", "/bin/sh")
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    shell.environment().put("weft", DistributionFiles.file("bin/weft").toString());
    shell.environment().put("homes", homes.toString());
    Process watcher = shell.start();
    Writer line = watcher.outputWriter(UTF_8);
    line.write("exec \"$weft\" embedded-cluster " + EmbeddedClusterCommand.CLEAR + " \"$homes\"");
    line.flush();
    return watcher;
  }

  /** Nothing would start it again, so there is no use in waiting for it. */
  private static void leaveWith(Process cluster, AtomicBoolean leaving) {
    if (!leaving.getAndSet(true)) {
      Logging.showOnlyErrorsOf("io.weft");
      FailureHandler.say(
          "the embedded cluster ended with exit code "
              + cluster.exitValue()
              + ", and its work with it. Run the command again.");
      System.exit(1);
    }
  }

  /**
   * This command's own cluster, if it was killed, and those that were killed with their commands.
   */
  private static void clearAbandoned(Path homes) {
    try {
      if (!EmbeddedClusterCommand.abandonedHomes(homes).isEmpty()) {
        Process clearing =
            command(EmbeddedClusterCommand.CLEAR, homes.toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        if (!hasEndedWithin(clearing, CLEANUP_TIMEOUT) || clearing.exitValue() != 0) {
          FailureHandler.say(
              "containers of a killed embedded cluster may still run. See " + homes + ".");
        }
      }
    } catch (IOException e) {
      FailureHandler.say(
          "could not look for killed embedded clusters in " + homes + " (" + e + ").");
    }
  }

  private static void stop(Process cluster) {
    try (Writer orders = cluster.outputWriter(UTF_8)) {
      if (!ExitHooks.isBySignal()) {
        orders.write(FINISH_FIRST);
      }
    } catch (IOException alreadyGone) {
      cluster.destroy();
    }
    awaitExit(cluster);
  }

  /** A signal that comes while the JVM shuts down has no effect of its own, so we look for one. */
  private static void awaitExit(Process cluster) {
    Duration waited = Duration.ZERO;
    while (!hasEndedWithin(cluster, SIGNAL_CHECK_INTERVAL)) {
      waited = waited.plus(SIGNAL_CHECK_INTERVAL);
      if (ExitHooks.isBySignal()) {
        cluster.destroy();
      } else if (waited.equals(SILENT_WAIT)) {
        FailureHandler.say("waiting for the embedded cluster's jobs to finish. Ctrl-C kills them.");
      }
    }
  }

  private static boolean hasEndedWithin(Process process, Duration limit) {
    try {
      return process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }
}
