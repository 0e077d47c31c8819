package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.rpc.GrpcFutures;
import io.weft.common.security.Token;
import io.weft.common.testing.SiteFiles;
import io.weft.proto.AdminServiceGrpc;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ChangeQueuesRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.ListQueuesRequest;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.QueueEdit;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.RefreshQueuesRequest;
import io.weft.proto.RefreshQueuesResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Operating a real daemon from its files: queues, groups, racks and host lists. */
class OperatorFilesTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";
  private static final RefreshQueuesRequest REFRESH = RefreshQueuesRequest.getDefaultInstance();

  private TestResourceManager daemon;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    daemon = new TestResourceManager(folder);
    SiteFiles.write(
        folder.resolve("yarn-site.xml"),
        "hadoop.user.group.static.mapping.overrides=ada=analysts;olga=operators;eve=;operators=;root=",
        "yarn.admin.acl= operators",
        "net.topology.table.file.name=racks",
        "yarn.resourcemanager.nodes.exclude-path=excluded");
    Files.writeString(folder.resolve("racks"), "127.0.0.1 /rack7\n");
    Files.writeString(folder.resolve("excluded"), "");
    writeQueues(40, 60);
    daemon.start();
  }

  @AfterEach
  void stop() {
    daemon.close();
  }

  @Test
  void aBadRefreshNamesTheParentAndTheSumAndChangesNothing() throws IOException {
    writeQueues(60, 60);
    assertThatThrownBy(() -> daemon.administrator().refreshQueues(REFRESH))
        .hasMessageContainingAll("root", "120");
    assertThat(sharesOf("root.etl")).contains("40%");

    writeQueues(70, 30);
    List<CompletableFuture<RefreshQueuesResponse>> together =
        Stream.generate(
                () ->
                    GrpcFutures.<RefreshQueuesResponse>call(
                        reply ->
                            AdminServiceGrpc.newStub(daemon.administrator().getChannel())
                                .refreshQueues(REFRESH, reply)))
            .limit(10)
            .toList();
    together.forEach(CompletableFuture::join);
    assertThat(sharesOf("root.etl")).contains("70%");
  }

  @Test
  void groupsDecidePlacementAndRights() {
    ApplicationReport report = daemon.submit("ada", "");
    KillApplicationRequest kill = KillApplicationRequest.newBuilder().setId(report.getId()).build();

    assertThat(report.getQueue()).isEqualTo("root.etl.daily");
    assertThatThrownBy(() -> daemon.submit("eve", "daily"))
        .hasMessageContaining("PERMISSION_DENIED");
    assertThatThrownBy(() -> daemon.client("eve").killApplication(kill))
        .hasMessageContaining("eve may not kill");
    assertThatThrownBy(() -> refreshAs("operators")).hasMessageContaining("not an administrator");
    assertThat(refreshAs("olga").getQueuesList()).isNotEmpty();
    assertThat(daemon.client("quinn").killApplication(kill).getState())
        .isEqualTo(ApplicationState.KILLED);
  }

  @Test
  void aQueuesAdministratorChangesOnlyTheirSubtreeAndItLasts() throws IOException {
    writeQueues(60, 60);
    assertThatThrownBy(() -> change(edit(QueueEdit.Kind.UPDATE, "root.etl", 100)))
        .hasMessageContaining("administrator of root");
    assertThatThrownBy(() -> change(edit(QueueEdit.Kind.UPDATE, "root.etl.dayly", 5)))
        .hasMessageContaining("No queue");
    change(
        edit(QueueEdit.Kind.UPDATE, "root.etl.daily", 75),
        edit(QueueEdit.Kind.ADD, "root.etl.hourly", 25));
    writeQueues(50, 50);
    daemon.start();
    assertThat(sharesOf("root.etl.hourly")).contains("25%");

    change(
        QueueEdit.newBuilder().setKind(QueueEdit.Kind.REVERT).setPath("root.etl.hourly").build(),
        QueueEdit.newBuilder().setKind(QueueEdit.Kind.REVERT).setPath("root.etl.daily").build());
    assertThat(sharesOf("root.etl.daily")).contains("capacity 100%");
  }

  @Test
  void aNodeGetsItsRackAndLeavesOnceExcluded() throws Exception {
    Token token = daemon.home.credentials().nodeToken();
    StreamPeer<NodeMessage, NodeOrder> node = daemon.attach(token, List.of());
    var unused = node.next(NodeOrder::hasWelcome);
    Files.writeString(daemon.folder.resolve("excluded"), TestResourceManager.NODE.host());

    assertThat(
            daemon
                .administrator()
                .refreshNodes(RefreshNodesRequest.getDefaultInstance())
                .getNodesList())
        .singleElement()
        .returns("/rack7", report -> report.getAddress().getRack())
        .returns(NodeState.NODE_DECOMMISSIONED, NodeReport::getState);
    assertThat(node.failure().code()).isEqualTo(ErrorCode.ACCESS_DENIED);
    assertThat(daemon.attach(token, List.of()).failure()).hasMessageContaining("exclude list");
  }

  private void writeQueues(int etl, int other) throws IOException {
    SiteFiles.write(
        daemon.folder.resolve("capacity-scheduler.xml"),
        "yarn.scheduler.capacity.queue-mappings=g:analysts:daily",
        ROOT + "queues=etl,default",
        ROOT + "acl_submit_applications= ",
        ROOT + "default.capacity=" + other,
        ROOT + "etl.capacity=" + etl,
        ROOT + "etl.acl_submit_applications= analysts",
        ROOT + "etl.acl_administer_queue=quinn",
        ROOT + "etl.queues=daily",
        ROOT + "etl.daily.capacity=100");
  }

  private RefreshQueuesResponse refreshAs(String user) {
    return AdminServiceGrpc.newBlockingStub(daemon.client(user).getChannel())
        .refreshQueues(REFRESH);
  }

  private void change(QueueEdit... edits) {
    var unused =
        daemon
            .client("quinn")
            .changeQueues(ChangeQueuesRequest.newBuilder().addAllEdits(List.of(edits)).build());
  }

  private static QueueEdit edit(QueueEdit.Kind kind, String path, int capacity) {
    return QueueEdit.newBuilder()
        .setKind(kind)
        .setPath(path)
        .putProperties("capacity", "" + capacity)
        .build();
  }

  private String sharesOf(String path) {
    return daemon
        .client("ada")
        .listQueues(ListQueuesRequest.getDefaultInstance())
        .getQueuesList()
        .stream()
        .filter(queue -> queue.getPath().equals(path))
        .findAny()
        .orElseThrow()
        .getShares();
  }
}
