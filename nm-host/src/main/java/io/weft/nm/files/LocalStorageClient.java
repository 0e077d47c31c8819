package io.weft.nm.files;

import com.google.common.io.MoreFiles;
import io.weft.common.security.PrivateFiles;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.system.Folders;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Serves file: URIs without Hadoop, which is slow to load and forks for permissions. */
final class LocalStorageClient implements StorageClient {
  @Override
  public Entry describe(URI uri) throws IOException {
    Path path = path(uri);
    BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
    if (attributes.isOther()) {
      throw new FileSystemException(path.toString(), null, "neither a file nor a folder");
    }
    return new Entry(
        uri,
        String.valueOf(path.getFileName()),
        attributes.isDirectory(),
        attributes.lastModifiedTime().toMillis(),
        attributes.size());
  }

  @Override
  public Space space(URI folder) {
    File file = path(folder).toFile();
    return new Space(file.getTotalSpace(), file.getUsableSpace());
  }

  @Override
  public Map<String, String> owners(URI folder) throws IOException {
    Map<String, String> owners = new HashMap<>();
    for (Path child : Folders.children(path(folder))) {
      owners.put(
          child.getFileName().toString(),
          Files.getOwner(child, LinkOption.NOFOLLOW_LINKS).getName());
    }
    return owners;
  }

  /** Leaves out Hadoop's checksum files, as Hadoop does. */
  @Override
  public List<Entry> list(URI folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Path child : Folders.children(path(folder))) {
      String name = child.getFileName().toString();
      if (!(name.startsWith(".") && name.endsWith(".crc"))) {
        try {
          entries.add(describe(child.toUri()));
        } catch (NoSuchFileException gone) {
          if (Files.exists(child, LinkOption.NOFOLLOW_LINKS)) {
            throw gone;
          }
          // A draft that has just got its name, or a file that has just expired.
        }
      }
    }
    return entries;
  }

  @Override
  public InputStream open(URI file, long position) throws IOException {
    return Channels.newInputStream(FileChannel.open(path(file)).position(position));
  }

  @Override
  public void claimFolder(URI folder) throws IOException {
    if (OwnedFiles.ownerId(PrivateFiles.createFolders(path(folder))) != UnixAccount.OWN.uid()) {
      throw new IOException(path(folder) + " belongs to another account");
    }
  }

  @Override
  public void write(URI file, Content content) throws IOException {
    Path target = path(file);
    Path draft = target.resolveSibling("." + target.getFileName());
    try (FileOutputStream output = new FileOutputStream(draft.toFile())) {
      content.writeTo(output);
      output.getFD().sync();
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public void deleteTree(URI folder) throws IOException {
    if (Files.exists(path(folder), LinkOption.NOFOLLOW_LINKS)) {
      MoreFiles.deleteRecursively(path(folder));
    }
  }

  private static Path path(URI uri) {
    return Path.of(uri.getPath());
  }
}
