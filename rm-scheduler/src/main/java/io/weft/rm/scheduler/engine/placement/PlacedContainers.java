package io.weft.rm.scheduler.engine.placement;

import com.google.common.collect.Collections2;
import io.weft.common.collect.HandleList;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every container that the scheduler has booked, by id and by node. */
public final class PlacedContainers {
  private static final class OnNode {
    private final HandleList<SchedulerContainer> containers = new HandleList<>();

    /** Containers of no known application, which take up room until they have been stopped. */
    private final Map<ContainerId, Resources> orphans = new HashMap<>();

    /** The longest that a task has taken here: a guess at how long those that run may take. */
    private long longestTaskMs;
  }

  private record Placed(HandleList.Handle<SchedulerContainer> handle, OnNode node) {
    SchedulerContainer container() {
      return handle.element();
    }
  }

  private final SchedulerContext context;
  private final Map<ContainerId, Placed> byId = new HashMap<>();
  private final Map<ContainerId, SchedulerNode> nodesOfOrphans = new HashMap<>();
  private final Map<SchedulerNode, OnNode> byNode = new HashMap<>();

  public PlacedContainers(SchedulerContext context) {
    this.context = context;
  }

  public Collection<SchedulerContainer> all() {
    return Collections2.transform(
        Collections.unmodifiableCollection(byId.values()), Placed::container);
  }

  /** Unless it is an orphan. */
  public Optional<SchedulerContainer> find(ContainerId id) {
    return Optional.ofNullable(byId.get(id)).map(Placed::container);
  }

  public boolean has(ContainerId id) {
    return byId.containsKey(id) || nodesOfOrphans.containsKey(id);
  }

  public Collection<SchedulerContainer> on(SchedulerNode node) {
    return Collections.unmodifiableCollection(stateOf(node).containers);
  }

  public Collection<Resources> orphansOn(SchedulerNode node) {
    return Collections.unmodifiableCollection(stateOf(node).orphans.values());
  }

  /** The caller books it to its account. */
  public SchedulerContainer place(
      ContainerId id,
      SchedulerApplication application,
      SchedulerNode node,
      Resources size,
      boolean master,
      boolean borrowed) {
    SchedulerContainer container =
        new SchedulerContainer(id, application, node, size, master, borrowed, context.nowMs());
    OnNode state = stateOf(node);
    byId.put(id, new Placed(state.containers.append(container), state));
    return container;
  }

  /** Returns the container, unless there is none of a known application by that id. */
  public @Nullable SchedulerContainer release(ContainerId id) {
    Placed placed = byId.remove(id);
    if (placed == null) {
      return null;
    }
    placed.handle().remove();
    SchedulerContainer container = placed.container();
    if (!container.isMaster()) {
      OnNode state = placed.node();
      state.longestTaskMs =
          Math.max(state.longestTaskMs, context.nowMs() - container.grantedAtMs());
    }
    container.release();
    return container;
  }

  public void placeOrphan(ContainerId id, SchedulerNode node, Resources size) {
    nodesOfOrphans.put(id, node);
    stateOf(node).orphans.put(id, size);
    node.allocate(size, false);
  }

  /** Returns its node, unless there is no orphan by that id. */
  public @Nullable SchedulerNode releaseOrphan(ContainerId id) {
    SchedulerNode node = nodesOfOrphans.remove(id);
    if (node != null) {
      node.release(Objects.requireNonNull(stateOf(node).orphans.remove(id)), false);
    }
    return node;
  }

  /** The node must have only orphans left. */
  public void forget(SchedulerNode node) {
    stateOf(node).orphans.keySet().forEach(nodesOfOrphans::remove);
    byNode.remove(node);
  }

  /** Makes a change to the node that alters where, or whether, its containers are counted. */
  public void rebook(SchedulerNode node, Runnable change) {
    on(node).forEach(container -> container.account().book(container.usage().reversed()));
    change.run();
    on(node).forEach(container -> container.account().book(container.usage()));
  }

  /** When the node's present tasks will have ended, if none is longer than the longest so far. */
  long expectedClearAtMs(SchedulerNode node) {
    OnNode state = stateOf(node);
    return state.containers.stream()
        .filter(container -> !container.isLasting())
        .mapToLong(container -> container.grantedAtMs() + state.longestTaskMs)
        .max()
        .orElse(Long.MIN_VALUE);
  }

  private OnNode stateOf(SchedulerNode node) {
    return byNode.computeIfAbsent(node, key -> new OnNode());
  }
}
