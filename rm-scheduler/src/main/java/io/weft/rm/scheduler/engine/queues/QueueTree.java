package io.weft.rm.scheduler.engine.queues;

import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerQueue;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.policy.FirstComeOrdering;
import io.weft.rm.scheduler.policy.Limits;
import io.weft.rm.scheduler.policy.Ordering;
import io.weft.rm.scheduler.policy.Placement;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.QueuePaths;
import io.weft.rm.scheduler.policy.Shares;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The queues of one layout, with those that were made on demand. */
public final class QueueTree implements Placement.Directory {
  private static final int MAX_QUEUES = 100_000;
  private static final int LEAVES_TO_NAME = 10;

  private final Collection<Partition> partitions;
  private final Map<String, SchedulerQueue> byPath = new HashMap<>();
  private final SetMultimap<String, String> pathsByName =
      MultimapBuilder.hashKeys().treeSetValues().build();
  private final Map<String, SchedulerQueue> leftOvers = new HashMap<>();
  private SchedulerQueue root;
  private long sequence;

  /** The collection of partitions is a live view. */
  public QueueTree(QueueDefinition root, Collection<Partition> partitions) {
    this.partitions = partitions;
    rebuild(root);
  }

  /** Replaces all queues. No application may be in the old ones. */
  void rebuild(QueueDefinition definition) {
    byPath.clear();
    pathsByName.clear();
    leftOvers.clear();
    root = add(definition, null, SchedulerQueue.Origin.CONFIGURED);
    roots().forEach(QueueAccount::rescaleAsRoot);
  }

  /** The root queue's account in each partition. */
  public List<QueueAccount> roots() {
    return partitions.stream().map(root::account).toList();
  }

  public SchedulerQueue root() {
    return root;
  }

  public @Nullable SchedulerQueue get(String path) {
    return byPath.get(path);
  }

  @Override
  public Optional<String> find(String name) {
    if (exists(name)) {
      return Optional.of(name);
    }
    Set<String> paths = pathsByName.get(name);
    if (paths.size() == 1) {
      return paths.stream().findFirst();
    }
    // Such as "etl.nightly", whose first part is itself a short name.
    int dot = name.indexOf('.');
    Optional<String> relative =
        dot <= 0
            ? Optional.empty()
            : find(name.substring(0, dot)).map(top -> top + name.substring(dot));
    return relative
        .filter(this::exists)
        .or(() -> Optional.of(QueuePaths.rooted(name)).filter(this::exists));
  }

  @Override
  public boolean exists(String path) {
    return byPath.containsKey(path);
  }

  @Override
  public boolean isLeaf(String path) {
    SchedulerQueue queue = byPath.get(path);
    return queue != null && queue.definition().leaf();
  }

  @Override
  public boolean canCreate(String path) {
    return !exists(path) && !QueuePaths.isTooDeep(path) && define(path, true).isPresent();
  }

  private Optional<QueueDefinition> define(String path, boolean leaf) {
    String parentPath = QueuePaths.parent(path);
    if (parentPath.isEmpty() || !QueuePaths.isValidName(QueuePaths.name(path))) {
      return Optional.empty();
    }
    SchedulerQueue parent = byPath.get(parentPath);
    Optional<QueueDefinition> above =
        parent == null ? define(parentPath, false) : Optional.of(parent.definition());
    return above.flatMap(definition -> definition.childFactory().define(path, leaf));
  }

  /** Finds or makes the leaf. If no application enters it, {@link #prune} must follow. */
  SchedulerQueue leaf(String path) {
    return canCreate(path) ? create(path, true) : existingLeaf(path);
  }

  SchedulerQueue existingLeaf(String path) {
    SchedulerQueue queue = byPath.get(path);
    if (queue == null || !queue.definition().leaf()) {
      throw notALeaf(path);
    }
    return queue;
  }

  /** Never refuses: if there can be no such leaf, a stopped one stands in for it. */
  SchedulerQueue leafOrLeftOver(String path) {
    if (isLeaf(path) || canCreate(path)) {
      return leaf(path);
    }
    SchedulerQueue queue = leftOvers.get(path);
    if (queue == null) {
      Ordering ordering = new FirstComeOrdering(root.definition().ordering().measure());
      QueueDefinition definition =
          QueueDefinition.leaf(path, ordering)
              .withShares(Shares.weighted(0))
              .withLimits(Limits.NONE.withMasterShare(new Limits.MasterShare(0.1, false)));
      queue = new SchedulerQueue(definition, root, SchedulerQueue.Origin.LEFT_OVER, sequence++);
      leftOvers.put(path, queue);
      rescaleAround(queue, root);
    }
    return queue;
  }

  /** Refuses a queue that was just made, if there is no room for one more. */
  void checkRoomFor(SchedulerQueue leaf) {
    for (SchedulerQueue queue : leaf.lineage()) {
      SchedulerQueue parent = queue.parent();
      if (queue.origin() == SchedulerQueue.Origin.ON_DEMAND
          && queue.applications() == 0
          && parent != null) {
        int limit = parent.definition().limits().counts().childQueues();
        if (parent.children().size() > limit || byPath.size() > MAX_QUEUES) {
          throw WeftException.invalidRequest(
              "Queue %s cannot be made: %s may have %d queues, and the cluster %d."
                  .formatted(queue.path(), parent.path(), limit, MAX_QUEUES));
        }
      }
    }
  }

  /** Removes the queue, and then those above it, if they were kept only for applications. */
  void prune(SchedulerQueue queue) {
    SchedulerQueue parent = queue.parent();
    if (queue.origin() == SchedulerQueue.Origin.CONFIGURED
        || parent == null
        || !queue.members().isEmpty()
        || !queue.children().isEmpty()) {
      return;
    }
    parent.removeChild(queue);
    leftOvers.remove(queue.path(), queue);
    if (byPath.remove(queue.path(), queue)) {
      pathsByName.remove(QueuePaths.name(queue.path()), queue.path());
    }
    rescaleAround(queue, parent);
    prune(parent);
  }

  private SchedulerQueue create(String path, boolean leaf) {
    SchedulerQueue existing = byPath.get(QueuePaths.parent(path));
    SchedulerQueue parent = existing == null ? create(QueuePaths.parent(path), false) : existing;
    SchedulerQueue queue =
        add(define(path, leaf).orElseThrow(), parent, SchedulerQueue.Origin.ON_DEMAND);
    rescaleAround(queue, parent);
    return queue;
  }

  private void rescaleAround(SchedulerQueue queue, SchedulerQueue parent) {
    for (Partition partition : partitions) {
      parent.account(partition).rescaleAround(queue.account(partition));
    }
  }

  private SchedulerQueue add(
      QueueDefinition definition, @Nullable SchedulerQueue parent, SchedulerQueue.Origin origin) {
    SchedulerQueue queue = new SchedulerQueue(definition, parent, origin, sequence++);
    byPath.put(queue.path(), queue);
    pathsByName.put(QueuePaths.name(queue.path()), queue.path());
    definition.children().forEach(child -> add(child, queue, origin));
    return queue;
  }

  private WeftException notALeaf(String path) {
    Set<String> namesakes = pathsByName.get(path);
    String problem =
        exists(path)
            ? "Queue " + path + " is a parent, and applications run in leaves."
            : namesakes.size() > 1
                ? "Several queues are named " + path + ": " + String.join(", ", namesakes) + "."
                : "There is no queue " + path + ".";
    List<String> leaves =
        byPath
            .getOrDefault(path, root)
            .subtree()
            .filter(queue -> queue.definition().leaf() && !queue.isStopped())
            .map(SchedulerQueue::path)
            .limit(LEAVES_TO_NAME)
            .toList();
    String remedy = leaves.isEmpty() ? "" : " Name one such as " + String.join(", ", leaves) + ".";
    return new WeftException(ErrorCode.QUEUE_NOT_FOUND, problem + remedy);
  }
}
