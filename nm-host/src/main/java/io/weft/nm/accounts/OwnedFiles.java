package io.weft.nm.accounts;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;

/**
 * Opens files below a folder that belongs to a user, who may be rearranging it meanwhile. No link
 * is followed, and only a regular file of the folder's owner is opened.
 */
public final class OwnedFiles {
  private static final Set<OpenOption> READING = Set.of(READ, NOFOLLOW_LINKS);
  private static final Set<OpenOption> CHANGING = Set.of(READ, WRITE, NOFOLLOW_LINKS);

  private OwnedFiles() {}

  /** The folder must be one that the NodeManager made, so that the way to it can be trusted. */
  public static FileChannel openToRead(Path folder, Path relativePath) throws IOException {
    // Were a pipe swapped in after the check, opening it only to read would wait for ever.
    boolean guarded = ownerId(folder) != UnixAccount.OWN.uid();
    return open(folder, relativePath, guarded ? CHANGING : READING);
  }

  public static FileChannel openToChange(Path folder, Path relativePath) throws IOException {
    return open(folder, relativePath, CHANGING);
  }

  public static long ownerId(Path path) throws IOException {
    return Integer.toUnsignedLong((int) Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS));
  }

  private static FileChannel open(Path folder, Path relativePath, Set<OpenOption> options)
      throws IOException {
    Path path = relativePath.normalize();
    if (path.isAbsolute() || path.startsWith("..")) {
      throw refusal(path);
    }
    try (DirectoryStream<Path> opened = Files.newDirectoryStream(folder)) {
      SecureDirectoryStream<Path> top = (SecureDirectoryStream<Path>) opened;
      return descend(top, path, attributes(top).owner(), options);
    }
  }

  private static FileChannel descend(
      SecureDirectoryStream<Path> folder, Path path, UserPrincipal owner, Set<OpenOption> options)
      throws IOException {
    Path name = path.getName(0);
    PosixFileAttributes seen = attributes(folder, name);
    boolean last = path.getNameCount() == 1;
    if (!seen.owner().equals(owner) || !(last ? seen.isRegularFile() : seen.isDirectory())) {
      throw refusal(name);
    }
    if (last) {
      return openSame(folder, name, seen, options);
    }
    try (SecureDirectoryStream<Path> inner = enter(folder, name, seen)) {
      return descend(inner, path.subpath(1, path.getNameCount()), owner, options);
    }
  }

  /** Opens the very subfolder that was seen. */
  public static SecureDirectoryStream<Path> enter(
      SecureDirectoryStream<Path> folder, Path name, PosixFileAttributes seen) throws IOException {
    // The dot makes the kernel refuse anything but a folder; the comparison refuses a link.
    SecureDirectoryStream<Path> inner = folder.newDirectoryStream(name.resolve("."));
    try {
      if (!attributes(inner).fileKey().equals(seen.fileKey())) {
        throw refusal(name);
      }
      return inner;
    } catch (IOException e) {
      inner.close();
      throw e;
    }
  }

  private static FileChannel openSame(
      SecureDirectoryStream<Path> folder,
      Path name,
      PosixFileAttributes seen,
      Set<OpenOption> options)
      throws IOException {
    FileChannel file = (FileChannel) folder.newByteChannel(name, options);
    try {
      if (!attributes(folder, name).fileKey().equals(seen.fileKey())) {
        throw refusal(name);
      }
      return file;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  private static PosixFileAttributes attributes(SecureDirectoryStream<Path> folder)
      throws IOException {
    return folder.getFileAttributeView(PosixFileAttributeView.class).readAttributes();
  }

  public static PosixFileAttributes attributes(SecureDirectoryStream<Path> folder, Path name)
      throws IOException {
    return folder
        .getFileAttributeView(name, PosixFileAttributeView.class, NOFOLLOW_LINKS)
        .readAttributes();
  }

  private static AccessDeniedException refusal(Path path) {
    return new AccessDeniedException(
        path.toString(), null, "not a regular file of the application's account");
  }
}
