package io.weft.rm.core;

import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.common.rpc.Keyring;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.Grant;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LogLocations;
import io.weft.proto.Renewal;
import io.weft.proto.Revocation;
import io.weft.proto.Role;
import io.weft.proto.SecretStatus;
import io.weft.proto.SignedProto;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.scheduler.User;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Keys change under an application that runs. */
class RotationTest {
  private static final Duration INTERVAL = Duration.ofSeconds(100);
  private static final Duration OVERLAP = Duration.ofSeconds(30);

  private final Scenario scenario =
      new Scenario(
          Map.of(
              ResourceManagerKeys.KEY_INTERVAL_SECONDS.name(), "" + INTERVAL.toSeconds(),
              ResourceManagerKeys.KEY_OVERLAP.name(), "" + OVERLAP.toMillis()));
  private final SimulatedNode node = scenario.addNode(4);
  private final Scenario.Master master = scenario.run(scenario.submission());
  private final List<Grant> workers = master.start(1);
  private final SignedProto firstToken = node.masters().get(0).getToken();

  @Test
  void aMasterIsRenewedInTimeAndItsOldTokensThenFail() {
    scenario.pass(INTERVAL.plusSeconds(5));

    Renewal renewal = lastRenewal();
    SignedProto nodeToken = renewal.getNodeTokens(0).getToken();
    assertThat(renewal.getToken().getKeyId()).isEqualTo(2);
    assertAccepted(atResourceManager(), firstToken, renewal.getToken());
    assertAccepted(atNode(), workers.get(0).getNodeToken(), nodeToken);

    scenario.pass(OVERLAP);

    assertAccepted(atResourceManager(), renewal.getToken());
    assertAccepted(atNode(), nodeToken, master.start(1).get(0).getNodeToken());
    assertRetired(atResourceManager(), firstToken);
    assertRetired(atNode(), workers.get(0).getNodeToken());
    assertThat(node.stops()).isEmpty();
  }

  @Test
  void theFirstRotationComesHoweverOftenTheLeaderChanges() {
    scenario.pass(INTERVAL.minusSeconds(40));
    scenario.restart();
    scenario.pass(Duration.ofSeconds(45));

    assertThat(keys().state().getGeneration()).isEqualTo(2);
  }

  @Test
  void theNextLeaderGoesOnWithTheNewKeysAndRenewsThoseWhoMissedThem() {
    var unused = keys().rotate();
    scenario.pass(OVERLAP.dividedBy(2));
    scenario.restart();
    scenario.pass(OVERLAP.minusSeconds(10));

    assertAccepted(atResourceManager(), firstToken);
    assertThat(master.register(workers).getRenewal().getToken().getKeyId()).isEqualTo(2);

    scenario.pass(Duration.ofSeconds(15));
    scenario.restart();
    assertRetired(atResourceManager(), firstToken);
  }

  @Test
  void aRevocationVoidsTheTokensThatClientsHaveForMastersButNotTheMastersOwn() {
    SignedProto before = scenario.report(master.application).getMasterToken();

    var unused = keys().revoke(Revocation.newBuilder().setSubject("ada").build());
    scenario.settle();

    Keyring atMaster = Keyring.of(SigningKey.from(node.masters().get(0).getAttemptKey()));
    atMaster.update(lastRenewal());
    assertRefused(
        ErrorCode.UNAUTHENTICATED, () -> atMaster.verify(new Token(before), now()), "revoked");
    assertAccepted(atMaster, scenario.report(master.application).getMasterToken());
    assertAccepted(atResourceManager(), firstToken);
    assertAccepted(atNode(), workers.get(0).getNodeToken());
  }

  @Test
  void everyTokenForCallingARevokedNodeSaysSo() {
    assertThat(new Token(workers.get(0).getNodeToken()).claims().getNodeRevokedAtMs()).isZero();
    String host = workers.get(0).getNode().getId().getHost();

    var unused = keys().revoke(Revocation.newBuilder().setNode(true).setSubject(host).build());
    scenario.settle();

    long atMs = keys().state().getRevocations(0).getAtMs();
    User owner = User.named(scenario.report(master.application).getUser());
    LogLocations logs =
        scenario
            .cluster
            .core()
            .applications()
            .logLocator()
            .locateLogs(owner, master.application.toProto(), "");
    assertThat(
            List.of(
                lastRenewal().getNodeTokens(0).getToken(),
                master.start(1).get(0).getNodeToken(),
                logs.getLocations(0).getToken()))
        .allMatch(token -> new Token(token).claims().getNodeRevokedAtMs() == atMs);
    assertThat(lastRenewal().getNodesRevokedAtMsMap()).containsOnly(Map.entry(host, atMs));
  }

  @Test
  void aNewRootSecretReachesNoNodeOrMasterWhileTheOldOneCanPoseAsThem() {
    installNewSecret();
    Renewal renewal = master.register(workers).getRenewal();
    scenario.pass(INTERVAL);

    assertThat(keys().secretStage()).isEqualTo(SecretStatus.Stage.BOTH_ACCEPTED);
    assertThat(keys().describe(node.id()).getNodeKey().getKeyId()).isEqualTo(2);
    assertThat(renewal.getAttemptKey()).isEqualTo(node.masters().get(0).getAttemptKey());
  }

  @Test
  void aMasterAndItsContainersPassToANewRootSecretThroughFailovers() {
    SignedProto clientsOldToken = scenario.report(master.application).getMasterToken();
    Keyring atMaster = Keyring.of(SigningKey.from(node.masters().get(0).getAttemptKey()));
    installNewSecret();
    var unused = keys().rotateToNewestSecret();
    scenario.settle();
    scenario.restart();

    assertAccepted(atResourceManager(), firstToken);
    assertAccepted(atNode(), workers.get(0).getNodeToken());
    assertThat(secretStatus().getApplicationsList()).containsExactly(master.application.toProto());
    Renewal renewal = master.register(workers).getRenewal();
    SignedProto clientsNewToken = scenario.report(master.application).getMasterToken();
    assertRefused(ErrorCode.UNAVAILABLE, () -> atMaster.verify(new Token(clientsNewToken), now()));
    atMaster.update(renewal);
    assertThat(secretStatus().getApplicationsList()).isEmpty();

    scenario.pass(OVERLAP);
    scenario.cluster.install(scenario.cluster.secrets().withoutOld());
    scenario.restart();
    Grant signedAnew =
        workers.get(0).toBuilder().setSigned(renewal.getGrants(0).getSigned()).build();
    assertThat(master.register(List.of(signedAnew)).getContainersList()).hasSize(1);
    assertThat(secretStatus().getStage()).isEqualTo(SecretStatus.Stage.FINISHED);
    assertAccepted(atResourceManager(), renewal.getToken());
    assertAccepted(atNode(), renewal.getNodeTokens(0).getToken());
    assertAccepted(atMaster, clientsNewToken);
    assertRefused(
        ErrorCode.UNAUTHENTICATED, () -> atMaster.verify(new Token(clientsOldToken), now()));
    assertRefused(
        ErrorCode.UNAUTHENTICATED,
        () -> atResourceManager().verify(new Token(firstToken), now()),
        "replaced");
    assertRetired(atNode(), workers.get(0).getNodeToken());
    assertThat(node.stops()).isEmpty();
  }

  @Test
  void inTheOverlapTheOldSecretMakesOnlyMastersTokensAndAfterItNothing() {
    installNewSecret();
    var unused = keys().rotateToNewestSecret();
    scenario.settle();
    assertThat(rolesThatTheOldSecretCanClaim()).containsOnly(Role.APPLICATION_MASTER);

    scenario.pass(OVERLAP.plusSeconds(1));
    assertThat(rolesThatTheOldSecretCanClaim()).isEmpty();
  }

  @Test
  void aGrantMadeUpFromTheOldSecretIsNotSignedAnew() throws Exception {
    GrantIdentifier real = GrantIdentifier.parseFrom(workers.get(0).getSigned().getIdentifier());
    GrantIdentifier madeUp =
        real.toBuilder().setContainer(real.getContainer().toBuilder().setNumber(77)).build();
    installNewSecret();
    var unused = keys().rotateToNewestSecret();
    assertRefused(
        ErrorCode.INVALID_GRANT,
        () -> master.register(signedWithOldSecret(madeUp.toBuilder().setUser("root").build())));

    scenario.pass(OVERLAP.plusSeconds(2));
    assertThat(master.register(signedWithOldSecret(madeUp)).getContainersList())
        .extracting(Grant::getContainer)
        .containsExactly(real.getContainer());
    master.send(master.request());
    assertThat(master.exits())
        .extracting(ContainerExit::getContainer)
        .containsExactly(madeUp.getContainer());
  }

  private void installNewSecret() {
    scenario.cluster.install(scenario.cluster.secrets().withNew());
    scenario.restart();
  }

  private SecretStatus secretStatus() {
    return scenario.cluster.core().secretReplacement().status();
  }

  private List<Grant> signedWithOldSecret(GrantIdentifier grant) {
    SignedProto signed = scenario.cluster.rootKey().forNode(node.id()).sign(grant);
    return List.of(Grant.newBuilder().setSigned(signed).build());
  }

  /** With and without an application, and in a past and a future generation. */
  private List<Role> rolesThatTheOldSecretCanClaim() {
    List<Role> accepted = new ArrayList<>();
    for (Role role : EnumSet.range(Role.USER, Role.TASK)) {
      TokenIdentifier plain = TokenIdentifier.newBuilder().setRole(role).setSubject("ada").build();
      TokenIdentifier scoped =
          plain.toBuilder().setApplication(master.application.toProto()).build();
      for (TokenIdentifier claims : List.of(plain, scoped)) {
        for (int generation : List.of(1, 500)) {
          Token token = scenario.cluster.rootKey().generation(generation).issue(claims);
          if (catchThrowable(() -> atResourceManager().verify(token, now())) == null) {
            accepted.add(role);
          }
        }
      }
    }
    return accepted;
  }

  private KeyRegistry keys() {
    return scenario.cluster.core().keys();
  }

  private long now() {
    return scenario.cluster.time().clock().wallMs();
  }

  private Renewal lastRenewal() {
    return master.responses.messages().stream()
        .filter(AllocateResponse::hasRenewal)
        .reduce((earlier, later) -> later)
        .orElseThrow()
        .getRenewal();
  }

  private Keyring atResourceManager() {
    Keyring keyring = Keyring.rootedIn(scenario.cluster.secrets());
    keys().publishTo(keyring);
    return keyring;
  }

  private Keyring atNode() {
    Keyring keyring = Keyring.awaitingKeys();
    keyring.update(keys().describe(node.id()).build());
    return keyring;
  }

  private void assertAccepted(Keyring keyring, SignedProto... tokens) {
    assertThat(tokens)
        .allMatch(token -> keyring.verify(new Token(token), now()).getExpiresAtMs() > now());
  }

  private void assertRetired(Keyring keyring, SignedProto token) {
    assertRefused(
        ErrorCode.UNAUTHENTICATED, () -> keyring.verify(new Token(token), now()), "retired");
  }
}
