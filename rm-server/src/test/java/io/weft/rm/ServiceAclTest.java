package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.grpc.Channel;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.OnBehalfOf;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.testing.SiteFiles;
import io.weft.proto.AdminServiceGrpc;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.HandOverRequest;
import io.weft.proto.ListQueuesRequest;
import io.weft.proto.MasterServiceGrpc;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.RefreshAccessRequest;
import io.weft.proto.RefreshQueuesRequest;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.Role;
import io.weft.rm.simulation.Submissions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The service-level ACLs of hadoop-policy.xml. */
class ServiceAclTest {
  private static final String CLIENTS = "security.applicationclient.protocol";
  private static final String ADMINISTRATION = "security.resourcemanager-administration.protocol";
  private static final String DEFAULTS = "security.service.authorization.default";

  @TempDir static Path folder;
  private static TestResourceManager daemon;

  @BeforeAll
  static void start() throws IOException {
    daemon = new TestResourceManager(folder);
    SiteFiles.write(
        folder.resolve("core-site.xml"),
        "hadoop.security.authorization=true",
        "hadoop.user.group.static.mapping.overrides=ada=analysts;vic=analysts;bob=;ops=;livy=;root=;",
        "yarn.admin.acl=ops",
        "hadoop.proxyuser.livy.hosts=*",
        "hadoop.proxyuser.livy.users=*");
    daemon.start();
  }

  @AfterAll
  static void stop() {
    daemon.close();
  }

  @Test
  void aClientMustBeListedAndNotBlocked() throws IOException {
    refreshWith(CLIENTS + ".acl= analysts", CLIENTS + ".acl.blocked=vic");

    listQueues(as("ada"));
    listQueues(OnBehalfOf.user("ada", as("livy")));
    listQueues(daemon.administrator().getChannel());
    assertDenied(() -> listQueues(as("bob")), "bob is not in " + CLIENTS + ".acl,");
    assertDenied(() -> listQueues(as("vic")), "vic is in " + CLIENTS + ".acl.blocked");
    assertDenied(() -> listQueues(OnBehalfOf.user("bob", as("livy"))), "bob is not in");

    refreshWith(CLIENTS + ".acl=~livy");
    listQueues(OnBehalfOf.user("bob", as("livy")));
    assertDenied(() -> listQueues(as("bob")), "bob is not in");
  }

  @Test
  void theDefaultsApplyWhereAServiceHasNoKeyOfItsOwn() throws IOException {
    refreshWith(DEFAULTS + ".acl=ada", ADMINISTRATION + ".acl=ops,bob");

    refreshQueues("ops");
    assertDenied(() -> listQueues(as("ops")), "ops is not in " + DEFAULTS + ".acl");
    assertDenied(() -> refreshQueues("ada"), "ada is not in " + ADMINISTRATION);
    assertDenied(() -> refreshQueues("bob"), "not an administrator");
    assertDenied(
        () ->
            ElectionServiceGrpc.newBlockingStub(as("ops"))
                .handOver(HandOverRequest.getDefaultInstance()),
        "ops is not in " + DEFAULTS);
  }

  @Test
  void hostsAreListedAndBlockedToo() throws IOException {
    refreshWith(CLIENTS + ".hosts=192.0.2.0/24");
    assertDenied(() -> listQueues(as("ada")), "127.0.0.1 is not in " + CLIENTS + ".hosts");

    refreshWith(CLIENTS + ".hosts=127.0.0.0/8", CLIENTS + ".hosts.blocked=127.0.0.1");
    assertDenied(() -> listQueues(as("ada")), "is in " + CLIENTS + ".hosts.blocked");

    refreshWith("security.resourcetracker.protocol.hosts=192.0.2.7");
    listQueues(as("ada"));
    assertThat(daemon.attach(daemon.home.credentials().nodeToken(), List.of()).failure())
        .hasMessageContaining("security.resourcetracker.protocol.hosts");
  }

  @Test
  void aMasterCountsAsItsApplicationsUser() throws IOException {
    refreshWith("security.applicationmaster.protocol.acl= analysts");
    registerMaster("ada");
    assertDenied(() -> registerMaster("bob"), "security.applicationmaster.protocol.acl");

    refreshWith("security.containermanagement.protocol.acl.blocked=ada");
    assertDenied(() -> registerMaster("ada"), "security.containermanagement.protocol.acl.blocked");
  }

  @Test
  void aBadFileChangesNothing() throws IOException {
    refreshWith(CLIENTS + ".acl=ada");

    assertThatThrownBy(() -> refreshWith(CLIENTS + ".hosts=10.0.0.0/99"))
        .hasMessageContaining(CLIENTS + ".hosts is '10.0.0.0/99'");
    assertDenied(() -> listQueues(as("bob")), "bob is not in");
  }

  private static void registerMaster(String user) {
    var client = daemon.client(user);
    ApplicationIdProto id =
        client.newApplication(NewApplicationRequest.getDefaultInstance()).getId();
    client.submitApplication(Submissions.of(ApplicationId.from(id)).setUnmanaged(true).build());
    MasterServiceGrpc.newBlockingStub(
            daemon.as(new Token(client.getApplication(id).getUnmanagedToken())))
        .register(RegisterMasterRequest.getDefaultInstance());
  }

  private static void refreshWith(String... policy) throws IOException {
    SiteFiles.write(folder.resolve("hadoop-policy.xml"), policy);
    daemon.administrator().refreshAccess(RefreshAccessRequest.getDefaultInstance());
  }

  private static Channel as(String user) {
    return daemon.as(daemon.token(Role.USER, user));
  }

  private static void listQueues(Channel channel) {
    assertThat(
            ClientServiceGrpc.newBlockingStub(channel)
                .listQueues(ListQueuesRequest.getDefaultInstance())
                .getQueuesList())
        .isNotEmpty();
  }

  private static void refreshQueues(String user) {
    AdminServiceGrpc.newBlockingStub(as(user))
        .refreshQueues(RefreshQueuesRequest.getDefaultInstance());
  }

  private static void assertDenied(Runnable call, String phrase) {
    WeftException refusal = RpcErrors.fromWire(catchThrowable(call::run));

    assertThat(refusal).hasMessageContaining(phrase);
    assertThat(refusal.code()).isEqualTo(ErrorCode.ACCESS_DENIED);
  }
}
