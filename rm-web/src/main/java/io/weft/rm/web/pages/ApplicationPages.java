package io.weft.rm.web.pages;

import static io.weft.rm.service.Operations.EXPLAIN_APPLICATION;
import static io.weft.rm.service.Operations.KILL_APPLICATION;
import static io.weft.rm.service.Operations.LIST_ATTEMPTS;
import static io.weft.rm.service.Operations.LIST_CONTAINERS;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.web.FrameworkPages;
import io.weft.common.web.FrameworkPages.Tab;
import io.weft.common.web.WebPaths;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.KillApplicationRequest;
import io.weft.rm.apps.PageQueries;
import io.weft.rm.web.files.NodeFiles;
import io.weft.rm.web.files.RemoteHistory;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.WebRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * One application's heading and tabs: its overview, those that its framework adds, and its kill
 * button.
 */
public final class ApplicationPages implements PageRouteGroup {
  /**
   * What all of an application's pages share.
   *
   * @param body the current tab's HTML
   */
  public record Frame(PageQueries.Access access, List<Tab> tabs, Tab current, String body) {}

  static final String PATH = "/cluster/app/{application}";
  private static final Tab OVERVIEW = new Tab("", "Overview");
  static final Tab LOGS = new Tab("logs", "Logs");

  private final NodeFiles files;
  private final List<FrameworkPages> frameworks =
      ServiceLoader.load(FrameworkPages.class, getClass().getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  public ApplicationPages(NodeFiles files) {
    this.files = files;
  }

  @Override
  public List<Route> routes() {
    return List.of(
        Route.get(PATH, RouteAccess.USERS, this::overview),
        Route.get(PATH + "/{tab}", RouteAccess.USERS, this::frameworkTab),
        Route.post(PATH + "/kill", RouteAccess.USERS, this::kill));
  }

  private void overview(WebRequest call) {
    PageQueries.Access access = access(call);
    String body =
        access.mayView()
            ? PageLayout.render("application/overview", overviewOf(call))
            : PageLayout.render("application/restricted", access.report());
    show(call, access, OVERVIEW, body);
  }

  private ApplicationOverview overviewOf(WebRequest call) {
    ApplicationId id = call.application();
    return new ApplicationOverview(
        call.ask(EXPLAIN_APPLICATION, id.toProto()),
        call.ask(LIST_ATTEMPTS, id.toProto()).getAttemptsList(),
        call.ask(LIST_CONTAINERS, id.toProto()).getContainersList(),
        call.ask((pages, caller) -> pages.past(caller, id)),
        call.query());
  }

  private void frameworkTab(WebRequest call) {
    PageQueries.Access access = access(call);
    FrameworkPages framework = frameworkOf(access.report()).orElseThrow(this::noSuchTab);
    Tab tab =
        framework.tabs().stream()
            .filter(each -> each.name().equals(call.http().pathParam("tab")))
            .findFirst()
            .orElseThrow(this::noSuchTab);
    String body;
    try (RemoteHistory history =
        files.history(call, call.application(), framework.historyPrefix())) {
      body =
          render(
              framework, tab, new FrameworkPages.Request(access.report(), history, call.query()));
    }
    show(call, access, tab, body);
  }

  /** A history that cannot be read leaves the application's other tabs within reach. */
  private static String render(FrameworkPages framework, Tab tab, FrameworkPages.Request request) {
    try {
      return framework.render(tab, request);
    } catch (IOException | WeftException e) {
      return PageLayout.render("parts/problem", "Its history cannot be shown. " + e.getMessage());
    }
  }

  private void kill(WebRequest call) {
    KillApplicationRequest request =
        KillApplicationRequest.newBuilder()
            .setId(call.application().toProto())
            .setDiagnostics("The order came from the web UI.")
            .build();
    call.ask(KILL_APPLICATION, request);
  }

  private WeftException noSuchTab() {
    return new WeftException(ErrorCode.APPLICATION_NOT_FOUND, "The application has no such page.");
  }

  PageQueries.Access access(WebRequest call) {
    return call.ask((pages, caller) -> pages.access(caller, call.application()));
  }

  private Optional<FrameworkPages> frameworkOf(ApplicationReport report) {
    return frameworks.stream()
        .filter(framework -> framework.applicationType().equalsIgnoreCase(report.getType()))
        .findFirst();
  }

  void show(WebRequest call, PageQueries.Access access, Tab current, String body) {
    List<Tab> tabs = new ArrayList<>(List.of(OVERVIEW));
    if (access.mayView()) {
      frameworkOf(access.report()).ifPresent(framework -> tabs.addAll(framework.tabs()));
      tabs.add(LOGS);
    }
    PageLayout.show(
        call.http(),
        WebPaths.APPLICATIONS,
        StateLabels.name(access.report()),
        "application/frame",
        new Frame(access, tabs, current, body));
  }
}
