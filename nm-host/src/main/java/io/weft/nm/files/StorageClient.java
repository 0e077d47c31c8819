package io.weft.nm.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** The little that a node needs of a file system. A missing file is a NoSuchFileException. */
public interface StorageClient {
  /** A file or a folder. */
  record Entry(URI uri, String name, boolean isFolder, long modifiedAtMs, long sizeBytes) {
    /** The time of a folder on an object store. */
    static final long NO_TIME = 0;
  }

  /** The size of a file system. One that tells of none, as an object store does, has no end. */
  record Space(long totalBytes, long freeBytes) {
    public Space {
      if (totalBytes == 0) {
        totalBytes = Long.MAX_VALUE;
        freeBytes = Long.MAX_VALUE;
      }
    }
  }

  Entry describe(URI uri) throws IOException;

  Space space(URI folder) throws IOException;

  /** The owner of each entry in the folder, by the entry's name. */
  Map<String, String> owners(URI folder) throws IOException;

  List<Entry> list(URI folder) throws IOException;

  InputStream open(URI file, long position) throws IOException;

  /** Makes the folder and any missing parents private. It fails if someone else has made it. */
  void claimFolder(URI folder) throws IOException;

  /** Fills a draft and renames it, so that the file appears whole and durable, or not at all. */
  void write(URI file, Content content) throws IOException;

  void deleteTree(URI folder) throws IOException;

  /** Replaces its whole ACL with one in the form of {@code setfacl}. */
  default void setAcl(URI uri, String acl) throws IOException {
    throw new IOException(uri + " can have no ACL");
  }

  /** Whether it is a folder in which nothing has changed since then. */
  default boolean isFolderOlderThan(Entry folder, long beforeMs) throws IOException {
    if (!folder.isFolder() || folder.modifiedAtMs() >= beforeMs) {
      return false;
    }
    List<Entry> files = list(folder.uri());
    // An empty folder with no time of its own may be about to get its first file.
    return files.isEmpty()
        ? folder.modifiedAtMs() != Entry.NO_TIME
        : files.stream().allMatch(file -> file.modifiedAtMs() < beforeMs);
  }

  /** What goes into a file. */
  interface Content {
    void writeTo(OutputStream output) throws IOException;
  }
}
