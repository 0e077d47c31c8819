package io.weft.nm.files;

import io.weft.common.containers.ArchiveKind;
import io.weft.nm.files.FetchedTree.Limits;
import io.weft.proto.FileTask;
import io.weft.proto.LocalResource;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Copies one resource to the node, and unpacks it as its type and its extension say. */
final class ResourceFetcher {
  private final StorageClient store;
  private final StorageClient.Entry source;
  private final Path target;
  private final FetchedTree tree;

  private ResourceFetcher(
      StorageClient store, StorageClient.Entry source, Path target, Limits limits) {
    this.store = store;
    this.source = source;
    this.target = target;
    this.tree = new FetchedTree(target, limits);
  }

  /** Returns about how much of the disk the copy takes. */
  static long fetch(FileTask.Fetch task, StorageClients stores, String user, Limits limits)
      throws IOException {
    LocalResource resource = task.getResource();
    URI uri = parse(resource.getUri());
    StorageClient store = stores.of(uri, user);
    StorageClient.Entry source = store.describe(uri);
    requireUnchanged(resource.getModifiedAtMs(), source);
    boolean plain = !source.isFolder() && resource.getType() == LocalResource.Type.FILE;
    ResourceFetcher fetcher =
        new ResourceFetcher(store, source, Path.of(task.getTarget()), plain ? Limits.NONE : limits);
    fetcher.copyOrUnpack(resource);
    requireUnchanged(source.modifiedAtMs(), store.describe(uri));
    return fetcher.tree.finish();
  }

  static URI parse(String text) throws IOException {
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

  private static void requireUnchanged(long expectedMs, StorageClient.Entry source)
      throws IOException {
    if (expectedMs != 0
        && source.modifiedAtMs() != StorageClient.Entry.NO_TIME
        && expectedMs != source.modifiedAtMs()) {
      throw new IOException(
          "it has changed since the application was submitted: it dates from %s, not %s"
              .formatted(
                  Instant.ofEpochMilli(source.modifiedAtMs()), Instant.ofEpochMilli(expectedMs)));
    }
  }

  private void copyOrUnpack(LocalResource resource) throws IOException {
    Optional<ArchiveKind> kind = ArchiveKind.of(source.name());
    // As on YARN, an archive of an unknown kind arrives as it is.
    if (source.isFolder() || resource.getType() == LocalResource.Type.FILE || kind.isEmpty()) {
      copy(source, "");
    } else if (kind.get() == ArchiveKind.TAR) {
      untar();
    } else if (resource.getType() == LocalResource.Type.PATTERN
        && source.name().toLowerCase(Locale.ROOT).endsWith(".jar")) {
      Predicate<String> wanted = Pattern.compile(resource.getPattern()).asMatchPredicate();
      ZipArchives.unpack(copyFile(source, source.name()), wanted, tree);
    } else {
      unzipWhole();
    }
  }

  private void copy(StorageClient.Entry entry, String name) throws IOException {
    if (!entry.isFolder()) {
      copyFile(entry, name);
      return;
    }
    tree.addFolder(name);
    for (StorageClient.Entry child : store.list(entry.uri())) {
      copy(child, Path.of(name, child.name()).toString());
    }
  }

  private Path copyFile(StorageClient.Entry file, String name) throws IOException {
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
    ZipArchives.unpack(zip, name -> true, tree);
    Files.delete(zip);
  }

  private void untar() throws IOException {
    tree.addFolder("");
    try (InputStream content = store.open(source.uri(), 0)) {
      TarArchives.unpack(content, tree);
    }
  }
}
