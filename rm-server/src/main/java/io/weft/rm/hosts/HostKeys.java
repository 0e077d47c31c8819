package io.weft.rm.hosts;

import io.weft.common.config.Key;
import java.nio.file.Path;
import java.util.Optional;

/** The operator's files about hosts. They are read at start-up, and by rmadmin -refreshNodes. */
public final class HostKeys {
  public static final Key<Optional<Path>> TOPOLOGY_TABLE =
      path(
          "net.topology.table.file.name",
          "A file with a host's name or IP address, and its rack, on each line.");

  public static final Key<Optional<Path>> TOPOLOGY_SCRIPT =
      path(
          "net.topology.script.file.name",
          "A program that is given a host's IP address and prints its rack. It is asked about"
              + " hosts that the table leaves out.");

  public static final Key<Optional<Path>> INCLUDE_LIST =
      path(
          "yarn.resourcemanager.nodes.include-path",
          "A file of the hosts that may be nodes. If it is empty, any may.");

  public static final Key<Optional<Path>> EXCLUDE_LIST =
      path("yarn.resourcemanager.nodes.exclude-path", "A file of the hosts that may not be nodes.");

  private HostKeys() {}

  private static Key<Optional<Path>> path(String name, String description) {
    return Key.optional(name, "none", Path::of, description);
  }
}
