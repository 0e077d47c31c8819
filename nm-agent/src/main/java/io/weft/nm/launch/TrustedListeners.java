package io.weft.nm.launch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.cluster.TlsKeys;
import io.weft.common.config.Settings;
import io.weft.common.rpc.ListenerCheck;
import io.weft.nm.health.DiskSet;
import io.weft.nm.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Tells weft's programs in images on which sockets trusted accounts listen. From there, they cannot
 * tell root from any other account. See {@link ListenerCheck}.
 */
public final class TrustedListeners {
  /** A daemon that has restarted is refused for at most this long. */
  public static final Duration INTERVAL = Duration.ofSeconds(1);

  private static final String FILE = "listeners/trusted";

  private final List<String> accounts;
  private final DiskSet localFolders;
  private List<String> written = List.of();

  public TrustedListeners(Settings settings, DiskSet localFolders) {
    this.accounts = settings.get(TlsKeys.TRUSTED_ACCOUNTS);
    this.localFolders = localFolders;
  }

  /** Returns the file, which is kept current from then on. */
  @CanIgnoreReturnValue
  synchronized Path publish() throws IOException {
    Optional<Path> published = published();
    Path file =
        published.isPresent() ? published.get() : localFolders.usable().get(0).resolve(FILE);
    List<String> inodes = ListenerCheck.trustedInodes(accounts);
    if (!inodes.equals(written) || published.isEmpty()) {
      Path draft =
          Files.write(Folders.createTraversable(Folders.parent(file)).resolve("draft"), inodes);
      Folders.setMode(draft, "rw-r--r--");
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      written = inodes;
    }
    return file;
  }

  public synchronized void update() throws IOException {
    if (published().isPresent()) {
      publish();
    }
  }

  public synchronized void remove() throws IOException {
    Optional<Path> file = published();
    if (file.isPresent()) {
      Files.delete(file.get());
      Files.delete(Folders.parent(file.get()));
    }
  }

  /** It stays where it is, since running containers have its folder mounted. */
  private Optional<Path> published() {
    return localFolders.all().stream()
        .map(folder -> folder.resolve(FILE))
        .filter(Files::exists)
        .findFirst();
  }
}
