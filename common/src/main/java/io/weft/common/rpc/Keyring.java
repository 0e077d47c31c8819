package io.weft.common.rpc;

import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.security.Revocations;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeWelcome;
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
      IntFunction<SigningKey> keys, int oldestGeneration, Revocations revoked) {}

  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
  private volatile Accepted accepted;

  private Keyring(IntFunction<SigningKey> keys) {
    this.accepted = new Accepted(keys, SigningKey.FIRST_GENERATION, Revocations.NONE);
  }

  /** A ResourceManager's, which can derive every generation. */
  public static Keyring rootedIn(SigningKey root) {
    return new Keyring(root::generation);
  }

  /** An ApplicationMaster's. */
  public static Keyring of(SigningKey key) {
    return new Keyring(id -> key);
  }

  /** A node's, which asks its callers to wait until it is told of its keys. */
  public static Keyring awaitingKeys() {
    return new Keyring(
        id -> {
          throw new WeftException(
              ErrorCode.UNAVAILABLE, "The node has not registered with a ResourceManager yet.");
        });
  }

  /** Accepts the keys that the ResourceManager has sent, and no others, from now on. */
  public void update(NodeWelcome welcome) {
    List<SigningKey> held =
        Stream.concat(welcome.getEarlierKeysList().stream(), Stream.of(welcome.getNodeKey()))
            .map(SigningKey::from)
            .toList();
    Revocations revoked = Revocations.lastAt(welcome.getLastRevocationAtMs());
    replace(new Accepted(id -> among(held, id), SigningKey.FIRST_GENERATION, revoked));
  }

  /** Users' and nodes' own tokens outlive rotations, so this retires only applications' tokens. */
  public void update(int oldestGeneration, Revocations revoked) {
    replace(new Accepted(accepted.keys(), oldestGeneration, revoked));
  }

  public Revocations revoked() {
    return accepted.revoked();
  }

  public void update(Revocations revoked) {
    update(accepted.oldestGeneration(), revoked);
  }

  @Override
  public TokenIdentifier verify(Token token) {
    return verify(token, Clock.SYSTEM.wallMs());
  }

  public TokenIdentifier verify(Token token, long nowMs) {
    Accepted now = accepted;
    int generation = token.signed().getKeyId();
    TokenIdentifier identifier = now.keys().apply(generation).verify(token, nowMs);
    if (identifier.hasApplication() && generation < now.oldestGeneration()) {
      throw retired();
    }
    now.revoked().requireUnrevoked(identifier);
    return identifier;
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

  private static SigningKey among(List<SigningKey> held, int id) {
    SigningKey newest = held.stream().max(Comparator.comparing(SigningKey::id)).orElseThrow();
    if (id == newest.id() + 1) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "The node has yet to hear of the newest key.");
    }
    if (id > newest.id() || id < SigningKey.FIRST_GENERATION) {
      // It was never ours, as any key of ours will say.
      return newest;
    }
    return held.stream().filter(key -> key.id() == id).findAny().orElseThrow(Keyring::retired);
  }

  private static WeftException retired() {
    return new WeftException(
        ErrorCode.UNAUTHENTICATED, "The token was signed with a key that has since been retired.");
  }
}
