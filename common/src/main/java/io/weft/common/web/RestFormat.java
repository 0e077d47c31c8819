package io.weft.common.web;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.MoreCollectors;
import com.google.common.primitives.Doubles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The two forms of a reply of the REST API. A reply is either a map with one key, which is the root
 * element in XML, or {@link Rooted}.
 */
public enum RestFormat {
  JSON("application/json", "text/json"),
  XML("application/xml", "text/xml");

  /** A reply whose root element has no counterpart in JSON. */
  public record Rooted(String element, @JsonValue Object content) {}

  /** The server ends a reply, so that one which fails half way does not pass for a whole one. */
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();

  private final String mediaType;
  private final String alias;

  RestFormat(String mediaType, String alias) {
    this.mediaType = mediaType;
    this.alias = alias;
  }

  /**
   * JSON, unless the Accept header gives XML more weight, or the same weight and an earlier place.
   */
  public static RestFormat accepted(@Nullable String header) {
    Map<String, Double> weights = new HashMap<>();
    RestFormat namedFirst = null;
    for (String range : Splitter.on(',').split(Objects.toString(header, ""))) {
      List<String> parts = parts(range);
      weights.putIfAbsent(parts.get(0), weight(parts));
      if (namedFirst == null) {
        namedFirst = XML.isNamed(parts.get(0)) ? XML : JSON.isNamed(parts.get(0)) ? JSON : null;
      }
    }
    double xml = XML.weightIn(weights);
    double json = JSON.weightIn(weights);
    return xml > json || (xml == json && xml > 0 && namedFirst == XML) ? XML : JSON;
  }

  /** Of a request's body. It is JSON unless the Content-Type header names XML. */
  public static RestFormat declared(@Nullable String header) {
    return XML.isNamed(parts(Objects.toString(header, "")).get(0)) ? XML : JSON;
  }

  public String contentType() {
    return mediaType + ";charset=utf-8";
  }

  public void write(Object reply, OutputStream out) throws IOException {
    if (this == JSON) {
      MAPPER.writeValue(out, reply);
    } else if (reply instanceof Rooted rooted) {
      new XmlReplyWriter(MAPPER, out).write(rooted.element(), rooted.content());
    } else {
      Map.Entry<?, ?> root =
          ((Map<?, ?>) reply).entrySet().stream().collect(MoreCollectors.onlyElement());
      new XmlReplyWriter(MAPPER, out).write(root.getKey().toString(), root.getValue());
    }
  }

  public byte[] toBytes(Object reply) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      write(reply, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private boolean isNamed(String type) {
    return type.equals(mediaType) || type.equals(alias);
  }

  /** That of the most specific range that covers it. */
  private double weightIn(Map<String, Double> weights) {
    return Stream.of(mediaType, alias, "application/*", "*/*")
        .map(weights::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(0.0);
  }

  private static List<String> parts(String range) {
    return Splitter.on(';').trimResults().splitToList(Ascii.toLowerCase(range));
  }

  private static double weight(List<String> parts) {
    return parts.stream()
        .filter(part -> part.startsWith("q="))
        .map(part -> Doubles.tryParse(part.substring(2)))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(1.0);
  }
}
