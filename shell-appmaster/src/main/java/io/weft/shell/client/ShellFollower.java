package io.weft.shell.client;

import static io.weft.proto.shell.ShellServiceGrpc.newBlockingStub;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.proto.ApplicationReport;
import io.weft.proto.shell.AwaitEventsRequest;
import io.weft.proto.shell.DismissRequest;
import io.weft.proto.shell.ShellEvent;
import io.weft.proto.shell.ShellEvents;
import io.weft.proto.shell.ShellResult;
import io.weft.sdk.client.LogName;
import io.weft.sdk.client.MasterChannel;
import io.weft.sdk.client.Reports;
import io.weft.sdk.client.WeftClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Follows a submitted job to its end. */
public final class ShellFollower {
  public interface Audience {
    /** Starts to show a log of that member. Completes when all of it has been shown. */
    CompletableFuture<?> show(int member, LogName log);

    void setback(int member, String what);
  }

  /** There is no result if the application ended before its ApplicationMaster told one. */
  public record Outcome(ApplicationReport report, Optional<ShellResult> result) {}

  private final WeftClient client;

  private final Audience audience;
  private final Map<Integer, CompletableFuture<?>> shown = new HashMap<>();

  private ShellFollower(WeftClient client, Audience audience) {
    this.client = client;

    this.audience = audience;
  }

  public static Outcome follow(WeftClient client, ApplicationId id, Audience audience) {
    ApplicationReport report = client.watch(id, Reports::hasReachableMaster);
    if (Reports.isFinal(report)) {
      return new Outcome(report, Optional.empty());
    }
    try (MasterChannel master = MasterChannel.to(report)) {
      Optional<ShellResult> result = new ShellFollower(client, audience).listenTo(master);
      return new Outcome(client.awaitEnd(id), result);
    }
  }

  private Optional<ShellResult> listenTo(MasterChannel master) {
    int seen = 0;
    Optional<ShellEvents> news;
    do {
      AwaitEventsRequest request = AwaitEventsRequest.newBuilder().setSeen(seen).build();
      news = client.callMaster(master, channel -> newBlockingStub(channel).awaitEvents(request));
      List<ShellEvent> events = news.map(ShellEvents::getEventsList).orElse(List.of());
      events.forEach(this::show);
      seen += events.size();
    } while (news.isPresent() && !news.get().hasResult());
    shown.values().forEach(CompletableFuture::join);
    client.callMaster(
        master, channel -> newBlockingStub(channel).dismiss(DismissRequest.getDefaultInstance()));
    return news.map(ShellEvents::getResult);
  }

  /** What concerns one member is shown in order: a run's output, its setback, the next run's. */
  private void show(ShellEvent event) {
    int member = event.getMember();
    CompletableFuture<?> earlier =
        shown.getOrDefault(member, CompletableFuture.completedFuture(null));
    shown.put(
        member,
        event.hasLaunch()
            ? earlier.thenCompose(done -> showOutput(member, event.getLaunch()))
            : earlier.thenRun(() -> audience.setback(member, event.getSetback())));
  }

  private CompletableFuture<Void> showOutput(int member, ShellEvent.Launch launch) {
    NodeId node = NodeId.from(launch.getNode());
    ContainerId container = ContainerId.from(launch.getContainer());
    return CompletableFuture.allOf(
        audience.show(member, new LogName(node, container, LogName.STDOUT)),
        audience.show(member, new LogName(node, container, LogName.STDERR)));
  }
}
