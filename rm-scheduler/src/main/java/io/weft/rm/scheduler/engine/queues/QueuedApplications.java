package io.weft.rm.scheduler.engine.queues;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.proto.ErrorCode;
import io.weft.rm.scheduler.ApplicationSpec;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.engine.accounts.ApplicationAccount;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.QueueAccount;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import io.weft.rm.scheduler.engine.accounts.SchedulerQueue;
import io.weft.rm.scheduler.engine.support.SchedulerContext;
import io.weft.rm.scheduler.policy.Amounts;
import io.weft.rm.scheduler.policy.Limits;
import io.weft.rm.scheduler.policy.Placement;
import io.weft.rm.scheduler.policy.QueueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Admits applications to the queues that may take them, moves them, and lets them go. */
public final class QueuedApplications {
  private record Expiry(long atMs, Timer timer) {}

  private final SchedulerContext context;
  private final QueueTree queues;
  private final RunningAppLimits runningLimits;
  private final Feasibility feasibility;
  private final Map<ApplicationId, SchedulerApplication> byId = new LinkedHashMap<>();
  private final Map<ApplicationId, Expiry> expiries = new HashMap<>();
  private long sequence;

  public QueuedApplications(
      SchedulerContext context,
      QueueTree queues,
      Feasibility feasibility,
      RunningAppLimits runningLimits) {
    this.context = context;
    this.queues = queues;
    this.runningLimits = runningLimits;
    this.feasibility = feasibility;
  }

  /** Including removed ones that still hold containers. */
  public Collection<SchedulerApplication> all() {
    return Collections.unmodifiableCollection(byId.values());
  }

  public Optional<SchedulerApplication> find(ApplicationId id) {
    return Optional.ofNullable(byId.get(id)).filter(application -> !application.isRemoved());
  }

  public SchedulerApplication get(ApplicationId id) {
    return find(id)
        .orElseThrow(
            () -> new WeftException(ErrorCode.APPLICATION_NOT_FOUND, id + " is not in any queue."));
  }

  public SchedulerApplication admit(ApplicationSpec spec) {
    if (byId.containsKey(spec.id())) {
      throw WeftException.invalidRequest(spec.id() + " has been submitted already.");
    }
    User user = spec.user();
    Placement.Applicant applicant =
        new Placement.Applicant(user.name(), user.groups(), spec.queue().strip(), spec.name());
    SchedulerQueue queue = queues.leaf(context.layout().placement().place(applicant, queues));
    try {
      checkAccepts(queue, user, user.name(), List.of());
      checkMayRun(spec, queue);
      checkMaster(spec, queue);
    } catch (WeftException refusal) {
      queues.prune(queue);
      throw refusal;
    }
    return add(spec, queue);
  }

  public void readmit(ApplicationSpec spec) {
    add(spec, queues.leafOrLeftOver(spec.queue()));
  }

  private SchedulerApplication add(ApplicationSpec spec, SchedulerQueue queue) {
    Limits.Each limits = queue.definition().limits().eachApplication();
    int priority = spec.priority() == 0 ? limits.defaultPriority() : spec.priority();
    SchedulerApplication application = new SchedulerApplication(spec, sequence++, queue);
    byId.put(spec.id(), application);
    enter(application, queue, capped(priority));
    setExpiry(application, 0);
    return application;
  }

  /** With zero, only its queue's limit applies. */
  public void setExpiry(SchedulerApplication application, long wantedAtMs) {
    OptionalLong sinceMs = application.eligibleAtMs();
    Optional<Duration> limit =
        sinceMs.isEmpty()
            ? Optional.empty()
            : application.queue().definition().limits().eachApplication().lifetime();
    long limitAtMs =
        limit.map(time -> sinceMs.getAsLong() + time.toMillis()).orElse(Long.MAX_VALUE);
    if (wantedAtMs != 0 && wantedAtMs < limitAtMs) {
      expire(application.id(), wantedAtMs, "It outlived the lifetime that was set for it.");
    } else if (limit.isPresent()) {
      expire(
          application.id(),
          limitAtMs,
          "It outlived the %d s that queue %s allows an application."
              .formatted(limit.get().toSeconds(), application.queue().path()));
    } else {
      cancelExpiry(application.id());
    }
  }

  public void defer(SchedulerApplication application) {
    application.setEligibleAtMs(OptionalLong.empty());
    runningLimits.remove(application);
  }

  public void makeEligible(SchedulerApplication application, long atMs) {
    application.setEligibleAtMs(OptionalLong.of(atMs));
    runningLimits.enter(application);
  }

  /** Zero means never. */
  public long expiryOf(ApplicationId id) {
    Expiry expiry = expiries.get(id);
    return expiry == null ? 0 : expiry.atMs();
  }

  private void expire(ApplicationId id, long atMs, String reason) {
    cancelExpiry(id);
    Timer timer =
        context.timers().atWallTime(atMs, () -> context.decisions().terminate(id, reason, false));
    expiries.put(id, new Expiry(atMs, timer));
  }

  private void cancelExpiry(ApplicationId id) {
    Optional.ofNullable(expiries.remove(id)).ifPresent(expiry -> expiry.timer().cancel());
  }

  /** Its demands must be closed already. */
  public void remove(SchedulerApplication application) {
    cancelExpiry(application.id());
    application.markRemoved();
    runningLimits.remove(application);
    forgetIfDone(application);
  }

  public void forgetIfDone(SchedulerApplication application) {
    if (application.isRemoved() && application.containers().isEmpty()) {
      leave(application);
      byId.remove(application.id());
      queues.prune(application.queue());
    }
  }

  public void move(SchedulerApplication application, String name, User actor) {
    SchedulerQueue source = application.queue();
    SchedulerQueue target = queues.existingLeaf(queues.find(name).orElse(name));
    if (!target.equals(source)) {
      checkMove(application, target, actor);
      requeue(application, target, application.priority());
      queues.prune(source);
    }
  }

  public void setPriority(SchedulerApplication application, int priority) {
    requeue(application, application.queue(), capped(priority));
  }

  private void requeue(SchedulerApplication application, SchedulerQueue queue, int priority) {
    List<RunningAppLimits.Limit> vacated = leave(application);
    enter(application, queue, priority);
    runningLimits.advance(vacated);
  }

  /** Refuses a layout that has no place for a queue in use. */
  public void checkLayout(QueueLayout layout) {
    QueueTree next = new QueueTree(layout.root(), List.of());
    for (SchedulerApplication application : byId.values()) {
      SchedulerQueue queue = application.queue();
      if (!application.isRemoved()
          && queue.origin() == SchedulerQueue.Origin.CONFIGURED
          && !next.isLeaf(queue.path())
          && !next.canCreate(queue.path())) {
        throw WeftException.invalidConfiguration(
            "Queue %s still has %s, so it must stay a leaf. Stop it and let it drain, or move them."
                .formatted(queue.path(), Amounts.count(queue.applications(), "application")));
      }
    }
  }

  /** Takes every application out of its queue, and puts it in the current layout's. */
  public void requeueAll() {
    byId.values().forEach(this::leave);
    queues.rebuild(context.layout().root());
    List<SchedulerApplication> startedFirst = new ArrayList<>(byId.values());
    startedFirst.sort(
        Comparator.<SchedulerApplication, Boolean>comparing(each -> !runningLimits.hasStarted(each))
            .thenComparing(SchedulerApplication.START_ORDER));
    for (SchedulerApplication application : startedFirst) {
      enter(application, queues.leafOrLeftOver(application.queue().path()), application.priority());
    }
  }

  private void enter(SchedulerApplication application, SchedulerQueue queue, int priority) {
    application.enter(queue, priority);
    if (!application.isRemoved() && application.eligibleAtMs().isPresent()) {
      runningLimits.enter(application);
    }
  }

  private List<RunningAppLimits.Limit> leave(SchedulerApplication application) {
    application.leaveQueue();
    return application.isRemoved() ? List.of() : runningLimits.withdraw(application);
  }

  private int capped(int priority) {
    return Math.min(priority, context.configuration().highestPriority());
  }

  private void checkMove(SchedulerApplication application, SchedulerQueue target, User actor) {
    checkAccepts(target, actor, application.user(), application.queue().lineage());
    checkMayRun(application.spec(), target);
    for (ApplicationAccount account : application.accounts()) {
      if (!account.partition().isOfLoans()) {
        checkFits(account, target);
      }
    }
    for (Demand demand : application.demands()) {
      Optional<String> obstacle = feasibility.refusalOfWaiting(demand, target);
      if (obstacle.isPresent()) {
        throw cannotMove(application, target, obstacle.get());
      }
    }
  }

  /**
   * Refuses unless the leaf takes one more application.
   *
   * @param alreadyIn the queues that count the application already
   */
  private void checkAccepts(
      SchedulerQueue leaf, User actor, String owner, List<SchedulerQueue> alreadyIn) {
    if (!leaf.acceptsFrom(actor)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "User %s may not submit to queue %s: no ACL of it or of a queue above it lists them."
              .formatted(actor.name(), leaf.path()));
    }
    if (leaf.isStopped()) {
      throw WeftException.invalidRequest(
          "Queue " + leaf.path() + " is stopped, and takes no new applications.");
    }
    queues.checkRoomFor(leaf);
    for (SchedulerQueue queue : leaf.lineage()) {
      int limit = counts(queue).applications();
      if (queue.applications() >= limit && !alreadyIn.contains(queue)) {
        throw WeftException.invalidRequest(
            "Queue %s is at its maximum-applications, %d of %d."
                .formatted(queue.path(), queue.applications(), limit));
      }
    }
    int limit = counts(leaf).applicationsPerUser();
    if (leaf.applicationsOf(owner) >= limit) {
      throw WeftException.invalidRequest(
          "User %s is at their limit of applications in queue %s, %d of %d."
              .formatted(owner, leaf.path(), leaf.applicationsOf(owner), limit));
    }
  }

  private void checkMayRun(ApplicationSpec spec, SchedulerQueue leaf) {
    if (spec.waitsForCapacity()) {
      return;
    }
    String owner = spec.user().name();
    if (context.layout().runningLimitOfUser().applyAsInt(owner) == 0
        || leaf.lineage().stream().anyMatch(queue -> counts(queue).running() == 0)) {
      throw WeftException.invalidRequest(
          "It could never run: user %s in queue %s is limited to 0 running applications."
              .formatted(owner, leaf.path()));
    }
  }

  private static Limits.Counts counts(SchedulerQueue queue) {
    return queue.definition().limits().counts();
  }

  private void checkMaster(ApplicationSpec spec, SchedulerQueue queue) {
    if (spec.masterResources().hasNegative()) {
      throw WeftException.invalidRequest("An ApplicationMaster cannot have a negative size.");
    }
    if (spec.masterResources().isNone()) {
      return;
    }
    Resources size = context.sizes().normalize(spec.masterResources());
    String label =
        spec.masterLabel().isEmpty()
            ? queue.definition().access().defaultLabel()
            : spec.masterLabel();
    Optional<String> obstacle =
        feasibility.refusalOfNew(spec, new Feasibility.Request(queue, label, size, 1, null, false));
    if (obstacle.isPresent()) {
      throw new WeftException(
          ErrorCode.INVALID_RESOURCE_REQUEST, Feasibility.masterRefusal(obstacle.get()));
    }
  }

  private void checkFits(ApplicationAccount account, SchedulerQueue target) {
    SchedulerApplication application = account.application();
    String label = account.partition().label();
    Resources used = context.needOf(account.usage().used());
    if (!used.isNone() && !target.definition().access().mayUse(label)) {
      throw cannotMove(application, target, "it may not use nodes labelled '" + label + "'");
    }
    for (SchedulerQueue queue : target.lineage()) {
      QueueAccount taking = queue.account(account.partition());
      Optional<String> lacking = Amounts.lacking(used, taking.room(false));
      if (taking.isCapped()
          && lacking.isPresent()
          && !application.queue().lineage().contains(queue)) {
        String numbers =
            Amounts.describePart(lacking.get(), taking.usage().used().plus(used), taking.maximum());
        throw cannotMove(
            application, target, queue.path() + " would be over its maximum, with " + numbers);
      }
    }
  }

  private static WeftException cannotMove(
      SchedulerApplication application, SchedulerQueue target, String why) {
    return WeftException.invalidRequest(
        "%s cannot move to queue %s: %s.".formatted(application.id(), target.path(), why));
  }
}
