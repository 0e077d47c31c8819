package io.weft.cli.output;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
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

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static <T> ArrayNode array(List<T> items, Function<T, JsonNode> toJson) {
    return object().arrayNode().addAll(items.stream().map(toJson).toList());
  }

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
