package io.weft.rm.simulation;

import com.google.protobuf.ByteString;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.DelegationToken;
import io.weft.proto.StoredToken;
import io.weft.rm.delegation.TokenServices;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Issues delegation tokens that need renewal every 20 seconds, and die after five minutes. */
public final class SimulatedNameNode implements TokenServices {
  public static final Duration RENEWAL = Duration.ofSeconds(20);
  public static final Duration MAXIMUM_LIFE = Duration.ofMinutes(5);

  private static final Duration LATENCY = Duration.ofMillis(20);

  private final SimulatedLoop time;
  private final Map<ByteString, Long> issuedAtMs = new HashMap<>();
  private final Map<ByteString, Long> expiresAtMs = new HashMap<>();
  private final Set<ByteString> cancelled = new HashSet<>();
  private boolean isAway;

  SimulatedNameNode(SimulatedLoop time) {
    this.time = time;
  }

  public DelegationToken issue() {
    ByteString identifier = ByteString.copyFromUtf8("token " + issuedAtMs.size());
    issuedAtMs.put(identifier, time.wallMs());
    expiresAtMs.put(identifier, time.wallMs() + RENEWAL.toMillis());
    return DelegationToken.newBuilder()
        .setAlias("namenode:8020")
        .setKind(DelegationTokens.HDFS_KIND)
        .setService("namenode:8020")
        .setIdentifier(identifier)
        .setPassword(ByteString.copyFromUtf8("password"))
        .build();
  }

  public boolean accepts(DelegationToken token) {
    return !hasCancelled(token) && expiresAtMs.get(token.getIdentifier()) > time.wallMs();
  }

  public boolean hasCancelled(DelegationToken token) {
    return cancelled.contains(token.getIdentifier());
  }

  public void drop(DelegationToken token) {
    cancelled.add(token.getIdentifier());
  }

  public void setAway(boolean isAway) {
    this.isAway = isAway;
  }

  @Override
  public CompletableFuture<List<StoredToken>> admit(
      String user, List<DelegationToken> tokens, Map<String, String> settings) {
    return later(() -> tokens.stream().map(this::check).toList());
  }

  @Override
  public CompletableFuture<OptionalLong> renew(
      DelegationToken token, Map<String, String> settings) {
    return later(() -> renew(token));
  }

  @Override
  public CompletableFuture<Void> cancel(DelegationToken token, Map<String, String> settings) {
    return later(() -> token).thenAccept(this::drop);
  }

  @Override
  public CompletableFuture<List<StoredToken>> replace(
      String user, DelegationToken token, Map<String, String> settings) {
    return later(() -> List.of(check(issue().toBuilder().setFromResourceManager(true).build())));
  }

  private StoredToken check(DelegationToken token) {
    return StoredToken.newBuilder()
        .setToken(token)
        .setManaged(true)
        .setIssuedAtMs(issuedAtMs.get(token.getIdentifier()))
        .setEndsAtMs(endOf(token))
        .setRenewedUntilMs(
            renew(token).orElseThrow(() -> WeftException.invalidRequest("unknown token")))
        .build();
  }

  private OptionalLong renew(DelegationToken token) {
    if (!accepts(token)) {
      return OptionalLong.empty();
    }
    long expiry = Math.min(endOf(token), time.wallMs() + RENEWAL.toMillis());
    expiresAtMs.put(token.getIdentifier(), expiry);
    return OptionalLong.of(expiry);
  }

  private long endOf(DelegationToken token) {
    return issuedAtMs.get(token.getIdentifier()) + MAXIMUM_LIFE.toMillis();
  }

  private <T> CompletableFuture<T> later(Supplier<T> answer) {
    return CompletableFuture.supplyAsync(
        () -> {
          if (isAway) {
            throw WeftException.invalidRequest("connection refused");
          }
          return answer.get();
        },
        call -> time.after(LATENCY, call));
  }
}
