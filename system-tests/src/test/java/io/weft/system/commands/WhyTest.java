package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.common.web.WebPaths;
import io.weft.proto.AllocateRequest;
import io.weft.proto.ApplicationReport;
import io.weft.proto.Ask;
import io.weft.proto.ContainerServiceGrpc;
import io.weft.proto.FinalStatus;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.Grant;
import io.weft.proto.LaunchSpec;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.StartContainerRequest;
import io.weft.proto.Submission;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the commands, REST and the pages say of an application whose master is the test. */
class WhyTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final Workspace shell = TestCluster.shared().workspace();
  private final ClusterAccess access = TestCluster.shared().access();
  @AutoClose private final WeftClient client = WeftClient.connect(access);

  @AutoClose
  private final RpcChannel connection = access.channelTo(access.resourceManagers().get(0));

  private ApplicationId id;
  private MasterServiceGrpc.MasterServiceBlockingStub master;

  @BeforeEach
  void register() {
    Submission.Builder submission =
        Submission.newBuilder().setId(client.newApplication().getId()).setUnmanaged(true);
    id = ApplicationId.from(client.submit(submission.build()).getId());
    ApplicationReport report = client.watch(id, ApplicationReport::hasUnmanagedToken);
    master =
        MasterServiceGrpc.newBlockingStub(connection.as(new Token(report.getUnmanagedToken())));
    master.register(RegisterMasterRequest.getDefaultInstance());
  }

  @AfterEach
  void kill() {
    client.kill(id, "");
  }

  @Test
  void refusedLaunchesAndFailedContainersAreToldEverywhereAsText() {
    List<Grant> grants = obtain(3);
    LaunchSpec.Builder failing =
        LaunchSpec.newBuilder().setShell("printf '<b>no disk\\033[2J' >&2; exit 3");

    launch(grants.get(0), failing);
    launch(grants.get(1), failing);
    assertThatThrownBy(() -> launch(grants.get(2), failing.putEnvironment("<i>=", "")))
        .hasMessageContaining("cannot name a variable");
    Patience.await().until(() -> client.explain(id).getNodeProblemsCount() == 2);

    String refused = "1 launch of a container was refused, by node 127.0.0.1:";
    String failed = "2 containers have failed.";
    assertThat(shell.weft("why", id).succeeded().stdout())
        .contains(refused, "'<i>=' cannot name", failed, "(exit code 3)", "<b>no disk")
        .doesNotContain("waits for nothing", "\033");
    assertThat(get("/ws/v1/cluster/apps/" + id)).contains(refused, failed);
    assertThat(get(WebPaths.application(id)))
        .contains("1 launch of a container was refused", failed, "&lt;i&gt;=", "&lt;b&gt;no disk")
        .doesNotContain("<i>=", "<b>no disk");

    ContainerId ended = ContainerId.from(grants.get(0).getContainer());
    assertThat(shell.weft("container", "-status", ended).succeeded().stdout())
        .contains("State : COMPLETE", "no disk");
    assertThat(
            get(
                "/ws/v1/cluster/apps/%s/appattempts/%s/containers/%s"
                    .formatted(id, ended.attempt(), ended)))
        .contains("\"containerExitStatus\":3", "\"containerState\":\"COMPLETE\"");
  }

  @Test
  void anApplicationThatFinishesWithNoResultHasEndedButNeitherSucceededNorFailed() {
    master.finish(FinishMasterRequest.newBuilder().setStatus(FinalStatus.FINAL_UNDEFINED).build());

    assertThat(shell.weft("why", id).succeeded().stdout())
        .isEqualTo(id + " finished with the final status UNDEFINED.\n");
    assertThat(get("/ws/v1/cluster/apps/" + id))
        .contains("\"state\":\"FINISHED\"", "\"finalStatus\":\"UNDEFINED\"", "\"allocatedMB\":-1");
    assertThat(get(WebPaths.application(id))).contains("Ended with the final status UNDEFINED");
    assertThat(get(WebPaths.APPLICATIONS + "?status=finished")).contains(id.toString());
  }

  private List<Grant> obtain(int count) {
    AllocateRequest request =
        AllocateRequest.newBuilder()
            .setSequence(1)
            .addAsks(Ask.newBuilder().setResources(Resources.of(256, 1).toProto()).setCount(count))
            .build();
    return Patience.await()
        .until(() -> master.allocate(request).getGrantsList(), grants -> grants.size() == count);
  }

  private static void launch(Grant grant, LaunchSpec.Builder spec) {
    try (RpcChannel node =
        new RpcChannel(NodeId.from(grant.getNode().getId()).endpoint(), Trust.NONE)) {
      ContainerServiceGrpc.newBlockingStub(node.as(new Token(grant.getNodeToken())))
          .startContainer(
              StartContainerRequest.newBuilder().setGrant(grant.getSigned()).setSpec(spec).build());
    }
  }

  private String get(String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(client.cluster().getWebUrl() + path))
            .header("Authorization", "Bearer " + access.token().encode())
            .build();
    return HTTP.sendAsync(request, BodyHandlers.ofString()).join().body();
  }
}
