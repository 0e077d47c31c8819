package io.weft.nm.files;

import io.weft.common.config.Settings;
import io.weft.common.resources.Sizes;
import io.weft.common.text.PlainText;
import io.weft.nm.system.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds one fetched resource. Nothing is written outside its root, or past its limits. */
final class FetchedTree {
  private static final int MAX_DEPTH = 200;
  private static final int MAX_LINKS_FOLLOWED = 40;
  private static final int BLOCK_BYTES = 4096;

  /** How much an archive or a folder may unpack to. */
  record Limits(long mebibytes, int entries) {
    static final Limits NONE = new Limits(Long.MAX_VALUE, Integer.MAX_VALUE);

    static Limits from(Settings settings) {
      return new Limits(
          settings.get(FileKeys.MAX_UNPACKED_MB), settings.get(FileKeys.MAX_UNPACKED_FILES));
    }

    void check(long bytes, long entryCount) throws IOException {
      if (bytes / Sizes.MEBIBYTE >= mebibytes) {
        throw tooLarge(Sizes.ofMebibytes(mebibytes), FileKeys.MAX_UNPACKED_MB.name());
      }
      if (entryCount > entries) {
        throw tooLarge(entries + " files", FileKeys.MAX_UNPACKED_FILES.name());
      }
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
    Path folder = place(name);
    if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
      createFolder(vacate(folder));
    }
  }

  /** Files are read-only, since containers share them, and executable, as they are on YARN. */
  Path addFile(String name, InputStream content) throws IOException {
    Path file = vacate(place(name));
    try (OutputStream output = Files.newOutputStream(file)) {
      for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
        bytes += count;
        limits.check(bytes, entries);
        output.write(buffer, 0, count);
      }
    }
    Folders.setMode(file, "r-xr-xr-x");
    return file;
  }

  /** Python's compiled files, for one, are valid only while their sources keep their times. */
  void addFile(String name, InputStream content, FileTime modified) throws IOException {
    Files.setLastModifiedTime(addFile(name, content), modified);
  }

  void addHardLink(String name, String existing) throws IOException {
    Path link = place(name);
    Path original = resolve(existing);
    Path symbolicTarget = symbolicLinks.get(original);
    if (symbolicTarget != null) {
      addSymbolicLink(name, symbolicTarget.toString());
    } else if (!link.equals(original)) {
      // A file that tar was given twice is stored again, as a link to itself.
      Files.createLink(vacate(link), original);
    }
  }

  /** Links are made last, so that the file system never follows one while we write. */
  void addSymbolicLink(String name, String target) throws IOException {
    Path link = place(name);
    if (link.equals(root)) {
      throw leadsOutside(name);
    }
    symbolicLinks.put(vacate(link), Path.of(target));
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
    if (linkAbove(link) != null) {
      throw new IOException(
          "its entry '%s' lies behind a link"
              .formatted(PlainText.oneLine(root.relativize(link).toString())));
    }
  }

  /** As with tar, a later entry replaces an earlier one of the same name. */
  private Path vacate(Path path) throws IOException {
    createFolder(Folders.parent(path));
    Files.deleteIfExists(path);
    symbolicLinks.remove(path);
    return path;
  }

  private Path place(String name) throws IOException {
    limits.check(bytes, ++entries);
    return resolve(name);
  }

  /** As with tar and unzip, an absolute name counts from the root. */
  private Path resolve(String name) throws IOException {
    Path path = root.resolve("./" + name).normalize();
    for (int links = 0; path.startsWith(root) && links <= MAX_LINKS_FOLLOWED; links++) {
      if (path.getNameCount() - root.getNameCount() > MAX_DEPTH) {
        throw new IOException("it has folders more than " + MAX_DEPTH + " deep");
      }
      Path link = linkAbove(path);
      if (link == null) {
        return path;
      }
      Path target = Objects.requireNonNull(symbolicLinks.get(link));
      path = link.resolveSibling(target).resolve(link.relativize(path)).normalize();
    }
    throw leadsOutside(name);
  }

  private @Nullable Path linkAbove(Path path) {
    for (Path above = Folders.parent(path); above.startsWith(root); above = Folders.parent(above)) {
      if (symbolicLinks.containsKey(above)) {
        return above;
      }
    }
    return null;
  }

  private static IOException leadsOutside(String name) {
    return new IOException("its entry '" + PlainText.oneLine(name) + "' leads outside it");
  }

  private void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
      createFolder(Folders.parent(folder));
      Folders.setMode(Files.createDirectory(folder), "rwxr-xr-x");
    }
  }

  private static IOException tooLarge(String limit, String key) {
    return new IOException(
        "it unpacks to more than " + limit + ", the limit that " + key + " sets");
  }
}
