package io.weft.nm.files;

import io.weft.nm.files.FetchedTree.Limits;
import io.weft.proto.LocalResource;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Copies one resource to the node, and unpacks it as its type and its extension say. */
final class Fetcher {
  private static final int BUFFER_BYTES = 64 << 10;

  private final Store store;
  private final Store.Entry source;
  private final Path target;
  private final FetchedTree tree;

  private Fetcher(Store store, Store.Entry source, Path target, Limits limits) {
    this.store = store;
    this.source = source;
    this.target = target;
    this.tree = new FetchedTree(target, limits);
  }

  /** Returns about how much of the disk the copy takes. */
  static long fetch(LocalResource resource, Stores stores, String user, Path target, Limits limits)
      throws IOException {
    URI uri = parse(resource.getUri());
    Store store = stores.of(uri, user);
    Store.Entry source = store.describe(uri);
    requireUnchanged(resource.getModifiedAtMs(), source);
    boolean plain = !source.isFolder() && resource.getType() == LocalResource.Type.FILE;
    Fetcher fetcher = new Fetcher(store, source, target, plain ? Limits.NONE : limits);
    fetcher.copyOrUnpack(resource);
    requireUnchanged(source.modifiedAtMs(), store.describe(uri));
    return fetcher.tree.finish();
  }

  private static URI parse(String text) throws IOException {
    try {
      URI uri = new URI(text);
      if (uri.getScheme() == null || uri.getPath() == null) {
        throw new URISyntaxException(text, "it needs a scheme and an absolute path");
      }
      return uri;
    } catch (URISyntaxException e) {
      throw new IOException("that is not a URI such as hdfs://namenode/a/b: " + e.getReason(), e);
    }
  }

  private static void requireUnchanged(long expectedMs, Store.Entry source) throws IOException {
    if (expectedMs != 0 && expectedMs != source.modifiedAtMs()) {
      throw new IOException(
          "it has changed since the application was submitted: it dates from %s, not %s"
              .formatted(
                  Instant.ofEpochMilli(source.modifiedAtMs()), Instant.ofEpochMilli(expectedMs)));
    }
  }

  private void copyOrUnpack(LocalResource resource) throws IOException {
    String name = source.name().toLowerCase(Locale.ROOT);
    if (source.isFolder() || resource.getType() == LocalResource.Type.FILE) {
      copy(source, "");
    } else if (name.endsWith(".jar") && resource.getType() == LocalResource.Type.PATTERN) {
      Predicate<String> wanted = Pattern.compile(resource.getPattern()).asMatchPredicate();
      unzip(copyFile(source, source.name()), wanted);
    } else if (name.endsWith(".jar") || name.endsWith(".zip")) {
      unzipWhole();
    } else if (name.endsWith(".tar") || name.endsWith(".tar.gz") || name.endsWith(".tgz")) {
      untar(!name.endsWith(".tar"));
    } else {
      // As on YARN, an archive of an unknown kind arrives as it is.
      copy(source, "");
    }
  }

  private void copy(Store.Entry entry, String name) throws IOException {
    if (!entry.isFolder()) {
      copyFile(entry, name);
      return;
    }
    tree.addFolder(name);
    for (Store.Entry child : store.list(entry.uri())) {
      copy(child, Path.of(name, child.name()).toString());
    }
  }

  private Path copyFile(Store.Entry file, String name) throws IOException {
    try (InputStream content = store.open(file.uri(), 0)) {
      return tree.addFile(name, content);
    }
  }

  /** A zip's true list of entries is at its end, so it cannot be unpacked as it arrives. */
  private void unzipWhole() throws IOException {
    Path zip = target.resolveSibling(target.getFileName() + ".packed");
    try (InputStream content = store.open(source.uri(), 0)) {
      Files.copy(content, zip);
    }
    tree.addFolder("");
    unzip(zip, name -> true);
    Files.delete(zip);
  }

  private void unzip(Path file, Predicate<String> wanted) throws IOException {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (!wanted.test(entry.getName())) {
          continue;
        }
        if (entry.isDirectory()) {
          tree.addFolder(entry.getName());
        } else {
          try (InputStream content = zip.getInputStream(entry)) {
            tree.addFile(entry.getName(), content);
          }
        }
      }
    }
  }

  private void untar(boolean compressed) throws IOException {
    tree.addFolder("");
    try (InputStream packed = new BufferedInputStream(store.open(source.uri(), 0), BUFFER_BYTES);
        TarArchiveInputStream tar =
            new TarArchiveInputStream(
                compressed ? new GZIPInputStream(packed, BUFFER_BYTES) : packed,
                StandardCharsets.UTF_8.name())) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        if (entry.isDirectory()) {
          tree.addFolder(entry.getName());
        } else if (entry.isSymbolicLink()) {
          tree.addSymbolicLink(entry.getName(), entry.getLinkName());
        } else if (entry.isLink()) {
          tree.addHardLink(entry.getName(), entry.getLinkName());
        } else {
          tree.addFile(entry.getName(), tar);
        }
      }
    }
  }
}
