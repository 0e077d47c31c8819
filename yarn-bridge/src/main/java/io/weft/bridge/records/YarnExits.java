package io.weft.bridge.records;

import io.weft.common.resources.Sizes;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.ResourcesProto;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;

/** How a container ended. Frameworks tell by the status whether to blame themselves or the node. */
public final class YarnExits {
  private YarnExits() {}

  /**
   * Describes an exit.
   *
   * @param size what it was granted; empty if that is not known
   */
  public static ContainerStatus toYarn(ContainerExit exit, ResourcesProto size) {
    return ContainerStatus.newInstance(
        YarnIds.toYarn(exit.getContainer()),
        ContainerState.COMPLETE,
        memoryUsed(exit, size) + exit.getDiagnostics(),
        status(exit));
  }

  private static int status(ContainerExit exit) {
    return switch (exit.getReason()) {
      case EXITED -> exit.hasExitCode() ? exit.getExitCode() : ContainerExitStatus.INVALID;
      case LOCALIZATION_FAILED, LAUNCH_FAILED, UNRECOGNIZED -> ContainerExitStatus.INVALID;
      case MEMORY_LIMIT -> ContainerExitStatus.KILLED_EXCEEDED_PMEM;
      case VIRTUAL_MEMORY_LIMIT -> ContainerExitStatus.KILLED_EXCEEDED_VMEM;
      case DISK_LIMIT -> ContainerExitStatus.KILLED_FOR_EXCESS_LOGS;
      case DISKS_FAILED -> ContainerExitStatus.DISKS_FAILED;
      case STOPPED_BY_MASTER -> ContainerExitStatus.KILLED_BY_APPMASTER;
      case STOPPED_BY_RESOURCE_MANAGER -> ContainerExitStatus.KILLED_BY_RESOURCEMANAGER;
      case APPLICATION_FINISHED -> ContainerExitStatus.KILLED_AFTER_APP_COMPLETION;
      case RELEASED, GRANT_EXPIRED, NODE_LOST -> ContainerExitStatus.ABORTED;
      case PREEMPTED -> ContainerExitStatus.PREEMPTED;
    };
  }

  /** Spark shows its user only the part of the diagnostics that has this shape. */
  private static String memoryUsed(ContainerExit exit, ResourcesProto size) {
    if (exit.getReason() != ExitReason.MEMORY_LIMIT || size.getMemoryMb() == 0) {
      return "";
    }
    return "%s MB of %s MB physical memory used. "
        .formatted(exit.getUsage().getPeakMemoryBytes() / Sizes.MEBIBYTE, size.getMemoryMb());
  }
}
