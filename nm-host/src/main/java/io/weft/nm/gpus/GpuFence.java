package io.weft.nm.gpus;

import io.weft.nm.cgroups.Cgroup;
import io.weft.nm.cgroups.CgroupController;
import io.weft.nm.cgroups.Cgroups;
import io.weft.nm.cgroups.NodeCgroups;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.LaunchDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Keeps a container from every GPU that it was not granted. The fence belongs to its cgroup, so it
 * outlasts the NodeManager, and holds for any process that joins later.
 */
public final class GpuFence {
  private final boolean works;
  private final String detail;

  private GpuFence(boolean works, String detail) {
    this.works = works;
    this.detail = detail;
  }

  /** Finds out whether this node can fence, by trying it on an empty cgroup. */
  public static GpuFence of(GpuAllocator gpus, NodeCgroups node) {
    if (!gpus.needsFence()) {
      return new GpuFence(false, "the node has no GPUs");
    }
    Optional<Cgroup> cgroup = holder(node.cgroups());
    if (cgroup.isEmpty()) {
      return unavailable(node.obstacle(CgroupController.DEVICES));
    }
    Cgroups trial = new Cgroups(List.of(cgroup.get())).child("gpu-trial");
    try {
      Cgroups.destroy(trial.folders());
      trial.create();
      try {
        denyAllBut(trial, List.of());
      } finally {
        Cgroups.destroy(trial.folders());
      }
    } catch (IOException e) {
      return unavailable(FailureMessages.describe(e));
    }
    return new GpuFence(
        true, cgroup.get().isUnified() ? "cgroup v2, a device filter" : "cgroup v1, devices");
  }

  public boolean works() {
    return works;
  }

  /** By what means, or why not. */
  public String detail() {
    return detail;
  }

  public void enclose(Cgroups container, List<Gpu> granted) throws IOException {
    if (works) {
      denyAllBut(container, granted.stream().map(Gpu::minor).toList());
    }
  }

  /**
   * For an adopted container that has no fence yet. One that knows its GPUs by the machine's
   * indexes is left alone, since a fence would renumber them.
   */
  public void encloseAgain(Cgroups container, LaunchDescription launch) throws IOException {
    boolean renumbers = launch.getGpusCount() > 0 && !launch.getGpusNamedByUuid();
    boolean exists = holder(container).filter(cgroup -> Files.exists(cgroup.folder())).isPresent();
    if (works && exists && !launch.getGpusFenced() && !renumbers) {
      denyAllBut(container, launch.getGpuMinorsList());
    }
  }

  /** What tells CUDA its GPUs. It numbers only those that it can open, so UUIDs are preferred. */
  public Map<String, String> variables(List<Gpu> granted) {
    String names =
        IntStream.range(0, granted.size())
            .mapToObj(
                place -> {
                  Gpu gpu = granted.get(place);
                  return gpu.uuid().orElse(Integer.toString(works ? place : gpu.index()));
                })
            .collect(Collectors.joining(","));
    // Otherwise CUDA numbers them fastest first, and nvidia-smi does not.
    return granted.isEmpty()
        ? Map.of("CUDA_VISIBLE_DEVICES", "")
        : Map.of("CUDA_VISIBLE_DEVICES", names, "CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  }

  private static GpuFence unavailable(String cause) {
    return new GpuFence(
        false, "only named in CUDA_VISIBLE_DEVICES; a fence needs root and cgroups: " + cause);
  }

  private static Optional<Cgroup> holder(Cgroups cgroups) {
    return cgroups.with(CgroupController.DEVICES).or(cgroups::unified);
  }

  /** Also GPUs that the node does not offer, or that appear later. */
  private static void denyAllBut(Cgroups cgroups, List<Integer> minors) throws IOException {
    holder(cgroups)
        .orElseThrow()
        .denyDevices(
            Gpu.MAJOR,
            IntStream.rangeClosed(0, Gpu.LAST_MINOR)
                .filter(minor -> !minors.contains(minor))
                .boxed()
                .toList());
  }
}
