package io.weft.nm.cgroups;

import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A node's or a container's cgroups, one in each usable hierarchy. There may be none. */
public record Cgroups(List<Cgroup> all) {
  public Optional<Cgroup> with(CgroupController controller) {
    return all.stream().filter(cgroup -> cgroup.has(controller)).findFirst();
  }

  public Optional<Cgroup> unified() {
    return all.stream().filter(Cgroup::isUnified).findFirst();
  }

  public List<Path> folders() {
    return all.stream().map(Cgroup::folder).toList();
  }

  public List<Path> joinFiles() {
    return all.stream().map(Cgroup::joinFile).toList();
  }

  /** Names them without making them. */
  public Cgroups child(String name) {
    return new Cgroups(all.stream().map(cgroup -> cgroup.child(name)).toList());
  }

  public void create() throws IOException {
    for (Path folder : folders()) {
      Files.createDirectory(folder);
    }
  }

  public Set<Long> processes() throws IOException {
    return processes(folders());
  }

  /** Returns once no process is left in these cgroups. */
  public static void empty(List<Path> folders) throws IOException {
    if (processes(folders).isEmpty()) {
      return;
    }
    for (Path folder : folders) {
      // Either keeps a fork bomb from outrunning the signals.
      KernelFiles.writeIfPresent(folder.resolve("pids.max"), 0);
      KernelFiles.writeIfPresent(folder.resolve("cgroup.kill"), 1);
    }
    Processes.killAll(() -> processes(folders));
  }

  /** Kills what is in these cgroups, and removes them. */
  public static void destroy(List<Path> folders) throws IOException {
    try {
      // The kernel refuses unless one is empty, and as a rule they are.
      for (Path folder : folders) {
        Files.deleteIfExists(folder);
      }
    } catch (IOException occupied) {
      empty(folders);
      for (Path folder : folders) {
        Processes.retryWhileBusy(() -> Cgroup.remove(folder));
      }
    }
  }

  /** Those in the cgroups, and in any that was made below them. */
  private static Set<Long> processes(List<Path> folders) throws IOException {
    Set<Long> processes = new HashSet<>();
    for (Path folder : folders) {
      processes.addAll(Cgroup.processesIn(folder));
      processes.addAll(processes(Cgroup.children(folder)));
    }
    return processes;
  }
}
