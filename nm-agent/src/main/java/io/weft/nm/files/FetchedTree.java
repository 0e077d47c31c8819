package io.weft.nm.files;

import io.weft.common.config.Settings;
import io.weft.common.logging.PlainText;
import io.weft.common.resources.Sizes;
import io.weft.nm.system.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Builds one fetched resource. Nothing is written outside its root, or past its limits. */
final class FetchedTree {
  private static final int MAX_DEPTH = 200;
  private static final int BLOCK_BYTES = 4096;

  /** How much an archive or a folder may unpack to. */
  record Limits(long mebibytes, int entries) {
    static final Limits NONE = new Limits(Long.MAX_VALUE, Integer.MAX_VALUE);

    static Limits from(Settings settings) {
      return new Limits(
          settings.get(FileKeys.MAX_UNPACKED_MB), settings.get(FileKeys.MAX_UNPACKED_FILES));
    }
  }

  private final Map<Path, Path> symbolicLinks = new LinkedHashMap<>();
  private final byte[] buffer = new byte[64 << 10];
  private final Path root;
  private final Limits limits;
  private long bytes;
  private int entries;

  FetchedTree(Path root, Limits limits) {
    this.root = root;
    this.limits = limits;
  }

  void addFolder(String name) throws IOException {
    createFolder(place(name));
  }

  /** Files are read-only, since containers share them, and executable, as they are on YARN. */
  Path addFile(String name, InputStream content) throws IOException {
    Path file = vacancy(name);
    try (OutputStream output = Files.newOutputStream(file)) {
      for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
        bytes += count;
        if (bytes / Sizes.MEBIBYTE >= limits.mebibytes()) {
          throw tooLarge(Sizes.ofMebibytes(limits.mebibytes()), FileKeys.MAX_UNPACKED_MB.name());
        }
        output.write(buffer, 0, count);
      }
    }
    Folders.setMode(file, "r-xr-xr-x");
    return file;
  }

  void addHardLink(String name, String existing) throws IOException {
    Files.createLink(vacancy(name), resolve(existing));
  }

  /** Links are made last, so that no entry is written through one. */
  void addSymbolicLink(String name, String target) throws IOException {
    symbolicLinks.put(vacancy(name), Path.of(target));
  }

  /** Returns about how much of the disk the tree takes. */
  long finish() throws IOException {
    for (Map.Entry<Path, Path> link : symbolicLinks.entrySet()) {
      requireNoLinkAbove(link.getKey());
      Files.createSymbolicLink(link.getKey(), link.getValue());
    }
    return bytes + (long) entries * BLOCK_BYTES;
  }

  /** A link can replace the folder of another that has yet to be made. */
  private void requireNoLinkAbove(Path link) throws IOException {
    for (Path above = Folders.parent(link); above.startsWith(root); above = Folders.parent(above)) {
      if (symbolicLinks.containsKey(above)) {
        throw new IOException(
            "its entry '%s' lies behind a link"
                .formatted(PlainText.oneLine(root.relativize(link).toString())));
      }
    }
  }

  /** As with tar, a later entry replaces an earlier one of the same name. */
  private Path vacancy(String name) throws IOException {
    Path path = place(name);
    createFolder(Folders.parent(path));
    Files.deleteIfExists(path);
    return path;
  }

  private Path place(String name) throws IOException {
    count();
    return resolve(name);
  }

  private Path resolve(String name) throws IOException {
    Path path = root.resolve(name).normalize();
    if (!path.startsWith(root)) {
      throw new IOException("its entry '" + PlainText.oneLine(name) + "' leads outside it");
    }
    if (path.getNameCount() - root.getNameCount() > MAX_DEPTH) {
      throw new IOException("it has folders more than " + MAX_DEPTH + " deep");
    }
    return path;
  }

  private void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
      createFolder(Folders.parent(folder));
      Folders.setMode(Files.createDirectory(folder), "rwxr-xr-x");
    }
  }

  private void count() throws IOException {
    if (++entries > limits.entries()) {
      throw tooLarge(limits.entries() + " files", FileKeys.MAX_UNPACKED_FILES.name());
    }
  }

  private static IOException tooLarge(String limit, String key) {
    return new IOException(
        "it unpacks to more than " + limit + ", the limit that " + key + " sets");
  }
}
