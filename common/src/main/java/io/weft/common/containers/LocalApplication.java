package io.weft.common.containers;

import io.weft.common.ids.ApplicationId;
import java.io.IOException;
import java.nio.channels.FileChannel;

/** An application's files on one node, as an {@link AuxiliaryService} may see them. */
public interface LocalApplication {
  ApplicationId id();

  /**
   * Opens a file for reading below whichever of the application's {@code $LOCAL_DIRS} has it. It
   * follows no link, and refuses a file that the application's account does not own. May block.
   *
   * @throws java.nio.file.NoSuchFileException if none has it
   */
  FileChannel open(String relativePath) throws IOException;
}
