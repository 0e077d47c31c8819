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
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Follows a submitted job to its end. */
public final class ShellFollower {
  public interface Listener {
    /** A run of that member has begun, and any earlier one has ended. It must not block. */
    void launched(int member, ContainerId container);

    /** Starts to show a log of that member. Completes when all of it has been shown. */
    CompletableFuture<?> show(int member, LogName log);

    void setback(int member, String what);

    void noticed(String text);
  }

  /** There is no result if the application ended before its ApplicationMaster told one. */
  public record Outcome(ApplicationReport report, Optional<ShellResult> result) {}

  private final WeftClient client;
  private final Listener listener;
  private final Map<Integer, CompletableFuture<?>> shown = new HashMap<>();

  /** Each ApplicationMaster tells the events from the beginning. */
  private final Set<EventKey> seenEvents = new HashSet<>();

  private String masterGrowthTold = "";

  private record EventKey(ContainerId container, ShellEvent.KindCase kind) {}

  private ShellFollower(WeftClient client, Listener listener) {
    this.client = client;
    this.listener = listener;
  }

  public static Outcome follow(WeftClient client, ApplicationId id, Listener listener) {
    ShellFollower follower = new ShellFollower(client, listener);
    Optional<ShellResult> result = Optional.empty();
    ApplicationReport report = follower.awaitMasterAfter(id, 0);
    while (!Reports.isFinal(report)) {
      try (MasterChannel master = MasterChannel.to(report)) {
        Optional<ShellResult> told = follower.listenTo(master);
        result = told.isPresent() ? told : result;
      }
      report = follower.awaitMasterAfter(id, report.getAttempt().getNumber());
    }
    follower.awaitShown();
    return new Outcome(report, result);
  }

  private ApplicationReport awaitMasterAfter(ApplicationId id, int attempt) {
    ApplicationReport latest =
        client.watch(
            id,
            report ->
                Reports.hasReachableMaster(report) && report.getAttempt().getNumber() > attempt);
    if (!latest.getMasterGrowth().equals(masterGrowthTold)) {
      masterGrowthTold = latest.getMasterGrowth();
      listener.noticed(masterGrowthTold);
    }
    return latest;
  }

  private Optional<ShellResult> listenTo(MasterChannel master) {
    int seen = 0;
    ShellEvents news;
    do {
      AwaitEventsRequest request = AwaitEventsRequest.newBuilder().setSeen(seen).build();
      news =
          client
              .callMaster(master, channel -> newBlockingStub(channel).awaitEvents(request))
              .orElse(null);
      if (news == null) {
        return Optional.empty();
      }
      news.getEventsList().forEach(this::show);
      seen += news.getEventsCount();
    } while (!news.hasResult());
    awaitShown();
    client.callMaster(
        master, channel -> newBlockingStub(channel).dismiss(DismissRequest.getDefaultInstance()));
    return Optional.of(news.getResult());
  }

  private void awaitShown() {
    shown.values().forEach(CompletableFuture::join);
  }

  /** What concerns one member is shown in order: a run's output, its setback, the next run's. */
  private void show(ShellEvent event) {
    if (!seenEvents.add(
        new EventKey(ContainerId.from(event.getContainer()), event.getKindCase()))) {
      return;
    }
    int member = event.getMember();
    if (event.hasLaunchedOn()) {
      listener.launched(member, ContainerId.from(event.getContainer()));
    }
    CompletableFuture<?> earlier =
        shown.getOrDefault(member, CompletableFuture.completedFuture(null));
    shown.put(
        member,
        event.hasLaunchedOn()
            ? earlier.thenCompose(done -> showOutput(member, event))
            : earlier.thenRun(() -> listener.setback(member, event.getSetback())));
  }

  private CompletableFuture<Void> showOutput(int member, ShellEvent launch) {
    NodeId node = NodeId.from(launch.getLaunchedOn());
    ContainerId container = ContainerId.from(launch.getContainer());
    return CompletableFuture.allOf(
        listener.show(member, new LogName(node, container, LogName.STDOUT)),
        listener.show(member, new LogName(node, container, LogName.STDERR)));
  }
}
