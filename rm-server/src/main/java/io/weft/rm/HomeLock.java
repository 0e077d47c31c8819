package io.weft.rm;

import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.security.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Keeps a second ResourceManager out of a WEFT_HOME. The kernel frees it if the holder dies. */
final class HomeLock {
  private HomeLock() {}

  static AutoCloseable acquire(WeftHome home, Path stateFolder) {
    try {
      Path file = PrivateFiles.createFolders(stateFolder).resolve("lock");
      FileChannel channel =
          FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (tryLock(channel)) {
        return channel;
      }
      channel.close();
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot write in %s (%s). Set WEFT_HOME to a folder that you can write."
              .formatted(stateFolder, e));
    }
    throw WeftException.invalidConfiguration(
        "A ResourceManager is already running in %s. Stop it, or set another WEFT_HOME."
            .formatted(home.root()));
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisProcess) {
      return false;
    }
  }
}
