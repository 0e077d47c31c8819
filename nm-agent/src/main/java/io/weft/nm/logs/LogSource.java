package io.weft.nm.logs;

import com.google.protobuf.ByteString;
import io.weft.common.containers.RolledLog;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.files.LogFiles;
import io.weft.nm.system.Folders;
import io.weft.proto.ArchivedLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The bytes of one log, wherever they are now. */
interface LogSource extends Closeable {
  long size() throws IOException;

  /** May give fewer bytes than asked, and none at the end. */
  ByteString read(long offset, int length) throws IOException;

  @Override
  default void close() throws IOException {}

  /** In the cluster's folder. */
  record Archived(LogAggregation aggregation, ArchivedLog log, String user) implements LogSource {
    @Override
    public long size() {
      return log.getFile().getSizeBytes();
    }

    @Override
    public ByteString read(long offset, int length) throws IOException {
      return aggregation.read(log, user, offset, length);
    }
  }

  /** On this node. It is empty until its file exists. */
  final class Local implements LogSource {
    private final Path folder;
    private final String name;
    private @Nullable FileChannel file;

    Local(Path folder, String name) {
      this(folder, name, null);
    }

    Local(Path folder, String name, @Nullable FileChannel file) {
      this.file = file;
      this.folder = folder;
      this.name = name;
    }

    boolean exists() throws IOException {
      if (file == null) {
        try {
          file = OwnedFiles.openToRead(folder, LogFiles.pathOf(name));
        } catch (NoSuchFileException notYet) {
          return false;
        }
      }
      return true;
    }

    /** Where a change to it shows. That it exists shows that the way to it holds no link. */
    Path folderToWatch() throws IOException {
      // A rolled log does not change, and its folder may be gone at any time.
      return exists() && !RolledLog.isRolled(name)
          ? Folders.parent(folder.resolve(LogFiles.pathOf(name)))
          : folder;
    }

    @Override
    public long size() throws IOException {
      return exists() && file != null ? file.size() : 0;
    }

    @Override
    public ByteString read(long offset, int length) throws IOException {
      ByteBuffer bytes = ByteBuffer.allocate(length);
      if (file != null) {
        file.read(bytes, offset);
      }
      return ByteString.copyFrom(bytes.flip());
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }
}
