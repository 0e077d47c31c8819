package io.weft.common.security;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import io.weft.proto.Revocation;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The tokens that are refused before their time. Whenever a user's is revoked, so are all that any
 * user was given for calling an application's master or nodes: those whose own token is still good
 * just fetch new ones, and nodes and masters need to be told only a time.
 */
public final class Revocations {
  public static final Revocations NONE = lastAt(0);

  private final ImmutableListMultimap<String, Revocation> bySubject;
  private final long lastAtMs;

  private Revocations(List<Revocation> all, long lastAtMs) {
    this.bySubject = Multimaps.index(all, each -> subject(each.getNode(), each.getSubject()));
    this.lastAtMs = lastAtMs;
  }

  /** All of them, as a ResourceManager knows them. */
  public static Revocations of(List<Revocation> all) {
    return new Revocations(
        all,
        all.stream()
            .filter(each -> !each.getNode())
            .mapToLong(Revocation::getAtMs)
            .max()
            .orElse(0));
  }

  /** What a node or a master knows. */
  public static Revocations lastAt(long atMs) {
    return new Revocations(List.of(), atMs);
  }

  /** When a user's token was last revoked, or zero. */
  public long lastAtMs() {
    return lastAtMs;
  }

  /** When all that a node's host had been issued was last revoked, or zero. */
  public long nodeRevokedAtMs(String host) {
    return bySubject.isEmpty() ? 0 : revokedAtMs(subject(true, host));
  }

  /** When all of a user's tokens were last revoked, or zero. */
  public long userRevokedAtMs(String user) {
    return revokedAtMs(subject(false, user));
  }

  private long revokedAtMs(String subject) {
    return bySubject.get(subject).stream()
        .filter(each -> each.getSerial().isEmpty())
        .mapToLong(Revocation::getAtMs)
        .max()
        .orElse(0);
  }

  /** The same for every such host, by its name in lower case. */
  public Map<String, Long> nodesRevokedAtMs() {
    return bySubject.values().stream()
        .filter(each -> each.getNode() && each.getSerial().isEmpty())
        .collect(
            Collectors.toMap(
                each -> each.getSubject().toLowerCase(Locale.ROOT),
                Revocation::getAtMs,
                Math::max));
  }

  /** Throws {@code UNAUTHENTICATED} if the token is revoked. */
  public void requireUnrevoked(TokenIdentifier token) {
    if (!token.hasApplication()) {
      requireUnlisted(token, token.getSubject());
      if (!token.getDelegation().getGateway().isEmpty()) {
        requireUnlisted(token, token.getDelegation().getGateway());
      }
    } else if (!token.hasAttempt() && lastAtMs != 0 && token.getIssuedAtMs() <= lastAtMs) {
      throw TokenLifetimes.revoked(token, lastAtMs);
    }
  }

  private void requireUnlisted(TokenIdentifier token, String name) {
    boolean node = token.getRole() == Role.NODE;
    for (Revocation revocation : bySubject.get(subject(node, name))) {
      boolean covers =
          revocation.getSerial().isEmpty()
              ? token.getIssuedAtMs() <= revocation.getAtMs()
              : token.getSerial().equals(revocation.getSerial());
      if (covers) {
        throw TokenLifetimes.revoked(token, revocation.getAtMs());
      }
    }
  }

  private static String subject(boolean node, String name) {
    return node ? "node " + name.toLowerCase(Locale.ROOT) : "user " + name;
  }
}
