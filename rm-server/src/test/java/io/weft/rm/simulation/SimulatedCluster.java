package io.weft.rm.simulation;

import io.weft.common.cluster.HighAvailability;
import io.weft.common.config.Settings;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.loop.EventLoop;
import io.weft.common.resources.Resources;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.common.testing.ProcessLoop;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.ListNodesResponse;
import io.weft.proto.NodeIdProto;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.Standing;
import io.weft.rm.core.ResourceManagerCore;
import io.weft.rm.delegation.DelegationPolicy;
import io.weft.rm.delegation.DelegationServices;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.store.StoredState;
import io.weft.rm.term.ResourceManagerLimits;
import io.weft.rm.term.Term;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** The production core with a simulated clock, network and store. One seed gives one history. */
public final class SimulatedCluster {
  private static final int MAX_LATENCY_MS = 8;
  private static final SigningKey ROOT_KEY = new SigningKey(1, new byte[SigningKey.SECRET_BYTES]);

  private final SimulatedLoop time = new SimulatedLoop();
  private final Random random;
  private final Settings settings;
  private final SimulatedStore store;
  private final SimulatedNameNode nameNode;
  private final List<SimulatedNode> nodes = new ArrayList<>();
  private final List<Runnable> connections = new ArrayList<>();
  private ProcessLoop coreLoop;
  private RootSecrets secrets = RootSecrets.of(ROOT_KEY);
  private HostLists hostLists = HostLists.OPEN;
  private ResourceManagerCore core;

  public SimulatedCluster(long seed, Settings settings) {
    this.random = new Random(seed);
    this.nameNode = new SimulatedNameNode(time);
    this.settings = settings;
    this.store = new SimulatedStore(time, random);
    start();
  }

  public SimulatedLoop time() {
    return time;
  }

  public SimulatedStore store() {
    return store;
  }

  /** It is called only if the settings turn Kerberos on. */
  public SimulatedNameNode nameNode() {
    return nameNode;
  }

  public ResourceManagerCore core() {
    return core;
  }

  public SigningKey rootKey() {
    return ROOT_KEY;
  }

  public RootSecrets secrets() {
    return secrets;
  }

  /** For the next start. */
  public void install(RootSecrets next) {
    secrets = next;
  }

  public List<SimulatedNode> nodes() {
    return nodes;
  }

  public SimulatedNode addNode(Resources capacity) {
    SimulatedNode node = new SimulatedNode(this, new NodeId("host" + nodes.size(), 1), capacity);
    nodes.add(node);
    node.connect();
    return node;
  }

  public SimulatedNode node(NodeIdProto id) {
    return nodes.stream().filter(node -> node.id().equals(NodeId.from(id))).findAny().orElseThrow();
  }

  /** Edits the include and exclude lists, and has them read. */
  public CompletableFuture<ListNodesResponse> refreshNodes(
      HostLists lists, RefreshNodesRequest request) {
    hostLists = lists;
    return core.nodes().applyLists(lists, request);
  }

  /** Kills the ResourceManager between two events, and starts another on the same store. */
  public void crashAndRestart() {
    coreLoop.kill();
    store.crash();
    connections.forEach(Runnable::run);
    connections.clear();
    start();
  }

  Duration latency() {
    return Duration.ofMillis(random.nextInt(MAX_LATENCY_MS));
  }

  EventLoop coreLoop() {
    return coreLoop;
  }

  void breakOnCrash(Runnable cut) {
    connections.add(cut);
  }

  private DelegationServices delegation() {
    DelegationPolicy policy =
        DelegationPolicy.of(settings, "rm/host@REALM", "rm", URI.create("hdfs://namenode/weft"));
    return new DelegationServices(policy, nameNode, /* files= */ null);
  }

  private void start() {
    coreLoop = new ProcessLoop(time);
    StoredState stored = store.takeOver();
    Term term =
        new Term(
            stored.epoch(),
            stored.clusterTimestamp(),
            secrets,
            URI.create("file:///cluster"),
            HighAvailability.in(settings)
                .map(HighAvailability::addresses)
                .orElse(List.of(new Endpoint(Endpoint.LOOPBACK, 1))),
            Standing::getDefaultInstance,
            ResourceManagerLimits.from(settings),
            coreLoop,
            store.writingFor(coreLoop),
            KerberosKeys.isEnabled(settings) ? Optional.of(delegation()) : Optional.empty());
    core =
        new ResourceManagerCore(
            term,
            EditedQueueFiles.recovered(
                SchedulerConfiguration.load(settings, List.of()), stored.records()),
            hostLists,
            stored.records());
  }
}
