package io.weft.rm.usage;

import io.weft.proto.QueueStatus;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.policy.QueuePaths;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Whose usage a user may see: their own, and that in the queues which they administer.
 *
 * @param queues those that they administer, with all below them, present or gone
 */
public record UsageViewer(String user, Set<String> queues) {
  public static UsageViewer of(User user, Scheduler scheduler) {
    if (scheduler.mayAdminister(user, QueuePaths.ROOT)) {
      return new UsageViewer(user.name(), Set.of(QueuePaths.ROOT));
    }
    return new UsageViewer(
        user.name(),
        scheduler.queues().stream()
            .map(QueueStatus::getPath)
            .filter(path -> scheduler.mayAdminister(user, path))
            .collect(Collectors.toUnmodifiableSet()));
  }

  boolean seesWholeCluster() {
    return queues.contains(QueuePaths.ROOT);
  }

  boolean sees(String owner, String queue) {
    if (seesWholeCluster() || owner.equals(user)) {
      return true;
    }
    for (String path = queue; !path.isEmpty(); path = QueuePaths.parent(path)) {
      if (queues.contains(path)) {
        return true;
      }
    }
    return false;
  }
}
