package io.weft.common.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.escape.Escaper;
import com.google.common.xml.XmlEscapers;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes a reply as YARN does in XML: an element for each member, repeated for each item of a list,
 * and none for a null. Maps and lists are walked as they are, so a long list is never held whole.
 */
final class XmlReplyWriter {
  private static final String DECLARATION = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";

  /** It keeps carriage returns, and replaces the characters that XML 1.0 cannot hold. */
  private static final Escaper ESCAPER = XmlEscapers.xmlAttributeEscaper();

  /** In these, the member "type" names a subclass, and so is an attribute. */
  private static final Set<String> TYPED = Set.of("schedulerInfo", "queue");

  private static final String TYPE = "type";

  private final ObjectMapper mapper;
  private final Writer out;

  XmlReplyWriter(ObjectMapper mapper, OutputStream out) {
    this.mapper = mapper;
    this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
  }

  void write(String root, Object content) throws IOException {
    out.write(DECLARATION);
    element(root, content);
    out.flush();
  }

  private void element(String name, Object value) throws IOException {
    if (value instanceof List<?> items) {
      for (Object item : items) {
        element(name, item);
      }
    } else if (value instanceof Map<?, ?> members) {
      out.write("<" + name + ">");
      for (Map.Entry<?, ?> member : members.entrySet()) {
        element(member.getKey().toString(), member.getValue());
      }
      out.write("</" + name + ">");
    } else {
      tree(name, mapper.valueToTree(value));
    }
  }

  private void tree(String name, JsonNode json) throws IOException {
    if (json.isArray()) {
      for (JsonNode item : json) {
        tree(name, item);
      }
    } else if (json.isObject()) {
      object(name, json);
    } else if (!json.isNull()) {
      out.write("<" + name + ">" + ESCAPER.escape(json.asText()) + "</" + name + ">");
    }
  }

  private void object(String name, JsonNode json) throws IOException {
    boolean isTyped = TYPED.contains(name) && json.has(TYPE);
    out.write("<" + name);
    if (isTyped) {
      out.write(" xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"");
      out.write(" xsi:type=\"" + ESCAPER.escape(json.path(TYPE).asText()) + "\"");
    }
    out.write(">");
    for (Map.Entry<String, JsonNode> member : json.properties()) {
      if (!(isTyped && member.getKey().equals(TYPE))) {
        tree(member.getKey(), member.getValue());
      }
    }
    out.write("</" + name + ">");
  }
}
