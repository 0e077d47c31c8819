package io.weft.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The {@code --json} option, for a command to mix in. */
public final class Format {
  @Option(names = "--json", description = "Print JSON instead of text.")
  private boolean json;

  public boolean isJson() {
    return json;
  }

  /** Only the form that is wanted is built. */
  public void print(Supplier<?> text, Supplier<JsonNode> tree) {
    if (json) {
      Json.print(tree.get());
    } else {
      System.out.println(text.get());
    }
  }
}
