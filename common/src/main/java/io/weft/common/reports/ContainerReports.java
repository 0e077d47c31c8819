package io.weft.common.reports;

import io.weft.common.ids.ContainerId;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerReport;
import io.weft.proto.ListContainersResponse;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** An application's containers, as the REST API, the bridge and the commands list them. */
public final class ContainerReports {
  private ContainerReports() {}

  /** Whether anything was started in it, as opposed to a grant that went unused. */
  public static boolean ran(ContainerExit exit) {
    return exit.hasUsage() || exit.hasExitCode();
  }

  /** Those that have ended and those that have not, in the order of their ids. */
  public static List<ContainerReport> allIn(ListContainersResponse response) {
    return Stream.concat(response.getContainersList().stream(), response.getEndedList().stream())
        .sorted(Comparator.comparing(container -> ContainerId.from(container.getId())))
        .toList();
  }
}
