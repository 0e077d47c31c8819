package io.weft.rm.scheduler.replay;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.weft.common.errors.WeftException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** How one type is spelt in JSON. Reading is strict, and a refusal names the value by its path. */
interface JsonCodec<T> {
  JsonNodeFactory NODES = JsonNodeFactory.instance;

  JsonCodec<String> TEXT =
      scalar("a string", JsonNode::isTextual, JsonNode::asText, NODES::textNode);
  JsonCodec<Boolean> FLAG =
      scalar("true or false", JsonNode::isBoolean, JsonNode::asBoolean, NODES::booleanNode);
  JsonCodec<Long> LONG =
      scalar(
          "a whole number",
          json -> json.canConvertToExactIntegral() && json.canConvertToLong(),
          JsonNode::asLong,
          NODES::numberNode);
  JsonCodec<Integer> INT =
      scalar(
          "a whole number up to " + Integer.MAX_VALUE,
          json -> json.canConvertToExactIntegral() && json.canConvertToInt(),
          JsonNode::asInt,
          NODES::numberNode);

  T read(JsonNode json, String path);

  JsonNode write(T value);

  static <T> JsonCodec<List<T>> listOf(JsonCodec<T> items) {
    return new JsonCodec<>() {
      @Override
      public List<T> read(JsonNode json, String path) {
        expect(json.isArray(), path, "a list");
        return IntStream.range(0, json.size())
            .mapToObj(i -> items.read(json.get(i), path + "[" + i + "]"))
            .toList();
      }

      @Override
      public ArrayNode write(List<T> list) {
        return NODES.arrayNode().addAll(Lists.transform(list, items::write));
      }
    };
  }

  static <T> JsonCodec<Map<String, T>> mapOf(JsonCodec<T> values) {
    return new JsonCodec<>() {
      @Override
      public Map<String, T> read(JsonNode json, String path) {
        expect(json.isObject(), path, "an object");
        Map<String, T> map = new TreeMap<>();
        for (Map.Entry<String, JsonNode> entry : json.properties()) {
          map.put(entry.getKey(), values.read(entry.getValue(), path + "." + entry.getKey()));
        }
        return map;
      }

      @Override
      public ObjectNode write(Map<String, T> map) {
        return NODES.objectNode().setAll(Maps.transformValues(new TreeMap<>(map), values::write));
      }
    };
  }

  private static <T> JsonCodec<T> scalar(
      String type,
      Predicate<JsonNode> accepts,
      Function<JsonNode, T> reader,
      Function<T, JsonNode> writer) {
    return new JsonCodec<>() {
      @Override
      public T read(JsonNode json, String path) {
        expect(accepts.test(json), path, type);
        return reader.apply(json);
      }

      @Override
      public JsonNode write(T value) {
        return writer.apply(value);
      }
    };
  }

  private static void expect(boolean holds, String path, String type) {
    if (!holds) {
      throw WeftException.invalidRequest((path.isEmpty() ? "the line" : path) + " must be " + type);
    }
  }

  /** A message as an object, without the fields that have their default values. */
  final class Fields<M, B> implements JsonCodec<M> {
    private record Field<M, B, T>(
        JsonCodec<T> codec, Function<M, T> getter, BiConsumer<B, T> setter, Predicate<M> isSet) {
      void read(B builder, JsonNode json, String path) {
        setter.accept(builder, codec.read(json, path));
      }

      JsonNode write(M message) {
        return codec.write(getter.apply(message));
      }
    }

    private final Supplier<B> builders;
    private final Function<B, M> build;
    private final Map<String, Field<M, B, ?>> fields = new LinkedHashMap<>();

    Fields(Supplier<B> builders, Function<B, M> build) {
      this.builders = builders;
      this.build = build;
    }

    <T> Fields<M, B> with(
        String name, JsonCodec<T> codec, Function<M, T> getter, BiConsumer<B, T> setter) {
      T unset = getter.apply(build.apply(builders.get()));
      return with(name, codec, getter, setter, message -> !getter.apply(message).equals(unset));
    }

    <T> Fields<M, B> with(
        String name,
        JsonCodec<T> codec,
        Function<M, T> getter,
        BiConsumer<B, T> setter,
        Predicate<M> isSet) {
      fields.put(name, new Field<>(codec, getter, setter, isSet));
      return this;
    }

    @Override
    public M read(JsonNode json, String path) {
      expect(json.isObject(), path, "an object");
      B builder = builders.get();
      for (Map.Entry<String, JsonNode> entry : json.properties()) {
        String name = path.isEmpty() ? entry.getKey() : path + "." + entry.getKey();
        Field<M, B, ?> field = fields.get(entry.getKey());
        if (field == null) {
          throw WeftException.invalidRequest(
              name
                  + " is not a field. Those in its place are "
                  + String.join(", ", fields.keySet()));
        }
        if (!entry.getValue().isNull()) {
          field.read(builder, entry.getValue(), name);
        }
      }
      return build.apply(builder);
    }

    @Override
    public ObjectNode write(M message) {
      ObjectNode json = NODES.objectNode();
      fields.forEach(
          (name, field) -> {
            if (field.isSet().test(message)) {
              json.set(name, field.write(message));
            }
          });
      return json;
    }
  }
}
