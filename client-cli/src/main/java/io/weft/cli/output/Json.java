package io.weft.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.weft.proto.ResourcesProto;
import io.weft.proto.Usage;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;

/** What {@code --json} prints. Fields have the names of YARN's REST API where it has them. */
public final class Json {
  private Json() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static <T> ArrayNode array(List<T> items, Function<T, JsonNode> toJson) {
    return JsonNodeFactory.instance.arrayNode().addAll(items.stream().map(toJson).toList());
  }

  public static ObjectNode of(ResourcesProto resources) {
    ObjectNode json =
        object().put("memory", resources.getMemoryMb()).put("vCores", resources.getVcores());
    new TreeMap<>(resources.getOthersMap()).forEach(json::put);
    return json;
  }

  /** What was not measured is null. */
  public static ObjectNode of(Usage usage) {
    ObjectNode json = object();
    for (Measure measure : Measure.values()) {
      json.put(measure.jsonName(), measure.in(usage).orElse(null));
    }
    return json;
  }

  /** In UTF-8, whatever the locale. */
  public static void print(JsonNode json) {
    System.out.writeBytes((json.toPrettyString() + "\n").getBytes(StandardCharsets.UTF_8));
    System.out.flush();
  }
}
