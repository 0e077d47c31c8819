package io.weft.nm.core;

import io.weft.nm.accounts.UnixAccount;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A container's folders, all of which belong to the account that it runs as.
 *
 * @param shared the application's folders, one on each disk
 * @param resources the copies in the cache that its working folder has links to
 * @param image likewise in the cache
 */
public record ContainerFolders(
    UnixAccount account,
    Path work,
    Path secrets,
    Path logs,
    List<Path> shared,
    List<Path> resources,
    Optional<Path> image) {
  /** With nothing from the cache. */
  public ContainerFolders(
      UnixAccount account, Path work, Path secrets, Path logs, List<Path> shared) {
    this(account, work, secrets, logs, shared, List.of(), Optional.empty());
  }

  public ContainerFolders withCopies(List<Path> resources, Optional<Path> image) {
    return new ContainerFolders(account, work, secrets, logs, shared, resources, image);
  }
}
