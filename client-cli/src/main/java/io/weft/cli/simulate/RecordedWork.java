package io.weft.cli.simulate;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.weft.cli.frame.FailureHandler;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinalStatus;
import io.weft.proto.ListSummariesRequest;
import io.weft.proto.ListSummariesResponse;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.Sizing;
import io.weft.proto.TraceHeader;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedNodes;
import io.weft.rm.scheduler.replay.WorkloadTrace;
import io.weft.sdk.client.WeftClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Makes a trace of what the cluster has recorded. */
public final class RecordedWork {
  private RecordedWork() {}

  public static WorkloadTrace since(long sinceMs, WeftClient client) {
    TraceHeader header = nodesOf(client);
    Map<String, List<String>> groups = new HashMap<>();
    List<TracedApplication> applications = new ArrayList<>();
    ListSummariesRequest.Builder request =
        ListSummariesRequest.newBuilder().setSinceMs(Math.max(0, sinceMs));
    ListSummariesResponse page;
    do {
      page = client.summaries(request.build());
      for (ApplicationSummary summary : page.getSummariesList()) {
        if (summary.getEligibleAtMs() > 0) {
          List<String> ofUser =
              groups.computeIfAbsent(summary.getUser(), user -> groupsOf(user, client));
          applications.add(applicationOf(summary).addAllGroups(ofUser).build());
        }
      }
      request.setPage(page.getNextPage());
    } while (page.hasNextPage());
    if (!page.getWholeCluster()) {
      FailureHandler.say(
          "this has only your applications and those of the queues that you administer, so waits come out too short. An administrator gets all.");
    }
    if (page.getKeptSinceMs() > sinceMs) {
      FailureHandler.say(
          "applications that ended before "
              + DisplayFormats.instant(page.getKeptSinceMs())
              + " have been dropped for space.");
    }
    return new WorkloadTrace(header, applications);
  }

  private static TracedApplication.Builder applicationOf(ApplicationSummary summary) {
    return summary.getReplay().toBuilder()
        .setId(ApplicationId.from(summary.getId()).toString())
        .setName(summary.getName())
        .setType(summary.getType())
        .setUser(summary.getUser())
        .setQueue(summary.getRequestedQueue())
        .setSubmittedAtMs(summary.getEligibleAtMs())
        .setResizable(isResizable(summary.getSizing()))
        .setFailed(summary.getFinalStatus() != FinalStatus.FINAL_SUCCEEDED);
  }

  /**
   * The ResourceManager looks groups up only where its rules need them, and the proposed ones may.
   */
  private static List<String> groupsOf(String user, WeftClient client) {
    try {
      return client.administration().groupsOf(user);
    } catch (WeftException e) {
      if (e.code() != ErrorCode.ACCESS_DENIED) {
        throw e;
      }
      FailureHandler.say(
          "you may not look up the groups of " + user + ", so they count as being in none.");
      return List.of();
    }
  }

  /** Options that fix a heap's size keep a job from being given less. */
  private static boolean isResizable(Sizing sizing) {
    return sizing.getMode() != Sizing.Mode.NEVER
        && sizing.getKindsList().stream().anyMatch(kind -> kind.getAskedMb() > 0)
        && sizing.getKindsList().stream().allMatch(kind -> kind.getLeastGivenMb() == 0);
  }

  private static TraceHeader nodesOf(WeftClient client) {
    Multiset<TracedNodes> kinds = LinkedHashMultiset.create();
    Set<String> shared = new TreeSet<>();
    for (NodeReport node : client.nodes(List.of(NodeState.NODE_RUNNING))) {
      if (node.getCapacity().getMemoryMb() > 0) {
        kinds.add(
            TracedNodes.newBuilder()
                .setResources(node.getCapacity())
                .setLabel(node.getLabel())
                .build());
      }
      if (node.getLabelShared()) {
        shared.add(node.getLabel());
      }
    }
    if (kinds.isEmpty()) {
      throw WeftException.invalidRequest(
          "No node is running, so there is nothing to replay the work on. See 'weft node -list -all'.");
    }
    TraceHeader.Builder header = TraceHeader.newBuilder().addAllSharedLabels(shared);
    kinds.forEachEntry((kind, count) -> header.addNodes(kind.toBuilder().setCount(count)));
    return header.build();
  }
}
