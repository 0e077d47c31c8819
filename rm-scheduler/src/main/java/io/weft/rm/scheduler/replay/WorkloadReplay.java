package io.weft.rm.scheduler.replay;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.TaskGroup;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedNodes;
import io.weft.proto.TracedStage;
import io.weft.rm.scheduler.AdmissionLimits;
import io.weft.rm.scheduler.Allocation;
import io.weft.rm.scheduler.ApplicationSpec;
import io.weft.rm.scheduler.Decisions;
import io.weft.rm.scheduler.NodeSpec;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.engine.SchedulingEngine;
import io.weft.rm.scheduler.policy.QueuePaths;
import io.weft.rm.scheduler.replay.ReplayResult.Kind;
import io.weft.rm.scheduler.replay.ReplayResult.Setback;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One run of a trace through the scheduler. It does for the scheduler what the ResourceManager
 * does, and the same inputs give the same result.
 */
public final class WorkloadReplay {
  /** If no task ends for this long on top of the longest one, what is left will never finish. */
  private static final long HOPELESS_AFTER_MS = Duration.ofDays(1).toMillis();

  private static final Pattern REPLAYED_ID = Pattern.compile("application_0_(\\d{1,9})");

  private static final int MOST_VARIED_PAIRS = 20;
  private static final long MOST_VARIED_MS = 1000;

  /** Passes and grants. A replay that takes more has enough of them to even out chance. */
  private static final long STEPS_FOR_VARYING = 100_000;

  /**
   * What the operator has chosen.
   *
   * @param starvedAfter how long an application may wait with no task running
   * @param rightSizes in every queue, and not only in those that are configured for them
   */
  public record Options(Duration starvedAfter, boolean rightSizes) {}

  private record SetbackKey(Kind kind, String user, String queue) {}

  private final WorkloadTrace trace;
  private final Options options;
  private final ReplayedSizes sizes = new ReplayedSizes();
  private final AdmissionLimits limits;
  private final long startMs;
  private final ReplayClock clock;
  private final Scheduler scheduler;
  private final Map<ApplicationId, ReplayedApplication> live = new LinkedHashMap<>();
  private final Multiset<String> liveByUser = HashMultiset.create();
  private final Set<ReplayedApplication> changed = new LinkedHashSet<>();
  private final Map<String, QueueTally> queues = new HashMap<>();
  private final Map<SetbackKey, Setback> setbacks = new LinkedHashMap<>();

  private int submitted;
  private long steps;
  private long progressAtMs;
  private long containersChangedAtMs;

  private final ReplayedApplication.Listener listener =
      new ReplayedApplication.Listener() {
        @Override
        public void changed(ReplayedApplication application) {
          changed.add(application);
        }

        @Override
        public void taskEnded() {
          progressAtMs = clock.monotonicMs();
        }

        @Override
        public void containersChanged() {
          containersChangedAtMs = clock.monotonicMs();
        }

        @Override
        public void starved(ReplayedApplication application) {
          note(Kind.STARVED, application, () -> why(application));
        }

        @Override
        public void finished(ReplayedApplication application) {
          application.queue().finished(clock.wallMs() - application.spec().getSubmittedAtMs());
          sizes.learnFrom(trace.applications().get(application.id().sequence() - 1));
          remove(application);
        }
      };

  private WorkloadReplay(
      WorkloadTrace trace, SchedulerConfiguration configuration, Options options) {
    this.trace = trace;
    this.options = options;
    this.limits = AdmissionLimits.from(configuration.input().settings());
    this.startMs = trace.firstSubmittedAtMs();
    this.containersChangedAtMs = startMs;
    this.clock = new ReplayClock(startMs);
    this.scheduler = new SchedulingEngine(configuration, clock);
  }

  public static ReplayResult of(
      WorkloadTrace trace, SchedulerConfiguration configuration, Options options) {
    WorkloadReplay asRecorded = new WorkloadReplay(trace, configuration, options);
    asRecorded.run();
    // With few containers, the waits turn on who happens to come first, so they are pooled.
    boolean hasStartUpTimes =
        trace.applications().stream()
            .flatMap(application -> application.getStagesList().stream())
            .anyMatch(stage -> stage.getDelayMs() > 0);
    long pairs =
        hasStartUpTimes
            ? Math.min(MOST_VARIED_PAIRS, STEPS_FOR_VARYING / (2 * asRecorded.steps))
            : 0;
    for (int seed = 0; seed < pairs; seed++) {
      for (int sign : new int[] {1, -1}) {
        WorkloadReplay varied =
            new WorkloadReplay(
                withVariedStarts(trace, new SplittableRandom(seed), sign), configuration, options);
        varied.run();
        varied.queues.forEach(
            (path, queue) ->
                Optional.ofNullable(asRecorded.queues.get(path))
                    .ifPresent(own -> own.poolWaitsOf(queue)));
      }
    }
    return asRecorded.result();
  }

  /** The time that a master takes to start differs from run to run on a real cluster too. */
  private static WorkloadTrace withVariedStarts(
      WorkloadTrace trace, SplittableRandom random, int sign) {
    List<TracedApplication> varied = new ArrayList<>();
    for (TracedApplication application : trace.applications()) {
      double change = sign * random.nextDouble(-1, 1);
      TracedApplication.Builder copy = application.toBuilder().clearStages();
      for (TracedStage stage : application.getStagesList()) {
        long spreadMs =
            stage.getAfter() == 0 ? Math.min(stage.getDelayMs() / 2, MOST_VARIED_MS) : 0;
        copy.addStages(
            stage.toBuilder().setDelayMs(stage.getDelayMs() + Math.round(change * spreadMs)));
      }
      varied.add(copy.build());
    }
    return new WorkloadTrace(trace.header(), varied);
  }

  private void run() {
    addNodes();
    long hopelessAfterMs = HOPELESS_AFTER_MS + longestStepMs();
    submitDue();
    while (true) {
      long nextMs = Math.min(schedule(), clock.nextEventAtMs());
      if (submitted == trace.applications().size()
          && (live.isEmpty() || nextMs > progressAtMs + hopelessAfterMs)) {
        break;
      }
      clock.advanceTo(nextMs);
    }
    live.values().forEach(stuck -> note(Kind.UNFINISHED, stuck, () -> why(stuck)));
  }

  private ReplayResult result() {
    long memoryMb =
        trace.header().getNodesList().stream()
            .mapToLong(kind -> kind.getCount() * kind.getResources().getMemoryMb())
            .sum();
    long elapsedMs = Math.max(containersChangedAtMs, progressAtMs) - startMs;
    SortedMap<String, ReplayResult.QueueResult> results = new TreeMap<>();
    queues.forEach((path, queue) -> results.put(path, queue.result(elapsedMs)));
    List<Setback> mostFirst = new ArrayList<>(setbacks.values());
    mostFirst.sort(
        Comparator.comparing(Setback::kind).thenComparing(setback -> -setback.applications()));
    return new ReplayResult(trace.nodes(), memoryMb, elapsedMs, results, mostFirst);
  }

  private void addNodes() {
    int added = 0;
    for (TracedNodes kind : trace.header().getNodesList()) {
      Resources capacity = Resources.from(kind.getResources());
      for (int i = 0; i < kind.getCount(); i++) {
        NodeId id = new NodeId("node" + ++added, 1);
        scheduler.putNode(new NodeSpec(id, NodeSpec.DEFAULT_RACK, kind.getLabel(), capacity));
      }
    }
    scheduler.setSharedLabels(trace.header().getSharedLabelsList());
    steps += added + trace.applications().size();
  }

  /** The longest that an application can go on without ending a task, though it lacks nothing. */
  private long longestStepMs() {
    long longestMs = 0;
    for (TracedApplication application : trace.applications()) {
      long stepMs = application.getMaster().getEndMs();
      for (TracedStage stage : application.getStagesList()) {
        stepMs += stage.getDelayMs() + stage.getHeadStartMs() + stage.getStartMs();
        stepMs += stage.getTasksList().stream().mapToLong(TaskGroup::getMs).max().orElse(0);
      }
      longestMs = Math.max(longestMs, stepMs);
    }
    return longestMs;
  }

  private void submitDue() {
    while (submitted < trace.applications().size()) {
      TracedApplication next = trace.applications().get(submitted);
      if (next.getSubmittedAtMs() > clock.wallMs()) {
        clock.after(next.getSubmittedAtMs() - clock.wallMs(), this::submitDue);
        return;
      }
      progressAtMs = clock.monotonicMs();
      submit(new ApplicationId(0, ++submitted), next);
    }
  }

  private void submit(ApplicationId id, TracedApplication spec) {
    String path;
    try {
      limits.requireRoom(live.size(), spec.getUser(), liveByUser.count(spec.getUser()));
      path =
          scheduler.admit(
              new ApplicationSpec(
                  id,
                  spec.getName(),
                  new User(spec.getUser(), spec.getGroupsList(), spec.getAdministrator()),
                  spec.getQueue(),
                  spec.getPriority(),
                  Resources.from(spec.getMaster().getResources()),
                  spec.getMaster().getLabel(),
                  spec.getSubmittedAtMs(),
                  spec.getWaitsForCapacity()));
    } catch (WeftException refusal) {
      note(Kind.REFUSED, spec, spec.getQueue(), refusal::getMessage);
      return;
    }
    boolean isResized = options.rightSizes() || scheduler.appliesRightSizes(id);
    ReplayedApplication application =
        new ReplayedApplication(
            id,
            isResized ? sizes.applyTo(spec) : spec,
            scheduler,
            clock,
            tallyOf(path),
            options.starvedAfter(),
            listener);
    application.queue().admitted();
    live.put(id, application);
    liveByUser.add(spec.getUser());
    changed.add(application);
    limits
        .pendingDeadline()
        .ifPresent(limit -> clock.after(limit.toMillis(), () -> checkDeadline(application)));
  }

  private void checkDeadline(ReplayedApplication application) {
    if (application.awaitsFirstMaster()) {
      end(Kind.KILLED, application, () -> limits.missedDeadline(why(application)));
    }
  }

  /**
   * Has the masters ask, and carries out what the scheduler decides. Returns when to do so next.
   */
  private long schedule() {
    List<ReplayedApplication> due = List.copyOf(changed);
    changed.clear();
    for (ReplayedApplication application : due) {
      try {
        application.proceed();
      } catch (WeftException refusal) {
        end(Kind.REFUSED, application, refusal::getMessage);
      }
    }
    Decisions decisions = scheduler.schedule(id -> requireNonNull(live.get(id)).nextContainerId());
    steps += 1 + decisions.allocations().size();
    for (Allocation allocation : decisions.allocations()) {
      ifLive(allocation.container().application(), each -> each.granted(allocation));
    }
    for (ContainerId warned : decisions.warnings()) {
      ifLive(warned.application(), each -> each.warned(warned));
    }
    for (Decisions.Preemption preemption : decisions.preemptions()) {
      ifLive(preemption.container().application(), each -> each.preempted(preemption.container()));
    }
    decisions.surplusChanged().forEach(id -> ifLive(id, ReplayedApplication::surplusChanged));
    for (Decisions.Refusal refusal : decisions.refusals()) {
      ifLive(refusal.application(), each -> end(Kind.REFUSED, each, refusal::reason));
    }
    for (Decisions.Termination termination : decisions.terminations()) {
      Kind kind = termination.impossible() ? Kind.REFUSED : Kind.KILLED;
      ifLive(termination.application(), each -> end(kind, each, termination::reason));
    }
    if (!changed.isEmpty()
        || !decisions.refusals().isEmpty()
        || !decisions.terminations().isEmpty()) {
      return clock.monotonicMs();
    }
    OptionalLong wakeAfterMs = decisions.wakeAfterMs();
    return wakeAfterMs.isEmpty()
        ? ReplayClock.NEVER
        : clock.monotonicMs() + wakeAfterMs.getAsLong();
  }

  private void ifLive(ApplicationId id, Consumer<ReplayedApplication> action) {
    ReplayedApplication application = live.get(id);
    if (application != null) {
      action.accept(application);
    }
  }

  private void end(Kind kind, ReplayedApplication application, Supplier<String> reason) {
    note(kind, application, reason);
    remove(application);
  }

  private void remove(ReplayedApplication application) {
    application.stop();
    live.remove(application.id());
    liveByUser.remove(application.spec().getUser());
    progressAtMs = clock.monotonicMs();
  }

  private String why(ReplayedApplication application) {
    List<String> reasons = scheduler.why(application.id());
    return reasons.isEmpty() ? "Its tasks keep being preempted." : String.join(" ", reasons);
  }

  private void note(Kind kind, ReplayedApplication application, Supplier<String> reason) {
    note(kind, application.spec(), application.queue().path(), reason);
  }

  private void note(Kind kind, TracedApplication spec, String queue, Supplier<String> reason) {
    setbacks.compute(
        new SetbackKey(kind, spec.getUser(), queue),
        (key, earlier) ->
            earlier != null
                ? earlier.plusOne()
                : new Setback(
                    kind,
                    spec.getUser(),
                    queue,
                    1,
                    spec.getId(),
                    spec.getName(),
                    withRecordedIds(reason.get())));
  }

  /** The scheduler knows applications only by their places in the trace. */
  private String withRecordedIds(String reason) {
    return REPLAYED_ID
        .matcher(reason)
        .replaceAll(
            id -> {
              int place = Integer.parseInt(id.group(1));
              return place < 1 || place > submitted
                  ? "$0"
                  : Matcher.quoteReplacement(trace.applications().get(place - 1).getId());
            });
  }

  private QueueTally tallyOf(String path) {
    QueueTally tally = queues.get(path);
    if (tally == null) {
      QueueTally parent = path.equals(QueuePaths.ROOT) ? null : tallyOf(QueuePaths.parent(path));
      tally = new QueueTally(path, parent, clock, startMs);
      queues.put(path, tally);
    }
    return tally;
  }
}
