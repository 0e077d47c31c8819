package io.weft.cli.daemons;

import io.weft.cli.config.Slips;
import io.weft.cli.frame.Exit;
import io.weft.cli.frame.Overrides;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.nm.NodeManager;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "nodemanager", description = "Run a NodeManager in the foreground.")
public final class NodeManagerCommand implements Runnable {
  @Mixin private Overrides overrides = new Overrides();

  @Override
  public void run() {
    WeftHome home = WeftHome.current();
    Settings settings = overrides.settings();
    ClusterAccess access = new ClusterFinder(home).asNode(settings);
    NodeManager daemon = Exit.closing(() -> NodeManager.start(settings, home, access));
    var unused =
        daemon
            .ready()
            .thenRun(() -> System.out.println("The NodeManager is ready at " + daemon.id()));
    Slips.warnOfThoseInSiteFiles();
    daemon.stopped().join();
  }
}
