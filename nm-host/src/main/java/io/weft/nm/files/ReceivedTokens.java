package io.weft.nm.files;

import io.weft.common.delegation.DelegationTokens;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Clock;
import io.weft.proto.ApplicationTokens;
import io.weft.proto.DelegationToken;
import io.weft.proto.TokensInUse;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The delegation tokens that the ResourceManager has sent for the node's applications. They are
 * kept in memory only, since a restarted node is sent them again.
 */
public final class ReceivedTokens {
  /** They come with a grant, and so before the application has reached the node. */
  private static final Duration UNUSED_LIFE = Duration.ofMinutes(1);

  /**
   * @param launched those of the latest launch, which an application may have got by itself
   */
  private record Entry(ApplicationTokens sent, long sentAtMs, List<DelegationToken> launched) {}

  private final Map<ApplicationId, Entry> entries = new HashMap<>();

  public synchronized void arrived(ApplicationTokens tokens) {
    entries.compute(
        ApplicationId.from(tokens.getApplication()),
        (id, old) ->
            new Entry(
                tokens, Clock.SYSTEM.monotonicMs(), old == null ? List.of() : old.launched()));
    notifyAll();
  }

  public synchronized void launchedWith(ApplicationId application, List<DelegationToken> tokens) {
    entries.computeIfPresent(
        application,
        (id, old) ->
            new Entry(old.sent(), old.sentAtMs(), DelegationTokens.union(tokens, old.launched())));
  }

  public synchronized Optional<ApplicationTokens> find(ApplicationId application) {
    return Optional.ofNullable(entries.get(application)).map(Entry::sent);
  }

  /** If they are not here, waits until any application's arrive, or for that long. */
  public synchronized Optional<ApplicationTokens> await(
      ApplicationId application, Duration patience) throws InterruptedIOException {
    if (!entries.containsKey(application)) {
      pause(patience);
    }
    return find(application);
  }

  /** For a heartbeat. It forgets the tokens of all other applications. */
  public synchronized TokensInUse report(Set<ApplicationId> inUse) {
    long sentBeforeMs = Clock.SYSTEM.monotonicMs() - UNUSED_LIFE.toMillis();
    entries
        .entrySet()
        .removeIf(it -> !inUse.contains(it.getKey()) && it.getValue().sentAtMs() < sentBeforeMs);
    TokensInUse.Builder report = TokensInUse.newBuilder();
    for (ApplicationId id : inUse) {
      report.addApplications(
          TokensInUse.Entry.newBuilder()
              .setApplication(id.toProto())
              .setVersion(find(id).map(ApplicationTokens::getVersion).orElse(0L)));
    }
    return report.build();
  }

  /** Those that the ResourceManager renews come first, since they are sure to have lasted. */
  synchronized ApplicationTokens forLogs(ApplicationId application) {
    Entry entry = entries.get(application);
    if (entry == null) {
      return ApplicationTokens.getDefaultInstance();
    }
    return entry.sent().toBuilder()
        .clearTokens()
        .addAllTokens(DelegationTokens.union(entry.sent().getTokensList(), entry.launched()))
        .build();
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops, since it has other reasons to stop.
  private synchronized void pause(Duration patience) throws InterruptedIOException {
    try {
      wait(patience.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the node is shutting down");
    }
  }
}
