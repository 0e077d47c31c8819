package io.weft.nm.cgroups;

import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Version 2 lets a cgroup hand controllers to its children only while it has no processes of its
 * own. So this process steps aside into a leaf, and steps back after its last node has closed.
 */
final class CgroupDelegation {
  private static final String LEAF = "weft-daemon";
  private static final String SUBTREE_CONTROL = "cgroup.subtree_control";

  private CgroupDelegation() {}

  /** The cgroup that this process was started in. */
  static Path origin(Path own) {
    return own.endsWith(LEAF) ? Folders.parent(own) : own;
  }

  /** The controllers that the cgroup has been given. */
  static Set<CgroupController> available(Path cgroup) {
    String names = KernelFiles.read(cgroup.resolve("cgroup.controllers"));
    return CgroupController.among(KernelFiles.words(names), true);
  }

  /** Gives the root's children these controllers. It moves no process but ours. */
  static synchronized void claim(Path root, Collection<String> controllers) throws IOException {
    boolean exempt = !Files.exists(root.resolve("cgroup.type"));
    Set<Long> residents = exempt ? Set.of() : Cgroup.processesIn(root);
    if (!residents.isEmpty()) {
      if (!ours().containsAll(residents)) {
        throw new IOException(
            "other processes share the cgroup "
                + root
                + "; start the node in one of its own, as systemd does with Delegate=yes");
      }
      move(root, Files.createDirectories(root.resolve(LEAF)));
    }
    setSubtreeControl(root, "+", controllers);
  }

  static void setSubtreeControl(Path cgroup, String sign, Collection<String> controllers)
      throws IOException {
    KernelFiles.write(
        cgroup.resolve(SUBTREE_CONTROL),
        controllers.stream().map(name -> sign + name).collect(Collectors.joining(" ")));
  }

  /** Undoes {@link #claim}, unless something else still relies on it. */
  static synchronized void release(Path root) throws IOException {
    Path leaf = root.resolve(LEAF);
    if (Cgroup.children(root).equals(List.of(leaf))
        && ours().containsAll(Cgroup.processesIn(leaf))) {
      setSubtreeControl(
          root, "-", KernelFiles.words(KernelFiles.read(root.resolve(SUBTREE_CONTROL))));
      move(leaf, root);
      Files.delete(leaf);
    }
  }

  private static void move(Path from, Path to) throws IOException {
    for (long pid : Cgroup.processesIn(from)) {
      try {
        KernelFiles.write(to.resolve("cgroup.procs"), pid);
      } catch (IOException e) {
        if (Cgroup.processesIn(from).contains(pid)) {
          throw e;
        }
      }
    }
  }

  private static Set<Long> ours() {
    ProcessHandle self = ProcessHandle.current();
    return Stream.concat(Stream.of(self), self.descendants())
        .map(ProcessHandle::pid)
        .collect(Collectors.toSet());
  }
}
