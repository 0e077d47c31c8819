package io.weft.rm.apps;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.EventLoop;
import io.weft.proto.ApplicationTokens;
import io.weft.rm.nodes.Node;
import io.weft.rm.nodes.NodeTracker;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The staging folders that must go. Each is ordered removed, from one node after another, until a
 * node confirms. A new leader learns them again from the stored records.
 */
final class StagingCleaner {
  private static final int MAX_PENDING_PER_USER = 20_000;
  private static final int MAX_ORDERS_PER_ROUND = 1000;
  private static final Duration ROUND = Duration.ofSeconds(5);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(2);

  /** {@code tries} also picks the node. */
  private record PendingFolder(String user, Runnable whenSettled, int tries, long dueAtMs) {}

  private final EventLoop loop;
  private final NodeTracker nodes;
  private final Optional<TokenDistributor> tokens;
  private final Map<ApplicationId, PendingFolder> pending = new LinkedHashMap<>();
  private final Multiset<String> pendingUsers = HashMultiset.create();
  private boolean roundIsScheduled;

  StagingCleaner(EventLoop loop, NodeTracker nodes, Optional<TokenDistributor> tokens) {
    this.tokens = tokens;
    this.loop = loop;
    this.nodes = nodes;
  }

  /** No folder is ever given up, so this is what bounds them. */
  void requireRoomFor(String user) {
    if (pendingUsers.count(user) >= MAX_PENDING_PER_USER) {
      throw WeftException.invalidRequest(
          ("%d staging folders of %s wait to be removed, which is the limit. Start a node, or look"
                  + " in the nodes' logs for why they cannot remove them.")
              .formatted(pendingUsers.count(user), user));
    }
  }

  void discard(Application application) {
    discard(application.id(), application.user(), application.record()::stagingRemoved);
  }

  /** {@code whenSettled} runs once the folder is gone. */
  void discard(ApplicationId id, String user, Runnable whenSettled) {
    if (pending.put(id, new PendingFolder(user, whenSettled, 0, nowMs())) == null) {
      pendingUsers.add(user);
    }
    nodes.anyRunning().ifPresent(node -> order(id, node));
    scheduleRound();
  }

  /** The user has delegation tokens again, for want of which folders may have had to wait. */
  void hurry(String user) {
    if (pendingUsers.contains(user)) {
      pending.replaceAll(
          (id, folder) ->
              folder.user().equals(user)
                  ? new PendingFolder(user, folder.whenSettled(), folder.tries(), nowMs())
                  : folder);
    }
  }

  void settle(ApplicationId id) {
    PendingFolder settled = pending.remove(id);
    if (settled != null) {
      pendingUsers.remove(settled.user());
      settled.whenSettled().run();
    }
  }

  private void scheduleRound() {
    if (!roundIsScheduled && !pending.isEmpty()) {
      roundIsScheduled = true;
      loop.after(ROUND, this::orderDue);
    }
  }

  private void orderDue() {
    roundIsScheduled = false;
    List<ApplicationId> due =
        pending.entrySet().stream()
            .filter(entry -> entry.getValue().dueAtMs() <= nowMs())
            .limit(MAX_ORDERS_PER_ROUND)
            .map(Map.Entry::getKey)
            .toList();
    List<Node> running = due.isEmpty() ? List.of() : nodes.running();
    if (!running.isEmpty()) {
      due.forEach(id -> order(id, running.get(find(id).tries() % running.size())));
    }
    scheduleRound();
  }

  /** It goes to the back, so that folders that cannot be removed hold up no others. */
  private void order(ApplicationId id, Node node) {
    PendingFolder folder = Objects.requireNonNull(pending.remove(id));
    tokens
        .map(held -> held.forStaging(id, folder.user(), folder.tries()))
        .orElse(Optional.of(ApplicationTokens.getDefaultInstance()))
        .ifPresent(proof -> node.orders().discardStaging(id, folder.user(), proof));
    int tries = folder.tries() + 1;
    long pauseMs = Math.min(LONGEST_PAUSE.toMillis(), tries * ROUND.toMillis());
    pending.put(
        id, new PendingFolder(folder.user(), folder.whenSettled(), tries, nowMs() + pauseMs));
  }

  private PendingFolder find(ApplicationId id) {
    return Objects.requireNonNull(pending.get(id));
  }

  private long nowMs() {
    return loop.clock().monotonicMs();
  }
}
