package io.weft.rm.web.files;

import static io.weft.rm.service.Operations.LIST_ATTEMPTS;
import static io.weft.rm.service.Operations.LOCATE_LOGS;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.tls.Trust;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.LocateLogsRequest;
import io.weft.rm.web.http.WebRequest;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;

/** Opens an application's files for a caller, if the caller may read them. */
public final class NodeFiles {
  private static final int MOST_LOG_NAMES_KEPT = 300_000;

  private final Trust trust;
  private final Cache<ApplicationId, RemoteLogs.Listing> listings =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .expireAfterWrite(Duration.ofMinutes(1))
          .maximumWeight(MOST_LOG_NAMES_KEPT)
          .weigher(
              (ApplicationId id, RemoteLogs.Listing listing) ->
                  1 + listing.logs().size() + listing.index().entries().size())
          .build();

  private final LogSearches searches = new LogSearches();

  public NodeFiles(Trust trust) {
    this.trust = trust;
  }

  public RemoteLogs logs(WebRequest call, ApplicationId id) {
    return new RemoteLogs(
        id,
        call.ask(LOCATE_LOGS, LocateLogsRequest.newBuilder().setId(id.toProto()).build()),
        trust,
        listings);
  }

  public Set<ContainerId> masters(WebRequest call, ApplicationId id) {
    return call.ask(LIST_ATTEMPTS, id.toProto()).getAttemptsList().stream()
        .filter(ApplicationAttemptReport::hasMasterNode)
        .map(attempt -> ContainerId.from(attempt.getMasterContainer()))
        .collect(Collectors.toSet());
  }

  public LogSearches searches() {
    return searches;
  }

  public RemoteHistory history(WebRequest call, ApplicationId id, String prefix) {
    return new RemoteHistory(
        id, prefix, call.ask((pages, caller) -> pages.locateHistory(caller, id)), trust);
  }
}
