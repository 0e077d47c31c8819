package io.weft.nm.cgroups;

import io.weft.nm.system.Failures;
import io.weft.nm.system.Folders;
import io.weft.nm.system.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The cgroups below which one node keeps its containers, and why any controller is missing. */
public final class NodeCgroups implements AutoCloseable {
  private final List<Cgroup> made = new ArrayList<>();
  private final Map<Controller, String> obstacles = new EnumMap<>(Controller.class);

  private NodeCgroups() {}

  public static NodeCgroups none(String why) {
    NodeCgroups cgroups = new NodeCgroups();
    EnumSet.allOf(Controller.class).forEach(controller -> cgroups.obstacles.put(controller, why));
    return cgroups;
  }

  /**
   * Makes a cgroup in each hierarchy that allows it, whichever version each controller is on.
   *
   * @param root the parent within each hierarchy, if not this process's own cgroup
   * @param alwaysUnified whether to use version 2 even if version 1 has all the controllers
   */
  public static NodeCgroups create(String name, Optional<String> root, boolean alwaysUnified) {
    NodeCgroups cgroups = new NodeCgroups();
    List<CgroupMount> mounts = CgroupMount.all();
    for (CgroupMount mount : mounts) {
      if (!among(CgroupVersion.V1, mount.controllers()).isEmpty()) {
        cgroups.addVersion1(mount, parent(mount, root).resolve(name), root.isPresent());
      }
    }
    for (CgroupMount mount : mounts) {
      boolean useful =
          alwaysUnified
              || cgroups.made.isEmpty()
              || !among(CgroupVersion.V2, Delegation.available(mount.top())).isEmpty();
      if (mount.version().equals(CgroupVersion.V2) && useful) {
        cgroups.addVersion2(mount, parent(mount, root).resolve(name), root.isPresent());
      }
    }
    return cgroups;
  }

  public Cgroups cgroups() {
    return new Cgroups(List.copyOf(made));
  }

  /** Why the node has no cgroup with this controller. */
  public String obstacle(Controller controller) {
    return obstacles.getOrDefault(controller, "no cgroup of this node's has the controller for it");
  }

  @Override
  public void close() throws IOException {
    Cgroups.destroy(cgroups().folders());
    Optional<Cgroup> unified = cgroups().unified();
    if (unified.isPresent()) {
      Delegation.release(Folders.parent(unified.get().folder()));
    }
  }

  private void addVersion1(CgroupMount mount, Path folder, boolean elsewhere) {
    Set<Controller> controllers = among(mount.version(), mount.controllers());
    try {
      make(mount, folder, elsewhere);
      made.add(new Cgroup(mount.version(), mount.top(), folder, controllers));
    } catch (IOException e) {
      blame(controllers, e);
    }
  }

  /** Even with no controller, such a cgroup tells which processes are a container's. */
  private void addVersion2(CgroupMount mount, Path folder, boolean elsewhere) {
    try {
      make(mount, folder, elsewhere);
    } catch (IOException e) {
      blame(EnumSet.allOf(Controller.class), e);
      return;
    }
    Path root = Folders.parent(folder);
    List<String> names = new ArrayList<>(mount.version().controllerNames().values());
    names.retainAll(Delegation.available(root));
    Set<Controller> controllers = EnumSet.of(Controller.CPU_ACCOUNTING);
    try {
      if (!names.isEmpty()) {
        Delegation.claim(root, names);
        Delegation.handDown(folder, "+", names);
        controllers.addAll(among(mount.version(), names));
      }
    } catch (IOException e) {
      blame(among(mount.version(), names), e);
    }
    made.add(new Cgroup(mount.version(), mount.top(), folder, controllers));
  }

  /** Outside our own cgroup, the right to make one does not bring the right to enter it. */
  private static void make(CgroupMount mount, Path folder, boolean elsewhere) throws IOException {
    Files.createDirectories(folder);
    if (elsewhere) {
      try {
        Programs.output("sh", "-c", "echo 0 >\"$0\"", mount.version().entrance(folder).toString());
      } catch (IOException e) {
        Files.delete(folder);
        throw new IOException("this account may not move a process to " + folder, e);
      }
    }
  }

  private void blame(Set<Controller> controllers, IOException cause) {
    controllers.forEach(controller -> obstacles.putIfAbsent(controller, Failures.describe(cause)));
  }

  private static Path parent(CgroupMount mount, Optional<String> root) {
    return root.map(path -> Path.of(mount.top().toString(), path).normalize())
        .orElse(Delegation.origin(mount.own()));
  }

  private static Set<Controller> among(CgroupVersion version, List<String> names) {
    return version.controllerNames().entrySet().stream()
        .filter(controller -> names.contains(controller.getValue()))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }
}
