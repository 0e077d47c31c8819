package io.weft.rm.scheduler.engine.explanations;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Account;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.UserLimits;
import io.weft.rm.scheduler.engine.nodes.ClusterNodes;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.placement.Reservations;
import io.weft.rm.scheduler.engine.queues.Feasibility;
import io.weft.rm.scheduler.engine.queues.MasterLimits;
import io.weft.rm.scheduler.engine.queues.QueueLimits;
import io.weft.rm.scheduler.engine.queues.RunningAppLimits;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import io.weft.rm.scheduler.policy.Amounts;
import io.weft.rm.scheduler.policy.Quota;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says in plain words what an application waits for. It looks afresh, and changes nothing. */
public final class WaitExplainer {
  private static final int ASKS_TO_EXPLAIN = 5;
  private static final int HOLDERS_TO_NAME = 3;

  private final SchedulerContext context;
  private final ClusterNodes nodes;
  private final Feasibility feasibility;
  private final RunningAppLimits runningLimits;
  private final MasterLimits masterLimits;
  private final Reservations reservations;
  private final ShortageExplainer shortages = new ShortageExplainer();

  public WaitExplainer(
      SchedulerContext context,
      ClusterNodes nodes,
      Feasibility feasibility,
      RunningAppLimits runningLimits,
      MasterLimits masterLimits,
      Reservations reservations) {
    this.context = context;
    this.nodes = nodes;
    this.feasibility = feasibility;
    this.runningLimits = runningLimits;
    this.masterLimits = masterLimits;
    this.reservations = reservations;
  }

  public List<String> why(SchedulerApplication application) {
    RunningAppLimits.Limit held = runningLimits.holding(application);
    if (held != null) {
      long unstarted = held.running().stream().filter(each -> each.masterDemand() != null).count();
      return List.of(
          "Waiting to start: %s is at its limit of running applications, %d of %d%s%s."
              .formatted(
                  held.owner(),
                  held.running().size(),
                  held.most(),
                  unstarted == 0 ? "" : ", counting " + unstarted + " yet to start",
                  heldBy(held.running().stream())));
    }
    return application.demands().stream()
        .limit(ASKS_TO_EXPLAIN)
        .map(
            demand ->
                "Waiting for "
                    + what(demand)
                    + where(demand)
                    + ": "
                    + reason(demand)
                    + loans(demand)
                    + ".")
        .toList();
  }

  private static String what(Demand demand) {
    if (demand.isMaster()) {
      return "the ApplicationMaster's container (" + demand.size() + ")";
    }
    if (demand.increase().isPresent()) {
      Demand.Increase increase = demand.increase().get();
      return "room for %s to grow (to %s)".formatted(increase.container().id(), increase.size());
    }
    return "%s (%s)%s"
        .formatted(
            Amounts.count(demand.count(), "container"),
            demand.size(),
            demand.isGang() ? " all at once" : "");
  }

  /** The figures of a reason are of those nodes alone. */
  private static String where(Demand demand) {
    String label = demand.partition().label();
    return label.isEmpty() ? "" : " on nodes labelled '" + label + "'";
  }

  private String reason(Demand demand) {
    return noNodes(demand.partition())
        .or(() -> feasibility.obstacle(demand, demand.application().queue()))
        .or(() -> awaitedNodes(demand))
        .or(() -> masterLimit(demand))
        .or(() -> preemption(demand))
        .or(() -> maximum(demand))
        .or(() -> userLimit(demand))
        .orElseGet(() -> room(demand));
  }

  /** What shared labels have to do with it, to follow the reason. */
  private String loans(Demand demand) {
    Partition partition = demand.partition();
    if (!demand.isAdmitted() || partition.isOfLoans()) {
      return "";
    }
    if (!partition.label().isEmpty()) {
      Resources lent =
          demand.application().queue().account(partition.loans()).root().usage().used();
      return lent.isNone()
          ? ""
          : "; %s there is lent to asks without a label%s"
              .formatted(
                  Amounts.describe(Resources.MEMORY, lent),
                  context.layout().preemption().isEmpty()
                      ? ", and with preemption off it comes back only as their containers end"
                      : "");
    }
    if (nodes.shared().isEmpty() || demand.increase().isPresent() || demand.isHoldingOut()) {
      return "";
    }
    return demand.isMaster()
        ? "; shared labels lend no room to ApplicationMasters"
        : demand.loanRequests().stream()
            .limit(HOLDERS_TO_NAME)
            .map(request -> "; as for borrowing" + where(request) + ", " + whyNoLoan(request))
            .collect(Collectors.joining());
  }

  private String whyNoLoan(Demand request) {
    return noNodes(request.partition()).or(() -> maximum(request)).orElseGet(() -> room(request));
  }

  private static Optional<String> noNodes(Partition partition) {
    if (partition.usableNodes() > 0) {
      return Optional.empty();
    }
    String labelled = partition.label().isEmpty() ? "" : " labelled '" + partition.label() + "'";
    return Optional.of(
        partition.nodes().isEmpty()
            ? "no node" + labelled + " has registered yet"
            : "none of the %s%s is usable; they are silent, unhealthy or draining"
                .formatted(Amounts.count(partition.nodes().size(), "node"), labelled));
  }

  private Optional<String> awaitedNodes(Demand demand) {
    return demand.isAdmitted() || nodes.awaited() == 0
        ? Optional.empty()
        : Optional.of(
            "the ResourceManager has just taken over, and needs to hear from %s what queue %s holds"
                .formatted(
                    Amounts.count(nodes.awaited(), "more node"),
                    demand.application().queue().path()));
  }

  private Optional<String> masterLimit(Demand demand) {
    if (demand.isAdmitted()) {
      return Optional.empty();
    }
    QueueAccount leaf = demand.account().above();
    if (masterLimits.hasRoomFor(demand)) {
      return Optional.of(
          masterLimits.userHasRoomFor(demand)
              ? "it is in line for the ApplicationMasters' share of queue " + leaf.queue().path()
              : userMasterLimit(demand));
    }
    Resources limit = MasterLimits.limitOf(leaf);
    String resource =
        Amounts.lacking(masterLimits.mastersWith(demand, leaf), limit).orElse(Resources.MEMORY);
    boolean first = leaf.usage().masters().isNone();
    List<Demand> admitted = admittedMasters(leaf);
    Resources asked = admitted.stream().map(Demand::size).reduce(Resources.NONE, Resources::plus);
    return Optional.of(
        "queue %s is at its limit for ApplicationMasters (%s%% of the queue): they hold %s, %sand this one needs %s%s"
            .formatted(
                leaf.queue().path(),
                Quota.format(100 * leaf.definition().limits().masterShare().fraction()),
                Amounts.describePart(resource, leaf.usage().masters().minus(asked), limit),
                admitted.isEmpty()
                    ? ""
                    : "another %s is for %d ahead in line for room, "
                        .formatted(Amounts.describe(resource, asked), admitted.size()),
                Amounts.describe(resource, demand.size()),
                first
                    ? "; those of other queues hold most of the cluster"
                    : heldBy(holdersIn(leaf))));
  }

  private String userMasterLimit(Demand demand) {
    QueueAccount leaf = demand.account().above();
    UserLimits.UserAccount user = demand.account().user();
    Resources limit = MasterLimits.limitOfUser(demand.account());
    String resource =
        Amounts.lacking(masterLimits.mastersWith(demand, user), limit).orElse(Resources.MEMORY);
    return "user %s is at their limit for ApplicationMasters in queue %s (their part of %s%% of its capacity): theirs take %s, and this one needs %s%s"
        .formatted(
            demand.application().user(),
            leaf.queue().path(),
            Quota.format(100 * leaf.definition().limits().masterShare().fraction()),
            Amounts.describePart(resource, user.usage().masters(), limit),
            Amounts.describe(resource, demand.size()),
            heldBy(
                leaf.applications().stream()
                    .filter(each -> each.user().equals(user) && !each.usage().masters().isNone())
                    .map(ApplicationAccount::application)));
  }

  /** Those that count against the leaf's limit, but have no container yet. */
  private static List<Demand> admittedMasters(QueueAccount leaf) {
    List<Demand> admitted = new ArrayList<>();
    for (ApplicationAccount account : leaf.applications()) {
      Demand master = account.application().masterDemand();
      if (master != null && master.isAdmitted() && master.account().equals(account)) {
        admitted.add(master);
      }
    }
    return admitted;
  }

  private Optional<String> preemption(Demand demand) {
    long victims =
        reservations.of(demand).stream()
            .flatMap(reservation -> reservation.victims().stream())
            .count();
    return victims == 0
        ? Optional.empty()
        : Optional.of(
            "preemption is making room, by taking " + Amounts.count(victims, "container"));
  }

  private static Optional<String> maximum(Demand demand) {
    Account full = QueueLimits.atMaximum(demand, true);
    if (full == null) {
      return Optional.empty();
    }
    Resources room = full.room(true);
    String resource = Amounts.lacking(demand.shape().total(), room).orElseThrow();
    long promised = full.room(false).get(resource) - room.get(resource);
    String numbers =
        Amounts.describePart(resource, full.usage().used(), full.maximum())
            + (promised == 0
                ? ""
                : ", and preemption is clearing another " + Amounts.describe(resource, promised));
    return Optional.of(
        full instanceof QueueAccount queue
            ? "queue %s is at its maximum, %s%s"
                .formatted(queue.queue().path(), numbers, heldBy(holdersIn(queue)))
            : "it is at the most that one application in queue %s may hold, %s"
                .formatted(demand.application().queue().path(), numbers));
  }

  private static Optional<String> userLimit(Demand demand) {
    QueueAccount leaf = demand.account().above();
    UserLimits.UserAccount user = demand.account().user();
    if (!user.isAtLimit()) {
      return Optional.empty();
    }
    Resources used = user.usage().used();
    Resources total = leaf.partition().total();
    String resource =
        Amounts.names(used).stream()
            .max(
                Comparator.comparingDouble(
                    name -> leaf.users().size(Resources.NONE.with(name, used.get(name)))))
            .orElseThrow();
    return Optional.of(
        "user %s is at the user limit of queue %s, %s (%s)"
            .formatted(
                demand.application().user(),
                leaf.queue().path(),
                Amounts.describePart(resource, used, total.scaled(user.limit())),
                leaf.users().isLimitedByFactor()
                    ? "the queue's capacity times its user-limit-factor"
                    : Amounts.count(leaf.users().competitors(), "user") + " share it"));
  }

  private String room(Demand demand) {
    Optional<String> shortage = shortages.of(demand);
    if (shortage.isEmpty()) {
      return demand.isParked()
          ? "it holds out for a preferred host or rack, for at most %d ms each"
              .formatted(context.configuration().localityWait().toMillis())
          : "there is room, and it is about to be scheduled";
    }
    String reserved =
        reservations.of(demand).isEmpty()
            ? ""
            : "; room is being reserved for it on "
                + reservations.of(demand).get(0).nodes().get(0).id();
    return shortage.get() + reserved + heldBy(holdersIn(demand.account().above().root()));
  }

  private static Stream<SchedulerApplication> holdersIn(QueueAccount queue) {
    Set<SchedulerApplication> holders = new LinkedHashSet<>();
    collectHolders(queue, holders);
    return holders.stream();
  }

  private static void collectHolders(QueueAccount queue, Set<SchedulerApplication> holders) {
    if (holders.size() > HOLDERS_TO_NAME || queue.usage().used().isNone()) {
      return;
    }
    queue.applications().stream()
        .filter(account -> !account.usage().used().isNone())
        .limit(HOLDERS_TO_NAME + 1)
        .forEach(account -> holders.add(account.application()));
    queue.children().forEach(child -> collectHolders(child, holders));
  }

  /** Whoever waits behind a stalled application needs to know which one that is. */
  private static String heldBy(Stream<SchedulerApplication> applications) {
    List<SchedulerApplication> holders = applications.limit(HOLDERS_TO_NAME + 1).toList();
    String names =
        holders.stream()
            .limit(HOLDERS_TO_NAME)
            .map(holder -> holder.id() + " of " + holder.user())
            .collect(Collectors.joining(", "));
    return holders.isEmpty()
        ? ""
        : "; held by " + names + (holders.size() > HOLDERS_TO_NAME ? " and others" : "");
  }
}
