package io.weft.nm.core;

import java.util.concurrent.CompletableFuture;

/**
 * What those who follow a container's logs, or enter it, wait for.
 *
 * @param localized completes once its log folder exists, or never will
 * @param launched completes once its command has started, or never will
 */
public record ContainerMilestones(
    CompletableFuture<Void> localized,
    CompletableFuture<Void> launched,
    CompletableFuture<Void> ended) {
  static final ContainerMilestones PASSED =
      new ContainerMilestones(
          CompletableFuture.completedFuture(null),
          CompletableFuture.completedFuture(null),
          CompletableFuture.completedFuture(null));
}
