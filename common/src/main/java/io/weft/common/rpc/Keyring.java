package io.weft.common.rpc;

import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.security.Revocations;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.KeyState;
import io.weft.proto.NodeWelcome;
import io.weft.proto.Renewal;
import io.weft.proto.Role;
import io.weft.proto.SignedProto;
import io.weft.proto.TokenIdentifier;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * A server's one verifier: it knows which keys are in use and which tokens are revoked, as both
 * change. Any thread may use it.
 */
public final class Keyring implements TokenVerifier {
  private record Accepted(
      IntFunction<SigningKey> keys, KeyState generations, Revocations revoked) {}

  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();

  /** The number of the newest root secret. Only a ResourceManager knows of any but the first. */
  private final int newestSecret;

  private volatile Accepted accepted;

  private Keyring(IntFunction<SigningKey> keys, int newestSecret) {
    this.accepted = new Accepted(keys, KeyState.getDefaultInstance(), Revocations.NONE);
    this.newestSecret = newestSecret;
  }

  /** A ResourceManager's, which can derive every generation. */
  public static Keyring rootedIn(RootSecrets secrets) {
    return new Keyring(id -> derived(secrets, id), secrets.number());
  }

  /** An ApplicationMaster's. */
  public static Keyring of(SigningKey key) {
    return new Keyring(only(key), 1);
  }

  /** A node's, which asks its callers to wait until it is told of its keys. */
  public static Keyring awaitingKeys() {
    return new Keyring(
        id -> {
          throw new WeftException(
              ErrorCode.UNAVAILABLE, "The node has not registered with a ResourceManager yet.");
        },
        1);
  }

  /** Accepts the keys that the ResourceManager has sent, and no others, from now on. */
  public void update(NodeWelcome welcome) {
    List<SigningKey> held =
        Stream.concat(welcome.getEarlierKeysList().stream(), Stream.of(welcome.getNodeKey()))
            .map(SigningKey::from)
            .toList();
    Revocations revoked = Revocations.lastAt(welcome.getLastRevocationAtMs());
    replace(new Accepted(id -> among(held, id), accepted.generations(), revoked));
  }

  /** For an ApplicationMaster, whose key changes with the root secret. */
  public void update(Renewal renewal) {
    replace(
        new Accepted(
            renewal.hasAttemptKey()
                ? only(SigningKey.from(renewal.getAttemptKey()))
                : accepted.keys(),
            accepted.generations(),
            Revocations.lastAt(renewal.getLastRevocationAtMs())));
  }

  /** For a ResourceManager. */
  public void update(KeyState state) {
    replace(new Accepted(accepted.keys(), state, Revocations.of(state.getRevocationsList())));
  }

  public Revocations revoked() {
    return accepted.revoked();
  }

  @Override
  public TokenIdentifier verify(Token token) {
    return verify(token, Clock.SYSTEM.wallMs());
  }

  public TokenIdentifier verify(Token token, long nowMs) {
    Accepted now = accepted;
    int generation = token.signed().getKeyId();
    TokenIdentifier identifier = now.keys().apply(generation).verify(token, nowMs);
    int secret = RootSecrets.numberOf(generation);
    boolean isRetired = generation < now.generations().getOldestGeneration();
    // Users' and nodes' own tokens outlive rotations, and end with their secret. Masters get the
    // overlap in either case, since they need their old tokens to be given new ones.
    if (secret < RootSecrets.numberOf(now.generations().getGeneration())
        && (isRetired || identifier.getRole() != Role.APPLICATION_MASTER)) {
      throw replaced();
    }
    if (identifier.hasApplication() && isRetired) {
      throw retired();
    }
    now.revoked().requireUnrevoked(identifier);
    return secret < newestSecret ? identifier.toBuilder().setOfOldSecret(true).build() : identifier;
  }

  /**
   * The whole token, for a protocol in which the caller proves that it knows the HMAC without
   * sending it. Throws as {@link #verify(Token)} does.
   */
  public Token recompute(ByteString identifier, int keyId) {
    Token token = accepted.keys().apply(keyId).issue(identifier);
    verify(token);
    return token;
  }

  public GrantIdentifier verifyGrant(SignedProto signed) {
    try {
      return accepted.keys().apply(signed.getKeyId()).verifyGrant(signed);
    } catch (WeftException e) {
      throw e.code() == ErrorCode.UNAUTHENTICATED
          ? new WeftException(ErrorCode.INVALID_GRANT, "The grant's key has been retired.", e)
          : e;
    }
  }

  @Override
  public Runnable watch(Runnable onChange) {
    watchers.add(onChange);
    return () -> watchers.remove(onChange);
  }

  private void replace(Accepted next) {
    accepted = next;
    watchers.forEach(Runnable::run);
  }

  private static SigningKey derived(RootSecrets secrets, int id) {
    int number = RootSecrets.numberOf(id);
    if (number == secrets.number() + 1) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "The token was made from a newer root secret than this ResourceManager has. Install that"
              + " secret on the ResourceManagers first (weft credentials resourcemanager).");
    }
    boolean wasNeverOurs = number < 1 || number > secrets.number();
    return wasNeverOurs ? secrets.newest() : secrets.generation(id).orElseThrow(Keyring::replaced);
  }

  private static IntFunction<SigningKey> only(SigningKey key) {
    return id -> {
      if (isOfNextSecret(id, key)) {
        throw new WeftException(
            ErrorCode.UNAVAILABLE, "The ApplicationMaster has yet to hear of its new key.");
      }
      return key;
    };
  }

  private static boolean isOfNextSecret(int id, SigningKey held) {
    return id == RootSecrets.firstGenerationOf(RootSecrets.numberOf(held.id()) + 1);
  }

  private static SigningKey among(List<SigningKey> held, int id) {
    SigningKey newest = held.stream().max(Comparator.comparing(SigningKey::id)).orElseThrow();
    if (id == newest.id() + 1 || isOfNextSecret(id, newest)) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "The node has yet to hear of the newest key.");
    }
    if (id > newest.id() || id < SigningKey.FIRST_GENERATION) {
      // It was never ours, as any key of ours will say.
      return newest;
    }
    return held.stream().filter(key -> key.id() == id).findAny().orElseThrow(Keyring::retired);
  }

  private static WeftException replaced() {
    return new WeftException(
        ErrorCode.UNAUTHENTICATED,
        "The token was made from a root secret that has been replaced. Ask the cluster's"
            + " administrator for new credentials (weft credentials user, or node).");
  }

  private static WeftException retired() {
    return new WeftException(
        ErrorCode.UNAUTHENTICATED, "The token was signed with a key that has since been retired.");
  }
}
