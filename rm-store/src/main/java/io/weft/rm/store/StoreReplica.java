package io.weft.rm.store;

import io.weft.common.security.RootSecrets;
import io.weft.proto.KeyState;
import io.weft.proto.StoreHeader;
import io.weft.proto.StoredRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;

/**
 * The store's records, decrypted, in memory. A standby's follows the leader's writes, so that it
 * has next to nothing to read when its turn comes. One thread uses it.
 */
public final class StoreReplica implements AutoCloseable {
  private final Znodes znodes;
  private final ZnodeLayout layout;
  private final Optional<Watcher> watcher;

  /** Once the store is sealed with the newest secret, this opens nothing with the old one. */
  private RecordCipher cipher;

  private boolean isSealedWithNewest;

  /** Both by path. */
  private final Map<String, StoredRecord> records = new HashMap<>();

  private final Map<String, byte[]> corrupt = new TreeMap<>();

  /** These two are also written by ZooKeeper's thread. */
  private final Set<String> changed = ConcurrentHashMap.newKeySet();

  private volatile boolean knowsAllChanges;

  private StoreReplica(Znodes znodes, RootSecrets secrets, Optional<Runnable> onChange) {
    this.znodes = znodes;
    this.layout = new ZnodeLayout(secrets);
    this.cipher = new RecordCipher(secrets);
    this.watcher =
        onChange.map(
            listener ->
                event -> {
                  note(event);
                  listener.run();
                });
  }

  /** One that reads everything, each time that it catches up. */
  public static StoreReplica of(Znodes znodes, RootSecrets secrets) {
    return new StoreReplica(znodes, secrets, Optional.empty());
  }

  /** One that reads what has changed. {@code onChange} says, on any thread, that something has. */
  public static StoreReplica following(Znodes znodes, RootSecrets secrets, Runnable onChange) {
    return new StoreReplica(znodes, secrets, Optional.of(onChange));
  }

  /** Takes in every write that was made before this call. */
  public void catchUp() throws KeeperException, InterruptedException {
    try {
      // Once this returns, the watcher has been told of all those writes.
      znodes.read(layout.root()).map(HeaderZnode::parse).ifPresent(this::noteSecret);
      load(knowsAllChanges ? takeChanged() : startOver());
    } catch (KeeperException | InterruptedException e) {
      knowsAllChanges = false;
      throw e;
    }
  }

  public boolean isSealedWithNewestSecret() {
    return isSealedWithNewest;
  }

  public Optional<KeyState> keys() {
    return StoredKeys.in(keyPaths().filter(records::containsKey).map(records::get).toList());
  }

  /** Whether keys were stored, and no copy of them can be read. */
  boolean hasLostKeys() {
    return keys().isEmpty() && keyPaths().anyMatch(corrupt::containsKey);
  }

  @Override
  public void close() {
    watcher.ifPresent(unused -> znodes.unwatch(layout.records()));
  }

  public int size() {
    return records.size();
  }

  public List<StoredRecord> records() {
    return List.copyOf(records.values());
  }

  /** What could not be read, by path. */
  Map<String, byte[]> corrupt() {
    return corrupt;
  }

  Set<String> paths() {
    Set<String> paths = new HashSet<>(records.keySet());
    paths.addAll(corrupt.keySet());
    return paths;
  }

  private Stream<String> keyPaths() {
    return StoredKeys.NAMES.stream().map(layout::record);
  }

  private void noteSecret(StoreHeader header) {
    if (!isSealedWithNewest && HeaderZnode.isSealedWithNewest(header, layout.secrets())) {
      isSealedWithNewest = true;
      cipher = new RecordCipher(layout.secrets().withoutOld());
    }
  }

  private void note(WatchedEvent event) {
    if (event.getType() == Watcher.Event.EventType.None) {
      knowsAllChanges = false;
    } else if (layout.isRecord(event.getPath())) {
      changed.add(event.getPath());
    }
  }

  private List<String> takeChanged() {
    List<String> paths = List.copyOf(changed);
    paths.forEach(changed::remove);
    return paths;
  }

  private List<String> startOver() throws KeeperException, InterruptedException {
    records.clear();
    corrupt.clear();
    changed.clear();
    if (watcher.isPresent()) {
      knowsAllChanges = true;
      znodes.watch(layout.records(), watcher.get());
    }
    List<String> paths = new ArrayList<>();
    for (String bucket : znodes.children(layout.records())) {
      paths.addAll(znodes.children(bucket));
    }
    return paths;
  }

  private void load(List<String> paths) throws KeeperException, InterruptedException {
    Map<String, byte[]> found = znodes.readAll(paths);
    for (String path : paths) {
      records.remove(path);
      corrupt.remove(path);
      byte[] sealed = found.get(path);
      if (sealed != null) {
        cipher
            .open(ZKPaths.getNodeFromPath(path), sealed)
            .ifPresentOrElse(record -> records.put(path, record), () -> corrupt.put(path, sealed));
      }
    }
  }
}
