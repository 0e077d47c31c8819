package io.weft.nm.health;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.config.Settings;
import io.weft.nm.accounts.Account;
import io.weft.nm.core.HealthCheck;
import io.weft.nm.files.Stores;
import io.weft.nm.system.Failures;
import io.weft.nm.system.Workers;
import io.weft.proto.NodeWelcome;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A node is healthy while it has usable disks, sees the cluster's files and passes its scripts. */
public final class NodeHealth implements HealthCheck {
  private static final Duration DISK_PATIENCE = Duration.ofMinutes(2);

  private final Disks local;
  private final Disks logs;
  private final List<HealthScript> scripts;
  private final Duration patience;
  private final Stores stores;
  private final Workers workers;
  private CompletableFuture<String> round = CompletableFuture.completedFuture("");
  private boolean markerSeen;

  public NodeHealth(Settings settings, Disks local, Disks logs, Workers workers) {
    this.local = local;
    this.logs = logs;
    this.scripts = HealthScript.allIn(settings);
    this.patience =
        DISK_PATIENCE.plus(settings.get(HealthKeys.SCRIPT_TIMEOUT).multipliedBy(scripts.size()));
    this.stores = new Stores(settings);
    this.workers = workers;
  }

  /** A round that hangs is not joined by another, so that stuck threads do not pile up. */
  @Override
  public CompletableFuture<String> problem(NodeWelcome cluster) {
    if (round.isDone()) {
      round = workers.supply(() -> check(cluster));
    }
    return round
        .copy()
        .completeOnTimeout(
            "A disk, or the cluster's file system, does not answer.",
            patience.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  private String check(NodeWelcome cluster) {
    return Stream.concat(
            Stream.of(local.check(), logs.check(), markerProblem(cluster)),
            scripts.stream().map(HealthScript::problem))
        .flatMap(Optional::stream)
        .collect(Collectors.joining(" "));
  }

  private Optional<String> markerProblem(NodeWelcome cluster) {
    URI marker =
        ClusterDirectory.of(cluster.getClusterDir()).marker(cluster.getClusterId()).toUri();
    try {
      stores.of(marker, Account.OWN.name()).describe(marker);
      markerSeen = true;
      return Optional.empty();
    } catch (IOException e) {
      // A NameNode that is briefly away must not take every node with it.
      if (markerSeen && !(e instanceof NoSuchFileException)) {
        return Optional.empty();
      }
      return Optional.of(
          "The node cannot see %s (%s). Set %s to a folder that all nodes share."
              .formatted(marker, Failures.reason(e), ClusterKeys.CLUSTER_DIR.name()));
    }
  }
}
