package io.weft.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.cluster.Credentials;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.Revocation;
import io.weft.proto.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The end of a token, at a real ResourceManager. */
class RevocationTest {
  private static final Duration DAY = Duration.ofDays(1);

  private static TestResourceManager daemon;

  @BeforeAll
  static void start(@TempDir Path folder) {
    daemon = new TestResourceManager(folder);
    daemon.start();
  }

  @AfterAll
  static void stop() {
    daemon.close();
  }

  @Test
  void aUsersTokensAndStreamsEndAndStayEndedUnderTheNextLeader() {
    Token ada = issue(Role.USER, "ada", DAY);
    Token bob = issue(Role.USER, "bob", DAY);
    ApplicationIdProto application = daemon.submit("ada", "").getId();
    Iterator<ApplicationReport> adasWatch = watch(ada, application);

    revoke(Revocation.newBuilder().setSubject("ada"));

    assertFails(() -> adasWatch.forEachRemaining(unused -> {}), ErrorCode.UNAVAILABLE, "revoked");
    assertRevoked(ada);
    daemon.start();
    assertRevoked(ada);
    assertThat(userOf(bob)).isEqualTo("bob");
    assertThat(userOf(issue(Role.USER, "ada", DAY))).isEqualTo("ada");
  }

  @Test
  void aSerialEndsOneTokenOnly() {
    Token lost = issue(Role.ADMINISTRATOR, "cy", DAY);
    Token kept = issue(Role.USER, "cy", DAY);

    revoke(Revocation.newBuilder().setSubject("cy").setSerial(lost.claims().getSerial()));

    assertRevoked(lost);
    assertThat(userOf(kept)).isEqualTo("cy");
  }

  @Test
  void aNodeIsCutOffAndCannotComeBack() throws InterruptedException {
    Token token = issue(Role.NODE, TestResourceManager.NODE.host(), DAY);
    Token namesake = issue(Role.USER, TestResourceManager.NODE.host(), DAY);
    StreamPeer<NodeMessage, NodeOrder> node = daemon.attach(token, List.of());
    node.next(NodeOrder::hasWelcome);

    revoke(Revocation.newBuilder().setNode(true).setSubject(TestResourceManager.NODE.host()));

    assertThat(node.failure()).hasMessageContaining("revoked");
    assertThat(daemon.attach(token, List.of()).failure().code())
        .isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(userOf(namesake)).isEqualTo(TestResourceManager.NODE.host());
  }

  @Test
  void aStreamEndsWhenItsTokenExpires() {
    ApplicationIdProto application = daemon.submit("dee", "").getId();
    Token brief = issue(Role.USER, "dee", Duration.ofSeconds(2));
    Iterator<ApplicationReport> reports = watch(brief, application);

    assertFails(() -> reports.forEachRemaining(unused -> {}), ErrorCode.UNAVAILABLE, "expired");
  }

  @Test
  void onlyAnAdministratorRevokesAndOnlyWhatCanExist() {
    Revocation everyNode =
        Revocation.newBuilder().setNode(true).setSubject(Credentials.ANY_HOST).build();

    assertFails(
        () ->
            KeyServiceGrpc.newBlockingStub(daemon.as(issue(Role.USER, "eve", DAY)))
                .revoke(everyNode),
        ErrorCode.ACCESS_DENIED,
        "not an administrator");
    assertFails(
        () -> revoke(Revocation.newBuilder().setNode(true).setSubject("n1:8041")),
        ErrorCode.INVALID_REQUEST,
        "with no port");
    assertFails(
        () -> revoke(Revocation.newBuilder().setSubject("eve").setSerial("7")),
        ErrorCode.INVALID_REQUEST,
        "16 hexadecimal digits");
  }

  private static Token issue(Role role, String subject, Duration life) {
    return daemon
        .home
        .credentials()
        .rootKey()
        .issue(TokenLifetimes.personal(role, subject, System.currentTimeMillis(), life));
  }

  private static void revoke(Revocation.Builder revocation) {
    KeyServiceGrpc.newBlockingStub(daemon.as(daemon.home.credentials().ownToken()))
        .revoke(revocation.build());
  }

  /** Returns once the first report has come. */
  private static Iterator<ApplicationReport> watch(Token token, ApplicationIdProto application) {
    Iterator<ApplicationReport> reports =
        ClientServiceGrpc.newBlockingStub(daemon.as(token)).watchApplication(application);
    assertThat(reports.next().getId()).isEqualTo(application);
    return reports;
  }

  private static String userOf(Token token) {
    return ClientServiceGrpc.newBlockingStub(daemon.as(token))
        .getCluster(GetClusterRequest.getDefaultInstance())
        .getUser();
  }

  private static void assertRevoked(Token token) {
    assertFails(() -> userOf(token), ErrorCode.UNAUTHENTICATED, "weft credentials user");
  }

  private static void assertFails(ThrowingCallable call, ErrorCode code, String phrase) {
    assertThatThrownBy(call)
        .extracting(RpcErrors::fromWire)
        .satisfies(failure -> assertThat(failure.code()).isEqualTo(code))
        .satisfies(failure -> assertThat(failure).hasMessageContaining(phrase));
  }
}
