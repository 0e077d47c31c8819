package io.weft.common.resources;

/** The resources besides memory and vcores that a NodeManager can hold containers to. */
public final class ResourceNames {
  public static final String GPU = "yarn.io/gpu";

  /** Space in the container's working folder, in MiB. */
  public static final String DISK_SPACE = "disk-mb";

  /** Reading, and likewise writing, on each of the node's local disks, in MiB a second. */
  public static final String DISK_IO = "disk-io-mb-per-second";

  /** Outgoing traffic, in megabits a second. */
  public static final String NETWORK = "network-mbit-per-second";

  private ResourceNames() {}
}
