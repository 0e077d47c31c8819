package io.weft.rm.web.pages;

import io.grpc.StatusRuntimeException;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.web.Paging;
import io.weft.common.web.SearchTerms;
import io.weft.common.web.WebPaths;
import io.weft.proto.ErrorCode;
import io.weft.rm.apps.PageQueries;
import io.weft.rm.web.files.NodeFiles;
import io.weft.rm.web.files.RemoteLogs;
import io.weft.rm.web.files.RemoteLogs.Log;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.WebRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An application's logs: the end of one file as it grows, any part of it, or all of it to save. */
public record LogPages(ApplicationPages frame, NodeFiles files) implements PageRouteGroup {
  /**
   * What the tab shows.
   *
   * @param containers one page of those that the search finds
   * @param failedCount among all of them
   * @param problems why logs are missing
   */
  public record Model(
      List<ContainerLogs> containers,
      Paging paging,
      long failedCount,
      List<String> problems,
      Optional<ContainerLogs> chosen,
      Optional<LogView> view) {
    public String search() {
      return paging.query().getOrDefault("q", "");
    }

    /** Ends each link, so that the list stays as it is. */
    public String searchSuffix() {
      return search().isEmpty() ? "" : "&q=" + WebPaths.encoded(search());
    }

    /** Whoever goes through the containers stays with stdout, or with stderr. */
    public String link(ContainerLogs container) {
      return WebPaths.log(container.id(), paging.query().getOrDefault("file", "")) + searchSuffix();
    }

    /** The chosen container's other stream has the same line to start from. */
    public String link(Log file) {
      String line = paging.query().getOrDefault("from", "");
      return (line.isEmpty() || !file.name().startsWith("std")
              ? WebPaths.log(file.container(), file.name())
              : WebPaths.logFrom(file.container(), file.name(), line))
          + searchSuffix();
    }
  }

  private static final int CONTAINERS_PER_PAGE = 100;
  private static final String YARN_PATH = "/node/containerlogs/{container}/{user}";

  @Override
  public List<Route> routes() {
    return List.of(
        Route.get(ApplicationPages.PATH + "/logs", RouteAccess.USERS, this::showTab),
        Route.get(ApplicationPages.PATH + "/logs/download", RouteAccess.USERS, this::download),
        Route.get(YARN_PATH, RouteAccess.ANYONE, LogPages::redirect),
        Route.get(YARN_PATH + "/{file}", RouteAccess.ANYONE, LogPages::redirect));
  }

  private void showTab(WebRequest call) {
    PageQueries.Access access = frame.access(call);
    ApplicationId id = call.application();
    try (RemoteLogs logs = files.logs(call, id)) {
      RemoteLogs.Listing listing = logs.list();
      List<ContainerLogs> all = ContainerLogs.allIn(listing, files.masters(call, id));
      List<ContainerLogs> found =
          SearchTerms.of(call.parameter("q")).filter(all, ContainerLogs::searchFields);
      String wanted = call.parameter("container");
      Optional<ContainerLogs> chosen =
          wanted.isEmpty()
              ? ContainerLogs.toOpen(found)
              : Optional.of(find(all, ContainerId.parse(wanted)));
      Optional<Log> file =
          chosen.flatMap(container -> container.file(call.query().getOrDefault("file", "")));
      Map<String, String> query = settled(call, chosen, file);
      if (!query.equals(call.query())) {
        call.http().redirect(WebPaths.application(id) + "/logs" + WebPaths.query(query));
        return;
      }
      int position = chosen.map(found::indexOf).orElse(0);
      query.putIfAbsent("page", Integer.toString(position / CONTAINERS_PER_PAGE + 1));
      Paging paging = new Paging(query, CONTAINERS_PER_PAGE, found.size());
      Model model =
          new Model(
              paging.of(found),
              paging,
              all.stream().filter(ContainerLogs::hasFailed).count(),
              listing.failures(),
              chosen,
              file.map(log -> read(logs, log, call)));
      frame.show(call, access, ApplicationPages.LOGS, PageLayout.render("application/logs", model));
    }
  }

  private void download(WebRequest call) throws IOException {
    ContainerId container = ContainerId.parse(call.parameter("container"));
    String name = call.query().getOrDefault("file", "");
    try (RemoteLogs logs = files.logs(call, call.application())) {
      Log log =
          logs.list().logs().stream()
              .filter(each -> each.container().equals(container) && each.name().equals(name))
              .findFirst()
              .orElseThrow(
                  () ->
                      new WeftException(
                          ErrorCode.CONTAINER_NOT_FOUND, container + " has no such log."));
      call.http().contentType("application/octet-stream");
      logs.copy(log, call.stream());
    }
  }

  /** Spark and others build links in the form that YARN's nodes serve. */
  private static void redirect(WebRequest call) {
    ContainerId container = ContainerId.parse(call.http().pathParam("container"));
    call.http()
        .redirect(WebPaths.log(container, call.http().pathParamMap().getOrDefault("file", "")));
  }

  private static ContainerLogs find(List<ContainerLogs> all, ContainerId id) {
    return all.stream()
        .filter(each -> each.id().equals(id))
        .findFirst()
        .orElse(new ContainerLogs(id, false, Optional.empty(), List.of()));
  }

  /**
   * Puts what was chosen for the viewer into the address, so that no refresh chooses otherwise. A
   * master that has named no container yet is shown only until it does.
   */
  private static Map<String, String> settled(
      WebRequest call, Optional<ContainerLogs> chosen, Optional<Log> file) {
    Map<String, String> query = call.query();
    boolean isFinal =
        !call.parameter("container").isEmpty() || chosen.flatMap(ContainerLogs::entry).isPresent();
    if (isFinal) {
      query.put("container", chosen.orElseThrow().id().toString());
    }
    file.filter(log -> isFinal || log.sizeBytes() > 0)
        .ifPresent(log -> query.put("file", log.name()));
    return query;
  }

  /** A node that does not answer must not take the application's state off the page. */
  private LogView read(RemoteLogs logs, Log log, WebRequest call) {
    try {
      return LogView.read(logs, files.searches(), log, call);
    } catch (StatusRuntimeException e) {
      return LogView.without(
          log,
          "Node %s does not give this log: %s"
              .formatted(log.server(), RpcErrors.fromWire(e).getMessage()));
    }
  }
}
