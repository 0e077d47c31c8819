package io.weft.rm;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.security.PrivateFiles;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.proto.KeyState;
import io.weft.rm.keys.KeyStateFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A copy of the {@link KeyStateFile} in the cluster's folder, for a ResourceManager with a new
 * home. It tells that one of the revocations, and that the cluster has had a store. Every method
 * blocks.
 */
record SharedKeyFile(ClusterDirectory directory, RootSecrets secrets, Settings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(SharedKeyFile.class);

  /** Empty if no folder is configured: the default lies in the home, and is lost with it. */
  static Optional<SharedKeyFile> of(Settings settings, WeftHome home) {
    return settings
        .get(ClusterKeys.CLUSTER_DIR)
        .map(root -> ClusterDirectory.of(root.toString()))
        .map(
            directory ->
                new SharedKeyFile(directory, KeyStateFile.unretiredSecrets(home), settings));
  }

  /** Each root secret has a file of its own. These are the ones that are there. */
  List<String> existing() {
    return secrets.all().stream()
        .map(this::fileOf)
        .filter(this::exists)
        .map(Path::toString)
        .toList();
  }

  /** A failure is only logged, since the store and the homes have the same. */
  Optional<KeyState> read() {
    return secrets.all().stream().map(this::read).flatMap(Optional::stream).findFirst();
  }

  /** Brings this copy and what the host knows up to date with each other. */
  synchronized void merge(KeyStateFile own) {
    Path file = fileOf(secrets.newest());
    Optional<KeyState> stored = read(secrets.newest());
    Optional<KeyState> all = stored.map(own::learn).or(own::known);
    try {
      if (all.isPresent() && !all.equals(stored)) {
        write(file, KeyStateFile.encode(all.get(), secrets.newest()));
      }
    } catch (IOException e) {
      LOG.warn("Cannot write the spare copy of the revocations to {} ({})", file, e.toString());
    }
  }

  private Path fileOf(SigningKey secret) {
    return directory.keys(secret.fingerprint());
  }

  private boolean exists(Path file) {
    if (isLocal()) {
      return Files.exists(local(file));
    }
    try (FileSystem files = connect()) {
      return files.exists(file);
    } catch (IOException e) {
      throw WeftException.invalidConfiguration("Cannot look for " + file + " (" + e + ").");
    }
  }

  private Optional<KeyState> read(SigningKey secret) {
    Path file = fileOf(secret);
    try {
      return Optional.of(KeyStateFile.decode(readBytes(file), secret, file.toString()));
    } catch (NoSuchFileException | FileNotFoundException absent) {
      return Optional.empty();
    } catch (IOException e) {
      LOG.warn("Cannot read the spare copy of the revocations in {} ({})", file, e.toString());
      return Optional.empty();
    }
  }

  private byte[] readBytes(Path file) throws IOException {
    if (isLocal()) {
      return Files.readAllBytes(local(file));
    }
    try (FileSystem files = connect();
        InputStream in = files.open(file)) {
      return in.readAllBytes();
    }
  }

  private void write(Path file, byte[] bytes) throws IOException {
    if (isLocal()) {
      PrivateFiles.replace(local(file), bytes);
      return;
    }
    try (FileSystem files = connect();
        OutputStream out = files.create(file)) {
      out.write(bytes);
    }
  }

  /** Hadoop's local file system is slow to load. */
  private boolean isLocal() {
    return directory.root().toUri().getScheme().equals("file");
  }

  private static java.nio.file.Path local(Path file) {
    return java.nio.file.Path.of(file.toUri().getPath());
  }

  private FileSystem connect() throws IOException {
    return FileSystem.newInstance(directory.root().toUri(), SettingsFiles.toHadoop(settings));
  }
}
