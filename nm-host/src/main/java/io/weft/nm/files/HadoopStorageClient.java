package io.weft.nm.files;

import io.weft.common.cluster.ObjectStores;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.protocol.AclException;
import org.apache.hadoop.security.UserGroupInformation;

/** Any file system that Hadoop has a client for, in one user's name. */
final class HadoopStorageClient implements StorageClient {
  private final Configuration configuration;
  private final UserGroupInformation user;

  /** One call to a file system. */
  private interface Call<T> {
    T on(FileSystem fileSystem, Path path) throws IOException;
  }

  HadoopStorageClient(Configuration configuration, UserGroupInformation user) {
    this.configuration = configuration;
    this.user = user;
  }

  @Override
  public Entry describe(URI uri) throws IOException {
    return call(uri, (fileSystem, path) -> entry(fileSystem, fileSystem.getFileStatus(path)));
  }

  @Override
  public Space space(URI folder) throws IOException {
    // A mount table cannot tell the size of what it mounts.
    FsStatus status = call(call(folder, FileSystem::resolvePath).toUri(), FileSystem::getStatus);
    return new Space(status.getCapacity(), status.getRemaining());
  }

  @Override
  public Map<String, String> owners(URI folder) throws IOException {
    Map<String, String> owners = new HashMap<>();
    for (FileStatus child : call(folder, (fileSystem, path) -> fileSystem.listStatus(path))) {
      owners.put(child.getPath().getName(), child.getOwner());
    }
    return owners;
  }

  @Override
  public List<Entry> list(URI folder) throws IOException {
    try {
      return call(folder, HadoopStorageClient::entries);
    } catch (NoSuchFileException absent) {
      return List.of();
    }
  }

  @Override
  public InputStream open(URI file, long position) throws IOException {
    FSDataInputStream input = call(file, FileSystem::open);
    try {
      input.seek(position);
      return input;
    } catch (IOException e) {
      input.close();
      throw e;
    }
  }

  @Override
  public void claimFolder(URI folder) throws IOException {
    call(folder, (fileSystem, path) -> fileSystem.mkdirs(path, new FsPermission("700")));
    String owner = call(folder, FileSystem::getFileStatus).getOwner();
    // Object stores may name no owner.
    if (!owner.isEmpty() && !owner.equals(user.getShortUserName())) {
      throw new IOException(folder + " belongs to '" + owner + "'");
    }
  }

  @Override
  public void write(URI file, Content content) throws IOException {
    call(
        file,
        (fileSystem, path) -> {
          Path draft = new Path(path.getParent(), "." + path.getName());
          try {
            try (FSDataOutputStream output = fileSystem.create(draft)) {
              content.writeTo(output);
            }
            if (!fileSystem.rename(draft, path)) {
              throw new IOException("Cannot rename " + draft + " to " + path);
            }
          } catch (IOException | RuntimeException e) {
            fileSystem.delete(draft, false);
            throw e;
          }
          return path;
        });
  }

  @Override
  public void deleteTree(URI folder) throws IOException {
    call(folder, (fileSystem, path) -> fileSystem.delete(path, true));
  }

  @Override
  public void setAcl(URI uri, String acl) throws IOException {
    try {
      call(
          uri,
          (fileSystem, path) -> {
            fileSystem.setAcl(path, AclEntry.parseAclSpec(acl, /* includePermission= */ true));
            return path;
          });
    } catch (AclException e) {
      throw new IOException(
          "HDFS refuses the ACL that lets the ResourceManager read "
              + uri
              + ". Set dfs.namenode.acls.enabled, or yarn.resourcemanager.proxy-user-privileges.enabled",
          e);
    }
  }

  private <T> T call(URI uri, Call<T> call) throws IOException {
    Path path = new Path(uri);
    PrivilegedExceptionAction<T> action = () -> call.on(path.getFileSystem(configuration), path);
    try {
      return user.doAs(action);
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(uri.toString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted at " + uri);
    }
  }

  private static List<Entry> entries(FileSystem fileSystem, Path folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (FileStatus child : fileSystem.listStatus(folder)) {
      entries.add(entry(fileSystem, child));
    }
    return entries;
  }

  private static Entry entry(FileSystem fileSystem, FileStatus status) throws IOException {
    Path path = status.getPath();
    boolean hasNoTime = status.isDirectory() && ObjectStores.holds(fileSystem, path);
    return new Entry(
        path.toUri(),
        path.getName(),
        status.isDirectory(),
        hasNoTime ? Entry.NO_TIME : status.getModificationTime(),
        status.getLen());
  }
}
