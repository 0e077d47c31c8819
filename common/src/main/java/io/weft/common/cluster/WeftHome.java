package io.weft.common.cluster;

import java.nio.file.Path;

/** The folder for one cluster's state, logs and credentials on this machine. */
public record WeftHome(Path root) {
  public WeftHome {
    root = root.toAbsolutePath().normalize();
  }

  /** $WEFT_HOME, else ~/.weft. */
  public static WeftHome current() {
    String named = System.getenv().getOrDefault("WEFT_HOME", "");
    String userHome = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return new WeftHome(named.isEmpty() ? Path.of(userHome, ".weft") : Path.of(named));
  }

  public Credentials credentials() {
    return new Credentials(root.resolve("credentials"));
  }

  /** Where a daemon keeps what must outlast its process. */
  public Path state(String daemon) {
    return root.resolve(daemon);
  }

  public Path logs() {
    return root.resolve("logs");
  }

  /** The default {@code weft.cluster.dir}. */
  public Path clusterDirectory() {
    return root.resolve("cluster");
  }
}
