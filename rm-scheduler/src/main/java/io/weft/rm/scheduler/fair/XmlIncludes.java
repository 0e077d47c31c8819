package io.weft.rm.scheduler.fair;

import io.weft.common.errors.WeftException;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads a file with what its XIncludes name in their place. The parser's own XInclude would follow
 * any URL, without a bound.
 */
final class XmlIncludes {
  private static final String NAMESPACE = "http://www.w3.org/2001/XInclude";
  private static final int MAX_DEPTH = 10;
  private static final int MAX_FILES = 10_000;
  private static final long MAX_BYTES = 64L << 20;

  /** The files that are being read, outermost first. */
  private final List<Path> open = new ArrayList<>();

  private int files;
  private long bytes;

  private XmlIncludes() {}

  static XmlElement read(Path file) {
    try {
      XmlIncludes includes = new XmlIncludes();
      XmlElement document = XmlElement.read(file);
      includes.open.add(file.toRealPath());
      return includes.expand(document);
    } catch (IOException e) {
      throw WeftException.invalidConfiguration("Cannot read " + file + ": " + e.getMessage());
    }
  }

  private XmlElement expand(XmlElement element) {
    StringBuilder text = new StringBuilder(element.text());
    List<XmlElement> children = new ArrayList<>();
    for (XmlElement child : element.children()) {
      if (isXInclude(child, "include")) {
        XmlElement content = contentOf(child);
        text.append(content.text());
        children.addAll(content.children());
      } else {
        children.add(expand(child));
      }
    }
    return holding(element, text.toString(), children);
  }

  /** An element whose text and children take the place of the include. */
  private XmlElement contentOf(XmlElement include) {
    Path file = target(include);
    if (Files.notExists(file)) {
      Optional<XmlElement> fallback =
          include.children().stream().filter(child -> isXInclude(child, "fallback")).findFirst();
      return expand(fallback.orElseThrow(() -> refusal(include, file + " does not exist")));
    }
    try {
      Path real = file.toRealPath();
      checkBounds(include, real);
      if (include.attribute("parse").equals("text")) {
        // The line break at a file's end would make an ACL lose its leading space.
        return holding(include, Files.readString(file).stripTrailing(), List.of());
      }
      open.add(real);
      XmlElement document = XmlElement.read(file);
      // A file needs one root, so one with several queues wraps them as the main file does.
      boolean wraps = document.name().equals("allocations");
      XmlElement content = expand(wraps ? document : holding(document, "", List.of(document)));
      open.remove(real);
      return content;
    } catch (IOException e) {
      throw refusal(include, "%s cannot be read (%s)".formatted(file, e));
    }
  }

  private void checkBounds(XmlElement include, Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw refusal(include, file + " is not an ordinary file");
    }
    if (open.contains(file)) {
      List<Path> cycle = open.subList(open.indexOf(file), open.size());
      throw refusal(include, "these files include each other: " + cycle);
    }
    files++;
    bytes += Files.size(file);
    if (open.size() > MAX_DEPTH || files > MAX_FILES || bytes > MAX_BYTES) {
      throw refusal(
          include,
          "includes may nest %d deep, and come to %d files and %d MiB in all"
              .formatted(MAX_DEPTH, MAX_FILES, MAX_BYTES >> 20));
    }
  }

  private static Path target(XmlElement include) {
    String href = include.attribute("href");
    if (href.isEmpty() || !include.attribute("xpointer").isEmpty()) {
      throw refusal(include, "it must name a whole file, with href and without xpointer");
    }
    if (!include.attribute("parse").matches("|xml|text")) {
      throw refusal(include, "parse must be xml or text");
    }
    try {
      URI uri = new URI(href.replace(" ", "%20"));
      boolean local = uri.getScheme() == null || uri.getScheme().equalsIgnoreCase("file");
      if (!local || uri.getAuthority() != null || uri.getFragment() != null) {
        throw refusal(include, "only a whole file on this machine can be included");
      }
      return include
          .file()
          .resolveSibling(uri.isOpaque() ? uri.getSchemeSpecificPart() : uri.getPath());
    } catch (URISyntaxException | InvalidPathException e) {
      throw refusal(include, "that is not a path");
    }
  }

  private static boolean isXInclude(XmlElement element, String name) {
    return element.name().endsWith(":" + name)
        || (element.name().equals(name)
            && (name.equals("fallback") || element.attribute("xmlns").equals(NAMESPACE)));
  }

  private static XmlElement holding(XmlElement element, String text, List<XmlElement> children) {
    return new XmlElement(
        element.file(), element.name(), element.attributes(), text, List.copyOf(children));
  }

  private static WeftException refusal(XmlElement include, String why) {
    return WeftException.invalidConfiguration(
        "%s cannot include '%s': %s.".formatted(include.file(), include.attribute("href"), why));
  }
}
