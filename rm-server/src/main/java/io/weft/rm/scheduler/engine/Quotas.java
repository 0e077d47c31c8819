package io.weft.rm.scheduler.engine;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Amounts;
import io.weft.rm.scheduler.policy.Quota;
import io.weft.rm.scheduler.policy.Quota.Basis;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Turns queues' quotas into amounts, for a partition of its present size. */
final class Quotas {
  private Quotas() {}

  /** Works out every guarantee and maximum afresh, and with them everyone's place in line. */
  static void rescale(QueueAccount root) {
    Resources total = root.partition.total();
    root.setGuarantee(total);
    root.setMaximum(maximumOf(root).limitWithin(total, total));
    rescaleBelow(root);
  }

  /** Follows the coming or going of a queue, which changes its siblings only if it has a part. */
  static void rescaleAround(QueueAccount queue, QueueAccount parent) {
    Quota guarantee = guaranteeOf(queue);
    Resources total = queue.partition.total();
    if (Amounts.names(total).stream().map(guarantee::term).allMatch(Quotas::standsAlone)) {
      assign(parent, List.of(queue));
    } else {
      rescaleBelow(parent);
      parent.fileUpward();
    }
  }

  /** The queue's maximum in a partition of the given size. */
  static Resources maximumIn(Queue queue, String label, Resources total) {
    Resources above = queue.parent == null ? total : maximumIn(queue.parent, label, total);
    return queue.definition.shares().maximum().apply(label).limitWithin(above, total);
  }

  private static boolean standsAlone(Quota.Term term) {
    return term.value() == 0 || term.basis() == Basis.FIXED || term.basis() == Basis.OF_CLUSTER;
  }

  private static void rescaleBelow(QueueAccount queue) {
    List<QueueAccount> children = queue.children();
    assign(queue, children);
    children.forEach(Quotas::rescaleBelow);
    // A user stands where their first application does, so none may while applications move.
    queue.users.all().forEach(UserAccount::leaveLine);
    queue.applications.forEach(ApplicationAccount::rescale);
    for (UserAccount user : queue.users.all()) {
      user.reconsider();
      user.file();
    }
    queue.reconsider();
    queue.file();
  }

  private static void assign(QueueAccount parent, List<QueueAccount> children) {
    Resources total = parent.partition.total();
    for (QueueAccount child : children) {
      child.setMaximum(maximumOf(child).limitWithin(parent.maximum(), total));
      child.setGuarantee(Resources.NONE);
    }
    for (String resource : Amounts.names(total)) {
      Map<Basis, Double> sums = new EnumMap<>(Basis.class);
      for (QueueAccount child : children) {
        Quota.Term term = guaranteeOf(child).term(resource);
        sums.merge(term.basis(), term.value(), Double::sum);
      }
      for (QueueAccount child : children) {
        Quota.Term term = guaranteeOf(child).term(resource);
        double unit =
            unit(
                term.basis(),
                sums,
                (double) parent.guarantee().get(resource),
                (double) total.get(resource));
        long amount = Math.min(Math.round(term.value() * unit), child.maximum().get(resource));
        child.setGuarantee(child.guarantee().with(resource, amount));
      }
    }
  }

  /** What a term of value 1 is worth, given what the siblings' terms of each basis add up to. */
  private static double unit(Basis basis, Map<Basis, Double> sums, double parent, double total) {
    double carved = sums.getOrDefault(Basis.CARVED, 0.0);
    double fractions = sums.getOrDefault(Basis.OF_PARENT, 0.0);
    double weights = sums.getOrDefault(Basis.WEIGHT, 0.0);
    double uncarved = Math.max(0, parent - carved);
    return switch (basis) {
      case FIXED -> 1;
      case CARVED -> carved > parent ? parent / carved : 1;
      case OF_PARENT -> uncarved / Math.max(1, fractions);
      case OF_CLUSTER -> total;
      case WEIGHT -> weights == 0 ? 0 : uncarved * Math.max(0, 1 - fractions) / weights;
    };
  }

  private static Quota guaranteeOf(QueueAccount account) {
    return account.queue.definition.shares().guarantee().apply(account.partition.label);
  }

  private static Quota maximumOf(QueueAccount account) {
    return account.queue.definition.shares().maximum().apply(account.partition.label);
  }
}
