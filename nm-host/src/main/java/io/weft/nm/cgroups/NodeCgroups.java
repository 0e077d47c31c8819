package io.weft.nm.cgroups;

import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.Folders;
import io.weft.nm.system.SystemPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The cgroups below which one node keeps its containers, and why any controller is missing. */
public final class NodeCgroups implements AutoCloseable {
  private static final String PARENTS = "parents";

  private final List<Cgroup> made = new ArrayList<>();

  /** Those of earlier runs of the node, which may have been started in another cgroup. */
  private final Set<Path> inherited = new LinkedHashSet<>();

  private final List<Path> parentJoinFiles = new ArrayList<>();
  private final Map<CgroupController, String> obstacles = new EnumMap<>(CgroupController.class);

  private NodeCgroups() {}

  public static NodeCgroups none(String why) {
    NodeCgroups cgroups = new NodeCgroups();
    cgroups.noteObstacle(EnumSet.allOf(CgroupController.class), why);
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
      Set<CgroupController> controllers = CgroupController.among(mount.controllers(), false);
      if (!mount.isUnified() && (!controllers.isEmpty() || tracksRoot(mount, root))) {
        Path folder = parent(mount, root).resolve(name);
        cgroups.addVersion1(new Cgroup(false, mount.top(), folder, controllers), root.isPresent());
      }
    }
    for (CgroupMount mount : mounts) {
      boolean useful =
          alwaysUnified
              || cgroups.made.isEmpty()
              || tracksRoot(mount, root)
              || !CgroupDelegation.available(mount.top()).isEmpty();
      if (mount.isUnified() && useful) {
        cgroups.addVersion2(mount, parent(mount, root).resolve(name), root.isPresent());
      }
    }
    return cgroups;
  }

  public Cgroups cgroups() {
    return new Cgroups(List.copyOf(made));
  }

  /**
   * Where containers' parents go. Below a configured root they leave the NodeManager's cgroup, so
   * that whatever ends all the processes of that spares them.
   */
  public List<Path> parentJoinFiles() {
    return List.copyOf(parentJoinFiles);
  }

  /** The node's own folders, and those of earlier runs that still hold a container. */
  public List<Path> folders() {
    return Stream.concat(cgroups().folders().stream(), inherited.stream()).toList();
  }

  /** Destroys what earlier runs of the node left in these folders, but for these containers. */
  public void inherit(List<Path> former, Set<String> containers) throws IOException {
    inherited.addAll(former);
    inherited.removeAll(cgroups().folders());
    for (Path folder : folders()) {
      List<Path> strays = new ArrayList<>(Cgroup.children(folder));
      strays.remove(folder.resolve(PARENTS));
      boolean inUse = strays.removeIf(child -> containers.contains(child.getFileName().toString()));
      Cgroups.destroy(!inUse && inherited.remove(folder) ? List.of(folder) : strays);
    }
  }

  /** Why the node has no cgroup with this controller. */
  public String obstacle(CgroupController controller) {
    return obstacles.getOrDefault(controller, "no cgroup of this node's has the controller for it");
  }

  @Override
  public void close() throws IOException {
    Cgroups.destroy(folders());
    Optional<Cgroup> unified = cgroups().unified();
    if (unified.isPresent()) {
      CgroupDelegation.release(Folders.parent(unified.get().folder()));
    }
  }

  private void addVersion1(Cgroup cgroup, boolean elsewhere) {
    try {
      make(cgroup, elsewhere);
      made.add(cgroup);
    } catch (IOException e) {
      noteObstacle(cgroup.controllers(), FailureMessages.describe(e));
    }
  }

  /** Even with no controller, such a cgroup tells which processes are a container's. */
  private void addVersion2(CgroupMount mount, Path folder, boolean elsewhere) {
    try {
      make(new Cgroup(true, mount.top(), folder, Set.of()), elsewhere);
    } catch (IOException e) {
      noteObstacle(EnumSet.allOf(CgroupController.class), FailureMessages.describe(e));
      return;
    }
    Path root = Folders.parent(folder);
    Set<CgroupController> available = CgroupDelegation.available(root);
    List<String> names = available.stream().map(controller -> controller.v2Name).toList();
    Set<CgroupController> controllers = EnumSet.of(CgroupController.CPU_ACCOUNTING);
    try {
      if (!names.isEmpty()) {
        CgroupDelegation.claim(root, names);
        CgroupDelegation.setSubtreeControl(folder, "+", names);
        controllers.addAll(available);
      }
    } catch (IOException e) {
      noteObstacle(available, FailureMessages.describe(e));
    }
    made.add(new Cgroup(true, mount.top(), folder, controllers));
  }

  /** Outside our own cgroup, the right to make one does not bring the right to enter it. */
  private void make(Cgroup cgroup, boolean elsewhere) throws IOException {
    Path folder = Files.createDirectories(cgroup.folder());
    if (elsewhere) {
      Files.createDirectories(folder.resolve(PARENTS));
      Path joinFile = cgroup.child(PARENTS).joinFile();
      try {
        SystemPrograms.output("sh", "-c", "echo 0 >\"$0\"", joinFile.toString());
      } catch (IOException e) {
        Cgroup.remove(folder);
        throw new IOException("this account may not move a process to " + folder, e);
      }
      parentJoinFiles.add(joinFile);
    }
  }

  /** systemd tells its units' processes by hierarchies that may have no controller. */
  private static boolean tracksRoot(CgroupMount mount, Optional<String> root) {
    return root.isPresent()
        && (mount.controllers().isEmpty() || mount.controllers().contains("name=systemd"))
        && Files.isDirectory(parent(mount, root));
  }

  private void noteObstacle(Set<CgroupController> controllers, String cause) {
    controllers.forEach(controller -> obstacles.putIfAbsent(controller, cause));
  }

  private static Path parent(CgroupMount mount, Optional<String> root) {
    return root.map(path -> Path.of(mount.top().toString(), path).normalize())
        .orElse(CgroupDelegation.origin(mount.own()));
  }
}
