package io.weft.rm.scheduler.engine.placement;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.rm.scheduler.Allocation;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.nodes.ShapeSet;
import io.weft.rm.scheduler.engine.queues.QueueLimits;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * One scheduling pass. Each step takes the first demand in the policy's order and either grants it
 * or finds what stands in its way. That obstacle then has it, and all like it, skipped until
 * something changes, so no step is spent on the same refusal twice.
 */
public final class Allocator {
  /** Bounds the time for which one pass holds up the event loop. */
  private static final int MAX_STEPS = 2_000;

  private final SchedulerContext context;
  private final PlacedContainers containers;
  private final Reservations reservations;
  private final AskHandler asks;
  private final NodeSelector selector;
  private final Function<ApplicationId, ContainerId> nextContainerId;

  public Allocator(
      SchedulerContext context,
      PlacedContainers containers,
      Reservations reservations,
      AskHandler asks,
      Function<ApplicationId, ContainerId> nextContainerId) {
    this.context = context;
    this.containers = containers;
    this.reservations = reservations;
    this.asks = asks;
    this.selector = new NodeSelector(context, reservations);
    this.nextContainerId = nextContainerId;
  }

  /** Takes the root queue's account in each partition. Returns whether it finished. */
  public boolean run(List<QueueAccount> roots) {
    completeReservations();
    int lendingSteps = 0;
    while (serveOwn(roots) && lendingSteps < MAX_STEPS) {
      // Only what is left is lent. A loan may in turn end a reservation, or lift a user's limit.
      int before = lendingSteps;
      for (QueueAccount root : roots) {
        lendingSteps += root.partition().isOfLoans() ? serve(root, MAX_STEPS - lendingSteps) : 0;
      }
      if (lendingSteps == before) {
        return true;
      }
    }
    return false;
  }

  /** Serves each partition's own demands, and returns whether it finished. */
  private boolean serveOwn(List<QueueAccount> roots) {
    boolean finished = true;
    for (QueueAccount root : roots) {
      finished &= root.partition().isOfLoans() || serve(root, MAX_STEPS) < MAX_STEPS;
    }
    return finished;
  }

  /** Returns how many steps it took. */
  private int serve(QueueAccount root, int mostSteps) {
    int steps = 0;
    while (steps < mostSteps && step(root)) {
      completeReservations();
      steps++;
    }
    return steps;
  }

  /** Returns false if there is nothing left to try. */
  private boolean step(QueueAccount root) {
    Demand demand = root.firstDemand(root.partition().shapes().unfit());
    if (demand == null) {
      return false;
    }
    if (QueueLimits.blockIfAtLimit(demand)) {
      return true;
    }
    if (demand.isLoanRequest() && demand.original().isHoldingOut()) {
      demand.park();
      return true;
    }
    List<SchedulerNode> nodes = selector.choose(demand);
    if (nodes.isEmpty()) {
      if (demand.isParked() && demand.isRestricted() && !demand.partition().isOfLoans()) {
        reservations.reserve(demand);
      }
    } else if (!defersToEarlier(demand, ownRootOf(root))) {
      grant(demand, nodes);
    }
    return true;
  }

  /** Nobody reserves room to borrow, and every ask for the label is earlier than a borrower. */
  private static QueueAccount ownRootOf(QueueAccount root) {
    return root.partition().isOfLoans() ? root.queue().account(root.partition().lender()) : root;
  }

  /** Before a demand overtakes one that fits nowhere, that one may reserve room. */
  private boolean defersToEarlier(Demand demand, QueueAccount root) {
    ShapeSet unreservable = reservations.unreservable(root.partition());
    if (unreservable.sameAs(root.partition().shapes().unfit())) {
      return false;
    }
    Demand earlier = root.firstDemand(unreservable);
    if (earlier == null || earlier.equals(demand)) {
      return false;
    }
    if (!QueueLimits.blockIfAtLimit(earlier)) {
      reservations.reserveOrSuspend(earlier);
    }
    return true;
  }

  private void completeReservations() {
    for (Set<Reservation> due = reservations.takeToRecheck();
        !due.isEmpty();
        due = reservations.takeToRecheck()) {
      due.forEach(this::complete);
    }
  }

  private void complete(Reservation reservation) {
    Demand demand = reservation.demand();
    if (!reservations.isHeld(reservation)) {
      return;
    }
    if (QueueLimits.atMaximum(demand, false) != null || QueueLimits.isAtUserLimit(demand)) {
      if (reservation.victims().isEmpty()) {
        reservations.cancel(reservation);
      }
      return;
    }
    List<SchedulerNode> nodes = selector.gather(demand, List.of(reservation));
    if (nodes.size() == demand.shape().containers()) {
      reservations.cancel(reservation);
      grant(demand, nodes);
    }
  }

  private void grant(Demand demand, List<SchedulerNode> nodes) {
    Optional<Demand.Increase> increase = demand.increase();
    if (increase.isPresent()) {
      SchedulerContainer container = increase.get().container();
      asks.close(demand);
      container.resize(container.size().plus(demand.size()));
      context.decisions().increase(container.id(), increase.get().size());
      return;
    }
    SchedulerApplication application = demand.application();
    boolean master = demand.isMaster();
    boolean borrowed = demand.isLoanRequest();
    for (SchedulerNode node : nodes) {
      ContainerId id = nextContainerId.apply(application.id());
      long waitedMs =
          demand.granted(containers.place(id, application, node, demand.size(), master, borrowed));
      context
          .decisions()
          .allocate(
              new Allocation(
                  id, node.id(), demand.size(), demand.key(), master, borrowed, waitedMs));
    }
    if (demand.count() == 0) {
      asks.close(demand.original());
    } else {
      reservations.trim(demand.original());
      demand.unpark();
    }
  }
}
