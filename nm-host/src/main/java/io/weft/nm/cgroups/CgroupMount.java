package io.weft.nm.cgroups;

import com.google.common.base.Splitter;
import io.weft.nm.system.KernelFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One hierarchy, as this process sees it.
 *
 * @param controllers the kernel's names; none on version 2, where each cgroup lists its own
 * @param own the folder of this process's cgroup
 */
public record CgroupMount(boolean isUnified, List<String> controllers, Path top, Path own) {
  public static List<CgroupMount> all() {
    List<List<String>> mounts = KernelFiles.table(Path.of("/proc/self/mountinfo"));
    List<CgroupMount> found = new ArrayList<>();
    for (String line : KernelFiles.read(Path.of("/proc/self/cgroup")).lines().toList()) {
      List<String> fields = Splitter.on(':').limit(3).splitToList(line);
      List<String> controllers = Splitter.on(',').omitEmptyStrings().splitToList(fields.get(1));
      mounts.stream()
          .flatMap(mount -> match(mount, controllers, Path.of(fields.get(2))).stream())
          .findFirst()
          .ifPresent(found::add);
    }
    return found;
  }

  /** The tightest limit on this process, from its cgroup or any above. */
  public Optional<Long> memoryLimitBytes() {
    return Stream.iterate(own, cgroup -> cgroup != null && cgroup.startsWith(top), Path::getParent)
        .flatMap(cgroup -> new Cgroup(isUnified, top, cgroup, Set.of()).memoryLimitBytes().stream())
        .min(Long::compare);
  }

  /** The fields are those of proc_pid_mountinfo(5). */
  private static Optional<CgroupMount> match(
      List<String> fields, List<String> controllers, Path own) {
    String type = fields.get(fields.indexOf("-") + 1);
    List<String> options = Splitter.on(',').splitToList(fields.get(fields.size() - 1));
    boolean unified = controllers.isEmpty();
    boolean sameHierarchy =
        unified
            ? type.equals("cgroup2")
            : type.equals("cgroup") && !Collections.disjoint(options, controllers);
    if (!sameHierarchy || !own.startsWith(fields.get(3))) {
      return Optional.empty();
    }
    Path top = Path.of(fields.get(4));
    return Optional.of(
        new CgroupMount(
            unified, controllers, top, top.resolve(Path.of(fields.get(3)).relativize(own))));
  }
}
