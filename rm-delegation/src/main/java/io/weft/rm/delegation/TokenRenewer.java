package io.weft.rm.delegation;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.text.PlainText;
import io.weft.proto.DelegationToken;
import io.weft.proto.StoredToken;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps applications' delegation tokens alive: it renews each, replaces it before its maximum life
 * ends, and cancels it once its last application lets go. It belongs to the event loop. All that it
 * knows follows from the stored tokens, so a new leader carries on from those.
 */
public final class TokenRenewer {
  /** An application, as far as its tokens go. */
  public interface Holder {
    ApplicationId id();

    String user();

    Map<String, String> tokenSettings();

    List<StoredToken> tokens();

    void storeTokens(List<StoredToken> tokens);
  }

  private static final Logger LOG = LoggerFactory.getLogger(TokenRenewer.class);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  /** About a day's worth, by when a token that nobody renews has usually expired. */
  private static final int MAX_CANCEL_RETRIES = 1440;

  /** No timer is set further ahead, whatever a service says. */
  private static final Duration LONGEST_WAIT = Duration.ofDays(1);

  private final EventLoop loop;
  private final DelegationPolicy policy;
  private final TokenServices services;
  private final Map<ApplicationId, Holding> holdings = new HashMap<>();
  private final Map<HashCode, Renewal> renewals = new HashMap<>();

  /** The tokens of submissions that are being checked, which must not be cancelled meanwhile. */
  private final Multiset<HashCode> arriving = HashMultiset.create();

  public TokenRenewer(EventLoop loop, DelegationPolicy policy, TokenServices services) {
    this.loop = loop;
    this.policy = policy;
    this.services = services;
  }

  /**
   * Checks a submission's tokens. The result completes on the loop, and whoever then holds them
   * must do so in that same event.
   */
  public CompletableFuture<List<StoredToken>> admit(
      String user, List<DelegationToken> tokens, Map<String, String> settings) {
    List<HashCode> identities = tokens.stream().map(TokenRenewer::identity).toList();
    arriving.addAll(identities);
    CompletableFuture<List<StoredToken>> admitted = new CompletableFuture<>();
    loop.whenDone(
        services.admit(user, tokens, settings),
        (checked, failure) -> {
          if (failure == null) {
            admitted.complete(checked);
          } else {
            admitted.completeExceptionally(failure);
          }
          identities.forEach(arriving::remove);
        });
    return admitted;
  }

  public void hold(Holder holder) {
    Holding holding = new Holding(holder);
    holdings.put(holder.id(), holding);
    holding.review();
  }

  /**
   * Cancels the tokens that nobody else holds or wants kept. Each leaves the holder's stored tokens
   * when that is done.
   */
  public void release(ApplicationId application) {
    Holding holding = holdings.remove(application);
    if (holding != null) {
      holding.release();
    }
  }

  /** With the password, or a token's public part would be enough to claim a share in it. */
  private static HashCode identity(DelegationToken token) {
    return Hashing.sha256()
        .hashBytes(
            DelegationToken.newBuilder()
                .setKind(token.getKind())
                .setIdentifier(token.getIdentifier())
                .setPassword(token.getPassword())
                .build()
                .toByteArray());
  }

  private static HashCode identity(StoredToken stored) {
    return identity(stored.getToken());
  }

  private static String describe(StoredToken stored) {
    return PlainText.oneLine(
        stored.getToken().getKind() + " for " + stored.getToken().getService());
  }

  private static Duration pauseAfter(int failures) {
    return Duration.ofMillis(
        Math.min(LONGEST_PAUSE.toMillis(), FIRST_PAUSE.toMillis() << Math.min(failures, 10)));
  }

  private Timer at(long wallMs, Runnable event) {
    long delayMs = Math.min(LONGEST_WAIT.toMillis(), Math.max(0, wallMs - nowMs()));
    return loop.after(Duration.ofMillis(delayMs), event);
  }

  private long nowMs() {
    return loop.clock().wallMs();
  }

  /** One application's tokens. */
  private final class Holding {
    private final Holder holder;
    private Timer timer = Timer.NONE;
    private boolean isReplacing;
    private boolean isReleased;
    private int failures;
    private long retryAtMs;

    Holding(Holder holder) {
      this.holder = holder;
    }

    /** Drops what has ended, renews the rest, and replaces what is due. */
    void review() {
      timer.cancel();
      for (StoredToken stored : managed()) {
        if (stored.getEndsAtMs() > nowMs()) {
          renewals
              .computeIfAbsent(identity(stored), id -> new Renewal(stored, holder.tokenSettings()))
              .holdings
              .add(this);
        } else {
          leave(stored);
          if (!isReplaceable(stored)) {
            dropEnded(stored);
          }
        }
      }
      managed().stream()
          .filter(stored -> isReplaceable(stored) && replacementDueAtMs(stored) <= nowMs())
          .findFirst()
          .filter(due -> !isReplacing)
          .ifPresent(this::replace);
      managed().stream()
          .flatMap(
              stored ->
                  isReplaceable(stored)
                      ? Stream.of(replacementDueAtMs(stored), stored.getEndsAtMs())
                      : Stream.of(stored.getEndsAtMs()))
          .filter(atMs -> atMs > nowMs())
          .min(Long::compare)
          .ifPresent(nextMs -> timer = at(nextMs, this::review));
    }

    void change(StoredToken which, UnaryOperator<StoredToken.Builder> edit) {
      holder.storeTokens(
          holder.tokens().stream()
              .map(each -> isSame(each, which) ? edit.apply(each.toBuilder()).build() : each)
              .toList());
    }

    void release() {
      isReleased = true;
      timer.cancel();
      List<StoredToken> toCancel = new ArrayList<>();
      for (StoredToken stored : managed()) {
        Set<Holding> others = leave(stored);
        if (stored.getToken().getKeep()) {
          // Whichever application ends last, the wish to keep it stands.
          others.forEach(
              other ->
                  other.change(stored, it -> it.setToken(it.getToken().toBuilder().setKeep(true))));
        } else if (others.isEmpty()) {
          toCancel.add(stored);
        }
      }
      holder.storeTokens(toCancel);
      toCancel.forEach(stored -> cancel(stored, 0));
    }

    private void cancel(StoredToken stored, int failed) {
      if (renewals.containsKey(identity(stored)) || stored.getEndsAtMs() <= nowMs()) {
        remove(stored);
      } else if (arriving.contains(identity(stored))) {
        loop.after(FIRST_PAUSE, () -> cancel(stored, failed));
      } else {
        loop.whenDone(
            services.cancel(stored.getToken(), holder.tokenSettings()),
            done -> {
              LOG.info("Cancelled the {} of {}", describe(stored), holder.id());
              remove(stored);
            },
            failure -> retryCancel(stored, failed, failure));
      }
    }

    private void retryCancel(StoredToken stored, int failed, Throwable failure) {
      if (failed == 0) {
        LOG.warn(
            "Cannot cancel the {} of {} for now: {}",
            describe(stored),
            holder.id(),
            failure.getMessage());
      }
      if (failed < MAX_CANCEL_RETRIES) {
        loop.after(pauseAfter(failed), () -> cancel(stored, failed + 1));
      } else {
        remove(stored);
      }
    }

    private void replace(StoredToken old) {
      isReplacing = true;
      loop.whenDone(
          services.replace(holder.user(), old.getToken(), holder.tokenSettings()),
          fresh -> replaced(old, fresh),
          failure -> replacementFailed(old, String.valueOf(failure.getMessage())));
    }

    private void replaced(StoredToken old, List<StoredToken> fresh) {
      if (isReleased) {
        // Nobody has seen them.
        fresh.stream().filter(StoredToken::getManaged).forEach(unused -> cancel(unused, 0));
        return;
      }
      if (fresh.stream().noneMatch(next -> supersedes(next, old))) {
        replacementFailed(old, "its service issues none any more");
        return;
      }
      LOG.info("Replaced the {} of {}", describe(old), holder.id());
      List<StoredToken> all = new ArrayList<>();
      for (StoredToken each : holder.tokens()) {
        boolean isOld = fresh.stream().anyMatch(next -> supersedes(next, each));
        all.add(isOld ? each.toBuilder().setSuperseded(true).build() : each);
      }
      all.addAll(fresh);
      holder.storeTokens(all);
      failures = 0;
      reviewAgainAfter(FIRST_PAUSE);
    }

    private void replacementFailed(StoredToken old, String why) {
      if (!isReleased) {
        if (failures == 0) {
          LOG.warn("Cannot replace the {} of {} for now: {}", describe(old), holder.id(), why);
        }
        reviewAgainAfter(pauseAfter(failures++));
      }
    }

    private void reviewAgainAfter(Duration pause) {
      isReplacing = false;
      retryAtMs = nowMs() + pause.toMillis();
      review();
    }

    private long replacementDueAtMs(StoredToken stored) {
      long halfLifeMs = Math.max(0, stored.getEndsAtMs() - stored.getIssuedAtMs()) / 2;
      long leadMs = Math.min(policy.replacementLead().toMillis(), halfLifeMs);
      return Math.max(retryAtMs, stored.getEndsAtMs() - leadMs);
    }

    private boolean isReplaceable(StoredToken stored) {
      return policy.isProxyUser()
          && !stored.getSuperseded()
          && stored.getToken().getKind().equals(DelegationTokens.HDFS_KIND);
    }

    private void dropEnded(StoredToken stored) {
      if (!stored.getSuperseded()) {
        LOG.warn(
            "The {} of {} has ended, and the ResourceManager cannot replace it. It replaces those"
                + " of HDFS if {} is true.",
            describe(stored),
            holder.id(),
            DelegationKeys.PROXY_USER.name());
      }
      remove(stored);
    }

    /** Returns the others that hold the token. */
    private Set<Holding> leave(StoredToken stored) {
      Renewal renewal = renewals.get(identity(stored));
      if (renewal == null) {
        return Set.of();
      }
      renewal.holdings.remove(this);
      if (renewal.holdings.isEmpty()) {
        renewal.timer.cancel();
        renewals.remove(identity(stored));
      }
      return renewal.holdings;
    }

    private void remove(StoredToken stored) {
      holder.storeTokens(holder.tokens().stream().filter(each -> !isSame(each, stored)).toList());
    }

    private List<StoredToken> managed() {
      return holder.tokens().stream().filter(StoredToken::getManaged).toList();
    }

    private static boolean isSame(StoredToken first, StoredToken second) {
      return identity(first).equals(identity(second));
    }

    private static boolean supersedes(StoredToken next, StoredToken old) {
      return DelegationTokens.areForOneService(next.getToken(), old.getToken());
    }
  }

  /** One token, however many applications hold it. */
  private final class Renewal {
    private final Set<Holding> holdings = new LinkedHashSet<>();
    private final StoredToken stored;
    private final Map<String, String> settings;
    private Timer timer = Timer.NONE;
    private long expiresAtMs;
    private int failures;

    Renewal(StoredToken stored, Map<String, String> settings) {
      this.stored = stored;
      this.settings = settings;
      this.expiresAtMs = stored.getRenewedUntilMs();
      scheduleAfter(Duration.ZERO);
    }

    /** At half of the time that is left, which leaves the other half for outages and failovers. */
    private void scheduleAfter(Duration least) {
      if (expiresAtMs < stored.getEndsAtMs()) {
        timer = at(nowMs() + Math.max(least.toMillis(), (expiresAtMs - nowMs()) / 2), this::renew);
      }
    }

    private void renew() {
      loop.whenDone(services.renew(stored.getToken(), settings), this::renewed, this::failed);
    }

    private void renewed(OptionalLong expiry) {
      failures = 0;
      if (expiry.isEmpty()) {
        for (Holding holding : List.copyOf(holdings)) {
          holding.change(stored, it -> it.setEndsAtMs(nowMs()));
          holding.review();
        }
      } else if (!holdings.isEmpty()) {
        expiresAtMs = expiry.getAsLong();
        scheduleAfter(FIRST_PAUSE);
      }
    }

    private void failed(Throwable failure) {
      if (holdings.isEmpty()) {
        return;
      }
      if (failures == 0) {
        LOG.warn(
            "Cannot renew the {} of {} for now: {}",
            describe(stored),
            holdings.iterator().next().holder.id(),
            failure.getMessage());
      }
      // While the token may still live, no pause takes more than half of what is left of it.
      long pauseMs = pauseAfter(failures++).toMillis();
      long leftMs = expiresAtMs - nowMs();
      if (leftMs > 0) {
        pauseMs = Math.max(FIRST_PAUSE.toMillis(), Math.min(pauseMs, leftMs / 2));
      }
      timer = loop.after(Duration.ofMillis(pauseMs), this::renew);
    }
  }
}
