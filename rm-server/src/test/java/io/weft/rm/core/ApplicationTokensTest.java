package io.weft.rm.core;

import static io.weft.rm.simulation.SimulatedNameNode.MAXIMUM_LIFE;
import static io.weft.rm.simulation.SimulatedNameNode.RENEWAL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.weft.common.ids.ApplicationId;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.DelegationToken;
import io.weft.proto.ErrorCode;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import io.weft.rm.delegation.DelegationKeys;
import io.weft.rm.simulation.SimulatedNameNode;
import io.weft.rm.simulation.SimulatedNode;
import io.weft.rm.term.ResourceManagerKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApplicationTokensTest {
  /** Longer than a token lasts without renewal, and than the wait before it is cancelled. */
  private static final Duration A_WHILE = RENEWAL.multipliedBy(2);

  private Scenario scenario;
  private SimulatedNameNode nameNode;
  private SimulatedNode node;
  private DelegationToken token;

  @BeforeEach
  void start() {
    start(Map.of());
  }

  private void start(Map<String, String> further) {
    Map<String, String> settings = new HashMap<>(further);
    settings.put(KerberosKeys.AUTHENTICATION.name(), "kerberos");
    scenario = new Scenario(settings);
    nameNode = scenario.cluster.nameNode();
    token = nameNode.issue();
    node = scenario.addNode(8);
  }

  @Test
  void aTokenIsRenewedThroughAFailoverAndAnOutageOfItsNameNode() {
    ApplicationId id = run(with(token));
    scenario.pass(A_WHILE);
    scenario.restart();
    scenario.pass(A_WHILE);
    nameNode.setAway(true);
    scenario.pass(RENEWAL.dividedBy(3));
    nameNode.setAway(false);
    node.restart();
    scenario.pass(A_WHILE);

    assertThat(nameNode.accepts(token)).isTrue();
    assertThat(node.tokensOf(id)).containsExactly(token);
  }

  @Test
  void aTokenIsCancelledOnlyOnceTheLogsAreAggregatedWhoeverLeadsThen() {
    node.setAggregatesLogs(false);
    ApplicationId id = run(with(token));
    end(id);
    scenario.restart();
    node.restart();
    scenario.pass(A_WHILE);
    assertThat(nameNode.accepts(token)).isTrue();
    assertThat(node.tokensOf(id)).containsExactly(token);

    node.setAggregatesLogs(true);
    scenario.pass(A_WHILE);

    assertThat(nameNode.hasCancelled(token)).isTrue();
    assertThat(scenario.cluster.store().application(id).orElseThrow().toByteArray())
        .asString(ISO_8859_1)
        .doesNotContain(token.getPassword().toStringUtf8());
  }

  @Test
  void aCancellationThatFailsIsRepeatedByTheNextLeaderThoughTheApplicationIsForgotten() {
    start(Map.of(ResourceManagerKeys.MAX_FINISHED_APPLICATIONS.name(), "1"));
    ApplicationId id = run(with(token));
    ApplicationId later = run(scenario.submission());
    scenario.await(scenario.kill(Scenario.OWNER, id));
    scenario.await(scenario.kill(Scenario.OWNER, later));
    scenario.pass(Duration.ofSeconds(8));
    nameNode.setAway(true);
    scenario.pass(Duration.ofSeconds(7));
    assertThat(nameNode.hasCancelled(token)).isFalse();

    scenario.restart();
    nameNode.setAway(false);
    scenario.pass(A_WHILE);

    assertThat(nameNode.hasCancelled(token)).isTrue();
    assertThat(scenario.cluster.store().application(id)).isEmpty();
  }

  @Test
  void aSharedTokenIsCancelledWithTheLastOfItsApplications() {
    ApplicationId first = run(with(token));
    ApplicationId second = run(with(token));
    scenario.restart();

    end(first);
    assertThat(nameNode.accepts(token)).isTrue();
    end(second);
    assertThat(nameNode.hasCancelled(token)).isTrue();
  }

  @Test
  void aTokenThatAnyOfItsApplicationsWantsKeptIsNeitherCancelledNorRenewedAfterThem() {
    ApplicationId keeping = run(with(token).setKeepTokens(true));
    ApplicationId other = run(with(token));

    end(keeping);
    scenario.restart();
    end(other);

    assertThat(nameNode.hasCancelled(token)).isFalse();
    assertThat(nameNode.accepts(token)).isFalse();
  }

  @Test
  void aTokensPublicPartGivesNoShareInIt() {
    ApplicationId own = run(with(token));
    run(with(token.toBuilder().setPassword(ByteString.EMPTY).build()).setKeepTokens(true));

    end(own);

    assertThat(nameNode.hasCancelled(token)).isTrue();
  }

  @Test
  void aTokenThatCannotBeRenewedIsRefusedAndItsIdStaysFree() {
    Submission.Builder submission = with(token);
    nameNode.drop(token);

    Scenario.assertRefused(
        ErrorCode.INVALID_REQUEST, () -> scenario.submit(submission), "unknown token");

    ApplicationId id = run(submission.setTokens(0, nameNode.issue()));
    assertThat(node.tokensOf(id)).hasSize(1).allMatch(nameNode::accepts);
  }

  @Test
  void aProxyUserKeepsAValidTokenOnTheNodeAtEveryMomentAndCancelsAllAtTheEnd() {
    start(Map.of(DelegationKeys.PROXY_USER.name(), "true"));
    ApplicationId id = run(with(token));

    for (int second = 1; second <= MAXIMUM_LIFE.toSeconds() * 2; second++) {
      scenario.pass(Duration.ofSeconds(1));
      assertThat(node.tokensOf(id)).hasSize(1).allMatch(nameNode::accepts);
      // A process that started with the first token can use it for its whole life.
      assertThat(nameNode.accepts(token) || second >= MAXIMUM_LIFE.toSeconds() - 1).isTrue();
      if (second % 75 == 0) {
        scenario.restart();
      }
    }
    List<DelegationToken> last = node.tokensOf(id);
    end(id);

    assertThat(last).doesNotContain(token).allMatch(nameNode::hasCancelled);
  }

  @Test
  void aProxyUserReplacesATokenThatItsNameNodeHasLost() {
    start(Map.of(DelegationKeys.PROXY_USER.name(), "true"));
    ApplicationId id = run(with(token));

    nameNode.drop(token);
    scenario.pass(A_WHILE);

    assertThat(node.tokensOf(id)).hasSize(1).allMatch(nameNode::accepts);
  }

  @Test
  void aStagingFolderWhoseTokenHasEndedGoesWithTheUsersNextApplication() {
    ApplicationId id = run(with(token));
    scenario.pass(MAXIMUM_LIFE);
    end(id);
    assertThat(node.tokensOf(id)).isEmpty();
    assertThat(node.discardedStaging()).isEmpty();

    run(with(nameNode.issue()));
    scenario.pass(Duration.ofSeconds(10));

    assertThat(node.discardedStaging()).containsExactly(id);
  }

  @Test
  void tokensThatWereStoredInFormat1AreRenewedAndCancelled(@TempDir Path folder)
      throws IOException {
    Path file = StoredFormats.copy("application-tokens-1", folder).resolve("application");
    StoredRecord record = StoredRecord.parseFrom(Files.readAllBytes(file));
    ApplicationId id = ApplicationId.from(record.getApplication().getSubmission().getId());
    scenario.cluster.store().put(record);

    scenario.restart();
    scenario.pass(A_WHILE);
    assertThat(nameNode.accepts(token)).isTrue();
    assertThat(node.tokensOf(id)).containsExactly(token);

    end(id);
    assertThat(nameNode.hasCancelled(token)).isTrue();
  }

  private Submission.Builder with(DelegationToken given) {
    return scenario.submission().addTokens(given);
  }

  private ApplicationId run(Submission.Builder submission) {
    return scenario.run(submission).application;
  }

  private void end(ApplicationId id) {
    scenario.await(scenario.kill(Scenario.OWNER, id));
    scenario.pass(A_WHILE);
  }
}
