package io.weft.rm.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.security.PrivateFiles;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.proto.KeyState;
import io.weft.proto.StoredRecord;
import io.weft.rm.store.StoredKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This host's copy of the revocations and the keys' generation. It lies outside the store, so that
 * a store that goes back in time does not make revoked tokens or retired keys good again.
 */
public final class KeyStateFile {
  private static final Logger LOG = LoggerFactory.getLogger(KeyStateFile.class);
  private static final String NAME = "weft-keys ";

  /** The record follows, sealed as in the store. */
  private static final String HEADER = NAME + "1\n";

  private final SigningKey rootKey;
  private final Path file;
  private final Object writing = new Object();
  private Optional<KeyState> known;
  private boolean unsaved;

  public KeyStateFile(WeftHome home) {
    RootSecrets secrets = home.credentials().rootSecrets();
    this.rootKey = secrets.newest();
    this.file = fileOf(rootKey, home);
    this.known =
        secrets.all().stream()
            .map(secret -> read(fileOf(secret, home), secret))
            .flatMap(Optional::stream)
            .findFirst();
    this.unsaved = known.isPresent() && !Files.exists(file);
  }

  /** The home's secrets, without an old one that this host knows to have been retired. */
  public static RootSecrets unretiredSecrets(WeftHome home) {
    RootSecrets secrets = home.credentials().rootSecrets();
    boolean isRetired =
        secrets.old().isPresent()
            && new KeyStateFile(home)
                .known().stream()
                    .anyMatch(state -> state.getOldestGeneration() >= secrets.newest().id());
    return isRetired ? secrets.withoutOld() : secrets;
  }

  public synchronized Optional<KeyState> known() {
    return known;
  }

  /** Adds to what is known, and returns all of that. It does not wait for the disk. */
  public synchronized KeyState learn(KeyState state) {
    KeyState all = known.map(earlier -> merged(state, earlier)).orElse(state);
    unsaved |= !known.equals(Optional.of(all));
    known = Optional.of(all);
    return all;
  }

  /**
   * The records, with all that is known as their keys. If either copy was missing or behind, there
   * is no spare, so that the next leader stores both anew.
   */
  public List<StoredRecord> updated(List<StoredRecord> records) {
    Optional<KeyState> all = StoredKeys.in(records).map(this::learn).or(this::known);
    if (all.isEmpty() || StoredKeys.hasBothCopies(records, all.get())) {
      return records;
    }
    return Stream.concat(
            records.stream().filter(each -> !each.hasKeys() && !each.hasSpareKeys()),
            Stream.of(StoredKeys.first(all.get())))
        .toList();
  }

  /** A failure is only logged, since the store has the same. */
  public void save() {
    synchronized (writing) {
      Optional<KeyState> state = takeUnsaved();
      try {
        if (state.isPresent()) {
          PrivateFiles.replace(file, encode(state.get(), rootKey));
        }
      } catch (IOException e) {
        markUnsaved();
        LOG.error("Cannot write {} ({}), so a restore could undo revocations", file, e.toString());
      }
    }
  }

  public static byte[] encode(KeyState state, SigningKey rootKey) {
    return Bytes.concat(HEADER.getBytes(ISO_8859_1), StoredKeys.seal(state, rootKey));
  }

  /** The file is only for naming in a refusal. */
  public static KeyState decode(byte[] bytes, SigningKey rootKey, String file) throws IOException {
    return StoredKeys.open(afterHeader(bytes, file), rootKey)
        .orElseThrow(() -> new IOException("it is damaged"));
  }

  private synchronized Optional<KeyState> takeUnsaved() {
    Optional<KeyState> state = unsaved ? known : Optional.empty();
    unsaved = false;
    return state;
  }

  private synchronized void markUnsaved() {
    unsaved = true;
  }

  private static Path fileOf(SigningKey secret, WeftHome home) {
    return home.root().resolve("keys-" + secret.fingerprint());
  }

  private static KeyState merged(KeyState one, KeyState other) {
    return (one.getGeneration() >= other.getGeneration() ? one : other)
        .toBuilder()
            .setOldestGeneration(Math.max(one.getOldestGeneration(), other.getOldestGeneration()))
            .setRestoredAtMs(Math.max(one.getRestoredAtMs(), other.getRestoredAtMs()))
            .clearRevocations()
            .addAllRevocations(
                RevocationList.union(one.getRevocationsList(), other.getRevocationsList()))
            .build();
  }

  private static byte[] afterHeader(byte[] bytes, String file) throws IOException {
    String text = new String(bytes, ISO_8859_1);
    if (text.startsWith(HEADER)) {
      return Arrays.copyOfRange(bytes, HEADER.length(), bytes.length);
    }
    if (text.matches("(?s)" + NAME + "\\d+\n.*")) {
      throw WeftException.invalidConfiguration(
          "%s is in a newer format than '%s'. Run the newer weft.".formatted(file, HEADER.strip()));
    }
    throw new IOException("it is damaged");
  }

  private static Optional<KeyState> read(Path file, SigningKey rootKey) {
    try {
      return Optional.of(decode(Files.readAllBytes(file), rootKey, file.toString()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          ("Cannot read %s (%s), which is this host's copy of the revocations. Copy it from another"
                  + " ResourceManager's host, or delete it to rely on the store alone.")
              .formatted(file, e));
    }
  }
}
