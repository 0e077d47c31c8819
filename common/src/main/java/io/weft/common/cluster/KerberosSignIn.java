package io.weft.common.cluster;

import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.kerberos.ServicePrincipal;
import io.weft.common.kerberos.UserLogin;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.ErrorCode;
import io.weft.proto.SignInRequest;
import io.weft.proto.SignInResponse;
import io.weft.proto.SignInServiceGrpc;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Trades the user's Kerberos ticket for a token, and again when half of the token's life has
 * passed. The token is kept only in memory. Whoever cannot sign in at all, but has a token
 * installed, calls with that one.
 */
final class KerberosSignIn implements TokenSource {
  private static final long ANSWER_SECONDS = 10;

  /** The times are on the monotonic clock. */
  private record Held(Token token, long renewAtMs, long endMs) {}

  private final List<Endpoint> resourceManagers;
  private final Trust trust;
  private final Settings settings;
  private final Credentials home;
  private final UserLogin login = UserLogin.current();
  private @Nullable Held held;

  private KerberosSignIn(
      List<Endpoint> resourceManagers, Trust trust, Settings settings, Credentials home) {
    this.resourceManagers = resourceManagers;
    this.trust = trust.forResourceManagers();
    this.settings = settings;
    this.home = home;
  }

  /** Returns the interface, so that a caller that never gets here does not load this class. */
  static TokenSource at(
      List<Endpoint> resourceManagers, Trust trust, Settings settings, Credentials home) {
    return new KerberosSignIn(resourceManagers, trust, settings, home);
  }

  @Override
  public synchronized Token token() {
    if (held == null) {
      held = first();
    } else if (Clock.SYSTEM.monotonicMs() >= held.renewAtMs()) {
      held = renewed(held);
    }
    return held.token();
  }

  @Override
  public boolean signsIn() {
    return true;
  }

  @Override
  public synchronized boolean replaceRefused(Endpoint resourceManager) {
    held = successorOf(token(), signIn(List.of(resourceManager)));
    return true;
  }

  /** So that a program which makes a client for each job can tell that it has a connection. */
  @Override
  public boolean equals(Object other) {
    return other instanceof KerberosSignIn that
        && resourceManagers.equals(that.resourceManagers)
        && login.equals(that.login);
  }

  @Override
  public int hashCode() {
    return login.hashCode();
  }

  private Held first() {
    try {
      return signIn(resourceManagers);
    } catch (WeftException failure) {
      if (failure.isRetryable() || home.read(CredentialFile.USER_TOKEN).isEmpty()) {
        throw failure;
      }
      if (login.exists()) {
        LoggerFactory.getLogger(KerberosSignIn.class)
            .warn("{} Trying the token in {} instead.", failure.getMessage(), home.folder());
      }
      return new Held(home.ownToken(), Long.MAX_VALUE, Long.MAX_VALUE);
    }
  }

  /** If that fails, the old token serves for as long as it lasts. */
  private Held renewed(Held old) {
    try {
      return successorOf(old.token(), signIn(resourceManagers));
    } catch (WeftException failure) {
      long nowMs = Clock.SYSTEM.monotonicMs();
      if (nowMs >= old.endMs()) {
        throw failure;
      }
      return new Held(old.token(), nowMs + (old.endMs() - nowMs) / 2, old.endMs());
    }
  }

  private static Held successorOf(Token old, Held next) {
    String before = old.claims().getSubject();
    String now = next.token().claims().getSubject();
    if (old.claims().getFromTicket() && !before.equals(now)) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "This program signed in as %s, but the Kerberos ticket is now that of %s. Run kinit as %s."
              .formatted(before, now, before));
    }
    return next;
  }

  private Held signIn(List<Endpoint> addresses) {
    boolean mayBeStale = login.mayBeStale();
    try {
      return askAll(addresses);
    } catch (WeftException failure) {
      if (failure.isRetryable() || !mayBeStale) {
        throw failure;
      }
      login.refresh();
      return askAll(addresses);
    }
  }

  /** Any ResourceManager's token is good at the others, so the first answer is taken. */
  private Held askAll(List<Endpoint> addresses) {
    List<RpcChannel> channels =
        addresses.stream().map(address -> new RpcChannel(address, trust)).toList();
    try {
      channels.forEach(RpcChannel::connect);
      long askedAtMs = Clock.SYSTEM.monotonicMs();
      SignInResponse answer = firstOf(channels.stream().map(this::ask).toList());
      long lifeMs = answer.getLifeMs();
      return new Held(new Token(answer.getToken()), askedAtMs + lifeMs / 2, askedAtMs + lifeMs);
    } finally {
      channels.forEach(RpcChannel::close);
    }
  }

  private CompletableFuture<SignInResponse> ask(RpcChannel channel) {
    byte[] ticket;
    try {
      ticket = login.ticketFor(principalAt(channel.peer()));
    } catch (WeftException failure) {
      return CompletableFuture.failedFuture(failure);
    }
    SignInRequest request =
        SignInRequest.newBuilder().setTicket(ByteString.copyFrom(ticket)).build();
    return GrpcFutures.call(
        reply ->
            SignInServiceGrpc.newStub(channel.withoutToken())
                .withDeadlineAfter(ANSWER_SECONDS, TimeUnit.SECONDS)
                .signIn(request, reply));
  }

  private static SignInResponse firstOf(List<CompletableFuture<SignInResponse>> answers) {
    CompletableFuture<SignInResponse> first = new CompletableFuture<>();
    CompletableFuture<?>[] each =
        answers.stream()
            .map(answer -> answer.thenAccept(first::complete))
            .toArray(CompletableFuture<?>[]::new);
    try {
      CompletableFuture.anyOf(first, CompletableFuture.allOf(each)).join();
      return first.join();
    } catch (CompletionException someFailed) {
      if (first.isDone()) {
        return first.join();
      }
    }
    // A refusal says more than the silence of another ResourceManager.
    WeftException failure =
        answers.stream()
            .map(answer -> answer.handle((none, cause) -> RpcErrors.fromWire(cause)).join())
            .min(Comparator.comparing(WeftException::isRetryable))
            .orElseThrow();
    throw failure.code() == ErrorCode.NOT_SUPPORTED
        ? WeftException.invalidConfiguration(
            "Your files set %s to kerberos, but the ResourceManager's do not. Use the cluster's files."
                .formatted(KerberosKeys.AUTHENTICATION.name()))
        : failure;
  }

  private String principalAt(Endpoint address) {
    Settings own =
        HighAvailability.in(settings)
            .flatMap(
                group ->
                    group.members().stream()
                        .filter(member -> member.address().equals(address))
                        .findAny()
                        .map(member -> group.asMember(member, settings)))
            .orElse(settings);
    return ServicePrincipal.nameOn(address.host(), own, KerberosKeys.RESOURCE_MANAGER_PRINCIPAL);
  }
}
