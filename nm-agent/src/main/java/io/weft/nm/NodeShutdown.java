package io.weft.nm;

import com.google.common.io.Closer;
import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.Processes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Stops the nodes of a home for good, whether they run or have left containers to a successor. */
public final class NodeShutdown {
  /** The ResourceManager should hear of it, but need not be there. */
  private static final Duration REGISTRATION_PATIENCE = Duration.ofSeconds(2);

  private NodeShutdown() {}

  public static boolean isNeeded(WeftHome home) {
    return StateFolder.holders(home).stream().anyMatch(Optional::isPresent);
  }

  /** Whether nodes have died there without cleaning up, and none runs. */
  public static boolean isAbandoned(WeftHome home) {
    return isNeeded(home) && running(home).isEmpty();
  }

  /** Becomes each node's successor in turn, and returns their ids. */
  public static List<NodeId> stopAll(WeftHome home, Supplier<NodeManager> start) {
    List<NodeId> stopped = new ArrayList<>();
    try (Closer done = Closer.create()) {
      Processes.terminate(running(home));
      Processes.await(() -> running(home).isEmpty());
      for (Optional<StateFolder.Holder> holder : StateFolder.holders(home)) {
        if (holder.isPresent()) {
          stopped.add(stop(start.get()));
        }
        // Held, so that the next node takes the next folder.
        StateFolder folder = StateFolder.claim(home);
        done.register(folder::close);
        folder.vacate();
      }
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot stop the node: " + FailureMessages.describe(e));
    }
    return stopped;
  }

  private static Set<Long> running(WeftHome home) {
    return StateFolder.holders(home).stream()
        .flatMap(Optional::stream)
        .filter(StateFolder.Holder::isAlive)
        .map(holder -> holder.process().pid())
        .collect(Collectors.toSet());
  }

  private static NodeId stop(NodeManager node) {
    try (node) {
      node.ready()
          .completeOnTimeout(null, REGISTRATION_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
          .exceptionally(refused -> null)
          .join();
      return node.id();
    }
  }
}
