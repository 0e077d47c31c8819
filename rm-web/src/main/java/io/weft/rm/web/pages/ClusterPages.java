package io.weft.rm.web.pages;

import static io.weft.rm.service.Operations.DRAIN_NODE;
import static io.weft.rm.service.Operations.GET_CLUSTER;
import static io.weft.rm.service.Operations.LIST_NODES;
import static io.weft.rm.service.Operations.LIST_QUEUES;

import com.google.common.base.Enums;
import com.google.common.collect.ImmutableMap;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.common.web.DisplayFormats;
import io.weft.common.web.Paging;
import io.weft.common.web.SearchTerms;
import io.weft.common.web.WebPaths;
import io.weft.proto.ClusterReport;
import io.weft.proto.DrainNodeRequest;
import io.weft.proto.NodeReport;
import io.weft.rm.apps.PageQueries;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.WebRequest;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The pages about the whole cluster: its overview, applications, queues and nodes. */
public record ClusterPages(UseHistory history) implements PageRouteGroup {
  /**
   * What the first page shows.
   *
   * @param span which of {@link #SPANS} the charts cover
   */
  public record Overview(
      ClusterReport cluster,
      String span,
      List<UseChart> charts,
      NodeMap nodes,
      PageQueries.Waiters waiters,
      PageQueries.Found latest) {}

  /** One page of the nodes that match. */
  public record NodeListing(List<NodeReport> nodes, Paging paging) {}

  public static final ImmutableMap<String, Duration> SPANS =
      ImmutableMap.of(
          "10m", Duration.ofMinutes(10),
          "1h", Duration.ofHours(1),
          "6h", Duration.ofHours(6),
          "24h", Duration.ofHours(24));

  private static final String USUAL_SPAN = "1h";
  private static final int APPLICATIONS_SHOWN = 6;

  private static final PageQueries.Search EVERYTHING =
      new PageQueries.Search(SearchTerms.of(""), "", "", Optional.empty());
  private static final int APPLICATIONS_PER_PAGE = 50;
  private static final int NODES_PER_PAGE = 100;
  private static final String NODE = WebPaths.NODES + "/{node}";

  /** The numbers that an attempt's, a container's or a job's id shares with its application's. */
  private static final Pattern SHARED_NUMBERS = Pattern.compile("_(\\d{10,19}(_\\d+)?)");

  @Override
  public List<Route> routes() {
    return List.of(
        Route.get("/", RouteAccess.USERS, this::overview),
        Route.get(WebPaths.APPLICATIONS, RouteAccess.USERS, this::applications),
        Route.get(WebPaths.QUEUES, RouteAccess.USERS, this::queues),
        Route.get(WebPaths.NODES, RouteAccess.USERS, this::nodes),
        Route.get(NODE, RouteAccess.USERS, this::node),
        Route.post(NODE + "/drain", RouteAccess.USERS, call -> drain(call, true)),
        Route.post(NODE + "/undrain", RouteAccess.USERS, call -> drain(call, false)),
        // YARN's clients take a 200 here as the sign of the leader.
        Route.get(
            "/cluster",
            RouteAccess.ANYONE,
            call -> call.http().html("<meta http-equiv=\"refresh\" content=\"0; url=/\">")));
  }

  private void overview(WebRequest call) {
    String span = SPANS.containsKey(call.parameter("span")) ? call.parameter("span") : USUAL_SPAN;
    List<NodeReport> nodes = call.ask(LIST_NODES).getNodesList();
    Overview model =
        new Overview(
            call.ask(GET_CLUSTER),
            span,
            charts(history.latest(Objects.requireNonNull(SPANS.get(span)))),
            new NodeMap(nodes),
            call.ask((pages, caller) -> pages.waiters(caller, APPLICATIONS_SHOWN)),
            call.ask(
                (pages, caller) ->
                    pages.search(
                        caller,
                        EVERYTHING,
                        total -> new Paging(Map.of(), APPLICATIONS_SHOWN, total))));
    PageLayout.show(call.http(), "/", "Cluster", "overview", model);
  }

  private static List<UseChart> charts(List<UseHistory.Sample> samples) {
    long nowMs = Clock.SYSTEM.wallMs();
    return List.of(
        UseChart.of("Memory", samples, nowMs, Resources::memoryMb, Sizes::ofMebibytes),
        UseChart.of("Vcores", samples, nowMs, Resources::vcores, DisplayFormats::count));
  }

  private void applications(WebRequest call) {
    PageQueries.Search search =
        new PageQueries.Search(
            terms(call.parameter("q")),
            call.parameter("user"),
            call.parameter("queue"),
            Enums.getIfPresent(
                    PageQueries.Status.class, call.parameter("status").toUpperCase(Locale.ROOT))
                .toJavaUtil());
    Map<String, String> query = call.query();
    PageQueries.Found found =
        call.ask(
            (pages, caller) ->
                pages.search(
                    caller, search, total -> new Paging(query, APPLICATIONS_PER_PAGE, total)));
    PageLayout.show(call.http(), WebPaths.APPLICATIONS, "Applications", "applications", found);
  }

  private static SearchTerms terms(String text) {
    return new SearchTerms(
        SearchTerms.of(text).terms().stream().map(ClusterPages::numbersIfId).toList());
  }

  private static String numbersIfId(String term) {
    Matcher id = SHARED_NUMBERS.matcher(term);
    return id.find() ? id.group(1) : term;
  }

  private void queues(WebRequest call) {
    PageLayout.show(call.http(), WebPaths.QUEUES, "Queues", "queues", call.ask(LIST_QUEUES));
  }

  private void nodes(WebRequest call) {
    List<NodeReport> all = call.ask(LIST_NODES).getNodesList();
    List<NodeReport> found =
        SearchTerms.of(call.parameter("q")).filter(all, ClusterPages::fieldsOf);
    Paging paging = new Paging(call.query(), NODES_PER_PAGE, found.size());
    PageLayout.show(
        call.http(), WebPaths.NODES, "Nodes", "nodes", new NodeListing(paging.of(found), paging));
  }

  private void node(WebRequest call) {
    NodeId id = nodeIn(call);
    PageQueries.Occupancy node = call.ask((pages, caller) -> pages.occupancy(caller, id));
    PageLayout.show(call.http(), WebPaths.NODES, id.toString(), "node", node);
  }

  private void drain(WebRequest call, boolean drained) {
    DrainNodeRequest request =
        DrainNodeRequest.newBuilder().setNode(nodeIn(call).toProto()).setDrained(drained).build();
    call.ask(DRAIN_NODE, request);
  }

  private static NodeId nodeIn(WebRequest call) {
    return NodeId.parse(call.http().pathParam("node"));
  }

  /** A silent node is also found as unhealthy or draining, which is what YARN calls it. */
  private static SearchTerms.Fields fieldsOf(NodeReport node) {
    return new SearchTerms.Fields(
        List.of(StateLabels.of(node), StateLabels.of(node.getState())),
        List.of(
            NodeId.from(node.getAddress().getId()).toString(),
            node.getAddress().getRack(),
            node.getLabel()),
        List.of());
  }
}
