package io.weft.cli.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;

/**
 * A line that is redrawn at the bottom of a terminal, while what is written here scrolls above it.
 */
final class StatusLine extends OutputStream {
  private static final String ERASE = "\r\u001b[K";
  private static final String WRAP_OFF = "\u001b[?7l";
  private static final String WRAP_ON = "\u001b[?7h";

  private final PrintStream terminal;
  private String status = "";
  private boolean atLineStart = true;

  StatusLine(PrintStream terminal) {
    this.terminal = terminal;
  }

  synchronized void show(String text) {
    erase();
    status = text;
    draw();
  }

  /** Leaves the text behind as an ordinary line. */
  synchronized void finish(String text) {
    show("");
    byte[] line = (text + "\n").getBytes(UTF_8);
    write(line, 0, line.length);
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    if (length > 0) {
      erase();
      terminal.write(bytes, offset, length);
      atLineStart = bytes[offset + length - 1] == '\n';
      draw();
    }
  }

  private void erase() {
    if (atLineStart && !status.isEmpty()) {
      terminal.print(ERASE);
    }
  }

  private void draw() {
    if (atLineStart && !status.isEmpty()) {
      // A line that wrapped could not be erased.
      terminal.print(WRAP_OFF + status + WRAP_ON);
    }
    terminal.flush();
  }
}
