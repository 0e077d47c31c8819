package io.weft.rm.simulation;

import com.google.common.collect.Maps;
import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationTokens;
import io.weft.proto.ContainerExit;
import io.weft.proto.DelegationToken;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeFarewell;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.proto.NodeWelcome;
import io.weft.proto.StagingFolderProto;
import io.weft.proto.StartMaster;
import io.weft.proto.StopOrder;
import io.weft.proto.TokensInUse;
import io.weft.proto.Usage;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.scheduler.User;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A NodeManager as nm_rm.proto describes it. Its containers run until they are told to exit. */
public final class SimulatedNode {
  private static final Duration RECONNECT_DELAY = Duration.ofMillis(50);

  private final SimulatedCluster cluster;
  private final NodeId id;
  private final Resources capacity;
  private final Map<ContainerId, GrantIdentifier> running = new LinkedHashMap<>();
  private final Map<ContainerId, ContainerExit> exits = new LinkedHashMap<>();
  private final Map<ContainerId, GrantIdentifier> endedGrants = new HashMap<>();
  private final Set<ContainerId> spentGrants = new HashSet<>();
  private final Set<ApplicationId> applications = new LinkedHashSet<>();
  private final List<MasterBootstrap> masters = new ArrayList<>();
  private final List<StopOrder> stops = new ArrayList<>();
  private final List<ApplicationId> discardedStaging = new ArrayList<>();
  private final Map<ApplicationId, ApplicationTokens> tokens = new HashMap<>();
  private final Set<ApplicationId> unaggregated = new LinkedHashSet<>();
  private boolean aggregates = true;
  private Link<NodeMessage, NodeOrder> link;
  private Timer heartbeat = Timer.NONE;
  private String healthProblem = "";
  private String clusterFolderProblem = "";
  private String dismissal = "";
  private final List<NodeOrder> unread = new ArrayList<>();
  private boolean silent;
  private boolean reachesClusterFolder = true;
  private boolean frozen;
  private long sequence;
  private long epoch;

  SimulatedNode(SimulatedCluster cluster, NodeId id, Resources capacity) {
    this.cluster = cluster;
    this.id = id;
    this.capacity = capacity;
  }

  public NodeId id() {
    return id;
  }

  public Set<ContainerId> running() {
    return running.keySet();
  }

  public GrantIdentifier grantOf(ContainerId container) {
    return running.get(container);
  }

  public Set<ContainerId> unacknowledgedExits() {
    return exits.keySet();
  }

  /** Those that have files here. */
  public Set<ApplicationId> applications() {
    return applications;
  }

  /** What each ApplicationMaster that started here was handed. */
  public List<MasterBootstrap> masters() {
    return masters;
  }

  public List<ApplicationId> discardedStaging() {
    return discardedStaging;
  }

  public void loseClusterFolder() {
    reachesClusterFolder = false;
  }

  public List<DelegationToken> tokensOf(ApplicationId application) {
    return tokens.getOrDefault(application, ApplicationTokens.getDefaultInstance()).getTokensList();
  }

  /** While that is off, it needs the tokens of applications that have ended. */
  public void setAggregatesLogs(boolean aggregates) {
    this.aggregates = aggregates;
  }

  /** Keeps its containers and records, and loses what was in memory. */
  public void restart() {
    tokens.clear();
    breakStream();
  }

  /** Why the ResourceManager sent it away, if it has. */
  public String dismissal() {
    return dismissal;
  }

  public List<StopOrder> stops() {
    return stops;
  }

  /** Starts a container, unless its grant is void. */
  public boolean launch(Grant grant) {
    return start(
        cluster
            .secrets()
            .generation(grant.getSigned().getKeyId())
            .orElseThrow()
            .forNode(id)
            .verifyGrant(grant.getSigned()));
  }

  public void exit(ContainerId container, ExitReason reason, int code) {
    if (running.containsKey(container)) {
      end(
          ContainerExit.newBuilder()
              .setContainer(container.toProto())
              .setReason(reason)
              .setExitCode(code));
    }
  }

  public void exitHavingUsed(ContainerId container, Usage usage) {
    end(
        ContainerExit.newBuilder()
            .setContainer(container.toProto())
            .setReason(ExitReason.EXITED)
            .setEndedAtMs(cluster.time().wallMs())
            .setUsage(usage));
  }

  public void report(NodeHeartbeat.Builder news) {
    news.setClusterFolderProblem(clusterFolderProblem);
    send(NodeMessage.newBuilder().setHeartbeat(news.setHealthProblem(healthProblem)));
  }

  public void setHealthProblem(String problem) {
    healthProblem = problem;
    report(NodeHeartbeat.newBuilder());
  }

  public void setClusterFolderProblem(String problem) {
    clusterFolderProblem = problem;
  }

  public void unregister() {
    send(NodeMessage.newBuilder().setFarewell(NodeFarewell.getDefaultInstance()));
    silent = true;
  }

  public void breakStream() {
    if (link != null) {
      link.cut();
    }
  }

  /** Cuts it off from the ResourceManager. Its containers run on. */
  public void fallSilent() {
    silent = true;
    breakStream();
  }

  /** It neither speaks nor listens any more, and its connection stays open. */
  public void freeze() {
    frozen = true;
  }

  public void thaw() {
    frozen = false;
    unread.forEach(this::obey);
    unread.clear();
  }

  public void comeBack() {
    silent = false;
    connect();
  }

  /** Loses its containers and its records of them. */
  public void reboot() {
    running.clear();
    exits.clear();
    applications.clear();
    breakStream();
  }

  void connect() {
    if (link != null || silent) {
      return;
    }
    link =
        new Link<>(
            cluster,
            sender -> cluster.core().nodes().attach(ResolvedHost.unknown(id.host()), sender),
            this::obey,
            reason -> {
              if (!reason.isRetryable()) {
                dismissal = reason.getMessage();
                silent = true;
              }
              link = null;
              heartbeat.cancel();
              cluster.time().after(RECONNECT_DELAY, this::connect);
            });
    sequence = 0;
    send(
        NodeMessage.newBuilder()
            .setRegistration(
                NodeRegistration.newBuilder()
                    .setAddress(NodeAddress.newBuilder().setId(id.toProto()).setProcessors(2))
                    .setCapacity(capacity.toProto())
                    .addAllContainers(running.values())
                    .addAllExits(exits.values())
                    .addAllEndedGrants(Maps.filterKeys(endedGrants, exits::containsKey).values())
                    .addAllApplications(applications.stream().map(ApplicationId::toProto).toList())
                    .setEpoch(epoch)));
    epoch = cluster.core().describe(User.named("node")).getEpoch();
  }

  private void obey(NodeOrder order) {
    if (frozen) {
      unread.add(order);
      return;
    }
    if (order.hasWelcome()) {
      beat(order.getWelcome());
    }
    order.getTokensList().forEach(it -> tokens.put(ApplicationId.from(it.getApplication()), it));
    for (StartMaster start : order.getStartsList()) {
      if (start(start.getGrant())) {
        masters.add(bootstrapOf(start));
      }
    }
    for (StopOrder stop : order.getStopsList()) {
      stops.add(stop);
      end(
          ContainerExit.newBuilder()
              .setContainer(stop.getContainer())
              .setReason(stop.getReason())
              .setDiagnostics(stop.getDiagnostics()));
    }
    for (GrantIdentifier resized : order.getResizesList()) {
      if (running.replace(ContainerId.from(resized.getContainer()), resized) != null) {
        report(NodeHeartbeat.newBuilder().addStarted(resized));
      }
    }
    for (ApplicationIdProto finished : order.getFinishedApplicationsList()) {
      applications.remove(ApplicationId.from(finished));
      List.copyOf(running.keySet()).stream()
          .filter(container -> container.application().equals(ApplicationId.from(finished)))
          .forEach(container -> exit(container, ExitReason.APPLICATION_FINISHED, 143));
    }
    for (StagingFolderProto folder : order.getDiscardStagingList()) {
      if (reachesClusterFolder) {
        discardedStaging.add(ApplicationId.from(folder.getApplication()));
        report(NodeHeartbeat.newBuilder().addDiscardedStaging(folder.getApplication()));
      }
    }
    order.getAcknowledgedExitsList().forEach(seen -> exits.remove(ContainerId.from(seen)));
  }

  private boolean start(GrantIdentifier grant) {
    ContainerId container = ContainerId.from(grant.getContainer());
    if (!spentGrants.add(container)) {
      return false;
    }
    running.put(container, grant);
    applications.add(container.application());
    unaggregated.add(container.application());
    report(NodeHeartbeat.newBuilder().addStarted(grant));
    return true;
  }

  private void end(ContainerExit.Builder exit) {
    ContainerId container = ContainerId.from(exit.getContainer());
    spentGrants.add(container);
    Optional.ofNullable(running.remove(container))
        .ifPresent(grant -> endedGrants.put(container, grant));
    report(
        NodeHeartbeat.newBuilder()
            .addExits(exits.computeIfAbsent(container, first -> exit.build())));
  }

  private void beat(NodeWelcome welcome) {
    if (aggregates) {
      unaggregated.retainAll(applications);
    }
    NodeHeartbeat.Builder news = NodeHeartbeat.newBuilder();
    report(welcome.getHandsOutTokens() ? news.setTokensInUse(tokensInUse()) : news);
    Duration interval = Duration.ofMillis(welcome.getHeartbeatIntervalMs());
    heartbeat = cluster.time().after(interval, () -> beat(welcome));
  }

  private TokensInUse tokensInUse() {
    TokensInUse.Builder inUse = TokensInUse.newBuilder();
    for (ApplicationId application : unaggregated) {
      inUse.addApplications(
          TokensInUse.Entry.newBuilder()
              .setApplication(application.toProto())
              .setVersion(
                  tokens.containsKey(application) ? tokens.get(application).getVersion() : 0));
    }
    return inUse.build();
  }

  private void send(NodeMessage.Builder message) {
    if (link != null && !frozen) {
      link.request(message.setSequence(++sequence).build());
    }
  }

  private static MasterBootstrap bootstrapOf(StartMaster start) {
    try {
      return MasterBootstrap.parseFrom(
          start.getSpec().getSecretsOrThrow(ContainerVariables.MASTER_SECRET));
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError(e);
    }
  }
}
