package io.weft.mr.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Jars and folders of a class path, under the real paths by which the JVM knows them too. */
public final class ClassPathEntries {
  private static final String WILDCARD = "*";

  /** By their text, since a URL would resolve host names to compare itself. */
  private final Map<String, URL> urls = new LinkedHashMap<>();

  private ClassPathEntries() {}

  /** Those of the paths that exist. One that ends in {@code *} stands for its folder's jars. */
  public static ClassPathEntries of(List<Path> paths) throws IOException {
    ClassPathEntries entries = new ClassPathEntries();
    for (Path path : paths) {
      for (Path file : path.endsWith(WILDCARD) ? jarsIn(path.resolveSibling("")) : List.of(path)) {
        if (Files.exists(file)) {
          URL url = file.toRealPath().toFile().toURI().toURL();
          entries.urls.putIfAbsent(fileOf(url), url);
        }
      }
    }
    return entries;
  }

  public static List<Path> parse(String classPath, Path workingFolder) {
    return Splitter.on(':')
        .omitEmptyStrings()
        .splitToStream(classPath)
        .map(workingFolder::resolve)
        .toList();
  }

  public URL[] urls() {
    return urls.values().toArray(URL[]::new);
  }

  /** Whether a class loader found that resource, or class file, in one of these entries. */
  public boolean holds(URL resource) {
    String file = fileOf(resource);
    if (resource.getProtocol().equals("jar")) {
      return urls.containsKey(file.substring(0, file.indexOf("!/")));
    }
    return resource.getProtocol().equals("file")
        && urls.keySet().stream().anyMatch(entry -> entry.endsWith("/") && file.startsWith(entry));
  }

  /** Class loaders differ in which characters they escape. */
  private static String fileOf(URL url) {
    String text = url.toString().replace("+", "%2B");
    return URLDecoder.decode(text.substring(text.indexOf('/')), UTF_8);
  }

  private static List<Path> jarsIn(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
          .sorted()
          .toList();
    }
  }
}
