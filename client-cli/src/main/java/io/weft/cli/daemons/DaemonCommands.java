package io.weft.cli.daemons;

import io.weft.cli.config.ConfigCommand;
import io.weft.cli.frame.ExitHooks;
import io.weft.cli.frame.SettingOptions;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.ids.NodeId;
import io.weft.common.logging.DaemonLog;
import io.weft.nm.NodeManager;
import io.weft.nm.NodeShutdown;
import io.weft.rm.ResourceManager;
import io.weft.rm.zookeeper.EnsembleMember;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that run a daemon in the foreground. */
public final class DaemonCommands {
  private DaemonCommands() {}

  abstract static class DaemonCommand implements Runnable {
    @Mixin private SettingOptions overrides = new SettingOptions();

    @Override
    public final void run() {
      run(WeftHome.current(), overrides.settings());
    }

    abstract void run(WeftHome home, Settings settings);
  }

  @Command(name = "resourcemanager", description = "Run the ResourceManager in the foreground.")
  public static final class ResourceManagerCommand extends DaemonCommand {
    @Override
    void run(WeftHome home, Settings settings) {
      var unusedLog = ExitHooks.closing(() -> DaemonLog.open(home, "resourcemanager", settings));
      ResourceManager daemon =
          ExitHooks.closing(() -> ResourceManager.start(settings, home, FrontEnds.all()));
      new ClusterFinder(home).announceDaemons(daemon.addresses());
      System.out.println("The ResourceManager is ready at " + daemon.endpoint());
      ConfigCommand.warnOfMisspeltKeys();
      daemon.stopped().join();
    }
  }

  @Command(
      name = "nodemanager",
      description = "Run a NodeManager in the foreground.",
      footer =
          "%nSIGTERM leaves its containers running, and its next start adopts them. Ctrl-C ends them.")
  public static final class NodeManagerCommand extends DaemonCommand {
    @Option(
        names = "--stop",
        description = "Stop the nodes of this WEFT_HOME for good, and end their containers.")
    private boolean stop;

    /** A node that goes the way that the end of its process asks for. */
    private record ForegroundNode(NodeManager node) implements AutoCloseable {
      @Override
      public void close() {
        if (ExitHooks.isByCtrlC()) {
          node.close();
        } else {
          node.handOver();
        }
      }
    }

    @Override
    void run(WeftHome home, Settings settings) {
      ClusterFinder cluster = new ClusterFinder(home);
      if (stop) {
        List<NodeId> stopped =
            NodeShutdown.stopAll(
                home,
                () ->
                    NodeManager.startToRetire(
                        settings, home, cluster.asNode(settings), FrontEnds.ofNode()));
        stopped.forEach(node -> System.out.println("Stopped the node " + node));
        if (stopped.isEmpty()) {
          System.out.println("No node is left to stop in " + home.root());
        }
        return;
      }
      Supplier<NodeManager> start =
          () -> NodeManager.start(settings, home, cluster.asNode(settings), FrontEnds.ofNode());
      var unusedLog = ExitHooks.closing(() -> DaemonLog.open(home, "nodemanager", settings));
      NodeManager daemon = ExitHooks.closing(() -> new ForegroundNode(start.get())).node();
      var unused =
          daemon
              .ready()
              .thenRun(() -> System.out.println("The NodeManager is ready at " + daemon.id()));
      ConfigCommand.warnOfMisspeltKeys();
      daemon.stopped().join();
    }
  }

  @Command(
      name = "zookeeper",
      description = "Run one server of the ResourceManagers' ZooKeeper ensemble in the foreground.",
      footer = "%nIt is the one in hadoop.zk.address that this WEFT_HOME has the credentials of.")
  public static final class ZooKeeperCommand extends DaemonCommand {
    @Override
    void run(WeftHome home, Settings settings) {
      var unused = ExitHooks.closing(() -> DaemonLog.open(home, "zookeeper", settings));
      EnsembleMember member = ExitHooks.closing(() -> new EnsembleMember(settings, home));
      System.out.println("ZooKeeper is starting at " + member.endpoint());
      member.serve();
    }
  }
}
