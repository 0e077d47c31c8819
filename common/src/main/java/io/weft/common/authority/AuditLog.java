package io.weft.common.authority;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * The record of changes and refusals, a line each. Anyone can provoke refusals, so each source gets
 * a few lines in every period and then one that counts the rest: a flood neither fills the disk nor
 * hides the others.
 */
public final class AuditLog {
  public static final String LOGGER = "weft.audit";

  static final int LINES_PER_SOURCE = 20;
  static final int MAX_SOURCES = 100;

  private static final long PERIOD_SECONDS = 10;
  private static final String OTHER_SOURCES = "others";
  private static final Set<ErrorCode> REFUSALS =
      Set.of(
          ErrorCode.UNAUTHENTICATED,
          ErrorCode.ACCESS_DENIED,
          ErrorCode.INVALID_GRANT,
          ErrorCode.OVERLOADED);

  public static final AuditLog LOG =
      new AuditLog(
          LoggerFactory.getLogger(LOGGER)::info,
          CompletableFuture.delayedExecutor(PERIOD_SECONDS, TimeUnit.SECONDS, Runnable::run));

  private final Consumer<String> lines;
  private final Executor afterPeriod;
  private final Map<String, Integer> refusalsBySource = new HashMap<>();

  AuditLog(Consumer<String> lines, Executor afterPeriod) {
    this.lines = lines;
    this.afterPeriod = afterPeriod;
  }

  public void changed(Rule rule, Caller caller, Object target) {
    write(new AuditLine("OK", rule.operation()).by(caller).with("target", target));
  }

  /**
   * Records a refusal, or a change that failed. A read of something that is not there is neither.
   */
  public void failed(Rule rule, Caller caller, Object target, WeftException why) {
    boolean failedChange = rule.kind() == Rule.Kind.CHANGE && !why.isRetryable();
    if ((failedChange || REFUSALS.contains(why.code())) && hasRoomFor(caller.principal())) {
      write(
          new AuditLine(why.code().name(), rule.operation())
              .by(caller)
              .with("target", target)
              .with("reason", why.getMessage()));
    }
  }

  /** Records the refusal of someone who has shown no valid token. */
  public void refusedUnknown(
      String operation, String transport, String address, WeftException why) {
    if (REFUSALS.contains(why.code()) && hasRoomFor("address " + address)) {
      write(
          new AuditLine(why.code().name(), operation)
              .from(transport, address)
              .with("reason", why.getMessage()));
    }
  }

  private synchronized boolean hasRoomFor(String source) {
    if (refusalsBySource.isEmpty()) {
      afterPeriod.execute(this::endPeriod);
    }
    boolean tracked = refusalsBySource.size() < MAX_SOURCES || refusalsBySource.containsKey(source);
    return refusalsBySource.merge(tracked ? source : OTHER_SOURCES, 1, Integer::sum)
        <= LINES_PER_SOURCE;
  }

  /** A daemon that stops must call this, or the count of what was not shown would be lost. */
  public synchronized void endPeriod() {
    refusalsBySource.forEach(
        (source, count) -> {
          if (count > LINES_PER_SOURCE) {
            write(
                new AuditLine("NOT_SHOWN", "")
                    .with("source", source)
                    .with("refusals", count - LINES_PER_SOURCE));
          }
        });
    refusalsBySource.clear();
  }

  private void write(AuditLine line) {
    lines.accept(line.toString());
  }
}
