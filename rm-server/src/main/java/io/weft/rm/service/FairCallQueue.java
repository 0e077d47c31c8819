package io.weft.rm.service;

import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.core.ResourceManagerCore;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives each caller one place at a time in the event loop's queue. However much one of them asks
 * for, a heartbeat or another's request waits behind a single request of theirs.
 */
final class FairCallQueue {
  static final int MAX_WAITING = 4096;

  /**
   * @param handled completes once the loop has run the request, which may be long before its answer
   */
  private record QueuedCall(CompletableFuture<Void> due, CompletableFuture<Void> handled) {}

  private final CoreAccess access;

  /** What waits behind each caller's request that has the place. */
  private final Map<String, Queue<QueuedCall>> waiting = new HashMap<>();

  FairCallQueue(CoreAccess access) {
    this.access = access;
  }

  <T> CompletableFuture<T> request(
      Caller caller, Function<ResourceManagerCore, CompletableFuture<T>> handler) {
    QueuedCall call = new QueuedCall(new CompletableFuture<>(), new CompletableFuture<>());
    Function<ResourceManagerCore, CompletableFuture<T>> thenGiveWay =
        core -> {
          try {
            return handler.apply(core);
          } finally {
            call.handled().complete(null);
          }
        };
    CompletableFuture<T> answer =
        call.due()
            .thenCompose(due -> access.request(thenGiveWay))
            .whenComplete((value, failure) -> call.handled().complete(null));
    String principal = caller.principal();
    if (join(principal, call)) {
      advance(principal);
    }
    return answer;
  }

  /** Returns whether the caller had none waiting. */
  private synchronized boolean join(String principal, QueuedCall call) {
    boolean idle = !waiting.containsKey(principal);
    Queue<QueuedCall> calls = waiting.computeIfAbsent(principal, unused -> new ArrayDeque<>());
    if (calls.size() >= MAX_WAITING) {
      throw new WeftException(
          ErrorCode.OVERLOADED,
          "The %s has %d requests waiting, which is the limit. Slow down."
              .formatted(principal, MAX_WAITING));
    }
    calls.add(call);
    return idle;
  }

  private void advance(String principal) {
    for (QueuedCall call = next(principal); call != null; call = next(principal)) {
      call.due().complete(null);
      if (!call.handled().isDone()) {
        var unused = call.handled().thenRun(() -> advance(principal));
        return;
      }
    }
  }

  private synchronized @Nullable QueuedCall next(String principal) {
    QueuedCall call = Objects.requireNonNull(waiting.get(principal)).poll();
    if (call == null) {
      waiting.remove(principal);
    }
    return call;
  }
}
