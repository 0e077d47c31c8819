package io.weft.rm.scheduler.engine.preemption;

import static io.weft.rm.scheduler.engine.preemption.FairShares.NOISE;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.accounts.UserLimits.UserAccount;
import io.weft.rm.scheduler.policy.PreemptionRules;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One round of preemption within a leaf. What the leaf holds is dealt out afresh, by priority and
 * age and up to each user's limit. An application that would gain takes from those that would lose,
 * if their user is above the limit or their priority is lower.
 */
final class IntraQueuePreemptor {
  private final QueueAccount leaf;
  private final PreemptionRules.WithinQueue rules;
  private final ClaimSearch search;
  private final double weightOfAll;

  /** What each application would hold, as a fraction of the partition. */
  private final Map<ApplicationAccount, Double> due = new HashMap<>();

  IntraQueuePreemptor(QueueAccount leaf, PreemptionRules.WithinQueue rules, ClaimSearch search) {
    this.leaf = leaf;
    this.rules = rules;
    this.search = search;
    this.weightOfAll = leaf.users().weightOfAll();
  }

  void run() {
    if (leaf.usage().pending().isNone()
        || size(leaf.usage().used()) + NOISE < rules.leastUse() * size(leaf.guarantee())) {
      return;
    }
    List<ApplicationAccount> accounts =
        leaf.activeApplications().stream()
            .sorted(
                Comparator.comparing(
                    ApplicationAccount::application, SchedulerApplication.START_ORDER))
            .toList();
    dealOut(accounts);
    search.searchAmong(
        accounts.stream()
            .filter(account -> isAboveDue(account, Resources.NONE))
            .flatMap(account -> account.application().containers().stream()));
    for (ApplicationAccount account : accounts) {
      // Priorities only fall from here, so a node that fails one claimant fails the next. But a
      // user
      // at the limit has victims of their own.
      UserAccount user = account.user();
      boolean atLimit = user.isAtLimit() || size(user.usage().used()) + NOISE >= limitOf(user);
      String claimants = atLimit ? account.application().user() : "";
      for (Demand demand : List.copyOf(account.demands())) {
        search.claimFor(demand, claimants, () -> groundsFor(demand));
      }
    }
  }

  /** ApplicationMasters keep what they hold. */
  private void dealOut(List<ApplicationAccount> accounts) {
    Map<UserAccount, Double> leftOfUser = new HashMap<>();
    double left = size(leaf.usage().eventual());
    for (ApplicationAccount account : accounts) {
      double master = size(account.usage().masters().min(account.usage().used()));
      due.put(account, master);
      left -= master;
      leftOfUser.put(
          account.user(),
          leftOfUser.getOrDefault(account.user(), limitOf(account.user())) - master);
    }
    for (ApplicationAccount account : accounts) {
      Resources wish = account.usage().used().plus(account.usage().pending());
      double more = size(account.isCapped() ? wish.min(account.maximum()) : wish) - dueOf(account);
      double allowed = Math.min(left, leftOfUser.getOrDefault(account.user(), 0.0));
      double dealt = Math.max(0, Math.min(more, allowed));
      due.merge(account, dealt, Double::sum);
      leftOfUser.merge(account.user(), -dealt, Double::sum);
      left -= dealt;
    }
  }

  private Optional<ClaimSearch.Grounds> groundsFor(Demand demand) {
    ApplicationAccount claimant = demand.account();
    if (size(leaf.usage().marked()) + NOISE >= rules.mostAtOnce() * size(leaf.guarantee())
        || !Preemptor.staysWithin(claimant, demand, dueOf(claimant))) {
      return Optional.empty();
    }
    return Optional.of(
        new ClaimSearch.Grounds(
            (victim, taken) -> mayTake(victim, taken, claimant),
            "Preempted for %s, which priorities and user limits put first within queue %s."
                .formatted(claimant.application().id(), leaf.queue().path()),
            () -> true));
  }

  private boolean mayTake(
      SchedulerContainer victim, List<SchedulerContainer> taken, ApplicationAccount claimant) {
    ApplicationAccount account = victim.account();
    if (victim.isMaster()
        || !account.above().equals(leaf)
        || !isAboveDue(account, VictimSelector.sizeWithin(account, taken))) {
      return false;
    }
    UserAccount user = account.user();
    Resources lost = VictimSelector.sizeOfUser(user, taken).plus(victim.size());
    boolean staysAtLimit =
        size(user.usage().eventual().remainderAfter(lost)) + NOISE >= limitOf(user);
    return account.priority() < claimant.priority()
        ? staysAtLimit || rules.priorityFirst()
        : staysAtLimit && !user.equals(claimant.user());
  }

  private boolean isAboveDue(ApplicationAccount account, Resources less) {
    return size(account.usage().eventual().remainderAfter(less)) > dueOf(account) + NOISE;
  }

  private double dueOf(ApplicationAccount account) {
    return due.getOrDefault(account, 0.0);
  }

  private double limitOf(UserAccount user) {
    return user.limitAmongAll(weightOfAll);
  }

  private double size(Resources amount) {
    return leaf.users().size(amount);
  }
}
