package io.weft.rm.scheduler.engine.accounts;

import io.weft.common.collect.HandleList;
import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.ApplicationSpec;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An admitted application: its queue, what it holds and what it asks for. */
public final class SchedulerApplication {
  /** Higher priority first, then the older. */
  public static final Comparator<SchedulerApplication> START_ORDER =
      Comparator.comparingInt(SchedulerApplication::priority)
          .reversed()
          .thenComparingLong(SchedulerApplication::sequence);

  private ApplicationSpec spec;
  private final long sequence;
  private final Map<Partition, ApplicationAccount> accounts = new LinkedHashMap<>();
  private final Map<Ask.Key, Demand> asks = new TreeMap<>();
  private final Map<SchedulerContainer, Demand> increases = new LinkedHashMap<>();
  private final HandleList<SchedulerContainer> containers = new HandleList<>();
  private final Set<String> blacklist = new HashSet<>();
  private SchedulerQueue queue;
  private int priority;
  private long containersAskedFor;
  private boolean removed;
  private boolean masterNeedsImages;
  private boolean workersNeedImages;
  private OptionalLong eligibleAtMs;
  private @Nullable Demand masterDemand;
  private @Nullable SchedulerContainer master;

  /** It is not in the queue until it {@link #enter}s it. */
  public SchedulerApplication(ApplicationSpec spec, long sequence, SchedulerQueue queue) {
    this.spec = spec;
    this.sequence = sequence;
    this.queue = queue;
    this.eligibleAtMs = OptionalLong.of(spec.submittedAtMs());
  }

  public ApplicationSpec spec() {
    return spec;
  }

  public void setMasterMemory(long memoryMb) {
    spec = spec.withMasterResources(spec.masterResources().with(Resources.MEMORY, memoryMb));
  }

  public ApplicationId id() {
    return spec.id();
  }

  public String user() {
    return spec.user().name();
  }

  long sequence() {
    return sequence;
  }

  public SchedulerQueue queue() {
    return queue;
  }

  public int priority() {
    return priority;
  }

  /** Whether it has ended, and is kept only until its containers are released. */
  public boolean isRemoved() {
    return removed;
  }

  /** Since when it may start. Empty while it is deferred. */
  public OptionalLong eligibleAtMs() {
    return eligibleAtMs;
  }

  public void setEligibleAtMs(OptionalLong atMs) {
    eligibleAtMs = atMs;
  }

  /** Queues sort by priority, so it changes only as the application enters one. */
  public void enter(SchedulerQueue next, int nextPriority) {
    queue = next;
    priority = nextPriority;
    queue.add(this);
    accounts.forEach((partition, account) -> account.enterQueue(next.account(partition)));
    if (!removed) {
      queue.count(user(), 1);
    }
  }

  public void leaveQueue() {
    queue.remove(this);
    accounts.values().forEach(ApplicationAccount::leaveQueue);
    if (!removed) {
      queue.count(user(), -1);
    }
  }

  public void markRemoved() {
    queue.count(user(), -1);
    removed = true;
  }

  public Collection<ApplicationAccount> accounts() {
    return Collections.unmodifiableCollection(accounts.values());
  }

  public ApplicationAccount account(Partition partition) {
    return accounts.computeIfAbsent(
        partition, key -> new ApplicationAccount(this, queue.account(partition)));
  }

  /** The label that an ask with the given one is for. */
  public String labelFor(String label) {
    return label.isEmpty() ? queue.definition().access().defaultLabel() : label;
  }

  /** A copy, in the order in which they are served. */
  public List<Demand> demands() {
    List<Demand> demands = new ArrayList<>();
    if (masterDemand != null) {
      demands.add(masterDemand);
    }
    demands.addAll(increases.values());
    demands.addAll(asks.values());
    return demands;
  }

  /** The demands for new containers, other than its ApplicationMaster's. */
  public Map<Ask.Key, Demand> asks() {
    return Collections.unmodifiableMap(asks);
  }

  /** The demand for the room that the container needs to grow. */
  public Optional<Demand> increaseOf(SchedulerContainer container) {
    return Optional.ofNullable(increases.get(container));
  }

  /** Whether it holds room that the nodes of a shared label have lent. */
  public boolean isBorrowing() {
    return accounts.values().stream()
        .anyMatch(account -> account.partition().isOfLoans() && account.usage().tasks() > 0);
  }

  public @Nullable Demand masterDemand() {
    return masterDemand;
  }

  public long containersAskedFor() {
    return containersAskedFor;
  }

  void askedFor(int more) {
    containersAskedFor += more;
  }

  void add(Demand demand) {
    if (demand.isMaster()) {
      masterDemand = demand;
    } else if (demand.increase().isPresent()) {
      increases.put(demand.increase().get().container(), demand);
    } else if (!demand.isLoanRequest()) {
      asks.put(demand.key(), demand);
    }
    demand.account().add(demand);
  }

  void remove(Demand demand) {
    if (demand.isMaster()) {
      masterDemand = null;
    } else if (demand.increase().isPresent()) {
      increases.remove(demand.increase().get().container());
    } else if (!demand.isLoanRequest()) {
      asks.remove(demand.key());
    }
    demand.account().remove(demand);
  }

  public Collection<SchedulerContainer> containers() {
    return Collections.unmodifiableCollection(containers);
  }

  public @Nullable SchedulerContainer master() {
    return master;
  }

  HandleList.Handle<SchedulerContainer> add(SchedulerContainer container) {
    if (container.isMaster()) {
      master = container;
    } else {
      container.account().taskGranted(container.size());
    }
    return containers.append(container);
  }

  void remove(HandleList.Handle<SchedulerContainer> container) {
    container.remove();
    master = container.element().equals(master) ? null : master;
  }

  public void requireImages(boolean forMaster) {
    masterNeedsImages |= forMaster;
    workersNeedImages |= !forMaster;
  }

  boolean needsImages(boolean forMaster) {
    return forMaster ? masterNeedsImages : workersNeedImages;
  }

  public int blacklistSize() {
    return blacklist.size();
  }

  /** Returns whether it changed. */
  public boolean updateBlacklist(Collection<String> additions, Collection<String> removals) {
    boolean added = blacklist.addAll(additions);
    return blacklist.removeAll(Set.copyOf(removals)) || added;
  }

  public void clearBlacklist() {
    blacklist.clear();
  }

  boolean hasBlacklisted(SchedulerNode node) {
    return !blacklist.isEmpty()
        && (blacklist.contains(node.id().host())
            || blacklist.contains(node.id().toString())
            || blacklist.contains(node.spec().rack()));
  }
}
