package io.weft.rm.store;

import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.proto.KeyState;
import io.weft.proto.StoredRecord;
import java.util.List;
import java.util.Optional;

/** The keys' state is stored twice, because losing it would undo every revocation. */
public final class StoredKeys {
  static final List<String> NAMES = List.of(RecordNames.KEYS, RecordNames.SPARE_KEYS);

  private StoredKeys() {}

  /** From the first copy, which is never the older, or else from the spare. */
  public static Optional<KeyState> in(List<StoredRecord> records) {
    return records.stream()
        .filter(StoredRecord::hasKeys)
        .map(StoredRecord::getKeys)
        .findAny()
        .or(
            () ->
                records.stream()
                    .filter(StoredRecord::hasSpareKeys)
                    .map(StoredRecord::getSpareKeys)
                    .findAny());
  }

  public static boolean hasBothCopies(List<StoredRecord> records, KeyState state) {
    return records.contains(first(state)) && records.contains(spare(state));
  }

  public static void put(StateStore store, KeyState state, Runnable whenDurable) {
    store.put(first(state), () -> {});
    store.put(spare(state), whenDurable);
  }

  /** Encrypted and checked as in its znode. */
  public static byte[] seal(KeyState state, SigningKey rootKey) {
    return new RecordCipher(RootSecrets.of(rootKey)).seal(first(state));
  }

  /** Empty if it is damaged. */
  public static Optional<KeyState> open(byte[] sealed, SigningKey rootKey) {
    return new RecordCipher(RootSecrets.of(rootKey))
        .open(RecordNames.KEYS, sealed)
        .map(StoredRecord::getKeys);
  }

  public static StoredRecord first(KeyState state) {
    return StoredRecord.newBuilder().setKeys(state).build();
  }

  private static StoredRecord spare(KeyState state) {
    return StoredRecord.newBuilder().setSpareKeys(state).build();
  }
}
