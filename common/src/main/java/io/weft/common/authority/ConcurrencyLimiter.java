package io.weft.common.authority;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;

/** Bounds the requests that are under way, so that no caller can tie up what others need. */
public final class ConcurrencyLimiter {
  /** Closing it gives it back. */
  public interface Permit extends AutoCloseable {
    @Override
    void close();
  }

  private final String noun;
  private final int perCaller;
  private final int total;
  private final Multiset<String> taken = HashMultiset.create();

  /** The noun, in the plural, says in a refusal what is counted. */
  public ConcurrencyLimiter(String noun, int perCaller, int total) {
    this.noun = noun;
    this.perCaller = perCaller;
    this.total = total;
  }

  /** Throws {@code OVERLOADED} if there is none for this caller. */
  public synchronized Permit take(Caller caller) {
    String holder = caller.principal();
    if (taken.count(holder) >= perCaller || taken.size() >= total) {
      throw new WeftException(
          ErrorCode.OVERLOADED,
          "At most %d %s may be under way, and %d of one caller's. Try again shortly."
              .formatted(total, noun, perCaller));
    }
    taken.add(holder);
    return () -> giveBack(holder);
  }

  private synchronized void giveBack(String holder) {
    taken.remove(holder);
  }
}
