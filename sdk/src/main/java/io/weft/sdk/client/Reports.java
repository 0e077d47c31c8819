package io.weft.sdk.client;

import io.weft.proto.ApplicationReport;

/** Questions about an application's report, fit for {@link WeftClient#watch}. */
public final class Reports {
  private Reports() {}

  public static boolean isFinal(ApplicationReport report) {
    return switch (report.getState()) {
      case FINISHED, FAILED, KILLED -> true;
      default -> false;
    };
  }

  /** Whether a {@link MasterChannel} can be opened. */
  public static boolean hasReachableMaster(ApplicationReport report) {
    return report.getMaster().getPort() != 0 && report.hasMasterToken();
  }
}
