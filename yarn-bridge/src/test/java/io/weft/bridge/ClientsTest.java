package io.weft.bridge;

import static io.weft.bridge.rig.Applications.await;
import static io.weft.bridge.rig.Applications.small;
import static io.weft.bridge.rig.Applications.submit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.weft.bridge.rig.BridgedCluster;
import io.weft.bridge.rig.Peer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.yarn.api.protocolrecords.ApplicationsRequestScope;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.ReservationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.cli.ApplicationCLI;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YARNFeatureNotEnabledException;
import org.apache.hadoop.yarn.util.Times;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What Hadoop's YarnClient can do and see. */
class ClientsTest {
  @AutoClose private static BridgedCluster cluster;
  private static YarnClient alice;

  @BeforeAll
  static void startCluster() throws Exception {
    String queues = "yarn.scheduler.capacity.root";
    cluster =
        new BridgedCluster(
            Map.of(
                "yarn.acl.enable",
                "true",
                "yarn.admin.acl",
                "admin",
                queues + ".queues",
                "default,etl",
                queues + ".acl_submit_applications",
                " ",
                queues + ".acl_administer_queue",
                " ",
                queues + ".default.capacity",
                "75",
                queues + ".default.acl_submit_applications",
                "*",
                queues + ".etl.capacity",
                "25",
                queues + ".etl.maximum-capacity",
                "50",
                queues + ".etl.acl_submit_applications",
                "alice"));
    cluster.addNode(Map.of());
    alice = cluster.user("alice").yarnClient();
  }

  @Test
  void anApplicationIsShownMovedAndKilled() throws Exception {
    ApplicationId id =
        submit(
            alice,
            context -> {
              context.setApplicationName("nightly");
              context.setApplicationType("SPARK");
              context.setApplicationTags(Set.of("Livy-Batch-7"));
            });

    alice.moveApplicationAcrossQueues(id, "etl");
    assertThat(alice.updateApplicationPriority(id, Priority.newInstance(3)).getPriority())
        .isEqualTo(3);
    assertThat(alice.getApplications(Set.of("SPARK"), null, Set.of("livy-batch-7")))
        .extracting(
            ApplicationReport::getApplicationId,
            ApplicationReport::getName,
            ApplicationReport::getUser,
            ApplicationReport::getQueue,
            ApplicationReport::getYarnApplicationState)
        .containsExactly(tuple(id, "nightly", "alice", "root.etl", YarnApplicationState.ACCEPTED));
    assertThat(alice.getApplications(Set.of("etl"), Set.of("alice"), null, null)).hasSize(1);
    assertThat(alice.getApplications(Set.of("etl"), Set.of("bob"), null, null)).isEmpty();
    assertThat(alice.getApplications(EnumSet.of(YarnApplicationState.NEW_SAVING))).isEmpty();

    alice.killApplication(id, "No longer needed.");
    ApplicationReport report = alice.getApplicationReport(id);
    assertThat(report.getYarnApplicationState()).isEqualTo(YarnApplicationState.KILLED);
    assertThat(report.getFinalApplicationStatus()).isEqualTo(FinalApplicationStatus.KILLED);
    assertThat(report.getDiagnostics()).contains("alice", "No longer needed.");
  }

  @Test
  void attemptsAndContainersAreShownOnTheNodesThatClientsKnow() throws Exception {
    ApplicationId id = submit(alice, context -> {});
    ApplicationAttemptId first = ApplicationAttemptId.newInstance(id, 1);
    await().until(() -> alice.getApplicationAttemptReport(first).getAMContainerId() != null);
    ContainerId master = alice.getApplicationAttemptReport(first).getAMContainerId();

    assertThat(alice.getContainers(first))
        .extracting(ContainerReport::getContainerId, ContainerReport::getAllocatedResource)
        .containsExactly(tuple(master, small()));
    assertThat(alice.getNodeReports(NodeState.RUNNING))
        .extracting(NodeReport::getNodeId)
        .containsExactly(alice.getContainerReport(master).getAssignedNode());
    assertThat(alice.getYarnClusterMetrics().getNumActiveNodeManagers()).isEqualTo(1);

    assertThat(yarn("applicationattempt", "-list", id.toString())).contains(master.toString());
    assertThat(yarn("applicationattempt", "-status", first.toString())).contains("LAUNCHED");
    assertThat(yarn("container", "-list", first.toString())).contains(master.toString());
    assertThat(yarn("container", "-status", master.toString())).contains("Host : 127.0.0.1:");

    alice.failApplicationAttempt(first);
    await().until(() -> alice.getApplicationAttempts(id).size() == 2);
    assertThat(alice.getApplicationAttemptReport(first).getYarnApplicationAttemptState())
        .isEqualTo(YarnApplicationAttemptState.FAILED);
    alice.killApplication(id);
  }

  @Test
  void anApplicationIsKilledAtTheEndOfItsLifetime() throws Exception {
    ApplicationTimeoutType lifetime = ApplicationTimeoutType.LIFETIME;
    ApplicationId id = submit(alice, it -> it.setApplicationTimeouts(Map.of(lifetime, 3600L)));
    assertThat(
            alice
                .getApplicationReport(id)
                .getApplicationTimeouts()
                .get(lifetime)
                .getRemainingTime())
        .isBetween(3000L, 3600L);

    String soon = Times.formatISO8601(System.currentTimeMillis() + 1000);
    alice.updateApplicationTimeouts(
        UpdateApplicationTimeoutsRequest.newInstance(id, Map.of(lifetime, soon)));

    await()
        .until(
            () ->
                alice.getApplicationReport(id).getYarnApplicationState()
                    == YarnApplicationState.KILLED);
  }

  @Test
  void queuesHaveTheirSharesAndTheCallersRights() throws Exception {
    QueueInfo etl = alice.getQueueInfo("etl");

    assertThat(List.of(etl.getCapacity(), etl.getMaximumCapacity())).containsExactly(0.25f, 0.5f);
    assertThat(alice.getAllQueues())
        .extracting(QueueInfo::getQueuePath)
        .containsExactlyInAnyOrder("root.default", "root.etl");
    assertThat(alice.getQueueInfo("absent")).isNull();
    assertThat(cluster.user("bob").yarnClient().getQueueAclsInfo())
        .extracting(QueueUserACLInfo::getQueueName, QueueUserACLInfo::getUserAcls)
        .contains(
            tuple("root.default", List.of(QueueACL.SUBMIT_APPLICATIONS)),
            tuple("root.etl", List.of()));
  }

  @Test
  void theAclsOfQueuesAndApplicationsHold() throws Exception {
    YarnClient bob = cluster.user("bob").yarnClient();
    ApplicationId id =
        submit(
            alice,
            context ->
                context
                    .getAMContainerSpec()
                    .setApplicationACLs(Map.of(ApplicationAccessType.MODIFY_APP, "carol")));

    assertThatThrownBy(() -> submit(bob, context -> context.setQueue("etl")))
        .isInstanceOf(AccessControlException.class)
        .hasMessageContaining("bob may not submit");
    assertThatThrownBy(() -> bob.killApplication(id)).isInstanceOf(AccessControlException.class);
    cluster.user("carol").yarnClient().killApplication(id);
  }

  @Test
  void aListingCanBeOfTheCallersOwnOrOfThoseThatTheCallerMayView() throws Exception {
    YarnClient dan = cluster.user("dan").yarnClient();
    Map<ApplicationAccessType, String> acls = Map.of(ApplicationAccessType.VIEW_APP, "dan");
    ApplicationId own = submit(dan, context -> {});
    ApplicationId shared = submit(alice, it -> it.getAMContainerSpec().setApplicationACLs(acls));
    ApplicationId closed = submit(alice, context -> {});
    dan.killApplication(own);
    alice.killApplication(shared);
    alice.killApplication(closed);

    assertThat(list(dan, ApplicationsRequestScope.OWN)).containsExactly(own);
    assertThat(list(dan, ApplicationsRequestScope.VIEWABLE)).containsExactly(own, shared);
    assertThat(list(dan, ApplicationsRequestScope.ALL)).contains(own, shared, closed);
  }

  @Test
  void aMasterWithNoSizeAndALabelWithNoNodeIsAcceptedAndWaits() throws Exception {
    ApplicationId id =
        submit(
            alice,
            context -> {
              context.setResource(Resource.newInstance(0, 0));
              context.setNodeLabelExpression("gpu");
            });

    assertThat(alice.getApplicationReport(id).getDiagnostics())
        .contains("container (128 MiB, 1 vcore)", "no node labelled 'gpu'");
    alice.killApplication(id);
  }

  @Test
  void refusalsHaveTheClassesThatSteerClientsAndNoStackTrace() {
    assertThatThrownBy(() -> alice.getApplicationReport(ApplicationId.newInstance(1, 1)))
        .isInstanceOf(ApplicationNotFoundException.class)
        .hasMessageNotContaining("\tat ");
    assertThatThrownBy(
            () -> submit(alice, context -> context.setResource(Resource.newInstance(-1, 1))))
        .isInstanceOf(InvalidResourceRequestException.class);
    assertThatThrownBy(
            () ->
                submit(
                    alice,
                    context -> context.getAMContainerSpec().setTokens(ByteBuffer.allocate(9))))
        .hasMessageContaining("not in the format of Hadoop's credentials files");
  }

  @Test
  void whatWeftLacksIsRefusedInsteadOfIgnored() {
    List<ThrowingCallable> calls =
        List.of(
            alice::createReservation,
            alice::getResourceProfiles,
            alice::getClusterAttributes,
            () -> submit(alice, it -> it.setReservationID(ReservationId.newInstance(1, 1))));

    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call)
          .isInstanceOf(YARNFeatureNotEnabledException.class)
          .hasMessageContaining("is not supported by weft");
    }
  }

  private static List<ApplicationId> list(YarnClient client, ApplicationsRequestScope scope)
      throws Exception {
    return client.getApplications(GetApplicationsRequest.newInstance(scope)).stream()
        .map(ApplicationReport::getApplicationId)
        .toList();
  }

  private static String yarn(String... arguments) throws Exception {
    Peer peer = cluster.user("alice");
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ApplicationCLI command = new ApplicationCLI();
    command.setConf(peer.configuration());
    command.setSysOutPrintStream(new PrintStream(output, true, StandardCharsets.UTF_8));
    assertThat(peer.call(() -> command.run(arguments))).isZero();
    command.stop();
    return output.toString(StandardCharsets.UTF_8);
  }
}
