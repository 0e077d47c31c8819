package io.weft.rm;

import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.loop.Clock;
import io.weft.common.security.RootSecrets;
import io.weft.proto.StoredRecord;
import io.weft.rm.keys.KeyStateFile;
import io.weft.rm.store.StoreBackup;
import io.weft.rm.store.StoreKeys;
import io.weft.rm.store.StoredKeys;
import io.weft.rm.store.ZooKeeperConnection;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Exports and restores the store of the cluster whose root secret is in this home. */
public record StoreAdministration(Settings settings, WeftHome home) {
  /** Whether or not ResourceManagers are running. */
  public StoreBackup.Summary export(Path file) {
    if (!isEmbedded() || !HomeLock.isHeld(stateFolder())) {
      return onStore(ensemble -> new StoreBackup(ensemble).export(file));
    }
    String running = ZooKeeperConnection.lastEmbeddedAddress(stateFolder());
    Map<String, String> direct =
        Map.of(StoreKeys.ADDRESS.name(), running, StoreKeys.SASL.name(), "false");
    return new StoreAdministration(settings.with(direct), home).export(file);
  }

  /** It keeps every revocation that this home knows of, and lets nothing run a second time. */
  public StoreBackup.Summary restore(Path file) {
    return onStore(
        ensemble -> {
          StoreBackup target = new StoreBackup(ensemble);
          EnsembleMarkerFile marker = new EnsembleMarkerFile(settings, home, ensemble);
          StoreBackup.Summary summary =
              target.restore(file, exported -> updated(exported, target, marker));
          marker.record();
          return summary;
        });
  }

  /** Whether a restore in this home can know of revocations that were made after the export. */
  public boolean knowsRevocations() {
    return new KeyStateFile(home).known().isPresent()
        || SharedKeyFile.of(settings, home).flatMap(SharedKeyFile::read).isPresent();
  }

  private List<StoredRecord> updated(
      List<StoredRecord> exported, StoreBackup target, EnsembleMarkerFile marker) {
    List<StoredRecord> latest = marker.isLeavingEmbeddedStore() ? embeddedRecords() : List.of();
    KeyStateFile keys = new KeyStateFile(home);
    StoredKeys.in(latest).ifPresent(keys::learn);
    StoredKeys.in(target.records()).ifPresent(keys::learn);
    Set<StoredRecord> unchanged = Set.copyOf(latest);
    long nowMs = Clock.SYSTEM.wallMs();
    return keys.updated(exported).stream().map(each -> asRestored(each, unchanged, nowMs)).toList();
  }

  /**
   * Any session may have ended since the export, and so may an application that is not in the set.
   * Any sign-in link that was made until now may have been used.
   */
  private static StoredRecord asRestored(
      StoredRecord record, Set<StoredRecord> unchanged, long nowMs) {
    StoredRecord.Builder restored = record.toBuilder();
    if (record.hasSessions()) {
      restored.setSessions(record.getSessions().toBuilder().clearSessions());
    } else if (record.hasKeys()) {
      restored.setKeys(record.getKeys().toBuilder().setRestoredAtMs(nowMs));
    } else if (record.hasSpareKeys()) {
      restored.setSpareKeys(record.getSpareKeys().toBuilder().setRestoredAtMs(nowMs));
    } else if (isLiveApplication(record) && !unchanged.contains(record)) {
      restored.setApplication(record.getApplication().toBuilder().setRestored(true));
    }
    return restored.build();
  }

  private static boolean isLiveApplication(StoredRecord record) {
    return record.hasApplication()
        && !record.getApplication().hasOutcome()
        && !record.getApplication().hasIssuedAtMs();
  }

  private List<StoredRecord> embeddedRecords() {
    return new StoreAdministration(Settings.NONE, home)
        .onStore(embedded -> new StoreBackup(embedded).records());
  }

  private <T> T onStore(Function<ZooKeeperConnection, T> work) {
    RootSecrets secrets = KeyStateFile.unretiredSecrets(home);
    try (HomeLock lock = isEmbedded() ? HomeLock.acquire(home, stateFolder()) : null;
        ZooKeeperConnection ensemble =
            ZooKeeperConnection.connect(
                settings, home.credentials(), secrets, stateFolder(), failsTheWorkToo -> {})) {
      ensemble.requireConnection();
      return work.apply(ensemble);
    }
  }

  private boolean isEmbedded() {
    return ZooKeeperConnection.addressIn(settings).isEmpty();
  }

  private Path stateFolder() {
    return home.state(HaMembership.STATE_FOLDER);
  }
}
