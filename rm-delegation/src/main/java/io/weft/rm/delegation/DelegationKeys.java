package io.weft.rm.delegation;

import io.weft.common.config.Key;
import java.time.Duration;

/** How the ResourceManager treats applications' delegation tokens, under Kerberos. */
public final class DelegationKeys {
  public static final Key<Boolean> PROXY_USER =
      Key.flag(
          "yarn.resourcemanager.proxy-user-privileges.enabled",
          false,
          "Whether the ResourceManager acts for users at HDFS, which must allow that. It then"
              + " replaces tokens before their maximum life ends.");

  public static final Key<Duration> REPLACEMENT_LEAD =
      Key.millis(
          "yarn.resourcemanager.system-credentials.valid-time-remaining",
          Duration.ofHours(3).toMillis(),
          "How many milliseconds before its maximum life ends a token is replaced. It is never"
              + " replaced in the first half of that life.");

  public static final Key<Duration> CANCEL_DELAY =
      Key.millis(
          "weft.resourcemanager.delegation-token.cancel-delay-ms",
          10_000,
          "How long a finished application's tokens last once its logs are aggregated. A client"
              + " can submit its next application with them meanwhile.");

  public static final Key<Integer> THREADS =
      Key.count(
          "yarn.resourcemanager.delegation-token-renewer.thread-count",
          50,
          1,
          "How many tokens are renewed or cancelled at once. One NameNode gets at most half of these calls.");

  private DelegationKeys() {}
}
