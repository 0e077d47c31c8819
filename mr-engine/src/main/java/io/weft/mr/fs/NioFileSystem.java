package io.weft.mr.fs;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.UserPrincipal;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/** Local files without checksums. It makes system calls where its parent starts a process. */
final class NioFileSystem extends RawLocalFileSystem {
  private static final String ATTRIBUTES =
      "unix:mode,size,isDirectory,lastModifiedTime,lastAccessTime,owner,group";

  /** Read, write and execute, and the sticky bit. */
  private static final int PERMISSION_BITS = 01777;

  /** On a folder it gives new files the folder's group, so {@code chmod} leaves it set. */
  private static final int SET_GROUP_BIT = 02000;

  private volatile @Nullable Path linkFolder;

  void preferLinksIn(Path folder) {
    linkFolder = folder;
  }

  @Override
  public File pathToFile(Path path) {
    return super.pathToFile(throughLink(path));
  }

  @Override
  public Path makeQualified(Path path) {
    return super.makeQualified(throughLink(path));
  }

  private Path throughLink(Path path) {
    Path folder = linkFolder;
    if (folder == null || path.isAbsolute()) {
      return path;
    }
    String relative = path.toUri().getPath();
    int slash = relative.indexOf('/');
    String first = slash < 0 ? relative : relative.substring(0, slash);
    return Files.isSymbolicLink(new File(folder.toString(), first).toPath())
        ? new Path(folder, path)
        : path;
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    Map<String, Object> attributes;
    try {
      attributes = Files.readAttributes(file.toPath(), ATTRIBUTES);
    } catch (FileSystemException | InvalidPathException e) {
      throw notFound(path, e);
    }
    Path qualified = new Path(file.getPath()).makeQualified(getUri(), getWorkingDirectory());
    return new FileStatus(
        get(attributes, "size", Long.class),
        get(attributes, "isDirectory", Boolean.class),
        1,
        getDefaultBlockSize(qualified),
        get(attributes, "lastModifiedTime", FileTime.class).toMillis(),
        get(attributes, "lastAccessTime", FileTime.class).toMillis(),
        new FsPermission((short) (get(attributes, "mode", Integer.class) & PERMISSION_BITS)),
        get(attributes, "owner", UserPrincipal.class).getName(),
        get(attributes, "group", UserPrincipal.class).getName(),
        qualified);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return pathToFile(path).isDirectory()
        ? super.listStatus(path)
        : new FileStatus[] {getFileStatus(path)};
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    File file = pathToFile(path);
    int kept =
        file.isDirectory()
            ? (Integer) Files.getAttribute(file.toPath(), "unix:mode") & SET_GROUP_BIT
            : 0;
    Files.setAttribute(file.toPath(), "unix:mode", kept | (permission.toShort() & PERMISSION_BITS));
  }

  /** Of several callers that do not overwrite, exactly one succeeds, as on HDFS. */
  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    if (!overwrite) {
      mkdirs(makeQualified(path).getParent());
      if (!pathToFile(path).createNewFile()) {
        throw new FileAlreadyExistsException("File already exists: " + path);
      }
    }
    return super.create(path, permission, true, bufferSize, replication, blockSize, progress);
  }

  private static <T> T get(Map<String, Object> attributes, String name, Class<T> type) {
    return type.cast(Objects.requireNonNull(attributes.get(name)));
  }

  /** Hadoop's callers take any file that cannot be examined for a missing one. */
  private static FileNotFoundException notFound(Path path, Exception cause) {
    FileNotFoundException missing = new FileNotFoundException("File " + path + " does not exist");
    missing.initCause(cause);
    return missing;
  }
}
