package io.weft.nm.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.base.Utf8;
import io.weft.common.text.PlainText;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Reads what {@code unzip} reads. */
final class ZipArchives {
  /** The format's own character set, for names that are not in UTF-8. */
  private static final Charset LEGACY_NAMES = Charset.forName("IBM437");

  private static final int MAX_LINK_BYTES = 4096;

  private ZipArchives() {}

  static void unpack(Path archive, Predicate<String> wanted, FetchedTree tree) throws IOException {
    try (ZipFile zip = open(archive)) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        String name = nameOf(entry);
        if (wanted.test(name)) {
          add(zip, entry, name, tree);
        }
      }
    }
  }

  // The builder's signatures have types of commons-io, which weft.jar has under another name.
  @SuppressWarnings("deprecation")
  private static ZipFile open(Path archive) throws IOException {
    try {
      return new ZipFile(archive);
    } catch (IOException e) {
      throw new IOException(
          "it is cut short, or is not a zip archive (" + Throwables.getRootCause(e) + ")", e);
    }
  }

  private static String nameOf(ZipArchiveEntry entry) {
    if (entry.getNameSource() != ZipArchiveEntry.NameSource.NAME
        || Utf8.isWellFormed(entry.getRawName())) {
      return entry.getName();
    }
    return new String(entry.getRawName(), LEGACY_NAMES).replace('\\', '/');
  }

  private static void add(ZipFile zip, ZipArchiveEntry entry, String name, FetchedTree tree)
      throws IOException {
    if (entry.isDirectory()) {
      tree.addFolder(name);
      return;
    }
    try (CheckedInputStream content =
        new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
      if (entry.isUnixSymlink()) {
        tree.addSymbolicLink(name, new String(content.readNBytes(MAX_LINK_BYTES), UTF_8));
      } else {
        tree.addFile(name, content, FileTime.fromMillis(entry.getTime()));
      }
      if (content.getChecksum().getValue() != entry.getCrc()) {
        throw new IOException("its entry '" + PlainText.oneLine(name) + "' is damaged");
      }
    }
  }
}
