package io.weft.rm.users;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.common.web.SignInProof;
import io.weft.proto.ErrorCode;
import io.weft.proto.KeyState;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredSession;
import io.weft.proto.StoredSessions;
import io.weft.proto.UsedLink;
import io.weft.rm.store.StateStore;
import io.weft.rm.store.StoredKeys;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * The web UI's open sessions and used sign-in links, in one stored record for each user. A change
 * completes once it is stored, so that no restart or failover can undo it.
 */
public final class SessionRegistry {
  static final int FORMAT = 1;
  static final int MAX_SESSIONS_PER_USER = 100;
  static final int MAX_USED_LINKS_PER_USER = 1000;
  static final Duration SWEEP_INTERVAL = Duration.ofHours(1);

  /** A used link is kept this long past its expiry, since the next leader's clock may be behind. */
  private static final Duration CLOCK_MARGIN = Duration.ofMinutes(5);

  private final EventLoop loop;
  private final StateStore store;
  private final long restoredAtMs;

  /** By user, with the changes that are still being written. */
  private final Map<String, StoredSessions> latest = new HashMap<>();

  /** By user, without those changes. Any thread may read it. */
  private final Map<String, StoredSessions> stored = new ConcurrentHashMap<>();

  public SessionRegistry(EventLoop loop, StateStore store, List<StoredRecord> records) {
    this.loop = loop;
    this.store = store;
    this.restoredAtMs = StoredKeys.in(records).map(KeyState::getRestoredAtMs).orElse(0L);
    records.stream()
        .filter(StoredRecord::hasSessions)
        .map(StoredRecord::getSessions)
        .forEach(each -> latest.put(each.getUser(), each));
    stored.putAll(latest);
    sweep();
  }

  /** Any thread may ask. */
  public boolean isOpen(String user, long id) {
    StoredSessions all = stored.getOrDefault(user, StoredSessions.getDefaultInstance());
    return all.getFormat() == FORMAT
        && all.getSessionsList().stream().anyMatch(each -> each.getId() == id && isCurrent(each));
  }

  /** If the user has as many as they may, their oldest ends. */
  public CompletableFuture<StoredSession> open(String user, UsedLink link, StoredSession session) {
    StoredSessions.Builder next = using(user, link);
    if (next.getSessionsCount() >= MAX_SESSIONS_PER_USER) {
      next.removeSessions(0);
    }
    return save(next.addSessions(session)).thenApply(done -> session);
  }

  /** Lets an open session's browser sign in at that ResourceManager too. */
  public CompletableFuture<StoredSession> handOver(
      String user, UsedLink link, long id, String resourceManager) {
    StoredSessions.Builder next = using(user, link);
    int index = next.getSessionsList().stream().map(StoredSession::getId).toList().indexOf(id);
    if (index < 0) {
      throw ended();
    }
    StoredSession.Builder session = next.getSessions(index).toBuilder();
    if (!session.getResourceManagersList().contains(resourceManager)) {
      session.addResourceManagers(resourceManager);
    }
    return save(next.setSessions(index, session)).thenApply(done -> session.build());
  }

  public CompletableFuture<Void> end(String user, long id) {
    return endAll(user, each -> each.getId() == id);
  }

  /**
   * Also ends the user's sessions that have never been at this ResourceManager. A browser keeps one
   * for each address, so any of them may be the same browser's, and sign it in after a failover.
   */
  public CompletableFuture<Void> signOut(String user, long id, String resourceManager) {
    return endAll(
        user,
        each -> each.getId() == id || !each.getResourceManagersList().contains(resourceManager));
  }

  public static WeftException ended() {
    return new WeftException(ErrorCode.UNAUTHENTICATED, "The session has ended.");
  }

  private CompletableFuture<Void> endAll(String user, Predicate<StoredSession> ending) {
    StoredSessions.Builder next = current(user);
    List<StoredSession> kept = next.getSessionsList().stream().filter(ending.negate()).toList();
    return save(next.clearSessions().addAllSessions(kept));
  }

  private StoredSessions.Builder using(String user, UsedLink link) {
    StoredSessions.Builder next = current(user);
    if (next.getUsedLinksList().stream().anyMatch(used -> used.getNonce() == link.getNonce())) {
      throw new WeftException(ErrorCode.UNAUTHENTICATED, "The sign-in link has been used already.");
    }
    // The export does not know which links were used after it was made.
    long madeAtMs = link.getExpiresAtMs() - SignInProof.SIGN_IN_LIFE.toMillis();
    if (restoredAtMs > 0 && madeAtMs < restoredAtMs) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "The sign-in link was made before the cluster's store was restored. Run 'weft ui' again.");
    }
    if (next.getUsedLinksCount() >= MAX_USED_LINKS_PER_USER) {
      throw new WeftException(
          ErrorCode.OVERLOADED,
          "%s has just signed in %d times, which is the limit. Wait ten minutes."
              .formatted(user, MAX_USED_LINKS_PER_USER));
    }
    return next.addUsedLinks(link);
  }

  /** The user's record, without what has expired. */
  private StoredSessions.Builder current(String user) {
    StoredSessions all = latest.getOrDefault(user, StoredSessions.getDefaultInstance());
    if (all.getFormat() > FORMAT) {
      throw WeftException.invalidConfiguration(
          "The sessions of %s have format %d, and this weft reads format %d. Run a newer weft."
              .formatted(user, all.getFormat(), FORMAT));
    }
    return StoredSessions.newBuilder()
        .setFormat(FORMAT)
        .setUser(user)
        .addAllSessions(all.getSessionsList().stream().filter(this::isCurrent).toList())
        .addAllUsedLinks(all.getUsedLinksList().stream().filter(this::isCurrent).toList());
  }

  private CompletableFuture<Void> save(StoredSessions.Builder draft) {
    StoredSessions next = draft.build();
    StoredRecord record = StoredRecord.newBuilder().setSessions(next).build();
    String user = next.getUser();
    CompletableFuture<Void> done = new CompletableFuture<>();
    if (isEmpty(draft)) {
      latest.remove(user);
      store.remove(
          record,
          () -> {
            stored.remove(user);
            done.complete(null);
          });
    } else {
      latest.put(user, next);
      store.put(
          record,
          () -> {
            stored.put(user, next);
            done.complete(null);
          });
    }
    return done;
  }

  /** Removes the records in which everything has expired. */
  private void sweep() {
    for (StoredSessions each : List.copyOf(latest.values())) {
      if (each.getFormat() == FORMAT && isEmpty(current(each.getUser()))) {
        var unused = save(current(each.getUser()));
      }
    }
    loop.after(SWEEP_INTERVAL, this::sweep);
  }

  private static boolean isEmpty(StoredSessions.Builder all) {
    return all.getSessionsCount() == 0 && all.getUsedLinksCount() == 0;
  }

  private boolean isCurrent(StoredSession session) {
    return session.getExpiresAtMs() > loop.clock().wallMs();
  }

  private boolean isCurrent(UsedLink link) {
    return link.getExpiresAtMs() + CLOCK_MARGIN.toMillis() > loop.clock().wallMs();
  }
}
