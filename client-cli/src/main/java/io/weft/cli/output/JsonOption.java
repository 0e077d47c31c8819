package io.weft.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.cli.frame.Terminal;
import io.weft.common.text.PlainText;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The {@code --json} option, for a command to mix in. Only the form that is wanted is built. */
public final class JsonOption {
  @Option(names = "--json", description = "Print JSON instead of text.")
  private boolean json;

  public boolean isJson() {
    return json;
  }

  /** Whether the output is text for a script, and so in YARN's layout. */
  public boolean isPiped() {
    return !json && !Terminal.showsStdout();
  }

  public void print(Supplier<?> text, Supplier<?> asJson) {
    print(text, text, asJson);
  }

  /** Empty text prints nothing at all. */
  public void print(Supplier<?> piped, Supplier<?> onTerminal, Supplier<?> asJson) {
    if (json) {
      // In UTF-8, whatever the locale.
      System.out.writeBytes((Json.text(asJson.get()) + "\n").getBytes(UTF_8));
      System.out.flush();
      return;
    }
    String text = String.valueOf((isPiped() ? piped : onTerminal).get());
    if (!text.isEmpty()) {
      System.out.println(text);
    }
  }

  /** A line with which YARN's command announces what it is about to do. */
  public void announce(String line) {
    if (isPiped()) {
      System.out.println(PlainText.oneLine(line));
    }
  }
}
