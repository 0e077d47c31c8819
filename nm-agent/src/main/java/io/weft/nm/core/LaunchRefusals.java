package io.weft.nm.core;

import io.weft.common.ids.ApplicationId;
import io.weft.common.text.PlainText;
import io.weft.proto.RefusedLaunches;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The launches that were refused since the ResourceManager was last told, by application. */
public final class LaunchRefusals {
  private static final int MAX_APPLICATIONS = 200;
  private static final int MAX_REASON_CHARS = 1024;

  private final Map<ApplicationId, RefusedLaunches.Builder> untold = new LinkedHashMap<>();

  LaunchRefusals() {}

  public void add(ApplicationId application, String reason) {
    if (untold.size() < MAX_APPLICATIONS || untold.containsKey(application)) {
      RefusedLaunches.Builder refused =
          untold.computeIfAbsent(
              application, id -> RefusedLaunches.newBuilder().setApplication(id.toProto()));
      refused
          .setCount(refused.getCount() + 1)
          .setLatestReason(PlainText.shortened(reason, MAX_REASON_CHARS));
    }
  }

  List<RefusedLaunches> take() {
    List<RefusedLaunches> taken =
        untold.values().stream().map(RefusedLaunches.Builder::build).toList();
    untold.clear();
    return taken;
  }
}
