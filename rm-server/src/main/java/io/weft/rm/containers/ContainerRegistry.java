package io.weft.rm.containers;

import com.google.common.math.LongMath;
import io.weft.common.collect.HandleList;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.reports.ContainerReports;
import io.weft.common.resources.Resources;
import io.weft.common.resources.UsageTotals;
import io.weft.common.text.TextLimits;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.rm.containers.Container.Owner;
import io.weft.rm.containers.ContainerLifecycle.Event;
import io.weft.rm.nodes.Node;
import io.weft.rm.nodes.NodeOrderQueue;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.term.Term;
import io.weft.rm.usage.UsageLedger;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every container that has not exited, by id and by node, and the exits that nodes still keep. */
public final class ContainerRegistry {
  private record KeptExit(Node node, boolean ran) {}

  record StartDeadline(Container container, long atMs) {}

  private final Term term;
  private final Scheduler scheduler;
  private final CoalescedEvent scheduling;
  private final NodeTracker nodes;
  private final UsageLedger usage;
  private final Map<ContainerId, Container> byId = new HashMap<>();
  private final Map<Node, HandleList<Container>> byNode = new HashMap<>();

  /**
   * A node keeps an exit until the ApplicationMaster has seen it, so that the exit survives a
   * restart of the ResourceManager without being stored.
   */
  private final Map<ContainerId, KeptExit> unacknowledgedExits = new HashMap<>();

  /** The grants that have yet to be used. All get as long, so one timer serves. */
  private final HandleList<StartDeadline> startDeadlines = new HandleList<>();

  private final Map<String, Long> exitsByReason = new HashMap<>();
  private boolean deadlineCheckDue;

  public ContainerRegistry(
      Term term,
      Scheduler scheduler,
      CoalescedEvent scheduling,
      NodeTracker nodes,
      UsageLedger usage) {
    this.term = term;
    this.scheduler = scheduler;
    this.scheduling = scheduling;
    this.nodes = nodes;
    this.usage = usage;
  }

  public Optional<Container> find(ContainerId id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** Whether it lives, or its exit is on the way to its ApplicationMaster. */
  public boolean knows(ContainerId id) {
    return byId.containsKey(id) || unacknowledgedExits.containsKey(id);
  }

  public List<Container> on(Node node) {
    return byNode.containsKey(node) ? List.copyOf(listOf(node)) : List.of();
  }

  public Container add(GrantIdentifier grant, @Nullable Owner owner) {
    Node node = nodes.expect(NodeId.from(grant.getNode()));
    ContainerId id = ContainerId.from(grant.getContainer());
    return add(id, node, grant, Resources.from(grant.getResources()), owner);
  }

  /** For a caller who has the grant's id, node and size at hand. */
  public Container add(
      ContainerId id, Node node, GrantIdentifier grant, Resources size, @Nullable Owner owner) {
    Container container =
        new Container(this, id, node, grant, size, owner, usage, term.loop().clock());
    byId.put(id, container);
    return container;
  }

  HandleList<Container> listOf(Node node) {
    return byNode.computeIfAbsent(node, unused -> new HandleList<>());
  }

  /** Takes on a container of an earlier ResourceManager that no node has reported so far. */
  public Container expect(GrantIdentifier grant, Owner owner) {
    Container container = add(grant, owner);
    container.fire(Event.EXPECT);
    if (container.node().isGone()) {
      lose(container.node(), "Node " + container.node().id() + " is gone.");
    } else if (!container.node().isExpected()) {
      if (container.isCounted()) {
        // That may still wait for the store, and a node repeats only an exit that is acknowledged.
        container.node().orders().acknowledgeExit(grant.getContainer());
      }
      container.fire(Event.ABSENT);
    }
    return container;
  }

  /**
   * For a container that no node has reported, and whose grant cannot be trusted enough to expect
   * it. Empty if its node has yet to report, which will then tell of it.
   */
  public Optional<ContainerExit> exitOfUnknown(GrantIdentifier claimed) {
    if (nodes.unreported().contains(NodeId.from(claimed.getNode()))) {
      return Optional.empty();
    }
    return Optional.of(
        ContainerExit.newBuilder()
            .setContainer(claimed.getContainer())
            .setReason(ExitReason.GRANT_EXPIRED)
            .setDiagnostics(
                "No node runs it, and its grant is of a root secret that has been retired.")
            .build());
  }

  /** Since the term began. */
  public Map<String, Long> exitsByReason() {
    return Map.copyOf(exitsByReason);
  }

  /** Books the room of a container that this scheduler did not grant. */
  void recover(Container container) {
    scheduler.recover(
        container.id(),
        container.node().id(),
        container.resources(),
        container.isMaster(),
        container.grant().getBorrowed());
  }

  void setSize(ContainerId id, Resources size) {
    scheduler.setSize(id, size);
    scheduling.raise();
  }

  void release(ContainerId id) {
    scheduler.release(id);
    scheduling.raise();
  }

  void exited(ContainerId id, ExitReason reason) {
    exitsByReason.merge(reason.name(), 1L, Long::sum);
    byId.remove(id);
  }

  /** Ends all that the node held. */
  public void lose(Node node, String reason) {
    on(node).forEach(container -> container.lost(reason));
    byNode.remove(node);
  }

  /** Counts a container that ended before this leader knew of it, unless an earlier one has. */
  public void countUnknown(ContainerId id, GrantIdentifier grant, ContainerExit exit, long agoMs) {
    usage
        .meterOf(id, grant, Resources.from(grant.getResources()))
        .ifPresent(
            meter -> {
              meter.measured(UsageTotals.totals(exit.getUsage()));
              meter.exited(exit, agoMs);
            });
  }

  public void keepExit(ContainerId id, Node node, ContainerExit exit) {
    unacknowledgedExits.put(id, new KeptExit(node, ContainerReports.ran(exit)));
  }

  /** Lets its node forget the exit, once the store has what the container used. */
  public void acknowledgeExit(ContainerIdProto proto) {
    ContainerId id = ContainerId.from(proto);
    KeptExit kept = unacknowledgedExits.remove(id);
    if (kept == null) {
      return;
    }
    NodeOrderQueue orders = kept.node().orders();
    if (kept.ran()) {
      usage.onceStored(id.application(), () -> orders.acknowledgeExit(proto));
    } else {
      orders.acknowledgeExit(proto);
    }
  }

  /** Removing what it returns calls the deadline off. */
  HandleList.Handle<StartDeadline> awaitStart(Container container) {
    if (!deadlineCheckDue) {
      deadlineCheckDue = true;
      term.loop().after(term.limits().grantExpiry(), this::expireUnusedGrants);
    }
    long limitMs = term.limits().grantExpiry().toMillis();
    return startDeadlines.append(
        new StartDeadline(container, LongMath.saturatedAdd(term.monotonicMs(), limitMs)));
  }

  private void expireUnusedGrants() {
    while (!startDeadlines.isEmpty()) {
      StartDeadline oldest = startDeadlines.iterator().next();
      long leftMs = oldest.atMs() - term.monotonicMs();
      if (leftMs > 0) {
        term.loop().after(Duration.ofMillis(leftMs), this::expireUnusedGrants);
        return;
      }
      // That calls its deadline off.
      oldest
          .container()
          .stop(
              ExitReason.GRANT_EXPIRED,
              "It was not started within %s of its grant."
                  .formatted(TextLimits.seconds(term.limits().grantExpiry())));
    }
    deadlineCheckDue = false;
  }
}
