package io.weft.rm.scheduler.engine;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.proto.BacklogProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.QueueStatus;
import io.weft.rm.scheduler.ApplicationOutlook;
import io.weft.rm.scheduler.ApplicationSpec;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.Decisions;
import io.weft.rm.scheduler.NodeSpec;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.accounts.SchedulerQueue;
import io.weft.rm.scheduler.engine.explanations.SchedulerReports;
import io.weft.rm.scheduler.engine.explanations.WaitExplainer;
import io.weft.rm.scheduler.engine.nodes.ClusterNodes;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.placement.Allocator;
import io.weft.rm.scheduler.engine.placement.AskHandler;
import io.weft.rm.scheduler.engine.placement.PlacedContainers;
import io.weft.rm.scheduler.engine.placement.Reservations;
import io.weft.rm.scheduler.engine.preemption.Rebalancer;
import io.weft.rm.scheduler.engine.queues.Feasibility;
import io.weft.rm.scheduler.engine.queues.MasterLimits;
import io.weft.rm.scheduler.engine.queues.QueueTree;
import io.weft.rm.scheduler.engine.queues.QueuedApplications;
import io.weft.rm.scheduler.engine.queues.RunningAppLimits;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import io.weft.rm.scheduler.policy.QueuePaths;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** The one engine behind every policy. It holds the parts, and calls them in the right order. */
public final class SchedulingEngine implements Scheduler {
  private static final OptionalLong AT_ONCE = OptionalLong.of(0);

  private final ClusterNodes nodes = new ClusterNodes();
  private final Map<Partition, Rebalancer> rebalancers = new HashMap<>();
  private final SchedulerContext context;
  private final QueueTree queues;
  private final Feasibility feasibility;
  private final MasterLimits masterLimits;
  private final RunningAppLimits runningLimits;
  private final QueuedApplications applications;
  private final PlacedContainers containers;
  private final Reservations reservations;
  private final AskHandler asks;
  private final WaitExplainer explainer;
  private final SchedulerReports reports;
  private final Runnable rescaleSoon;
  private Timer review = Timer.NONE;

  public SchedulingEngine(SchedulerConfiguration configuration, Clock clock) {
    context = new SchedulerContext(configuration, clock);
    queues = new QueueTree(context.layout().root(), nodes.partitionsAndLoans());
    feasibility = new Feasibility(context, nodes);
    masterLimits = new MasterLimits(context);
    runningLimits = new RunningAppLimits(context, nodes, masterLimits);
    applications = new QueuedApplications(context, queues, feasibility, runningLimits);
    containers = new PlacedContainers(context);
    reservations = new Reservations(context, containers);
    asks = new AskHandler(context, nodes, feasibility, reservations, runningLimits, masterLimits);
    explainer =
        new WaitExplainer(context, nodes, feasibility, runningLimits, masterLimits, reservations);
    reports = new SchedulerReports(context, nodes, reservations);
    rescaleSoon =
        context
            .timers()
            .coalescing(
                SchedulerContext.SWEEP_INTERVAL_MS,
                () -> nodes.partitionsAndLoans().forEach(this::rescale));
  }

  @Override
  public Decisions schedule(Function<ApplicationId, ContainerId> nextContainerId) {
    context.timers().runDue();
    followCapacity();
    if (nodes.awaited() == 0) {
      masterLimits.admit();
    }
    List<QueueAccount> roots = queues.roots();
    if (!new Allocator(context, containers, reservations, asks, nextContainerId).run(roots)) {
      return context.decisions().take(false, AT_ONCE);
    }
    boolean roomWanted = false;
    boolean changed = false;
    for (QueueAccount root : roots) {
      if (!root.partition().isOfLoans()) {
        roomWanted |= !root.usage().pending().isNone();
        changed |= rebalancer(root.partition()).run(root);
      }
    }
    return context.decisions().take(roomWanted, changed ? AT_ONCE : context.timers().nextInMs());
  }

  private Rebalancer rebalancer(Partition partition) {
    return rebalancers.computeIfAbsent(
        partition.lender(), key -> new Rebalancer(context, containers, reservations));
  }

  /** Brings shares into line with the nodes: at once, unless they have only grown a little. */
  private void followCapacity() {
    for (Partition partition : nodes.partitionsAndLoans()) {
      if (partition.mustRescaleNow()) {
        rescale(partition);
      } else if (!partition.isRescaled()) {
        rescaleSoon.run();
      }
    }
  }

  private void rescale(Partition partition) {
    if (partition.isRescaled()) {
      return;
    }
    partition.rescale();
    queues.root().account(partition).rescaleAsRoot();
    for (SchedulerApplication application : applications.all()) {
      for (Demand demand : application.demands()) {
        if (demand.isParked() && demand.partition().equals(partition)) {
          demand.retry();
        } else if (partition.isOfLoans()) {
          demand.loanRequests().forEach(Demand::retry);
        }
      }
    }
    masterLimits.recheckAll();
  }

  @Override
  public void putNode(NodeSpec spec) {
    SchedulerNode node = nodes.get(spec.id());
    if (node == null) {
      boolean wasAwaiting = nodes.awaited() > 0;
      nodes.add(spec);
      reviewDemandsLater();
      if (wasAwaiting && nodes.awaited() == 0) {
        // In the next pass, by when this node's containers have been recovered.
        context.timers().after(0, this::stopAwaitingNodes);
      }
    } else if (!node.spec().equals(spec)) {
      reservations.cancelAll(reservations.on(node));
      asks.changeAround(
          containers.on(node),
          () -> containers.rebook(node, () -> node.change(spec, nodes.partition(spec.label()))));
      masterLimits.recheckAll();
      reviewDemandsLater();
    }
  }

  @Override
  public void setSharedLabels(Collection<String> labels) {
    nodes.share(labels);
    applications.all().forEach(application -> application.demands().forEach(asks::requestLoans));
    reviewDemandsLater();
  }

  @Override
  public void setNodeUsable(NodeId id, boolean usable) {
    SchedulerNode node = nodes.get(id);
    if (node != null && node.isUsable() != usable) {
      reservations.cancelAll(reservations.on(node));
      node.setUsable(usable);
    }
  }

  @Override
  public void setNodeSuspect(NodeId id, boolean suspect) {
    SchedulerNode node = nodes.get(id);
    if (node != null && node.isSuspect() != suspect) {
      containers.rebook(node, () -> node.setSuspect(suspect));
      masterLimits.recheckAll();
    }
  }

  @Override
  public void removeNode(NodeId id) {
    SchedulerNode node = nodes.get(id);
    if (node != null) {
      List.copyOf(containers.on(node)).forEach(container -> release(container.id()));
      reservations.cancelAll(reservations.on(node));
      containers.forget(node);
      nodes.remove(node);
      reviewDemandsLater();
    }
  }

  /** For a leader that takes over a cluster, whose nodes will report to it one by one. */
  public void expectNodes() {
    feasibility.expectNodes();
    context.timers().after(refusalDelayMs(), this::reviewDemands);
  }

  /**
   * Until these nodes have reported, or the time is up, nobody knows what the readmitted
   * applications hold. So nothing that counts against a limit is granted meanwhile.
   */
  public void awaitNodes(Collection<NodeId> unreported, Duration longest) {
    if (!unreported.isEmpty() && !applications.all().isEmpty()) {
      nodes.await(unreported);
      context.timers().after(longest.toMillis(), this::stopAwaitingNodes);
    }
  }

  private void stopAwaitingNodes() {
    nodes.await(List.of());
    applications.all().forEach(application -> application.demands().forEach(runningLimits::offer));
  }

  private void reviewDemands() {
    applications.all().forEach(asks::refuseImpossible);
  }

  /** Once things have settled, refuses the waiting asks that the change has made impossible. */
  private void reviewDemandsLater() {
    review.cancel();
    if (!applications.all().isEmpty()) {
      review = context.timers().after(refusalDelayMs(), this::reviewDemands);
    }
  }

  private long refusalDelayMs() {
    return context.configuration().refusalDelay().toMillis();
  }

  @Override
  public String admit(ApplicationSpec application) {
    return applications.admit(application).queue().path();
  }

  @Override
  public void readmit(ApplicationSpec application) {
    feasibility.expectNodes();
    applications.readmit(application);
    reviewDemandsLater();
  }

  @Override
  public void resume(ApplicationId application) {
    runningLimits.forceStart(applications.get(application));
  }

  @Override
  public void defer(ApplicationId application) {
    applications.defer(applications.get(application));
  }

  @Override
  public void makeEligible(ApplicationId application, long atMs) {
    applications.makeEligible(applications.get(application), atMs);
  }

  @Override
  public void remove(ApplicationId id) {
    clearAsks(id);
    applications.find(id).ifPresent(applications::remove);
  }

  @Override
  public void askForMaster(ApplicationId id, Collection<NodeId> avoiding) {
    SchedulerApplication application = applications.get(id);
    Demand demand = asks.askForMaster(application, avoiding);
    if (feasibility.refusalOfWaiting(demand, application.queue()).isPresent()) {
      reviewDemandsLater();
    }
  }

  @Override
  public void ask(ApplicationId application, Ask ask) {
    asks.ask(applications.get(application), ask);
  }

  @Override
  public long largestMemoryMb(ApplicationId application, Ask ask) {
    return asks.largestMemoryMb(applications.get(application), ask);
  }

  @Override
  public long largestMasterMemoryMb(ApplicationId application) {
    return asks.largestMasterMemoryMb(applications.get(application));
  }

  @Override
  public void setMasterMemory(ApplicationId application, long memoryMb) {
    applications.get(application).setMasterMemory(memoryMb);
  }

  @Override
  public void updateBlacklist(
      ApplicationId application, Collection<String> additions, Collection<String> removals) {
    asks.updateBlacklist(applications.get(application), additions, removals);
  }

  @Override
  public void requireImages(ApplicationId application, boolean forMaster) {
    applications.find(application).ifPresent(found -> asks.requireImages(found, forMaster));
  }

  @Override
  public void clearAsks(ApplicationId application) {
    applications.find(application).ifPresent(asks::closeAll);
  }

  @Override
  public void release(ContainerId id) {
    if (asks.hasIncreases()) {
      containers.find(id).ifPresent(asks::withdrawIncrease);
    }
    SchedulerContainer container = containers.release(id);
    if (container == null) {
      Optional.ofNullable(containers.releaseOrphan(id)).ifPresent(reservations::roomFreedOn);
      return;
    }
    if (container.isMaster()) {
      masterLimits.recheck(container.account());
    }
    reservations.roomFreedOn(container.node());
    applications.forgetIfDone(container.application());
  }

  @Override
  public boolean askToResize(ContainerId id, Resources size) {
    SchedulerContainer container =
        containers
            .find(id)
            .filter(found -> !found.application().isRemoved())
            .orElseThrow(
                () -> new WeftException(ErrorCode.CONTAINER_NOT_FOUND, id + " holds no room."));
    return asks.askToResize(container, size);
  }

  @Override
  public void setSize(ContainerId id, Resources size) {
    SchedulerContainer container = containers.find(id).orElse(null);
    if (container != null && !container.size().equals(size)) {
      asks.changeAround(List.of(container), () -> container.resize(size));
      reservations.roomFreedOn(container.node());
    }
  }

  @Override
  public void recover(
      ContainerId id, NodeId nodeId, Resources resources, boolean master, boolean borrowed) {
    SchedulerNode node = Objects.requireNonNull(nodes.get(nodeId), "the node is unknown");
    Optional<SchedulerApplication> application = applications.find(id.application());
    if (containers.has(id)) {
      return;
    }
    if (application.isEmpty()) {
      containers.placeOrphan(id, node, resources);
      return;
    }
    SchedulerContainer container =
        containers.place(id, application.get(), node, resources, master, borrowed);
    container.account().book(container.usage());
    runningLimits.forceStart(application.get());
  }

  @Override
  public ApplicationOutlook outlook(ApplicationId id) {
    followCapacity();
    return applications
        .find(id)
        .map(this::outlook)
        .orElse(new ApplicationOutlook(Resources.NONE, Resources.NONE));
  }

  private ApplicationOutlook outlook(SchedulerApplication application) {
    Resources surplus = Resources.NONE;
    for (ApplicationAccount account : application.accounts()) {
      surplus = surplus.plus(rebalancer(account.partition()).surplusOf(account));
    }
    ApplicationAccount account = application.account(nodes.partition(application.labelFor("")));
    return new ApplicationOutlook(reports.headroom(account), surplus);
  }

  @Override
  public BacklogProto backlog(ApplicationId application) {
    return reports.backlog(applications.find(application).stream().toList());
  }

  @Override
  public List<String> why(ApplicationId application) {
    followCapacity();
    return applications.find(application).map(explainer::why).orElse(List.of());
  }

  @Override
  public Resources minimumAllocation() {
    return context.sizes().minimum();
  }

  @Override
  public Resources allocationIncrement() {
    return context.sizes().increment();
  }

  @Override
  public Resources maximumAllocation() {
    return feasibility.largestContainer(Optional.empty());
  }

  @Override
  public Resources maximumAllocation(ApplicationId id) {
    return feasibility.largestContainer(applications.find(id).map(SchedulerApplication::queue));
  }

  @Override
  public boolean appliesRightSizes(ApplicationId id) {
    return applications.get(id).queue().definition().limits().eachApplication().rightSizes();
  }

  @Override
  public Resources normalize(Resources request) {
    return context.sizes().normalize(request);
  }

  @Override
  public String move(ApplicationId id, String queue, User user) {
    SchedulerApplication application = applications.get(id);
    followCapacity();
    applications.move(application, queue.strip(), user);
    return application.queue().path();
  }

  @Override
  public int setPriority(ApplicationId id, int priority) {
    SchedulerApplication application = applications.get(id);
    applications.setPriority(application, priority);
    return application.priority();
  }

  @Override
  public int priorityOf(ApplicationId id) {
    return applications.get(id).priority();
  }

  @Override
  public void setExpiry(ApplicationId application, long atMs) {
    applications.find(application).ifPresent(found -> applications.setExpiry(found, atMs));
  }

  @Override
  public long expiryOf(ApplicationId application) {
    return applications.expiryOf(application);
  }

  @Override
  public boolean maySubmit(User user, String path) {
    SchedulerQueue queue = queues.get(path);
    return queue != null && queue.acceptsFrom(user);
  }

  @Override
  public boolean mayAdminister(User user, String path) {
    // A queue that was made on demand may have gone, but the queues above it still have a say.
    for (String each = path; !each.isEmpty(); each = QueuePaths.parent(each)) {
      SchedulerQueue queue = queues.get(each);
      if (queue != null) {
        return queue.isAdministeredBy(user);
      }
    }
    return user.administrator();
  }

  @Override
  public List<QueueStatus> queues() {
    followCapacity();
    return reports.queuesBelow(queues.root().account(nodes.partition("")));
  }

  @Override
  public void checkRefresh(SchedulerConfiguration configuration) {
    if (!configuration.policyName().equals(context.configuration().policyName())
        || configuration.layout().countsVcores() != context.layout().countsVcores()) {
      throw WeftException.invalidConfiguration(
          "A refresh cannot change the scheduling policy or its resource calculator."
              + " Restart the ResourceManager for that.");
    }
    applications.checkLayout(configuration.layout());
  }

  @Override
  public void refresh(SchedulerConfiguration configuration) {
    checkRefresh(configuration);
    context.reconfigure(configuration);
    applications.requeueAll();
    nodes.partitions().forEach(each -> rebalancer(each).divide(queues.root().account(each)));
    reviewDemandsLater();
  }

  @Override
  public List<String> audit() {
    return new SchedulerAudit(containers, reservations).run(queues, applications.all());
  }
}
