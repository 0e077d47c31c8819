package io.weft.nm.health;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.config.Settings;
import io.weft.nm.core.HealthCheck;
import io.weft.nm.files.StorageClients;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.NodeWelcome;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node is healthy while its folders work, it shares the cluster's and it passes its scripts. */
public final class NodeHealth implements HealthCheck {
  private static final Logger LOG = LoggerFactory.getLogger(NodeHealth.class);

  private final List<Supplier<CompletableFuture<Optional<String>>>> checks = new ArrayList<>();
  private final TimedCheck clusterFolder;
  private final StorageClients stores;
  private final Supplier<String> serviceProblem;
  private final BlockingThreads workers;
  private volatile boolean markerSeen;

  /** Empty unless the cluster's folder has worked here before, and now hangs or fails. */
  private volatile String clusterFolderOutage = "";

  public NodeHealth(
      Settings settings,
      NodeFolders folders,
      Supplier<String> serviceProblem,
      BlockingThreads workers) {
    Duration patience = settings.get(HealthKeys.FOLDER_TIMEOUT);
    this.serviceProblem = serviceProblem;
    this.workers = workers;
    this.stores = new StorageClients(settings);
    this.clusterFolder =
        new TimedCheck("The cluster's folder (" + ClusterKeys.CLUSTER_DIR.name() + ")", patience);
    folders.checks().forEach(check -> add(check.subject(), patience, check.problem()));
    Duration scriptPatience = patience.plus(settings.get(HealthKeys.SCRIPT_TIMEOUT));
    HealthScript.allIn(settings)
        .forEach(script -> add("The health script", scriptPatience, script::problem));
  }

  @Override
  public CompletableFuture<String> problem(NodeWelcome cluster) {
    List<CompletableFuture<Optional<String>>> answers = new ArrayList<>();
    checks.forEach(check -> answers.add(check.get()));
    answers.add(clusterFolder.problem(() -> lookForMarker(cluster)).thenApply(this::ownProblem));
    return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            answered ->
                answers.stream()
                    .flatMap(answer -> answer.join().stream())
                    .collect(Collectors.joining(" ")));
  }

  @Override
  public String clusterFolderProblem() {
    return clusterFolderOutage;
  }

  @Override
  public String serviceProblem() {
    return serviceProblem.get();
  }

  private void add(String subject, Duration patience, Supplier<Optional<String>> problem) {
    TimedCheck check = new TimedCheck(subject, patience);
    checks.add(() -> check.problem(problem::get));
  }

  /**
   * Once the node has seen the cluster folder's marker, only the marker's absence is its own
   * problem. A hang or an error may be every node's, which the ResourceManager can tell.
   */
  private Optional<String> ownProblem(Optional<String> problem) {
    boolean hasWorked = markerSeen;
    if (hasWorked && problem.isPresent() && clusterFolderOutage.isEmpty()) {
      LOG.warn("{} Work that needs it waits.", problem.get());
    }
    clusterFolderOutage = hasWorked ? problem.orElse("") : "";
    return hasWorked ? Optional.empty() : problem;
  }

  private Optional<String> lookForMarker(NodeWelcome cluster) {
    URI marker =
        ClusterDirectory.of(cluster.getClusterDir()).marker(cluster.getClusterId()).toUri();
    try {
      stores.ofNode(marker).describe(marker);
      markerSeen = true;
    } catch (IOException e) {
      if (e instanceof NoSuchFileException) {
        markerSeen = false;
      }
      String cause = "The node cannot see %s (%s).".formatted(marker, FailureMessages.reason(e));
      String remedy =
          " Set %s to a folder that all nodes share.".formatted(ClusterKeys.CLUSTER_DIR.name());
      return Optional.of(markerSeen ? cause : cause + remedy);
    }
    return Optional.empty();
  }

  /**
   * A check that may hang. One that does is not joined by another, so stuck threads do not pile up,
   * and is not waited for again, so it delays no other check. For one thread at a time.
   */
  private final class TimedCheck {
    private final Duration patience;
    private final Optional<String> whileHung;
    private CompletableFuture<Optional<String>> look =
        CompletableFuture.completedFuture(Optional.empty());
    private CompletableFuture<Optional<String>> answer = look;

    TimedCheck(String subject, Duration patience) {
      this.patience = patience;
      this.whileHung = Optional.of(subject + " does not answer.");
    }

    CompletableFuture<Optional<String>> problem(Callable<Optional<String>> check) {
      if (look.isDone()) {
        look = workers.supply(check);
        answer =
            look.copy().completeOnTimeout(whileHung, patience.toMillis(), TimeUnit.MILLISECONDS);
      }
      return answer;
    }
  }
}
