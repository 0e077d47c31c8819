package io.weft.bridge;

import static io.weft.bridge.rig.Applications.IDLE;
import static io.weft.bridge.rig.Applications.await;
import static io.weft.bridge.rig.Applications.launch;
import static io.weft.bridge.rig.Applications.submit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.bridge.rig.BridgedCluster;
import io.weft.bridge.rig.Master;
import io.weft.bridge.rig.Peer;
import io.weft.proto.RotateKeysRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** YARN's applications carry on while masters, daemons and keys change. */
class MasterRecoveryTest {
  @AutoClose private BridgedCluster cluster;
  private YarnClient alice;

  @BeforeEach
  void startCluster() throws Exception {
    cluster = new BridgedCluster(Map.of());
    cluster.addNode(Map.of());
    alice = cluster.user("alice").yarnClient();
  }

  @Test
  void aSecondAttemptInheritsTheContainersOfTheFirst() throws Exception {
    Path folder = cluster.newFolder();
    // The real master only passes its tokens to the test, which acts in its place.
    String handOver =
        "cd %s; echo $APPLICATION_WEB_PROXY_BASE >base; cp $HADOOP_CONF_DIR/yarn-site.xml .;"
                .formatted(folder)
            + " cp $HADOOP_TOKEN_FILE_LOCATION draft; mv draft tokens; "
            + IDLE;
    ApplicationId id =
        submit(
            alice,
            context -> {
              context.setAMContainerSpec(launch(handOver));
              context.setKeepContainersAcrossApplicationAttempts(true);
            });
    Master first = masterWith(folder.resolve("tokens"));
    Container kept = first.run(IDLE);
    await()
        .until(
            () ->
                alice.getContainerReport(kept.getId()).getContainerState()
                    == ContainerState.RUNNING);

    alice.failApplicationAttempt(ApplicationAttemptId.newInstance(id, 1));
    Master second = masterWith(folder.resolve("tokens"));

    assertThat(folder.resolve("base")).hasContent("/proxy/" + id);
    assertThat(folder.resolve("yarn-site.xml"))
        .content()
        .contains(cluster.configuration().get("yarn.resourcemanager.scheduler.address"));
    assertThatThrownBy(first::allocate).isInstanceOf(ApplicationAttemptNotFoundException.class);
    assertThat(second.welcome.getContainersFromPreviousAttempts()).containsExactly(kept);
    second.nodes.stopContainer(kept.getId(), kept.getNodeId());
    assertThat(second.exitOf(kept).getExitStatus())
        .isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
  }

  @Test
  void aMasterOutlastsRestartsOfBothDaemons() throws Exception {
    Master master = unmanagedMaster();
    Path cue = cluster.newFolder().resolve("cue");
    Container running = master.run("until [ -e %s ]; do sleep 0.05; done; exit 5".formatted(cue));

    master.askToResize(
        running, ContainerUpdateType.INCREASE_RESOURCE, Resource.newInstance(2048, 1));
    cluster.restartResourceManager();
    Container grown = master.nextUpdate().getContainer();
    Container granted = master.obtain();
    cluster.restartLastNode();
    assertThat(master.nodes.getContainerStatus(grown.getId(), grown.getNodeId()).getCapability())
        .isEqualTo(Resource.newInstance(2048, 1));
    master.nodes.startContainer(granted, launch("exit 6"));
    Files.createFile(cue);

    assertThat(master.exitOf(running).getExitStatus()).isEqualTo(5);
    assertThat(master.exitOf(granted).getExitStatus()).isEqualTo(6);
  }

  @Test
  void aMasterOutlastsTheKeysThatItStartedWith() throws Exception {
    Master master = unmanagedMaster();
    Container running = master.run(IDLE);

    for (int i = 0; i < 4; i++) {
      cluster.keys(keys -> keys.rotateKeys(RotateKeysRequest.getDefaultInstance()));
      await().until(() -> master.allocate().getAMRMToken() != null);
    }

    master.nodes.stopContainer(running.getId(), running.getNodeId());
    cluster.restartResourceManager();
    assertThat(master.exitOf(master.run("true")).getExitStatus()).isZero();
  }

  @Test
  void aNodeWithoutABridgeIsNeverOffered() throws Exception {
    Master master = unmanagedMaster();
    NodeId bridged = alice.getNodeReports().get(0).getNodeId();
    cluster.addNode(
        Map.of("weft.bridge.enabled", "false", "yarn.nodemanager.resource.memory-mb", "65536"));

    for (int i = 0; i < 4; i++) {
      assertThat(master.obtain().getNodeId()).isEqualTo(bridged);
    }
  }

  @Test
  void anApplicationThatOnlySuchANodeHasRoomForIsToldOfIt() throws Exception {
    cluster.addNode(
        Map.of("weft.bridge.enabled", "false", "yarn.nodemanager.resource.memory-mb", "65536"));
    ApplicationId id = submit(alice, context -> context.setUnmanagedAM(true));
    Master master = new Master(cluster, Master.credentialsOf(alice, id));
    master.scheduler.addContainerRequest(
        new ContainerRequest(
            Resource.newInstance(8192 + 128, 1), null, null, Priority.newInstance(2)));

    await()
        .untilAsserted(
            () -> {
              master.allocate();
              assertThat(cluster.explain("alice", id).getReasonsList())
                  .anyMatch(reason -> reason.endsWith("Set weft.bridge.enabled there."));
            });
  }

  private Master unmanagedMaster() throws Exception {
    ApplicationId id = submit(alice, context -> context.setUnmanagedAM(true));
    return new Master(cluster, Master.credentialsOf(alice, id));
  }

  private Master masterWith(Path tokens) throws Exception {
    await().until(() -> Files.exists(tokens));
    Credentials credentials = Peer.readCredentials(tokens);
    Files.delete(tokens);
    return new Master(cluster, credentials);
  }
}
