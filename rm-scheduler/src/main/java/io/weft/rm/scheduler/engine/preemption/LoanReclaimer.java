package io.weft.rm.scheduler.engine.preemption;

import static io.weft.rm.scheduler.engine.preemption.FairShares.NOISE;

import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerContainer;
import io.weft.rm.scheduler.engine.queues.QueueLimits;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Takes back what the nodes of a shared label have lent, for the asks that name the label. Shares
 * count lent room as free, so those who are below their share are owed it.
 */
record LoanReclaimer(FairShares shares, ClaimSearch search) {
  void run(List<ApplicationAccount> borrowers) {
    if (borrowers.isEmpty()) {
      return;
    }
    search.searchAmong(
        borrowers.stream()
            .flatMap(account -> account.application().containers().stream())
            .filter(LoanReclaimer::mayTake));
    List<ApplicationAccount> waiting =
        shares.applications().stream()
            .filter(account -> !account.usage().pending().isNone())
            .sorted(
                Comparator.comparing(
                    ApplicationAccount::application, SchedulerApplication.START_ORDER))
            .toList();
    for (ApplicationAccount account : waiting) {
      for (Demand demand : List.copyOf(account.demands())) {
        if (!QueueLimits.isAtUserLimit(demand)) {
          search.claimFor(demand, () -> groundsFor(account));
        }
      }
    }
  }

  private Optional<ClaimSearch.Grounds> groundsFor(ApplicationAccount account) {
    if (account.size(account.usage().eventual()) + NOISE >= shares.of(account)) {
      return Optional.empty();
    }
    return Optional.of(
        new ClaimSearch.Grounds(
            (victim, taken) -> mayTake(victim),
            "Preempted for %s, which asked for the label '%s'. The room was only lent."
                .formatted(account.application().id(), account.partition().label()),
            () -> true));
  }

  private static boolean mayTake(SchedulerContainer victim) {
    return victim.isBorrowed() && victim.application().queue().isPreemptable();
  }
}
