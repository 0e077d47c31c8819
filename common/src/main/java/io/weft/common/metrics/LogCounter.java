package io.weft.common.metrics;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the warnings and errors that this process logs. */
public final class LogCounter extends UnsynchronizedAppenderBase<ILoggingEvent> {
  private static final AtomicLong WARNINGS = new AtomicLong();
  private static final AtomicLong ERRORS = new AtomicLong();

  static Map<String, Long> byLevel() {
    return Map.of("warn", WARNINGS.get(), "error", ERRORS.get());
  }

  @Override
  protected void append(ILoggingEvent event) {
    if (event.getLevel().isGreaterOrEqual(Level.WARN)) {
      (event.getLevel().isGreaterOrEqual(Level.ERROR) ? ERRORS : WARNINGS).incrementAndGet();
    }
  }
}
