package io.weft.cli.run;

import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Set;

/** Finds what cannot be copied in a file or folder of this machine, before any of it is. */
final class ShippingCheck extends SimpleFileVisitor<Path> {
  private static final int FILE_TYPE_BITS = 0170000;
  private static final int NAMED_PIPE = 0010000;
  private static final int SOCKET = 0140000;

  private ShippingCheck() {}

  /** Links are followed, as they are by the copy. */
  static void require(Path source) {
    // The shell's <(command) and /dev/stdin are pipes too, but ones that somebody writes to.
    if (source.toString().matches("/dev/(null|stdin)|/(dev|proc/self)/fd/\\d+")
        && Files.exists(source)) {
      return;
    }
    try {
      Files.walkFileTree(
          source, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new ShippingCheck());
    } catch (IOException e) {
      throw refusal(source, "cannot be read (" + e.getMessage() + ").");
    }
  }

  @Override
  public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
    requireTextName(folder);
    return FileVisitResult.CONTINUE;
  }

  @Override
  public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
    requireTextName(file);
    if (attributes.isSymbolicLink()) {
      throw refusal(
          file,
          "is a link to %s, which does not exist or cannot be reached. Remove it, or ship a tar file with --archive, which keeps links."
              .formatted(Files.readSymbolicLink(file)));
    }
    if (attributes.isOther()) {
      String kind =
          switch ((int) Files.getAttribute(file, "unix:mode") & FILE_TYPE_BITS) {
            case NAMED_PIPE -> "named pipe";
            case SOCKET -> "socket";
            default -> "device";
          };
      throw refusal(file, "is a " + kind + ", and only files and folders can be shipped.");
    }
    return Files.isReadable(file)
        ? FileVisitResult.CONTINUE
        : visitFileFailed(file, new AccessDeniedException(file.toString()));
  }

  @Override
  public FileVisitResult visitFileFailed(Path file, IOException failure) {
    if (failure instanceof FileSystemLoopException) {
      throw refusal(
          file,
          "is a link to a folder above it, so a copy would never end. Remove it, or ship a tar file with --archive, which keeps links.");
    } else if (failure instanceof NoSuchFileException) {
      throw refusal(file, "does not exist.");
    } else if (failure instanceof AccessDeniedException) {
      throw refusal(file, "cannot be shipped, since you may not read it.");
    }
    String reason = failure instanceof FileSystemException known ? known.getReason() : null;
    throw refusal(file, "cannot be read (" + Objects.toString(reason, failure.toString()) + ").");
  }

  /** The JVM puts this character in place of bytes that it cannot decode. */
  private static void requireTextName(Path path) {
    if (path.toString().indexOf('\ufffd') >= 0) {
      throw refusal(path, "has a name that is not text in this locale's encoding. Rename it.");
    }
  }

  private static WeftException refusal(Path path, String problem) {
    return WeftException.invalidRequest(PlainText.oneLine(path + " " + problem));
  }
}
