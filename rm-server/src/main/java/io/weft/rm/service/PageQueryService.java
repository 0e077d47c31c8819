package io.weft.rm.service;

import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Service;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.web.Paging;
import io.weft.proto.ApplicationReport;
import io.weft.proto.LogLocations;
import io.weft.rm.apps.PageQueries;
import io.weft.rm.scheduler.User;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.IntFunction;

/** The web UI's own questions, which no RPC carries. {@link PageQueries} describes them. */
public record PageQueryService(ResourceManagerService service) {
  public CompletableFuture<PageQueries.Found> search(
      Caller caller, PageQueries.Search search, IntFunction<Paging> paging) {
    return ask("SearchApplications", caller, "", (all, user) -> all.search(user, search, paging));
  }

  public CompletableFuture<PageQueries.Waiters> waiters(Caller caller, int most) {
    return ask("ListWaiters", caller, "", (all, user) -> all.waiters(user, most));
  }

  public CompletableFuture<PageQueries.Access> access(Caller caller, ApplicationId id) {
    return ask("GetApplication", caller, id, (all, user) -> all.access(user, id));
  }

  public CompletableFuture<PageQueries.Past> past(Caller caller, ApplicationId id) {
    return ask("GetPast", caller, id, (all, user) -> all.past(user, id));
  }

  public CompletableFuture<PageQueries.Occupancy> occupancy(Caller caller, NodeId id) {
    return ask(
        "GetOccupancy",
        caller,
        id,
        (all, user) -> all.occupancy(user, id, Operations.DRAIN_NODE.allows(caller, user)));
  }

  /** The token reads the history unmasked, so it must never leave the ResourceManager. */
  public CompletableFuture<LogLocations.Location> locateHistory(Caller caller, ApplicationId id) {
    return service.request(
        Service.JOB_HISTORY,
        Rule.read("LocateHistory", Rule.USERS),
        caller,
        id,
        (core, user) ->
            CompletableFuture.completedFuture(
                core.applications().logLocator().locateHistory(user, id)));
  }

  /** Nor must this one. */
  public CompletableFuture<LogLocations.Location> locatePorts(
      Caller caller, ApplicationId id, NodeId node) {
    return service.query(
        Rule.read("LocatePorts", Rule.USERS),
        caller,
        id,
        (core, user) -> core.applications().logLocator().locatePorts(user, id, node));
  }

  /** These reports are as their owners see them, so they too must stay within. */
  public CompletableFuture<List<ApplicationReport>> tracked(Caller caller, int port) {
    return ask("ListTracked", caller, port, (all, user) -> all.tracked(port));
  }

  private <T> CompletableFuture<T> ask(
      String operation, Caller caller, Object target, BiFunction<PageQueries, User, T> question) {
    return service.query(
        Rule.read(operation, Rule.USERS),
        caller,
        target,
        (core, user) -> question.apply(core.applications().pageQueries(), user));
  }
}
