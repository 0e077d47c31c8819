package io.weft.mr.worker;

import com.google.common.collect.EvictingQueue;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for {@code System.err}, and remembers the last lines that were printed as such. That is
 * how streaming relays a script's stderr, while loggers write bytes.
 */
final class StderrTail extends PrintStream {
  /** Enough to reach back over a deep stack trace to its message. */
  private static final int MAX_LINES = 200;

  private static final int MAX_LINE_CHARS = 400;

  private final PrintStream real;
  private final Queue<String> lines = EvictingQueue.create(MAX_LINES);

  StderrTail(PrintStream real) {
    super(real, true, Charset.defaultCharset());
    this.real = real;
  }

  @Override
  public void println(@Nullable String line) {
    real.println(line);
    String text = String.valueOf(line);
    synchronized (lines) {
      lines.add(text.substring(0, Math.min(text.length(), MAX_LINE_CHARS)));
    }
  }

  /** The real stream outlasts the task. */
  @Override
  public void close() {
    flush();
  }

  List<String> lines() {
    synchronized (lines) {
      return List.copyOf(lines);
    }
  }
}
