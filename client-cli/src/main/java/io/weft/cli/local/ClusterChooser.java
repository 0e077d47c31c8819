package io.weft.cli.local;

import io.weft.cli.frame.FailureHandler;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.ExpiryWarnings;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.loop.Clock;
import io.weft.sdk.client.DelegatedAccess;

/** The cluster that a command works on. */
public final class ClusterChooser {
  private ClusterChooser() {}

  /** The running {@code weft dev} or the configured cluster. It is an error if there is neither. */
  public static ClusterAccess existing() {
    return existing(SettingsFiles.current());
  }

  static ClusterAccess existing(Settings settings) {
    return DelegatedAccess.ofContainer(settings)
        .orElseGet(() -> withNotice(new ClusterFinder(WeftHome.current()).requireAsUser(settings)));
  }

  /** The same or, if there is neither, a cluster that lasts as long as this process. */
  public static ClusterAccess existingOrEmbedded() {
    Settings settings = SettingsFiles.current();
    return DelegatedAccess.ofContainer(settings)
        .or(
            () ->
                new ClusterFinder(WeftHome.current())
                    .findAsUser(settings)
                    .map(ClusterChooser::withNotice))
        .orElseGet(
            () -> {
              FailureHandler.say(
                  "no cluster is configured or running, so this runs on an embedded one.");
              return EmbeddedCluster.start(WeftHome.current());
            });
  }

  private static ClusterAccess withNotice(ClusterAccess access) {
    if (!access.signsIn()) {
      ExpiryWarnings.warning(access.token(), Clock.SYSTEM.wallMs()).ifPresent(FailureHandler::say);
    }
    return access;
  }
}
