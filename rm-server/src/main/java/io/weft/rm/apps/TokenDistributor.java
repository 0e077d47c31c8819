package io.weft.rm.apps;

import com.google.common.hash.Hashing;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.proto.ApplicationTokens;
import io.weft.proto.DelegationToken;
import io.weft.proto.StoredToken;
import io.weft.proto.Submission;
import io.weft.proto.TokensInUse;
import io.weft.rm.delegation.DelegationPolicy;
import io.weft.rm.delegation.DelegationServices;
import io.weft.rm.delegation.TokenRenewer;
import io.weft.rm.nodes.Node;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Under Kerberos, hands applications' delegation tokens to their nodes, and lets go of them once no
 * node needs them. Nodes say in their heartbeats what they need and have, so a lost order or a new
 * leader needs no other remedy.
 */
final class TokenDistributor {
  private static final Duration REVIEW_INTERVAL = Duration.ofSeconds(1);

  /** Logs that can never be aggregated must not keep tokens alive for ever. */
  private static final Duration LONGEST_WAIT = Duration.ofDays(1);

  private record NodeReport(long atMs, Set<ApplicationId> applications) {}

  private final Term term;
  private final DelegationPolicy policy;
  private final TokenRenewer renewer;
  private final Map<ApplicationId, HeldTokens> held = new LinkedHashMap<>();
  private final Map<NodeId, NodeReport> reports = new HashMap<>();

  /** Stands in for a node that has not reported to this leader. */
  private final NodeReport noReport;

  TokenDistributor(Term term, DelegationServices delegation) {
    this.term = term;
    this.policy = delegation.policy();
    this.renewer = new TokenRenewer(term.loop(), policy, delegation.services());
    this.noReport = new NodeReport(term.monotonicMs(), Set.of());
  }

  /** As {@link TokenRenewer#admit}. */
  CompletableFuture<List<StoredToken>> admit(String user, Submission submission) {
    List<DelegationToken> tokens =
        submission.getTokensList().stream()
            .map(token -> token.toBuilder().clearFromResourceManager().build())
            .toList();
    return renewer
        .admit(user, tokens, submission.getTokenSettingsMap())
        .thenApply(
            checked ->
                submission.getKeepTokens()
                    ? checked.stream().map(TokenDistributor::kept).toList()
                    : checked);
  }

  void hold(Application application) {
    if (!application.record().proto().hasOutcome()
        || application.record().proto().getTokensCount() > 0) {
      HeldTokens tokens = new HeldTokens(application);
      held.put(application.id(), tokens);
      renewer.hold(tokens);
    }
  }

  void clearedAway(Application application) {
    HeldTokens tokens = held.get(application.id());
    if (tokens != null) {
      tokens.awaitRelease();
    }
  }

  void send(ApplicationId application, Node node) {
    HeldTokens tokens = held.get(application);
    if (tokens != null) {
      node.orders().handTokens(tokens.current);
    }
  }

  void reported(Node node, TokensInUse inUse) {
    Set<ApplicationId> applications = new HashSet<>();
    for (TokensInUse.Entry entry : inUse.getApplicationsList()) {
      HeldTokens tokens = held.get(ApplicationId.from(entry.getApplication()));
      if (tokens != null && tokens.application.held().nodes().contains(node.id())) {
        applications.add(tokens.id());
        if (entry.getVersion() != tokens.current.getVersion()) {
          node.orders().handTokens(tokens.current);
        }
      }
    }
    reports.put(node.id(), new NodeReport(term.monotonicMs(), applications));
  }

  /**
   * What a node needs to delete a staging folder: the application's tokens, and at later tries
   * those of the user's other applications. Empty if no node could delete it now.
   */
  Optional<ApplicationTokens> forStaging(ApplicationId application, String user, int tries) {
    if (!policy.needsAcls()) {
      return Optional.of(ApplicationTokens.getDefaultInstance());
    }
    HeldTokens own = held.get(application);
    if (tries == 0 && own != null && own.current.getTokensCount() > 0) {
      return Optional.of(own.current);
    }
    List<ApplicationTokens> all =
        held.values().stream()
            .filter(tokens -> tokens.user().equals(user) && tokens.current.getTokensCount() > 0)
            .map(tokens -> tokens.current)
            .toList();
    return all.isEmpty() ? Optional.empty() : Optional.of(all.get(tries % all.size()));
  }

  private static StoredToken kept(StoredToken stored) {
    return stored.toBuilder().setToken(stored.getToken().toBuilder().setKeep(true)).build();
  }

  private final class HeldTokens implements TokenRenewer.Holder {
    private final Application application;
    private ApplicationTokens current = ApplicationTokens.getDefaultInstance();
    private long endedAtMs;
    private long neededAtMs;

    HeldTokens(Application application) {
      this.application = application;
      summarize();
    }

    @Override
    public ApplicationId id() {
      return application.id();
    }

    @Override
    public String user() {
      return application.user();
    }

    @Override
    public Map<String, String> tokenSettings() {
      return application.record().submission().getTokenSettingsMap();
    }

    @Override
    public List<StoredToken> tokens() {
      return application.record().proto().getTokensList();
    }

    @Override
    public void storeTokens(List<StoredToken> tokens) {
      application.record().storeTokens(tokens);
      summarize();
    }

    void awaitRelease() {
      endedAtMs = term.monotonicMs();
      neededAtMs = endedAtMs;
      term.loop().after(REVIEW_INTERVAL, this::review);
    }

    private void review() {
      if (isNeeded()) {
        neededAtMs = term.monotonicMs();
      }
      if (term.monotonicMs() - neededAtMs < policy.cancelDelay().toMillis()) {
        term.loop().after(REVIEW_INTERVAL, this::review);
      } else {
        held.remove(id());
        renewer.release(id());
      }
    }

    private boolean isNeeded() {
      long finishedAtMs = application.record().proto().getOutcome().getFinishedAtMs();
      return !tokens().isEmpty()
          && term.wallMs() - finishedAtMs < LONGEST_WAIT.toMillis()
          && (!application.record().proto().getStagingRemoved()
              || application.held().nodes().stream().anyMatch(this::mayHaveLogs));
    }

    /** Until it says otherwise, or has been silent for as long as it takes to be lost. */
    private boolean mayHaveLogs(NodeId node) {
      NodeReport report = reports.getOrDefault(node, noReport);
      boolean isDone = report.atMs() > endedAtMs && !report.applications().contains(id());
      return !isDone && term.monotonicMs() - report.atMs() < term.limits().nodeExpiry().toMillis();
    }

    private void summarize() {
      ApplicationTokens.Builder summary =
          ApplicationTokens.newBuilder()
              .setApplication(id().toProto())
              .setFolderReader(policy.needsAcls() ? policy.shortName() : "");
      tokens().stream()
          .filter(stored -> !stored.getSuperseded())
          .forEach(stored -> summary.addTokens(stored.getToken()));
      long hash = Hashing.sha256().hashBytes(summary.build().toByteArray()).asLong();
      current = summary.setVersion(hash | 1).build();
    }
  }
}
