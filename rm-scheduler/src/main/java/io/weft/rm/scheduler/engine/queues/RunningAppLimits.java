package io.weft.rm.scheduler.engine.queues;

import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerQueue;
import io.weft.rm.scheduler.engine.nodes.ClusterNodes;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Holds applications back while too many of their queue, or of their user, run already. */
public final class RunningAppLimits {
  /** The limit of one queue or one user. */
  public static final class Limit {
    private final String owner;
    private final int most;
    private final Set<SchedulerApplication> running = new LinkedHashSet<>();
    private final NavigableSet<SchedulerApplication> waiting =
        new TreeSet<>(SchedulerApplication.START_ORDER);

    private Limit(String owner, int most) {
      this.owner = owner;
      this.most = most;
    }

    /** Such as "queue root.etl" or "user alice". */
    public String owner() {
      return owner;
    }

    public int most() {
      return most;
    }

    public Collection<SchedulerApplication> running() {
      return Collections.unmodifiableSet(running);
    }

    private boolean isFull() {
      return running.size() >= most;
    }

    private @Nullable Limit unlessUnused() {
      return running.isEmpty() && waiting.isEmpty() ? null : this;
    }
  }

  private final SchedulerContext context;
  private final ClusterNodes nodes;
  private final MasterLimits masterLimits;
  private final Map<SchedulerQueue, Limit> byQueue = new HashMap<>();
  private final Map<String, Limit> byUser = new HashMap<>();
  private final Map<SchedulerApplication, Limit> heldAt = new HashMap<>();

  /** Those that have been let through. They stay so when they move to another queue. */
  private final Set<SchedulerApplication> started = new HashSet<>();

  public RunningAppLimits(SchedulerContext context, ClusterNodes nodes, MasterLimits masterLimits) {
    this.context = context;
    this.nodes = nodes;
    this.masterLimits = masterLimits;
  }

  public @Nullable Limit holding(SchedulerApplication application) {
    return heldAt.get(application);
  }

  boolean hasStarted(SchedulerApplication application) {
    return started.contains(application);
  }

  /** Admits the demand as soon as nothing holds it back. */
  public void offer(Demand demand) {
    if (demand.isAdmitted() || !hasStarted(demand.application())) {
      return;
    }
    if (demand.isMaster()) {
      masterLimits.add(demand);
    } else if (nodes.awaited() == 0 || !QueueLimits.applyTo(demand)) {
      demand.admit();
    }
  }

  /** An application that turns out to be running has started, whatever the limits. */
  public void forceStart(SchedulerApplication application) {
    if (!hasStarted(application)) {
      withdraw(application);
      started.add(application);
      enter(application);
    }
  }

  /** Lets the application start in its queue, or has it wait at the first limit that is full. */
  void enter(SchedulerApplication application) {
    List<Limit> limits = limitsOf(application);
    Optional<Limit> full = limits.stream().filter(Limit::isFull).findFirst();
    if (full.isPresent() && !hasStarted(application)) {
      heldAt.put(application, full.get());
      full.get().waiting.add(application);
      return;
    }
    started.add(application);
    limits.forEach(limit -> limit.running.add(application));
    application.demands().forEach(this::offer);
  }

  /** Stops counting it, and returns the limits to {@link #advance} afterwards. */
  List<Limit> withdraw(SchedulerApplication application) {
    Limit held = heldAt.remove(application);
    if (held != null) {
      held.waiting.remove(application);
    }
    masterLimits.withdraw(application);
    List<Limit> limits = limitsOf(application);
    limits.forEach(limit -> limit.running.remove(application));
    for (SchedulerQueue queue : application.queue().lineage()) {
      byQueue.computeIfPresent(queue, (key, limit) -> limit.unlessUnused());
    }
    byUser.computeIfPresent(application.user(), (key, limit) -> limit.unlessUnused());
    return limits;
  }

  void remove(SchedulerApplication application) {
    started.remove(application);
    advance(withdraw(application));
  }

  /** Lets the first of those who wait at any of them try again, for as long as there is room. */
  void advance(List<Limit> limits) {
    while (true) {
      Optional<Limit> open =
          limits.stream()
              .filter(limit -> !limit.isFull() && !limit.waiting.isEmpty())
              .min(
                  Comparator.comparing(
                      limit -> limit.waiting.first(), SchedulerApplication.START_ORDER));
      if (open.isEmpty()) {
        return;
      }
      SchedulerApplication next = open.get().waiting.first();
      open.get().waiting.remove(next);
      heldAt.remove(next);
      enter(next);
    }
  }

  private List<Limit> limitsOf(SchedulerApplication application) {
    List<Limit> limits = new ArrayList<>();
    for (SchedulerQueue queue : application.queue().lineage()) {
      int most = queue.definition().limits().counts().running();
      limits.add(byQueue.computeIfAbsent(queue, key -> new Limit("queue " + key.path(), most)));
    }
    limits.add(
        byUser.computeIfAbsent(
            application.user(),
            user ->
                new Limit("user " + user, context.layout().runningLimitOfUser().applyAsInt(user))));
    return limits;
  }
}
