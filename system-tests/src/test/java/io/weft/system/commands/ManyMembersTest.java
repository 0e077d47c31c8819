package io.weft.system.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ManyMembersTest {
  /** Connections and lazily opened jars come and go, but a leak would cost one for each member. */
  private static final int SPARE_DESCRIPTORS = 50;

  private final TestCluster cluster = TestCluster.shared();
  private final Workspace shell = cluster.workspace();

  @Test
  void twoHundredMembersLeaveNoProcessCgroupFolderOrDescriptorBehind() {
    int descriptorsBefore = openFiles().size();

    ApplicationId id = shell.weft("run", "-n", 200, "--", "true").succeeded().application();

    // The ids of its containers, and so the names of their folders and cgroups, contain this.
    String stem = id.toString().substring("application_".length());
    Patience.await()
        .untilAsserted(
            () -> {
              assertThat(shell.processes())
                  .noneMatch(process -> environment(process).contains(stem));
              assertThat(below(Path.of("/sys/fs/cgroup"))).noneMatch(path -> path.contains(stem));
              // A node keeps each used grant's record until the grant has expired.
              assertThat(below(shell.home().root()))
                  .filteredOn(path -> !path.contains("/state/containers/"))
                  .noneMatch(path -> path.contains(stem) && !path.contains("/logs/"));
              assertThat(openFiles())
                  .noneMatch(path -> path.contains(stem))
                  .hasSizeLessThan(descriptorsBefore + SPARE_DESCRIPTORS);
            });
  }

  private List<String> openFiles() {
    List<String> targets = new ArrayList<>();
    for (RunningCommand daemon :
        List.of(cluster.resourceManager(), cluster.node(0), cluster.node(1))) {
      for (String descriptor : below(Path.of("/proc/" + daemon.handle().pid() + "/fd"))) {
        try {
          targets.add(Files.readSymbolicLink(Path.of(descriptor)).toString());
        } catch (IOException closedMeanwhile) {
          // Then it is not left over.
        }
      }
    }
    return targets;
  }

  /** Passes over what vanishes meanwhile, or is not ours to read. */
  private static List<String> below(Path root) {
    List<String> paths = new ArrayList<>();
    for (File entry : Objects.requireNonNullElse(root.toFile().listFiles(), new File[0])) {
      paths.add(entry.getPath());
      if (!Files.isSymbolicLink(entry.toPath())) {
        paths.addAll(below(entry.toPath()));
      }
    }
    return paths;
  }

  private static String environment(ProcessHandle process) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ")), UTF_8);
    } catch (IOException gone) {
      return "";
    }
  }
}
