package io.weft.rm.web.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.weft.common.errors.WeftException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads a request in XML as the JSON that says the same. The root element's name is ignored. */
final class XmlBodyReader {
  private static final int MAX_DEPTH = 100;

  private XmlBodyReader() {}

  /** A DOCTYPE is refused, so the body can name no file or address, and define no entity. */
  static JsonNode read(byte[] body) {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
      factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      factory.setAttribute("jdk.xml.maxElementDepth", MAX_DEPTH);
      DocumentBuilder builder = factory.newDocumentBuilder();
      // The built-in handler prints every error before throwing it.
      builder.setErrorHandler(new DefaultHandler());
      return members(builder.parse(new ByteArrayInputStream(body)).getDocumentElement());
    } catch (IOException | SAXException e) {
      throw WeftException.invalidRequest(
          "The request's body cannot be read as XML: " + e.getMessage());
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Elements of one name make a list. */
  private static ObjectNode members(Element element) {
    ObjectNode members = JsonNodeFactory.instance.objectNode();
    for (Node node = element.getFirstChild(); node != null; node = node.getNextSibling()) {
      if (node instanceof Element child) {
        String name = child.getLocalName();
        JsonNode earlier = members.get(name);
        if (earlier == null) {
          members.set(name, value(child));
        } else if (earlier instanceof ArrayNode list) {
          list.add(value(child));
        } else {
          members.putArray(name).add(earlier).add(value(child));
        }
      }
    }
    return members;
  }

  private static JsonNode value(Element element) {
    ObjectNode members = members(element);
    return members.isEmpty() ? TextNode.valueOf(element.getTextContent()) : members;
  }
}
