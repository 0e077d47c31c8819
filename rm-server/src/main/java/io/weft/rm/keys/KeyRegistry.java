package io.weft.rm.keys;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Timer;
import io.weft.common.rpc.Keyring;
import io.weft.common.security.Revocations;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.common.security.TokenLifetimes;
import io.weft.proto.KeyState;
import io.weft.proto.NodeWelcome;
import io.weft.proto.Revocation;
import io.weft.proto.SecretStatus;
import io.weft.proto.SignedProto;
import io.weft.proto.StoredRecord;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.store.StoredKeys;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which generation of keys signs, which are still accepted, and which tokens are revoked. A new
 * generation is stored, then given to the nodes, then used; the old one is retired only after
 * everything that it signed has been replaced or has expired. The step to a new root secret is such
 * a rotation too.
 */
public final class KeyRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(KeyRegistry.class);

  /** Lets the nodes hear of a key before anybody shows them what it has signed. */
  private static final Duration HEAD_START = Duration.ofSeconds(1);

  /** Of the tokens that a user gets for calling one application's master or nodes. */
  private static final Duration DERIVED_LIFE = Duration.ofHours(1);

  /** Within one of these such a token stays the same, and so do the reports that carry it. */
  private static final Duration DERIVED_STEP = Duration.ofMinutes(10);

  private static final int MAX_GENERATIONS_IN_USE = 16;

  private final Term term;
  private final List<Runnable> verifiers = new ArrayList<>();
  private final List<Runnable> holders = new ArrayList<>();

  private KeyState state;
  private Revocations revoked;
  private SigningKey signing;
  private Timer nextRotation = Timer.NONE;
  private long oldSecretRetiredAtMs;

  public KeyRegistry(Term term, List<StoredRecord> records) {
    this.term = term;
    this.state =
        withinHeldSecrets(
            StoredKeys.in(records)
                .orElse(KeyState.newBuilder().setRotatedAtMs(term.wallMs()).build()));
    this.revoked = Revocations.of(state.getRevocationsList());
    this.signing = generation(state.getGeneration());
    if (!StoredKeys.hasBothCopies(records, state)) {
      // Also before the first rotation, or each new leader would start its clock again.
      StoredKeys.put(term.store(), state, () -> {});
    }
    if (state.getOldestGeneration() < state.getGeneration()) {
      // The whole overlap again: nobody could be renewed while there was no leader.
      retireLaterAllBefore(state.getGeneration());
      oldSecretRetiredAtMs = term.wallMs() + term.limits().keyOverlap().toMillis();
    }
    rotateAfter(
        term.limits()
            .keyInterval()
            .minusMillis(Math.max(0, term.wallMs() - state.getRotatedAtMs())));
  }

  public KeyState state() {
    return state;
  }

  /** Signs ApplicationMasters' tokens, and gives each node's key. */
  public SigningKey signing() {
    return signing;
  }

  /** The key of any generation, retired or not, unless its whole root secret has been retired. */
  public Optional<SigningKey> ofAcceptedSecret(int generation) {
    return RootSecrets.numberOf(generation) < RootSecrets.numberOf(state.getOldestGeneration())
        ? Optional.empty()
        : term.secrets().generation(generation);
  }

  /** Signs the tokens of that attempt's clients. It changes only with the root secret. */
  public SigningKey attemptKey(AttemptId attempt) {
    return generation(RootSecrets.firstGenerationOf(RootSecrets.numberOf(signing.id())))
        .forAttempt(attempt);
  }

  public SecretStatus.Stage secretStage() {
    int firstOfNewest = term.rootKey().id();
    if (state.getGeneration() < firstOfNewest) {
      return SecretStatus.Stage.BOTH_ACCEPTED;
    }
    return state.getOldestGeneration() < firstOfNewest
        ? SecretStatus.Stage.RETIRING
        : SecretStatus.Stage.FINISHED;
  }

  /** While the old secret is retiring, when that ends. */
  public long oldSecretRetiredAtMs() {
    return oldSecretRetiredAtMs;
  }

  /** Keeps the daemon's verifier up to date, from now on. */
  public void publishTo(Keyring keyring) {
    Runnable publish = () -> keyring.update(state);
    publish.run();
    verifiers.add(0, publish);
  }

  /** Runs whenever {@link #describe} would tell a node something new. */
  public void whenAcceptedChanges(Runnable listener) {
    verifiers.add(listener);
  }

  /** Runs whenever ApplicationMasters need a renewal. */
  public void whenRenewalIsDue(Runnable listener) {
    holders.add(listener);
  }

  /** For a call that was verified before it reached the loop, perhaps before this term began. */
  public void requireUnrevoked(TokenIdentifier token) {
    revoked.requireUnrevoked(token);
  }

  /** Tells a node all that it needs to verify its callers. */
  public NodeWelcome.Builder describe(NodeId node) {
    NodeWelcome.Builder welcome = NodeWelcome.newBuilder();
    earlierGenerations()
        .forEach(number -> welcome.addEarlierKeys(generation(number).forNode(node).toProto()));
    return welcome
        .setNodeKey(generation(state.getGeneration()).forNode(node).toProto())
        .setLastRevocationAtMs(lastRevocationAtMs());
  }

  /** Tokens that users were given for one application until then are refused. */
  public long lastRevocationAtMs() {
    return revoked.lastAtMs();
  }

  /** A token for calling the node, which also says which of its certificates are revoked. */
  public SignedProto issueForCalling(NodeId node, TokenIdentifier token) {
    return signing
        .forNode(node)
        .issue(token.toBuilder().setNodeRevokedAtMs(revokedAtMs(node)).build())
        .signed();
  }

  public Map<String, Long> nodesRevokedAtMs() {
    return revoked.nodesRevokedAtMs();
  }

  /** When the node's host was last revoked, or zero. */
  public long revokedAtMs(NodeId node) {
    return revoked.nodeRevokedAtMs(node.host());
  }

  /** Dates an ApplicationMaster's token, which is renewed at each rotation and may miss one. */
  public TokenIdentifier forMaster(TokenIdentifier.Builder token) {
    long lifeMs =
        2 * term.limits().keyInterval().toMillis() + term.limits().keyOverlap().toMillis();
    return token.setIssuedAtMs(term.wallMs()).setExpiresAtMs(term.wallMs() + lifeMs).build();
  }

  /** Dates a user's token for one application, so that no earlier revocation touches it. */
  public TokenIdentifier derived(TokenIdentifier.Builder token) {
    long stepMs = term.wallMs() - Math.floorMod(term.wallMs(), DERIVED_STEP.toMillis());
    long issuedAtMs = Math.max(stepMs, lastRevocationAtMs() + 1);
    return token
        .setIssuedAtMs(issuedAtMs)
        .setExpiresAtMs(issuedAtMs + DERIVED_LIFE.toMillis())
        .build();
  }

  /** Completes once the new generation signs. */
  public CompletableFuture<KeyState> rotate() {
    if (hasMostGenerations()) {
      throw WeftException.invalidRequest(
          "%d generations of keys are in use. The oldest is retired within %d s; rotate then."
              .formatted(MAX_GENERATIONS_IN_USE, term.limits().keyOverlap().toSeconds()));
    }
    if (isLastOfItsSecret()) {
      throw WeftException.invalidRequest(
          "The root secret's generations are used up. Replace it (weft credentials secret new).");
    }
    return rotateTo(state.getGeneration() + 1, state.toBuilder());
  }

  /**
   * Refuses users' and nodes' tokens of the old secret at once. So the new secret's keys reach no
   * node but one that has shown a new token. Completes once they sign.
   */
  public CompletableFuture<KeyState> rotateToNewestSecret() {
    oldSecretRetiredAtMs = term.wallMs() + HEAD_START.plus(term.limits().keyOverlap()).toMillis();
    return rotateTo(
        term.rootKey().id(), state.toBuilder().setLastGenerationOfOldSecret(state.getGeneration()));
  }

  private CompletableFuture<KeyState> rotateTo(int number, KeyState.Builder next) {
    CompletableFuture<KeyState> done = new CompletableFuture<>();
    rotateAfter(term.limits().keyInterval());
    change(
        next.setGeneration(number).setRotatedAtMs(term.wallMs()),
        () ->
            term.loop()
                .after(
                    HEAD_START,
                    () -> {
                      signWith(number);
                      done.complete(state);
                    }));
    return done;
  }

  /** It is in force at once, and completes once it is stored. */
  public CompletableFuture<KeyState> revoke(Revocation wanted) {
    List<Revocation> all = RevocationList.with(state.getRevocationsList(), wanted, term.wallMs());
    CompletableFuture<KeyState> done = new CompletableFuture<>();
    revoked = Revocations.of(all);
    change(state.toBuilder().clearRevocations().addAllRevocations(all), () -> done.complete(state));
    holders.forEach(Runnable::run);
    return done;
  }

  private void signWith(int number) {
    signing = generation(number);
    LOG.info(
        "Signing with the keys of generation {}. Earlier ones are accepted until {}",
        number,
        TokenLifetimes.time(term.wallMs() + term.limits().keyOverlap().toMillis()));
    holders.forEach(Runnable::run);
    retireLaterAllBefore(number);
  }

  private void retireLaterAllBefore(int number) {
    term.loop()
        .after(
            term.limits().keyOverlap(),
            () -> {
              if (state.getOldestGeneration() < number) {
                change(
                    state.toBuilder().setOldestGeneration(number),
                    () -> LOG.info("Retired the keys before generation {}", number));
              }
            });
  }

  private void rotateAfter(Duration delay) {
    nextRotation.cancel();
    nextRotation =
        term.loop()
            .after(
                delay.isNegative() ? Duration.ZERO : delay,
                () -> {
                  if (hasMostGenerations() || isLastOfItsSecret()) {
                    rotateAfter(term.limits().keyInterval());
                  } else {
                    var unused = rotate();
                  }
                });
  }

  private boolean hasMostGenerations() {
    return earlierGenerations().count() + 1 >= MAX_GENERATIONS_IN_USE;
  }

  private boolean isLastOfItsSecret() {
    int current = state.getGeneration();
    return RootSecrets.numberOf(current + 1) != RootSecrets.numberOf(current);
  }

  /** Those before the current one that are still accepted. */
  private IntStream earlierGenerations() {
    int oldest = state.getOldestGeneration();
    int first = RootSecrets.firstGenerationOf(RootSecrets.numberOf(state.getGeneration()));
    return IntStream.concat(
        IntStream.rangeClosed(oldest, state.getLastGenerationOfOldSecret()),
        IntStream.range(Math.max(oldest, first), state.getGeneration()));
  }

  private SigningKey generation(int number) {
    return term.secrets().generation(number).orElseThrow();
  }

  /** A secret that this ResourceManager lacks counts as retired, with all its generations. */
  private KeyState withinHeldSecrets(KeyState stored) {
    RootSecrets secrets = term.secrets();
    int first = secrets.newest().id();
    if (stored.getGeneration() == 0 || secrets.generation(stored.getGeneration()).isEmpty()) {
      return stored.toBuilder().setGeneration(first).setOldestGeneration(first).build();
    }
    int firstHeld = secrets.old().orElse(secrets.newest()).id();
    return stored.toBuilder()
        .setOldestGeneration(Math.max(firstHeld, stored.getOldestGeneration()))
        .build();
  }

  private void change(KeyState.Builder next, Runnable whenDurable) {
    state = next.build();
    verifiers.forEach(Runnable::run);
    StoredKeys.put(term.store(), state, whenDurable);
  }
}
