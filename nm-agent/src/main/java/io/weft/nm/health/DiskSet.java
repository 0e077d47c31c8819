package io.weft.nm.health;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.resources.Sizes;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's folders of one kind. One that fails or fills up is left out until it recovers. */
public final class DiskSet {
  private static final Logger LOG = LoggerFactory.getLogger(DiskSet.class);

  private final Map<Path, String> faults = new ConcurrentHashMap<>();
  private final Set<Path> ours = ConcurrentHashMap.newKeySet();
  private final AtomicInteger turn = new AtomicInteger();
  private final String kind;
  private final List<Path> folders;
  private final long minFreeMb;

  DiskSet(
      String kind,
      Key<Optional<List<String>>> key,
      Path usual,
      Settings settings,
      StateFolder state) {
    List<Path> configured =
        settings.get(key).orElse(List.of()).stream()
            .map(text -> parse(key, text).resolve(state.uniqueName() + "-" + kind))
            .distinct()
            .toList();
    this.kind = kind;
    this.folders = configured.isEmpty() ? List.of(usual) : configured;
    this.minFreeMb = settings.get(HealthKeys.MIN_FREE_MB);
    check();
  }

  /** Also those that are left out, since files that are there can often still be read. */
  public List<Path> all() {
    return folders.stream().filter(ours::contains).toList();
  }

  List<Path> configured() {
    return folders;
  }

  public boolean isUsable(Path folder) {
    return !faults.containsKey(folder);
  }

  /** Never empty. */
  public List<Path> usable() throws IOException {
    List<Path> usable = folders.stream().filter(this::isUsable).toList();
    if (usable.isEmpty()) {
      throw new IOException(allFaults());
    }
    return usable;
  }

  /** Each usable folder in turn. */
  public Path next() throws IOException {
    List<Path> usable = usable();
    return usable.get(Math.floorMod(turn.getAndIncrement(), usable.size()));
  }

  /** Looks at each folder again. There is a problem only if none is usable. */
  Optional<String> check() {
    for (Path folder : folders) {
      try {
        probe(folder);
        if (faults.remove(folder) != null) {
          LOG.info("{} is in use again", folder);
        }
      } catch (IOException e) {
        String fault = FailureMessages.describe(e);
        if (faults.putIfAbsent(folder, fault) == null) {
          LOG.warn("Leaving out {}: {}", folder, fault);
        }
      }
    }
    return faults.size() == folders.size() ? Optional.of(allFaults()) : Optional.empty();
  }

  private void probe(Path folder) throws IOException {
    // In a shared place such as /tmp, whoever made it first could lead us anywhere with links.
    if (OwnedFiles.ownerId(Folders.createTraversable(folder)) != UnixAccount.OWN.uid()) {
      ours.remove(folder);
      throw new IOException(folder + " belongs to another account");
    }
    ours.add(folder);
    long freeMb = folder.toFile().getUsableSpace() / Sizes.MEBIBYTE;
    if (freeMb < minFreeMb) {
      throw new IOException(
          "%s has %s free, less than the %s that %s asks for"
              .formatted(
                  folder,
                  Sizes.ofMebibytes(freeMb),
                  Sizes.ofMebibytes(minFreeMb),
                  HealthKeys.MIN_FREE_MB.name()));
    }
    Folders.probe(folder);
  }

  private String allFaults() {
    return "None of the node's '%s' folders is usable: %s."
        .formatted(kind, faults.values().stream().sorted().collect(Collectors.joining("; ")));
  }

  private static Path parse(Key<?> key, String text) {
    Path folder = Path.of(text.replaceFirst("^file:/*", "/"));
    if (!folder.isAbsolute()) {
      throw WeftException.invalidConfiguration(
          key.name() + " has '" + text + "', but must list absolute paths on this machine.");
    }
    return folder.normalize();
  }
}
