package io.weft.cli.top;

import io.weft.cli.frame.TerminalMode;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The whole terminal, until this is closed. Then it shows again what it did before. */
final class FullScreen implements AutoCloseable {
  private static final String TAKE_OVER = "\u001b[?1049h\u001b[?25l";
  private static final String GIVE_BACK = "\u001b[?25h\u001b[?1049l";
  private static final String HOME = "\u001b[H";
  private static final String ERASE_REST_OF_LINE = "\u001b[K";
  private static final String ERASE_REST_OF_SCREEN = "\u001b[J";
  private static final Pattern STYLE_OR_CHARACTER = Pattern.compile("(\u001b\\[\\d+m)|.");

  private final CompletableFuture<Boolean> dismissed = new CompletableFuture<>();
  private final TerminalMode mode = new TerminalMode("-icanon", "-echo");
  private boolean closed;

  FullScreen() {
    System.out.print(TAKE_OVER);
    DaemonThreads.named("keys").newThread(this::readKeys).start();
  }

  /** Styles take no room, and are kept even where their text is not. */
  static String cropped(String text, int rows, int columns) {
    return text.lines()
        .limit(Math.max(0, rows))
        .map(line -> cropped(line, columns))
        .collect(Collectors.joining("\n"));
  }

  private static String cropped(String line, int columns) {
    StringBuilder kept = new StringBuilder();
    int room = columns;
    for (Matcher next = STYLE_OR_CHARACTER.matcher(line); next.find(); ) {
      if (next.group(1) != null || room-- > 0) {
        kept.append(next.group());
      }
    }
    return kept.toString();
  }

  synchronized void draw(String text) {
    if (!closed) {
      String lines = ERASE_REST_OF_LINE + text.replace("\n", "\n" + ERASE_REST_OF_LINE);
      System.out.print(HOME + lines + ERASE_REST_OF_SCREEN);
      System.out.flush();
    }
  }

  boolean isDismissedWithin(Duration time) {
    return dismissed.copy().completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      System.out.print(GIVE_BACK);
      System.out.flush();
      mode.close();
    }
  }

  private void readKeys() {
    try {
      for (int key = System.in.read(); key >= 0; key = System.in.read()) {
        if (Character.toLowerCase(key) == 'q') {
          dismissed.complete(true);
        }
      }
    } catch (IOException terminalGone) {
      dismissed.complete(true);
    }
  }
}
