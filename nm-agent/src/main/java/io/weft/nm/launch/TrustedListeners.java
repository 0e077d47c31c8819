package io.weft.nm.launch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.cluster.TlsKeys;
import io.weft.common.config.Settings;
import io.weft.common.rpc.ListenerCheck;
import io.weft.nm.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;

/**
 * Tells weft's programs in images on which sockets trusted accounts listen. From there, they cannot
 * tell root from any other account. See {@link ListenerCheck}.
 */
public final class TrustedListeners {
  /** A daemon that has restarted is refused for at most this long. */
  public static final Duration INTERVAL = Duration.ofSeconds(1);

  private final List<String> accounts;
  private final Path file;
  private List<String> written = List.of();

  public TrustedListeners(Settings settings, Path localFolder) {
    this.accounts = settings.get(TlsKeys.TRUSTED_ACCOUNTS);
    this.file = localFolder.resolve("listeners").resolve("trusted");
  }

  /** Returns the file, which is kept current from then on. */
  @CanIgnoreReturnValue
  synchronized Path publish() throws IOException {
    List<String> inodes = ListenerCheck.trustedInodes(accounts);
    if (!inodes.equals(written) || !Files.exists(file)) {
      Path draft =
          Files.write(Folders.createTraversable(Folders.parent(file)).resolve("draft"), inodes);
      Folders.setMode(draft, "rw-r--r--");
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      written = inodes;
    }
    return file;
  }

  public synchronized void update() throws IOException {
    if (Files.exists(file)) {
      publish();
    }
  }

  public synchronized void remove() throws IOException {
    if (Files.deleteIfExists(file)) {
      Files.delete(Folders.parent(file));
    }
  }
}
