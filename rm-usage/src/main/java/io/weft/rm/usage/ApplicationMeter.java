package io.weft.rm.usage;

import com.google.common.primitives.Longs;
import io.weft.common.collect.HandleList;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.common.resources.UsageTotals;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.Ask;
import io.weft.proto.ContainerKind;
import io.weft.proto.DailyUsageRow;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.Preemptions;
import io.weft.proto.SizedKind;
import io.weft.proto.Sizing;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredConsumption;
import io.weft.proto.StoredUsage;
import io.weft.proto.Submission;
import io.weft.proto.Usage;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageRow;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Builds one application's summary. Allocation is charged as time passes. Use is what its ended
 * containers came to, which is stored, plus the running ones' totals, which nodes report to any
 * leader.
 */
public final class ApplicationMeter {
  /** One whose containers only run on is stored less often as it ages. */
  private static final int WRITES_PER_AGE = 20;

  private static final long SHORTEST_PAUSE_MS = 1000;
  private static final long LONGEST_PAUSE_MS = 60_000;

  private final UsageLedger ledger;
  private final EventLoop loop;
  private final ApplicationId id;
  private final ApplicationSummary.Builder summary;
  private final ContainerKinds kinds;
  private final CountedContainers counted;
  private final StageRecorder stages;
  private final HandleList<ContainerMeter> running = new HandleList<>();
  private final StoredConsumption.Builder consumption;

  /** Up to when earlier leaders have charged its containers. */
  private final long inheritedUntilMs;

  private final Map<Map.Entry<Integer, UsageKey>, UsageRow> unmoved = new LinkedHashMap<>();
  private long round;
  private StoredConsumption durable;
  private Usage usageOfAll;
  private Timer nextWrite = Timer.NONE;

  /** Empty if the application's own record is gone. */
  private Optional<Supplier<StoredApplication>> application = Optional.empty();

  private Consumer<StoredConsumption> whenComplete = last -> {};
  private boolean clearedAway = true;

  ApplicationMeter(UsageLedger ledger, EventLoop loop, StoredUsage stored) {
    this.ledger = ledger;
    this.loop = loop;
    this.id = ApplicationId.from(stored.getSummary().getId());
    this.summary = stored.getSummary().toBuilder().clearKinds();
    this.kinds = new ContainerKinds(stored.getSummary().getKindsList());
    this.counted = new CountedContainers(id, stored.getCountedList());
    this.stages = new StageRecorder(loop.clock(), stored.getStages());
    this.durable = stored.getConsumption();
    this.consumption = durable.toBuilder();
    this.inheritedUntilMs = durable.getChargedUntilMs();
    this.usageOfAll = durable.getUsage();
  }

  /**
   * Follows an application until it is {@linkplain #clearedAway cleared away}.
   *
   * @param whenComplete stores what it has consumed in all, ahead of the summary
   */
  public void follow(Supplier<StoredApplication> record, Consumer<StoredConsumption> whenComplete) {
    this.application = Optional.of(record);
    this.whenComplete = whenComplete;
    this.clearedAway = false;
  }

  /** For an ask that the scheduler has taken, and the size that it will grant. */
  public void asked(Ask ask, Resources granted) {
    kinds.asked(ask.getPriority(), Resources.from(ask.getResources()), granted);
  }

  public StageRecorder stages() {
    return stages;
  }

  /** Has it stored now, ahead of the outcome that its record has been given. */
  public StoredConsumption ended() {
    ledger.write(this);
    return inAll();
  }

  /** The summary is complete once the last container has gone too. */
  public void clearedAway() {
    clearedAway = true;
    ledger.completeIfDone(this);
  }

  /** For reports. The time that it has held is never ahead of the store, so it never falls. */
  public StoredConsumption consumption() {
    return durable.toBuilder()
        .setUsage(usageOfAll)
        .setPreemptions(consumption.getPreemptions())
        .build();
  }

  /** So far. Its totals are those of its last write. */
  public ApplicationSummary summary() {
    application.map(Supplier::get).ifPresent(this::describe);
    return summary.clone().addAllKinds(kinds.toProto()).build();
  }

  ApplicationId id() {
    return id;
  }

  boolean isDone() {
    return clearedAway && running.isEmpty();
  }

  /** Empty if it has been counted to its end. */
  Optional<ContainerMeter> add(ContainerId container, GrantIdentifier grant, Resources size) {
    if (counted.contains(container)) {
      return Optional.empty();
    }
    Clock clock = loop.clock();
    long grantedAtMs = grant.getGrantedAtMs() == 0 ? clock.wallMs() : grant.getGrantedAtMs();
    ContainerKinds.Tally tally = kinds.of(grant.getMaster(), grant.getPriority(), size);
    ContainerKind.Builder kind = tally.kind();
    if (kind.getMaster() && !kind.hasAsked() && application.isPresent()) {
      Submission submission = application.get().get().getSubmission();
      kind.setAsked(Resources.from(submission.getMasterResources()).toProto());
    }
    StageRecorder.Ending ending = stages.granted(grant, size, grantedAtMs);
    changed();
    return Optional.of(
        new ContainerMeter(
            this,
            clock,
            container,
            grant,
            size,
            tally,
            ending,
            Math.max(grantedAtMs, inheritedUntilMs)));
  }

  HandleList.Handle<ContainerMeter> addRunning(ContainerMeter container) {
    return running.append(container);
  }

  void changed() {
    ledger.writeSoon(this);
  }

  void remeasured(Usage earlier, Usage later) {
    usageOfAll = UsageTotals.replace(usageOfAll, earlier, later);
  }

  void preempted(Resources size, boolean master, Duration held) {
    Preemptions before = consumption.getPreemptions();
    consumption.setPreemptions(
        Preemptions.newBuilder()
            .setResources(Resources.from(before.getResources()).plus(size).toProto())
            .setWorkers(before.getWorkers() + (master ? 0 : 1))
            .setMasters(before.getMasters() + (master ? 1 : 0))
            .setMemoryMbSeconds(before.getMemoryMbSeconds() + size.memoryMb() * held.toSeconds())
            .setVcoreSeconds(before.getVcoreSeconds() + size.vcores() * held.toSeconds()));
  }

  void exited(ContainerMeter container) {
    counted.add(container.id());
    consumption.setUsage(UsageTotals.sum(consumption.getUsage(), container.usage()));
    changed();
    ledger.completeIfDone(this);
  }

  /** Brings the totals up to now, adds their rise to today's usage, and returns what to store. */
  StoredUsage checkpoint(long currentRound, DailyUsage days, boolean complete) {
    long nowMs = loop.clock().wallMs();
    long monotonicMs = loop.clock().monotonicMs();
    running.forEach(container -> container.charge(monotonicMs));
    if (complete && application.isEmpty() && summary.getFinishedAtMs() == 0) {
      summary.setFinishedAtMs(inheritedUntilMs);
    }
    ApplicationSummary current = summary();
    // A new leader counts less than the stored totals until all nodes have reported.
    UsageAmounts rise = AmountSums.excess(count(current), summary.getTotals());
    summary.setTotals(AmountSums.plus(summary.getTotals(), rise));
    consumption
        .setMemoryMbMs(consumption.getMemoryMbMs() + rise.getAllocatedMemoryMbMs())
        .setVcoreMs(consumption.getVcoreMs() + rise.getAllocatedVcoreMs())
        .setChargedUntilMs(nowMs);
    current = current.toBuilder().setTotals(summary.getTotals()).build();

    if (round != currentRound) {
      round = currentRound;
      unmoved.clear();
    }
    if (rise.getSerializedSize() > 0) {
      int day = UsageFormat.dayOf(nowMs);
      UsageRow row = days.charge(day, current, rise);
      unmoved.merge(Map.entry(day, UsageKey.of(row)), row, UsageKey::sum);
    }
    planNextWrite(nowMs);
    if (complete) {
      whenComplete.accept(inAll());
    }
    StoredUsage.Builder stored =
        StoredUsage.newBuilder()
            .setVersion(UsageFormat.VERSION)
            .setRound(round)
            .setSummary(current)
            .setConsumption(consumption)
            .addAllCounted(counted.toProto())
            .setStages(stages.toStored())
            .setComplete(complete);
    unmoved.forEach(
        (key, row) ->
            stored.addUnmoved(DailyUsageRow.newBuilder().setDay(key.getKey()).setRow(row)));
    return stored.build();
  }

  void stored(StoredUsage record) {
    durable = record.getConsumption();
  }

  private StoredConsumption inAll() {
    return consumption.clone().setUsage(UsageTotals.totals(usageOfAll)).build();
  }

  private void planNextWrite(long nowMs) {
    nextWrite.cancel();
    if (!running.isEmpty()) {
      long ageMs = nowMs - summary.getLaunchedAtMs();
      long pauseMs =
          Longs.constrainToRange(ageMs / WRITES_PER_AGE, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
      nextWrite = loop.after(Duration.ofMillis(pauseMs), this::changed);
    }
  }

  private UsageAmounts count(ApplicationSummary current) {
    UsageAmounts.Builder rest = UsageAmounts.newBuilder();
    running.forEach(container -> AmountSums.addUsed(rest, container.usage()));
    long waitEndedAtMs =
        current.getLaunchedAtMs() > 0 ? current.getLaunchedAtMs() : current.getFinishedAtMs();
    if (waitEndedAtMs > 0) {
      rest.setApplications(1);
      if (current.getEligibleAtMs() > 0) {
        rest.setApplicationWaitMs(Math.max(0, waitEndedAtMs - current.getEligibleAtMs()));
      }
    }
    return current.getKindsList().stream()
        .map(ContainerKind::getAmounts)
        .reduce(rest.build(), AmountSums::plus);
  }

  private void describe(StoredApplication record) {
    Submission submission = record.getSubmission();
    summary
        .setUser(record.getUser())
        .setName(submission.getName())
        .setType(submission.getType())
        .setRequestedQueue(record.getRequestedQueue())
        .setReplay(stages.describe(record))
        .setQueue(submission.getQueue())
        .setPriority(submission.getPriority())
        .setLabel(submission.getLabel())
        .setSubmittedAtMs(record.getSubmittedAtMs())
        .setEligibleAtMs(
            submission.getAfterCount() > 0 ? record.getEligibleAtMs() : record.getSubmittedAtMs())
        .setLaunchedAtMs(
            submission.getUnmanaged() ? summary.getEligibleAtMs() : record.getLaunchedAtMs())
        .setFinishedAtMs(record.getOutcome().getFinishedAtMs())
        .setState(record.getOutcome().getState())
        .setFinalStatus(record.getOutcome().getFinalStatus());
    if (submission.hasSizing()) {
      summary.setSizing(
          Sizing.newBuilder()
              .setMode(submission.getSizing().getMode())
              .addAllKinds(
                  submission.getSizing().getKindsList().stream()
                      .map(ApplicationMeter::sizesOf)
                      .toList()));
    }
  }

  private static SizedKind sizesOf(SizedKind kind) {
    return SizedKind.newBuilder()
        .setName(kind.getName())
        .addAllPriorities(kind.getPrioritiesList())
        .setAskedMb(kind.getAskedMb())
        .setGivenMb(kind.getGivenMb())
        .setLeastGivenMb(kind.getLeastGivenMb())
        .build();
  }
}
