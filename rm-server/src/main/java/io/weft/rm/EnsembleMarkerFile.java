package io.weft.rm;

import com.google.errorprone.annotations.FormatMethod;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.rm.store.StoreKeys;
import io.weft.rm.store.ZooKeeperConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A file that says that this cluster's store is in an ensemble, and so not the embedded one.
 * Leading with an empty or outdated store would stop containers, so after a wipe, or with a wrong
 * address, that is for an operator to choose.
 */
record EnsembleMarkerFile(Settings settings, WeftHome home, ZooKeeperConnection ensemble) {
  /** Makes the cluster's first store, and refuses to make a second. */
  void prepareStore() {
    if (Files.exists(file())) {
      requireEnsembleWithStore();
    } else if (isLeavingEmbeddedStore() && !ensemble.hasStore()) {
      throw refusal(
          "This cluster's store is the embedded one, and %s has none. To move it there, run 'weft"
              + " store export' without that address and 'weft store restore' with it. To begin"
              + " with an empty one, which stops all containers, delete %s.",
          ensemble, signsOfAStore());
    } else if (sharedKeys().isPresent() && !ensemble.hasStore()) {
      throw missingStore();
    }
    ensemble.prepareStore();
    record();
  }

  /** Whether the store that this home last used is its embedded one, and this is another. */
  boolean isLeavingEmbeddedStore() {
    return !ensemble.isEmbedded() && !Files.exists(file()) && Files.exists(embeddedFolder());
  }

  /** Notes that the cluster's store is this one. */
  void record() {
    try {
      if (ensemble.isEmbedded()) {
        Files.deleteIfExists(file());
      } else if (!Files.exists(file())) {
        Files.writeString(file(), ensemble + "\n");
      }
    } catch (IOException e) {
      throw WeftException.invalidConfiguration("Cannot write " + file() + " (" + e + ").");
    }
  }

  private void requireEnsembleWithStore() {
    if (ensemble.isEmbedded()) {
      throw refusal(
          "This cluster's store is in a ZooKeeper ensemble, but %s is not set. Set it, or move the"
              + " store here with 'weft store export' and 'weft store restore'. To use the embedded"
              + " store as it is, which stops all containers, delete %s.",
          StoreKeys.HADOOP_ADDRESS.name(), file());
    }
    if (!ensemble.hasStore()) {
      throw missingStore();
    }
  }

  private WeftException missingStore() {
    return refusal(
        "This cluster's store is not in %s. Restore it with 'weft store restore', or correct the"
            + " address. To begin with an empty one, which stops all containers, delete %s.",
        ensemble, signsOfAStore());
  }

  private String signsOfAStore() {
    Stream<Path> own = ensemble.isEmbedded() ? Stream.empty() : Stream.of(file(), embeddedFolder());
    return Stream.concat(own.filter(Files::exists).map(Path::toString), sharedKeys().stream())
        .collect(Collectors.joining(" and "));
  }

  /** Tells a new host what this file tells an old one. It is written only once a store exists. */
  private Optional<String> sharedKeys() {
    return SharedKeyFile.of(settings, home)
        .map(SharedKeyFile::existing)
        .filter(files -> !files.isEmpty())
        .map(files -> String.join(" and ", files));
  }

  private Path file() {
    return home.root().resolve("store-" + ensemble.secrets().clusterId());
  }

  private Path embeddedFolder() {
    return ZooKeeperConnection.embeddedFolder(
        home.state(HaMembership.STATE_FOLDER), ensemble.secrets());
  }

  @FormatMethod
  private static WeftException refusal(String format, Object... values) {
    return new WeftException(ErrorCode.UNAVAILABLE, format.formatted(values));
  }
}
