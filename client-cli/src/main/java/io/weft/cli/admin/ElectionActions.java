package io.weft.cli.admin;

import com.google.common.collect.Lists;
import io.weft.cli.output.JsonOption;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.HighAvailability;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.text.PlainText;
import io.weft.proto.Candidate;
import io.weft.proto.ErrorCode;
import io.weft.proto.HandOverRequest;
import io.weft.proto.Standing;
import io.weft.sdk.client.LeaderProbe;
import io.weft.sdk.client.WeftClient;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The actions of {@code rmadmin} that ask who leads, or change it. Their ids come after them. */
class ElectionActions {
  record LeaderJson(String id, String address) {}

  record StateJson(
      @Nullable String id,
      String address,
      @Nullable String haState,
      @Nullable Number epoch,
      @Nullable String error) {}

  @Option(
      names = {"-getAllServiceState", "--getAllServiceState"},
      description = "Say of each ResourceManager whether it is active or a standby.")
  boolean allStates;

  @Option(
      names = {"-getServiceState", "--getServiceState"},
      description = "The same for one ID.")
  boolean state;

  @Option(
      names = {"-checkHealth", "--checkHealth"},
      description = "Fail unless ID answers, and is in touch with ZooKeeper.")
  boolean health;

  @Option(
      names = {"-transitionToStandby", "--transitionToStandby"},
      description = "Have ID hand over to the next standby.")
  boolean toStandby;

  @Option(
      names = {"-transitionToActive", "--transitionToActive"},
      description = "Have the leader hand over to ID.")
  boolean toActive;

  @Option(
      names = {"-failover", "--failover"},
      description = "The same, from the first ID to the second. With none, to the next standby.")
  boolean failover;

  final boolean isAboutElection() {
    return allStates || state || health || toStandby || toActive || failover;
  }

  final void runAboutElection(List<String> ids, ClusterAccess access, JsonOption format) {
    requireCount(ids);
    Optional<HighAvailability> group = HighAvailability.in(SettingsFiles.current());
    List<Endpoint> named =
        group
            .map(all -> ids.stream().map(id -> all.member(id).address()).toList())
            .orElse(access.resourceManagers());
    if (allStates) {
      printAll(LeaderProbe.of(access, access.resourceManagers()), format);
    } else if (state || health) {
      printOne(answerOf(ids.get(0), LeaderProbe.of(access, named)), format);
    } else {
      handOver(ids, access, format);
    }
  }

  private void requireCount(List<String> ids) {
    List<Integer> allowed = failover ? List.of(0, 2) : List.of(allStates ? 0 : 1);
    if (!allowed.contains(ids.size())) {
      throw WeftException.invalidRequest(
          "That action takes %s of the ids in %s, not %d."
              .formatted(
                  failover ? "two or none" : allStates ? "none" : "one",
                  ClusterKeys.HA_IDS.name(),
                  ids.size()));
    }
  }

  private static void printAll(List<LeaderProbe.Answer> answers, JsonOption format) {
    format.print(
        () -> answers.stream().map(ElectionActions::line).collect(Collectors.joining("\n")),
        () -> Lists.transform(answers, ElectionActions::json));
    if (answers.stream().allMatch(answer -> answer.standing().isEmpty())) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "No ResourceManager answered.");
    }
  }

  private void printOne(LeaderProbe.Answer answer, JsonOption format) {
    Standing standing = answer.standing().orElseThrow();
    if (health && !standing.getActive() && standing.getCandidatesCount() == 0) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE, standing.getSelf().getId() + " has no contact with ZooKeeper.");
    }
    if (state || format.isJson()) {
      format.print(() -> stateOf(answer), () -> json(answer));
    }
  }

  private void handOver(List<String> ids, ClusterAccess access, JsonOption format) {
    HandOverRequest.Builder request = HandOverRequest.newBuilder();
    if (toStandby) {
      request.setFrom(ids.get(0));
    } else if (!ids.isEmpty()) {
      request.setTo(ids.get(ids.size() - 1));
    }
    try (WeftClient client = WeftClient.connect(access)) {
      if (ids.isEmpty()) {
        // Named, so that a request that has to be sent again does not depose the successor too.
        request.setFrom(client.administration().leader().getId());
      }
      client.administration().handOver(request.build());
      Candidate leader = client.administration().leader();
      if (!request.getTo().isEmpty() && !request.getTo().equals(leader.getId())) {
        throw new WeftException(
            ErrorCode.UNAVAILABLE,
            "%s did not take over, and %s leads. See its log."
                .formatted(request.getTo(), leader.getId()));
      }
      format.print(
          () -> leader.getId() + " is active, at " + leader.getAddress() + ".",
          () -> new LeaderJson(leader.getId(), leader.getAddress()));
    }
  }

  private static LeaderProbe.Answer answerOf(String id, List<LeaderProbe.Answer> answers) {
    for (LeaderProbe.Answer answer : answers) {
      if (answer.standing().filter(it -> it.getSelf().getId().equals(id)).isPresent()) {
        return answer;
      }
    }
    throw new WeftException(
        ErrorCode.UNAVAILABLE,
        "No ResourceManager answers as '%s': %s."
            .formatted(
                id,
                answers.stream()
                    .map(answer -> answer.address() + " " + stateOf(answer))
                    .collect(Collectors.joining("; "))));
  }

  /** As YARN prints it. */
  private static String line(LeaderProbe.Answer answer) {
    return "%-50s %-10s".formatted(answer.address(), stateOf(answer));
  }

  private static String stateOf(LeaderProbe.Answer answer) {
    return answer
        .standing()
        .map(standing -> standing.getActive() ? "active" : "standby")
        .orElseGet(
            () ->
                "Failed to connect: "
                    + PlainText.oneLine(answer.failure().orElseThrow().getMessage()));
  }

  private static StateJson json(LeaderProbe.Answer answer) {
    Optional<Standing> standing = answer.standing();
    return new StateJson(
        standing.map(it -> it.getSelf().getId()).orElse(null),
        answer.address().toString(),
        standing.map(it -> it.getActive() ? "ACTIVE" : "STANDBY").orElse(null),
        standing.filter(Standing::getActive).map(Standing::getEpoch).orElse(null),
        answer.failure().map(WeftException::getMessage).orElse(null));
  }
}
