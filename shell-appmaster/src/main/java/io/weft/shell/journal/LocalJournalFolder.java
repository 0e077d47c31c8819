package io.weft.shell.journal;

import io.weft.common.security.PrivateFiles;
import io.weft.sdk.files.WriteRetries;
import io.weft.sdk.journal.JournalFile;
import io.weft.sdk.journal.LocalJournalFile;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** On this machine's disk, or a shared mount. */
record LocalJournalFolder(Path folder) implements JournalFolder {
  static JournalFolder create(URI home, URI folder, String user) throws IOException {
    Path top = Path.of(home.getPath());
    // On a mount that is away, nothing is made in its place.
    if (!Files.isDirectory(top.resolveSibling("."))) {
      throw new NoSuchFileException(top.toString());
    }
    JournalFolder.requireOwn(home, Files.getOwner(PrivateFiles.createFolders(top)).getName(), user);
    return new LocalJournalFolder(
        WriteRetries.STANDARD.call(() -> PrivateFiles.createFolders(Path.of(folder.getPath()))));
  }

  @Override
  public JournalFile create(String name) throws IOException {
    return LocalJournalFile.create(folder.resolve(name));
  }

  @Override
  public Optional<InputStream> open(String name) throws IOException {
    try {
      return Optional.of(Files.newInputStream(folder.resolve(name)));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }
}
