package io.weft.bridge;

import static io.weft.bridge.rig.Applications.IDLE;
import static io.weft.bridge.rig.Applications.await;
import static io.weft.bridge.rig.Applications.launch;
import static io.weft.bridge.rig.Applications.small;
import static io.weft.bridge.rig.Applications.submit;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.DECREASE_RESOURCE;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.DEMOTE_EXECUTION_TYPE;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.INCREASE_RESOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import io.weft.bridge.rig.BridgedCluster;
import io.weft.bridge.rig.Master;
import io.weft.bridge.rig.Peer;
import io.weft.common.delegation.CredentialsFormat;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.ContainerRetryContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryPolicy;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidContainerException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What Hadoop's AMRMClient and NMClient can do. */
class MastersTest {
  private static final Priority FIRST = Priority.newInstance(1);

  @AutoClose private static BridgedCluster cluster;
  private static YarnClient alice;

  private ApplicationId id;
  private Master master;

  @BeforeAll
  static void startCluster() throws Exception {
    cluster =
        new BridgedCluster(
            Map.of(
                "yarn.resource-types", "licences", "yarn.nodemanager.resource-type.licences", "2"));
    cluster.addNode(Map.of());
    alice = cluster.user("alice").yarnClient();
  }

  @BeforeEach
  void startUnmanagedMaster() throws Exception {
    id = submit(alice, context -> context.setUnmanagedAM(true));
    master = new Master(cluster, Master.credentialsOf(alice, id));
  }

  @AfterEach
  void endApplication() throws Exception {
    alice.killApplication(id);
  }

  @Test
  void clientsSeeWhatTheMasterSays() throws Exception {
    master.allocate();
    ApplicationReport running = alice.getApplicationReport(id);
    master.scheduler.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "Done.", null);
    ApplicationReport finished = alice.getApplicationReport(id);

    assertThat(master.welcome.getQueue()).isEqualTo("root.default");
    assertThat(running)
        .extracting("yarnApplicationState", "host", "rpcPort", "originalTrackingUrl", "progress")
        .containsExactly(
            YarnApplicationState.RUNNING, "driver.example", 7077, "http://ui.example:4040", 0.5f);
    assertThat(finished)
        .extracting("yarnApplicationState", "finalApplicationStatus", "diagnostics")
        .containsExactly(YarnApplicationState.FINISHED, FinalApplicationStatus.SUCCEEDED, "Done.");
  }

  @ParameterizedTest
  @EnumSource
  void everyFinalStatusIsKeptAsItWasGiven(FinalApplicationStatus status) throws Exception {
    master.scheduler.unregisterApplicationMaster(status, "", null);

    assertThat(alice.getApplicationReport(id))
        .extracting("yarnApplicationState", "finalApplicationStatus", "progress")
        .containsExactly(YarnApplicationState.FINISHED, status, 1f);
  }

  @Test
  void anAskForALabelWithNoNodeWaitsWhileOthersAreServed() throws Exception {
    master.scheduler.addContainerRequest(
        new ContainerRequest(small(), null, null, Priority.newInstance(0), true, "gpu"));

    assertThat(master.obtain().getPriority()).isEqualTo(FIRST);
    assertThat(cluster.explain("alice", id).getReasonsList())
        .singleElement()
        .asString()
        .contains("no node labelled 'gpu'");
  }

  @Test
  void theMasterIsToldItsAclsAndPriorityAndItsAsksGetTheApplicationsLabel() throws Exception {
    Map<ApplicationAccessType, String> acls = Map.of(ApplicationAccessType.VIEW_APP, "bob");
    ApplicationId labelled =
        submit(
            alice,
            context -> {
              context.setUnmanagedAM(true);
              context.setNodeLabelExpression("ssd");
              context.setPriority(Priority.newInstance(4));
              context.getAMContainerSpec().setApplicationACLs(acls);
            });
    Master its = new Master(cluster, Master.credentialsOf(alice, labelled));

    its.scheduler.addContainerRequest(new ContainerRequest(small(), null, null, FIRST));

    assertThat(its.welcome.getApplicationACLs()).isEqualTo(acls);
    assertThat(its.allocate().getApplicationPriority().getPriority()).isEqualTo(4);
    assertThat(cluster.explain("alice", labelled).getReasons(0)).contains("labelled 'ssd'");
    assertThat(alice.getApplicationReport(labelled).getAppNodeLabelExpression()).isEqualTo("ssd");
    alice.killApplication(labelled);
  }

  @Test
  void anOpportunisticAskGetsAnOrdinaryContainerAsWhereYarnHasThemOff() {
    ContainerRequest request =
        ContainerRequest.newBuilder()
            .capability(small())
            .priority(FIRST)
            .executionTypeRequest(
                ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true))
            .build();

    assertThat(master.obtain(request).getExecutionType()).isEqualTo(ExecutionType.GUARANTEED);
  }

  @Test
  void launchesThatTheBridgeOrTheNodeRefusesShowInTheApplicationsReport() throws Exception {
    ContainerLaunchContext restarting = launch("true");
    restarting.setContainerRetryContext(
        ContainerRetryContext.newInstance(ContainerRetryPolicy.RETRY_ON_ALL_ERRORS, null, 1, 0));
    ContainerLaunchContext misnamed = launch("true");
    misnamed.setEnvironment(Map.of("A=B", ""));

    for (ContainerLaunchContext refused : List.of(restarting, misnamed)) {
      Container container = master.obtain();
      assertThatThrownBy(() -> master.nodes.startContainer(container, refused))
          .isInstanceOf(YarnException.class);
    }

    await()
        .untilAsserted(
            () ->
                assertThat(alice.getApplicationReport(id).getDiagnostics())
                    .contains("2 launches of containers were refused", "cannot name a variable"));
  }

  @Test
  void aContainerThatHasEndedIsStillReported() throws Exception {
    Container container = master.run("echo broken >&2; exit 3");
    master.exitOf(container);
    alice.killApplication(id);

    ContainerReport report = alice.getContainerReport(container.getId());

    assertThat(report.getContainerState()).isEqualTo(ContainerState.COMPLETE);
    assertThat(report.getContainerExitStatus()).isEqualTo(3);
    assertThat(report.getDiagnosticsInfo()).contains("broken");
    assertThat(report.getFinishTime()).isGreaterThanOrEqualTo(report.getCreationTime());
    assertThat(alice.getContainers(container.getId().getApplicationAttemptId()))
        .containsExactly(report);
  }

  @Test
  void aGrantNamesItsRequestAndIsMadeOnce() throws Exception {
    Resource size = Resource.newInstance(200, 2, Map.of("licences", 1L));
    String[] here = {"127.0.0.1"};

    Container container =
        master.obtain(new ContainerRequest(size, here, null, Priority.newInstance(7), 42L));
    master.allocate();

    assertThat(container.getPriority().getPriority()).isEqualTo(7);
    assertThat(container.getAllocationRequestId()).isEqualTo(42);
    assertThat(container.getResource())
        .isEqualTo(Resource.newInstance(256, 2, Map.of("licences", 1L)));
    assertThat(master.granted).isEmpty();
  }

  @Test
  void blacklistsAndStrictLocalityHold() throws Exception {
    String[] elsewhere = {"127.0.0.2"};
    master.scheduler.addContainerRequest(
        new ContainerRequest(small(), elsewhere, null, FIRST, false));
    master.allocate();
    master.scheduler.updateBlacklist(List.of("127.0.0.1"), null);
    master.scheduler.addContainerRequest(
        new ContainerRequest(small(), null, null, Priority.newInstance(2)));
    master.allocate();
    assertThat(master.granted).isEmpty();

    master.scheduler.updateBlacklist(null, List.of("127.0.0.1"));
    master.allocate();
    assertThat(master.granted).extracting(it -> it.getPriority().getPriority()).containsExactly(2);
  }

  @Test
  void aContainerRunsWithYarnsVariablesFilesAndTokens() throws Exception {
    Path folder = cluster.newFolder();
    Path archive = folder.resolve("my conf.zip");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      zip.putNextEntry(new ZipEntry("setting"));
      zip.write('7');
    }
    Credentials secrets = new Credentials();
    secrets.addSecretKey(new Text("shuffle"), new byte[] {1, 2});
    ByteString padding = ByteString.copyFrom(new byte[20]);
    ContainerLaunchContext context =
        launch(
            "cp $HADOOP_TOKEN_FILE_LOCATION $OUT/tokens;"
                + " echo $CONTAINER_ID $NM_HOST:$NM_PORT $USER $(cat conf/setting) >{{OUT}}/said;"
                + " echo broken 1><LOG_DIR>/AppMaster.stderr; exit 3");
    context.setEnvironment(Map.of("OUT", folder.toString()));
    context.setTokens(
        ByteBuffer.wrap(CredentialsFormat.write(secrets).concat(padding).toByteArray()));
    context.setLocalResources(
        Map.of(
            "conf",
            LocalResource.newInstance(
                URL.fromURI(archive.toUri()),
                LocalResourceType.ARCHIVE,
                LocalResourceVisibility.PRIVATE,
                Files.size(archive),
                Files.getLastModifiedTime(archive).toMillis())));

    Container container = master.obtain();
    master.nodes.startContainer(container, context);
    ContainerStatus exit = master.exitOf(container);

    assertThat(exit.getExitStatus()).as(exit.getDiagnostics()).isEqualTo(3);
    assertThat(exit.getDiagnostics()).contains("broken");
    assertThat(folder.resolve("said"))
        .hasContent("%s %s alice 7".formatted(container.getId(), container.getNodeId()));
    assertThat(Peer.readCredentials(folder.resolve("tokens")).getSecretKey(new Text("shuffle")))
        .containsExactly(1, 2);
  }

  @Test
  void endsThatWeftCausesHaveYarnsStatuses() throws Exception {
    Container stopped = master.run(IDLE);
    Container released = master.run(IDLE);
    assertThat(master.nodes.getContainerStatus(stopped.getId(), stopped.getNodeId()).getState())
        .isEqualTo(ContainerState.RUNNING);

    master.nodes.stopContainer(stopped.getId(), stopped.getNodeId());
    master.scheduler.releaseAssignedContainer(released.getId());

    assertThat(master.exitOf(stopped).getExitStatus())
        .isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
    assertThat(master.exitOf(released).getExitStatus()).isEqualTo(ContainerExitStatus.ABORTED);
  }

  @Test
  void aClientCanSignalAContainer() throws Exception {
    Path started = cluster.newFolder().resolve("started");
    Container container =
        master.run("trap 'exit 9' TERM; touch %s; %s & wait".formatted(started, IDLE));
    await()
        .until(
            () ->
                Files.exists(started)
                    && alice.getContainerReport(container.getId()).getContainerState()
                        == ContainerState.RUNNING);

    alice.signalToContainer(container.getId(), SignalContainerCommand.GRACEFUL_SHUTDOWN);

    assertThat(master.exitOf(container).getExitStatus()).isEqualTo(9);
  }

  @Test
  void aContainerTokenIsGoodForOneLaunchAndCannotBeAltered() throws Exception {
    Container used = master.run("true");
    master.exitOf(used);
    Container altered = master.obtain();
    Token token = altered.getContainerToken();
    token.setPassword(used.getContainerToken().getPassword());
    altered.setContainerToken(token);
    NMClient nodes = NMClient.createNMClient();
    nodes.setNMTokenCache(master.nodes.getNMTokenCache());
    cluster.peer("master", new Credentials()).start(nodes);

    for (Container container : List.of(used, altered)) {
      assertThatThrownBy(() -> nodes.startContainer(container, launch("true")))
          .isInstanceOf(InvalidContainerException.class);
    }
  }

  @Test
  void anImpossibleRequestFailsItsCallAndLosesNoGrant() throws Exception {
    ContainerRequest huge =
        new ContainerRequest(Resource.newInstance(1 << 30, 1), null, null, Priority.newInstance(2));
    master.scheduler.addContainerRequest(huge);
    master.scheduler.addContainerRequest(new ContainerRequest(small(), null, null, FIRST));
    assertThatThrownBy(master::allocate).isInstanceOf(InvalidResourceRequestException.class);

    master.scheduler.removeContainerRequest(huge);
    master.allocate();
    master.allocate();

    assertThat(master.granted).hasSize(1);
  }

  @Test
  void aRepeatedCallGetsTheSameAnswerAndAWrongNumberNone() throws Exception {
    Peer peer = cluster.peer("master", Master.credentialsOf(alice, id));
    ApplicationMasterProtocol wire =
        peer.call(
            () ->
                ClientRMProxy.createRMProxy(peer.configuration(), ApplicationMasterProtocol.class));
    List<ResourceRequest> one = List.of(ResourceRequest.newInstance(FIRST, "*", small(), 1));

    AllocateResponse first = wire.allocate(AllocateRequest.newInstance(0, 0, one, null, null));
    AllocateResponse again = wire.allocate(AllocateRequest.newInstance(0, 0, one, null, null));
    AllocateResponse next = wire.allocate(AllocateRequest.newInstance(1, 0, null, null, null));

    assertThat(again.getAllocatedContainers()).hasSize(1).isEqualTo(first.getAllocatedContainers());
    assertThat(next.getAllocatedContainers()).isEmpty();
    assertThatThrownBy(() -> wire.allocate(AllocateRequest.newInstance(9, 0, null, null, null)))
        .isInstanceOf(InvalidApplicationMasterRequestException.class);
  }

  @Test
  void theMasterOfAKilledApplicationIsToldToExit() throws Exception {
    alice.killApplication(id);

    assertThatThrownBy(master::allocate).isInstanceOf(ApplicationAttemptNotFoundException.class);
  }

  @Test
  void aRunningContainerGrowsAndShrinksAndKeepsItsOtherResources() throws Exception {
    Resource licensed = Resource.newInstance(256, 1, Map.of("licences", 1L));
    Container container = master.obtain(new ContainerRequest(licensed, null, null, FIRST));
    master.nodes.startContainer(container, launch(IDLE));

    master.askToResize(
        container, INCREASE_RESOURCE, Resource.newInstance(1000, 2, Map.of("licences", 1L)));
    UpdatedContainer grown = master.nextUpdate();
    master.nodes.updateContainerResource(grown.getContainer());
    assertThat(grown.getUpdateType()).isEqualTo(INCREASE_RESOURCE);
    assertThat(
            master
                .nodes
                .getContainerStatus(container.getId(), container.getNodeId())
                .getCapability())
        .isEqualTo(Resource.newInstance(1024, 2, Map.of("licences", 1L)))
        .isEqualTo(grown.getContainer().getResource())
        .isEqualTo(alice.getContainerReport(container.getId()).getAllocatedResource());

    master.askToResize(grown.getContainer(), DECREASE_RESOURCE, licensed);
    assertThat(master.nextUpdate())
        .extracting("updateType", "container.version", "container.resource")
        .containsExactly(DECREASE_RESOURCE, 2, licensed);
    assertThatThrownBy(() -> master.nodes.updateContainerResource(grown.getContainer()))
        .hasMessageContaining("has been resized since");
  }

  @Test
  void anUpdateThatCannotBeMetComesBackInYarnsWordsAndFailsNoCall() throws Exception {
    Container huge = master.run(IDLE);
    Container outdated = master.run(IDLE);
    Container demoted = master.run(IDLE);
    Container ended = master.run("true");
    master.exitOf(ended);
    outdated.setVersion(7);

    master.askToResize(huge, INCREASE_RESOURCE, Resource.newInstance(1 << 20, 1));
    master.askToResize(outdated, INCREASE_RESOURCE, Resource.newInstance(1024, 1));
    master.askToResize(ended, INCREASE_RESOURCE, Resource.newInstance(1024, 1));
    master.scheduler.requestContainerUpdate(
        demoted,
        UpdateContainerRequest.newInstance(
            0, demoted.getId(), DEMOTE_EXECUTION_TYPE, null, ExecutionType.OPPORTUNISTIC));
    master.allocate();

    assertThat(master.updateErrors)
        .extracting("updateContainerRequest.containerId", "reason", "currentContainerVersion")
        .containsExactlyInAnyOrder(
            tuple(huge.getId(), "RESOURCE_OUTSIDE_ALLOWED_RANGE", 0),
            tuple(outdated.getId(), "INCORRECT_CONTAINER_VERSION_ERROR", 0),
            tuple(ended.getId(), "INVALID_CONTAINER_ID", -1),
            tuple(demoted.getId(), "Opportunistic containers are not supported by weft.", 0));
  }
}
