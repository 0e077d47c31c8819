package io.weft.cli.output;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;

/**
 * What {@code --json} prints. Fields have the names of YARN's REST API where it has them. Only a
 * command that prints JSON may load this class, since Jackson is slow to start.
 */
public final class Json {
  private static final ObjectWriter WRITER = new ObjectMapper().writerWithDefaultPrettyPrinter();

  /** JSON lets these stand as they are, but a terminal would act on them. */
  private static final Pattern HIGH_CONTROLS = Pattern.compile("[\\x7f-\\x9f]");

  private Json() {}

  /** Of records, maps and lists. */
  public static String text(Object value) {
    try {
      return HIGH_CONTROLS
          .matcher(WRITER.writeValueAsString(value))
          .replaceAll(control -> "\\\\u%04X".formatted((int) control.group().charAt(0)));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
