package io.weft.nm.health;

import com.google.common.base.Splitter;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.errors.WeftException;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The folders on this machine without which no container can run.
 *
 * @param installation the files of weft and Java that the node and its containers start from
 */
public record NodeFolders(DiskSet local, DiskSet logs, StateFolder state, List<Path> installation) {
  /** One kind of folder, and how to look at it. Looking blocks. */
  record Check(String subject, Supplier<Optional<String>> problem) {}

  public static NodeFolders open(Settings settings, StateFolder state, WeftHome home) {
    Path usualLogs = home.logs().resolve(state.root().getFileName());
    return new NodeFolders(
        new DiskSet("local", HealthKeys.LOCAL_DIRS, state.root().resolve("local"), settings, state),
        new DiskSet("logs", HealthKeys.LOG_DIRS, usualLogs, settings, state),
        state,
        installationOfThisProcess());
  }

  private static List<Path> installationOfThisProcess() {
    // Only the first, since an upgrade in place replaces the libraries with others.
    String ownJar = Splitter.on(':').splitToList(System.getProperty("java.class.path")).get(0);
    String ownJava = System.getProperty("java.home") + "/bin/java";
    return Stream.of(System.getenv(ContainerVariables.JAVA), ownJava, ownJar)
        .filter(Objects::nonNull)
        .map(Path::of)
        .filter(Files::exists)
        .toList();
  }

  /** Blocks. The health checks may be seconds old, and a container must not pay for that. */
  public void requireUsable() {
    for (Check check : checks()) {
      Optional<String> problem = check.problem().get();
      if (problem.isPresent()) {
        throw new WeftException(ErrorCode.UNAVAILABLE, problem.get());
      }
    }
  }

  List<Check> checks() {
    return List.of(
        new Check("One of the node's local folders " + local.configured(), local::check),
        new Check("One of the node's log folders " + logs.configured(), logs::check),
        new Check("The node's state folder " + state.root(), this::stateProblem),
        new Check("The node's installation", this::installationProblem));
  }

  private Optional<String> stateProblem() {
    try {
      state.probe();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("The node cannot write its state: " + FailureMessages.describe(e) + ".");
    }
  }

  private Optional<String> installationProblem() {
    return installation.stream()
        .filter(file -> !Files.exists(file))
        .findFirst()
        .map(
            file ->
                "The node's installation has lost "
                    + file
                    + ". Put it back, or restart the node from the new installation.");
  }
}
