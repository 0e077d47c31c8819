package io.weft.cli.local;

import io.weft.cli.daemons.FrontEnds;
import io.weft.cli.frame.SettingOptions;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.sdk.client.WeftClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "dev", description = "Run a whole cluster on this machine, until Ctrl-C.")
public final class DevCommand implements Runnable {
  private static final int MAX_NODES = 64;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "How many nodes divide the machine (default: 1).")
  private int nodes = 1;

  @Mixin private SettingOptions overrides = new SettingOptions();

  @Override
  public void run() {
    if (nodes < 1 || nodes > MAX_NODES) {
      throw WeftException.invalidRequest(
          "--nodes must be from 1 to " + MAX_NODES + ", not " + nodes + ".");
    }
    WeftHome home = WeftHome.current();
    LocalCluster cluster =
        LocalCluster.start(
            home,
            SettingsFiles.current(),
            overrides.values(),
            nodes,
            FrontEnds.all(),
            FrontEnds.ofNode());
    Endpoint address = cluster.access().resourceManagers().get(0);
    new ClusterFinder(home).announceDevCluster(address);
    String webUrl;
    try (WeftClient client = WeftClient.connect(cluster.access())) {
      webUrl = client.cluster().getWebUrl();
    }
    System.out.printf(
        "weft is ready at %s, with %s of %s.%nIts web UI is at %s, and 'weft ui' signs you in.%n"
            + "Commands with WEFT_HOME=%s find it. Ctrl-C stops it.%n",
        address,
        nodes == 1 ? "1 node" : nodes + " nodes",
        cluster.nodeCapacity(),
        webUrl,
        home.root());
    cluster.stopped().join();
  }
}
