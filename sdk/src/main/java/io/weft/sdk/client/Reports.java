package io.weft.sdk.client;

import io.weft.common.reports.ApplicationView;
import io.weft.proto.ApplicationReport;

/** Questions about an application's report, fit for {@link WeftClient#watch}. */
public final class Reports {
  private Reports() {}

  public static boolean isFinal(ApplicationReport report) {
    return new ApplicationView(report).hasEnded();
  }

  /** Whether a {@link MasterChannel} can be opened. */
  public static boolean hasReachableMaster(ApplicationReport report) {
    return report.getMaster().getPort() != 0 && report.hasMasterToken();
  }
}
