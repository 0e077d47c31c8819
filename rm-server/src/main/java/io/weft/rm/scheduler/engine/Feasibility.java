package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.ContainerSizes;
import io.weft.rm.scheduler.policy.Amounts;
import io.weft.rm.scheduler.policy.Quota;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells a request that has to wait from one that can never be met. */
final class Feasibility {
  private static final int MAX_LABELS = 1_000;

  /** Stands for a cluster of unknown size, in which only absolute limits and zero shares bite. */
  private static final long VAST = 1L << 52;

  /**
   * What is wanted, and by whom.
   *
   * @param containers how many at once
   * @param master the application's ApplicationMaster, which will not make way for it
   */
  record Request(
      Queue queue, String label, Resources size, int containers, @Nullable Container master) {

    static Request of(Demand demand, Queue queue) {
      Application application = demand.application();
      return new Request(
          queue,
          demand.partition().label,
          demand.size,
          demand.shape.containers,
          demand.master ? null : application.master);
    }

    private Resources masterSize() {
      return master != null && master.node.partition.label.equals(label)
          ? master.size
          : Resources.NONE;
    }
  }

  private final Context context;
  private final Cluster cluster;
  private long nodesExpectedUntilMs = Long.MIN_VALUE;

  Feasibility(Context context, Cluster cluster) {
    this.context = context;
    this.cluster = cluster;
  }

  /** After a restart, the nodes that have come back so far say little about the cluster. */
  void expectNodes() {
    nodesExpectedUntilMs = context.nowMs() + context.configuration.refusalDelay().toMillis();
  }

  /** The largest container that the cluster and the queue allow. */
  Resources largestContainer(Optional<Queue> queue) {
    boolean nodesKnown = areNodesKnown();
    Resources largest = nodesKnown ? cluster.largestNode() : Resources.NONE;
    ContainerSizes sizes = context.configuration.sizes();
    for (String resource : Amounts.names(largest)) {
      long most = sizes.maximum(resource);
      largest = largest.with(resource, nodesKnown ? Math.min(most, largest.get(resource)) : most);
    }
    Quota quota = queue.flatMap(Feasibility::largestContainerIn).orElse(Quota.ALL);
    return quota.limitWithin(largest, largest);
  }

  /** Why the request can never be met, if so, as the end of a sentence. */
  Optional<String> obstacle(Request request) {
    Partition partition = cluster.findPartition(request.label());
    if (!request.queue().definition.access().mayUse(request.label())) {
      return because(
          "queue %s may not use nodes labelled '%s'", request.queue().path(), request.label());
    }
    boolean empty = partition == null || partition.nodes.isEmpty();
    if (empty
        && !request.label().isEmpty()
        && (areNodesKnown() || cluster.partitions().size() >= MAX_LABELS)) {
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
    return cluster.hasNodes() && context.nowMs() >= nodesExpectedUntilMs;
  }

  private Optional<String> overContainerLimit(Request request) {
    Resources size = request.size();
    Resources allowed = size;
    for (String resource : Amounts.names(size)) {
      allowed = allowed.with(resource, context.configuration.sizes().maximum(resource));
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

  private static Optional<Quota> largestContainerIn(Queue queue) {
    return queue.definition.limits().eachApplication().largestContainer();
  }

  private Optional<String> overNodes(Request request, Partition partition) {
    Resources need = context.needOf(request.size());
    Resources largest = Resources.NONE;
    long slots = 0;
    for (Map.Entry<Resources, Integer> kind : partition.nodesByCapacity().entrySet()) {
      largest = Vectors.larger(largest, kind.getKey());
      slots += Vectors.slots(need, kind.getKey()) * kind.getValue();
    }
    if (!request.size().fitsIn(largest)) {
      return excess(request.size(), largest, "the largest node has");
    }
    if (slots == 0) {
      return because("no one node has all of %s", request.size());
    }
    Container master = request.master();
    String beside = "";
    if (master != null && !request.masterSize().isNone()) {
      Resources capacity = master.node.capacity;
      Resources left = Vectors.remainder(capacity, master.size);
      slots -= Vectors.slots(need, capacity) - Vectors.slots(need, left);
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
    Queue queue = request.queue();
    Resources each = queue.definition.limits().eachApplication().total().limitWithin(total, total);
    Resources maximum = Quotas.maximumIn(queue, request.label(), total);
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
