package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.grpc.Channel;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.OnBehalfOf;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.testing.SiteFiles;
import io.weft.proto.AdminServiceGrpc;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.KeyState;
import io.weft.proto.NewApplicationRequest;
import io.weft.proto.RefreshAccessRequest;
import io.weft.proto.Revocation;
import io.weft.proto.Role;
import io.weft.proto.Submission;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.simulation.Submissions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Acting for others, as Livy and Oozie do, within {@code hadoop.proxyuser.*}. */
class GatewayTest {
  @TempDir static Path folder;
  private static TestResourceManager daemon;

  @BeforeAll
  static void start() throws IOException {
    daemon = new TestResourceManager(folder);
    SiteFiles.write(
        folder.resolve("core-site.xml"),
        "hadoop.user.group.static.mapping.overrides=ada=analysts;bob=sales;vic=auditors;livy=;root=;",
        "hadoop.proxyuser.livy.hosts=192.0.2.7, 127.0.0.0/8",
        "hadoop.proxyuser.livy.groups=analysts",
        "hadoop.proxyuser.livy.users=vic",
        "hadoop.proxyuser.root.hosts=*",
        "hadoop.proxyuser.root.users=*",
        "hadoop.proxyuser.oozie.hosts=192.0.2.7",
        "hadoop.proxyuser.oozie.users=*",
        "hadoop.proxyuser.hostless.users=*");
    daemon.start();
  }

  @AfterAll
  static void stop() {
    daemon.close();
  }

  @Test
  void theApplicationIsTheCustomersAndItsAclsSeeTheCustomersGroups() {
    ClientServiceGrpc.ClientServiceBlockingStub ada = acting("livy", "ada");
    ApplicationIdProto id = ada.newApplication(NewApplicationRequest.getDefaultInstance()).getId();
    Submission submission = Submissions.of(ApplicationId.from(id)).setViewAcl(" auditors").build();

    assertThat(ada.submitApplication(submission).getUser()).isEqualTo("ada");
    assertThat(acting("livy", "vic").explainApplication(id).getReasonsList()).isNotEmpty();
    assertDenied(() -> daemon.client("livy").explainApplication(id), "livy may not see");
  }

  @Test
  void aGatewayIsHeldToItsUsersGroupsAndHosts() {
    assertDenied(() -> whoIs(acting("livy", "bob")), "hadoop.proxyuser.livy.groups");
    assertDenied(() -> whoIs(acting("oozie", "ada")), "hadoop.proxyuser.oozie.hosts");
    assertDenied(() -> whoIs(acting("hostless", "ada")), "hadoop.proxyuser.hostless.hosts");
    assertDenied(() -> whoIs(acting("bob", "ada")), "bob may not act for others");
  }

  @Test
  void aCustomerGetsNoneOfTheGatewaysOwnRights() {
    Channel asAda = OnBehalfOf.user("ada", daemon.as(daemon.token(Role.ADMINISTRATOR, "root")));

    assertDenied(
        () ->
            AdminServiceGrpc.newBlockingStub(asAda)
                .refreshAccess(RefreshAccessRequest.getDefaultInstance()),
        "ada is not an administrator");
  }

  @Test
  void aRefreshTakesEffectWhollyOrNotAtAll() throws IOException {
    refreshWith("hadoop.proxyuser.hue.hosts=*", "hadoop.proxyuser.hue.users=bob");
    assertThat(whoIs(acting("hue", "bob"))).isEqualTo("bob");

    assertThatThrownBy(() -> refreshWith("hadoop.proxyuser.hue.hosts=10.0.0.0/99"))
        .hasMessageContaining("hadoop.proxyuser.hue.hosts");
    assertThat(whoIs(acting("hue", "bob"))).isEqualTo("bob");

    refreshWith();
    assertDenied(() -> whoIs(acting("hue", "bob")), "hue may not act");
  }

  @Test
  void revokingAUserEndsWhatAGatewaysEarlierTokenDoesForThem() {
    Iterator<ApplicationReport> watch =
        acting("root", "rex").watchApplication(daemon.submit("rex", "").getId());
    watch.next();

    KeyState keys =
        KeyServiceGrpc.newBlockingStub(daemon.administrator().getChannel())
            .revoke(Revocation.newBuilder().setSubject("rex").build());

    assertDenied(() -> watch.forEachRemaining(report -> {}), "rex was revoked");
    assertDenied(() -> whoIs(acting("root", "rex")), "rex was revoked");
    assertThat(whoIs(acting("root", "ada"))).isEqualTo("ada");
    TokenIdentifier later =
        daemon.token(Role.USER, "root").claims().toBuilder()
            .setIssuedAtMs(keys.getRevocations(0).getAtMs() + 1)
            .build();
    Channel renewed = daemon.as(daemon.home.credentials().rootKey().issue(later));
    assertThat(whoIs(ClientServiceGrpc.newBlockingStub(OnBehalfOf.user("rex", renewed))))
        .isEqualTo("rex");
  }

  private static void refreshWith(String... more) throws IOException {
    SiteFiles.write(folder.resolve("weft-site.xml"), more);
    daemon.administrator().refreshAccess(RefreshAccessRequest.getDefaultInstance());
  }

  private static ClientServiceGrpc.ClientServiceBlockingStub acting(String gateway, String user) {
    return ClientServiceGrpc.newBlockingStub(
        OnBehalfOf.user(user, daemon.as(daemon.token(Role.USER, gateway))));
  }

  private static String whoIs(ClientServiceGrpc.ClientServiceBlockingStub client) {
    return client.getCluster(GetClusterRequest.getDefaultInstance()).getUser();
  }

  private static void assertDenied(Runnable call, String phrase) {
    WeftException refusal = RpcErrors.fromWire(catchThrowable(call::run));
    assertThat(refusal.code()).isEqualTo(ErrorCode.ACCESS_DENIED);
    assertThat(refusal).hasMessageContaining(phrase);
  }
}
