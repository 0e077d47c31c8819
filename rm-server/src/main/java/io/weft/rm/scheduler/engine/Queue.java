package io.weft.rm.scheduler.engine;

import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.policy.QueueDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue in use. A refresh replaces them all. */
final class Queue {
  enum Origin {
    CONFIGURED,
    /** Made for an application, and gone with its last. */
    ON_DEMAND,
    /** No longer configured, and kept only until its applications end. */
    LEFT_OVER
  }

  final QueueDefinition definition;
  final @Nullable Queue parent;
  final Origin origin;
  final long sequence;
  final Set<Queue> children = new LinkedHashSet<>();
  final Turnstile running;

  /** Those in this leaf, including removed ones that still hold containers. */
  final Set<Application> members = new LinkedHashSet<>();

  private final Map<Partition, QueueAccount> accounts = new HashMap<>();
  private final Map<String, Integer> applicationsByUser = new HashMap<>();
  private int applications;
  private double busyChildWeight;

  Queue(QueueDefinition definition, @Nullable Queue parent, Origin origin, long sequence) {
    this.definition = definition;
    this.parent = parent;
    this.origin = origin;
    this.sequence = sequence;
    this.running =
        new Turnstile("queue " + definition.path(), definition.limits().counts().running());
  }

  String path() {
    return definition.path();
  }

  QueueAccount account(Partition partition) {
    QueueAccount account = accounts.get(partition);
    if (account == null) {
      account =
          new QueueAccount(this, partition, parent == null ? null : parent.account(partition));
      accounts.put(partition, account);
    }
    return account;
  }

  /** This queue, then its parent, and so on. */
  List<Queue> lineage() {
    List<Queue> lineage = new ArrayList<>();
    for (Queue queue = this; queue != null; queue = queue.parent) {
      lineage.add(queue);
    }
    return lineage;
  }

  /** This queue and all below it, parents first. */
  Stream<Queue> subtree() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(Queue::subtree));
  }

  /** Unfinished applications, here and below. */
  int applications() {
    return applications;
  }

  int applicationsOf(String user) {
    return applicationsByUser.getOrDefault(user, 0);
  }

  /** Counts an application in, with 1, or out, with -1. */
  void count(String user, int change) {
    applicationsByUser.merge(user, change, (had, more) -> had + more == 0 ? null : had + more);
    for (Queue queue : lineage()) {
      boolean wasBusy = queue.applications > 0;
      queue.applications += change;
      if (queue.parent != null && wasBusy != (queue.applications > 0)) {
        queue.parent.busyChildWeight += change * queue.definition.shares().weight();
      }
    }
  }

  /** Its fraction of the cluster if the queues that have applications shared it by weight. */
  double shareAmongBusy() {
    if (parent == null) {
      return 1;
    }
    double weight = definition.shares().weight();
    return weight == 0
        ? 0
        : parent.shareAmongBusy() * weight / Math.max(weight, parent.busyChildWeight);
  }

  boolean isStopped() {
    return origin == Origin.LEFT_OVER
        || definition.access().stopped()
        || (parent != null && parent.isStopped());
  }

  boolean isPreemptable() {
    return definition.preemption().preemptable();
  }

  boolean isAdministeredBy(User user) {
    return user.administrator()
        || definition.access().administrators().allows(user.name(), user.groups())
        || (parent != null && parent.isAdministeredBy(user));
  }

  boolean acceptsFrom(User user) {
    return isAdministeredBy(user)
        || lineage().stream()
            .anyMatch(
                queue -> queue.definition.access().submitters().allows(user.name(), user.groups()));
  }
}
