package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static io.weft.rm.core.Scenario.STRANGER;
import static io.weft.rm.core.Scenario.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.authority.Caller;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.Token;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.ErrorCode;
import io.weft.proto.IssueDelegationTokenRequest;
import io.weft.proto.SignedProto;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.users.DelegationTokenRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How long the ResourceManager's own delegation tokens, and a driver's token, stay in force. */
class DelegationTokenTest {
  private static final TokenIdentifier ADA = TokenIdentifier.newBuilder().setSubject("ada").build();
  private static final Duration RENEWAL = Duration.ofSeconds(20);

  private final Scenario scenario =
      new Scenario(
          Map.of(
              "yarn.resourcemanager.delegation.token.renew-interval", "20000",
              "yarn.resourcemanager.delegation.token.max-lifetime", "100000"));

  @Test
  void aTokenLastsUntilItsRenewalRunsOutAndNeverPastItsLife() {
    scenario.settle();
    int records = scenario.cluster.store().size();
    SignedProto renewed = issue("oozie");
    SignedProto neglected = issue("oozie");

    long untilMs = 0;
    for (int i = 0; i < 6; i++) {
      scenario.pass(Duration.ofSeconds(15));
      untilMs = scenario.await(tokens().renew(ADA, "oozie", renewed)).getExpiresAtMs();
      scenario.restart();
      requireInForce(renewed);
    }

    assertThat(untilMs).isEqualTo(claims(renewed).getExpiresAtMs());
    assertOver(neglected);
    scenario.pass(RENEWAL);
    assertOver(renewed);
    scenario.pass(Duration.ofMinutes(10));
    assertThat(scenario.cluster.store().size()).isEqualTo(records);
  }

  @Test
  void oneThatApplicationsCarryLastsWhileTheyRunAndEndsWithTheLast() {
    SignedProto token = issue("rm");
    SignedProto withoutRenewer = issue("");
    ApplicationId launcher = scenario.submit(carrying(token, withoutRenewer));
    scenario.pass(RENEWAL.multipliedBy(2));
    scenario.restart();
    ApplicationId child = scenario.submit(carrying(token));

    assertOver(withoutRenewer);
    scenario.await(scenario.kill(OWNER, launcher));
    requireInForce(token);
    scenario.await(scenario.kill(OWNER, child));
    assertOver(token);
  }

  @Test
  void oneOfAnOldRootSecretHoldsUpItsRetirementAndThenEndsWithIt() {
    SignedProto before = issue("rm");
    ApplicationId launcher = scenario.submit(carrying(before));
    scenario.cluster.install(scenario.cluster.secrets().withNew());
    scenario.restart();
    SignedProto withOldToken =
        scenario.await(ask(ADA.toBuilder().setOfOldSecret(true).build(), "rm"));
    SignedProto withNewToken = issue("rm");
    scenario.submit(carrying(withNewToken));
    SecretReplacement replacement = scenario.cluster.core().secretReplacement();
    Caller administrator = Caller.of(ADA, "grpc", "127.0.0.1");

    requireInForce(before);
    assertThat(replacement.status().getApplicationsList()).containsExactly(launcher.toProto());
    assertThatThrownBy(() -> replacement.retireOld(administrator, false))
        .hasMessageContainingAll(launcher.toString(), "--force");

    var unused = replacement.retireOld(administrator, true);
    scenario.settle();
    assertOver(before);
    assertOver(withOldToken);
    requireInForce(withNewToken);
  }

  @Test
  void anApplicationCannotKeepOnePastItsLife() {
    SignedProto token = issue("rm");
    scenario.submit(carrying(token));

    scenario.pass(Duration.ofSeconds(100));

    assertOver(token);
  }

  @Test
  void oneThatAnApplicationAsksToKeepOutlastsThemAllByOneRenewal() {
    SignedProto token = issue("rm");
    ApplicationId keeper = scenario.submit(carrying(token).setKeepTokens(true));
    ApplicationId other = scenario.submit(carrying(token));
    scenario.pass(RENEWAL.multipliedBy(2));

    scenario.await(scenario.kill(OWNER, keeper));
    scenario.restart();
    scenario.await(scenario.kill(OWNER, other));

    requireInForce(token);
    scenario.pass(RENEWAL);
    assertOver(token);
  }

  @Test
  void aSubmissionWithOneThatCannotBeRenewedIsRefused() {
    SignedProto token = issue("rm");
    Submission.Builder strangers =
        scenario.submission(STRANGER).addIssuedTokens(claims(token).getDelegation().getId());

    assertRefused(
        ErrorCode.INVALID_REQUEST, () -> scenario.submit(STRANGER, strangers), "not eve's");
    scenario.pass(RENEWAL);
    assertRefused(ErrorCode.INVALID_REQUEST, () -> scenario.submit(carrying(token)), "in time");
  }

  @Test
  void oneUserCannotFillTheStore() {
    SignedProto first = issue("");
    for (int i = 1; i < DelegationTokenRegistry.MAX_PER_USER; i++) {
      var unused = ask(ADA, "");
    }

    assertRefused(ErrorCode.INVALID_REQUEST, () -> issue(""), "ada has 10000", "limit");
    var unused = ask(ADA.toBuilder().setSubject("bob").build(), "");
    var unusedToo = tokens().cancel(ADA, "ada", first);
    assertThat(ask(ADA, "")).isNotCompletedExceptionally();
  }

  @Test
  void aRecordOfVersion1OpensAndANewerOneIsLeftUnread(@TempDir Path folder) throws IOException {
    Path file =
        StoredFormats.copy("delegation-token-1", folder).resolve("delegation_0000000000000007");
    StoredRecord record = StoredRecord.parseFrom(Files.readAllBytes(file));
    SignedProto token = record.getDelegationToken().getToken();

    scenario.cluster.store().put(record);
    scenario.restart();
    requireInForce(token);
    assertThat(scenario.await(tokens().renew(ADA, "oozie", token)).getExpiresAtMs()).isPositive();

    scenario
        .cluster
        .store()
        .put(
            record.toBuilder()
                .setDelegationToken(record.getDelegationToken().toBuilder().setVersion(2))
                .build());
    scenario.restart();
    assertOver(token);
  }

  @Test
  void aDriversTokenIsGoodUntilAnHourAfterItsApplicationsEnd() {
    ApplicationId id = scenario.submit(scenario.submission().setSubmittersToken(7));
    scenario.await(scenario.kill(OWNER, id));

    scenario.pass(Duration.ofMinutes(59));
    assertThat(scenario.applications().isFollowedWith(OWNER, 7, Optional.of(id))).isTrue();
    assertThat(scenario.applications().isFollowedWith(STRANGER, 7, Optional.of(id))).isFalse();
    scenario.pass(Duration.ofMinutes(1));
    assertThat(scenario.applications().isFollowedWith(OWNER, 7, Optional.empty())).isFalse();
  }

  private DelegationTokenRegistry tokens() {
    return scenario.cluster.core().issuedTokens();
  }

  private SignedProto issue(String renewer) {
    return scenario.await(ask(ADA, renewer));
  }

  private CompletableFuture<SignedProto> ask(TokenIdentifier caller, String renewer) {
    var request = IssueDelegationTokenRequest.newBuilder().setRenewer(renewer).build();
    return tokens().issue(caller, caller.getSubject(), request);
  }

  private Submission.Builder carrying(SignedProto... carried) {
    Submission.Builder submission = scenario.submission();
    for (SignedProto token : carried) {
      submission.addIssuedTokens(claims(token).getDelegation().getId());
    }
    return submission;
  }

  private void requireInForce(SignedProto token) {
    tokens().requireInForce(claims(token));
  }

  private void assertOver(SignedProto token) {
    assertRefused(ErrorCode.UNAUTHENTICATED, () -> requireInForce(token), "delegation token");
  }

  private static TokenIdentifier claims(SignedProto token) {
    return new Token(token).claims();
  }
}
