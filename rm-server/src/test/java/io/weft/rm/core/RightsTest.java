package io.weft.rm.core;

import static io.weft.rm.core.Scenario.ADMINISTRATOR;
import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.security.Token;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.Submission;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.apps.ApplicationsManager;
import io.weft.rm.scheduler.User;
import io.weft.rm.term.ResourceManagerKeys;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who may do what with an application, and under which ids they may submit one. */
class RightsTest {
  private static final User VIEWER = User.named("vic", "auditors");
  private static final User MODIFIER = User.named("mo");
  private static final User QUEUE_ADMINISTRATOR = User.named("quinn");

  private final Scenario scenario =
      new Scenario(
          Scenario.queues("root.acl_administer_queue=quinn", "maximum-am-resource-percent=1")
              .with(Map.of(ResourceManagerKeys.MAX_FINISHED_APPLICATIONS.name(), "1")));

  @BeforeEach
  void addNode() {
    scenario.addNode(8);
  }

  @Test
  void aStrangerSeesThatItExistsAndNothingMore() {
    ApplicationId id = runShared();

    ApplicationReport report = scenario.applications().get(STRANGER, id);
    assertThat(report.getState()).isEqualTo(ApplicationState.RUNNING);
    assertThat(report.hasMaster() || report.hasMasterToken()).isFalse();
    assertThat(readings(STRANGER, id)).allSatisfy(RightsTest::assertDenied);
    assertThat(changes(STRANGER, id)).allSatisfy(RightsTest::assertDenied);

    scenario.await(scenario.kill(OWNER, id));
    assertThat(scenario.applications().get(STRANGER, id).getDiagnostics()).isEmpty();
    assertThat(scenario.applications().get(VIEWER, id).getDiagnostics()).contains("Killed by ada");
  }

  @Test
  void aViewerReadsEverythingAndChangesNothing() {
    ApplicationId id = runShared();

    readings(VIEWER, id).forEach(Runnable::run);
    assertThat(changes(VIEWER, id)).allSatisfy(RightsTest::assertDenied);
    assertThat(masterToken(VIEWER, id).getReadOnly()).isTrue();
  }

  @Test
  void modifiersAndAdministratorsHaveTheOwnersRights() {
    for (User user : List.of(OWNER, MODIFIER, QUEUE_ADMINISTRATOR, ADMINISTRATOR)) {
      ApplicationId id = runShared();
      assertThat(masterToken(user, id).getReadOnly()).isFalse();
      readings(user, id).forEach(Runnable::run);
      changes(user, id).forEach(Runnable::run);
      assertThat(scenario.report(id).getState()).isEqualTo(ApplicationState.KILLED);
    }
  }

  @Test
  void onlyItsOwnerMayEnterAContainer() {
    ApplicationId id = runShared();
    ContainerId master = ContainerId.from(scenario.report(id).getMasterContainer());

    for (User user : List.of(STRANGER, VIEWER, MODIFIER, QUEUE_ADMINISTRATOR, ADMINISTRATOR)) {
      assertDenied(() -> scenario.applications().access(user, master));
    }
    Token token = new Token(scenario.applications().access(OWNER, master).getToken());
    assertThat(token.claims().getContainer()).isEqualTo(master.toProto());
  }

  @Test
  void aReadOnlyTokenLeadsToNoneThatCanChangeAnything() {
    User looking = new User(OWNER.name(), List.of(), true, true);
    ApplicationId unmanaged = scenario.submit(scenario.submission().setUnmanaged(true));

    assertThat(masterToken(looking, runShared()).getReadOnly()).isTrue();
    assertThat(scenario.applications().get(OWNER, unmanaged).hasUnmanagedToken()).isTrue();
    assertThat(scenario.applications().get(looking, unmanaged).hasUnmanagedToken()).isFalse();
  }

  @Test
  void aclsOutlastARestart() {
    ApplicationId id = runShared();
    scenario.restart();

    assertThat(scenario.applications().aclsNameGroups()).isTrue();
    readings(VIEWER, id).forEach(Runnable::run);
    assertThat(changes(VIEWER, id)).allSatisfy(RightsTest::assertDenied);
  }

  @Test
  void anIdIsGoodOnlyForTheUserWhoAskedForItEvenAcrossARestart() {
    Submission.Builder submission = scenario.submission(OWNER);
    assertNotIssued(STRANGER, submission);
    scenario.restart();
    assertNotIssued(STRANGER, submission);

    assertThat(scenario.report(scenario.submit(OWNER, submission)).getUser()).isEqualTo("ada");
  }

  @Test
  void aForgottenIdCannotBeUsedAgain() {
    Submission.Builder first = scenario.submission();
    scenario.await(scenario.kill(OWNER, scenario.submit(first)));
    scenario.await(scenario.kill(OWNER, scenario.submit(scenario.submission())));
    assertRefused(
        ErrorCode.APPLICATION_NOT_FOUND, () -> scenario.report(ApplicationId.from(first.getId())));

    assertNotIssued(OWNER, first);
    scenario.restart();
    assertNotIssued(OWNER, first);
  }

  @Test
  void anUnusedIdLapsesAndLeavesNothingInTheStore() {
    Scenario nodeless = new Scenario(Map.of());
    nodeless.pass(Duration.ofSeconds(1));
    int recordsOfAnEmptyCluster = nodeless.cluster.store().size();
    Submission.Builder submission = nodeless.submission();
    nodeless.pass(Duration.ofHours(23));
    nodeless.restart();
    nodeless.pass(Duration.ofHours(2));

    assertRefused(ErrorCode.INVALID_REQUEST, () -> nodeless.submit(submission), "lapsed");
    // The id is remembered until a node has removed its staging folder.
    nodeless.addNode(8);
    nodeless.pass(Duration.ofMinutes(3));
    assertThat(nodeless.cluster.store().size())
        .as("with the node's own record")
        .isEqualTo(recordsOfAnEmptyCluster + 1);
  }

  private ApplicationId runShared() {
    return scenario.run(scenario.submission().setViewAcl(" auditors").setModifyAcl("mo"))
        .application;
  }

  private TokenIdentifier masterToken(User user, ApplicationId id) {
    TokenIdentifier claims =
        new Token(scenario.applications().get(user, id).getMasterToken()).claims();
    assertThat(claims.getSubject()).isEqualTo(user.name());
    return claims;
  }

  private List<Runnable> readings(User user, ApplicationId id) {
    ApplicationsManager applications = scenario.cluster.core().applications();
    return List.of(
        () -> applications.explain(user, id.toProto()),
        () -> applications.listContainers(user, id.toProto()),
        () -> applications.logLocator().locateLogs(user, id.toProto(), ""));
  }

  private List<Runnable> changes(User user, ApplicationId id) {
    ApplicationsManager applications = scenario.cluster.core().applications();
    SetPriorityRequest priority = SetPriorityRequest.newBuilder().setId(id.toProto()).build();
    MoveApplicationRequest move =
        MoveApplicationRequest.newBuilder().setId(id.toProto()).setQueue("default").build();
    return List.of(
        () -> scenario.await(applications.setPriority(user, priority)),
        () -> scenario.await(applications.move(user, move)),
        () -> scenario.await(applications.failAttempt(user, id.attempt(1).toProto())),
        () -> scenario.await(scenario.kill(user, id)));
  }

  private void assertNotIssued(User user, Submission.Builder submission) {
    assertRefused(
        ErrorCode.INVALID_REQUEST,
        () -> scenario.submit(user, submission),
        "was not issued to " + user.name());
  }

  private static void assertDenied(Runnable call) {
    assertRefused(ErrorCode.ACCESS_DENIED, call, "Only ada");
  }
}
