package io.weft.mr.pages;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.web.FrameworkPages;
import io.weft.common.web.FrameworkPages.Tab;
import io.weft.common.web.HistoryFiles;
import io.weft.common.web.Paging;
import io.weft.common.web.SearchTerms;
import io.weft.mr.history.HeapBudget;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/** MapReduce's contribution to the web UI. */
public final class JobPages implements FrameworkPages {
  private static final Tab JOB = new Tab("job", "Job");
  private static final Tab ATTEMPTS = new Tab("attempts", "Task attempts");
  private static final Tab FAILURES = new Tab("failures", "Failures");
  private static final Tab COUNTERS = new Tab("counters", "Counters");
  private static final Tab CONFIGURATION = new Tab("configuration", "Configuration");

  /** These and the cache have a budget each, which together make a third of the heap. */
  private static final int PAGES_AT_ONCE = 3;

  private static final int ROWS_PER_PAGE = 100;
  private static final int FAILURES_PER_PAGE = 20;
  private static final Duration TURN_PATIENCE = Duration.ofSeconds(2);

  private static final Map<String, Comparator<AttemptRow>> ORDERS =
      Map.of(
          "time", Comparator.comparingLong(AttemptRow::elapsedMs).reversed(),
          "records", Comparator.comparingLong(AttemptRow::load).reversed(),
          "memory",
              Comparator.comparingLong((AttemptRow run) -> run.figures().peakBytes()).reversed());

  private final Semaphore turns = new Semaphore(PAGES_AT_ONCE, true);
  private final HeapBudget budget;

  /** The latest few jobs, so that viewers cost the cluster little. */
  private final Cache<ApplicationId, JobSnapshotReader> readers;

  private final TemplateEngine templates =
      TemplateEngine.createPrecompiled(
          null, ContentType.Html, JobPages.class.getClassLoader(), "io.weft.generated.mrclient");

  public JobPages() {
    this(Runtime.getRuntime().maxMemory());
  }

  public JobPages(long heapBytes) {
    this.budget =
        HeapBudget.of(heapBytes / 3 / (PAGES_AT_ONCE + 1), "Read it with 'weft job -history'.");
    this.readers =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .expireAfterAccess(Duration.ofMinutes(2))
            .maximumWeight(budget.bytes())
            .weigher((ApplicationId id, JobSnapshotReader reader) -> reader.weight())
            .build();
  }

  @Override
  public String applicationType() {
    return "MAPREDUCE";
  }

  @Override
  public String historyPrefix() {
    return "job";
  }

  @Override
  public List<Tab> tabs() {
    return List.of(JOB, ATTEMPTS, FAILURES, COUNTERS, CONFIGURATION);
  }

  @Override
  public String render(Tab tab, Request request) throws IOException {
    if (!Uninterruptibles.tryAcquireUninterruptibly(turns, TURN_PATIENCE)) {
      throw new WeftException(
          ErrorCode.OVERLOADED, "Other jobs' histories are being read. This one follows shortly.");
    }
    try {
      StringOutput html = new StringOutput();
      templates.render(tab.name() + ".jte", model(tab, request), html);
      return html.toString();
    } finally {
      turns.release();
    }
  }

  private Map<String, Object> model(Tab tab, Request request) throws IOException {
    if (tab.equals(CONFIGURATION)) {
      return configuration(request);
    }
    JobSnapshot job = read(request.report(), request.files());
    if (tab.equals(ATTEMPTS)) {
      return attempts(job, request);
    } else if (tab.equals(FAILURES)) {
      return paged(job.failures(), FAILURES_PER_PAGE, request);
    } else if (tab.equals(COUNTERS)) {
      return Map.of("counters", job.counters());
    }
    return Map.of(
        "job",
        job.advised(request.report().getSizeAdviceList()),
        "timeline",
        new Timeline(job.runs(), job.summary().getStartedAtMs(), request.query()));
  }

  private JobSnapshot read(ApplicationReport report, HistoryFiles files) throws IOException {
    ApplicationId id = ApplicationId.from(report.getId());
    JobSnapshotReader reader =
        readers.asMap().computeIfAbsent(id, unused -> new JobSnapshotReader(id, budget));
    try {
      JobSnapshot job = reader.latest(report, files);
      // This weighs it again.
      readers.put(id, reader);
      return job;
    } catch (IOException | RuntimeException e) {
      readers.invalidate(id);
      throw e;
    }
  }

  private static Map<String, Object> attempts(JobSnapshot job, Request request) {
    List<AttemptRow> runs =
        SearchTerms.of(request.parameter("q")).filter(job.runs(), JobPages::fieldsOf).stream()
            .sorted(
                ORDERS.getOrDefault(
                    request.parameter("order"), Comparator.comparing(AttemptRow::id)))
            .toList();
    return paged(runs, ROWS_PER_PAGE, request);
  }

  private Map<String, Object> configuration(Request request) throws IOException {
    boolean withDefaults = request.parameter("show").equals("all");
    List<ConfigurationEntry> settings =
        ConfigurationEntry.read(request.files(), budget).stream()
            .filter(setting -> withDefaults || !setting.isDefault())
            .toList();
    List<ConfigurationEntry> found =
        SearchTerms.of(request.parameter("q")).filter(settings, JobPages::fieldsOf);
    return paged(found, ROWS_PER_PAGE, request);
  }

  private static SearchTerms.Fields fieldsOf(AttemptRow run) {
    return new SearchTerms.Fields(
        List.of(),
        List.of(run.task(), run.outcome()),
        List.of(run.id().toString(), run.container().toString(), run.node().toString()));
  }

  private static SearchTerms.Fields fieldsOf(ConfigurationEntry setting) {
    return new SearchTerms.Fields(List.of(), List.of(setting.name(), setting.value()), List.of());
  }

  private static Map<String, Object> paged(List<?> all, int size, Request request) {
    Paging paging = new Paging(request.query(), size, all.size());
    return Map.of("rows", paging.of(all), "paging", paging);
  }
}
