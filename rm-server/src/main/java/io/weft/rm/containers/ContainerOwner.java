package io.weft.rm.containers;

import io.weft.proto.ContainerExit;
import io.weft.proto.Usage;

/** The application that a container is for, as far as containers need to know it. */
public interface ContainerOwner {
  /** Whether its containers may be ones that end when their node's lease does. */
  boolean leasesContainers();

  /** The container has been granted, or is known from an earlier leader. */
  void containerAdded(Container container);

  void containerMeasured(Usage earlier, Usage later);

  /** Its node has registered again without having started it. */
  void containerNotStarted(Container container);

  /**
   * The owner must have the exit {@linkplain ContainerRegistry#acknowledgeExit acknowledged} in
   * time.
   */
  void containerExited(Container container, ContainerExit exit);

  /** No node will report this usage to a new leader, so from now on the store must count it. */
  void usageSettled(Usage usage);
}
