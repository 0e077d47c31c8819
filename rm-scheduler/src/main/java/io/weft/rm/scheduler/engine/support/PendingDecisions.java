package io.weft.rm.scheduler.engine.support;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.Allocation;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.Decisions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** What has been decided since the last scheduling pass returned. */
public final class PendingDecisions {
  private final List<Allocation> allocations = new ArrayList<>();
  private final List<Decisions.Increase> increases = new ArrayList<>();
  private final List<ContainerId> warnings = new ArrayList<>();
  private final List<Decisions.Preemption> preemptions = new ArrayList<>();
  private final List<Decisions.Refusal> refusals = new ArrayList<>();
  private final List<Decisions.Termination> terminations = new ArrayList<>();
  private final Set<ApplicationId> surplusChanged = new LinkedHashSet<>();

  public void allocate(Allocation allocation) {
    allocations.add(allocation);
  }

  public void increase(ContainerId container, Resources size) {
    increases.add(new Decisions.Increase(container, size));
  }

  public void warn(ContainerId victim) {
    warnings.add(victim);
  }

  public void preempt(ContainerId victim, String reason) {
    preemptions.add(new Decisions.Preemption(victim, reason));
  }

  public void refuse(ApplicationId application, Ask.Key ask, String reason, long largestMemoryMb) {
    refusals.add(new Decisions.Refusal(application, ask, reason, largestMemoryMb));
  }

  public void terminate(ApplicationId application, String reason, boolean impossible) {
    terminations.add(new Decisions.Termination(application, reason, impossible));
  }

  public void surplusChanged(ApplicationId application) {
    surplusChanged.add(application);
  }

  public Decisions take(boolean roomWanted, OptionalLong wakeAfterMs) {
    return new Decisions(
        drain(allocations),
        drain(increases),
        drain(warnings),
        drain(preemptions),
        drain(refusals),
        drain(terminations),
        drain(surplusChanged),
        roomWanted,
        wakeAfterMs);
  }

  private static <T> List<T> drain(Collection<T> pending) {
    if (pending.isEmpty()) {
      return List.of();
    }
    List<T> taken = List.copyOf(pending);
    pending.clear();
    return taken;
  }
}
