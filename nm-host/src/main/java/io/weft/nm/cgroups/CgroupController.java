package io.weft.nm.cgroups;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a cgroup can limit or count, and the kernel's name for it in each version that has it. */
public enum CgroupController {
  MEMORY("memory", "memory"),
  CPU("cpu", "cpu"),
  /** Version 2 always counts CPU time. */
  CPU_ACCOUNTING("cpuacct", ""),
  PROCESSES("pids", "pids"),
  DISK_IO("blkio", "io"),
  DEVICES("devices", "");

  private final String v1Name;
  final String v2Name;

  CgroupController(String v1Name, String v2Name) {
    this.v1Name = v1Name;
    this.v2Name = v2Name;
  }

  static Set<CgroupController> among(List<String> names, boolean isUnified) {
    return Stream.of(values())
        .filter(controller -> names.contains(isUnified ? controller.v2Name : controller.v1Name))
        .collect(Collectors.toSet());
  }
}
