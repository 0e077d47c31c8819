package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Account;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.ResourceUsage;
import io.weft.rm.scheduler.engine.accounts.Schedulable;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.placement.PlacedContainers;
import io.weft.rm.scheduler.engine.placement.Reservation;
import io.weft.rm.scheduler.engine.placement.Reservations;
import io.weft.rm.scheduler.engine.queues.QueueTree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Recounts every total from the containers, demands and reservations that make it up. */
final class SchedulerAudit {
  private final PlacedContainers containers;
  private final Reservations reservations;
  private final List<String> findings = new ArrayList<>();
  private final Map<Account, ResourceUsage> recounted = new HashMap<>();

  SchedulerAudit(PlacedContainers containers, Reservations reservations) {
    this.containers = containers;
    this.reservations = reservations;
  }

  /** Returns a sentence for each total that differs. */
  List<String> run(QueueTree queues, Collection<SchedulerApplication> applications) {
    containers.all().forEach(each -> count(each.account(), each.usage()));
    applications.forEach(this::countDemands);
    int onNodes = 0;
    for (QueueAccount root : queues.roots()) {
      checkQueue(root);
      if (!root.partition().isOfLoans()) {
        checkNodes(root.partition());
        onNodes +=
            root.partition().nodes().stream().mapToInt(node -> containers.on(node).size()).sum();
      }
    }
    compare("Containers on nodes", onNodes, containers.all().size());
    compare(
        "Containers of applications",
        applications.stream().mapToInt(application -> application.containers().size()).sum(),
        containers.all().size());
    compare(
        "Applications in queues",
        queues.root().applications(),
        (int) applications.stream().filter(application -> !application.isRemoved()).count());
    return findings;
  }

  private void countDemands(SchedulerApplication application) {
    for (Demand demand : application.demands()) {
      count(demand.account(), demand.usage());
      checkIndexed("An ask of " + application.id(), demand);
      for (Demand request : demand.loanRequests()) {
        count(request.account(), request.usage());
        checkIndexed("A loan request of " + application.id(), request);
        compare("A loan request of " + application.id(), request.usage(), demand.usage());
      }
      for (Reservation reservation : reservations.of(demand)) {
        reservation.nodes().forEach(node -> count(demand.account(), reservation.usagePerNode()));
      }
    }
  }

  private void count(Account account, ResourceUsage entry) {
    for (Account each = account; each != null; each = each.parent()) {
      recounted.merge(each, entry, ResourceUsage::plus);
    }
  }

  private void checkNodes(Partition partition) {
    Resources free = Resources.NONE;
    for (SchedulerNode node : partition.nodes()) {
      Resources used =
          Stream.concat(
                  containers.on(node).stream().map(SchedulerContainer::size),
                  containers.orphansOn(node).stream())
              .reduce(Resources.NONE, Resources::plus);
      Resources reserved =
          reservations.on(node).stream()
              .map(reservation -> reservation.demand().shape().need())
              .reduce(Resources.NONE, Resources::plus);
      Resources usableFree = node.isUsable() ? node.free() : Resources.NONE;
      compare("Use of node " + node.id(), node.used(), used);
      compare(
          "Room on node " + node.id(),
          node.room().available(),
          usableFree.remainderAfter(reserved));
      free = free.plus(usableFree);
    }
    compare("Free room under label '" + partition.label() + "'", partition.free(), free);
  }

  private void checkQueue(QueueAccount queue) {
    String name = "Queue " + queue.queue().path();
    checkAccount(name, queue);
    queue.users().all().forEach(user -> checkAccount(name + ", " + user, user));
    queue.applications().forEach(each -> checkAccount(each.application().id().toString(), each));
    queue.children().forEach(this::checkQueue);
  }

  private void checkAccount(String name, Account account) {
    compare(name, account.usage(), recounted.getOrDefault(account, ResourceUsage.EMPTY));
    checkIndexed(name, account);
  }

  private void checkIndexed(String name, Schedulable schedulable) {
    if (!schedulable.isIndexedRightly()) {
      findings.add(name + " is out of its place in line.");
    }
  }

  private void compare(String what, Object booked, Object counted) {
    if (!booked.equals(counted)) {
      findings.add("%s: booked as %s, but counts as %s.".formatted(what, booked, counted));
    }
  }
}
