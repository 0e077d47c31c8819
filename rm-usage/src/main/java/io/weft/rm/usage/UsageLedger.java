package io.weft.rm.usage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.ListSummariesResponse;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredSummaryBlock;
import io.weft.proto.StoredUsage;
import io.weft.proto.StoredUsageDay;
import io.weft.proto.UsageReport;
import io.weft.rm.store.StateStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/**
 * Owns the record of what ran, and decides when each part of it is stored.
 *
 * <p>An application's meter is a small record of its own, which is written often. At the end of
 * each round, what the meters have counted moves into the large records of the days and of the
 * summaries.
 */
public final class UsageLedger {
  /** The pace leaves the store free for the writes that somebody waits for. */
  private static final Duration WRITE_INTERVAL = Duration.ofSeconds(1);

  private static final int BYTES_PER_INTERVAL = 128 << 10;
  private static final Duration LONGEST_ROUND = Duration.ofMinutes(5);
  private static final Duration NODE_CHECK_INTERVAL = Duration.ofSeconds(1);

  private final EventLoop loop;
  private final StateStore store;
  private final DailyUsage days;
  private final SummaryArchive archive;

  /** Those that are not complete. */
  private final Map<ApplicationId, ApplicationMeter> meters = new LinkedHashMap<>();

  /** Those of an earlier leader, while nodes may still report containers of theirs. */
  private final Set<ApplicationMeter> awaitingNodes = new LinkedHashSet<>();

  /** Those that are due to be written, each with what waits for that. */
  private final Map<ApplicationMeter, List<Runnable>> changed = new LinkedHashMap<>();

  private final List<Consumer<ApplicationSummary>> subscribers = new ArrayList<>();
  private CompletableFuture<Void> lastWrite = CompletableFuture.completedFuture(null);
  private long round;
  private Optional<Timer> endOfRound = Optional.empty();

  /** A batch is due or under way. Only one is, so none pile up while the store is away. */
  private boolean busy;

  /**
   * Takes up where the last leader's writes ended.
   *
   * @param nodesHaveReported whether each node has told this leader what it ran, or has been lost
   */
  public UsageLedger(
      EventLoop loop,
      StateStore store,
      long maxSummaryBytes,
      BooleanSupplier nodesHaveReported,
      List<StoredRecord> records) {
    this.loop = loop;
    this.store = store;
    this.days =
        new DailyUsage(
            store, readable(records, StoredRecord::getUsageDay, StoredUsageDay::getVersion));
    this.archive =
        new SummaryArchive(
            store,
            maxSummaryBytes,
            readable(records, StoredRecord::getSummaryBlock, StoredSummaryBlock::getVersion));
    round = Math.max(days.lastRound(), archive.lastRound());
    List<StoredUsage> unmoved = readable(records, StoredRecord::getUsage, StoredUsage::getVersion);
    unmoved.sort(Comparator.comparingLong(record -> record.getSummary().getFinishedAtMs()));
    for (StoredUsage record : unmoved) {
      round = Math.max(round, record.getRound());
      record.getUnmovedList().forEach(row -> days.recover(record.getRound(), row));
      if (record.getComplete()) {
        archive.recover(record);
      } else {
        awaitingNodes.add(open(record));
      }
    }
    endRound();
    loop.execute(() -> awaitNodes(nodesHaveReported));
  }

  /** For an application that is new, or has been recovered. */
  public ApplicationMeter meterOf(StoredApplication application) {
    ApplicationIdProto id = application.getSubmission().getId();
    ApplicationMeter known = meters.get(ApplicationId.from(id));
    if (known != null) {
      return known;
    }
    StoredUsage start =
        StoredUsage.newBuilder()
            .setSummary(ApplicationSummary.newBuilder().setId(id))
            .setConsumption(application.getConsumption())
            .build();
    if (application.hasOutcome()) {
      return new ApplicationMeter(this, loop, start);
    }
    ApplicationMeter meter = open(start);
    if (application.getAttemptsCount() > 0) {
      awaitingNodes.add(meter);
    }
    return meter;
  }

  /**
   * Empty if the container has been counted to its end, or its application's summary is complete.
   */
  public Optional<ContainerMeter> meterOf(
      ContainerId container, GrantIdentifier grant, Resources size) {
    ApplicationMeter application = meters.get(container.application());
    return application == null ? Optional.empty() : application.add(container, grant, size);
  }

  /** Runs the action once all that has been counted of the application so far is durable. */
  public void onceStored(ApplicationId id, Runnable action) {
    List<Runnable> waiting = changed.get(meters.get(id));
    if (waiting == null) {
      var unused = lastWrite.thenRun(action);
    } else {
      waiting.add(action);
    }
  }

  /** What is known so far of an application whose summary is not complete. */
  public Optional<ApplicationSummary> summaryOf(ApplicationId id) {
    return Optional.ofNullable(meters.get(id)).map(ApplicationMeter::summary);
  }

  /**
   * Gives the subscriber every complete summary, oldest first. Those that are stored come one block
   * to an event, so that they do not hold up a takeover.
   */
  public void subscribe(Consumer<ApplicationSummary> subscriber) {
    List<ApplicationSummary> meanwhile = new ArrayList<>();
    int place = subscribers.size();
    subscribers.add(meanwhile::add);
    replay(
        archive.blocks().iterator(),
        subscriber,
        () -> {
          meanwhile.forEach(subscriber);
          subscribers.set(place, subscriber);
        });
  }

  /** The sums are made on {@code worker}. */
  public CompletableFuture<UsageReport> report(
      UsageViewer viewer, GetUsageRequest request, Executor worker) {
    List<StoredUsageDay> period = days.since(UsageFormat.dayOf(request.getSinceMs()));
    long nowMs = loop.clock().wallMs();
    return lastWrite.thenApplyAsync(
        durable -> UsageQueries.report(viewer, request, period, nowMs), worker);
  }

  public CompletableFuture<ListSummariesResponse> summaries(
      UsageViewer viewer, ListSummariesRequest request, Executor worker) {
    List<StoredSummaryBlock> blocks = archive.blocks();
    List<ApplicationSummary> incomplete =
        meters.values().stream().map(ApplicationMeter::summary).toList();
    return lastWrite.thenApplyAsync(
        durable -> UsageQueries.page(viewer, request, blocks, incomplete), worker);
  }

  void writeSoon(ApplicationMeter meter) {
    changed.computeIfAbsent(meter, unused -> new ArrayList<>());
    planBatch();
  }

  @CanIgnoreReturnValue
  StoredUsage write(ApplicationMeter meter) {
    boolean complete = !meters.containsKey(meter.id());
    StoredUsage record = meter.checkpoint(round, days, complete);
    List<Runnable> waiting = Objects.requireNonNullElse(changed.remove(meter), List.of());
    CompletableFuture<Void> durable = new CompletableFuture<>();
    lastWrite = durable;
    store.put(
        StoredRecord.newBuilder().setUsage(record).build(),
        () -> {
          meter.stored(record);
          waiting.forEach(Runnable::run);
          durable.complete(null);
        });
    if (endOfRound.isEmpty()) {
      endOfRound = Optional.of(loop.after(LONGEST_ROUND, this::endRound));
    }
    return record;
  }

  void completeIfDone(ApplicationMeter meter) {
    if (meter.isDone() && !awaitingNodes.contains(meter) && meters.remove(meter.id(), meter)) {
      ApplicationSummary summary = write(meter).getSummary();
      archive.add(summary);
      if (archive.hasBlockToStore()) {
        endRound();
      }
      subscribers.forEach(subscriber -> subscriber.accept(summary));
    }
  }

  private ApplicationMeter open(StoredUsage start) {
    ApplicationMeter meter = new ApplicationMeter(this, loop, start);
    meters.put(meter.id(), meter);
    return meter;
  }

  private void awaitNodes(BooleanSupplier nodesHaveReported) {
    if (!awaitingNodes.isEmpty() && !nodesHaveReported.getAsBoolean()) {
      loop.after(NODE_CHECK_INTERVAL, () -> awaitNodes(nodesHaveReported));
      return;
    }
    List<ApplicationMeter> inherited = List.copyOf(awaitingNodes);
    awaitingNodes.clear();
    inherited.forEach(this::completeIfDone);
  }

  private void planBatch() {
    if (!busy && !changed.isEmpty()) {
      busy = true;
      loop.after(WRITE_INTERVAL, this::writeBatch);
    }
  }

  private void writeBatch() {
    for (int bytes = 0; bytes < BYTES_PER_INTERVAL && !changed.isEmpty(); ) {
      bytes += write(changed.keySet().iterator().next()).getSerializedSize();
    }
    var unused =
        lastWrite.thenRun(
            () -> {
              busy = false;
              planBatch();
            });
  }

  /** The days go first, since the archive removes the records that they could be recovered from. */
  private void endRound() {
    endOfRound.ifPresent(Timer::cancel);
    endOfRound = Optional.empty();
    days.endRound(round);
    archive.endRound(round);
    round++;
  }

  private void replay(
      Iterator<StoredSummaryBlock> blocks,
      Consumer<ApplicationSummary> subscriber,
      Runnable atEnd) {
    loop.execute(
        () -> {
          if (blocks.hasNext()) {
            UsageQueries.summariesIn(blocks.next()).forEach(subscriber);
            replay(blocks, subscriber, atEnd);
          } else {
            atEnd.run();
          }
        });
  }

  /** A record of another kind has version zero here. */
  private static <T> List<T> readable(
      List<StoredRecord> records, Function<StoredRecord, T> part, ToIntFunction<T> version) {
    return records.stream()
        .map(part)
        .filter(record -> version.applyAsInt(record) == UsageFormat.VERSION)
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
