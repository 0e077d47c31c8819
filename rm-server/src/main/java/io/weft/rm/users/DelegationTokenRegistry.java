package io.weft.rm.users;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import com.google.common.math.LongMath;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.text.PlainText;
import io.weft.common.text.TextLimits;
import io.weft.proto.CancelDelegationTokenResponse;
import io.weft.proto.DelegationClaims;
import io.weft.proto.ErrorCode;
import io.weft.proto.IssueDelegationTokenRequest;
import io.weft.proto.RenewDelegationTokenResponse;
import io.weft.proto.Role;
import io.weft.proto.SignedProto;
import io.weft.proto.StoredDelegationToken;
import io.weft.proto.StoredRecord;
import io.weft.proto.Submission;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.term.Term;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The delegation tokens that this cluster has issued, with which applications call it as their
 * users. One is in force until its renewal runs out, or for as long as an application that carries
 * it runs, but never past the expiry that is signed into it.
 */
public final class DelegationTokenRegistry {
  public static final int MAX_PER_USER = 10_000;
  private static final int MAX_IN_ALL = 100_000;
  private static final int MAX_RENEWER_CHARS = 256;
  private static final int VERSION = 1;
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(10);
  private static final String OVER = "has been cancelled, or was not renewed in time";

  private record Entry(StoredDelegationToken stored, TokenIdentifier claims) {
    Entry(StoredDelegationToken stored) {
      this(stored, new Token(stored.getToken()).claims());
    }

    String owner() {
      return claims.getSubject();
    }

    String renewer() {
      return claims.getDelegation().getRenewer();
    }

    /** The number of the root secret with which it ends. */
    int secret() {
      return RootSecrets.numberOf(stored.getToken().getKeyId());
    }

    StoredRecord record() {
      return StoredRecord.newBuilder().setDelegationToken(stored).build();
    }
  }

  private final Term term;
  private final KeyRegistry keys;
  private final Map<Long, Entry> byId = new HashMap<>();
  private final Multiset<String> owners = HashMultiset.create();

  /** Follows from the live applications' submissions, so it is not stored. */
  private final SetMultimap<Long, ApplicationId> carriers = HashMultimap.create();

  private final SetMultimap<Long, Consumer<WeftException>> watchers = HashMultimap.create();

  public DelegationTokenRegistry(Term term, KeyRegistry keys, List<StoredRecord> records) {
    this.term = term;
    this.keys = keys;
    records.stream()
        .map(StoredRecord::getDelegationToken)
        .filter(stored -> stored.getVersion() == VERSION)
        .forEach(stored -> remember(new Entry(stored)));
    term.loop().after(SWEEP_INTERVAL, this::sweep);
  }

  /**
   * The new token does not outlast the caller's own, unless that stands for a Kerberos ticket.
   *
   * @param owner the caller, or the user for whom it acts
   */
  public CompletableFuture<SignedProto> issue(
      TokenIdentifier caller, String owner, IssueDelegationTokenRequest request) {
    requireOwnToken(caller, "get");
    TextLimits.requireAtMost(MAX_RENEWER_CHARS, "The renewer's name", request.getRenewer());
    requireRoom(owner);
    long expiresAtMs = term.wallMs() + term.limits().delegationLife().toMillis();
    long callersMs = caller.getFromTicket() ? 0 : caller.getExpiresAtMs();
    for (long boundMs : List.of(callersMs, request.getNotAfterMs())) {
      expiresAtMs = boundMs > 0 ? Math.min(expiresAtMs, boundMs) : expiresAtMs;
    }
    DelegationClaims.Builder delegation =
        DelegationClaims.newBuilder()
            .setId(new SecureRandom().nextLong())
            .setRenewer(request.getRenewer())
            .setGateway(owner.equals(caller.getSubject()) ? "" : caller.getSubject())
            .addAllResourceManagers(
                term.resourceManagers().stream().map(Endpoint::toString).toList());
    TokenIdentifier claims =
        TokenIdentifier.newBuilder()
            .setRole(Role.USER)
            .setSubject(owner)
            .setSerial(caller.getSerial())
            .setIssuedAtMs(term.wallMs())
            .setExpiresAtMs(expiresAtMs)
            .setDelegation(delegation)
            .build();
    // Otherwise whoever has stolen the old secret could trade it for a token of the new one.
    SigningKey key = caller.getOfOldSecret() ? term.secrets().old().orElseThrow() : term.rootKey();
    SignedProto token = key.issue(claims).signed();
    StoredDelegationToken.Builder stored =
        StoredDelegationToken.newBuilder()
            .setVersion(VERSION)
            .setId(delegation.getId())
            .setToken(token)
            .setRenewedUntilMs(renewedUntilMs(claims));
    return save(stored).thenApply(done -> token);
  }

  public CompletableFuture<RenewDelegationTokenResponse> renew(
      TokenIdentifier caller, String user, SignedProto token) {
    requireOwnToken(caller, "renew");
    Entry entry = require(token);
    if (!user.equals(entry.renewer())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          entry.renewer().isEmpty()
              ? "The delegation token names no renewer, so nobody may renew it."
              : "%s may not renew the delegation token. Only its renewer, %s, may."
                  .formatted(user, PlainText.oneLine(entry.renewer())));
    }
    long untilMs = renewedUntilMs(entry.claims());
    return save(entry.stored().toBuilder().setRenewedUntilMs(untilMs))
        .thenApply(
            done -> RenewDelegationTokenResponse.newBuilder().setExpiresAtMs(untilMs).build());
  }

  public CompletableFuture<CancelDelegationTokenResponse> cancel(
      TokenIdentifier caller, String user, SignedProto token) {
    requireOwnToken(caller, "cancel");
    Entry entry = require(token);
    if (!user.equals(entry.owner()) && !user.equals(entry.renewer())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "%s may not cancel the delegation token. Only its owner, %s, and its renewer may."
              .formatted(user, entry.owner()));
    }
    return remove(entry).thenApply(done -> CancelDelegationTokenResponse.getDefaultInstance());
  }

  /** For any token that has been verified. Only a delegation token can be refused here. */
  public void requireInForce(TokenIdentifier token) {
    if (token.hasDelegation() && find(token.getDelegation().getId()).isEmpty()) {
      throw ended();
    }
  }

  /** Tells a stream if its caller's delegation token is removed. Returns what ends that. */
  public Runnable watch(TokenIdentifier token, Consumer<WeftException> onRemoved) {
    long id = token.getDelegation().getId();
    if (token.hasDelegation()) {
      watchers.put(id, onRemoved);
    }
    return () -> watchers.remove(id, onRemoved);
  }

  /** Refuses a submission with a token that could not be renewed for it. */
  public void requireRenewable(String user, Submission submission) {
    for (long id : submission.getIssuedTokensList()) {
      if (find(id).filter(entry -> entry.owner().equals(user)).isEmpty()) {
        throw WeftException.invalidRequest(
            "The submission carries a ResourceManager's delegation token that is not %s's, %s. Get a new one."
                .formatted(user, OVER));
      }
    }
  }

  /** Keeps its tokens in force. As on YARN, one that names no renewer is left alone. */
  public void applicationRuns(Submission submission) {
    for (long id : submission.getIssuedTokensList()) {
      Entry entry = byId.get(id);
      if (entry != null && !entry.renewer().isEmpty()) {
        carriers.put(id, ApplicationId.from(submission.getId()));
      }
    }
  }

  /** Cancels its tokens, unless another application carries them or one has asked otherwise. */
  public void applicationEnded(Submission submission) {
    for (long id : submission.getIssuedTokensList()) {
      Entry entry = byId.get(id);
      if (!carriers.remove(id, ApplicationId.from(submission.getId())) || entry == null) {
        continue;
      }
      if (submission.getKeepTokens() || entry.stored().getKept()) {
        var unused =
            save(
                entry.stored().toBuilder()
                    .setKept(true)
                    .setRenewedUntilMs(renewedUntilMs(entry.claims())));
      } else if (!carriers.containsKey(id)) {
        var unused = remove(entry);
      }
    }
  }

  /** The running applications that would lose a token with the old root secret. */
  public List<ApplicationId> carriersOfOldSecret() {
    return carriers.keySet().stream()
        .filter(
            id -> find(id).filter(entry -> entry.secret() < term.secrets().number()).isPresent())
        .flatMap(id -> carriers.get(id).stream())
        .distinct()
        .sorted()
        .toList();
  }

  private static WeftException ended() {
    return new WeftException(ErrorCode.UNAUTHENTICATED, "The delegation token " + OVER + ".");
  }

  /** Otherwise a stolen one could be made to last for ever. */
  private static void requireOwnToken(TokenIdentifier caller, String verb) {
    if (caller.hasDelegation()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "The holder of a delegation token may not %s one. That takes a Kerberos ticket or the user's own token."
              .formatted(verb));
    }
  }

  private void requireRoom(String owner) {
    boolean isOwnersFull = owners.count(owner) >= MAX_PER_USER;
    if (isOwnersFull || byId.size() >= MAX_IN_ALL) {
      throw WeftException.invalidRequest(
          "%s has %d delegation tokens, which is the limit. Cancel those that are no longer needed."
              .formatted(
                  isOwnersFull ? owner : "The cluster", isOwnersFull ? MAX_PER_USER : MAX_IN_ALL));
    }
  }

  /** An identifier travels in the clear, so only the whole token counts. */
  private Entry require(SignedProto token) {
    TokenIdentifier claims = new Token(token).claims();
    Entry entry =
        find(claims.getDelegation().getId())
            .filter(
                found ->
                    MessageDigest.isEqual(
                        found.stored().getToken().getHmac().toByteArray(),
                        token.getHmac().toByteArray()))
            .orElseThrow(
                () ->
                    WeftException.invalidRequest(
                        "The delegation token is not this cluster's, " + OVER + "."));
    keys.requireUnrevoked(entry.claims());
    return entry;
  }

  private Optional<Entry> find(long id) {
    return Optional.ofNullable(byId.get(id)).filter(this::isInForce);
  }

  /** An export does not know which tokens were cancelled after it was made. */
  private boolean isInForce(Entry entry) {
    long untilMs =
        carriers.containsKey(entry.stored().getId())
            ? entry.claims().getExpiresAtMs()
            : entry.stored().getRenewedUntilMs();
    return term.wallMs() < untilMs
        && entry.secret() >= RootSecrets.numberOf(keys.state().getGeneration())
        && entry.claims().getIssuedAtMs() >= keys.state().getRestoredAtMs();
  }

  private long renewedUntilMs(TokenIdentifier claims) {
    return Math.min(
        claims.getExpiresAtMs(),
        LongMath.saturatedAdd(term.wallMs(), term.limits().delegationRenewal().toMillis()));
  }

  private void remember(Entry entry) {
    if (byId.put(entry.stored().getId(), entry) == null) {
      owners.add(entry.owner());
    }
  }

  private CompletableFuture<Void> save(StoredDelegationToken.Builder stored) {
    Entry entry = new Entry(stored.build());
    remember(entry);
    return term.stored(entry.record());
  }

  private CompletableFuture<Void> remove(Entry entry) {
    byId.remove(entry.stored().getId());
    owners.remove(entry.owner());
    watchers
        .removeAll(entry.stored().getId())
        .forEach(watcher -> term.loop().execute(() -> watcher.accept(ended())));
    CompletableFuture<Void> durable = new CompletableFuture<>();
    term.store().remove(entry.record(), () -> durable.complete(null));
    return durable;
  }

  private void sweep() {
    for (Entry entry : byId.values().stream().filter(each -> !isInForce(each)).toList()) {
      var unused = remove(entry);
    }
    term.loop().after(SWEEP_INTERVAL, this::sweep);
  }
}
