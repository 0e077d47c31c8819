package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Recounts every total from the containers, demands and reservations that make it up. */
final class Audit {
  private final List<String> findings = new ArrayList<>();
  private final Map<Account, Ledger> recounted = new HashMap<>();

  private Audit() {}

  static List<String> of(Cluster cluster, Collection<Application> applications) {
    Audit audit = new Audit();
    cluster.containers().forEach(each -> audit.count(each.account(), each.ledger()));
    applications.forEach(audit::countDemands);
    int onNodes = 0;
    for (Partition partition : cluster.partitions()) {
      audit.checkNodes(partition);
      audit.checkQueue(cluster.root(partition));
      onNodes += partition.nodes.stream().mapToInt(node -> node.containers.size()).sum();
    }
    audit.compare("Containers on nodes", onNodes, cluster.containers().size());
    audit.compare(
        "Containers of applications",
        applications.stream().mapToInt(application -> application.containers.size()).sum(),
        cluster.containers().size());
    audit.compare(
        "Applications in queues",
        cluster.queues().root().applications(),
        (int) applications.stream().filter(application -> !application.removed).count());
    return audit.findings;
  }

  private void countDemands(Application application) {
    for (Demand demand : application.demands()) {
      count(demand.account, demand.ledger());
      checkFiled("An ask of " + application.id(), demand);
      for (Reservation reservation : demand.reservations) {
        reservation.nodes.forEach(node -> count(demand.account, reservation.ledgerPerNode()));
      }
    }
  }

  private void count(Account account, Ledger entry) {
    for (Account each = account; each != null; each = each.parent) {
      recounted.merge(each, entry, Ledger::plus);
    }
  }

  private void checkNodes(Partition partition) {
    Resources free = Resources.NONE;
    for (Node node : partition.nodes) {
      Resources used =
          Stream.concat(
                  node.containers.stream().map(each -> each.size), node.strays.values().stream())
              .reduce(Resources.NONE, Resources::plus);
      compare("Use of node " + node.id, node.used, used);
      compare(
          "Room on node " + node.id, node.room, node.usable ? node.currentRoom() : Node.Room.NONE);
      free = node.usable ? free.plus(node.free()) : free;
    }
    compare("Free room under label '" + partition.label + "'", partition.free(), free);
  }

  private void checkQueue(QueueAccount queue) {
    String name = "Queue " + queue.queue.path();
    checkAccount(name, queue);
    queue.users.all().forEach(user -> checkAccount(name + ", user " + user.name, user));
    queue.applications.forEach(each -> checkAccount(each.application.id().toString(), each));
    queue.children().forEach(this::checkQueue);
  }

  private void checkAccount(String name, Account account) {
    compare(name, account.ledger(), recounted.getOrDefault(account, Ledger.EMPTY));
    checkFiled(name, account);
  }

  private void checkFiled(String name, Contender contender) {
    ShapeSet wanted = contender.wanted();
    if (contender.parent != null
        && !(wanted.sameAs(contender.filedShapes())
            && (wanted.isEmpty()
                || contender.position().compareTo(contender.filedPosition()) == 0))) {
      findings.add(name + " is out of its place in line.");
    }
  }

  private void compare(String what, Object booked, Object counted) {
    if (!booked.equals(counted)) {
      findings.add("%s: booked as %s, but counts as %s.".formatted(what, booked, counted));
    }
  }
}
