package io.weft.rm.scheduler.engine.explanations;

import io.weft.common.resources.Resources;
import io.weft.proto.BacklogProto;
import io.weft.proto.LabelShare;
import io.weft.proto.LeafRules;
import io.weft.proto.QueueRules;
import io.weft.proto.QueueStatus;
import io.weft.rm.scheduler.engine.accounts.Account;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerQueue;
import io.weft.rm.scheduler.engine.accounts.UserLimits;
import io.weft.rm.scheduler.engine.nodes.ClusterNodes;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.placement.Reservations;
import io.weft.rm.scheduler.engine.preemption.FairShares;
import io.weft.rm.scheduler.engine.queues.MasterLimits;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import io.weft.rm.scheduler.policy.Limits;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.Quota;
import java.util.Comparator;
import java.util.List;

/** Where the applications and the queues stand, and what the queues are set to. */
public record SchedulerReports(
    SchedulerContext context, ClusterNodes nodes, Reservations reservations) {

  /** What the applications have asked for and not yet been granted. */
  public BacklogProto backlog(List<SchedulerApplication> applications) {
    long containers = 0;
    Resources reserved = Resources.NONE;
    int reservedContainers = 0;
    for (SchedulerApplication application : applications) {
      containers += application.containersAskedFor();
      for (ApplicationAccount account : application.accounts()) {
        Resources kept = account.usage().reserved().plus(account.usage().promised());
        reserved = reserved.plus(kept);
        reservedContainers += kept.isNone() ? 0 : reservedContainers(account);
      }
    }
    return BacklogProto.newBuilder()
        .setContainers(containers)
        .setReserved(reserved.toProto())
        .setReservedContainers(reservedContainers)
        .build();
  }

  private int reservedContainers(ApplicationAccount account) {
    return account.demands().stream()
        .flatMap(demand -> reservations.of(demand).stream())
        .mapToInt(reservation -> reservation.nodes().size())
        .sum();
  }

  /** What it could be granted now, on top of what it holds. */
  public Resources headroom(ApplicationAccount account) {
    Resources headroom = account.partition().free();
    for (Account each = account; each != null; each = each.parent()) {
      headroom = each.isCapped() ? headroom.min(each.room(true)) : headroom;
    }
    UserLimits.UserAccount user = account.user();
    double limit = user.limit();
    if (limit < 1 && user.usage().tasks() > 0) {
      Resources allowed = account.partition().total().scaled(limit);
      headroom = headroom.min(allowed.remainderAfter(user.usage().used()));
    }
    if (account.partition().label().isEmpty()) {
      headroom = nodes.shared().stream().map(Partition::free).reduce(headroom, Resources::plus);
    }
    if (context.layout().countsVcores()) {
      return headroom;
    }
    // Vcores hold nothing back, so there are enough for as many containers as memory allows.
    long containers = headroom.memoryMb() / context.sizes().minimum().memoryMb();
    return headroom.with(Resources.VCORES, Math.max(headroom.vcores(), containers));
  }

  /** Parents before their children. */
  public List<QueueStatus> queuesBelow(QueueAccount root) {
    FairShares shares = FairShares.below(root);
    return root.queue()
        .subtree()
        .map(queue -> status(queue.account(root.partition()), shares))
        .toList();
  }

  private QueueStatus status(QueueAccount account, FairShares shares) {
    SchedulerQueue queue = account.queue();
    List<SchedulerApplication> members =
        queue.subtree().flatMap(each -> each.members().stream()).toList();
    int running =
        (int)
            members.stream()
                .filter(each -> !each.isRemoved() && !each.containers().isEmpty())
                .count();
    QueueStatus.State closed =
        queue.applications() > 0 ? QueueStatus.State.DRAINING : QueueStatus.State.STOPPED;
    Resources fairShare = account.partition().total().scaled(shares.of(account));
    return QueueStatus.newBuilder()
        .setPath(queue.path())
        .setLeaf(queue.definition().leaf())
        .setState(queue.isStopped() ? closed : QueueStatus.State.RUNNING)
        .setShares(queue.definition().shares().description())
        .setGuarantee(account.guarantee().toProto())
        .setMaximum(account.maximum().toProto())
        .setFairShare(fairShare.min(account.maximum()).toProto())
        .setUsed(account.usage().used().toProto())
        .setPending(account.usage().pending().toProto())
        .setRunningApplications(running)
        .setWaitingApplications(queue.applications() - running)
        .addAllLabels(queue.definition().access().labels().stream().sorted().toList())
        .setRunningContainers(members.stream().mapToInt(each -> each.containers().size()).sum())
        .addAllLabelShares(labelShares(queue))
        .setRules(rules(account))
        .setBacklog(backlog(members))
        .build();
  }

  private List<LabelShare> labelShares(SchedulerQueue queue) {
    return nodes.partitions().stream()
        .filter(partition -> !partition.label().isEmpty())
        .sorted(Comparator.comparing(Partition::label))
        .map(queue::account)
        .filter(
            account ->
                !account.guarantee().isNone()
                    || !usedWithLoans(account).isNone()
                    || !account.usage().pending().isNone())
        .map(
            account ->
                LabelShare.newBuilder()
                    .setLabel(account.partition().label())
                    .setGuarantee(account.guarantee().toProto())
                    .setMaximum(account.maximum().toProto())
                    .setUsed(usedWithLoans(account).toProto())
                    .setPending(account.usage().pending().toProto())
                    .build())
        .toList();
  }

  private static Resources usedWithLoans(QueueAccount labelled) {
    QueueAccount loans = labelled.queue().account(labelled.partition().loans());
    return labelled.usage().used().plus(loans.usage().used());
  }

  private QueueRules rules(QueueAccount account) {
    QueueDefinition definition = account.definition();
    Quota.Term guarantee = definition.shares().guarantee().apply("").term(Resources.MEMORY);
    Quota.Term maximum = definition.shares().maximum().apply("").term(Resources.MEMORY);
    QueueAccount parent = account.above();
    QueueRules.Builder rules =
        QueueRules.newBuilder()
            .setGuaranteeOfParent(
                parent == null ? 1 : part(guarantee, account.guarantee(), parent.guarantee()))
            .setMaximumOfParent(
                parent == null ? 1 : part(maximum, account.maximum(), parent.maximum()))
            .setMaxApplications(definition.limits().counts().applications())
            .setMaxRunningApplications(definition.limits().counts().running())
            .setDefaultLabel(definition.access().defaultLabel())
            .setPreemptable(
                context.layout().preemption().isPresent() && account.queue().isPreemptable())
            .setPreemptsWithin(
                context.layout().preemption().isPresent()
                    && definition.preemption().withinQueue().isPresent())
            .setShareWeight(definition.shares().weight())
            .setServesInTurn(definition.ordering().servesInTurn())
            .setByDominantResource(definition.ordering().measure() == Measure.DOMINANT);
    if (definition.leaf()) {
      rules.setLeaf(ofLeaf(account, definition.limits()));
    }
    if (parent != null && guarantee.basis() == Quota.Basis.WEIGHT) {
      rules.setWeight(guarantee.value());
    }
    return rules.build();
  }

  private static LeafRules ofLeaf(QueueAccount leaf, Limits limits) {
    LeafRules.Builder rules =
        LeafRules.newBuilder()
            .setMaxApplicationsPerUser(limits.counts().applicationsPerUser())
            .setLeastUserFraction(
                limits.userShare().map(Limits.UserShare::leastFraction).orElse(1.0))
            .setMasterFraction(limits.masterShare().fraction())
            .setMasterLimit(MasterLimits.limitOf(leaf).toProto())
            .setMasters(leaf.usage().masters().toProto())
            .setDefaultPriority(limits.eachApplication().defaultPriority());
    limits
        .userShare()
        .map(Limits.UserShare::guaranteeFactor)
        .filter(Double::isFinite)
        .ifPresent(rules::setUserGuaranteeFactor);
    return rules.build();
  }

  /** As it was written, if it was written as a fraction: amounts are rounded, and may be zero. */
  private static double part(Quota.Term term, Resources own, Resources parents) {
    if (term.basis() == Quota.Basis.OF_PARENT) {
      return term.value();
    }
    return parents.memoryMb() == 0 ? 0 : (double) own.memoryMb() / (double) parents.memoryMb();
  }
}
