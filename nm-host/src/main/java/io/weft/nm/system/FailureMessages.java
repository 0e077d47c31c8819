package io.weft.nm.system;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;
import java.util.concurrent.CompletionException;

/** Exceptions in plain words. Those of NIO often carry no more than a path. */
public final class FailureMessages {
  private FailureMessages() {}

  /** What went wrong, and with which file. */
  public static String describe(Throwable failure) {
    Throwable cause = unwrap(failure);
    return cause instanceof FileSystemException onFile && onFile.getFile() != null
        ? onFile.getFile() + ": " + reason(cause)
        : reason(cause);
  }

  /** What went wrong, for a caller that names the file itself. */
  public static String reason(Throwable failure) {
    Throwable cause = unwrap(failure);
    if (cause instanceof FileSystemException onFile && onFile.getReason() != null) {
      return onFile.getReason();
    } else if (cause instanceof NoSuchFileException) {
      return "no such file or folder";
    } else if (cause instanceof AccessDeniedException) {
      return "permission denied";
    } else if (cause instanceof FileAlreadyExistsException) {
      return "it exists already";
    } else if (cause instanceof NotDirectoryException) {
      return "not a folder";
    } else if (cause instanceof DirectoryNotEmptyException) {
      return "the folder is not empty";
    }
    return Objects.toString(cause.getMessage(), cause.toString());
  }

  /** For code that cannot throw a checked exception. */
  public static WeftException typed(Throwable failure) {
    return unwrap(failure) instanceof WeftException typed
        ? typed
        : new WeftException(ErrorCode.INTERNAL, describe(failure), failure);
  }

  private static Throwable unwrap(Throwable failure) {
    boolean wrapper =
        failure instanceof CompletionException || failure instanceof UncheckedIOException;
    return wrapper && failure.getCause() != null ? unwrap(failure.getCause()) : failure;
  }
}
