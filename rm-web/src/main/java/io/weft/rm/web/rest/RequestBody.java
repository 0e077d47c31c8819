package io.weft.rm.web.rest;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import io.weft.common.config.Key;
import io.weft.common.errors.WeftException;
import io.weft.common.web.RestFormat;
import io.weft.rm.web.http.WebRequest;
import java.io.IOException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * A part of a request's JSON or XML, read as generously as YARN does: a number may be in quotes,
 * and a list of one may be just that one. What is still of the wrong kind is refused by name.
 */
record RequestBody(String path, JsonNode json) {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  static RequestBody of(WebRequest call) {
    if (RestFormat.declared(call.http().contentType()) == RestFormat.XML) {
      return new RequestBody("", XmlBodyReader.read(call.http().bodyAsBytes()));
    }
    try {
      JsonNode json = JSON.readTree(call.http().bodyAsBytes());
      if (!json.isObject()) {
        throw WeftException.invalidRequest("The request's body must be a JSON object.");
      }
      return new RequestBody("", json);
    } catch (IOException e) {
      String why =
          e instanceof JacksonException known ? known.getOriginalMessage() : e.getMessage();
      throw WeftException.invalidRequest("The request's body is not JSON: " + why);
    }
  }

  RequestBody get(String name) {
    if (isPresent() && !isObject()) {
      throw wrong("an object");
    }
    return new RequestBody(path.isEmpty() ? name : path + "." + name, json.path(name));
  }

  boolean isPresent() {
    return !json.isMissingNode() && !json.isNull();
  }

  RequestBody required() {
    if (!isPresent()) {
      throw WeftException.invalidRequest("The request lacks '" + path + "'.");
    }
    return this;
  }

  String text(String ifAbsent) {
    if (json.isContainerNode()) {
      throw wrong("text");
    }
    return isPresent() ? json.asText() : ifAbsent;
  }

  String text() {
    return required().text("");
  }

  long number(long ifAbsent) {
    Long number = Longs.tryParse(text(Long.toString(ifAbsent)).strip());
    if (number == null) {
      throw wrong("a whole number");
    }
    return number;
  }

  int count(int ifAbsent) {
    long number = number(ifAbsent);
    if (number != (int) number) {
      throw wrong("a whole number of at most " + Integer.MAX_VALUE);
    }
    return (int) number;
  }

  boolean flag() {
    try {
      return Key.parseFlag(text("false").strip());
    } catch (IllegalArgumentException e) {
      throw wrong("true or false");
    }
  }

  byte[] base64() {
    try {
      String standard =
          CharMatcher.whitespace().removeFrom(text()).replace('-', '+').replace('_', '/');
      return Base64.getDecoder().decode(standard);
    } catch (IllegalArgumentException e) {
      throw wrong("Base64");
    }
  }

  <T> T choice(Map<String, T> choices, T ifAbsent) {
    T chosen = isPresent() ? choices.get(Ascii.toUpperCase(text().strip())) : ifAbsent;
    if (chosen == null) {
      throw wrong("one of " + new TreeSet<>(choices.keySet()));
    }
    return chosen;
  }

  List<RequestBody> items() {
    if (!json.isArray()) {
      return isPresent() ? List.of(this) : List.of();
    }
    return ImmutableList.copyOf(json).stream().map(item -> new RequestBody(path, item)).toList();
  }

  /** A list as YARN writes it, {@code {"tag": [...]}}, or the bare list. */
  List<String> texts(String itemName) {
    return (isObject() ? get(itemName) : this).items().stream().map(RequestBody::text).toList();
  }

  /**
   * A map as YARN writes it, {@code {"entry": [{"key": ..., "value": ...}]}}, or as a plain object.
   */
  Map<String, RequestBody> entries() {
    Map<String, RequestBody> entries = new LinkedHashMap<>();
    if (get("entry").isPresent()) {
      get("entry")
          .items()
          .forEach(entry -> entries.put(entry.get("key").text(), entry.get("value")));
    } else {
      json.fieldNames().forEachRemaining(name -> entries.put(name, get(name)));
    }
    return entries;
  }

  /** In XML, an object with no members looks like blank text. */
  private boolean isObject() {
    return json.isObject() || (json.isTextual() && json.asText().isBlank());
  }

  private WeftException wrong(String expected) {
    return WeftException.invalidRequest("'" + path + "' must be " + expected + ".");
  }
}
