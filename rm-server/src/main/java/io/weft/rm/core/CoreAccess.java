package io.weft.rm.core;

import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.rm.term.TermLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way from the network threads to the core, which is there only while this daemon leads. */
public final class CoreAccess {
  private record OpenTerm(ResourceManagerCore core, TermLoop term) {}

  private final EventLoop loop;
  private final Supplier<WeftException> refusal;
  private volatile @Nullable OpenTerm serving;

  /**
   * Starts with no core.
   *
   * @param loop outlasts the terms
   * @param refusal tells a caller why there is no core
   */
  public CoreAccess(EventLoop loop, Supplier<WeftException> refusal) {
    this.loop = loop;
    this.refusal = refusal;
  }

  /** On the loop. Lets calls in until the term is over. */
  public void open(ResourceManagerCore core, TermLoop term) {
    OpenTerm opened = new OpenTerm(core, term);
    serving = opened;
    var unused = term.onEnd(() -> serving = opened.equals(serving) ? null : serving);
  }

  /** After a fault the state may be half changed, so the term ends at once. */
  public void shut() {
    OpenTerm current = serving;
    if (current != null) {
      current.term().end();
    }
  }

  public boolean isOpen() {
    OpenTerm current = serving;
    return current != null && !current.term().isOver();
  }

  public EventLoop loop() {
    return loop;
  }

  /** Only the loop may touch what this returns. */
  public ResourceManagerCore require() {
    return current().core();
  }

  /**
   * On the loop. Gives {@code action} the reason when the term ends, and returns what calls that
   * off. With no term, it throws the reason.
   */
  public Runnable onTermEnd(Consumer<WeftException> action) {
    return current().term().onEnd(() -> action.accept(refusal.get()));
  }

  /** An answer that is still due when the term ends fails, and is worth asking for again. */
  public <T> CompletableFuture<T> request(
      Function<ResourceManagerCore, CompletableFuture<T>> handler) {
    return loop.request(
        () -> {
          OpenTerm current = current();
          CompletableFuture<T> answer = handler.apply(current.core());
          return answer.isDone() ? answer : within(current.term(), answer);
        });
  }

  public <T> CompletableFuture<T> query(Function<ResourceManagerCore, T> handler) {
    return loop.query(() -> handler.apply(require()));
  }

  private OpenTerm current() {
    OpenTerm current = serving;
    if (current == null || current.term().isOver()) {
      throw refusal.get();
    }
    return current;
  }

  private <T> CompletableFuture<T> within(TermLoop term, CompletableFuture<T> answer) {
    CompletableFuture<T> reply = answer.copy();
    Runnable callOff = term.onEnd(() -> reply.completeExceptionally(refusal.get()));
    var unused = reply.whenComplete((value, failure) -> loop.execute(callOff));
    return reply;
  }
}
