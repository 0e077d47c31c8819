package io.weft.rm.scheduler.engine.placement;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.ErrorCode;
import io.weft.rm.scheduler.ApplicationSpec;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.nodes.ClusterNodes;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.queues.Feasibility;
import io.weft.rm.scheduler.engine.queues.MasterLimits;
import io.weft.rm.scheduler.engine.queues.RunningAppLimits;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns asks into demands, keeps them up to date, and ends them. */
public final class AskHandler {
  private static final Ask.Key MASTER_KEY = new Ask.Key(0, 0);

  private final SchedulerContext context;
  private final ClusterNodes nodes;
  private final Feasibility feasibility;
  private final Reservations reservations;
  private final RunningAppLimits runningLimits;
  private final MasterLimits masterLimits;
  private final AskLimits limits = new AskLimits();
  private long increasesAskedFor;
  private int increasesWaiting;

  public AskHandler(
      SchedulerContext context,
      ClusterNodes nodes,
      Feasibility feasibility,
      Reservations reservations,
      RunningAppLimits runningLimits,
      MasterLimits masterLimits) {
    this.context = context;
    this.nodes = nodes;
    this.feasibility = feasibility;
    this.reservations = reservations;
    this.runningLimits = runningLimits;
    this.masterLimits = masterLimits;
  }

  public Demand askForMaster(SchedulerApplication application, Collection<NodeId> avoiding) {
    Optional.ofNullable(application.masterDemand()).ifPresent(this::close);
    Resources size = context.sizes().normalize(application.spec().masterResources());
    Partition partition = nodes.partition(application.labelFor(application.spec().masterLabel()));
    Ask ask = Ask.anywhere(MASTER_KEY, size, 1);
    Demand demand =
        new Demand(application.account(partition), ask, size, context.needOf(size), true);
    demand.avoid(avoiding);
    update(demand, ask);
    return demand;
  }

  public void ask(SchedulerApplication application, Ask wanted) {
    Demand demand = application.asks().get(wanted.key());
    // Mere preferences give way, since the ask can be met without them.
    boolean fits = limits.hasRoom(application, AskLimits.growth(wanted, demand));
    Ask ask = fits || wanted.strict() ? wanted : wanted.withoutPlaces();
    Resources size = context.sizes().normalize(ask.resources());
    String label = application.labelFor(ask.label());
    // YARN's masters name the places in rows of their own, which may come later or run out first.
    boolean withdrawn =
        ask.count() == 0 || (ask.allowsNoNode() && application.spec().waitsForCapacity());
    boolean continues = demand != null && !withdrawn && isSameKind(demand, ask, size, label);
    if (demand != null && !continues) {
      close(demand);
      demand = null;
    }
    if (withdrawn) {
      return;
    }
    Optional<WeftException> refusal =
        limits
            .refusalOf(application, ask, demand)
            .or(() -> continues ? Optional.empty() : impossible(application, ask, size, label));
    if (refusal.isPresent()) {
      Optional.ofNullable(demand).ifPresent(this::close);
      throw refusal.get();
    }
    limits.add(application, AskLimits.growth(ask, demand));
    if (demand == null) {
      demand =
          new Demand(
              application.account(nodes.partition(label)), ask, size, context.needOf(size), false);
      requestLoans(demand);
    }
    update(demand, ask);
  }

  public long largestMemoryMb(SchedulerApplication application, Ask ask) {
    Resources size = context.sizes().normalize(ask.resources());
    return feasibility.largestMemoryMb(
        application.spec(), requestOf(application, ask, size, application.labelFor(ask.label())));
  }

  public long largestMasterMemoryMb(SchedulerApplication application) {
    ApplicationSpec spec = application.spec();
    Resources size =
        spec.masterResources().with(Resources.MEMORY, context.sizes().maximum(Resources.MEMORY));
    String label = application.labelFor(spec.masterLabel());
    return feasibility.largestMemoryMb(
        spec, new Feasibility.Request(application.queue(), label, size, 1, null, false));
  }

  /** Brings its loan requests into line with the labels that are shared. */
  public void requestLoans(Demand demand) {
    if (demand.mayBorrow()) {
      demand.borrowFrom(nodes.shared(), context.nowMs());
    }
  }

  /** Returns whether the container has the room for that size now. If not, it waits for that. */
  public boolean askToResize(SchedulerContainer container, Resources size) {
    Optional<String> obstacle = feasibility.obstacleToResizing(container, size);
    if (obstacle.isPresent()) {
      throw new WeftException(ErrorCode.INVALID_RESOURCE_REQUEST, askRefusal(obstacle.get()));
    }
    withdrawIncrease(container);
    return growOrWait(container, size);
  }

  /** Makes a change that alters what the containers' increases lack, or where they are booked. */
  public void changeAround(Collection<SchedulerContainer> containers, Runnable change) {
    List<Demand.Increase> waiting =
        containers.stream().flatMap(container -> withdrawIncrease(container).stream()).toList();
    change.run();
    for (Demand.Increase increase : waiting) {
      if (growOrWait(increase.container(), increase.size())) {
        context.decisions().increase(increase.container().id(), increase.size());
      }
    }
  }

  /** Whether any container waits to grow. */
  public boolean hasIncreases() {
    return increasesWaiting > 0;
  }

  @CanIgnoreReturnValue
  public Optional<Demand.Increase> withdrawIncrease(SchedulerContainer container) {
    Optional<Demand> demand = container.application().increaseOf(container);
    demand.ifPresent(this::close);
    return demand.flatMap(Demand::increase);
  }

  private boolean growOrWait(SchedulerContainer container, Resources size) {
    Resources lacking = size.remainderAfter(container.size());
    Resources need = context.needOf(lacking);
    if (need.isNone()) {
      container.resize(container.size().plus(lacking));
      return true;
    }
    Ask.Key key = new Ask.Key(0, increasesAskedFor++);
    Map<String, Integer> host = Map.of(container.node().id().host(), 1);
    Ask ask = new Ask(key, lacking, 1, host, Map.of(), true, "", false);
    increasesWaiting++;
    update(new Demand(new Demand.Increase(container, size), ask, need), ask);
    return false;
  }

  public void updateBlacklist(
      SchedulerApplication application, Collection<String> additions, Collection<String> removals) {
    limits.checkBlacklisting(application, additions);
    int before = application.blacklistSize();
    if (application.updateBlacklist(additions, removals)) {
      limits.add(application, application.blacklistSize() - before);
      for (Demand demand : application.asks().values()) {
        dropForbiddenReservations(demand);
        demand.retry();
      }
    }
  }

  public void requireImages(SchedulerApplication application, boolean forMaster) {
    application.requireImages(forMaster);
    for (Demand demand : application.demands()) {
      dropForbiddenReservations(demand);
      demand.retry();
    }
  }

  public void closeAll(SchedulerApplication application) {
    application.demands().forEach(this::close);
    limits.add(application, -application.blacklistSize());
    application.clearBlacklist();
  }

  void close(Demand demand) {
    reservations.forget(demand);
    demand.close();
    if (demand.isMaster()) {
      masterLimits.remove(demand);
      masterLimits.recheck(demand.account());
    } else if (demand.increase().isPresent()) {
      increasesWaiting--;
    } else {
      limits.add(demand.application(), -AskLimits.entriesOf(demand.ask()));
    }
  }

  /** Drops the demands that changes to the nodes or queues have made impossible. */
  public void refuseImpossible(SchedulerApplication application) {
    for (Demand demand : application.demands()) {
      Optional<String> obstacle = feasibility.refusalOfWaiting(demand, application.queue());
      if (obstacle.isEmpty()) {
        continue;
      }
      Ask ask = demand.ask();
      close(demand);
      if (demand.isMaster()) {
        context
            .decisions()
            .terminate(application.id(), Feasibility.masterRefusal(obstacle.get()), true);
      } else {
        context
            .decisions()
            .refuse(
                application.id(),
                demand.key(),
                askRefusal(obstacle.get()),
                largestMemoryMb(application, ask));
      }
    }
  }

  private static String askRefusal(String obstacle) {
    return "The request can never be met: " + obstacle + ".";
  }

  private static boolean isSameKind(Demand demand, Ask ask, Resources size, String label) {
    return demand.size().equals(size)
        && demand.partition().label().equals(label)
        && demand.ask().strict() == ask.strict()
        && demand.shape().containers() == ask.atOnce();
  }

  private Optional<WeftException> impossible(
      SchedulerApplication application, Ask ask, Resources size, String label) {
    return feasibility
        .refusalOfNew(application.spec(), requestOf(application, ask, size, label))
        .map(
            obstacle ->
                new WeftException(ErrorCode.INVALID_RESOURCE_REQUEST, askRefusal(obstacle)));
  }

  private static Feasibility.Request requestOf(
      SchedulerApplication application, Ask ask, Resources size, String label) {
    return new Feasibility.Request(
        application.queue(), label, size, ask.atOnce(), application.master(), label.isEmpty());
  }

  private void update(Demand demand, Ask ask) {
    demand.update(ask, context.nowMs());
    dropForbiddenReservations(demand);
    reservations.trim(demand);
    runningLimits.offer(demand);
  }

  private void dropForbiddenReservations(Demand demand) {
    reservations.cancelAll(
        reservations.of(demand).stream()
            .filter(reservation -> !reservation.nodes().stream().allMatch(demand::permits))
            .toList());
  }
}
