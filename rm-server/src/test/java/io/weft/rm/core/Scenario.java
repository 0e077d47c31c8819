package io.weft.rm.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationReport;
import io.weft.proto.Ask;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.FinishMasterResponse;
import io.weft.proto.Grant;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.MasterEndpoint;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.Submission;
import io.weft.rm.apps.ApplicationsManager;
import io.weft.rm.scheduler.User;
import io.weft.rm.simulation.Recorder;
import io.weft.rm.simulation.SimulatedCluster;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.simulation.Submissions;
import io.weft.rm.term.ResourceManagerKeys;
import io.weft.rm.term.StreamReceiver;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Drives the simulated cluster step by step, as its clients and ApplicationMasters. */
final class Scenario {
  static final User OWNER = User.named("ada");
  static final User STRANGER = User.named("eve");
  static final User ADMINISTRATOR = new User("root", List.of(), true);
  static final Resources TASK = Resources.of(1024, 1);

  /** Longer than any exchange of messages, and shorter than any time-out. */
  private static final Duration MOMENT = Duration.ofMillis(150);

  final SimulatedCluster cluster;

  Scenario(Settings settings) {
    // So that a step is over in a moment, unless the test is about the pause between attempts.
    Key<Long> backoff = ResourceManagerKeys.MASTER_BACKOFF_MS;
    cluster =
        new SimulatedCluster(
            1, settings.isSet(backoff) ? settings : settings.with(Map.of(backoff.name(), "0")));
    cluster.time().checkAfterEveryEvent(() -> assertThat(cluster.core().audit()).isEmpty());
  }

  Scenario(Map<String, String> settings) {
    this(Settings.of(settings));
  }

  /** Each is name=value, where the name follows yarn.scheduler.capacity. */
  static Settings queues(String... properties) {
    return Settings.of(
        Stream.of(properties)
            .map(property -> property.split("=", 2))
            .collect(
                Collectors.toMap(
                    parts -> "yarn.scheduler.capacity." + parts[0], parts -> parts[1])));
  }

  static Scenario withQueues(String... properties) {
    return new Scenario(queues(properties));
  }

  static void assertRefused(ErrorCode code, Runnable call, String... phrases) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(WeftException.class, e -> assertThat(e.code()).isEqualTo(code))
        .hasMessageContainingAll(phrases.length == 0 ? new String[] {""} : phrases);
  }

  static Ask.Builder ask(int count) {
    return Ask.newBuilder().setResources(TASK.toProto()).setCount(count);
  }

  static ContainerId idOf(Grant grant) {
    return ContainerId.from(grant.getContainer());
  }

  ApplicationsManager applications() {
    return cluster.core().applications();
  }

  SimulatedNode addNode(int gibibytes) {
    SimulatedNode node = cluster.addNode(Resources.of(gibibytes * 1024L, gibibytes));
    settle();
    return node;
  }

  void settle() {
    pass(MOMENT);
  }

  void pass(Duration duration) {
    cluster.time().advance(duration);
  }

  void restart() {
    cluster.crashAndRestart();
    settle();
  }

  <T> T await(CompletableFuture<T> reply) {
    settle();
    assertThat(reply).isDone();
    try {
      return reply.join();
    } catch (CompletionException e) {
      throw RpcErrors.fromWire(e);
    }
  }

  Submission.Builder submission() {
    return submission(OWNER);
  }

  Submission.Builder submission(User user) {
    return Submissions.of(await(applications().newId(user)));
  }

  ApplicationId submit(Submission.Builder submission) {
    return submit(OWNER, submission);
  }

  ApplicationId submit(User user, Submission.Builder submission) {
    return ApplicationId.from(await(applications().submit(user, submission.build())).getId());
  }

  ApplicationReport report(ApplicationId id) {
    return applications().get(ADMINISTRATOR, id);
  }

  List<String> explain(ApplicationId id) {
    return cluster.core().applications().explain(OWNER, id.toProto()).getReasonsList();
  }

  CompletableFuture<ApplicationReport> kill(User user, ApplicationId id) {
    return cluster
        .core()
        .applications()
        .kill(user, KillApplicationRequest.newBuilder().setId(id.toProto()).build());
  }

  void masterExits(ApplicationId id, ExitReason reason) {
    ApplicationReport report = report(id);
    cluster
        .node(report.getMasterNode())
        .exit(ContainerId.from(report.getMasterContainer()), reason, 1);
    settle();
  }

  Master run(Submission.Builder submission) {
    return register(submit(submission));
  }

  Master register(ApplicationId id) {
    Master master = new Master(AttemptId.from(report(id).getAttempt()));
    master.register(List.of());
    return master;
  }

  /**
   * An ApplicationMaster's side of the protocol, with nothing done for the test behind its back.
   */
  final class Master {
    final AttemptId attempt;
    final ApplicationId application;
    Recorder<AllocateResponse> responses;
    private StreamReceiver<AllocateRequest> stream;
    private long sequence;

    Master(AttemptId attempt) {
      this.attempt = attempt;
      this.application = attempt.application();
    }

    RegisterMasterResponse register(List<Grant> held) {
      sequence = 0;
      reconnect();
      return cluster
          .core()
          .masters()
          .register(
              attempt,
              RegisterMasterRequest.newBuilder()
                  .setEndpoint(MasterEndpoint.newBuilder().setHost("host0").setPort(7))
                  .addAllHeld(held.stream().map(Grant::getSigned).toList())
                  .build());
    }

    void reconnect() {
      responses = new Recorder<>();
      stream = cluster.core().masters().negotiate(attempt, responses);
    }

    /** The next request, which acknowledges all that has come. */
    AllocateRequest.Builder request() {
      return AllocateRequest.newBuilder()
          .setSequence(++sequence)
          .setAcknowledged(responses.messages().isEmpty() ? 0 : responses.last().getSequence());
    }

    void send(AllocateRequest.Builder request) {
      stream.receive(request.build());
      settle();
    }

    /** Lets no time pass. */
    void acknowledge() {
      stream.receive(request().build());
    }

    /** Asks for containers, and starts those that it gets. */
    List<Grant> start(int count) {
      int before = grants().size();
      send(request().addAsks(ask(count)));
      List<Grant> granted = grants().subList(before, grants().size());
      granted.forEach(grant -> cluster.node(grant.getNode().getId()).launch(grant));
      settle();
      return granted;
    }

    CompletableFuture<FinishMasterResponse> finish(String diagnostics) {
      return cluster
          .core()
          .masters()
          .finish(
              attempt,
              FinishMasterRequest.newBuilder()
                  .setStatus(FinalStatus.FINAL_SUCCEEDED)
                  .setDiagnostics(diagnostics)
                  .build());
    }

    List<Grant> grants() {
      return all(AllocateResponse::getGrantsList);
    }

    List<ContainerExit> exits() {
      return all(AllocateResponse::getExitsList);
    }

    <T> List<T> all(Function<AllocateResponse, List<T>> part) {
      return responses.messages().stream().map(part).flatMap(List::stream).toList();
    }
  }
}
