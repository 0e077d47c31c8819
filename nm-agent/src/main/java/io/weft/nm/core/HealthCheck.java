package io.weft.nm.core;

import io.weft.proto.NodeWelcome;
import java.util.concurrent.CompletableFuture;

/** Finds out whether the node is fit for work. Called on the loop, so nothing may block. */
public interface HealthCheck {
  /** What is wrong, or an empty text. */
  CompletableFuture<String> problem(NodeWelcome cluster);

  /** As of the last check: why the cluster's folder hangs or fails here, or an empty text. */
  default String clusterFolderProblem() {
    return "";
  }

  /** Why some auxiliary services do not run, or empty. The node takes other work all the same. */
  default String serviceProblem() {
    return "";
  }
}
