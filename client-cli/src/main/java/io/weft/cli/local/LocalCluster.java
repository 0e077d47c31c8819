package io.weft.cli.local;

import io.weft.bridge.BridgeKeys;
import io.weft.cli.frame.ExitHooks;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.TlsKeys;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.resources.Resources;
import io.weft.nm.MachineCapacity;
import io.weft.nm.NodeKeys;
import io.weft.nm.NodeManager;
import io.weft.nm.NodeShutdown;
import io.weft.nm.accounts.AccountKeys;
import io.weft.nm.frontend.NodeFrontEnd;
import io.weft.nm.logs.LogKeys;
import io.weft.nm.web.NodeWebKeys;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.rm.ResourceManager;
import io.weft.rm.scheduler.SchedulerKeys;
import io.weft.rm.service.FrontEnd;
import io.weft.rm.store.StoreKeys;
import io.weft.rm.web.http.WebKeys;
import io.weft.sdk.client.WeftClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A whole single-user cluster in this process, which stops when the process does.
 *
 * @param stopped completes when any of its daemons has stopped
 */
record LocalCluster(
    ClusterAccess access, Resources nodeCapacity, CompletableFuture<Object> stopped) {
  private static final long HEALTH_CHECK_SECONDS = 5;
  private static final int LEAST_NODE_MEMORY_MB = 128;

  /**
   * Whatever the files say: they may describe a real cluster, with which this one must not meddle.
   */
  private static final Map<String, String> SELF_CONTAINED =
      Map.ofEntries(
          Map.entry(
              ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(), Endpoint.ANY_LOOPBACK_PORT.toString()),
          Map.entry(ClusterKeys.HA_ENABLED.name(), "false"),
          Map.entry(ClusterKeys.CLUSTER_DIR.name(), ""),
          Map.entry(KerberosKeys.AUTHENTICATION.name(), "simple"),
          Map.entry(StoreKeys.ADDRESS.name(), ""),
          Map.entry(StoreKeys.HADOOP_ADDRESS.name(), ""),
          Map.entry(NodeKeys.ADDRESS.name(), ""),
          Map.entry(NodeWebKeys.ADDRESS.name(), ""),
          Map.entry(NodeKeys.RECOVERY.name(), "false"),
          // All its nodes start with it, so it need not wait long for any.
          Map.entry(SchedulerKeys.REFUSAL_DELAY.name(), "2000"),
          Map.entry(AccountKeys.ALLOW_ROOT.name(), "true"),
          Map.entry(AccountKeys.SHARE_ACCOUNT.name(), "true"),
          Map.entry(WebKeys.ADDRESS.name(), ""),
          Map.entry(BridgeKeys.ENABLED.name(), "true"),
          Map.entry(BridgeKeys.ADDRESS.name(), ""),
          Map.entry(BridgeKeys.NODE_PORT.name(), ""),
          Map.entry(BridgeKeys.TRUST_CLAIMED_USERS.name(), ""));

  static final Map<String, String> LOGS_STAY_ON_THE_NODE =
      Map.of(LogKeys.AGGREGATE.name(), "false");

  private static final Map<String, String> ON_LOOPBACK =
      Map.of(
          NodeKeys.HOST.name(), "",
          TlsKeys.NODE_BIND_HOST.name(), "",
          TlsKeys.RESOURCE_MANAGER_BIND_HOST.name(), "");

  /** Returns once every node can take work. */
  static LocalCluster start(
      WeftHome home,
      Settings files,
      Map<String, String> overrides,
      int nodeCount,
      List<FrontEnd> frontEnds,
      List<NodeFrontEnd> nodeFrontEnds) {
    Settings settings =
        withShareOfMachine(files.with(SELF_CONTAINED).with(ON_LOOPBACK).with(overrides), nodeCount);
    home.credentials().initialize(System.getProperty("user.name"));

    ResourceManager resourceManager =
        ExitHooks.closing(() -> ResourceManager.start(settings, home, frontEnds));
    List<Endpoint> address = List.of(resourceManager.endpoint());
    ClusterAccess asNode = new ClusterAccess(address, home.credentials().nodeToken());
    List<CompletableFuture<?>> stops = new ArrayList<>(List.of(resourceManager.stopped()));
    List<CompletableFuture<?>> starts = new ArrayList<>();
    for (int i = 0; i < nodeCount; i++) {
      NodeManager node =
          ExitHooks.closing(() -> NodeManager.start(settings, home, asNode, nodeFrontEnds));
      starts.add(node.ready());
      stops.add(node.stopped());
    }
    CompletableFuture<Object> stopped =
        CompletableFuture.anyOf(stops.toArray(CompletableFuture<?>[]::new));
    ClusterAccess asUser = new ClusterAccess(address, home.credentials().ownToken());
    CompletableFuture<Object> settled =
        CompletableFuture.anyOf(
            stopped, CompletableFuture.allOf(starts.toArray(CompletableFuture<?>[]::new)));
    while (!settled
        .thenApply(unused -> true)
        .completeOnTimeout(false, HEALTH_CHECK_SECONDS, TimeUnit.SECONDS)
        .join()) {
      requireHealthyNodes(asUser);
    }
    return new LocalCluster(asUser, MachineCapacity.of(settings), stopped);
  }

  /** Ends the containers of a cluster that was killed. No ResourceManager is started for that. */
  static void retire(WeftHome home, Settings files) {
    Settings settings = files.with(SELF_CONTAINED).with(ON_LOOPBACK).with(LOGS_STAY_ON_THE_NODE);
    ClusterAccess nobody =
        new ClusterAccess(List.of(Endpoint.ANY_LOOPBACK_PORT), home.credentials().nodeToken());
    var unused =
        NodeShutdown.stopAll(
            home, () -> NodeManager.startToRetire(settings, home, nobody, List.of()));
  }

  /** Someone is waiting for this cluster, so a node that cannot work is an error. */
  private static void requireHealthyNodes(ClusterAccess access) {
    try (WeftClient client = WeftClient.connect(access)) {
      List<NodeReport> unhealthy =
          client.nodes(List.of(NodeState.NODE_UNHEALTHY)).stream()
              .filter(node -> node.getTrouble() == NodeReport.Trouble.SICK)
              .toList();
      if (!unhealthy.isEmpty()) {
        throw WeftException.invalidConfiguration(
            "The cluster cannot start. " + unhealthy.get(0).getHealthReport());
      }
    }
  }

  private static Settings withShareOfMachine(Settings settings, int nodeCount) {
    Resources machine = MachineCapacity.detect();
    Map<String, String> share = new HashMap<>();
    if (!settings.isSet(NodeKeys.MEMORY_MB)) {
      if (machine.memoryMb() / nodeCount < LEAST_NODE_MEMORY_MB) {
        throw WeftException.invalidRequest(
            "This machine offers "
                + machine
                + ", which is too little for "
                + nodeCount
                + " nodes. Ask for fewer.");
      }
      share.put(NodeKeys.MEMORY_MB.name(), Long.toString(machine.memoryMb() / nodeCount));
    }
    if (!settings.isSet(NodeKeys.VCORES)) {
      share.put(NodeKeys.VCORES.name(), Long.toString(Math.max(1, machine.vcores() / nodeCount)));
    }
    return settings.with(share);
  }
}
