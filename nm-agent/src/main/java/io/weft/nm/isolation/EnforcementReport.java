package io.weft.nm.isolation;

import io.weft.common.resources.Resources;
import io.weft.nm.cgroups.Cgroup;
import io.weft.nm.cgroups.CgroupController;
import io.weft.nm.cgroups.NodeCgroups;
import io.weft.nm.gpus.GpuFence;
import io.weft.proto.Enforcement;
import java.util.List;

/** Puts into words what a node enforces, and what it only accounts for. */
record EnforcementReport(
    NodeCgroups node, String networkObstacle, boolean capCpu, boolean hasDisks, GpuFence gpuFence) {
  List<Enforcement> lines() {
    return List.of(
        memory(),
        through(CgroupController.CPU, Resources.VCORES, capCpu ? "weight and hard cap" : "weight")
            .build(),
        through(CgroupController.PROCESSES, "processes", "a limit for each container").build(),
        line(Resources.DISK_SPACE, true, "the working folder is measured at intervals").build(),
        diskIo(),
        outgoingTraffic(),
        line(Resources.GPU, gpuFence.works(), gpuFence.detail()).build());
  }

  private Enforcement memory() {
    Enforcement.Builder line = through(CgroupController.MEMORY, Resources.MEMORY, "without swap");
    return line.getEnforced()
        ? line.build()
        : line.setDetail("only checked at intervals, from the process tree: " + line.getDetail())
            .build();
  }

  private Enforcement diskIo() {
    boolean unified =
        node.cgroups().with(CgroupController.DISK_IO).filter(Cgroup::isUnified).isPresent();
    Enforcement.Builder line =
        hasDisks
            ? through(
                CgroupController.DISK_IO,
                Resources.DISK_IO,
                unified ? "reads and writes" : "reads and direct writes only")
            : line(Resources.DISK_IO, false, "the local folders are not on a block device");
    return line.setNotMeasured(line.getEnforced() ? "" : line.getDetail()).build();
  }

  private Enforcement outgoingTraffic() {
    boolean shaped = networkObstacle.isEmpty();
    return line(Resources.NETWORK, shaped, shaped ? "nftables and HTB" : networkObstacle)
        .setNotMeasured(networkObstacle)
        .build();
  }

  private Enforcement.Builder through(CgroupController controller, String resource, String means) {
    return node.cgroups()
        .with(controller)
        .map(cgroup -> cgroup.isUnified() ? "cgroup v2" : "cgroup v1")
        .map(version -> line(resource, true, version + ", " + means))
        .orElseGet(() -> line(resource, false, node.obstacle(controller)));
  }

  private static Enforcement.Builder line(String resource, boolean enforced, String detail) {
    return Enforcement.newBuilder().setResource(resource).setEnforced(enforced).setDetail(detail);
  }
}
