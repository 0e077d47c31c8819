package io.weft.rm.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.reports.UsageFigures;
import io.weft.common.resources.Resources;
import io.weft.common.testing.ProcessLoop;
import io.weft.common.testing.SimulatedLoop;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.ContainerExit;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.GetUsageRequest.Grouping;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.ListSummariesResponse;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredOutcome;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredUsageDay;
import io.weft.proto.Submission;
import io.weft.proto.SummaryCursor;
import io.weft.proto.Usage;
import io.weft.proto.UsageAmounts;
import io.weft.proto.UsageReport;
import io.weft.proto.UsageRow;
import io.weft.rm.store.RecordNames;
import io.weft.rm.store.StateStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ledger's records: what any prefix of its writes opens as, and how large they get. */
class UsageLedgerTest {
  private static final long MAX_SUMMARY_BYTES = 3 << 20;
  private static final UsageViewer EVERYTHING = new UsageViewer("root", Set.of("root"));
  private static final SummaryCursor FIRST_PAGE = SummaryCursor.getDefaultInstance();
  private static final Resources SIZE = Resources.of(1024, 1);

  private final SimulatedLoop time = new SimulatedLoop();
  private final Map<String, StoredRecord> records = new TreeMap<>();
  private ProcessLoop loop = new ProcessLoop(time);
  private Runnable afterEachWrite = () -> {};
  private boolean nodesHaveReported;
  private UsageLedger ledger = restart();
  private int applications;

  @Test
  void whereverTheWritesAreCutOffEachApplicationCountsOnce() {
    List<Map<String, StoredRecord>> prefixes = new ArrayList<>();
    afterEachWrite = () -> prefixes.add(Map.copyOf(records));
    // So that one round has two days in it.
    time.advance(
        Duration.ofMillis(UsageFormat.DAY_MS - time.wallMs() % UsageFormat.DAY_MS).minusMinutes(8));
    for (int i = 0; i < 8; i++) {
      run("ada", "job", Duration.ofSeconds(130));
    }
    afterEachWrite = () -> {};

    nodesHaveReported = true;
    long earlierMs = 0;
    for (Map<String, StoredRecord> prefix : prefixes) {
      records.clear();
      records.putAll(prefix);
      restart();
      time.settle();
      restart();
      UsageAmounts total = report(Grouping.USER).getTotal();
      List<ApplicationSummary> summaries = summaries(0);

      assertThat(summaries).map(ApplicationSummary::getId).doesNotHaveDuplicates();
      assertThat(summaries).allMatch(summary -> summary.getFinishedAtMs() > 0);
      assertThat(summaries.stream().map(ApplicationSummary::getTotals).reduce(AmountSums::plus))
          .contains(total);
      assertThat(total.getAllocatedVcoreMs()).isGreaterThanOrEqualTo(earlierMs);
      earlierMs = total.getAllocatedVcoreMs();
    }
    assertThat(earlierMs).isEqualTo(8 * 130_000);
    assertThat(report(Grouping.USER).getDaysList()).hasSize(2);
  }

  @Test
  @Tag("slow")
  void aFloodOfNamesAndUsersFillsABoundedDayAndIsAllCounted() {
    IntStream.range(0, 1500).forEach(i -> run("flood", word(i).repeat(100), Duration.ofMillis(1)));
    run("ada", "small", Duration.ofMillis(1));
    run("flood", "large", Duration.ofSeconds(1));
    IntStream.range(0, 4000).forEach(i -> run(word(i), "job", Duration.ofMillis(1)));
    restart();

    UsageReport report = report(Grouping.NAME);
    assertThat(report.getTotal().getApplications()).isEqualTo(5502);
    assertThat(report.getRowsList())
        .extracting(UsageRow::getUser, UsageRow::getName)
        .contains(
            tuple("ada", "small"), tuple("flood", "large"), tuple("flood", ""), tuple("", ""));
    assertThat(bytesOf(StoredRecord::hasUsageDay))
        .isLessThan(DayTable.MAX_NAMED_BYTES + DayTable.MAX_UNNAMED_BYTES);
  }

  @Test
  void thirteenMonthsAreKeptAndNoMore() {
    for (int day = 0; day < DailyUsage.DAYS_KEPT + 10; day++) {
      run("ada", "nightly", Duration.ofMillis(1));
      time.advance(Duration.ofDays(1).minusMillis(1));
    }
    restart();

    UsageReport report = report(Grouping.USER);
    assertThat(report.getDaysList()).hasSize(DailyUsage.DAYS_KEPT);
    assertThat(UsageFigures.dateOf(report.getDays(0).getStartsAtMs()))
        .isBefore(UsageFigures.dateOf(time.wallMs()).minusMonths(13));
    assertThat(records.values()).noneMatch(StoredRecord::hasUsage);
  }

  @Test
  @Tag("slow")
  void theNewestSummariesAreKeptAndReadInPagesAndBySubscribers() {
    IntStream.range(0, 4000).forEach(i -> run("ada", "x".repeat(1000), Duration.ofMillis(1)));
    restart();
    List<ApplicationSummary> heard = new ArrayList<>();
    ledger.subscribe(heard::add);
    assertThat(heard).isEmpty();
    run("ada", "latest", Duration.ZERO);
    time.settle();

    List<ApplicationSummary> kept = summaries(0);

    assertThat(bytesOf(StoredRecord::hasSummaryBlock))
        .isBetween(MAX_SUMMARY_BYTES * 9 / 10, MAX_SUMMARY_BYTES + 1000);
    assertThat(kept)
        .isEqualTo(heard)
        .map(summary -> summary.getId().getSequence())
        .isEqualTo(IntStream.rangeClosed(4002 - kept.size(), 4001).boxed().toList());
    assertThat(page(0, FIRST_PAGE).hasNextPage()).isTrue();
    assertThat(page(0, FIRST_PAGE).getKeptSinceMs()).isEqualTo(kept.get(0).getFinishedAtMs());
    assertThat(summaries(time.wallMs() - 5)).hasSize(6);
  }

  @Test
  void liveApplicationsComeInPagesAndOnceEachThoughSomeEndMeanwhile() {
    run("ada", "ended", Duration.ZERO);
    String name = "x".repeat(4000);
    List<StoredApplication> live =
        Stream.generate(() -> application("ada", name).build()).limit(3000).toList();
    live.forEach(this::begin);

    ListSummariesResponse first = page(0, FIRST_PAGE);
    for (int i = 0; i < live.size(); i += 50) {
      ledger.meterOf(live.get(i)).clearedAway();
    }

    assertThat(first.getSerializedSize()).isLessThan(9 << 20);
    assertThat(summariesFrom(first, 0))
        .map(summary -> summary.getId().getSequence())
        .isEqualTo(IntStream.rangeClosed(1, 3001).boxed().toList());
  }

  @Test
  void anApplicationsRecordStaysSmallHoweverManyContainersAndKindsItHas() {
    AttemptId attempt = new ApplicationId(1, 1).attempt(1);
    begin(application("ada", "long").build());
    for (int i = 1; i <= 100_000; i++) {
      ContainerMeter container = grant(ContainerId.of(attempt, 1, i), i);
      if (i % 1000 != 0) {
        container.exited(ContainerExit.getDefaultInstance(), 0);
      }
    }
    time.advance(Duration.ofSeconds(2));

    assertThat(bytesOf(StoredRecord::hasUsage)).isBetween(100L, 3000L);
    assertThat(report(Grouping.USER).getTotal().getContainers()).isEqualTo(100_000);
    restart();
    GrantIdentifier any = GrantIdentifier.getDefaultInstance();
    assertThat(ledger.meterOf(ContainerId.of(attempt, 1, 1999), any, SIZE)).isEmpty();
    assertThat(ledger.meterOf(ContainerId.of(attempt, 1, 2000), any, SIZE)).isPresent();
  }

  @Test
  void theFirstFormatOpens(@TempDir Path folder) throws IOException {
    try (Stream<Path> files = Files.list(StoredFormats.copy("usage-1", folder))) {
      for (Path file : files.toList()) {
        records.put(
            file.getFileName().toString(), StoredRecord.parseFrom(Files.readAllBytes(file)));
      }
    }
    assertThat(records)
        .allSatisfy((name, record) -> assertThat(RecordNames.of(record)).isEqualTo(name));

    restart();

    assertThat(report(Grouping.NAME).getRowsList())
        .extracting(
            UsageRow::getUser,
            UsageRow::getName,
            row -> row.getAmounts().getAllocatedVcoreMs(),
            row -> row.getAmounts().getUsedCpuMs())
        .containsExactly(
            tuple("ada", "load #", 90_000L, 45_000L), tuple("eve", "stream", 1000L, 0L));
    assertThat(summaries(0))
        .map(ApplicationSummary::getName)
        .containsExactly("Load 1", "Load 2", "stream");
    ContainerId counted = ContainerId.of(new ApplicationId(1, 3).attempt(1), 1, 1);
    assertThat(ledger.meterOf(counted, GrantIdentifier.getDefaultInstance(), SIZE)).isEmpty();
  }

  @Test
  void recordsOfALaterVersionAreLeftAsTheyAre() {
    int today = UsageFormat.dayOf(time.wallMs());
    StoredUsageDay.Builder day =
        StoredUsageDay.newBuilder().setVersion(UsageFormat.VERSION + 1).setDay(today);
    StoredRecord later =
        StoredRecord.newBuilder().setUsageDay(day.addRows(ByteString.copyFromUtf8("?"))).build();
    records.put(RecordNames.of(later), later);
    restart();

    run("ada", "job", Duration.ofSeconds(1));
    restart();

    assertThat(report(Grouping.USER).getRowsList()).hasSize(1);
    assertThat(records).containsValue(later);
  }

  /** With one container, which keeps half of a processor busy. */
  private void run(String user, String name, Duration length) {
    StoredApplication.Builder record = application(user, name);
    ApplicationMeter meter = ledger.meterOf(record.build());
    meter.follow(record::build, last -> {});
    AttemptId attempt = ApplicationId.from(record.getSubmission().getId()).attempt(1);
    ContainerMeter container = grant(ContainerId.of(attempt, 1, 1), 0);
    time.advance(length);
    record.setOutcome(StoredOutcome.newBuilder().setFinishedAtMs(time.wallMs()));
    container.measured(Usage.newBuilder().setCpuMs(length.toMillis() / 2).build());
    container.exited(ContainerExit.getDefaultInstance(), 0);
    meter.clearedAway();
  }

  private void begin(StoredApplication record) {
    ledger.meterOf(record).follow(() -> record, last -> {});
  }

  private StoredApplication.Builder application(String user, String name) {
    Submission.Builder submission =
        Submission.newBuilder().setId(new ApplicationId(1, ++applications).toProto());
    return StoredApplication.newBuilder()
        .setSubmission(submission.setName(name).setQueue("root.default"))
        .setUser(user)
        .setSubmittedAtMs(time.wallMs())
        .setLaunchedAtMs(time.wallMs());
  }

  @CanIgnoreReturnValue
  private ContainerMeter grant(ContainerId id, int priority) {
    GrantIdentifier grant =
        GrantIdentifier.newBuilder().setPriority(priority).setGrantedAtMs(time.wallMs()).build();
    ContainerMeter container = ledger.meterOf(id, grant, SIZE).orElseThrow();
    container.granted(0);
    return container;
  }

  /** Letters only, so that each is a name of its own. */
  private static String word(int number) {
    return "q"
        + Integer.toString(number)
            .chars()
            .mapToObj(digit -> Character.toString(digit - '0' + 'g'))
            .collect(Collectors.joining());
  }

  private long bytesOf(Predicate<StoredRecord> kind) {
    return records.values().stream().filter(kind).mapToLong(StoredRecord::getSerializedSize).sum();
  }

  private UsageReport report(Grouping by) {
    return await(
        ledger.report(EVERYTHING, GetUsageRequest.newBuilder().setBy(by).build(), Runnable::run));
  }

  private List<ApplicationSummary> summaries(long sinceMs) {
    return summariesFrom(page(sinceMs, FIRST_PAGE), sinceMs);
  }

  private List<ApplicationSummary> summariesFrom(ListSummariesResponse first, long sinceMs) {
    List<ApplicationSummary> all = new ArrayList<>(first.getSummariesList());
    for (ListSummariesResponse page = first; page.hasNextPage(); ) {
      page = page(sinceMs, page.getNextPage());
      all.addAll(page.getSummariesList());
    }
    return all;
  }

  private ListSummariesResponse page(long sinceMs, SummaryCursor from) {
    ListSummariesRequest request =
        ListSummariesRequest.newBuilder().setSinceMs(sinceMs).setPage(from).build();
    return await(ledger.summaries(EVERYTHING, request, Runnable::run));
  }

  private <T> T await(CompletableFuture<T> answer) {
    time.runUntil(answer::isDone, Duration.ZERO);
    return answer.join();
  }

  @CanIgnoreReturnValue
  private UsageLedger restart() {
    loop.kill();
    loop = new ProcessLoop(time);
    StateStore store =
        new StateStore() {
          @Override
          public void put(StoredRecord record, Runnable whenDurable) {
            assertThat(record.getSerializedSize()).isLessThan(MAX_RECORD_BYTES);
            records.put(RecordNames.of(record), record);
            written(whenDurable);
          }

          @Override
          public void remove(StoredRecord record, Runnable whenDurable) {
            records.remove(RecordNames.of(record));
            written(whenDurable);
          }

          private void written(Runnable whenDurable) {
            afterEachWrite.run();
            loop.execute(whenDurable);
          }
        };
    ledger =
        new UsageLedger(
            loop, store, MAX_SUMMARY_BYTES, () -> nodesHaveReported, List.copyOf(records.values()));
    return ledger;
  }
}
