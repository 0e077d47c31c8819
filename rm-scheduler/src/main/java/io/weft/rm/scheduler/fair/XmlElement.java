package io.weft.rm.scheduler.fair;

import io.weft.common.errors.WeftException;
import io.weft.common.text.InvisibleCharacters;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** An immutable XML element, with the text that stands directly in it, and its file. */
record XmlElement(
    Path file,
    String name,
    Map<String, String> attributes,
    String text,
    List<XmlElement> children) {
  private static final int MAX_DEPTH = 100;

  /** Follows no reference out of the file. */
  static XmlElement read(Path file) {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      factory.setAttribute("jdk.xml.maxElementDepth", MAX_DEPTH);
      DocumentBuilder builder = factory.newDocumentBuilder();
      // The built-in handler prints every error before throwing it.
      builder.setErrorHandler(new DefaultHandler());
      return of(builder.parse(file.toFile()).getDocumentElement(), file);
    } catch (SAXParseException e) {
      throw WeftException.invalidConfiguration(
          "Cannot read %s, line %d: %s".formatted(file, e.getLineNumber(), e.getMessage()));
    } catch (IOException | SAXException | ParserConfigurationException e) {
      throw WeftException.invalidConfiguration("Cannot read " + file + ": " + e.getMessage());
    }
  }

  private static XmlElement of(Element element, Path file) {
    Map<String, String> attributes = new HashMap<>();
    NamedNodeMap listed = element.getAttributes();
    for (int i = 0; i < listed.getLength(); i++) {
      attributes.put(
          listed.item(i).getNodeName(),
          InvisibleCharacters.asSeen(listed.item(i).getNodeValue()).strip());
    }
    StringBuilder text = new StringBuilder();
    List<XmlElement> children = new ArrayList<>();
    for (Node node = element.getFirstChild(); node != null; node = node.getNextSibling()) {
      if (node instanceof Element child) {
        children.add(of(child, file));
      } else if (node.getNodeType() == Node.TEXT_NODE
          || node.getNodeType() == Node.CDATA_SECTION_NODE) {
        text.append(node.getNodeValue());
      }
    }
    return new XmlElement(
        file, element.getTagName(), Map.copyOf(attributes), text.toString(), List.copyOf(children));
  }

  String attribute(String attribute) {
    return attributes.getOrDefault(attribute, "");
  }
}
