package io.weft.rm.web.pages;

import static io.weft.rm.service.Operations.GET_USAGE;
import static io.weft.rm.service.Operations.LIST_APPLICATIONS;

import com.google.common.collect.ImmutableMap;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Clock;
import io.weft.common.reports.UsageCsv;
import io.weft.common.reports.UsageFigures;
import io.weft.common.reports.UsageFigures.Row;
import io.weft.common.web.Paging;
import io.weft.common.web.WebPaths;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.ListApplicationsRequest;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.WebRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The page of what was allocated, used and wasted, and its rows as CSV. */
public final class UsagePages implements PageRouteGroup {
  /**
   * What the page shows.
   *
   * @param mostWasteful recurring work, by the memory that it left unused
   * @param remembered those of their latest applications that still have a page
   */
  public record Model(
      UsageFigures usage,
      Paging paging,
      List<DailyChart> charts,
      List<Row> mostWasteful,
      Set<String> remembered) {
    public String period() {
      String since = paging.query().getOrDefault("since", "");
      return since.isBlank() ? UsageFigures.USUAL_PERIOD : since;
    }

    public String labelOf(Row row) {
      return switch (usage.by()) {
        case "queue" -> row.queue();
        case "name" -> row.name();
        default -> row.user();
      };
    }

    /** To a closer look at the row. Empty if there is none. */
    public String linkOf(Row row) {
      if (!row.name().isEmpty()) {
        return remembered.contains(row.latestApplication())
                && !row.name().equals(UsageFigures.OTHERS)
            ? WebPaths.application(ApplicationId.parse(row.latestApplication()))
            : "";
      }
      Map<String, String> query = new TreeMap<>(paging.query());
      query.remove("page");
      query.put(usage.by(), labelOf(row));
      query.put("by", "name");
      return labelOf(row).equals(UsageFigures.OTHERS) ? "" : WebPaths.query(query);
    }
  }

  public static final String CSV = WebPaths.USAGE + ".csv";
  public static final ImmutableMap<String, String> PERIODS =
      ImmutableMap.of(
          "0d", "today", "7d", "7 days", "30d", "30 days", "90d", "90 days", "397d", "13 months");

  private static final int ROWS_PER_PAGE = 50;
  private static final int MOST_WASTEFUL_SHOWN = 8;

  @Override
  public List<Route> routes() {
    return List.of(
        Route.get(WebPaths.USAGE, RouteAccess.USERS, this::page),
        Route.get(CSV, RouteAccess.USERS, this::csv));
  }

  private void page(WebRequest call) {
    GetUsageRequest request = requestIn(call);
    GetUsageRequest byName = request.toBuilder().setBy(GetUsageRequest.Grouping.NAME).build();
    UsageFigures usage = ask(call, request);
    List<Row> mostWasteful =
        (request.equals(byName) ? usage : ask(call, byName))
            .rows().stream()
                .filter(
                    row ->
                        row.hours().wastedGibHours() > 0 && !row.name().equals(UsageFigures.OTHERS))
                .sorted(Comparator.comparingDouble(row -> -row.hours().wastedGibHours()))
                .limit(MOST_WASTEFUL_SHOWN)
                .toList();
    Paging paging = new Paging(call.query(), ROWS_PER_PAGE, usage.rows().size());
    Set<String> remembered =
        remembered(call, Stream.concat(mostWasteful.stream(), paging.of(usage.rows()).stream()));
    Model model = new Model(usage, paging, DailyChart.allOf(usage), mostWasteful, remembered);
    PageLayout.show(call.http(), WebPaths.USAGE, "Usage", "usage", model);
  }

  private void csv(WebRequest call) {
    String csv = UsageCsv.of(ask(call, requestIn(call)));
    call.http()
        .header("Content-Disposition", "attachment; filename=usage.csv")
        .contentType("text/csv; charset=utf-8")
        .result(csv);
  }

  private static GetUsageRequest requestIn(WebRequest call) {
    return UsageFigures.request(
        call.parameter("by"),
        call.parameter("since"),
        call.parameter("user"),
        call.parameter("queue"),
        Clock.SYSTEM.wallMs());
  }

  private static UsageFigures ask(WebRequest call, GetUsageRequest request) {
    return UsageFigures.of(request.getBy(), call.ask(GET_USAGE, request));
  }

  private static Set<String> remembered(WebRequest call, Stream<Row> rows) {
    ListApplicationsRequest.Builder latest = ListApplicationsRequest.newBuilder();
    rows.forEach(row -> latest.addIds(ApplicationId.parse(row.latestApplication()).toProto()));
    return latest.getIdsCount() == 0
        ? Set.of()
        : call.ask(LIST_APPLICATIONS, latest.build()).getApplicationsList().stream()
            .map(report -> ApplicationId.from(report.getId()).toString())
            .collect(Collectors.toSet());
  }
}
