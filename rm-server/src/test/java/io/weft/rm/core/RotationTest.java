package io.weft.rm.core;

import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.rpc.Keyring;
import io.weft.common.security.Revocations;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ErrorCode;
import io.weft.proto.Grant;
import io.weft.proto.LogLocations;
import io.weft.proto.Renewal;
import io.weft.proto.Revocation;
import io.weft.proto.SignedProto;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.scheduler.User;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.time.Duration;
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
    atMaster.update(Revocations.lastAt(lastRenewal().getLastRevocationAtMs()));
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
    Keyring keyring = Keyring.rootedIn(scenario.cluster.rootKey());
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
