package io.weft.rm.scheduler.engine.queues;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.ApplicationSpec;
import io.weft.rm.scheduler.ContainerSizes;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.accounts.SchedulerQueue;
import io.weft.rm.scheduler.engine.nodes.ClusterNodes;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import io.weft.rm.scheduler.policy.Amounts;
import io.weft.rm.scheduler.policy.Quota;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells a request that has to wait from one that can never be met. */
public final class Feasibility {
  private static final int MAX_LABELS = 1_000;

  /** Any ask can make up a label, and each label costs every scheduling pass some time. */
  private static final int MAX_LABELS_WITHOUT_NODES = 100;

  /** Stands for a cluster of unknown size, in which only absolute limits and zero shares bite. */
  private static final long VAST = 1L << 52;

  /**
   * What is wanted, and by whom.
   *
   * @param containers how many at once
   * @param master the application's ApplicationMaster, which will not make way for it
   * @param mayBorrow whether the nodes of a shared label may serve it
   */
  public record Request(
      SchedulerQueue queue,
      String label,
      Resources size,
      int containers,
      @Nullable SchedulerContainer master,
      boolean mayBorrow) {
    private Request on(Partition lender) {
      return new Request(queue, lender.label(), size, containers, master, false);
    }

    private Request of(Resources otherSize) {
      return new Request(queue, label, otherSize, containers, master, mayBorrow);
    }

    private Resources masterSize() {
      return master != null && master.node().partition().label().equals(label)
          ? master.size()
          : Resources.NONE;
    }
  }

  private final SchedulerContext context;
  private final ClusterNodes nodes;
  private long nodesExpectedUntilMs = Long.MIN_VALUE;

  public Feasibility(SchedulerContext context, ClusterNodes nodes) {
    this.context = context;
    this.nodes = nodes;
  }

  /** After a restart, the nodes that have come back so far say little about the cluster. */
  public void expectNodes() {
    nodesExpectedUntilMs = context.nowMs() + context.configuration().refusalDelay().toMillis();
  }

  /** The largest container that the cluster and the queue allow. */
  public Resources largestContainer(Optional<SchedulerQueue> queue) {
    boolean nodesKnown = areNodesKnown();
    Resources largest = nodesKnown ? nodes.largestNode() : Resources.NONE;
    ContainerSizes sizes = context.sizes();
    for (String resource : Amounts.names(largest)) {
      long most = sizes.maximum(resource);
      largest = largest.with(resource, nodesKnown ? Math.min(most, largest.get(resource)) : most);
    }
    Quota quota = queue.flatMap(Feasibility::largestContainerIn).orElse(Quota.ALL);
    return quota.limitWithin(largest, largest);
  }

  public static String masterRefusal(String obstacle) {
    return "The ApplicationMaster can never start: " + obstacle + ".";
  }

  /** Why the application may not make this request, if so, as the end of a sentence. */
  public Optional<String> refusalOfNew(ApplicationSpec application, Request request) {
    if (!application.waitsForCapacity()) {
      return obstacle(request);
    }
    return forbidden(request).or(() -> overLargestNode(request)).or(() -> oneLabelTooMany(request));
  }

  /** The most memory, up to its own, with which the request would not be refused. Zero if none. */
  public long largestMemoryMb(ApplicationSpec application, Request request) {
    long allowedMb = 0;
    long lowMb = 1;
    long highMb = request.size().memoryMb();
    while (lowMb <= highMb) {
      long middleMb = (lowMb + highMb) / 2;
      Resources size = context.sizes().normalize(request.size().with(Resources.MEMORY, middleMb));
      if (refusalOfNew(application, request.of(size)).isEmpty()) {
        allowedMb = size.memoryMb();
        lowMb = middleMb + 1;
      } else {
        highMb = middleMb - 1;
      }
    }
    return allowedMb;
  }

  /** Why the demand may not go on waiting in that queue, if so. */
  public Optional<String> refusalOfWaiting(Demand demand, SchedulerQueue queue) {
    if (demand.increase().isPresent()) {
      return Optional.empty();
    }
    Request request = requestOf(demand, queue);
    return demand.application().spec().waitsForCapacity() ? forbidden(request) : obstacle(request);
  }

  /** Why the demand could never be met in that queue, if so. */
  public Optional<String> obstacle(Demand demand, SchedulerQueue queue) {
    return demand.increase().isPresent() ? Optional.empty() : obstacle(requestOf(demand, queue));
  }

  /** Why the container can never have that size, if so. */
  public Optional<String> obstacleToResizing(SchedulerContainer container, Resources size) {
    if (size.fitsIn(container.size())) {
      return Optional.empty();
    }
    SchedulerQueue queue = container.application().queue();
    return overContainerLimit(new Request(queue, "", size, 1, null, false))
        .or(() -> excess(size, container.node().capacity(), "its node has"));
  }

  private static Request requestOf(Demand demand, SchedulerQueue queue) {
    SchedulerContainer master = demand.isMaster() ? null : demand.application().master();
    return new Request(
        queue,
        demand.partition().label(),
        demand.size(),
        demand.shape().containers(),
        master,
        demand.mayBorrow());
  }

  /** What the configuration rules out, whatever nodes there are. */
  private Optional<String> forbidden(Request request) {
    return forbiddenLabel(request).or(() -> overContainerLimit(request));
  }

  private static Optional<String> forbiddenLabel(Request request) {
    return request.queue().definition().access().mayUse(request.label())
        ? Optional.empty()
        : because(
            "queue %s may not use nodes labelled '%s'", request.queue().path(), request.label());
  }

  private Optional<String> overLargestNode(Request request) {
    return areNodesKnown()
        ? excess(request.size(), nodes.largestNode(), "the largest node has")
        : Optional.empty();
  }

  private Optional<String> oneLabelTooMany(Request request) {
    if (request.label().isEmpty() || nodes.findPartition(request.label()) != null) {
      return Optional.empty();
    }
    long unused = nodes.partitions().stream().filter(each -> each.nodes().isEmpty()).count();
    return unused < MAX_LABELS_WITHOUT_NODES
        ? Optional.empty()
        : because(
            "no node has the label '%s', and the cluster has %d such labels already",
            request.label(), unused);
  }

  private Optional<String> obstacle(Request request) {
    return forbiddenLabel(request)
        .or(() -> overCapacity(request).filter(unused -> !canBeLent(request)));
  }

  private boolean canBeLent(Request request) {
    return request.mayBorrow()
        && overContainerLimit(request).isEmpty()
        && nodes.shared().stream()
            .anyMatch(
                lender ->
                    overNodes(request.on(lender), lender)
                        .or(() -> overApplicationLimit(request, lender))
                        .isEmpty());
  }

  /** The one limit that holds for loans too. */
  private Optional<String> overApplicationLimit(Request request, Partition lender) {
    Resources total = capacityOf(lender);
    Quota each = request.queue().definition().limits().eachApplication().total();
    Resources need = context.needOf(request.size().times(request.containers()));
    return excess(need, each.limitWithin(total, total), "an application may hold");
  }

  private Optional<String> overCapacity(Request request) {
    Partition partition = nodes.findPartition(request.label());
    boolean empty = partition == null || partition.nodes().isEmpty();
    if (empty
        && !request.label().isEmpty()
        && (areNodesKnown() || nodes.partitions().size() >= MAX_LABELS)) {
      return because("no node has the label '%s'", request.label());
    }
    if (partition == null || empty || !areNodesKnown()) {
      return overContainerLimit(request).or(() -> overTotals(request, vast(request.size())));
    }
    return overContainerLimit(request)
        .or(() -> overNodes(request, partition))
        .or(() -> overTotals(request, capacityOf(partition)));
  }

  private boolean areNodesKnown() {
    return !nodes.isEmpty() && context.nowMs() >= nodesExpectedUntilMs;
  }

  private Optional<String> overContainerLimit(Request request) {
    Resources size = request.size();
    Resources allowed = size;
    for (String resource : Amounts.names(size)) {
      allowed = allowed.with(resource, context.sizes().maximum(resource));
    }
    Quota inQueue = largestContainerIn(request.queue()).orElse(Quota.ALL);
    Resources allowedInQueue = inQueue.limitWithin(allowed, allowed);
    return excess(size, allowed, "the cluster's maximum-allocation is")
        .or(
            () ->
                excess(
                    size,
                    allowedInQueue,
                    "the largest container in queue " + request.queue().path() + " is"));
  }

  private static Optional<Quota> largestContainerIn(SchedulerQueue queue) {
    return queue.definition().limits().eachApplication().largestContainer();
  }

  private Optional<String> overNodes(Request request, Partition partition) {
    Resources need = context.needOf(request.size());
    Resources largest = Resources.NONE;
    long slots = 0;
    for (Map.Entry<Resources, Integer> kind : partition.nodesByCapacity().entrySet()) {
      largest = largest.max(kind.getKey());
      slots += kind.getKey().slotsFor(need) * kind.getValue();
    }
    if (!request.size().fitsIn(largest)) {
      return excess(request.size(), largest, "the largest node has");
    }
    if (slots == 0) {
      return because("no one node has all of %s", request.size());
    }
    SchedulerContainer master = request.master();
    String beside = "";
    if (master != null && !request.masterSize().isNone()) {
      Resources capacity = master.node().capacity();
      Resources left = capacity.remainderAfter(master.size());
      slots -= capacity.slotsFor(need) - left.slotsFor(need);
      beside = " beside its ApplicationMaster";
      if (slots == 0) {
        return excess(need, left, "beside its ApplicationMaster the only node large enough has");
      }
    }
    return slots >= request.containers()
        ? Optional.empty()
        : because(
            "it needs %d containers of %s at once, but the nodes hold only %d%s",
            request.containers(), request.size(), slots, beside);
  }

  private Optional<String> overTotals(Request request, Resources total) {
    Resources master = request.masterSize();
    Resources need = context.needOf(request.size().times(request.containers()).plus(master));
    String with = master.isNone() ? "" : "with its ApplicationMaster ";
    SchedulerQueue queue = request.queue();
    Resources each =
        queue.definition().limits().eachApplication().total().limitWithin(total, total);
    Resources maximum = queue.maximumIn(request.label(), total);
    Resources all = need.min(total);
    return excess(all, maximum, "the maximum of queue " + queue.path() + " is")
        .or(() -> excess(all, each, "an application in queue " + queue.path() + " may hold"))
        .map(reason -> with + reason);
  }

  private static Optional<String> excess(Resources need, Resources limit, String limitIs) {
    return Amounts.lacking(need, limit)
        .map(
            resource ->
                "it needs %s, but %s %s"
                    .formatted(
                        Amounts.describe(resource, need),
                        limitIs,
                        Amounts.describe(resource, limit)));
  }

  private static Resources capacityOf(Partition partition) {
    return partition.nodesByCapacity().entrySet().stream()
        .map(kind -> kind.getKey().times(kind.getValue()))
        .reduce(Resources.NONE, Resources::plus);
  }

  private static Resources vast(Resources like) {
    Resources vast = like;
    for (String resource : Amounts.names(like)) {
      vast = vast.with(resource, VAST);
    }
    return vast;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private static Optional<String> because(String format, Object... arguments) {
    return Optional.of(format.formatted(arguments));
  }
}
