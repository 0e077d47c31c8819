package io.weft.bridge.records;

import io.weft.common.reports.YarnNames;
import io.weft.common.resources.Sizes;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.ResourcesProto;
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
        YarnNames.exitStatus(exit));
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
