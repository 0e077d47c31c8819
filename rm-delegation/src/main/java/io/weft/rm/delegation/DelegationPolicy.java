package io.weft.rm.delegation;

import io.weft.common.config.Settings;
import java.net.URI;
import java.time.Duration;
import java.util.Set;

/**
 * The values of {@link DelegationKeys}, and who the ResourceManager is to Hadoop's services.
 *
 * @param principal the renewer that tokens must name
 * @param shortName what HDFS calls that principal
 * @param folderIsSecured whether the cluster's folder takes tokens, which a mount or bucket does
 *     not
 */
public record DelegationPolicy(
    String principal,
    String shortName,
    boolean isProxyUser,
    boolean folderIsSecured,
    Duration replacementLead,
    Duration cancelDelay) {
  public static DelegationPolicy of(
      Settings settings, String principal, String shortName, URI clusterDirectory) {
    return new DelegationPolicy(
        principal,
        shortName,
        settings.get(DelegationKeys.PROXY_USER),
        !Set.of("file", "s3a").contains(clusterDirectory.getScheme()),
        settings.get(DelegationKeys.REPLACEMENT_LEAD),
        settings.get(DelegationKeys.CANCEL_DELAY));
  }

  /** Whether the ResourceManager gets into users' folders only where an ACL lets it. */
  public boolean needsAcls() {
    return folderIsSecured && !isProxyUser;
  }
}
